//go:build boot

package boot

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/quote"
	"github.com/kgen-project/kgen/core/internal/tools/boot/cluster"
	"github.com/kgen-project/kgen/core/internal/tools/steps"
)

// The parts of a generated guide.
const (
	assumptions  = "Test what the files assume"
	newNode      = "Set up a new node"
	existingNode = "Move an existing node onto these settings"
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

// part returns the steps of one part of the guide.
func (n *node) part(b bundle, title string) []steps.Step {
	n.t.Helper()
	part := slices.DeleteFunc(slices.Clone(b.steps), func(s steps.Step) bool { return s.Part != title || s.Title == "" })
	if len(part) == 0 {
		n.t.Fatalf("the guide has no part %q", title)
	}
	return part
}

// script returns a block as the reader's shell gets it: in the bundle's folder, with the variables
// that the guide asks for. The guest is the administrator's machine too, where a step asks for one.
func (n *node) script(b bundle, step steps.Step, block string) string {
	script := "cd " + b.dir + "\n"
	for _, name := range slices.Sorted(maps.Keys(n.variables)) {
		script += name + "=" + quote.Shell(n.variables[name]) + "\n"
	}
	if strings.Contains(step.Prose, "the cluster's admin") {
		script += "export KUBECONFIG=" + adminConfig + "\n"
	}
	if n.init == "openrc" {
		return "exec busybox sh -ec " + quote.Shell(script+block)
	}
	return script + block
}

func (n *node) runBlocks(b bundle, step steps.Step, blocks []string) {
	n.t.Helper()
	for _, block := range blocks {
		if strings.TrimSpace(block) == "reboot" {
			n.reboot(block)
		} else {
			n.run(n.script(b, step, block))
		}
	}
}

// follow runs each step's commands, and waits for its tests to pass.
func (n *node) follow(b bundle, list []steps.Step) {
	n.t.Helper()
	for _, step := range list {
		n.note("### %s", step.Title)
		n.runBlocks(b, step, step.Do)
		if strings.Contains(step.Title+step.Prose, "network add-on") && step.Part == newNode {
			n.run("sh -e /tools/offline/network-add-on " + cmp.Or(b.choice("cni-bin-dir"), "/opt/cni/bin"))
		}
		n.verify(b, step)
	}
}

func (n *node) verify(b bundle, step steps.Step) {
	n.t.Helper()
	for _, block := range step.Verify {
		n.await(n.script(b, step, block))
	}
}

// goBack takes each step's way back, last first.
func (n *node) goBack(b bundle, list []steps.Step) {
	n.t.Helper()
	for _, step := range slices.Backward(list) {
		n.note("### Way back: %s", step.Title)
		n.runBlocks(b, step, step.Back)
	}
}

// testAssumptions runs the guide's first part, and returns the titles of the steps that fail.
func (n *node) testAssumptions(b bundle) (failed []string) {
	n.t.Helper()
	for _, step := range n.part(b, assumptions) {
		if _, err := n.try(n.script(b, step, strings.Join(step.Verify, ""))); err != nil {
			failed = append(failed, step.Title)
		}
	}
	return failed
}

// setUp follows the guide for a new node, in a cluster that knows nothing of the node's choices.
// The tests of what the files assume must pass, except for those named.
func (n *node) setUp(choices string, failing ...string) bundle {
	n.t.Helper()
	b := n.generate(choices)
	if failed := n.testAssumptions(b); !slices.Equal(failed, failing) {
		n.t.Fatalf("these tests of the guide's fail: %q, want %q", failed, failing)
	}
	n.startCluster(clusterFile(n.releases[0], stockKubelet))
	if b.choice("installer") == "manual" {
		n.copyFromCluster(plan.ClientCAPath, plan.ClientCAPath) // The guide asks for this in words.
	}
	n.follow(b, n.part(b, newNode))
	return b
}

const stockKubelet = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"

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
