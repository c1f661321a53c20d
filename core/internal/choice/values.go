// Package choice names what a person can choose, and reads their spelling of it.
package choice

import (
	"cmp"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
)

// Values are choices after parsing. A zero field was not given, or was given
// as "auto": generating fills it with WithDefaults, and checking takes it as unknown.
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
	CloudInit        bool
	CNIBinDir        string
	Resolver         Resolver
	// MilliCPUs is in thousandths of a core, and Memory in bytes.
	MilliCPUs, Memory int64
	MaxPods           int64
	Reserve           Reserve
	EnforceReserved   bool
	Harden            bool
	// ServiceCIDR and PodCIDR hold one range, or one of each family with a comma between.
	ServiceCIDR, PodCIDR string
	ClusterDomain        string
	ImageRepository      string
	Set                  []Assignment
}

// An Assignment is one path=value of the "set" choice. Only a release's catalog can judge it.
type Assignment struct{ Path, Value string }

func (a Assignment) String() string { return a.Path + "=" + a.Value }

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

// Init is an init system.
type Init string

// The init systems.
const (
	Systemd Init = "systemd"
	OpenRC  Init = "openrc"
)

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
)

// Role is a node's part in the cluster.
type Role string

// The roles.
const (
	ControlPlane Role = "control-plane"
	Worker       Role = "worker"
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
	DefaultMaxPods       = 110
	DefaultServiceCIDR   = "10.96.0.0/12"
	DefaultClusterDomain = "cluster.local"
)

// WithDefaults fills in what generating assumes.
//
// Links leave defaults out, so every default but the release is frozen: a new
// one may apply only to releases that kgen did not know before.
func (v Values) WithDefaults() Values {
	v.Kubernetes = cmp.Or(v.Kubernetes, catalog.NewestVerified)
	v.Runtime = cmp.Or(v.Runtime, Containerd)
	v.Init = cmp.Or(v.Init, Systemd)
	v.Swap = cmp.Or(v.Swap, SwapOff)
	if !v.Kubernetes.HasStableCgroupV2() {
		v.Cgroup = cmp.Or(v.Cgroup, CgroupV1)
	}
	v.Cgroup = cmp.Or(v.Cgroup, CgroupV2)
	v.Installer = cmp.Or(v.Installer, Kubeadm)
	v.Role = cmp.Or(v.Role, ControlPlane)
	v.CNIBinDir = cmp.Or(v.CNIBinDir, DefaultCNIBinDir)
	v.MaxPods = cmp.Or(v.MaxPods, DefaultMaxPods)
	v.Reserve = cmp.Or(v.Reserve, ReserveBaseline)
	v.ServiceCIDR = cmp.Or(v.ServiceCIDR, DefaultServiceCIDR)
	v.ClusterDomain = cmp.Or(v.ClusterDomain, DefaultClusterDomain)
	return v
}

// Driver returns the chosen cgroup driver, or else the one that suits the init system.
func (v Values) Driver() Driver { return cmp.Or(v.CgroupDriver, v.Init.Driver()) }

// An Error is a choice that cannot be read, or choices that cannot go together.
type Error struct {
	// Choices are the names involved, the one most likely to need changing first.
	Choices []string
	// Problem and WayOut are sentences.
	Problem, WayOut string
}

func (e *Error) Error() string { return strings.TrimSpace(e.Problem + " " + e.WayOut) }
