// Package rules holds all of kgen's advice: each rule looks at a node and reports what is wrong with it.
package rules

import (
	"cmp"
	"slices"

	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/stable"
)

// Severity is how much a finding matters. A worse one is greater.
type Severity int

// The severities.
const (
	Info Severity = iota + 1
	// Warning means that it works, but is risky or deprecated.
	Warning
	// Error means that something will not start, pods will break, or a setting is silently ignored.
	Error
)

func (s Severity) String() string { return [...]string{"", "info", "warning", "error"}[s] }

// A Rule is one thing that can be wrong with a node. Its page in the reference is examples/ID.txt.
type Rule struct {
	ID    string
	Title string
	// Severity is the worst that its findings have.
	Severity Severity
	// Fix says what to do about it in general.
	Fix string
	// Messages are the lines of a log that show the fault.
	Messages Messages
	// IsAdvice is true if most nodes earn the rule, and work. Its findings come after the others of their severity.
	IsAdvice bool
	// Check is nil for a fault that only a log shows.
	Check func(*Pass)
}

// A Finding is what a rule has to say about one place.
type Finding struct {
	// Rule is filled in by Report, and so are Severity and Fix if they are empty.
	Rule     *Rule
	Severity Severity
	At       source.Span
	Message  string
	Fix      string
	Related  []Related
	// Edits carry out Fix. There are none where a person must decide.
	Edits []edit.Op
	// ChangesBehaviour is true when a node that works would work differently after the edits.
	ChangesBehaviour bool
	// NeedsConsent is true for an error whose edits change security, or drop something that a person must first replace.
	NeedsConsent bool
	// Argument is set if the finding is about an argument of the control plane.
	Argument *ArgumentFix
	// Fatal is true if the kubelet does not start, or systemd refuses to start the runtime.
	Fatal bool
	// Activate is the command that makes edits of the host's files take effect.
	Activate string

	// These are set by Diagnose. Count is how often a log shows the fault.
	Count                  int
	IsLikelyCause, IsMinor bool
	evidence               evidence

	// suitsEveryVersion is true if the edits change nothing for a version of the runtime that has no such finding.
	suitsEveryVersion bool
}

// Related is another place that takes part in a finding. Report drops one that is nowhere.
type Related struct {
	At      source.Span
	Message string
}

// maxFindings bounds what one rule reports, so that a hostile file cannot fill the memory.
const maxFindings = 1000

// A Pass is one rule's look at one node.
type Pass struct {
	*node.Node
	rule     *Rule
	findings []Finding
	reported map[report]bool
}

func newPass(n *node.Node, rule *Rule) *Pass {
	return &Pass{Node: n, rule: rule, reported: map[report]bool{}}
}

// A report identifies a finding, so that kubelets which share a file do not repeat it.
type report struct {
	at      source.Span
	message string
}

// Report adds a finding, unless the rule has already said the same about the same place.
func (p *Pass) Report(finding Finding) {
	key := report{finding.At, finding.Message}
	if p.reported[key] || len(p.reported) >= maxFindings {
		return
	}
	p.reported[key] = true
	finding.Rule = p.rule
	finding.Severity = cmp.Or(finding.Severity, p.rule.Severity)
	finding.Fix = cmp.Or(finding.Fix, p.rule.Fix)
	finding.Related = slices.DeleteFunc(slices.Clone(finding.Related), func(related Related) bool {
		return related.At.File == nil || related.At == finding.At
	})
	p.findings = append(p.findings, finding)
}

// Run returns every rule's findings: the worst first, then by file and line.
func Run(n *node.Node) []Finding {
	pass, linux := newPass(n, nil), n.OnLinux()
	for _, topic := range Topics() {
		for _, rule := range topic.Rules {
			if pass.Node = n; linux != n && isAboutLinux(topic, rule) {
				pass.Node = linux
			}
			if rule.Check != nil && pass.Node != nil {
				pass.rule = rule
				clear(pass.reported)
				rule.Check(pass)
			}
		}
	}
	stable.Sort(pass.findings, func(a, b Finding) int {
		if order := cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(a.At.Name(), b.At.Name())); order != 0 {
			return order
		}
		return cmp.Compare(a.At.Line(), b.At.Line())
	})
	return pass.findings
}

// Caveats returns the findings that put a node's effective settings in doubt: files that count for nothing, and what stops a program.
func Caveats(n *node.Node) []Finding {
	found := slices.DeleteFunc(Run(n), func(f Finding) bool {
		return !f.Fatal && !slices.Contains([]*Rule{&inputSkipped, &configFileUnread, &configFileMissing}, f.Rule)
	})
	if active := n.Active(); n.IsRoot && len(active) > 0 && active[0].Plan != nil {
		found = append(found, Finding{
			Rule: &configFileMissing, Severity: Warning, At: active[0].Plan.Source.Span(0, 0), Fix: "Run kubeadm, or put the file back.",
			Message: "The kubelet has no config file, so these are the settings that kubeadm would give it.",
		})
	}
	return found
}

// eachKubelet makes a rule's Check from a check of one kubelet. The functions below do the same for other parts of a node.
func eachKubelet(check func(kubeletPass)) func(*Pass) {
	return func(p *Pass) {
		for _, k := range p.Kubelets {
			check(kubeletPass{k, p})
		}
	}
}

// eachActive is for the kubelets that run, or will run, on this host.
func eachActive(check func(*Pass, *node.Kubelet)) func(*Pass) {
	return func(p *Pass) {
		for _, k := range p.Active() {
			check(p, k)
		}
	}
}

func eachKubeadmFile(check func(*Pass, *kubeadm.File)) func(*Pass) {
	return func(p *Pass) {
		for _, file := range p.Kubeadm {
			check(p, file)
		}
	}
}

// eachKubeadmDoc is for kubeadm's own documents.
func eachKubeadmDoc(check func(*Pass, *kubeadm.File, *kubeadm.Doc)) func(*Pass) {
	return eachKubeadmFile(func(p *Pass, file *kubeadm.File) {
		for _, doc := range file.Docs {
			if len(p.reported) < maxFindings {
				check(p, file, doc)
			}
		}
	})
}

// eachRuntime is for each version that the runtime may be; see [Pass.checkReadings].
func eachRuntime(check func(*Pass, *cri.Runtime)) func(*Pass) {
	return func(p *Pass) { p.checkReadings(check) }
}

func eachContainerd(check func(*Pass, *cri.Containerd)) func(*Pass) {
	return eachRuntime(func(p *Pass, r *cri.Runtime) {
		if r.Containerd != nil {
			check(p, r.Containerd)
		}
	})
}
