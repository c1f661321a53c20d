package rules

import (
	"fmt"
	"net/netip"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/source"
)

var staticPodCopy = Rule{
	ID: "static-pod-copy", Title: "A copy of a manifest lies among the static pods", Severity: Error,
	Why: "The kubelet reads every file in staticPodPath whose name does not start with a dot, whatever its ending. " +
		"Of two files for one pod, it may run either, so an edit or an upgrade seems to have no effect.",
	Fix:    "Move the copy out of the folder. If it is the one that runs, the pod restarts.",
	Source: "kubernetes/kubernetes#136962 and kubernetes/kubeadm#2823",
	Check: func(p *Pass) {
		for _, pod := range p.StrayPods {
			name, finding := fileName(pod.File), Finding{At: pod.File.Span(0, 0), Severity: Warning}
			switch {
			case pod.Original == nil:
				finding.Message = fmt.Sprintf("The kubelet runs the pod %s from %s, although its name looks set aside.", brief(pod.Name), name)
				finding.Fix = "To stop the pod, move the file out of the folder. To keep it, give the file its usual name."
			case pod.Original.Text == pod.File.Text:
				finding.Message = fmt.Sprintf("The kubelet also reads %s, a copy of %s, and may go on running it after an edit or an upgrade.", name, fileName(pod.Original))
			default:
				finding.Severity = Error
				finding.Message = fmt.Sprintf("The kubelet also reads %s, and may run the pod %s from it instead of from %s.", name, brief(pod.Name), fileName(pod.Original))
			}
			if pod.Original != nil {
				finding.Related = []Related{{pod.Original.Span(0, 0), "this defines the same pod"}}
			}
			p.Report(finding)
		}
	},
}

// servedRanges returns the Service ranges in the API server's manifest. A kubeadm file beside it may be out of date.
func (p *Pass) servedRanges() ([]netip.Prefix, source.Span) {
	if arg := p.ManifestArg(catalog.APIServer, "service-cluster-ip-range"); arg != nil && p.Facts.ServiceCIDR == "" {
		return choice.Ranges(arg.Value), arg.Span
	}
	return nil, source.Span{}
}
