//go:build conformance

package generate_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

// Each node starts from the first node's document, as it does from the ConfigMap. It must end up as if it were alone.
func TestEachPoolsKubeletHasItsOwnSettingsAndNoOthers(t *testing.T) {
	releases, seeds := harness.Releases(t, 31, 32, 33, 34, 35, 36, 37), 3
	if harness.Full() {
		seeds = 28
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			release := releases[len(releases)-1-seed%len(releases)].String()
			cluster, text := fixture.Cluster(t, uint64(seed), release)
			exact := fixture.ReadCluster(t, text, "exact: true")
			documents := strings.Split(load(t, cluster.Choices(core.Member{Pool: "control", Node: "cp-1"}).Link()).files["kubeadm-config.yaml"], "\n---\n")
			dumps, portraits := map[string]core.Request{}, []*core.Portrait{}
			for _, name := range []string{"cp-1", "cp-2", "general-7", "special-1"} {
				member, _ := cluster.Node(name)
				n := load(t, cluster.Choices(member).Link())
				joined, alone := n.joining(documents[len(documents)-1]), n.configz(harness.Kubelet{Release: n.plan.Kubernetes, Host: n.host, Config: n.files["kubelet-config.yaml"]})
				if diff := cmp.Diff(alone, joined); diff != "" {
					t.Errorf("%s, alone and in the cluster:\n%s\n%s", name, diff, text)
				}
				dump, _ := json.Marshal(map[string]any{"kubeletconfig": joined})
				dumps[name] = core.Request{Choices: core.Choices{"kubernetes": {release}}, Inputs: []core.Input{{Name: name, Content: dump}}}
				wantNoDrift(t, exact, name, dumps[name], text)
				portrait, err := core.Portray(name, dumps[name])
				if portraits = append(portraits, portrait); err != nil {
					t.Fatal(err)
				}
			}
			written, _, err := core.WriteChoices(portraits)
			if err != nil || strings.Contains(written, "ignore") {
				t.Fatalf("%v\n%s", err, written)
			}
			for name, dump := range dumps {
				wantNoDrift(t, fixture.ReadCluster(t, written), name, dump, written)
			}
		})
	}
}

func wantNoDrift(t *testing.T, cluster *core.Cluster, name string, dump core.Request, text string) {
	t.Helper()
	member, _ := cluster.Node(name)
	if result, err := cluster.Drift(member, dump); err != nil {
		t.Error(err)
	} else if len(result.Drift) > 0 {
		t.Errorf("%s has drifted: %+v\n%s", name, result.Drift, text)
	}
}

// joining returns the settings of a node whose kubeadm starts from a cluster's document.
func (n node) joining(document string) map[string]any {
	config := n.files["kubeadm-config.yaml"]
	if !strings.Contains(config, "InitConfiguration") {
		config = n.asInit(config) + "---\n" + document
	}
	written, err := n.kubeadm(config)
	if err != nil {
		n.t.Fatal(err)
	}
	return n.configz(written.Kubelet(n.plan.Kubernetes, n.host))
}

func (n node) configz(kubelet harness.Kubelet) map[string]any {
	result, err := kubelet.Run(n.t.Context())
	if err != nil || result.Verdict != harness.Accepted {
		n.t.Fatalf("%v %v", err, result)
	}
	return result.Effective
}
