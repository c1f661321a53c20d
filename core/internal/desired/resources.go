package desired

import (
	"fmt"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/quantity"
	"github.com/kgen-project/kgen/core/internal/sizing"
)

// Resources shows where a node's CPU and memory go. A share whose capacity was not given is zero.
type Resources struct{ CPU, Memory sizing.Share }

// Divide works out Allocatable from the settings, overrides included.
func (n *Node) Divide() error {
	if n.MilliCPUs == 0 && n.Memory == 0 {
		return nil
	}
	n.Resources = &Resources{}
	if n.MilliCPUs != 0 {
		kube, system := n.reserved("kubeReserved", "cpu").Milli(), n.reserved("systemReserved", "cpu").Milli()
		list, _ := n.Settings.Value("reservedSystemCPUs").(string)
		if cpus, _ := kubelet.ParseCPUSet(list); cpus.Count > 0 {
			kube, system = 0, 1000*int64(cpus.Count)
		}
		n.Resources.CPU = sizing.Divide(n.MilliCPUs, kube, system, 0)
		if err := leavesRoom("cpus", n.Resources.CPU, quantity.FormatMilli); err != nil {
			return err
		}
	}
	if n.Memory != 0 {
		kube, system := n.reserved("kubeReserved", "memory").Value(), n.reserved("systemReserved", "memory").Value()
		n.Resources.Memory = sizing.Divide(n.Memory, kube, system, n.evictedMemory())
		if n.Resources.Memory.Allocatable > 0 && n.HugePages >= n.Resources.Memory.Allocatable {
			return choice.Refuse("hugepages memory", "Huge pages of "+quantity.FormatBytes(n.HugePages)+" leave no memory for other pods.", "Ask for fewer pages.")
		}
		n.Resources.Memory.HugePages = n.HugePages
		n.Resources.Memory.Allocatable -= n.HugePages
		return leavesRoom("memory", n.Resources.Memory, quantity.FormatBytes)
	}
	return nil
}

// reserved takes an amount that is no quantity for zero: the rules report it.
func (n *Node) reserved(field, resource string) quantity.Quantity {
	amounts, _ := n.Settings.Value(field).(Object)
	text, _ := amounts[resource].(string)
	amount, _ := quantity.Parse(text)
	return amount
}

func (n *Node) evictedMemory() int64 {
	const signal = "memory.available"
	signals, written := n.Settings.Value("evictionHard").(Object)
	if !written || signals[signal] == nil && n.Settings.Value("mergeDefaultEvictionSettings") == true {
		signals, _ = n.Kubernetes.Field("evictionHard").Default.(Object)
	}
	threshold, _ := signals[signal].(string)
	return sizing.Threshold(threshold, n.Memory)
}

func leavesRoom(name string, share sizing.Share, format func(int64) string) error {
	if share.Allocatable > 0 {
		return nil
	}
	var parts []string
	for i, amount := range []int64{share.KubeReserved, share.SystemReserved, share.Eviction} {
		if amount > 0 {
			parts = append(parts, [...]string{"kubeReserved ", "systemReserved ", "hard eviction "}[i]+format(amount))
		}
	}
	return choice.Refuse(name+" reserve set",
		fmt.Sprintf("With %s %s, the reservations (%s) take the node's whole capacity and leave nothing for pods.", name, format(share.Capacity), strings.Join(parts, ", ")),
		"Reserve less, with reserve or set, or give a larger node.")
}
