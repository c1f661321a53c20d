//go:build boot

package boot

import (
	"testing"

	"github.com/kgen-project/kgen/core/internal/catalog"
)

func TestOpenRCOnCgroupV2(t *testing.T) {
	n := boot(t, machine{init: "openrc", releases: newestPackaged()})
	b := n.setUp("--installer manual --role worker --cgroup v2 --reserve gke --enforce-reserved" + n.size())

	n.then("kgen's service starts the kubelet", func(*testing.T) {
		n.run("cmp /etc/init.d/kubelet " + b.dir + "/kubelet.initd")
		n.runPod("first", burstable, cgroupfsBurstable)
		n.expectSettings(b)
		n.expectAllocatable(b)
		n.expectEnforced(b, "kube", "kubelet", "containerd")
		n.expectNoErrorFound()
		n.deletePod("first")
	})
	n.then("broken by the systemd driver", func(*testing.T) {
		n.breaking(catalog.KubeletConfigPath, "s/^cgroupDriver: .*/cgroupDriver: systemd/", "rc-service kubelet restart", func() {
			n.await("grep 'systemd not running on this host' /var/log/kubelet.log")
			n.expectCause("cgroup-driver-unsuited", catalog.KubeletConfigPath)
		})
	})
	n.then("after a reboot", func(*testing.T) {
		n.reboot("reboot")
		n.runPod("second", burstable, cgroupfsBurstable)
		n.expectEnforced(b, "kube", "kubelet", "containerd")
	})
}

// The newest kubelet and kubeadm both refuse cgroup v1 unless they are told otherwise.
func TestOpenRCOnCgroupV1(t *testing.T) {
	n := boot(t, machine{init: "openrc", releases: []catalog.Release{catalog.NewestVerified}})
	b := n.setUp("--installer manual --role worker --cgroup v1 --reserve gke --enforce-reserved" + n.size())

	n.run("cmp /etc/init.d/kubelet " + b.dir + "/kubelet.initd")
	n.runPod("first", burstable, cgroupfsBurstable)
	n.expectSettings(b)
	n.expectEnforced(b, "kube", "kubelet", "containerd")
	n.expectNoErrorFound()
}

func TestOpenRCWithKubeadm(t *testing.T) {
	n := boot(t, machine{init: "openrc", swap: true, releases: newestPackaged()})
	const hostFiles = "sha256sum /etc/fstab /etc/rc.conf /etc/containerd/config.toml; ls /etc/sysctl.d"
	before := n.run(hostFiles)
	n.run("grep ^/swapfile /proc/swaps")
	b := n.setUp("--role worker --swap off --harden")

	n.reboot("reboot")
	n.expect("tail -n +2 /proc/swaps", "")
	n.runPod("first", burstable, cgroupfsBurstable)
	n.expectSettings(b)
	n.expectNoErrorFound()

	n.then("rollback", func(*testing.T) {
		rollback := n.introduction(b, "Roll back")
		n.runBlocks(b, rollback, rollback.Do)
		n.expect(hostFiles, before)
		n.run("! pgrep -x kubelet")
	})
}
