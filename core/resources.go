package core

import (
	"fmt"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/quantity"
	"github.com/kgen-project/kgen/core/internal/sizing"
)

// Resources shows where a node's CPU and memory go.
type Resources struct {
	// CPU is in thousandths of a core, Memory in bytes. A share whose capacity was not given is zero.
	CPU    Share `json:"cpu"`
	Memory Share `json:"memory"`
}

// A Share divides one resource. Allocatable is what the other parts leave of Capacity.
type Share struct {
	Capacity       int64 `json:"capacity"`
	KubeReserved   int64 `json:"kubeReserved"`
	SystemReserved int64 `json:"systemReserved"`
	Eviction       int64 `json:"eviction"`
	Allocatable    int64 `json:"allocatable"`
}

func resources(p *plan.Plan) *Resources {
	if p.Resources == nil {
		return nil
	}
	return &Resources{Share(p.Resources.CPU), Share(p.Resources.Memory)}
}

// A Reservation is what one formula does to a node.
type Reservation struct {
	// Name is the formula's value of the "reserve" choice.
	Name  string `json:"name"`
	Label string `json:"label"`
	Help  string `json:"help"`
	// Resources is nil where Unavailable says why the formula does not fit the node.
	Resources   *Resources `json:"resources,omitempty"`
	Unavailable string     `json:"unavailable,omitempty"`
}

// CompareReservations applies every formula to the node of these choices, which must give
// "cpus" and "memory". Each figure is the one that [Generate] gives with that formula.
func CompareReservations(choices Choices) ([]Reservation, error) {
	values, err := choices.parse()
	if err != nil {
		return nil, err
	}
	if values.MilliCPUs == 0 || values.Memory == 0 {
		return nil, &ChoiceError{[]string{"cpus", "memory"}, "The formulas depend on the node's size.", "Give cpus and memory."}
	}
	// Only these bear on the figures, and a conflict among the others need not hide them.
	node := choice.Values{Kubernetes: values.Kubernetes, MilliCPUs: values.MilliCPUs, Memory: values.Memory, MaxPods: values.MaxPods, Set: values.Set}
	var reservations []Reservation
	for _, option := range choice.Find("reserve").Options {
		reservation := Reservation{Name: option.Value, Label: option.Label, Help: option.Help}
		node.Reserve = choice.Reserve(option.Value)
		if p, err := plan.New(node); err != nil {
			reservation.Unavailable = err.Error()
		} else {
			reservation.Resources = resources(p)
		}
		reservations = append(reservations, reservation)
	}
	return reservations, nil
}

// A SwapRequest describes a container and its node, in quantities such as "512Mi".
type SwapRequest struct {
	NodeMemory string `json:"nodeMemory"`
	NodeSwap   string `json:"nodeSwap"`
	// Request and Limit are the container's memory request and limit. Either may be empty.
	Request string `json:"request"`
	Limit   string `json:"limit"`
}

// A SwapShare is the swap that a container may use, with a sentence on why.
type SwapShare struct {
	Bytes  int64  `json:"bytes"`
	Reason string `json:"reason"`
}

// ContainerSwap returns a container's memory.swap.max under LimitedSwap, from Kubernetes 1.28.
// It assumes 4 KiB pages, and a pod that is neither static nor of a system-critical priority.
func ContainerSwap(r SwapRequest) (SwapShare, error) {
	var bytes [4]int64
	for i, text := range []string{r.NodeMemory, r.NodeSwap, r.Request, r.Limit} {
		text = strings.TrimSpace(text)
		if optional := i >= 2; optional && text == "" {
			continue
		}
		amount, err := quantity.Parse(choice.StandardMemory(text))
		if bytes[i] = amount.Value(); err != nil || bytes[i] < 0 || i == 0 && bytes[i] == 0 {
			name := [...]string{"node's memory", "node's swap", "memory request", "memory limit"}[i]
			return SwapShare{}, fmt.Errorf("the %s cannot be %.80q: write an amount such as 512Mi or 8Gi", name, text)
		}
	}
	memory, swap, request, limit := bytes[0], bytes[1], bytes[2], bytes[3]
	switch {
	case request > memory:
		return SwapShare{}, fmt.Errorf("a request of %s does not fit a node with %s", quantity.FormatBytes(request), quantity.FormatBytes(memory))
	case limit != 0 && request > limit:
		return SwapShare{}, fmt.Errorf("the request, %s, is above the limit, %s", quantity.FormatBytes(request), quantity.FormatBytes(limit))
	case swap == 0:
		return SwapShare{Reason: "The node has no swap to share."}, nil
	case limit != 0 && (request == limit || strings.TrimSpace(r.Request) == ""):
		return SwapShare{Reason: "A container whose memory request equals its limit gets no swap. A limit alone sets the request to the same."}, nil
	case request == 0:
		return SwapShare{Reason: "A container with no memory request gets no swap."}, nil
	}
	return SwapShare{
		Bytes:  sizing.LimitedSwap(request, memory, swap),
		Reason: fmt.Sprintf("The container requests %.3g%% of the node's memory, so it may use that share of the swap.", 100*float64(request)/float64(memory)),
	}, nil
}
