//go:build conformance

// Package generate_test starts real kubelets and kubeadms on generated files.
package generate_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

func TestPairwiseCover(t *testing.T) {
	releases := harness.Releases(t)
	covers := [][]catalog.Release{releases}
	if harness.Full() {
		// Every pair on every release, rather than every pair somewhere and every value on every release.
		covers = slices.Collect(slices.Chunk(releases, 1))
	}
	for _, releases := range covers {
		for _, link := range cover(releases) {
			t.Run(link, func(t *testing.T) {
				t.Parallel()
				if err := load(t, link).try(); err != nil {
					t.Error(err)
				}
			})
		}
	}
}

func TestAWrongFileFails(t *testing.T) {
	r := slices.Max(harness.Releases(t))
	for _, c := range []struct{ installer, file, old, wrong, complaint string }{
		{"manual", "kubelet-config.yaml", "LimitedSwap", "Limited", "rejected"},
		{"manual", "kubelet-config.yaml", "clusterDomain", "clusterdomain", "lenient"},
		{"manual", "kubelet-config.yaml", "failSwapOn: false", "failSwapOn: true", "rejected"},
		{"manual", "kubelet-config.yaml", "failSwapOn: false", "failSwapOn: false\nfeatureGates: {NodeSwap: true}", "gate"},
		{"kubeadm", "kubeadm-config.yaml", "dnsDomain", "domain", "lenient"},
		{"kubeadm", "kubeadm-config.yaml", "directory: /etc/kubernetes/patches", "directory: ''", "kubeReserved"},
	} {
		n := load(t, "swap=limited&reserve=eks&cpus=2&kubernetes="+r.String()+"&installer="+c.installer)
		n.files[c.file] = strings.Replace(n.files[c.file], c.old, c.wrong, 1)
		if err := n.try(); err == nil || !strings.Contains(strings.ToLower(err.Error()), strings.ToLower(c.complaint)) {
			t.Errorf("%q for %q gives %v", c.wrong, c.old, err)
		}
	}
}

// A worker that joins with no file of its own gets only the cluster's document.
func TestTheClustersDocumentAloneStartsAKubelet(t *testing.T) {
	const memory = "&set=reservedMemory=[{numaNode: 0, limits: {memory: 356Mi}}]"
	for _, choices := range []string{
		"", "set=memoryManagerPolicy=Static" + memory, "set=cpuManagerPolicy=static&set=reservedSystemCPUs=0", "harden", "enforce-reserved",
		"set=cpuManagerPolicy=static&reserve=eks&cpus=2&set=cpuManagerPolicyOptions={full-pcpus-only: 'true'}",
		"set=registerWithTaints=[{key: a, effect: NoSchedule}]&set=providerID=a://b", "resolver=resolved&max-pods=50&swap=limited",
	} {
		t.Run(choices, func(t *testing.T) {
			t.Parallel()
			r := slices.Max(harness.Releases(t))
			documents := strings.Split(load(t, "kubernetes="+r.String()+"&"+choices).files["kubeadm-config.yaml"], "\n---\n")
			result, err := harness.Kubelet{Release: r, Config: documents[len(documents)-1]}.Run(t.Context())
			if err != nil || result.Verdict != harness.Accepted {
				t.Fatalf("%v %+v", err, result)
			}
			if result.Effective["registerWithTaints"] != nil || result.Effective["providerID"] != nil || result.Effective["protectKernelDefaults"] == true {
				t.Errorf("every node would get this one's settings:\n%s", documents[len(documents)-1])
			}
		})
	}
}

// A node is one bundle, about to be tried.
type node struct {
	t     *testing.T
	plan  *desired.Node
	files map[string]string
	host  harness.Host
}

func load(t *testing.T, link string) node {
	result := fixture.Generate(t, link)
	values, _ := plan.Table().ParseLink(link) // Generate has taken the same link.
	n := node{t: t, files: fixture.Contents(result)}
	n.plan, _ = plan.New(values)
	n.host = harness.Host{Swap: n.plan.Swap.OnHost(), CgroupV1: n.plan.Cgroup == choice.CgroupV1, Files: map[string]string{}}
	for _, file := range result.Files {
		if strings.HasPrefix(file.Path, catalog.PatchesDir) {
			n.host.Files[file.Path] = file.Content
		}
	}
	return n
}

func (n node) try() error {
	own := harness.Kubelet{Release: n.plan.Kubernetes, Host: n.host, Config: n.files["kubelet-config.yaml"]}
	if n.plan.Installer == choice.Manual {
		own.Args = regexp.MustCompile(`--[a-z-]+=[^\s"]+`).FindAllString(n.files["kubelet.service"]+n.files["kubelet.confd"], -1)
		return n.start(own, nil)
	}
	if harness.Full() {
		if err := n.start(own, nil); err != nil {
			return err
		}
	}
	config := n.files["kubeadm-config.yaml"]
	written, err := n.kubeadm(config)
	if err == nil && n.plan.Role != choice.ControlPlane {
		written, err = n.kubeadm(n.asInit(config))
	}
	if err != nil {
		return err
	}
	if started := written.Kubelet(n.plan.Kubernetes, n.host); !holdsFlags(started, n.plan) {
		return fmt.Errorf("kubeadm gives the kubelet only %v", started.Args)
	}
	return n.start(written.Kubelet(n.plan.Kubernetes, n.host), unrouted.FindAllStringSubmatch(config, -1))
}

// holdsFlags reports whether kubeadm has passed on the node's name and its own flags.
func holdsFlags(kubelet harness.Kubelet, n *desired.Node) bool {
	return !slices.ContainsFunc(n.Flags, func(flag desired.Flag) bool {
		return (!flag.Standard || flag.IsFinal) && !slices.Contains(kubelet.Args, flag.String())
	})
}

// unrouted finds the fields that kubeadm's file leaves to the guide.
var unrouted = regexp.MustCompile(`No flag can carry (\w+):`)

// asInit stands in for a join, which needs a cluster: it gives the worker's flags and patches to a
// control plane of kubeadm's defaults, whose KubeletConfiguration is what join would download.
func (n node) asInit(join string) string {
	_, own, _ := strings.Cut(join, "\nnodeRegistration:")
	return "apiVersion: " + n.plan.Kubernetes.KubeadmAPI().APIVersion() + "\nkind: InitConfiguration\nnodeRegistration:" + own
}

func (n node) kubeadm(config string) (*harness.KubeadmResult, error) {
	run := harness.Kubeadm{Release: n.plan.Kubernetes, Host: n.host, Config: config, Resolved: n.plan.Resolver == choice.Resolved}
	if n.plan.UsesDockershim() {
		run.DockerDriver = string(n.plan.CgroupDriver)
	}
	result, err := run.Run(n.t.Context())
	if err != nil {
		n.t.Fatal(err)
	}
	if result.Verdict != harness.Accepted || len(result.Deprecated) > 0 {
		return nil, fmt.Errorf("kubeadm: %s %v", result.Outcome, result.Deprecated)
	}
	return result, nil
}

// start runs a kubelet, and compares its /configz with kubelet-config.yaml.
func (n node) start(kubelet harness.Kubelet, unrouted [][]string) error {
	result, err := kubelet.Run(n.t.Context())
	if err != nil {
		n.t.Fatal(err)
	}
	if result.Verdict != harness.Accepted || len(result.Warnings) > 0 {
		return fmt.Errorf("kubelet: %s %v", result.Outcome, result.Warnings)
	}
	var want map[string]any
	if err := yaml.Unmarshal([]byte(n.files["kubelet-config.yaml"]), &want); err != nil {
		return err
	}
	delete(want, "apiVersion")
	delete(want, "kind")
	// The kubelet puts the reserved CPUs in the place of any amount.
	for _, field := range []string{"kubeReserved", "systemReserved"} {
		if amounts, _ := want[field].(map[string]any); want["reservedSystemCPUs"] != nil {
			delete(amounts, "cpu")
		}
	}
	for _, field := range unrouted {
		delete(want, field[1])
	}
	for field, value := range want {
		if got := result.Effective[field]; !harness.Holds(got, value) {
			return fmt.Errorf("%s is %v in /configz, want %v", field, got, value)
		}
	}
	return nil
}
