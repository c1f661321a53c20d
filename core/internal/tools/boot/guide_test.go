//go:build boot

package boot

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"strings"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/tools/boot/cluster"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
	"github.com/kgen-project/kgen/core/internal/tools/steps"
)

// adminConfig is where the guest has the administrator's kubeconfig.
const adminConfig = "/root/admin.conf"

// A bundle is what kgen wrote into a folder of the guest.
type bundle struct {
	core.Result
	dir   string
	steps []steps.Step
}

// kgen runs a command of kgen's in the guest, once for its result and once to write its files.
func (n *node) kgen(command, write string) bundle {
	n.t.Helper()
	b := bundle{dir: n.run("mktemp -d /root/kgen-XXXXXX")}
	must(n.t, json.Unmarshal([]byte(n.run(command+" --format json 2>/dev/null")), &b.Result))
	n.run("cd " + b.dir + " && " + command + " " + write)
	b.steps = steps.Parse(n.run("cat " + b.dir + "/migration-guide.md"))
	return b
}

// generate writes the bundle for this machine and the given choices.
func (n *node) generate(choices string) bundle {
	n.t.Helper()
	return n.kgen(fmt.Sprintf("kgen generate --kubernetes %s --init %s --image-repository %s %s",
		n.releases[len(n.releases)-1], n.init, repository, choices), "-o .")
}

func (b bundle) choice(name string) string { return strings.Join(b.Choices[name], "") }

// setUp follows the guide for a new node, in a cluster that knows nothing of the node's choices.
// The guide must stop at these files, and nowhere else.
func (n *node) setUp(choices string, stops ...string) bundle {
	n.t.Helper()
	b := n.generate(choices)
	if n.init == "openrc" {
		// The guest mounts no cgroups until the guide has it do so.
		host := b.steps[n.find(b.steps, "Prepare the host")]
		if _, err := n.try(n.script(b, host, strings.Join(host.Verify, ""))); err == nil {
			n.t.Error("the guide's test of the cgroup version passes with none mounted")
		}
	}
	n.startCluster(clusterFile(n.releases[0], stockKubelet))
	if b.choice("installer") == "manual" {
		n.copyFromCluster(desired.ClientCAPath, desired.ClientCAPath) // The guide asks for this in words.
	}
	n.follow(b, n.part(b, newNode), stops...)
	return b
}

const stockKubelet = fixture.KubeletHeader

// clusterFile describes a stock cluster. The kubelet's settings are a YAML document.
func clusterFile(release catalog.Release, kubelet string) string {
	return fmt.Sprintf(`apiVersion: %[1]s
kind: InitConfiguration
nodeRegistration: {criSocket: %[2]q}
---
apiVersion: %[1]s
kind: ClusterConfiguration
kubernetesVersion: %[3]s
imageRepository: %[4]s
---
%[5]s`, release.KubeadmAPI().APIVersion(), catalog.ContainerdEndpoint, release.Binary(), repository, kubelet)
}

// startCluster starts the control plane beside the guest, and sets the variables that a join needs.
func (n *node) startCluster(kubeadmFile string) {
	n.t.Helper()
	must(n.t, n.cluster.Start(n.deadline(), kubeadmFile))
	join, err := n.cluster.Kubeadm(n.deadline(), "token", "create", "--print-join-command")
	must(n.t, err)
	var server, token, hash string
	_, err = fmt.Sscanf(join, "kubeadm join %s --token %s --discovery-token-ca-cert-hash %s", &server, &token, &hash)
	must(n.t, err)
	maps.Copy(n.variables, map[string]string{"API_SERVER": server, "TOKEN": token, "CA_HASH": hash})
	n.copyFromCluster(cluster.AdminConfig, adminConfig)
}

func (n *node) copyFromCluster(from, to string) {
	n.t.Helper()
	content, err := os.ReadFile(n.box.Path(from))
	must(n.t, err)
	n.write(to, string(content))
}

// upgradeCluster takes the control plane to a release.
func (n *node) upgradeCluster(release catalog.Release) {
	n.t.Helper()
	// kubeadm's upgrade carries the kubelet's settings over, as the guide's steps have left them.
	settings, err := n.kubectl("", "--namespace=kube-system", "get", "configmap", (release - 1).KubeletConfigMap(),
		"--output=jsonpath={.data.kubelet}")
	must(n.t, err)
	must(n.t, n.cluster.Upgrade(n.deadline(), release, clusterFile(release, settings)))
}
