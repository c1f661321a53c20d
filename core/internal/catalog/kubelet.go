package catalog

// The values of memorySwap.swapBehavior.
const (
	NoSwap                 = "NoSwap"
	LimitedSwap            = "LimitedSwap"
	UnlimitedSwap          = "UnlimitedSwap"
	WorkloadControlledSwap = "WorkloadControlledSwap"
)

// SwapBehaviors returns the values of memorySwap.swapBehavior other than the empty one.
// Measured.
func (r Release) SwapBehaviors() []string {
	switch {
	case r.HasWorkloadSwap():
		return []string{NoSwap, LimitedSwap, WorkloadControlledSwap}
	case r.HasNoSwap():
		return []string{NoSwap, LimitedSwap}
	case r.HasPodSwap():
		return []string{LimitedSwap, UnlimitedSwap}
	}
	return nil
}

// HasPodSwap reports whether the kubelet can give swap to pods. Measured.
func (r Release) HasPodSwap() bool { return r >= 22 }

// HasNoSwap reports whether swapBehavior takes NoSwap, which is then its default. Measured.
func (r Release) HasNoSwap() bool { return r >= 30 }

// HasUnlimitedSwap reports whether swapBehavior takes UnlimitedSwap. Measured.
func (r Release) HasUnlimitedSwap() bool { return r.HasPodSwap() && !r.HasNoSwap() }

// HasWorkloadSwap reports whether swapBehavior takes WorkloadControlledSwap, behind the gate of that name.
func (r Release) HasWorkloadSwap() bool { return r >= 38 }

// NeedsSwapGate reports whether any swapBehavior needs NodeSwap turned on. Measured.
func (r Release) NeedsSwapGate() bool { return r.HasPodSwap() && r <= 29 }

// WebSocketsGate has the kubelet, not the API server, translate the streams of kubectl exec.
const WebSocketsGate = "ExtendWebSocketsToKubelet"

// CRIDockerdVersion is the release of cri-dockerd that a guide installs.
const CRIDockerdVersion = "0.3.17"

// BreaksCRIDockerdExec reports whether [WebSocketsGate] is on by default. The kubelet then takes cri-dockerd's
// streaming address for HTTPS. Read in Mirantis/cri-dockerd#560 and #569, and in the kubelet's server.
func (r Release) BreaksCRIDockerdExec() bool {
	gate := r.Gate(WebSocketsGate)
	return gate != nil && gate.Default && !gate.Locked
}

// LocksWebSocketsGate reports whether the kubelet refuses to start with [WebSocketsGate] off. Measured.
func (r Release) LocksWebSocketsGate() bool {
	gate := r.Gate(WebSocketsGate)
	return gate != nil && gate.Locked
}

// RefusesLimitedSwapOnCgroupV1 reports whether LimitedSwap is fatal on a cgroup v1 host. Measured.
func (r Release) RefusesLimitedSwapOnCgroupV1() bool { return r >= 30 }

// RunsOnCgroupV2 reports whether the kubelet starts on a cgroup v2 host. Measured on 1.18 and 1.20;
// read in kubernetes/enhancements keps/sig-node/2254-cgroup-v2.
func (r Release) RunsOnCgroupV2() bool { return r >= 19 }

// HasStableCgroupV2 reports whether cgroup v2 is generally available. Read in the same proposal.
func (r Release) HasStableCgroupV2() bool { return r >= 25 }

// HasFailCgroupV1 reports whether failCgroupV1 exists. Measured.
func (r Release) HasFailCgroupV1() bool { return r >= 31 }

// RefusesCgroupV1 reports whether failCgroupV1 defaults to true. Measured.
func (r Release) RefusesCgroupV1() bool { return r >= 35 }

// TakesDriverFromCRI reports whether, by default, a runtime that reports its cgroup driver overrides
// cgroupDriver. The gate is KubeletCgroupDriverFromCRI. Measured; read in k/k cmd/kubelet/app/server.go.
func (r Release) TakesDriverFromCRI() bool { return r >= 31 }

// WasToEndContainerd1 reports whether the release was announced to refuse a runtime that does not report its driver,
// as containerd 1.x does not. Read in k/k #139122. A booted 1.38.0-rc.0 still ran a pod on containerd 1.6.
func (r Release) WasToEndContainerd1() bool { return r >= 38 }

// HasDockershim reports whether the kubelet talks to Docker by itself. Measured.
func (r Release) HasDockershim() bool { return r <= 23 }

// HasEndpointField reports whether containerRuntimeEndpoint exists, with containerd's socket as its
// default. Before, the endpoint is a flag. Measured; read in kubernetes/kubelet types.go.
func (r Release) HasEndpointField() bool { return r >= 27 }

// NeedsEndpointFlag reports whether the kubelet has no default runtime at all. Measured.
func (r Release) NeedsEndpointFlag() bool { return !r.HasDockershim() && !r.HasEndpointField() }

// NeedsCRIv1 reports whether CRI v1alpha2 is gone, and containerd 1.5 with it. Read in containerd's RELEASES.md.
func (r Release) NeedsCRIv1() bool { return r >= 26 }

// DropInDirVariable must be set in the kubelet's environment where [Release.DropInDirNeedsVariable].
const DropInDirVariable = "KUBELET_CONFIG_DROPIN_DIR_ALPHA"

// HasDropInDir reports whether --config-dir exists. Measured from 1.29;
// read in kubernetes/enhancements keps/sig-node/3983-drop-in-configuration.
func (r Release) HasDropInDir() bool { return r >= 28 }

// DropInDirNeedsVariable reports whether --config-dir works only with [DropInDirVariable]. Measured.
func (r Release) DropInDirNeedsVariable() bool { return r.HasDropInDir() && r <= 29 }

// DropInNullDeletes reports whether null in a drop-in deletes the key. Before, it is ignored. Measured.
func (r Release) DropInNullDeletes() bool { return r >= 32 }

// warnsOfUnknownKeys reports whether an unknown key in the config file is logged. Read in k/k #83204; measured.
func (r Release) warnsOfUnknownKeys() bool { return r >= 17 }

// flagsAloneGetEvictionDefaults reports whether a kubelet without --config has the default evictionHard.
// Measured true on 1.25 and false on 1.29; the releases between are not verified.
func (r Release) flagsAloneGetEvictionDefaults() bool { return r <= 28 }

// HasCompressibleEnforcement reports whether enforceNodeAllocatable takes kube-reserved-compressible
// and system-reserved-compressible. Measured.
func (r Release) HasCompressibleEnforcement() bool { return r >= 32 }

// RefusesRepeatedEnforcement reports whether a repeat in enforceNodeAllocatable is fatal. Measured.
func (r Release) RefusesRepeatedEnforcement() bool { return r >= 31 }

// RefusesRunOnce reports whether runOnce: true fails validation. Measured.
func (r Release) RefusesRunOnce() bool { return r >= 32 }

// ConfigzHasKind reports whether /configz includes apiVersion and kind. Read in k/k CHANGELOG-1.36.md.
func (r Release) ConfigzHasKind() bool { return r >= 36 }

// ChecksGateNeeds reports whether a gate that is on while one that it needs is off is fatal. Measured.
func (r Release) ChecksGateNeeds() bool { return r >= 35 }
