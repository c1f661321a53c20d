package rules

import (
	"fmt"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/suggest"
)

// eachGate makes a rule's Check from a check of one gate that the user set. gate is nil if the release lacks it.
func eachGate(check func(k kubeletPass, entry *kubelet.Setting, gate *catalog.Gate)) func(*Pass) {
	return eachKubelet(func(k kubeletPass) {
		for _, entry := range untilFull(k, k.Entries("featureGates")) {
			check(k, entry, k.Release.Gate(entry.Key))
		}
	})
}

// gateRemovedIn returns the release that removed a gate, or 0 if this release is not past it.
func gateRemovedIn(k kubeletPass, name string) catalog.Release {
	if history, _ := catalog.GateHistory(name); history.Removed <= k.Release {
		return history.Removed
	}
	return 0
}

var removedGate = Rule{
	ID:       "removed-gate",
	Title:    "A feature gate was removed",
	Severity: Error,
	Fix:      "Remove the gate.",
	Messages: Messages{
		Refusals: []string{"unrecognized feature gate: {name}"},
		CausedBy: []*Rule{&controlPlaneGate},
		Means: func(release catalog.Release, name string) (string, bool) {
			history, _ := catalog.GateHistory(name)
			return meansRemoved("The feature gate "+name, history, release)
		},
	},
	Check: eachGate(func(k kubeletPass, entry *kubelet.Setting, _ *catalog.Gate) {
		removed := gateRemovedIn(k, entry.Key)
		if removed == 0 {
			return
		}
		message := fmt.Sprintf("The feature gate %s was removed in %s.", entry.Key, removed)
		if last := (removed - 1).Gate(entry.Key); last != nil && last.Stage == catalog.GA && last.Default {
			message += " Its feature is always on now."
		}
		k.refuse(Finding{At: entry.Span, Message: message, Fix: "Remove the gate " + entry.Key + ".", Edits: k.Remove(entry)})
	}),
}

var unknownGate = Rule{
	ID:       "unknown-gate",
	Title:    "The kubelet has no such feature gate",
	Severity: Error,
	Fix:      "Correct the gate's name, or remove it.",
	Messages: Messages{
		Refusals: []string{"unrecognized feature gate: {name}"},
		Means: func(_ catalog.Release, name string) (string, bool) {
			history, _ := catalog.GateHistory(name)
			return meansUnknown("the feature gate "+brief(name), history, suggest.Nearest(name, catalog.AllGateNames()))
		},
	},
	Check: eachGate(func(k kubeletPass, entry *kubelet.Setting, gate *catalog.Gate) {
		if gate == nil && gateRemovedIn(k, entry.Key) == 0 {
			k.refuse(unknownGateFinding(k, entry))
		}
	}),
}

func unknownGateFinding(k kubeletPass, entry *kubelet.Setting) Finding {
	finding := Finding{At: entry.Span, Message: showValue(entry.Key) + " is an unknown feature gate."}
	history, isKnown := catalog.GateHistory(entry.Key)
	switch suggestion := suggest.Nearest(entry.Key, gateNames(k.Release.Gates())); {
	case isKnown:
		finding.Message = fmt.Sprintf("%s is a feature gate from %s on, and %s lacks it.", entry.Key, history.Added, k.Release)
		finding.Fix = fmt.Sprintf("Remove %s until the node runs %s.", entry.Key, history.Added)
	case k.Release.KubeadmGate(entry.Key) != nil:
		finding.Message = entry.Key + " is a feature gate of kubeadm, not of the kubelet."
		finding.Fix = "Move it to featureGates in the ClusterConfiguration."
	case entry.Doc != nil && k.Release.HasField(entry.Key):
		finding.Fix, finding.Edits = unindentField(entry.Origin)
	case suggestion != "":
		finding.Message += " Did you mean " + suggestion + "?"
		finding.Fix = "Write it as " + suggestion + "."
		// Names of gates are often alike, so only a slip in case or one letter is surely that gate.
		if gap := len(suggestion) - len(entry.Key); gap*gap <= 1 && k.Entry("featureGates", suggestion) == nil {
			finding.Edits = k.RenameEntry(entry, suggestion)
		}
	case !k.Release.GatesComplete():
		finding.Severity = Warning
		finding.Message = fmt.Sprintf("kgen knows no feature gate %s, but its list for %s may have gaps. An unknown gate stops the kubelet.", showValue(entry.Key), k.Release)
	}
	return finding
}

func gateNames(gates []*catalog.Gate) []string {
	return textsOf(gates, func(gate *catalog.Gate) string { return gate.Name })
}

var lockedGate = Rule{
	ID:       "locked-gate",
	Title:    "A feature gate is locked to the other value",
	Severity: Error,
	Fix:      "Remove the gate.",
	Messages: Messages{Refusals: []string{"cannot set feature gate {name} to ... feature is locked"}},
	Check: eachGate(func(k kubeletPass, entry *kubelet.Setting, gate *catalog.Gate) {
		if gate != nil && gate.Locked && entry.Value != gate.Default {
			k.refuse(Finding{
				At:      entry.Span,
				Message: fmt.Sprintf("The feature gate %s is locked to %t in %s.", gate.Name, gate.Default, k.Release),
				Fix:     "Remove the gate " + gate.Name + ".", Edits: k.Remove(entry),
			})
		}
	}),
}

var needlessGate = Rule{
	ID:       "needless-gate",
	Title:    "A feature gate is set although it is stable or deprecated",
	Severity: Warning,
	Fix:      "Remove the gate.",
	Messages: Messages{Remarks: []string{"Setting GA feature gate", "Setting deprecated feature gate"}},
	IsAdvice: true,
	Check: eachGate(func(k kubeletPass, entry *kubelet.Setting, gate *catalog.Gate) {
		if gate == nil || gate.Stage == catalog.Alpha || gate.Stage == catalog.Beta || gate.Locked && entry.Value != gate.Default {
			return
		}
		if entry.Kind == kubelet.FromDistribution {
			return
		}
		stage, removal := "stable", "once it is removed"
		if gate.Stage == catalog.Deprecated {
			stage = "deprecated"
		}
		if history, _ := catalog.GateHistory(gate.Name); history.Removed != 0 {
			removal = "from " + history.Removed.String() + " on"
		}
		fix := "Remove the gate " + gate.Name + "."
		if entry.Value != gate.Default {
			fix = fmt.Sprintf("Remove the gate %s once the node works with its default, %t.", gate.Name, gate.Default)
		}
		k.report(Finding{
			At:      entry.Span,
			Message: fmt.Sprintf("The feature gate %s is %s, and setting it stops the kubelet %s.", gate.Name, stage, removal),
			Fix:     fix, Edits: k.Remove(entry), ChangesBehaviour: entry.Value != gate.Default,
		})
	}),
}

var gateDependency = Rule{
	ID:       "gate-dependency",
	Title:    "A feature gate is on while one that it needs is off",
	Severity: Error,
	Fix:      "Turn on the gate that is needed, or turn off the one that needs it.",
	Messages: Messages{Refusals: []string{"is enabled, but depends on features that are disabled"}},
	Check: eachKubelet(func(k kubeletPass) {
		// A release's own defaults fit together.
		if len(k.Entries("featureGates")) == 0 {
			return
		}
		for _, gate := range k.Release.Gates() {
			for _, needed := range gate.Needs {
				if !k.Gate(gate.Name) || k.Feature(needed) {
					continue
				}
				finding := needsGateFinding(k, k.GateOrigin(gate.Name).Span, "The feature gate "+gate.Name, needed)
				if k.Entry("featureGates", gate.Name) == nil {
					finding.At, finding.Edits = k.GateOrigin(needed).Span, nil
					finding.Fix = fmt.Sprintf("Turn on %s, or turn off %s too.", needed, gate.Name)
				}
				k.refuse(finding)
			}
		}
	}),
}

var fieldNeedsGate = Rule{
	ID:       "field-needs-gate",
	Title:    "A kubelet field needs a feature gate that is off",
	Severity: Error,
	Fix:      "Turn on the gate under featureGates, or remove the field.",
	Messages: Messages{
		Refusals: []string{
			"requires feature gate", "feature gate must be enabled", "feature flag is disabled", "feature gate is disabled",
			"feature gate is not enabled", "feature gate is required", "Forbidden: Feature ... is disabled",
			"FeatureGate ... not enabled",
		},
	},
	Check: eachKubelet(func(k kubeletPass) {
		for _, setting := range append(k.All(), k.Setting("tracing")) {
			if gate := neededGate(k, setting); gate != "" && !k.Feature(gate) {
				k.refuse(needsGateFinding(k, setting.Span, describeSetting(setting), gate))
			}
		}
		if arg := k.Flag("dynamic-config-dir"); arg != nil && arg.Flag != nil && !k.Feature("DynamicKubeletConfig") {
			k.refuse(needsGateFinding(k, arg.Span, "--"+arg.Name, "DynamicKubeletConfig"))
		}
	}),
}

// formerThrottlingFactor was the default, so the kubelet takes it without the gate.
const formerThrottlingFactor = 0.9

// neededGate returns the gate that a setting's value needs, or "".
func neededGate(k kubeletPass, setting *kubelet.Setting) string {
	if setting == nil || setting.Value == nil {
		return ""
	}
	field := setting.Field
	gate := k.Release.FieldGate(field.Path)
	gatedDefault, _ := k.Release.GatedDefault(field.Path)
	switch {
	case field.Path == "logging.format" && setting.Value == "json":
		return "LoggingBetaOptions"
	case field.Path == swapBehaviorPath && setting.Value == catalog.WorkloadControlledSwap:
		return catalog.WorkloadControlledSwap
	case field.Path == "memoryReservationPolicy" && (setting.Value == "Soft" || setting.Value == "Hard") && k.Release.Gate("NodeMemoryReservationPolicy") != nil:
		return "NodeMemoryReservationPolicy"
	case strings.HasPrefix(field.Path, "logging.options.") && !kubelet.IsZero(field, setting.Value):
		return "LoggingAlphaOptions"
	case field.Path == "memoryThrottlingFactor" && setting.Value == formerThrottlingFactor:
		return ""
	case field.Path == "cpuManagerPolicyOptions" && !k.Feature("CPUManager"):
		return ""
	case gatedDefault != "" && setting.Value != "", field.Path == "tracing":
		return gate
	case field.Type == catalog.Map && field.Path != "defaultPodSysctls":
		return gate // The kubelet tells an empty map of options from none.
	case kubelet.SameValue(field, setting.Value, field.Default) || field.Default == nil && kubelet.IsZero(field, setting.Value):
		return ""
	}
	return gate
}

// needsGateFinding says that something needs a gate. It turns the gate on, unless the user turned it off.
func needsGateFinding(k kubeletPass, at source.Span, subject, gate string) Finding {
	finding := Finding{
		At:      at,
		Message: fmt.Sprintf("%s needs the feature gate %s, which is off by default in %s.", subject, gate, k.Release),
		Fix:     "Set featureGates." + gate + " to true.",
	}
	switch origin := k.GateOrigin(gate); {
	case origin.Kind != kubelet.FromDefault:
		finding.Message = fmt.Sprintf("%s needs the feature gate %s, which is turned off.", subject, gate)
		finding.Related = []Related{{origin.Span, "this turns it off"}}
		if at.File == nil {
			finding.At = origin.Span
		}
	case !k.Complete():
		finding.Severity = Warning
		finding.Message += " The kubelet will not start, unless a config file that was not read turns it on."
	case !k.Release.Gate(gate).Locked:
		finding.Edits = k.SetEntry("featureGates", gate, true)
	}
	return finding
}
