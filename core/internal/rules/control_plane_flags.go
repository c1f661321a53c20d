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

var controlPlaneFlag = Rule{
	ID: "control-plane-flag", Title: "A program of the control plane has no such flag", Severity: Error,
	Why: "The API server, the controller manager and the scheduler exit on a flag that is misspelt, removed or too new. " +
		"kubeadm passes extraArgs on unchecked, so its init or upgrade fails only later, waiting for the program.",
	Fix:    "Correct the flag, or remove it.",
	Log:    "Error: unknown flag: --cloud-provider",
	Source: controlPlaneSource,
	Check: eachArg(func(c commandPass, arg *controlplane.Arg) {
		switch written := arg.Words[0].Text; {
		case kubeadm.IsPlaceholder(arg.Name):
		case arg.Dashes == 0:
			finding := Finding{
				Message: fmt.Sprintf("%s does not start with the word %s, which belongs to no flag.", c.Program, showValue(written)),
				Fix:     "Write each argument as --name=value.",
			}
			if !c.release.ControlPlaneRefusesWords() {
				finding.Severity, finding.Message = Warning, fmt.Sprintf("The word %s belongs to no flag of %s.", showValue(written), c.Program)
			}
			c.report(arg, written, finding)
		case !isWellFormed(arg):
			c.report(arg, arg.Name, c.wrongDashes(arg))
		case arg.Type == "":
			c.report(arg, arg.Name, c.unknownFlag(arg))
		}
	}),
}

func isWellFormed(arg *controlplane.Arg) bool {
	return arg.Dashes == 2 || arg.Dashes == 1 && (arg.Name == "v" || arg.Name == "h")
}

func (c commandPass) wrongDashes(arg *controlplane.Arg) Finding {
	name := brief(arg.Name)
	finding := Finding{
		Message: fmt.Sprintf("%s does not start with %s%s: a flag has two dashes.", c.Program, strings.Repeat("-", min(arg.Dashes, 8)), name),
		Fix:     "Write --" + name + ".",
	}
	if !c.IsManifest {
		finding.Fix = "Write " + name + ", since kubeadm adds the dashes itself."
	}
	if arg.Type != "" && c.uses(arg.Name) == 1 {
		finding.Edits, finding.NeedsConsent = arg.Rename(arg.Name), touchesSecurity(arg.Name)
	}
	return finding
}

func (c commandPass) uses(name string) (count int) {
	for _, arg := range c.args {
		if arg.Name == name {
			count++
		}
	}
	return count
}

func (c commandPass) unknownFlag(arg *controlplane.Arg) Finding {
	if name, _, isSpaced := strings.Cut(arg.Name, " "); isSpaced && c.Program.FlagType(c.release, name) != "" {
		return Finding{
			Message: fmt.Sprintf("%s does not start with a space after --%s: it takes the value as a part of the name.", c.Program, name),
			Fix:     "Write it as --" + name + "=VALUE.",
		}
	}
	has := func(r catalog.Release) bool { return c.Program.FlagType(r, arg.Name) != "" }
	known := func() []string { return c.Program.Flags(c.release) }
	finding, removed, meant := c.explainUnknown(lookup{"flag", "--", arg.Name, has, known})
	owner := slices.IndexFunc(catalog.Components(), func(other catalog.Component) bool { return other.FlagType(c.release, arg.Name) != "" })
	switch successor := catalog.FlagSuccessor(arg.Name); {
	case removed != 0 && successor != "" && c.uses(successor) == 0:
		finding.Fix, finding.Edits = fmt.Sprintf("Rename --%s to --%s.", arg.Name, successor), arg.Rename(successor)
	case removed != 0:
		advice, needsConsent := afterRemoval(arg)
		finding.Fix, finding.Edits, finding.NeedsConsent = strings.TrimSpace(finding.Fix+" "+advice), arg.Remove(), needsConsent
	case owner >= 0 && catalog.First(has) == 0:
		finding.Fix = fmt.Sprintf("Give it to %s, which has it, or remove it.", catalog.Components()[owner])
	case meant != "" && c.uses(meant) == 0:
		finding.Edits, finding.NeedsConsent = arg.Rename(meant), touchesSecurity(meant)
	}
	return finding
}

const insecurePortAdvice = "First move whatever uses that port, such as a probe or a metrics scraper, to the secure one."

// afterRemoval says what is lost with a removed flag, and whether a person must agree to that.
func afterRemoval(arg *controlplane.Arg) (advice string, needsConsent bool) {
	isOn, err := strconv.ParseBool(arg.Value)
	isOff := arg.HasValue && (err == nil && !isOn || arg.Value == "")
	when := func(isLost bool, advice string) (string, bool) {
		if !isLost {
			return "", false
		}
		return advice, true
	}
	switch arg.Name {
	case "insecure-port", "port":
		return when(!isOff, insecurePortAdvice)
	case "basic-auth-file":
		return when(!isOff, "First give the users in that file certificates or tokens.")
	case "ssh-user", "ssh-keyfile":
		return when(!isOff, "First give the API server another way to reach the nodes, such as Konnectivity.")
	case "audit-dynamic-configuration":
		return when(!isOff, "First send the audit log to its sinks with --audit-webhook-config-file.")
	case "experimental-logging-sanitization":
		return when(!isOff, "Secrets are then no longer filtered from the log.")
	case "volume-host-cidr-denylist":
		return when(!isOff, "Volume plugins may then reach those addresses.")
	case "volume-host-allow-local-loopback":
		return when(isOff, "Volume plugins may then reach the loopback address.")
	case "enable-taint-manager":
		return when(isOff, "Pods are then evicted from nodes with a NoExecute taint.")
	case "policy-config-file", "policy-configmap", "algorithm-provider", "scheduler-name", "hard-pod-affinity-symmetric-weight":
		isDefault := isOff || slices.Contains([]string{"DefaultProvider", "default-scheduler", "1"}, arg.Value)
		return when(!isDefault, "First put the same setting in a KubeSchedulerConfiguration, and name that with --config.")
	case "cloud-provider":
		return when(!isOff && arg.Value != "external", "First run the provider's own cloud-controller-manager.")
	case "pod-eviction-timeout":
		return "The API server's --default-not-ready-toleration-seconds and --default-unreachable-toleration-seconds set that time.", false
	case "log-dir", "log-file":
		return "The log then goes to standard error.", false
	}
	return "", false
}

