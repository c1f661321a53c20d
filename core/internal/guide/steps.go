package guide

import (
	"github.com/kgen-project/kgen/core/internal/catalog"
)

// NodeReady returns the command that fails unless the Node becomes Ready.
func NodeReady() string {
	return "kubectl wait --for=condition=Ready --timeout=5m node " + NodeName
}

func drain(r catalog.Release) string {
	flag := "--delete-local-data"
	if r.KubectlNamesEmptyDir() {
		flag = "--delete-emptydir-data"
	}
	return "kubectl drain " + NodeName + " --ignore-daemonsets " + flag
}

// Drain moves the node's pods elsewhere.
func (h Host) Drain() Step {
	return Step{
		Title:  "Drain the node",
		Do:     Join("This evicts its pods, and deletes what they keep in `emptyDir` volumes. "+WithKubectl, Sh(drain(h.Release))),
		Verify: Test("kubectl get node " + NodeName + " | grep SchedulingDisabled"),
		Back:   Sh("kubectl uncordon " + NodeName),
	}
}

// Uncordon lets pods back onto the node.
func (h Host) Uncordon() Step {
	return Step{
		Title:  "Let pods back",
		Do:     Join(WithKubectl, Sh("kubectl uncordon "+NodeName)),
		Verify: Test(NodeReady()),
		Back:   Sh("kubectl cordon " + NodeName),
	}
}

// RestartKubelet restarts the kubelet on its new settings.
func (h Host) RestartKubelet() Step {
	return Step{
		Title:  "Restart the kubelet",
		Do:     Sh(h.Restart("kubelet")),
		Verify: Join(Test(h.KubeletHealthy()), h.KubeletLog()),
		Back:   "take the way back of each step above, last first, and restart the kubelet again.",
	}
}

// BackUpEtcd saves the cluster's state. An upgraded control plane cannot go back without it.
func (h Host) BackUpEtcd() Step {
	const snapshot = "/var/lib/etcd/before-upgrade.db"
	step := Step{
		Title:  "Back up etcd",
		Verify: Test("test -s etcd-before-upgrade.db"),
		Back:   "to return the cluster to this moment, stop every API server, restore the snapshot on each member with `etcdutl snapshot restore`, and reinstall the old release.",
	}
	intro := "A control plane cannot be downgraded, so this snapshot is the only way back from an upgrade. It holds every Secret: keep it safe, and off the node."
	if !h.Kubeadm {
		step.Do = Join(intro+" On an etcd member, with `ETCDCTL_ENDPOINTS`, `ETCDCTL_CACERT`, `ETCDCTL_CERT` and `ETCDCTL_KEY` exported:",
			Sh("ETCDCTL_API=3 etcdctl snapshot save etcd-before-upgrade.db"))
		return step
	}
	etcdctl := "etcdctl"
	if !h.Release.EtcdctlDefaultsToV3() {
		etcdctl = "env ETCDCTL_API=3 etcdctl"
	}
	step.Do = Join(intro+" On a control plane node, where `kubectl` is the cluster's admin:", Sh(
		`kubectl -n kube-system exec "etcd-$(hostname | tr '[:upper:]' '[:lower:]')" -- `+etcdctl+` \
  --cacert /etc/kubernetes/pki/etcd/ca.crt \
  --cert /etc/kubernetes/pki/etcd/server.crt --key /etc/kubernetes/pki/etcd/server.key \
  snapshot save `+snapshot,
		"mv "+snapshot+" etcd-before-upgrade.db",
		"(umask 077 && tar -czf kubernetes-before-upgrade.tar.gz -C / etc/kubernetes)"))
	return step
}
