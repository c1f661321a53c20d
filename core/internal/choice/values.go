// Package choice names what a person can choose, and reads their spelling of it.
package choice

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
)

// Values are choices after parsing. A zero field was not given, or was given
// as "auto": generating fills it with its default, and checking takes it as unknown.
type Values struct {
	Kubernetes, From catalog.Release
	Runtime          Runtime
	RuntimeVersion   catalog.Version
	Init             Init
	Swap             Swap
	Cgroup           Cgroup
	CgroupDriver     Driver
	Installer        Installer
	Role             Role
	CNIBinDir        string
	Resolver         Resolver
	// MilliCPUs is in thousandths of a core, and Memory in bytes.
	MilliCPUs, Memory int64
	Harden            bool
	// ServiceCIDR and PodCIDR hold one range, or one of each family with a comma between.
	ServiceCIDR, PodCIDR string
	ImageRepository      string

	// named holds the other choices. It is never changed, since copies of the values share it.
	named map[string][]string
}

// All returns the texts of a choice that has no field.
func (v Values) All(name string) []string { return v.named[name] }

// Get returns the text of a choice that has no field, or "".
func (v Values) Get(name string) string { return strings.Join(v.named[name], "") }

// Has reports whether a choice that has no field was given. For a switch, that means that it is on.
func (v Values) Has(name string) bool { return v.named[name] != nil }

// Driver returns the chosen cgroup driver, or else the one that suits the init system.
func (v Values) Driver() Driver { return cmp.Or(v.CgroupDriver, v.Init.Driver()) }

// ChosenRootDir returns the kubelet's --root-dir: the one among the chosen flags, or else the default.
func (v Values) ChosenRootDir() string {
	for _, flag := range slices.Backward(v.All("kubelet-flag")) {
		if folder, found := strings.CutPrefix(flag, "root-dir="); found {
			return folder
		}
	}
	return catalog.KubeletDir
}

// UsesDockershim reports whether the kubelet talks to Docker by itself.
func (v Values) UsesDockershim() bool { return v.Runtime == Docker && v.Kubernetes.HasDockershim() }

// UsesCRIDockerd reports whether cri-dockerd stands between the kubelet and Docker.
func (v Values) UsesCRIDockerd() bool { return v.Runtime == Docker && !v.UsesDockershim() }

// IPv6First reports whether the cluster's primary family is IPv6.
func (v Values) IPv6First() bool { return strings.Contains(strings.Split(v.ServiceCIDR, ",")[0], ":") }

// DualStack reports whether services or pods have a range of each family.
func (v Values) DualStack() bool { return strings.Contains(v.ServiceCIDR+v.PodCIDR, ",") }

// IgnoredPreflightErrors returns the checks of kubeadm that such a host fails on purpose.
func (v Values) IgnoredPreflightErrors() []string {
	var checks []string
	if v.Swap.OnHost() && v.Kubernetes.SwapFailsPreflight() {
		checks = append(checks, "Swap")
	}
	if v.Cgroup == CgroupV1 && v.Kubernetes.CgroupV1FailsPreflight() {
		checks = append(checks, "SystemVerification")
	}
	return checks
}

// Ranges splits a ServiceCIDR or PodCIDR.
func Ranges(text string) []netip.Prefix {
	var ranges []netip.Prefix
	for part := range strings.SplitSeq(text, ",") {
		if prefix, err := netip.ParsePrefix(part); err == nil {
			ranges = append(ranges, prefix)
		}
	}
	return ranges
}

// Runtime is a container runtime.
type Runtime string

// The runtimes.
const (
	Containerd Runtime = "containerd"
	CRIO       Runtime = "cri-o"
	Docker     Runtime = "docker"
)

// Program returns the name of the runtime's daemon.
func (r Runtime) Program() string {
	switch r {
	case CRIO:
		return "crio"
	case Docker:
		return "dockerd"
	default:
		return "containerd"
	}
}

// Title returns the runtime's name as it is written in a sentence.
func (r Runtime) Title() string {
	return cmp.Or(map[Runtime]string{CRIO: "CRI-O", Docker: "Docker"}[r], string(r))
}

// Endpoint returns the runtime's usual socket under a release.
func (r Runtime) Endpoint(release catalog.Release) string {
	switch {
	case r == CRIO:
		return catalog.CRIOEndpoint
	case r != Docker:
		return catalog.ContainerdEndpoint
	case release.HasDockershim():
		return catalog.DockershimSocket
	}
	return catalog.CRIDockerdEndpoint
}

// Services returns the services behind the kubelet's socket, in the order in which they start.
func (v Values) Services() []string {
	switch {
	case v.Runtime != Docker:
		return []string{v.Runtime.Program()}
	case v.UsesDockershim():
		return []string{"docker"}
	case v.Init == OpenRC:
		return []string{"docker", "cri-dockerd"}
	}
	return []string{"docker", "cri-docker"}
}

// Init is an init system.
type Init string

// The init systems.
const (
	Systemd Init = "systemd"
	OpenRC  Init = "openrc"
)

// Title returns the init system's name as it is written in a sentence.
func (i Init) Title() string { return cmp.Or(map[Init]string{OpenRC: "OpenRC"}[i], "systemd") }

// Swap is who may use swap.
type Swap string

// The uses of swap.
const (
	SwapOff       Swap = "off"
	SwapNodeOnly  Swap = "node-only"
	SwapLimited   Swap = "limited"
	SwapUnlimited Swap = "unlimited"
	SwapWorkload  Swap = "workload"
)

// OnHost reports whether the host is known to have swap.
func (s Swap) OnHost() bool { return s != "" && s != SwapOff }

// ForPods reports whether pods are meant to get swap.
func (s Swap) ForPods() bool { return s.OnHost() && s != SwapNodeOnly }

// Behavior returns the memorySwap.swapBehavior that gives pods this swap, or "" if they get none.
func (s Swap) Behavior() string {
	switch s {
	case SwapLimited:
		return catalog.LimitedSwap
	case SwapUnlimited:
		return catalog.UnlimitedSwap
	case SwapWorkload:
		return catalog.WorkloadControlledSwap
	default:
		return ""
	}
}

// Cgroup is a version of the kernel's cgroup interface.
type Cgroup string

// The cgroup versions.
const (
	CgroupV1 Cgroup = "v1"
	CgroupV2 Cgroup = "v2"
)

// Driver is a cgroup driver.
type Driver string

// The cgroup drivers.
const (
	DriverSystemd  Driver = "systemd"
	DriverCgroupfs Driver = "cgroupfs"
)

// Driver returns the cgroup driver that suits an init system.
func (i Init) Driver() Driver {
	if i == OpenRC {
		return DriverCgroupfs
	}
	return DriverSystemd
}

// Installer is what puts the files on the node.
type Installer string

// The installers.
const (
	Kubeadm    Installer = "kubeadm"
	Manual     Installer = "manual"
	Kubespray  Installer = "kubespray"
	ClusterAPI Installer = "cluster-api"
	K3s        Installer = "k3s"
	RKE2       Installer = "rke2"
	KinD       Installer = "kind"
	Minikube   Installer = "minikube"
	EKS        Installer = "eks"
)

// RunsKubeadm reports whether a person finds kubeadm's files on the installer's nodes.
func (i Installer) RunsKubeadm() bool { return i == Kubeadm || i == Kubespray || i == ClusterAPI }

// ServiceCIDR returns the installer's own range for Services, or else kubeadm's.
func (i Installer) ServiceCIDR() string {
	return cmp.Or(map[Installer]string{K3s: "10.43.0.0/16", RKE2: "10.43.0.0/16", KinD: "10.96.0.0/16"}[i], DefaultServiceCIDR)
}

// HostsKubelet reports whether the installer's own service runs the kubelet.
func (i Installer) HostsKubelet() bool { return i == K3s || i == RKE2 }

// KubeletService returns the service that restarts the kubelet.
func (v Values) KubeletService() string {
	switch {
	case !v.Installer.HostsKubelet():
		return "kubelet"
	case v.Role == Worker:
		return string(v.Installer) + "-agent"
	case v.Installer == RKE2:
		return "rke2-server"
	}
	return "k3s"
}

// Role is a node's part in the cluster.
type Role string

// The roles.
const (
	ControlPlane Role = "control-plane"
	// ControlPlaneJoin is a control plane node after the first.
	ControlPlaneJoin Role = "control-plane-join"
	Worker           Role = "worker"
)

// Resolver is how the host resolves names.
type Resolver string

// The resolvers.
const (
	Resolved      Resolver = "systemd-resolved"
	PlainResolver Resolver = "plain"
)

// Reserve is a formula for reserved resources.
type Reserve string

// The formulas.
const (
	ReserveBaseline  Reserve = "baseline"
	ReserveGKE       Reserve = "gke"
	ReserveEKS       Reserve = "eks"
	ReserveAKS       Reserve = "aks"
	ReserveOpenShift Reserve = "openshift"
	ReserveNone      Reserve = "none"
)

// Defaults that do not depend on the release.
const (
	DefaultCNIBinDir     = "/opt/cni/bin"
	DefaultServiceCIDR   = "10.96.0.0/12"
	DefaultClusterDomain = "cluster.local"
)
