package core

import (
	"slices"

	"github.com/kgen-project/kgen/core/internal/desired"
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
	// HugePages is the memory that only pods which ask for huge pages can use.
	HugePages int64 `json:"hugePages,omitempty"`
}

func resources(n *desired.Node) *Resources {
	if n.Resources == nil {
		return nil
	}
	return &Resources{Share(n.Resources.CPU), Share(n.Resources.Memory)}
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
	for _, c := range plan.Table() {
		if !slices.Contains([]string{"kubernetes", "cpus", "memory", "max-pods", "set"}, c.Name) {
			values = c.With(values, "")
		}
	}
	var reservations []Reservation
	reserve := plan.Table().Find("reserve")
	for _, option := range reserve.Options {
		reservation, node := Reservation{Name: option.Value, Label: option.Label, Help: option.Help}, reserve.With(values, option.Value)
		if p, err := plan.New(node); err != nil {
			reservation.Unavailable = err.Error()
		} else {
			reservation.Resources = resources(p)
		}
		reservations = append(reservations, reservation)
	}
	return reservations, nil
}
