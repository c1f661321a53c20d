package rules

import (
	"fmt"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/source"
)

// eachKubeadmBeta is for the documents of v1beta1 and later, whose values were measured, and for their copies in manifests.
func (p *Pass) eachKubeadmBeta(check func(*Pass, *kubeadm.Doc)) {
	for _, file := range p.Kubeadm {
		for _, doc := range file.Docs {
			if first, _, _ := doc.API.Span(); file.Embedded || first != 0 && doc.API >= catalog.V1Beta1 {
				check(p, doc)
			}
		}
	}
}

func (p *Pass) eachKubeadmValue(check func(*Pass, *kubeadm.Doc, *kubeadm.Value)) {
	p.eachKubeadmBeta(func(p *Pass, doc *kubeadm.Doc) {
		for _, value := range doc.Values() {
			if len(p.reported) < maxFindings {
				check(p, doc, value)
			}
		}
	})
}

// refusalIn returns the severity of something that kubeadm refuses in a document. It is a warning for a release that was not measured,
// and for a Cluster API manifest, whose commands may edit the file before kubeadm reads it.
func (p *Pass) refusalIn(doc *kubeadm.Doc) Severity {
	if doc.API == "" || !p.Release.KubeadmValuesMeasured() {
		return Warning
	}
	return Error
}

// worstAt returns the severity of the worst finding so far at a place, or 0.
func (p *Pass) worstAt(at *source.Span) (worst Severity) {
	for i := range p.findings {
		if finding := &p.findings[i]; finding.At == *at {
			worst = max(worst, finding.Severity)
		}
	}
	return worst
}

// reportPath reports a problem with what a document has at a path with dots.
func (p *Pass) reportPath(doc *kubeadm.Doc, path string, severity Severity, problem, fix string) {
	p.Report(Finding{At: doc.At(strings.Split(path, ".")...), Severity: severity, Message: path + " " + problem + ".", Fix: fix})
}

func (p *Pass) reportValue(value *kubeadm.Value, severity Severity, problem, fix string) {
	text := fmt.Sprintf("%.80q", source.Mask(value.Text[:min(len(value.Text), 400)]))
	shown := "is " + text
	if isAmong(value.Key(), "token tlsBootstrapToken certificateKey") {
		// A secret with one wrong letter is still a secret.
		shown = "has the wrong form"
	} else if value.IsItem {
		shown = "has " + text
	}
	p.Report(Finding{At: *value.At, Severity: severity, Message: brief(value.Path) + " " + shown + ", " + problem + ".", Fix: fix})
}
