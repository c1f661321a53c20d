package kubelet

import "slices"

// A Manager is a resource manager that keeps its state in a file under --root-dir.
type Manager struct {
	StateFile string
	// The kubelet refuses a state that was written under other values of these fields.
	fields [2]string
}

// The managers with such a file.
var (
	CPUManager    = Manager{"cpu_manager_state", [2]string{"cpuManagerPolicy", "reservedSystemCPUs"}}
	MemoryManager = Manager{"memory_manager_state", [2]string{"memoryManagerPolicy", "reservedMemory"}}
)

// IsOutdated reports whether the state file must go before the kubelet starts with the changed fields.
func (m Manager) IsOutdated(isChanged func(field string) bool) bool {
	return slices.ContainsFunc(m.fields[:], isChanged)
}
