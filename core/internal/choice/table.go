package choice

import (
	"sync"

	"github.com/kgen-project/kgen/core/internal/catalog"
)

// Kind is the shape of a choice's value.
type Kind string

// The kinds of choice.
const (
	Select Kind = "select"
	Text   Kind = "text"
	Switch Kind = "switch"
	List   Kind = "list"
)

// The groups of choices, in the order in which they are shown.
const (
	GroupMain      = "Main"
	GroupInstall   = "Install"
	GroupHost      = "Host"
	GroupResources = "Resources"
	GroupNetwork   = "Network"
	GroupAdvanced  = "Advanced"
)

// Auto is the option that leaves a choice open.
const Auto = "auto"

// A Choice is one row of the table. Its name is the flag, the link key and the JSON key.
type Choice struct {
	Name, Label, Help, Group string
	Kind                     Kind
	// Example is a value to show where there is no default.
	Example string
	Options []Option

	field
}

// An Option is one value of a Select choice.
type Option struct {
	Value, Label, Help string
	// spellings are other words for the value, folded and with spaces between.
	spellings string
}

// Table returns every choice, in the order in which they are shown. Callers must not change it.
func Table() []Choice { return table() }

var table = sync.OnceValue(func() []Choice {
	var all []Choice
	add := func(group string, choices []Choice) {
		for _, c := range choices {
			c.Group = group
			all = append(all, c)
		}
	}
	add(GroupMain, mainChoices())
	add(GroupInstall, installChoices())
	add(GroupHost, hostChoices())
	add(GroupResources, resourceChoices())
	add(GroupNetwork, networkChoices())
	add(GroupAdvanced, advancedChoices())
	return all
})

func releases(oldest catalog.Release) []Option {
	var options []Option
	for r := catalog.Newest; r >= oldest; r-- {
		options = append(options, Option{Value: r.String(), Label: r.String()})
	}
	return options
}

func mainChoices() []Choice {
	return []Choice{{
		Name: "kubernetes", Label: "Kubernetes", Kind: Select, Help: "The minor release that the node will run.",
		Options: releases(catalog.OldestTarget),
		field:   release(func(v *Values) *catalog.Release { return &v.Kubernetes }),
	}, {
		Name: "runtime", Label: "Container runtime", Kind: Select, Help: "What runs the containers.",
		Options: []Option{
			{"containerd", "containerd", "", "containerd.io"},
			{"cri-o", "CRI-O", "", ""},
			{"docker", "Docker", "Through dockershim up to 1.23, and through cri-dockerd after.", "dockerd dockershim cridockerd moby"},
		},
		field: text(func(v *Values) *string { return (*string)(&v.Runtime) }, nil),
	}, {
		Name: "init", Label: "Init system", Kind: Select, Help: "What starts the node's services.",
		Options: []Option{
			{"systemd", "systemd", "", ""},
			{"openrc", "OpenRC", "Alpine and Gentoo.", ""},
		},
		field: text(func(v *Values) *string { return (*string)(&v.Init) }, nil),
	}, {
		Name: "swap", Label: "Swap", Kind: Select, Help: "Whether the host has swap, and who may use it.",
		Options: []Option{
			{"off", "Off", "The host has no swap.", "none no false disabled"},
			{"node-only", "Node only", "The host swaps; pods are given none.", "noswap node hostonly"},
			{"limited", "Limited", "Burstable pods get swap in proportion to their memory request.", "limitedswap"},
			{"unlimited", "Unlimited", "Pods may use all of the swap.", "unlimitedswap"},
			{"workload", "Per workload", "Each pod says how much swap it wants.", "workloadcontrolled workloadcontrolledswap"},
		},
		field: text(func(v *Values) *string { return (*string)(&v.Swap) }, nil),
	}}
}

func installChoices() []Choice {
	return []Choice{{
		Name: "installer", Label: "Installer", Kind: Select, Help: "What puts the files on the node.",
		Options: []Option{
			{"kubeadm", "kubeadm", "", ""},
			{"manual", "Manual", "You install the kubelet and its service yourself.", ""},
			{"kubespray", "Kubespray", "Variables for group_vars.", ""},
			{"cluster-api", "Cluster API", "A kubeadm bootstrap template.", "capi"},
		},
		field: text(func(v *Values) *string { return (*string)(&v.Installer) }, nil),
	}, {
		Name: "role", Label: "Role", Kind: Select, Help: "The node's part in the cluster.",
		Options: []Option{
			{"control-plane", "Control plane", "", "master cp"},
			{"worker", "Worker", "", "node agent"},
		},
		field: text(func(v *Values) *string { return (*string)(&v.Role) }, nil),
	}, {
		Name: "from", Label: "Upgrading from", Kind: Select, Help: "The release that the node runs now. The guide then covers each upgrade in between.",
		Options: append([]Option{{"", "No upgrade", "", ""}}, releases(catalog.OldestSource)...),
		field:   release(func(v *Values) *catalog.Release { return &v.From }),
	}, {
		Name: "cloud-init", Label: "cloud-init", Kind: Switch, Help: "Add a #cloud-config file that prepares a new machine.",
		field: toggle(func(v *Values) *bool { return &v.CloudInit }),
	}}
}

func hostChoices() []Choice {
	return []Choice{{
		Name: "runtime-version", Label: "Runtime version", Kind: Text, Example: "2.1",
		Help:  "The runtime's version, for a file in its native form. Unset gives a file that every supported version reads.",
		field: runtimeVersion(),
	}, {
		Name: "cgroup", Label: "cgroup version", Kind: Select, Help: "The host's cgroup version. The default is v2 from 1.25, and v1 before.",
		Options: []Option{
			{"v2", "v2", "", "2 cgroup2 cgroupv2 cgroup2fs unified"},
			{"v1", "v1", "", "1 cgroup1 cgroupv1 legacy hybrid"},
		},
		field: text(func(v *Values) *string { return (*string)(&v.Cgroup) }, nil),
	}, {
		Name: "cgroup-driver", Label: "cgroup driver", Kind: Select, Help: "How the kubelet and the runtime both manage cgroups.",
		Options: []Option{
			{Auto, "Automatic", "systemd under systemd, cgroupfs under OpenRC.", ""},
			{"systemd", "systemd", "", ""},
			{"cgroupfs", "cgroupfs", "", ""},
		},
		field: text(func(v *Values) *string { return (*string)(&v.CgroupDriver) }, nil),
	}, {
		Name: "resolver", Label: "DNS resolver", Kind: Select, Help: "How the host resolves names.",
		Options: []Option{
			{Auto, "Automatic", "Found out on the node.", ""},
			{"systemd-resolved", "systemd-resolved", "/etc/resolv.conf names a stub that pods cannot reach.", "resolved"},
			{"plain", "Plain", "/etc/resolv.conf names the real servers.", "resolv.conf"},
		},
		field: text(func(v *Values) *string { return (*string)(&v.Resolver) }, nil),
	}, {
		Name: "cni-bin-dir", Label: "CNI plugin folder", Kind: Text,
		Help:  "Where the CNI plugins are. Debian's packages use /usr/lib/cni, and Alpine's /usr/libexec/cni.",
		field: text(func(v *Values) *string { return &v.CNIBinDir }, readFolder),
	}}
}

func resourceChoices() []Choice {
	return []Choice{{
		Name: "cpus", Label: "CPUs", Kind: Text, Example: "16", Help: "The node's logical CPUs, as nproc counts them.",
		field: cpus(),
	}, {
		Name: "memory", Label: "Memory", Kind: Text, Example: "64Gi", Help: "The node's memory: MemTotal in /proc/meminfo.",
		field: memory(),
	}, {
		Name: "max-pods", Label: "Pod limit", Kind: Text, Help: "The most pods that the node runs.",
		field: maxPods(),
	}, {
		Name: "reserve", Label: "Reservation", Kind: Select, Help: "How much CPU and memory is kept from pods, for the node's own daemons.",
		Options: []Option{
			{"baseline", "Baseline", "A fixed amount that suits small nodes.", "fixed"},
			{"gke", "GKE", "Google's tiers, by CPUs and memory.", ""},
			{"eks", "EKS", "Amazon's formula, by CPUs and pod limit.", ""},
			{"aks", "AKS", "Azure's formula, by CPUs, memory and pod limit.", ""},
			{"openshift", "OpenShift", "Red Hat's automatic sizing, as systemReserved.", "ocp"},
			{"none", "None", "Pods may starve the kubelet.", "off"},
		},
		field: text(func(v *Values) *string { return (*string)(&v.Reserve) }, nil),
	}, {
		Name: "enforce-reserved", Label: "Enforce the reservation", Kind: Switch,
		Help:  "Run the node's daemons in a cgroup that is capped at the reservation.",
		field: toggle(func(v *Values) *bool { return &v.EnforceReserved }),
	}}
}

func networkChoices() []Choice {
	return []Choice{{
		Name: "service-cidr", Label: "Service range", Kind: Text,
		Help:  "The addresses of Services; for dual stack, two ranges with a comma. Cluster DNS is the tenth address of the first.",
		field: text(func(v *Values) *string { return &v.ServiceCIDR }, readRanges),
	}, {
		Name: "pod-cidr", Label: "Pod range", Kind: Text, Example: "10.244.0.0/16",
		Help:  "The addresses of the cluster's pods, if the network add-on needs Kubernetes to share them out.",
		field: text(func(v *Values) *string { return &v.PodCIDR }, readRanges),
	}, {
		Name: "cluster-domain", Label: "Cluster domain", Kind: Text, Help: "The DNS suffix of Services.",
		field: text(func(v *Values) *string { return &v.ClusterDomain }, readDomain),
	}, {
		Name: "image-repository", Label: "Image repository", Kind: Text, Example: "registry.example.com/k8s",
		Help:  "A mirror of the control plane's images and the pause image.",
		field: text(func(v *Values) *string { return &v.ImageRepository }, readRepository),
	}}
}

func advancedChoices() []Choice {
	return []Choice{{
		Name: "harden", Label: "Harden", Kind: Switch, Help: "Use the kubelet settings of the CIS Kubernetes Benchmark.",
		field: toggle(func(v *Values) *bool { return &v.Harden }),
	}, {
		Name: "set", Label: "Other kubelet fields", Kind: List, Example: "containerLogMaxSize=50Mi",
		Help:  "Any kubelet field as path=value, checked against the release. Repeat it for more.",
		field: assignments(),
	}}
}
