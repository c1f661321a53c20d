package core

import (
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/plan"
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
