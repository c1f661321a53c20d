package feature

import (
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
)

var swap = Feature{
	Choice: choice.Choice{
		Name: "swap", Label: "Swap", Kind: choice.Select, Help: "Whether the host has swap, and who may use it.",
		Options: []choice.Option{
			{Value: "off", Label: "Off", Help: "The host has no swap.", Spellings: "none no false disabled"},
			{Value: "node-only", Label: "Node only", Help: "The host swaps; pods are given none.", Spellings: "noswap node hostonly"},
			{Value: "limited", Label: "Limited", Help: "Burstable pods get swap in proportion to their memory request.", Spellings: "limitedswap"},
			{Value: "unlimited", Label: "Unlimited", Help: "Pods may use all of the swap.", Spellings: "unlimitedswap"},
			{Value: "workload", Label: "Per workload", Help: "Each pod says how much swap it wants.", Spellings: "workloadcontrolled workloadcontrolledswap"},
		},
		Default: choice.Always(choice.SwapOff), Field: choice.In(func(v *choice.Values) *choice.Swap { return &v.Swap }),
	},
	Describes: true, Conflicts: swapConflicts, Add: addSwap,
}

func swapConflicts(v choice.Values) []*choice.Error {
	r, pods := v.Kubernetes, "Pods get "+string(v.Swap)+" swap only "
	switch {
	case !v.Swap.ForPods():
		return nil
	case v.Swap == choice.SwapWorkload && !r.HasWorkloadSwap():
		return refuseIf(true, "swap kubernetes", "Swap per workload arrives in Kubernetes "+first(catalog.Release.HasWorkloadSwap)+", after "+r.String()+".",
			"Choose that release, or swap limited or node-only.")
	case !r.HasPodSwap():
		return refuseIf(true, "swap kubernetes", pods+"from Kubernetes "+first(catalog.Release.HasPodSwap)+", not on "+r.String()+".",
			"Choose a later release, or swap node-only.")
	case v.Swap == choice.SwapUnlimited && !r.HasUnlimitedSwap():
		return refuseIf(true, "swap kubernetes",
			"Unlimited swap was removed in Kubernetes "+first(catalog.Release.HasNoSwap)+": a "+r.String()+" kubelet refuses UnlimitedSwap.", "Choose swap limited.")
	case v.Cgroup == choice.CgroupV1 && (v.Swap != choice.SwapUnlimited || r.HasProportionalSwap()):
		return refuseIf(true, "swap cgroup", pods+"on cgroup v2, not on cgroup v1.", "Choose cgroup v2, or swap node-only.")
	}
	// Read in Mirantis/cri-dockerd, core/helpers_linux.go: it sets each container's swap from its memory limit alone.
	return refuseIf(v.UsesCRIDockerd(), "swap runtime", "cri-dockerd ignores the swap that the kubelet asks for, so pods would not get "+string(v.Swap)+" swap.",
		"Choose runtime containerd or cri-o, or swap node-only.")
}

const gateReason = "Off by default in this release, and needed for these choices."

func addSwap(n *desired.Node) error {
	r := n.Kubernetes
	if n.Swap.OnHost() {
		n.Set(desired.ForCluster, "failSwapOn", false, "The host has swap, and by default the kubelet exits when it sees any.")
	} else {
		n.Set(desired.ForCluster, "failSwapOn", true, "The host has no swap. If some appears, the kubelet refuses to start.")
	}
	behave := func(behavior, reason string) {
		n.Set(desired.ForCluster, "memorySwap", desired.Object{"swapBehavior": behavior}, reason)
	}
	switch {
	case n.Swap == choice.SwapNodeOnly && r.HasNoSwap():
		behave(catalog.NoSwap, "Only the host's own processes swap; pods are given none.")
		n.Accept(func(value any) bool { return value == nil || value == "" }, "memorySwap", "swapBehavior")
	case n.Swap == choice.SwapLimited && r.HasProportionalSwap():
		behave(catalog.LimitedSwap, "Burstable pods get swap in proportion to their memory request; other pods get none.")
	case n.Swap == choice.SwapLimited:
		behave(catalog.LimitedSwap, "A container's memory and swap together stay within its memory limit.")
	case n.Swap == choice.SwapUnlimited:
		behave(catalog.UnlimitedSwap, "Pods may use all of the host's swap.")
	case n.Swap == choice.SwapWorkload:
		behave(catalog.WorkloadControlledSwap, "Each pod says how much swap it wants.")
		n.SetGate(catalog.WorkloadControlledSwap, true, gateReason)
	case r.HasPodSwap():
		n.Unset("Pods are to get no swap.", "memorySwap", "swapBehavior")
		n.Accept(func(value any) bool { return value == catalog.NoSwap || value == "" }, "memorySwap", "swapBehavior")
	}
	if r.NeedsSwapGate() && n.Swap.ForPods() {
		n.SetGate("NodeSwap", true, gateReason)
	} else if r.NeedsSwapGate() {
		n.Unset("With the gate on, pods would get swap.", "featureGates", "NodeSwap")
	}
	return nil
}
