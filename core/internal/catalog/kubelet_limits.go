package catalog

import (
	"math"
	"slices"
	"strings"
	"time"
)

// The facts in this file are measured unless they say otherwise. Where one changes among
// releases that have no binary, those releases get the answer that refuses less.

// Unbounded is the upper end of a [Range] that has none.
const Unbounded = math.MaxInt64

// A Range is the values that an integer field takes, or the nanoseconds that a duration field does.
type Range struct {
	Min, Max int64
	// OrZero is true where 0 is taken too, and turns the feature off.
	OrZero bool
}

// Has reports whether a value is in the range.
func (r Range) Has(value int64) bool {
	return r.Min <= value && value <= r.Max || r.OrZero && value == 0
}

// Range returns a field's limits, and false if it has none but those of its type.
func (r Release) Range(path string) (Range, bool) {
	const second = int64(time.Second)
	switch path {
	case "eventBurst", "eventRecordQPS", "kubeAPIBurst", "kubeAPIQPS", "maxPods", "podsPerCore",
		"registryBurst", "registryPullQPS", "imageMaximumGCAge":
		return Range{Max: Unbounded}, true
	case "maxOpenFiles", "nodeLeaseDurationSeconds", "maxParallelImagePulls", "containerLogMaxWorkers", "syncFrequency", "runtimeRequestTimeout":
		return Range{Min: 1, Max: Unbounded}, true
	case "containerLogMaxFiles":
		return Range{Min: 2, Max: Unbounded}, true
	case "nodeStatusMaxImages":
		return Range{Min: -1, Max: Unbounded}, true
	case "port":
		return Range{Min: 1, Max: math.MaxUint16}, true
	case "healthzPort", "readOnlyPort":
		return Range{Max: math.MaxUint16}, true
	case "imageGCHighThresholdPercent", "imageGCLowThresholdPercent":
		return Range{Max: 100}, true
	case "iptablesDropBit", "iptablesMasqueradeBit":
		return Range{Max: 31}, true
	case "oomScoreAdj":
		return Range{Min: -1000, Max: 1000}, true
	case "logging.verbosity":
		return Range{Max: math.MaxInt32}, true
	case "userNamespaces.idsPerPod":
		return Range{Min: 65536, Max: math.MaxUint32}, true
	case "tracing.samplingRatePerMillion":
		return Range{Max: 1_000_000}, true
	case "containerLogMonitorInterval":
		return Range{Min: 3 * second, Max: Unbounded}, true
	case "crashLoopBackOff.maxContainerRestartPeriod":
		return Range{Min: second, Max: 300 * second}, true
	case "shutdownGracePeriod", "shutdownGracePeriodCriticalPods":
		return Range{Min: second, Max: Unbounded, OrZero: true}, true
	case "cpuCFSQuotaPeriod":
		if r >= 29 {
			return Range{Min: int64(time.Millisecond), Max: second}, true
		}
		return Range{Min: int64(time.Microsecond), Max: second}, true
	case "imageMinimumGCAge":
		return Range{Max: Unbounded}, r >= 37
	case "logging.flushFrequency":
		return Range{Min: 1, Max: Unbounded}, r >= 25
	}
	return Range{}, false
}

// Choices returns the values that a string field takes, or those of a list's items. It is nil if any will do.
func (r Release) Choices(path string) []string {
	switch path {
	case "authorization.mode":
		return []string{"Webhook", "AlwaysAllow"}
	case "cgroupDriver":
		return []string{"systemd", "cgroupfs"}
	case "configMapAndSecretChangeDetectionStrategy":
		return []string{"Watch", "Cache", "Get"}
	case "clientCertificateKeyAlgorithm", "serverCertificateKeyAlgorithm":
		return []string{"ECDSA-P256", "ECDSA-P384", "RSA-2048", "RSA-3072", "RSA-4096", "ML-DSA-44", "ML-DSA-65", "ML-DSA-87"}
	case "cpuManagerPolicy":
		return []string{"none", "static"}
	case "enforceNodeAllocatable":
		values := []string{"pods", "kube-reserved", "system-reserved", "none"}
		if r.HasCompressibleEnforcement() {
			values = append(values, "kube-reserved-compressible", "system-reserved-compressible")
		}
		return values
	case "hairpinMode":
		return []string{"promiscuous-bridge", "hairpin-veth", "none"}
	case "imagePullCredentialsVerificationPolicy":
		return []string{"NeverVerify", "NeverVerifyPreloadedImages", "NeverVerifyAllowlistedImages", "AlwaysVerify"}
	case "logging.format":
		return []string{"text", "json"}
	case "memoryManagerPolicy":
		return []string{"None", "Static"}
	case "memoryReservationPolicy":
		if r >= 38 {
			return []string{"None", "TieredReservation", "Soft", "Hard"}
		}
		return []string{"None", "TieredReservation"}
	case "memorySwap.swapBehavior":
		return r.SwapBehaviors()
	case "registerWithTaints[].effect":
		return []string{"NoSchedule", "PreferNoSchedule", "NoExecute"}
	case "showHiddenMetricsForVersion":
		return []string{(r - 1).String()}
	case "tlsCipherSuites":
		return r.cipherSuites()
	case "tlsMinVersion":
		return []string{"VersionTLS10", "VersionTLS11", "VersionTLS12", "VersionTLS13"}
	case "topologyManagerPolicy":
		return []string{"none", "best-effort", "restricted", "single-numa-node"}
	case "topologyManagerScope":
		return []string{"container", "pod"}
	}
	return nil
}

// cipherSuites lists the names that --tls-cipher-suites gives in its help.
func (r Release) cipherSuites() []string {
	var names []string
	add := func(prefix, ciphers string) {
		for cipher := range strings.FieldsSeq(ciphers) {
			names = append(names, "TLS_"+prefix+cipher)
		}
	}
	const common = "AES_128_GCM_SHA256 AES_256_GCM_SHA384 AES_128_CBC_SHA AES_128_CBC_SHA256 AES_256_CBC_SHA RC4_128_SHA"
	add("ECDHE_ECDSA_WITH_", common+" CHACHA20_POLY1305")
	add("ECDHE_RSA_WITH_", common+" CHACHA20_POLY1305 3DES_EDE_CBC_SHA")
	add("RSA_WITH_", common+" 3DES_EDE_CBC_SHA")
	if r >= 19 {
		add("", "AES_128_GCM_SHA256 AES_256_GCM_SHA384 CHACHA20_POLY1305_SHA256 "+
			"ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256 ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256")
	}
	return names
}

// TLSCurves returns the numbers that tlsCurvePreferences takes.
func (r Release) TLSCurves() []int64 { return []int64{23, 24, 25, 29, 4587, 4588, 4589} }

// MapKeys returns the keys that a map field takes. It is nil if there is no fixed list.
func (r Release) MapKeys(path string) []string {
	switch path {
	case "kubeReserved", "systemReserved":
		return []string{"cpu", "memory", "ephemeral-storage", "pid"}
	case "qosReserved":
		return []string{"memory"}
	case "evictionHard", "evictionSoft", "evictionSoftGracePeriod", "evictionMinimumReclaim":
		signals := []string{
			"memory.available", "nodefs.available", "nodefs.inodesFree", "imagefs.available", "imagefs.inodesFree",
			"pid.available", "allocatableMemory.available",
		}
		if r >= 26 {
			signals = append(signals, "containerfs.available", "containerfs.inodesFree")
		}
		return signals
	case "cpuManagerPolicyOptions", "topologyManagerPolicyOptions":
		var names []string
		for _, option := range policyOptions() {
			if option.field == path && option.alpha <= r {
				names = append(names, option.name)
			}
		}
		return names
	}
	return nil
}

// A policyOption has the first release of each of its stages.
type policyOption struct {
	field, name         string
	alpha, beta, stable Release
}

func policyOptions() []policyOption {
	const cpu, topology, never = "cpuManagerPolicyOptions", "topologyManagerPolicyOptions", Newest + 1
	return []policyOption{
		{cpu, "full-pcpus-only", 22, 22, 33},
		{cpu, "distribute-cpus-across-numa", 23, 33, never},
		{cpu, "align-by-socket", 25, never, never},
		{cpu, "distribute-cpus-across-cores", 31, never, never},
		{cpu, "strict-cpu-reservation", 32, 33, 35},
		{cpu, "prefer-align-cpus-by-uncorecache", 32, 34, 36},
		{topology, "prefer-closest-numa-nodes", 26, 26, 32},
		{topology, "max-allowable-numa-nodes", 31, 31, 35},
	}
}

// PolicyOptionGate returns the gate that an option of the CPU or topology manager needs, or "".
func (r Release) PolicyOptionGate(path, name string) string {
	prefix := "CPUManagerPolicy"
	if path == "topologyManagerPolicyOptions" {
		prefix = "TopologyManagerPolicy"
	}
	for _, option := range policyOptions() {
		switch {
		case option.field != path || option.name != name || r >= option.stable:
		case r >= option.beta:
			return prefix + "BetaOptions"
		default:
			return prefix + "AlphaOptions"
		}
	}
	return ""
}

// FieldGate returns the gate without which a field must keep its default, or "".
// A release that lacks the gate but has the field needs none.
func (r Release) FieldGate(path string) string {
	switch path {
	case "cpuCFSQuotaPeriod":
		if r >= 20 {
			return "CustomCPUCFSQuotaPeriod"
		}
	case "cpuManagerPolicyOptions":
		return "CPUManagerPolicyOptions"
	case "crashLoopBackOff.maxContainerRestartPeriod":
		return "KubeletCrashLoopBackOffMax"
	case "defaultPodSysctls":
		return "DefaultPodSysctls"
	case "enableSystemLogQuery":
		return "NodeLogQuery"
	case "imageMaximumGCAge":
		return "ImageMaximumGCAge"
	case "imagePullCredentialsVerificationPolicy", "preloadedImagesVerificationAllowlist":
		return "KubeletEnsureSecretPulledImages"
	case "memoryReservationPolicy":
		return "MemoryQoS"
	case "memorySwap.swapBehavior":
		return "NodeSwap"
	case "memoryThrottlingFactor":
		if r >= 37 {
			return "MemoryQoS"
		}
	case "rotateCertificates":
		return "RotateKubeletClientCertificate"
	case "seccompDefault":
		return "SeccompDefault"
	case "serverTLSBootstrap":
		return "RotateKubeletServerCertificate"
	case "shutdownGracePeriod", "shutdownGracePeriodCriticalPods":
		return "GracefulNodeShutdown"
	case "shutdownGracePeriodByPodPriority":
		return "GracefulNodeShutdownBasedOnPodPriority"
	case "topologyManagerPolicy", "topologyManagerScope":
		return "TopologyManager"
	case "topologyManagerPolicyOptions":
		return "TopologyManagerPolicyOptions"
	case "tracing":
		return "KubeletTracing"
	}
	return ""
}

// AllowsSysctl reports whether a kernel parameter, or a prefix of some with "*" cut off, is
// known to belong to a pod's namespaces. Only those can be allowed or set for pods.
func (r Release) AllowsSysctl(name string) bool {
	prefixes := []string{"net.", "fs.mqueue."}
	names := []string{"kernel.sem"}
	if r >= 29 {
		names = append(names, strings.Fields(`kernel.shm kernel.shmall kernel.shmmax kernel.shmmni kernel.shm_rmid_forced
			kernel.shm_next_id kernel.msg kernel.msgmax kernel.msgmnb kernel.msgmni kernel.msg_next_id`)...)
	} else {
		prefixes = append(prefixes, "kernel.shm", "kernel.msg")
	}
	if r >= 37 {
		names, prefixes = append(names, "kernel.domainname"), append(prefixes, "user.")
	}
	return slices.Contains(names, name) ||
		slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// TakesSysctlSlashes reports whether a kernel parameter may be written with slashes for dots.
func (r Release) TakesSysctlSlashes() bool { return r >= 23 }

// NeedsDistinctIPTablesBits reports whether equal iptablesDropBit and iptablesMasqueradeBit are fatal.
func (r Release) NeedsDistinctIPTablesBits() bool { return r <= 25 }

// RefusesThresholdAbove100 reports whether an eviction threshold over 100% is fatal.
func (r Release) RefusesThresholdAbove100() bool { return r >= 21 }

// TakesNoneWithoutQOSCgroups reports whether cgroupsPerQOS: false goes with enforceNodeAllocatable: [none].
// Before, the list must be empty.
func (r Release) TakesNoneWithoutQOSCgroups() bool { return r >= 31 }

// HasStrictHTTP2Ciphers reports whether ciphers that HTTP/2 forbids must come last in
// tlsCipherSuites, and whether the one that it requires is required even under TLS 1.3.
func (r Release) HasStrictHTTP2Ciphers() bool { return r <= 22 }

// ParsesTaintsAsKubectl reports whether --register-with-taints needs an effect, refuses a repeat,
// and skips a taint that ends in "-".
func (r Release) ParsesTaintsAsKubectl() bool { return r >= 23 }

// ChecksNodeLabelSyntax reports whether a malformed --node-labels stops the kubelet.
// Before, it starts and the API server refuses the Node.
func (r Release) ChecksNodeLabelSyntax() bool { return r >= 25 }

// RestrictsNodeLabels reports whether --node-labels refuses most keys under kubernetes.io and k8s.io.
func (r Release) RestrictsNodeLabels() bool { return r >= 17 }

// TakesTwoNodeIPs reports whether --node-ip is a list, with one address of each family at most.
func (r Release) TakesTwoNodeIPs() bool { return r >= 20 }

// TakesTwoNodeIPsWithCloud reports whether such a list can go with --cloud-provider=external, behind the gate
// CloudDualStackNodeIPs. It never goes with a built-in provider. Measured on 1.25 and 1.29; read in kubernetes/enhancements #3706.
func (r Release) TakesTwoNodeIPsWithCloud() bool { return r >= 27 }

// TakesSeveralNUMANodesInOneFlag reports whether --reserved-memory takes nodes with ";" between them.
func (r Release) TakesSeveralNUMANodesInOneFlag() bool { return r >= 24 }

// StartsWithoutServing reports whether the kubelet stays up with a certificate that lacks its key,
// or the other way round. It then fails every TLS handshake.
func (r Release) StartsWithoutServing() bool { return r >= 36 }

// NeedsAnAuthenticator reports whether it is fatal to turn off every way to authenticate.
func (r Release) NeedsAnAuthenticator() bool { return r == 17 }
