package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/controlplane"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
)

// A listItem is one of the comma-separated items in a flag's value.
type listItem struct {
	*controlplane.Arg
	index int
	text  string
}

// items returns those of every use of some flags. An item that a template fills in is left out.
func (c commandPass) items(flags ...string) (items []listItem) {
	for _, arg := range c.args {
		if !slices.Contains(flags, arg.Name) || arg.Type == "" || !isWellFormed(arg) || arg.Value == "" || strings.Contains(arg.Value, "{{") {
			continue
		}
		for index, text := range strings.Split(arg.Value, ",") {
			if !kubeadm.IsPlaceholder(text) && len(items) < maxFindings {
				items = append(items, listItem{arg, index, text})
			}
		}
	}
	return items
}

var controlPlaneGate = Rule{
	ID: "control-plane-gate", Title: "A program of the control plane refuses a feature gate", Severity: Error,
	Why:    "The API server, the controller manager and the scheduler exit on a gate that is misspelt, removed, too new, or locked to the other value.",
	Fix:    "Correct the gate, or remove it.",
	Log:    `invalid argument "TTLAfterFinished=true" for "--feature-gates" flag: unrecognized feature gate: TTLAfterFinished`,
	Source: controlPlaneSource,
	Check: eachCommand(func(c commandPass) {
		items := c.items("feature-gates")
		last := map[string]int{}
		for i, item := range items {
			name, _ := c.splitGate(item.text)
			last[name] = i
		}
		isPrefixed := func(item listItem) bool { return strings.Contains(item.text, "kube:") }
		if at := slices.IndexFunc(items, isPrefixed); at >= 0 && c.release.GatesNameComponents() &&
			slices.ContainsFunc(items, func(item listItem) bool { return item.text != "" && !isPrefixed(item) }) {
			c.report(items[at].Arg, "kube:", Finding{
				Message: fmt.Sprintf("%s does not start with kube: before only some of its feature gates.", c.Program), Fix: "Write all of them without it.",
			})
		}
		for i, item := range items {
			if name, _ := c.splitGate(item.text); item.text != "" {
				c.checkGate(item, last[name] == i)
			}
		}
	}),
}

func (c commandPass) splitGate(text string) (name, value string) {
	name, value, _ = strings.Cut(text, "=")
	if name = strings.TrimSpace(name); c.release.GatesNameComponents() {
		name = strings.TrimPrefix(strings.TrimPrefix(name, "kube:"), ":")
	}
	return name, strings.TrimSpace(value)
}

func (c commandPass) checkGate(item listItem, isLast bool) {
	name, value := c.splitGate(item.text)
	isOn, err := strconv.ParseBool(value)
	switch gate := c.Program.Gate(c.release, name); {
	case err != nil:
		c.report(item.Arg, name, Finding{
			Message: fmt.Sprintf("%s does not start with %s in --feature-gates.", c.Program, showValue(item.text)), Fix: "Write each gate as NAME=true or NAME=false.",
		})
	case gate == nil:
		c.report(item.Arg, name, c.unknownGate(item, name, isOn))
	// With --emulated-version, the locks are those of an older release.
	case gate.Locked && isOn != gate.Default && isLast && controlplane.Last(c.args, "emulated-version") == nil:
		c.report(item.Arg, name, Finding{
			Message: fmt.Sprintf("%s does not start with the feature gate %s=%t, which is locked to %t in %s.", c.Program, name, isOn, gate.Default, c.release),
			Fix:     "Remove " + name + ", and make sure that nothing depends on the old behaviour.",
			Edits:   item.ReplaceItem(item.index, ""), NeedsConsent: touchesSecurity(name),
		})
	}
}

func (c commandPass) unknownGate(item listItem, name string, isOn bool) Finding {
	has := func(r catalog.Release) bool { return c.Program.Gate(r, name) != nil }
	known := func() []string { return gateNames(c.release.Gates()) }
	finding, removed, meant := c.explainUnknown(lookup{"feature gate", "", name, has, known})
	switch {
	case removed != 0:
		finding.Edits = item.ReplaceItem(item.index, "")
		if isOn != c.Program.Gate(removed-1, name).Default {
			finding.Fix, finding.NeedsConsent = "Remove "+name+", and make sure that nothing depends on the old behaviour.", touchesSecurity(name)
		}
	case c.release.KubeadmGate(name) != nil:
		finding.Fix = "It is kubeadm's own: move it to featureGates in the ClusterConfiguration."
	case meant != "" && !strings.Contains(item.Value, meant+"="):
		finding.Edits, finding.NeedsConsent = item.ReplaceItem(item.index, strings.Replace(item.text, name, meant, 1)), touchesSecurity(meant)
	}
	return finding
}

var admissionPlugin = Rule{
	ID: "admission-plugin", Title: "The API server refuses an admission plugin", Severity: Error,
	Why:    "The API server exits on a plugin that is misspelt, removed or too new, even one that is only to be disabled.",
	Fix:    "Correct the plugin's name, or replace what it did and remove it.",
	Log:    `enable-admission-plugins plugin "PodSecurityPolicy" is unknown`,
	Source: controlPlaneSource,
	Check: eachCommand(func(c commandPass) {
		const enable, disable = "enable-admission-plugins", "disable-admission-plugins"
		enabled := textsOf(c.items(enable), func(item listItem) string { return item.text })
		for _, item := range c.items(enable, disable, "admission-control") {
			switch name := strings.Trim(item.text, `"`); {
			case name == "":
				c.report(item.Arg, item.Name, Finding{
					Message: fmt.Sprintf("%s does not start with an empty item in --%s.", c.Program, item.Name),
					Fix:     "Remove the stray comma.", Edits: item.ReplaceItem(item.index, ""),
				})
			case !c.release.HasAdmissionPlugin(name):
				c.report(item.Arg, name, c.unknownPlugin(item, name, item.Name != disable))
			case item.Name == disable && slices.Contains(enabled, name):
				c.report(item.Arg, name, Finding{
					Message: fmt.Sprintf("%s does not start with %s both enabled and disabled.", c.Program, name), Fix: "Take it out of one of the two lists.",
				})
			}
		}
	}),
}

func (c commandPass) unknownPlugin(item listItem, name string, isEnabled bool) Finding {
	has := func(r catalog.Release) bool { return r.HasAdmissionPlugin(name) }
	finding, removed, meant := c.explainUnknown(lookup{"admission plugin", "", name, has, c.release.AdmissionPlugins})
	switch {
	case removed != 0:
		finding.Edits, finding.NeedsConsent = item.ReplaceItem(item.index, ""), isEnabled
		if isEnabled && strings.Contains(name, "Security") {
			finding.Fix = "First enforce the same limits with Pod Security Admission or a policy webhook, or any pod is let in. Then remove " + name + "."
		} else if isEnabled {
			finding.Fix = "First replace what it does, such as with a webhook. Then remove " + name + "."
		}
	case meant != "":
		finding.Edits, finding.NeedsConsent = item.ReplaceItem(item.index, meant), true
	}
	return finding
}
