//go:build boot && cluster

package boot

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/boot/cluster"
	"github.com/kgen-project/kgen/core/internal/tools/boot/vm"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

const (
	// endpointHost stands in for a load balancer: on both sides it is a name for the guest.
	endpointHost = "lb.test"
	withEndpoint = " --control-plane-endpoint " + endpointHost + ":6443"
)

func TestWholeControlPlane(t *testing.T) {
	next := catalog.Last(harness.Packaged)
	releases := []catalog.Release{next - 1, next}
	// kubeadm refuses a control plane with one CPU.
	n := boot(t, machine{init: "systemd", releases: releases, cpus: 2, ports: []int{6443, 2379, 2380},
		stage: func(tools string) error { return stageControlPlane(releases, filepath.Join(tools, "images")) }})
	t.Cleanup(func() {
		if t.Failed() {
			_, _ = n.try("tail -n 40 /var/log/pods/*/*/*.log") // For the transcript, if there are any.
		}
	})
	n.writeBeside("/etc/hosts", vm.GuestAddress+" "+endpointHost+"\n127.0.0.1 localhost\n")
	n.run("echo " + vm.GuestAddress + " " + endpointHost + " >> /etc/hosts")

	n.then("kubeadm init", func(*testing.T) {
		b := n.generateFor(releases[0], withEndpoint)
		n.initWhole(b)
		n.expectControlPlane(releases[0])
		n.expectSettings(b)
		n.expectNoErrorFound()
	})
	n.then("kubeadm upgrade apply", func(*testing.T) {
		b := n.generateFor(next, "--from "+releases[0].String()+withEndpoint)
		list := n.part(b, preparation, fmt.Sprintf("From %s to %s", releases[0], next))
		upgrade := &list[n.find(list, "Upgrade to "+next.String())]
		upgrade.Title = "Upgrade in the guest" // Under its own title, follow would upgrade a control plane beside the guest.
		// This check gives a pod 15 seconds to start and end, which an emulated node can miss.
		upgrade.Do = slices.Clone(upgrade.Do)
		for i, block := range upgrade.Do {
			upgrade.Do[i] = strings.Replace(block, " --yes ", " --yes --ignore-preflight-errors=CreateJob ", 1)
		}
		n.follow(b, list)
		n.expectControlPlane(next)
		n.expectOfNodes("{.items[*].status.nodeInfo.kubeletVersion}", "v"+next.Binary())
		n.run("grep -qaF /registry/minions/" + nodeName + " " + b.dir + "/etcd-before-upgrade.db")
		n.run("tar -tzf " + b.dir + "/kubernetes-before-upgrade.tar.gz etc/kubernetes/pki/ca.key")
		n.runPod("upgraded", burstable, systemdBurstable)
		n.expectNoErrorFound()
	})
	n.then("a second control plane", func(*testing.T) {
		n.joinBeside(next, n.generateFor(next, "--role control-plane-join"+withEndpoint))
	})
}

// generateFor writes the bundle for a release, with no choice but the images' repository and the given ones.
func (n *node) generateFor(release catalog.Release, choices string) bundle {
	n.t.Helper()
	return n.kgen(fmt.Sprintf("kgen generate --kubernetes %s --image-repository %s %s", release, repository, choices), "-o .")
}

// initWhole follows the guide for a new control plane node as it is written.
func (n *node) initWhole(b bundle) {
	n.t.Helper()
	list := n.part(b, newNode)
	created := n.find(list, "Create the cluster") + 1
	// follow ends by asking the cluster, which takes the kubeconfig that these steps make.
	for _, step := range list[:created] {
		n.note("### %s", step.Title)
		n.runBlocks(b, step, step.Do)
		for _, block := range step.Verify {
			n.await(n.script(b, step, block))
		}
	}
	n.run("ln -s " + cluster.AdminConfig + " " + adminConfig)
	must(n.t, os.MkdirAll(n.box.Path(catalog.PatchesDir), 0o755))
	n.writeBeside(cluster.AdminConfig, n.run("cat "+adminConfig))
	n.variables["NETWORK_ADDON"] = "/tools/offline/network-add-on.yaml"
	n.follow(b, list[created:])
}

// expectControlPlane waits until the control plane's four pods are ready, and checks the API server's release.
func (n *node) expectControlPlane(release catalog.Release) {
	n.t.Helper()
	n.eventually(func() error {
		ready, err := n.kubectl("", "--namespace=kube-system", "get", "pods", "--selector=tier=control-plane",
			"--output=jsonpath={.items[*].status.containerStatuses[*].ready}")
		if err == nil && ready != "true true true true" {
			err = fmt.Errorf("the control plane's pods are ready: %s", ready)
		}
		return err
	})
	var version struct{ Major, Minor string }
	must(n.t, n.get(&version, "--raw", "/version"))
	if got := version.Major + "." + version.Minor; got != release.String() {
		n.t.Errorf("the API server is %s, want %s", got, release)
	}
}
