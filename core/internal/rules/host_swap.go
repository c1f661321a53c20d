package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/quote"
	"github.com/kgen-project/kgen/core/internal/source"
)

var swapOn = Rule{
	ID: "swap-on", Title: "The host has swap, and the kubelet refuses to run with it", Severity: Error,
	Fix: "Set failSwapOn: false, or turn swap off on the host.",
	Messages: Messages{
		Refusals: []string{"running with swap on is not supported"},
		Files:    "the kubelet's config file and /etc/fstab",
		Implies: func(facts *node.Facts) {
			if facts.Swap == "" {
				facts.Swap, facts.SwapFromHost = choice.SwapNodeOnly, true
			}
		},
	},
	Check: eachActive(func(p *Pass, k *node.Kubelet) {
		if !k.Bool("failSwapOn") || !knows(k, "failSwapOn") {
			return
		}
		at, by, turnOff := p.swapAtBoot()
		finding := Finding{At: k.Anchor("failSwapOn"), Related: []Related{{at, "swap is turned on here"}}}
		setting := "failSwapOn " + isOrDefaults(k, "failSwapOn") + " true"
		if at.File != nil {
			finding.Fix = turnOff + ", or set failSwapOn: false."
		}
		switch {
		case p.Facts.Swap.OnHost():
			finding.Message, finding.Edits = fmt.Sprintf("The host has swap and %s, so the kubelet exits.", setting), setField(k, "failSwapOn", false)
			if at.File != nil {
				finding.Fix = "Set failSwapOn: false. Or run swapoff -a, and keep swap off: " + strings.ToLower(turnOff[:1]) + turnOff[1:] + "."
			}
		case at == p.Zram && at.File != nil && p.Facts.Swap == "":
			finding.Message = fmt.Sprintf("%s turns swap on at every boot and %s, so the kubelet exits.", by, setting)
		case at.File != nil:
			finding.Severity, finding.Message = Warning, fmt.Sprintf("%s turns swap on at boot and %s, so the kubelet will exit after a reboot.", by, setting)
		case p.Facts.Swap == "" && !k.Inputs.Dump:
			finding.Severity, finding.Message = Info, fmt.Sprintf("It is unknown whether the host has swap. If it has, the kubelet exits, since %s.", setting)
			finding.Fix = "Say what the host has with --swap. With swap, set failSwapOn: false."
		default:
			return
		}
		p.Report(finding)
	}),
}

// swapAtBoot returns the place that turns swap on at boot, what that is, and how to stop it.
func (p *Pass) swapAtBoot() (at source.Span, by, turnOff string) {
	switch {
	case p.Zram.File != nil && p.Zram.File.Path != "/usr/lib/systemd/zram-generator.conf":
		return p.Zram, "zram-generator", "Empty " + p.Zram.File.Path
	case p.Zram.File != nil:
		return p.Zram, "zram-generator", "Mask its file with an empty /etc/systemd/zram-generator.conf"
	case p.SwapEntry.File == nil && p.SwapUnit.File != nil:
		unit := brief(path.Base(p.SwapUnit.Name()))
		return p.SwapUnit, unit, "Run systemctl mask " + quote.Shell(unit)
	}
	return p.SwapEntry, catalog.FstabPath, "Comment out the swap line in /etc/fstab"
}

const swapBehaviorPath = "memorySwap.swapBehavior"

// podSwap returns the swapBehavior in effect, or "" if none gives swap to pods.
func podSwap(k *node.Kubelet) string {
	behavior := k.Text(swapBehaviorPath)
	if !k.Release.HasPodSwap() || !k.Feature("NodeSwap") || behavior == catalog.NoSwap {
		return ""
	}
	return behavior
}

var swapNotAsChosen = Rule{
	ID: "swap-not-as-meant", Title: "Pods do not get the swap that they are meant to", Severity: Error,
	Fix: "Set memorySwap.swapBehavior to match the intent.",
	Check: eachActive(func(p *Pass, k *node.Kubelet) {
		wanted := p.Facts.Swap.Behavior()
		if actual := podSwap(k); p.Facts.Swap.OnHost() && !p.Facts.SwapFromHost && knows(k, swapBehaviorPath) && actual != wanted {
			p.Report(p.swapFinding(k, actual, wanted))
		}
	}),
}

func (p *Pass) swapFinding(k *node.Kubelet, actual, wanted string) Finding {
	finding := Finding{At: k.Anchor(swapBehaviorPath)}
	switch {
	case wanted == "":
		finding.Severity, finding.Message = Warning, fmt.Sprintf("Swap is meant for the host alone, but swapBehavior is %s, which gives it to pods too.", actual)
		finding.Fix, finding.Edits, finding.ChangesBehaviour = "Set memorySwap.swapBehavior: NoSwap.", setField(k, swapBehaviorPath, catalog.NoSwap), true
		if !p.Release.HasNoSwap() {
			finding.Fix, finding.Edits = "Remove memorySwap and the NodeSwap gate.", nil
		}
		return finding
	case !slices.Contains(p.Release.SwapBehaviors(), wanted):
		finding.Message = fmt.Sprintf("Pods are meant to get %s swap, but Kubernetes %s has no swapBehavior %s.", p.Facts.Swap, p.Release, wanted)
		finding.Fix = "Choose another use of swap, or another release."
		return finding
	case actual == "":
		finding.Message = fmt.Sprintf("Pods are meant to get %s swap, but memorySwap.swapBehavior is not set to %s.", p.Facts.Swap, wanted)
	default:
		finding.Message = fmt.Sprintf("Pods are meant to get %s swap, but memorySwap.swapBehavior is %s, not %s.", p.Facts.Swap, actual, wanted)
	}
	finding.Fix = fmt.Sprintf("Set memorySwap.swapBehavior: %s.", wanted)
	if k.Text(swapBehaviorPath) != wanted {
		finding.Edits = setField(k, swapBehaviorPath, wanted)
	}
	if !k.Feature("NodeSwap") {
		finding.Message = fmt.Sprintf("Pods are meant to get %s swap, but get none: swapBehavior %s needs the NodeSwap gate, which is off.", p.Facts.Swap, wanted)
		finding.Fix = fmt.Sprintf("Set memorySwap.swapBehavior: %s, and turn the NodeSwap gate on.", wanted)
		if k.Inputs.Config != nil {
			finding.Edits = append(finding.Edits, k.SetEntry("featureGates", "NodeSwap", true)...)
		}
	}
	return finding
}

var swapNeedsCgroupV2 = Rule{
	ID: "swap-needs-cgroup-v2", Title: "LimitedSwap is set on a cgroup v1 host", Severity: Error,
	Fix:      "Boot the host with cgroup v2, or set memorySwap.swapBehavior: NoSwap.",
	Messages: Messages{Refusals: []string{"LimitedSwap but it is only supported with cgroupv2"}, Implies: hasCgroupV1},
	Check: eachActive(func(p *Pass, k *node.Kubelet) {
		if podSwap(k) != catalog.LimitedSwap || p.Facts.Cgroup == choice.CgroupV2 {
			return
		}
		finding := Finding{At: k.Anchor(swapBehaviorPath), Message: "swapBehavior is LimitedSwap and the host has cgroup v1, so the kubelet exits."}
		switch {
		case p.Facts.Cgroup == "":
			finding.Severity, finding.Message = Info, "LimitedSwap needs cgroup v2, and the host's cgroup version is unknown."
			finding.Fix = unknownCgroupFix
		case !p.Release.RefusesLimitedSwapOnCgroupV1():
			finding.Severity, finding.Fix = Warning, "Boot the host with cgroup v2."
			finding.Message = fmt.Sprintf("LimitedSwap needs cgroup v2, and the host has v1. From %s the kubelet exits on that.",
				catalog.First(catalog.Release.RefusesLimitedSwapOnCgroupV1))
		case !p.Facts.Swap.ForPods() && p.Facts.Swap != "" && !p.Facts.SwapFromHost:
			finding.Fix, finding.Edits = "Set memorySwap.swapBehavior: NoSwap.", k.Set(swapBehaviorPath, catalog.NoSwap)
		}
		p.Report(finding)
	}),
}
