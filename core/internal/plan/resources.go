package plan

import (
	"fmt"
	"strings"

	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/quantity"
	"github.com/kgen-project/kgen/core/internal/sizing"
)

// Resources shows where a node's CPU and memory go. A share whose capacity was not given is zero.
type Resources struct{ CPU, Memory sizing.Share }

// divide works out Allocatable from the settings, overrides included.
func (p *Plan) divide() error {
	if p.MilliCPUs == 0 && p.Memory == 0 {
		return nil
	}
	p.Resources = &Resources{}
	if p.MilliCPUs != 0 {
		kube, system := p.reserved("kubeReserved", "cpu").Milli(), p.reserved("systemReserved", "cpu").Milli()
		list, _ := p.Settings.Value("reservedSystemCPUs").(string)
		if cpus, _ := kubelet.ParseCPUSet(list); cpus.Count > 0 {
			kube, system = 0, 1000*int64(cpus.Count)
		}
		p.Resources.CPU = sizing.Divide(p.MilliCPUs, kube, system, 0)
		if err := leavesRoom("cpus", p.Resources.CPU, quantity.FormatMilli); err != nil {
			return err
		}
	}
	if p.Memory != 0 {
		kube, system := p.reserved("kubeReserved", "memory").Value(), p.reserved("systemReserved", "memory").Value()
		p.Resources.Memory = sizing.Divide(p.Memory, kube, system, p.evictedMemory())
		return leavesRoom("memory", p.Resources.Memory, quantity.FormatBytes)
	}
	return nil
}

// reserved takes an amount that is no quantity for zero: the rules report it.
func (p *Plan) reserved(field, resource string) quantity.Quantity {
	amounts, _ := p.Settings.Value(field).(object)
	text, _ := amounts[resource].(string)
	amount, _ := quantity.Parse(text)
	return amount
}

func (p *Plan) evictedMemory() int64 {
	const signal = "memory.available"
	signals, written := p.Settings.Value("evictionHard").(object)
	if !written || signals[signal] == nil && p.Settings.Value("mergeDefaultEvictionSettings") == true {
		signals, _ = p.Kubernetes.Field("evictionHard").Default.(object)
	}
	threshold, _ := signals[signal].(string)
	return sizing.Threshold(threshold, p.Memory)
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
	return refusal(name+" reserve set",
		fmt.Sprintf("With %s %s, the reservations (%s) take the node's whole capacity and leave nothing for pods.", name, format(share.Capacity), strings.Join(parts, ", ")),
		"Reserve less, with reserve or set, or give a larger node.")
}
