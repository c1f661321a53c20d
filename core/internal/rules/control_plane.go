package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/controlplane"
	"github.com/kgen-project/kgen/core/internal/suggest"
)

const controlPlaneSource = "Measured on kube-apiserver, kube-controller-manager and kube-scheduler, 1.17 to 1.34. " +
	"For releases without a package, read in the release notes and in kubernetes/apiserver."

// An ArgumentFix is the fix for an argument of the control plane, apart from the file that it was seen in.
type ArgumentFix struct {
	// Subject is the same for one flag, gate or plugin of one program, in every file and release.
	Subject, Fix string
}

// A commandPass is one rule's look at one command line of the control plane.
type commandPass struct {
	*controlplane.Command
	pass    *Pass
	release catalog.Release
	args    []*controlplane.Arg
}

func eachCommand(check func(commandPass)) func(*Pass) {
	return func(p *Pass) {
		for _, command := range p.ControlPlane {
			// The control plane is upgraded ahead of the kubelet.
			c := commandPass{Command: command, pass: p, release: max(p.Release, command.Runs)}
			c.args = slices.DeleteFunc(command.Args(c.release), c.isKubeadmsOwn)
			check(c)
		}
	}
}

// eachArg is for the arguments of a command, until the rule has said all that it may.
func eachArg(check func(commandPass, *controlplane.Arg)) func(*Pass) {
	return eachCommand(func(c commandPass) {
		for _, arg := range c.args {
			if !c.isFull() {
				check(c, arg)
			}
		}
	})
}

func (c commandPass) isFull() bool { return len(c.pass.reported) >= maxFindings }

// isKubeadmsOwn reports whether an argument goes by itself, when the upgrade writes the manifest again.
func (c commandPass) isKubeadmsOwn(arg *controlplane.Arg) bool {
	return c.Runs != 0 && c.Runs < c.release && c.isKubeadms() && c.Runs.KubeadmAdds(arg.Words[0].Text)
}

func (c commandPass) isKubeadms() bool {
	if installer := c.pass.Facts.Installer; installer != "" {
		return installer != choice.Manual
	}
	return c.Doc.Root.Get("metadata", "labels", "tier").Text() == "control-plane"
}

// report adds a finding about an argument. The subject names the flag, or the gate or plugin in it.
func (c commandPass) report(arg *controlplane.Arg, subject string, finding Finding) {
	finding.At, finding.Fix = arg.Span, cmp.Or(finding.Fix, c.pass.rule.Fix)
	finding.Argument = &ArgumentFix{string(c.Program) + " " + subject, finding.Fix}
	if finding.Severity == Warning {
		finding.Edits = nil
	}
	// The kubelet restarts the program at any edit of its manifest, and the old image may need the argument.
	// So only a manifest whose own image refuses it is edited: that program is down already.
	if c.IsManifest && c.Runs != c.release {
		finding.Edits = nil
		if c.Runs != 0 && c.isKubeadms() {
			finding.Fix += " Do that in the cluster's ClusterConfiguration, from which the upgrade writes this manifest again."
		} else if c.Runs != 0 {
			finding.Fix += " Do that in the same edit that changes the image."
		}
	} else if c.IsManifest && c.isKubeadms() {
		finding.Fix += " If the cluster's ClusterConfiguration has it too, the next upgrade brings it back."
	}
	c.pass.Report(finding)
}

// A lookup says which releases have a name: a flag, a gate or a plugin.
type lookup struct {
	// noun is the kind of name, and prefix is written before one.
	noun, prefix, name string
	has                func(catalog.Release) bool
	// known returns the names that the release has.
	known func() []string
}

// explainUnknown says why the release lacks a name. It also returns the release that removed it, or the name that it is a slip for.
func (c commandPass) explainUnknown(l lookup) (finding Finding, removed catalog.Release, meant string) {
	shown := l.prefix + showValue(l.name)
	finding.Fix = "Remove " + shown + "."
	if last := catalog.Last(func(r catalog.Release) bool { return r < c.release && l.has(r) }); last != 0 {
		finding.Message = fmt.Sprintf("%s does not start with the %s %s, which was removed in %s.", c.Program, l.noun, shown, last+1)
		if (last + 1).ControlPlaneMeasured() && !last.ControlPlaneMeasured() {
			finding.Message = fmt.Sprintf("%s does not start with the %s %s, which is gone by %s.", c.Program, l.noun, shown, last+1)
		}
		return finding, last + 1, ""
	}
	finding.Message = fmt.Sprintf("%s %s has no %s %s, and does not start with it.", c.Program, c.release, l.noun, shown)
	isSure := c.release.ControlPlaneMeasured()
	if added := catalog.First(l.has); added != 0 {
		// Unless a source gave its release, a name may have come in any of those before the first binary that has it.
		isSure = isSure || added != catalog.First(func(r catalog.Release) bool { return r > c.release && r.ControlPlaneMeasured() })
		finding.Fix = fmt.Sprintf("Remove %s until the control plane runs %s.", shown, added)
	} else if nearest := suggest.Nearest(l.name, l.known()); nearest != "" {
		finding.Fix = fmt.Sprintf("Write %s%s, or remove it.", l.prefix, nearest)
		if isSlip(l.name, nearest) {
			isSure, meant, finding.Fix = true, nearest, "Write "+l.prefix+nearest+"."
		}
		defer func() { finding.Message += " Did you mean " + l.prefix + nearest + "?" }()
	}
	if !isSure {
		finding.Severity = Warning
		finding.Message = fmt.Sprintf("kgen knows no %s %s in %s %s, but its list for that release may have gaps. An unknown %[1]s stops the program.",
			l.noun, shown, c.Program, c.release)
	}
	return finding, 0, meant
}

// isSlip reports whether two names differ only in case and dashes, one letter, or the order of two. A digit tells real names apart.
func isSlip(typed, known string) bool {
	a, b := suggest.Fold(typed), suggest.Fold(known)
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return !strings.ContainsAny(a+b, "0123456789") && (len(a) <= 1 && len(b) <= 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0])
}

// touchesSecurity reports whether a flag or a gate, by its name, may decide who can do what.
func touchesSecurity(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(strings.Fields("auth secur tls admission privileged encrypt audit oidc token address profiling kms"), func(word string) bool {
		return strings.Contains(name, word)
	})
}
