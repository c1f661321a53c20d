package guide

import (
	"cmp"

	"github.com/kgen-project/kgen/core/internal/catalog"
)

const uncordon = "kubectl uncordon " + nodeName

func drain(r catalog.Release) string {
	return "kubectl drain " + nodeName + " --ignore-daemonsets " + cmp.Or(If(r.KubectlNamesEmptyDir(), "--delete-emptydir-data"), "--delete-local-data")
}

// Drain moves the node's pods elsewhere.
func (h Host) Drain() Step {
	return Step{
		Title:    "Drain the node",
		Do:       Join(P("This evicts its pods, and deletes what they keep in `emptyDir` volumes.", WithKubectl), Sh(drain(h.Kubernetes))),
		Rollback: Sh(uncordon),
	}
}

// Uncordon lets pods back onto the node.
func (h Host) Uncordon() Step {
	return Step{Title: "Uncordon the node", Do: Join(P(WithKubectl), Sh(uncordon)), Verify: Test(nodeReady), Rollback: Sh("kubectl cordon " + nodeName)}
}

// BackUpEtcd saves the cluster's state. An upgraded control plane cannot go back without it.
func (h Host) BackUpEtcd() Step {
	const snapshot = "/var/lib/etcd/before-upgrade.db"
	const why = "A control plane cannot be downgraded, so this snapshot is the only rollback of an upgrade. It holds every Secret: keep it safe, and off the node."
	step := Step{
		Title: "Back up etcd",
		Do: Join(P(why, "On an etcd member, with `ETCDCTL_ENDPOINTS`, `ETCDCTL_CACERT`, `ETCDCTL_CERT` and `ETCDCTL_KEY` exported:"),
			Sh("ETCDCTL_API=3 etcdctl snapshot save etcd-before-upgrade.db")),
		Verify:   Test("test -s etcd-before-upgrade.db"),
		Rollback: P("to return the cluster to this moment, stop every API server, restore the snapshot on each member with `etcdutl snapshot restore`, and reinstall the old release."),
	}
	if h.Kubeadm {
		// On an IPv6 control plane, etcd does not listen on etcdctl's default address.
		step.Do = Join(P(why, "On a control plane node, where `kubectl` is the cluster's admin:"), Sh(
			`endpoint=$(grep -o -m 1 'advertise-client-urls=[^ ,"]*' `+catalog.ManifestsDir+`/etcd.yaml | cut -d = -f 2)`,
			// The pod is named after the Node, as the member is. The host may have another name.
			`member=$(grep -o -m 1 -e '--name=[^ ,"]*' `+catalog.ManifestsDir+`/etcd.yaml | cut -d = -f 2)`,
			`kubectl -n kube-system exec "etcd-$member" -- `+If(!h.Kubernetes.EtcdctlDefaultsToV3(), "env ETCDCTL_API=3 ")+`etcdctl \
  --endpoints "$endpoint" --cacert /etc/kubernetes/pki/etcd/ca.crt \
  --cert /etc/kubernetes/pki/etcd/server.crt --key /etc/kubernetes/pki/etcd/server.key \
  snapshot save `+snapshot,
			"mv "+snapshot+" etcd-before-upgrade.db",
			"(umask 077 && tar -czf kubernetes-before-upgrade.tar.gz -C / etc/kubernetes)"))
	}
	return step
}
