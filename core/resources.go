package core

// Resources shows where a node's CPU and memory go.
type Resources struct {
	// CPU is in thousandths of a core, Memory in bytes.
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
