package guide

import (
	"cmp"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
)

const currentDriver = `driver=cgroupfs
if [ -d /sys/fs/cgroup/kubepods.slice ] || [ -d /sys/fs/cgroup/memory/kubepods.slice ]; then driver=systemd; fi`

// DriverHistory explains why a node's cgroup driver can change without anyone asking.
func DriverHistory() string {
	return "The kubelet and the runtime must use the same cgroup driver, or pods are killed soon after they start. The kubelet's own default is `cgroupfs`. " +
		"kubeadm began to fill an unset `cgroupDriver` with `systemd` on `init` in " + first(catalog.Release.KubeadmInitDefaultsToSystemd) +
		", and on every command, upgrades included, in " + first(catalog.Release.KubeadmDefaultsToSystemd) + ". So an upgrade can switch the kubelet and leave the runtime behind. " +
		"From " + first(catalog.Release.TakesDriverFromCRI) + ", a runtime that reports its driver overrides the kubelet's: containerd 2.0, CRI-O 1.28 and cri-dockerd 0.3.17 do, " +
		"and containerd's default is `cgroupfs`."
}

// PinDriver writes a driver into the ConfigMap, before kubeadm can choose another. Without one, it takes the node's.
func (h Host) PinDriver(driver choice.Driver) Step {
	const name = "current-driver"
	return h.ChangeCluster("Pin the cgroup driver in the cluster",
		"kubeadm is about to turn an unset `cgroupDriver` into `systemd`, whatever the runtime uses. So write down the driver that the nodes have now, once, before any is upgraded."+
			If(driver == "", " Run this on a node."),
		name, If(driver != "", "cgroupDriver: "+string(driver)+"\n"), If(driver == "", Lines(currentDriver, `echo "cgroupDriver: $driver" >`+name+".yaml")))
}

func (b Bundle) chooseDriver() Step {
	chosen, other := string(b.CgroupDriver), cmp.Or(If(b.CgroupDriver == choice.DriverSystemd, "cgroupfs"), "systemd")
	ways := Join(P("These files use", Code(chosen)+". If the node prints", Code(other)+", you have two ways:"), Bullets(
		"**Pin "+other+".** Generate the files again with `--cgroup-driver "+other+"`, and follow that guide. The driver stays, and no upgrade can change it.",
		"**Switch both sides to "+chosen+".** Go on below: the steps drain the node, change the runtime and the kubelet together, and reboot."+
			If(chosen == "systemd", " Upstream recommends this, since systemd then has the cgroup tree to itself.")))
	if b.openRC() {
		ways = P("Under OpenRC only `cgroupfs` works, so the steps below pin it on both sides.")
	}
	return Step{
		Title: "Choose the cgroup driver",
		Do:    Join(P(DriverHistory()), P("This prints the driver that the node's pods run under:"), Sh(currentDriver, `echo "$driver"`), ways),
	}
}

func (b Bundle) writeDriverInCluster() Step {
	return b.ChangeCluster("Write the cgroup driver into the cluster's settings",
		"Do this once for the cluster. Each node takes the driver from there at its next upgrade, so upgrade no node whose runtime has the other one.",
		"driver-"+b.Kubernetes.String(), "cgroupDriver: "+string(b.CgroupDriver)+"\n")
}
