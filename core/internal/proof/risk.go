package proof

import (
	"cmp"
	"fmt"
	"net/netip"
	"path"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/quantity"
)

// A Risk is a way in which a new value can harm a working node. Its text continues "That would".
type Risk string

// The risks.
const (
	OpensKubelet Risk = "open the kubelet to more callers"
	AddsTaint    Risk = "taint the node"
	RemovesPods  Risk = "risk the node's running pods"
	CutsOff      Risk = "risk cutting the node or its pods off"
	// NeedsMissingFile is for a caller that has looked for [Difference.NeededFile].
	NeedsMissingFile Risk = "stop the kubelet, unless the node has that file; its folder here does not"
)

// NeededFile returns the path of a file without which the kubelet would not start afterwards, or "".
func (d Difference) NeededFile() string {
	if !d.isPlanned && (d.Name == "tlsCertFile" || d.Name == "tlsPrivateKeyFile" || d.Name == "authentication.x509.clientCAFile") {
		return text(d.After.Value)
	}
	return ""
}

// Risk returns the harm that the difference could do, or "".
func (d Difference) Risk() Risk {
	switch {
	case d.opensKubelet():
		return OpensKubelet
	case d.addsTaint():
		return AddsTaint
	case !d.isPlanned && d.removesPods():
		return RemovesPods
	case !d.isPlanned && d.cutsOff():
		return CutsOff
	}
	return ""
}

func (d Difference) opensKubelet() bool {
	before, after := d.Before.Value, d.After.Value
	switch d.Name {
	case "authentication.anonymous.enabled", "enableSystemLogQuery":
		return after == true
	case "enableServer", "enableDebuggingHandlers", "enableSystemLogHandler":
		// These are on by default, so a file that could not be read before opens nothing with them.
		return after == true && d.Before.Shown == false
	case "authorization.mode":
		return after == "AlwaysAllow"
	case "readOnlyPort":
		return before == nil
	case "tlsMinVersion":
		// The names sort by version.
		return after != nil && text(after) < cmp.Or(text(before), "VersionTLS12")
	case "tlsCipherSuites":
		return hasWeakCipher(after) && !hasWeakCipher(before)
	case "address":
		was, _ := netip.ParseAddr(text(before))
		is, _ := netip.ParseAddr(text(after))
		return was.IsValid() && !was.IsUnspecified() && (is.IsUnspecified() || was.IsLoopback() && !is.IsLoopback())
	}
	return false
}

func hasWeakCipher(suites any) bool {
	names := fmt.Sprint(suites)
	return strings.Contains(names, "_RC4_") || strings.Contains(names, "_3DES_")
}

// cutsOff reports whether the kubelet and the control plane could lose each other, or new pods their network.
// Nothing in the files shows which addresses the host has today, or what a firewall lets through.
func (d Difference) cutsOff() bool {
	before, after := d.Before.Value, d.After.Value
	switch d.Name {
	case "address":
		address, _ := netip.ParseAddr(text(after))
		return !address.IsUnspecified()
	case "enableServer", "enableDebuggingHandlers", "authentication.webhook.enabled":
		return before == true
	case "port", "--node-ip":
		return true
	case "--kubeconfig", "authentication.x509.clientCAFile":
		return before != nil
	case "containerd.cni.conf_dir", "cri-o.network.network_dir":
		return before != nil || path.Clean(text(after)) != cri.CNIConfDir
	case "containerd.cni.bin_dir", "cri-o.network.plugin_dirs":
		folders, _ := after.([]any)
		return before != nil || len(folders) == 0 || path.Clean(text(folders[0])) != choice.DefaultCNIBinDir
	}
	return false
}

func (d Difference) addsTaint() bool {
	switch d.Name {
	case "registerWithTaints", "--register-with-taints":
		return d.After.Value != nil
	case "--cloud-provider":
		return d.After.Value == "external"
	case "--register-schedulable":
		return d.After.Value == "false"
	}
	return false
}

// removesPods reports whether the kubelet could evict or refuse pods that it runs today, or fail to come back to them.
func (d Difference) removesPods() bool {
	before, after := d.Before.Value, d.After.Value
	switch field, key, _ := strings.Cut(d.Name, "."); field {
	case "maxPods", "podsPerCore":
		was, _ := before.(int64)
		is, _ := after.(int64)
		return is > 0 && (was == 0 || is < was)
	case "podPidsLimit":
		// Threads count, and a busy pod has hundreds.
		const ample = 1024
		was, _ := before.(int64)
		is, _ := after.(int64)
		return is > 0 && is < ample && (was <= 0 || is < was)
	case "evictionHard", "evictionSoft":
		return !isLowerThreshold(text(after), text(before))
	case "kubeReserved", "systemReserved":
		return isMuchMore(key, text(after), text(before))
	case "cpuManagerPolicy", "memoryManagerPolicy", "reservedSystemCPUs", "topologyManagerPolicy", "--hostname-override", "--root-dir":
		// The managers refuse their old state files or admit pods anew, and another name or folder makes another node.
		return true
	case "cgroupDriver", "cgroupRoot", "cgroupsPerQOS", "containerRuntimeEndpoint", "imageServiceEndpoint":
		// The running containers are no longer where the kubelet looks for them.
		return before != nil || field == "cgroupRoot"
	case "kubeReservedCgroup", "systemReservedCgroup", "reservedMemory":
		// The kubelet exits unless the host has that cgroup or that memory.
		return after != nil
	case "failSwapOn", "failCgroupV1", "protectKernelDefaults":
		return after == true
	case "registerNode":
		return after == nil
	case "staticPodPath", "staticPodURL":
		return before != nil
	}
	switch d.Name {
	case "containerd.containerd.snapshotter", "cri-o.storage_driver":
		// The runtime no longer finds its images and containers. Unset, both use the overlay file system.
		return before != nil || !strings.HasPrefix(text(after), "overlay")
	}
	return d.Name == "runtime.dataRoot"
}

func text(value any) string {
	s, _ := value.(string)
	return s
}

// isLowerThreshold is false for a threshold that is new or gone, and for a share against an amount.
func isLowerThreshold(after, before string) bool {
	if strings.HasSuffix(after, "%") && strings.HasSuffix(before, "%") {
		is, isErr := strconv.ParseFloat(strings.TrimSuffix(after, "%"), 64)
		was, wasErr := strconv.ParseFloat(strings.TrimSuffix(before, "%"), 64)
		return isErr == nil && wasErr == nil && is <= was
	}
	is, isErr := quantity.Parse(after)
	was, wasErr := quantity.Parse(before)
	return isErr == nil && wasErr == nil && is.Value() <= was.Value()
}

// isMuchMore reports whether a reservation grows by more than a CPU, a GiB of memory or 10 GiB of disk.
// A smaller one is what a node without any needs most, and takes little from its pods.
func isMuchMore(resource, after, before string) bool {
	is, _ := quantity.Parse(after)
	was, _ := quantity.Parse(before)
	switch resource {
	case "cpu":
		return is.Milli()-was.Milli() > 1000
	case "memory":
		return is.Value()-was.Value() > 1<<30
	case "ephemeral-storage":
		return is.Value()-was.Value() > 10<<30
	}
	return false
}
