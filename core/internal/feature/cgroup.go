package feature

import (
	"cmp"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/desired"
)

var cgroup = Feature{
	Choice: choice.Choice{
		Name: "cgroup", Label: "cgroup version", Group: choice.GroupHost, Kind: choice.Select,
		Help: "The host's cgroup version. The default is v2 from 1.25, and v1 before.",
		Options: []choice.Option{
			{Value: "v2", Label: "v2", Spellings: "2 cgroup2 cgroupv2 cgroup2fs unified"},
			{Value: "v1", Label: "v1", Spellings: "1 cgroup1 cgroupv1 legacy hybrid"},
		},
		Default: func(v choice.Values) string {
			if cmp.Or(v.Kubernetes, catalog.NewestVerified).HasStableCgroupV2() {
				return string(choice.CgroupV2)
			}
			return string(choice.CgroupV1)
		},
		Field: choice.In(func(v *choice.Values) *choice.Cgroup { return &v.Cgroup }),
	},
	Describes: true,
	Conflicts: func(v choice.Values) []*choice.Error {
		return refuseIf(v.Cgroup == choice.CgroupV2 && !v.Kubernetes.RunsOnCgroupV2(), "cgroup kubernetes",
			"A "+v.Kubernetes.String()+" kubelet does not start on cgroup v2.", "Choose cgroup v1, or Kubernetes "+first(catalog.Release.RunsOnCgroupV2)+" or later.")
	},
	Add: func(n *desired.Node) error {
		if n.Cgroup == choice.CgroupV1 && n.Kubernetes.RefusesCgroupV1() {
			n.Set(desired.ForCluster, "failCgroupV1", false, "This release refuses to start on cgroup v1 unless told otherwise.")
		}
		return nil
	},
}

var cgroupDriver = Feature{
	Choice: choice.Choice{
		Name: "cgroup-driver", Label: "cgroup driver", Group: choice.GroupHost, Kind: choice.Select,
		Help: "How the kubelet and the runtime both manage cgroups.",
		Options: []choice.Option{
			{Value: choice.Auto, Label: "Automatic", Help: "systemd under systemd, cgroupfs under OpenRC."},
			{Value: "systemd", Label: "systemd"},
			{Value: "cgroupfs", Label: "cgroupfs"},
		},
		Field: choice.In(func(v *choice.Values) *choice.Driver { return &v.CgroupDriver }),
	},
	Describes: true,
	Conflicts: func(v choice.Values) []*choice.Error {
		return refuseIf(v.Init == choice.OpenRC && v.CgroupDriver == choice.DriverSystemd, "cgroup-driver init",
			"The systemd cgroup driver needs systemd running, and the init system is OpenRC.", "Choose cgroup-driver cgroupfs, or init systemd.")
	},
	Add: func(n *desired.Node) error {
		reason := "systemd owns the cgroup tree, so both go through it."
		switch n.CgroupDriver = n.Driver(); {
		case n.Init == choice.OpenRC:
			reason = "OpenRC has no systemd to ask, so both write cgroups directly."
		case n.CgroupDriver == choice.DriverCgroupfs:
			reason = "Written out, so that no upgrade of kubeadm turns it into systemd."
		}
		n.Set(desired.ForBoth, "cgroupDriver", string(n.CgroupDriver), "Must match the runtime's. "+reason)
		n.WantOfRuntime(cri.DriverName, string(n.CgroupDriver), nil)
		return nil
	},
}
