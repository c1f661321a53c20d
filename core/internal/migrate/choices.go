package migrate

import (
	"maps"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/sizing"
)

// applyChoices makes the changes that were asked for, on every side that they touch.
func (m *migrator) applyChoices() {
	// A kubeadm file must have its final form before it can be given a KubeletConfiguration.
	repeat(m.convertKubeadm)
	facts := m.Facts
	if facts.CgroupDriver == choice.DriverSystemd && m.node.Facts.Init == choice.OpenRC {
		m.note(Change{Rule: ruleChoice, Summary: "The cgroup driver stays as it is", Reason: "The systemd driver needs systemd, and this node runs OpenRC."})
		facts.CgroupDriver = ""
	}
	if facts.CgroupDriver != "" {
		m.setHandlers(ruleChoice, facts.CgroupDriver, "You asked for it, and the runtime must agree with the kubelet.")
	}
	for index := range m.node.Kubelets {
		if facts.CgroupDriver != "" {
			m.change(index, "cgroupDriver", string(facts.CgroupDriver), "You asked for it.")
		}
		if !facts.SwapFromHost {
			m.chooseSwap(index)
		}
		if facts.MaxPods != 0 {
			m.change(index, "maxPods", facts.MaxPods, "You asked for it.")
		}
		m.chooseReservation(index)
		for _, assignment := range facts.Set {
			keys, value, _ := plan.ReadAssignment(m.To, assignment) // refuse has read it
			if parent := strings.Join(keys[:len(keys)-1], "."); parent != "" && m.To.Field(parent).Type == catalog.Map {
				m.changeEntry(index, parent, keys[len(keys)-1], value, "You asked for it.")
			} else {
				m.change(index, strings.Join(keys, "."), value, "You asked for it.")
			}
		}
	}
}

func (m *migrator) chooseSwap(index int) {
	const behavior = "memorySwap.swapBehavior"
	swap := m.Facts.Swap
	reason := "You chose swap " + string(swap) + "."
	switch {
	case swap == "":
		return
	case swap.ForPods() && (!slices.Contains(m.To.SwapBehaviors(), swap.Behavior()) || m.Facts.Cgroup == choice.CgroupV1 && m.To.RefusesLimitedSwapOnCgroupV1()):
		// The rules say why this node cannot have it.
	case swap.ForPods():
		if m.To.NeedsSwapGate() {
			m.changeEntry(index, "featureGates", "NodeSwap", true, reason+" "+m.To.String()+" needs the gate for that.")
		}
		if swap == choice.SwapWorkload {
			m.changeEntry(index, "featureGates", catalog.WorkloadControlledSwap, true, reason+" It needs the gate.")
		}
		m.change(index, behavior, swap.Behavior(), reason)
	default:
		if k := m.node.Kubelets[index]; k.Text(behavior) != "" && k.Text(behavior) != catalog.NoSwap {
			m.unset(index, behavior, reason+" Pods get none.")
		}
		if k := m.node.Kubelets[index]; m.To.NeedsSwapGate() && k.Gate("NodeSwap") && k.Entry("featureGates", "NodeSwap").Written() {
			gate := k.Entry("featureGates", "NodeSwap")
			m.apply(m.describe(ruleChoice, gate.Span, "Remove the gate NodeSwap", reason+" With the gate on, pods would get some."), k.Remove(gate)...)
		}
	}
	if swap.OnHost() {
		m.change(index, "failSwapOn", false, reason+" By default the kubelet exits on a host with swap.")
	} else if !m.node.Kubelets[index].Bool("failSwapOn") {
		m.unset(index, "failSwapOn", reason+" The kubelet then notices if swap comes back.")
	}
}

func (m *migrator) chooseReservation(index int) {
	facts := m.Facts
	switch facts.Reserve {
	case "":
	case choice.ReserveNone:
		m.unset(index, "kubeReserved", "You chose to reserve nothing.")
		m.unset(index, "systemReserved", "You chose to reserve nothing.")
	default:
		size := sizing.Node{MilliCPUs: facts.MilliCPUs, Memory: facts.Memory, MaxPods: m.node.Kubelets[index].Int("maxPods")}
		reservation := sizing.Reserve(facts.Reserve, size)
		amounts := reservation.Amounts()
		for _, resource := range slices.Sorted(maps.Keys(amounts)) {
			m.changeEntry(index, reservation.Field(), resource, amounts[resource], reservation.Reason)
		}
	}
}
