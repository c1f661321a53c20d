//go:build boot

package boot

import (
	"fmt"
	"testing"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

func newestPackaged() []catalog.Release { return []catalog.Release{catalog.Last(harness.Packaged)} }

// CI runs this test up to its first subtest, so that far it needs nothing compiled.
func TestDebianContainerd(t *testing.T) {
	const worker = "--role worker --cni-bin-dir /usr/lib/cni "
	n := boot(t, machine{init: "systemd", swap: true, releases: newestPackaged(), long: true})
	b := n.setUp(worker + "--swap node-only --reserve gke" + n.size())

	n.then("node-only swap", func(*testing.T) {
		p := n.runPod("first", burstable, systemdBurstable)
		n.expect(p.swapMax(), "0")
		n.run("grep ^/swapfile /proc/swaps")
		n.expectSettings(b)
		n.expectAllocatable(b)
		n.expectNoErrorFound()
		n.deletePod(p.name)
	})
	n.then("broken by swap", func(*testing.T) {
		n.breaking(catalog.KubeletConfigPath, "/^failSwapOn:/d", "systemctl restart kubelet", func() {
			n.await("journalctl -u kubelet | grep 'running with swap on is not supported'")
			n.expectCause("swap-on", catalog.KubeletConfigPath)
		})
	})
	n.then("broken by a driver mismatch", func(t *testing.T) {
		const config = "/etc/containerd/config.toml"
		n.breaking(config, "s/SystemdCgroup = true/SystemdCgroup = false/", "systemctl restart containerd kubelet", func() {
			n.createPod("mismatched", burstable)
			faults := n.awaitPod("mismatched").faults(systemdBurstable)
			if faults == nil {
				t.Error("the pod passes for healthy")
			}
			t.Log(faults)
			n.expectCause("cgroup-driver-mismatch", config)
			n.deletePod("mismatched")
		})
	})
	n.then("swap off and an enforced reservation, across a reboot", func(t *testing.T) {
		off := n.generate(worker + "--from " + n.releases[0].String() + " --swap off --reserve eks --enforce-reserved" + n.size())
		before := n.run("cat /proc/sys/kernel/random/boot_id")
		n.follow(off, n.part(off, preparation, existingNode))
		n.run("grep -v " + before + " /proc/sys/kernel/random/boot_id")
		n.expect("tail -n +2 /proc/swaps", "")
		// The first bundle is for a host with swap, and its guide must see that this is one no longer.
		host := b.steps[n.find(b.steps, "Test the host")]
		if failed, err := n.try(n.script(b, host, host.Do[0])); err == nil || failed != "swap" {
			t.Errorf("the first guide's test of the host prints %q, want it to fail by swap", failed)
		}
		n.runPod("second", burstable, systemdBurstable)
		n.expectSettings(off)
		n.expectAllocatable(off)
		n.expectEnforced(off, "kube.slice", "kubelet", "containerd")
		n.expectNoErrorFound()
		// The node has both bundles' patches now, and the later one must win.
		n.run("kubeadm upgrade node phase kubelet-config --patches /etc/kubernetes/patches")
		n.run("grep -x 'failSwapOn: true' " + catalog.KubeletConfigPath)
	})
}

func TestNewestRelease(t *testing.T) {
	n := boot(t, machine{init: "systemd", swap: true, releases: []catalog.Release{catalog.NewestVerified}, containerd: "2.4"})
	b := n.setUp("--role worker --runtime-version 2.4 --swap limited --reserve eks" + n.size())

	n.then("limited swap", func(t *testing.T) {
		share, err := core.ContainerSwap(core.SwapRequest{
			NodeMemory: n.meminfo("MemTotal"), NodeSwap: n.meminfo("SwapTotal"), Request: "256Mi", Limit: "512Mi",
		})
		if err != nil || share.Bytes == 0 {
			t.Fatalf("kgen calculates %+v, %v", share, err)
		}
		n.expect(n.runPod("burstable", burstable, systemdBurstable).swapMax(), fmt.Sprint(share.Bytes))
		n.expect(n.runPod("guaranteed", guaranteed, systemdGuaranteed).swapMax(), "0")
		t.Logf("kgen calculates %d bytes of swap", share.Bytes)
	})
	n.then("plain reservation", func(*testing.T) {
		n.expectSettings(b)
		n.expectAllocatable(b)
		n.expectNoErrorFound()
	})
}

// The newest release was announced to drop containerd 1.x, so this shows that a pod still runs on it.
func TestNewestKubeletOnOldContainerd(t *testing.T) {
	n := boot(t, machine{init: "systemd", releases: []catalog.Release{catalog.Newest}})
	b := n.setUp("--role worker --cni-bin-dir /usr/lib/cni" + n.size())

	n.run("containerd --version | grep -F ' 1.6.'")
	n.runPod("first", burstable, systemdBurstable)
	n.expectSettings(b)
	n.expectNoErrorFound()
}

func TestDocker(t *testing.T) {
	n := boot(t, machine{init: "systemd", kernel: cgroupV1, releases: []catalog.Release{catalog.Last(catalog.Release.HasDockershim)}})
	b := n.setUp("--role worker --runtime docker --cgroup v1 --reserve gke --enforce-reserved" + n.size())

	n.run("cmp /etc/docker/daemon.json " + b.dir + "/docker-daemon.json")
	n.runPod("first", burstable, dockerBurstable)
	n.expectSettings(b)
	n.expectAllocatable(b)
	n.expectEnforced(b, "kube.slice", "kubelet", "dockerd")
	n.expectNoErrorFound()
}
