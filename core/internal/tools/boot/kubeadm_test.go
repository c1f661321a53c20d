//go:build boot

package boot

import (
	"os"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/boot/vm"
)

// nodePhases take the place of kubeadm init in the guest, where a control plane's pods would
// miss its deadlines. The other phases run beside the guest, on the same file.
const nodePhases = `kubeadm init phase kubeconfig kubelet --config /etc/kubernetes/kubeadm-config.yaml
sed -i s/` + vm.GuestAddress + "/" + vm.HostAddress + `/ /etc/kubernetes/kubelet.conf
kubeadm init phase kubelet-start --config`

// initByPhases follows the guide for a new control plane node.
func (n *node) initByPhases(b bundle) {
	n.t.Helper()
	must(n.t, os.MkdirAll(n.box.Path("/etc/kubernetes/patches"), 0o755))
	release := n.releases[0]
	n.startCluster(strings.Replace(n.run("cat "+b.dir+"/kubeadm-config.yaml"), "stable-"+release.String(), release.Binary(), 1))
	for _, path := range []string{"/etc/kubernetes/pki/ca.crt", "/etc/kubernetes/pki/ca.key"} {
		n.copyFromCluster(path, path)
	}

	list := n.part(b, newNode)
	create := n.find(list, "Create the cluster")
	list[create].Do = []string{strings.Replace(strings.Join(list[create].Do, ""), "kubeadm init --config", nodePhases, 1)}
	n.variables["NETWORK_ADDON"] = "/tools/offline/network-add-on.yaml"
	n.follow(b, list)
}

func TestKubeadmControlPlane(t *testing.T) {
	n := boot(t, machine{init: "systemd", swap: true, releases: newestPackaged()})
	n.run("systemctl enable --now systemd-resolved")
	b := n.generate("--role control-plane --swap limited --harden --resolver systemd-resolved --reserve aks --max-pods 40" + n.size() +
		" --service-cidr 10.100.0.0/16 --pod-cidr 10.244.0.0/16 --cluster-domain cluster.test" +
		" --set serializeImagePulls=false --set eventRecordQPS=0 --set imageGCHighThresholdPercent=90")
	n.initByPhases(b)

	n.then("every setting arrives", func(*testing.T) {
		n.runPod("first", burstable, systemdBurstable)
		n.expectSettings(b)
		n.expectAllocatable(b)
		n.expectNoErrorFound()
	})
	n.then("the patch holds after an upgrade", func(*testing.T) {
		const rewrite = "kubeadm upgrade node phase kubelet-config"
		// Without the patch the node's reservation is lost, so the phase does rewrite the file.
		n.run(rewrite)
		n.expect("grep -c ^kubeReserved: "+catalog.KubeletConfigPath+" || true", "0")
		n.run(rewrite + " --patches /etc/kubernetes/patches && systemctl restart kubelet")
		n.expectSettings(b)
	})
}
