//go:build boot

package boot

import (
	"slices"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/steps"
)

const (
	// oldFlags has flags that became fields, and one that 1.24 refuses.
	oldFlags = "--cgroup-driver=cgroupfs --max-pods=60 --kube-reserved=cpu=200m,memory=300Mi --image-pull-progress-deadline=2m"
	// oldFiles prints a digest of each file that makes the old node what it is.
	oldFiles = "sha256sum /etc/default/kubelet /etc/docker/daemon.json /etc/containerd/config.toml /var/lib/kubelet/kubeadm-flags.env"
)

// bootOldNode returns a 1.23 worker as people set them up, without kgen: dockershim, cgroupfs and flags.
func bootOldNode(t *testing.T) *node {
	t.Helper()
	n := boot(t, machine{init: "systemd", releases: []catalog.Release{23, 24}, long: true})
	n.startCluster(clusterFile(23, stockKubelet+"cgroupDriver: cgroupfs\n"))
	n.write("/etc/docker/daemon.json", `{"exec-opts": ["native.cgroupdriver=cgroupfs"]}`+"\n")
	n.write("/etc/default/kubelet", `KUBELET_EXTRA_ARGS="`+oldFlags+`"`+"\n")
	n.write("/etc/modules-load.d/kubernetes.conf", "br_netfilter\n")
	n.run(`modprobe br_netfilter
		apt-get install docker.io kubelet=1.23 kubeadm=1.23 kubectl=1.23
		sh -e /tools/offline/network-add-on
		systemctl enable kubelet
		kubeadm join ` + n.variables["API_SERVER"] + " --token " + n.variables["TOKEN"] +
		" --discovery-token-ca-cert-hash " + n.variables["CA_HASH"] + " --cri-socket /var/run/dockershim.sock")
	return n
}

// expectNode runs a pod, and checks the kubelet's release, its runtime and what the old flags had set.
func (n *node) expectNode(release catalog.Release, runtime, path string) {
	n.t.Helper()
	name := runtime + "-" + strings.ToLower(n.run("mktemp -u XXXXXX"))
	if p := n.runPod(name, burstable, path); p.runtime != runtime {
		n.t.Errorf("the pod runs under %s, want %s", p.runtime, runtime)
	}
	got, err := n.kubectl("", "get", "node", nodeName, "--output=jsonpath={.status.nodeInfo.kubeletVersion} {.status.allocatable['pods', 'cpu']}")
	must(n.t, err)
	if want := release.Binary() + " 60 800m"; strings.TrimPrefix(got, "v") != want {
		n.t.Errorf("the Node has the release, pods and CPU %q, want %q", got, want)
	}
	n.deletePod(name)
}

func TestMigration(t *testing.T) {
	n := bootOldNode(t)
	n.expectNode(23, "docker", cgroupfsBurstable)
	before := n.run(oldFiles)
	b := n.kgen("kgen migrate --root / --from 1.23 --kubernetes 1.24 --runtime containerd --cgroup-driver systemd", "-o .")
	list := slices.DeleteFunc(slices.Clone(b.steps), func(s steps.Step) bool { return s.Title == "" })

	n.then("to 1.24 and containerd", func(*testing.T) {
		n.follow(b, list)
		n.expectNode(24, "containerd", systemdBurstable)
		n.expectNoErrorFound()
	})
	n.then("rollback", func(*testing.T) {
		// The guide asks for this in words.
		n.run("apt-get install kubelet=1.23")
		n.rollBack(b, list)
		n.expectNode(23, "docker", cgroupfsBurstable)
		n.expect(oldFiles, before)
	})
}

// This is the guide that `kgen generate --from` writes without seeing the node.
func TestUpgradeGuide(t *testing.T) {
	n := bootOldNode(t)
	b := n.generate("--role worker --from 1.23 --cgroup v2 --set kubeReserved.cpu=200m --set kubeReserved.memory=300Mi")

	n.then("to 1.24 and containerd", func(*testing.T) {
		n.follow(b, n.part(b, preparation, "From 1.23 to 1.24"), "--cgroup-driver", "--image-pull-progress-deadline")
		n.expectNode(24, "containerd", systemdBurstable)
		n.expectNoErrorFound()
	})
	n.then("the settings", func(*testing.T) {
		n.follow(b, n.part(b, existingNode), "--kube-reserved")
		n.expectNode(24, "containerd", systemdBurstable)
		n.expectNoErrorFound()
	})
}

// Hops that are alike share their commands, which the reader runs once for each.
func TestSharedUpgrade(t *testing.T) {
	n := boot(t, machine{init: "systemd", releases: []catalog.Release{32, 33, 34}, long: true})
	const choices = "--role worker --max-pods 60 --set kubeReserved.cpu=200m"
	n.setUp(choices + " --kubernetes 1.32")
	b := n.generate(choices + " --from 1.32")
	n.introduction(b, "How to upgrade, for 1.33 to 1.34")

	n.follow(b, n.part(b, preparation, "From 1.32 to 1.33", "From 1.33 to 1.34"))
	n.expectNode(34, "containerd", systemdBurstable)
	n.expectNoErrorFound()
}
