// Package sizing computes what a node reserves, what is left for pods, and a container's swap.
// docs/explainers/reservations.md gives each formula with its source.
package sizing

import (
	"math"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/quantity"
)

// A Node is a machine's size. A zero is unknown.
type Node struct {
	// MilliCPUs is in thousandths of a core, and Memory in bytes.
	MilliCPUs, Memory int64
	MaxPods           int64
}

// A Reservation is what a formula keeps from pods.
type Reservation struct {
	// System is true where the amounts are systemReserved, not kubeReserved.
	System bool
	// Memory and Storage are in bytes.
	MilliCPUs, Memory, Storage int64
	// Reason says in a line where the amounts come from.
	Reason string
}

// Field returns the kubelet field that holds the amounts.
func (r Reservation) Field() string {
	if r.System {
		return "systemReserved"
	}
	return "kubeReserved"
}

// Amounts returns the reservation as the kubelet's field spells it.
func (r Reservation) Amounts() map[string]any {
	amounts := map[string]any{"cpu": quantity.FormatMilli(r.MilliCPUs), "memory": quantity.FormatBytes(r.Memory)}
	if r.Storage > 0 {
		amounts["ephemeral-storage"] = quantity.FormatBytes(r.Storage)
	}
	return amounts
}

// Missing returns the choices of size that a formula needs and the node lacks.
func Missing(formula choice.Reserve, node Node) []string {
	if formula == choice.ReserveBaseline || formula == choice.ReserveNone {
		return nil
	}
	var missing []string
	if node.MilliCPUs == 0 {
		missing = append(missing, "cpus")
	}
	if node.Memory == 0 && formula != choice.ReserveEKS {
		missing = append(missing, "memory")
	}
	return missing
}

// Reserve applies a formula to a node that is not Missing anything.
func Reserve(formula choice.Reserve, node Node) Reservation {
	switch formula {
	case choice.ReserveBaseline:
		return Reservation{MilliCPUs: 100, Memory: 256 * quantity.Mi, Reason: "A fixed amount for the kubelet and the runtime, which pods cannot request."}
	case choice.ReserveGKE:
		return gke(node)
	case choice.ReserveEKS:
		return eks(node)
	case choice.ReserveAKS:
		return aks(node)
	case choice.ReserveOpenShift:
		return openShift(node)
	default:
		return Reservation{}
	}
}

// A tier takes a share, in hundredths of a percent, of what lies between the previous tier's end and its own.
type tier struct{ end, share int64 }

const (
	unbounded = math.MaxInt64
	whole     = 10_000
)

// tiered returns the sum over the tiers, truncated once.
func tiered(amount int64, tiers ...tier) int64 {
	var sum, start int64
	for _, t := range tiers {
		sum += max(0, min(amount, t.end)-start) * t.share
		start = t.end
	}
	return sum / whole
}

func gkeCPU(milliCPUs int64) int64 {
	return tiered(milliCPUs, tier{1000, 600}, tier{2000, 100}, tier{4000, 50}, tier{unbounded, 25})
}

func gke(node Node) Reservation {
	r := Reservation{MilliCPUs: gkeCPU(node.MilliCPUs), Memory: 255 * quantity.Mi, Reason: "GKE's tiers, for this node's CPUs and memory."}
	if node.MaxPods > 110 {
		r.MilliCPUs += 400
	}
	// The tiers end at multiples of 1000 MiB, as in Google's code, though its docs say GiB.
	if mebibytes := node.Memory / quantity.Mi; mebibytes > 1000 {
		r.Memory = quantity.Mi * tiered(mebibytes,
			tier{4000, 2500}, tier{8000, 2000}, tier{16_000, 1000}, tier{128_000, 600}, tier{unbounded, 200})
	}
	return r
}

func eks(node Node) Reservation {
	return Reservation{
		MilliCPUs: gkeCPU(node.MilliCPUs),
		Memory:    (11*node.MaxPods + 255) * quantity.Mi,
		Storage:   quantity.Gi,
		Reason:    "EKS's formula: CPU in tiers, and 255Mi of memory plus 11Mi a pod.",
	}
}

// aks reads Azure's "MB" as MiB.
func aks(node Node) Reservation {
	return Reservation{
		MilliCPUs: tiered(node.MilliCPUs, tier{1000, 600}, tier{2000, 400}, tier{4000, 200}, tier{unbounded, 100}),
		Memory:    min(20*node.MaxPods+50, node.Memory/quantity.Mi/4) * quantity.Mi,
		Reason:    "AKS's formula: CPU in tiers, and 50Mi of memory plus 20Mi a pod, up to a quarter of the node.",
	}
}

func openShift(node Node) Reservation {
	gibibytes := node.Memory / quantity.Gi
	hundredths := 100 + 6*max(0, gibibytes-8)
	if gibibytes > 128 {
		// This dips below the value at 128 GiB, as Red Hat's script does.
		hundredths = 772 + 2*(gibibytes-120)
	}
	milliCPUs := 60 + 12*(node.MilliCPUs-1000)/1000
	return Reservation{
		System:    true,
		MilliCPUs: max(500, (milliCPUs+5)/10*10),
		Memory:    (hundredths + 50) / 100 * quantity.Gi,
		Storage:   quantity.Gi,
		Reason:    "OpenShift's automatic sizing, which covers every daemon on the node.",
	}
}

// A Share divides one resource. Allocatable is what the other parts leave of Capacity, and may be negative.
type Share struct {
	Capacity, KubeReserved, SystemReserved, Eviction, Allocatable, HugePages int64
}

// Divide returns the share that leaves the rest of the capacity to pods.
func Divide(capacity, kubeReserved, systemReserved, eviction int64) Share {
	share := Share{capacity, kubeReserved, systemReserved, eviction, capacity, 0}
	for _, part := range []int64{kubeReserved, systemReserved, eviction} {
		// No part counts for more than the capacity, so the difference cannot overflow.
		share.Allocatable -= min(part, capacity+1)
	}
	return share
}

// LimitedSwap returns the bytes of swap that LimitedSwap gives a container of a Burstable pod.
// The kubelet computes it in floating point, and the kernel rounds it down to a 4 KiB page.
func LimitedSwap(request, nodeMemory, nodeSwap int64) int64 {
	const page = 4 * quantity.Ki
	return int64(float64(request)/float64(nodeMemory)*float64(nodeSwap)) / page * page
}

// Threshold returns what an eviction threshold, a quantity or a percentage, keeps of a capacity.
// One that is malformed keeps nothing.
func Threshold(text string, capacity int64) int64 {
	if number, isShare := strings.CutSuffix(text, "%"); isShare {
		// The kubelet holds the share in 32 bits, and takes 100% to mean no threshold.
		if percent, _ := strconv.ParseFloat(number, 32); percent > 0 && percent < 100 {
			return int64(float64(capacity) * float64(float32(percent)/100))
		}
	}
	amount, _ := quantity.Parse(text)
	return amount.Value()
}
