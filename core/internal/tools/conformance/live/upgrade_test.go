//go:build conformance && linux

package live

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

// configsFor returns files that a node of the release may have. None writes a default that a later release changes.
func configsFor(release catalog.Release) map[string]string {
	configs := map[string]string{
		"nothing set": "",
		"tuned": "maxPods: 50\nkubeAPIQPS: 20\nnodeStatusUpdateFrequency: 20s\nevictionHard: {memory.available: 1Gi}\n" +
			"reservedSystemCPUs: \"0\"\nkubeReserved: {memory: 100Mi}\nsystemReserved: {memory: 100Mi}\n",
	}
	if release.HasField("logging.sanitization") {
		configs["a field that goes"] = "logging: {sanitization: true}\n"
	}
	if release.HasUnlimitedSwap() {
		configs["a value that goes"] = "featureGates: {NodeSwap: true}\nmemorySwap: {swapBehavior: UnlimitedSwap}\n"
	}
	for _, gate := range release.Gates() {
		if (release + 1).Gate(gate.Name) == nil {
			configs["a gate that goes"] = fmt.Sprintf("featureGates: {%s: %t}\n", gate.Name, gate.Default)
		}
	}
	return configs
}

func errorsOf(result *core.Result) (rules []string) {
	for _, finding := range result.Findings {
		if finding.Severity == core.Error {
			rules = append(rules, finding.Rule)
		}
	}
	return rules
}

// A real kubelet's dump must tell what its file will do in every later release.
func TestADumpForetellsAnUpgrade(t *testing.T) {
	releases := harness.Releases(t)
	for i, from := range releases {
		for name, config := range configsFor(from) {
			t.Run(from.String()+"/"+name, func(t *testing.T) {
				t.Parallel()
				running, err := harness.Kubelet{Release: from, Config: header + config}.Run(t.Context())
				must(t, err)
				if running.Effective == nil {
					t.Fatalf("no dump: %s", running.Outcome)
				}
				dump, err := json.Marshal(map[string]any{"kubeletconfig": running.Effective})
				must(t, err)
				for _, to := range catalog.Between(from, catalog.Newest) {
					choices := core.Choices{"kubernetes": {to.String()}}
					foretold, err := core.Explain(core.Request{
						Choices: choices, Live: &core.LiveNode{Name: "node", Kubernetes: from.String()}, Inputs: []core.Input{{Name: "node", Content: dump}},
					})
					must(t, err)
					ofFile, err := core.Check(core.Request{Choices: choices, Inputs: []core.Input{{Name: "config.yaml", Content: []byte(header + config)}}})
					must(t, err)
					if got, want := errorsOf(foretold), errorsOf(ofFile); !slices.Equal(got, want) {
						t.Errorf("on %s the dump has the errors %q, and the file %q", to, got, want)
					}
					// The last release is asked itself, and at full size the next one too.
					if last := len(releases) - 1; to == releases[last] || harness.Full() && to == releases[min(i+1, last)] {
						compareWithKubelet(t, to, config, foretold)
					}
				}
			})
		}
	}
}

func compareWithKubelet(t *testing.T, release catalog.Release, config string, foretold *core.Result) {
	upgraded, err := harness.Kubelet{Release: release, Config: header + config}.Run(t.Context())
	must(t, err)
	if found := errorsOf(foretold); (found == nil) != (upgraded.Verdict == harness.Accepted) {
		t.Errorf("on %s kgen finds %q, and the kubelet has %s", release, found, upgraded.Outcome)
	}
	if upgraded.Effective == nil {
		return
	}
	var got map[string]any
	text, err := json.Marshal(foretold.Effective)
	must(t, err)
	must(t, json.Unmarshal(text, &got))
	for _, key := range slices.Concat(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(upgraded.Effective))) {
		if !reflect.DeepEqual(got[key], upgraded.Effective[key]) {
			t.Errorf("on %s kgen foretells %s: %v, and the kubelet has %v", release, key, got[key], upgraded.Effective[key])
		}
	}
}
