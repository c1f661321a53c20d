//go:build boot

package boot

import "testing"

func TestKubeadmControlPlane(t *testing.T) {
	n := boot(t, machine{init: "systemd", swap: true, releases: newestPackaged(), controlPlane: true})
	n.run("systemctl enable --now systemd-resolved")
	n.variables["NETWORK_ADDON"] = "/tools/offline/network-add-on.yaml"
	b := n.setUp("--role control-plane --swap limited --harden --resolver systemd-resolved --reserve aks --max-pods 40" + n.size() +
		" --service-cidr 10.100.0.0/16 --pod-cidr 10.244.0.0/16 --cluster-domain cluster.test" +
		" --set serializeImagePulls=false --set eventRecordQPS=0 --set imageGCHighThresholdPercent=90")
	n.reachGuestCluster()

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
		n.expect("grep -c ^kubeReserved: "+kubeletConfig+" || true", "0")
		n.run(rewrite + " --patches /etc/kubernetes/patches && systemctl restart kubelet")
		n.expectSettings(b)
	})
}
