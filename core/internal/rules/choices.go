package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/feature"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/source"
)

var choicesConflict = Rule{
	ID: "choices-conflict", Title: "The node's release, host, runtime and ranges do not go together", Severity: Error,
	Fix: "Change one of the things that the finding names.",
	Check: func(p *Pass) {
		values, places := p.Facts.Values, map[string]source.Span{}
		if p.Facts.SwapFromHost {
			values.Swap = ""
		}
		values.From = 0
		p.addRanges(&values, places)
		for _, conflict := range plan.KnownConflicts(values) {
			finding := Finding{At: cmp.Or(places[conflict.Choices[0]], p.firstPlace()), Message: conflict.Problem, Fix: conflict.WayOut}
			// kubeadm-networking judges the ranges of kubeadm's file as that release's kubeadm does, and knows their overlap.
			inFile := !slices.ContainsFunc(conflict.Choices, func(name string) bool { return places[name].File == nil })
			if inFile && (len(conflict.Choices) == 1 || p.worstAt(&finding.At) > 0) {
				continue
			}
			if conflict.IsLimit || inFile {
				finding.Severity = Warning
			}
			if !p.hasErrorOf(explainedBy[conflict.Choices[0]]...) && (!conflict.IsLimit || !p.isPlainFact(conflict.Choices)) {
				p.Report(finding)
			}
		}
	},
}

// explainedBy names, for a choice, the rules that say the same with the place in a file and a repair.
var explainedBy = map[string][]string{
	"swap": {"swap-behavior", "swap-needs-cgroup-v2"}, "cgroup": {"cgroup-version-refused"}, "cgroup-driver": {"cgroup-driver-unsuited"},
	"runtime-version": {"runtime-version"},
}

// firstPlace is where to show a finding about the whole node.
func (p *Pass) firstPlace() (at source.Span) {
	if len(p.Files) > 0 {
		at = p.Files[0].Span(0, 0)
	}
	return at
}

func (p *Pass) hasErrorOf(ids ...string) bool {
	return slices.ContainsFunc(p.findings, func(f Finding) bool { return f.Severity == Error && slices.Contains(ids, f.Rule.ID) })
}

// isPlainFact reports whether a limit binds only what kgen generates. A node may well run an old release,
// or be set up in a way that kgen cannot write for its installer.
func (p *Pass) isPlainFact(choices []string) bool {
	return choices[0] == "kubernetes" || slices.Contains(choices, "installer") && (p.Given.Installer == "" || choices[0] == "runtime-version")
}

// addRanges takes the ranges that were not given from kubeadm's file, unless that also changes how they are shared out.
func (p *Pass) addRanges(values *choice.Values, places map[string]source.Span) {
	for _, file := range p.Kubeadm {
		doc, text := file.Doc(kubeadm.Cluster, kubeadm.Master), file.Source.Text
		if doc == nil || file.Embedded || strings.Contains(text, "node-cidr") || strings.Contains(text, "MultiCIDRServiceAllocator") {
			continue
		}
		for name, key := range map[string]string{"service-cidr": "serviceSubnet", "pod-cidr": "podSubnet"} {
			if written := doc.Body.Get("networking", key).Text(); written != "" && plan.Table().Read(values, name, written) == nil {
				places[name] = doc.At("networking", key)
			}
		}
	}
}

var choiceNotCompared = Rule{
	ID: "choice-not-compared", Title: "A choice was given that check does not compare with the files", Severity: Info,
	Fix: "Give the same choices to kgen diff.",
	Check: func(p *Pass) {
		var names []string
		for _, f := range feature.All() {
			if !f.Describes && !p.Facts.ChoicesAreMet && f.Text(p.Given.Values) != nil {
				names = append(names, f.Name)
			}
		}
		if names != nil {
			p.Report(Finding{At: p.firstPlace(), Message: "check does not compare the node with " + listWords(names, "and") + "; only kgen diff does."})
		}
	},
}
