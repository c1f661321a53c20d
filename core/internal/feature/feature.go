// Package feature holds each choice together with its default, its conflicts, and what it adds to the desired node.
package feature

import (
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
)

// A Feature is one choice and all that follows from it.
type Feature struct {
	choice.Choice
	// Describes is true if the choice can state a fact about a node, which check then goes by. Only diff compares the others.
	Describes bool
	// Conflicts returns the reasons why a node with these values cannot work. The form, generate and check all ask it.
	Conflicts func(choice.Values) []*choice.Error
	// Limits returns the reasons why kgen cannot write for values that may work.
	Limits func(choice.Values) []*choice.Error
	// Add puts what the choice means into the node. Defaults are filled in by then.
	Add func(*desired.Node) error
}

// All returns the features in the order in which they add to a node. Within a group, they are shown in that order too.
func All() []*Feature {
	return []*Feature{
		&kubernetes, &runtime, &initSystem, &swap, &from,
		&Installer, &role, &operatingSystem, &cloudInit,
		&controlPlaneEndpoint, &certSAN, &kubeProxy,
		&nodeName, &nodeIP, &nodeLabel, &nodeTaint,
		&runtimeVersion, &cgroup, &cgroupDriver, &resolver, &cniBinDir, &dataDir, &gpu,
		&cpus, &memory, &maxPods, &reserve, &enforceReserved, &reservedCPUs, &hugePages,
		&serviceCIDR, &podCIDR, &clusterDomain,
		&imageRepository, &registryMirror, &registryCA, &registryInsecure, &httpProxy, &noProxy,
		&harden, &set, &ownSetting, &inventoryFolder, &kubeletFlag, &setKubeadm,
	}
}

// refuseIf returns one refusal if a condition holds. It names the choices with spaces between, the one to blame first.
func refuseIf(condition bool, choices, problem, wayOut string) []*choice.Error {
	if !condition {
		return nil
	}
	return []*choice.Error{choice.Refuse(choices, problem, wayOut)}
}
