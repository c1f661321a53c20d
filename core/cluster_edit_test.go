package core_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/kgen-project/kgen/core"
)

const editedCluster = `# Production.
kubernetes: 1.34 # until spring
control-plane-endpoint: lb.example.test
harden: true
node-label:
  - site=ams # the first
  - tier=prod

# By hardware.
pools:
  control:
    role: control-plane
    nodes:
      cp-1: {node-ip: 192.0.2.11}
      cp-2:
  gpu:
    Max_Pods: 50 # few
    node-label: [tier=ml]
    nodes:
      gpu-*: {}
  spare: {}
  small:
    memory: 8Gi
`

var (
	wholeCluster = core.Member{}
	gpuPool      = core.Member{Pool: "gpu"}
	poolA        = core.Member{Pool: "a"}
	firstNode    = core.Member{Pool: "control", Node: "cp-1"}
	secondNode   = core.Member{Pool: "control", Node: "cp-2"}
)

func choicesFile(text string) core.Input {
	return core.Input{Name: "cluster.yaml", Content: []byte(text)}
}

func TestEditChoicesChangesOnlyItsLines(t *testing.T) {
	for name, c := range map[string]struct {
		member         core.Member
		choice, values string
		old, new       string
		isShared       bool
	}{
		"a value keeps its comment":    {wholeCluster, "kubernetes", "1.30", "1.34 #", `"1.30" #`, false},
		"a key keeps its spelling":     {gpuPool, "max-pods", "60", "Pods: 50", "Pods: 60", false},
		"new above the pools":          {wholeCluster, "swap", "off", "prod\n", "prod\nswap: \"off\"\n", false},
		"new above the nodes":          {gpuPool, "gpu", "NVIDIA", "ml]\n", "ml]\n    gpu: nvidia\n", false},
		"in braces":                    {firstNode, "cpus", "8", ".11}", ".11, cpus: 8}", false},
		"in an empty node":             {secondNode, "cpus", "8", "cp-2:\n", "cp-2:\n        cpus: 8\n", false},
		"in an empty pool":             {core.Member{Pool: "spare"}, "cpus", "8", "spare: {}", "spare:\n    cpus: 8", false},
		"cleared":                      {gpuPool, "max-pods", "", "Max_Pods: 50 # few", "# few", false},
		"an emptied pool stays":        {core.Member{Pool: "small"}, "memory", "", "small:\n    memory: 8Gi", "small: {}", false},
		"an emptied node stays":        {firstNode, "node-ip", "", "{node-ip: 192.0.2.11}", "{}", false},
		"off, against the cluster":     {gpuPool, "harden", "false", "ml]\n", "ml]\n    harden: false\n", false},
		"off at the top":               {wholeCluster, "harden", "false", "harden: true\n", "", false},
		"auto with nothing below":      {gpuPool, "os", "auto", "", "", false},
		"an inherited value":           {gpuPool, "kubernetes", "v1.34", "", "", false},
		"an implied role":              {secondNode, "role", "control-plane-join", "", "", false},
		"an implied name":              {firstNode, "node-name", "cp-1", "", "", false},
		"cluster-wide":                 {firstNode, "control-plane-endpoint", "api.example.test:443", "lb.example.test", "api.example.test:443", true},
		"cluster-wide, cleared":        {gpuPool, "control-plane-endpoint", "", "control-plane-endpoint: lb.example.test\n", "", true},
		"a cluster-wide item":          {gpuPool, "set", "clusterDomain=k8s.test", "prod\n", "prod\nset:\n  - \"clusterDomain=k8s.test\"\n", true},
		"only the layer's own items":   {gpuPool, "node-label", "site=ams tier=ml x=y", "[tier=ml]", `[tier=ml, "x=y"]`, false},
		"an inherited key, overridden": {gpuPool, "node-label", "site=fra tier=ml", "[tier=ml]", `[tier=ml, "site=fra"]`, false},
		"an override removed":          {gpuPool, "node-label", "site=ams", "    node-label: [tier=ml]\n", "", false},
		"an item keeps its comment":    {wholeCluster, "node-label", "site=fra tier=prod", "site=ams", `"site=fra"`, false},
		"an item removed":              {wholeCluster, "node-label", "site=ams", "  - tier=prod\n", "", false},
		"a new item goes last":         {wholeCluster, "node-label", "a=b site=ams tier=prod", "prod\n", "prod\n  - \"a=b\"\n", false},
	} {
		for _, saved := range []func(string) string{
			func(text string) string { return text },
			func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
			func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
			func(text string) string {
				text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
				return text
			},
		} {
			got, isShared, err := core.EditChoices(choicesFile(saved(editedCluster)), c.member, c.choice, strings.Fields(c.values))
			if diff := cmp.Diff(saved(strings.Replace(editedCluster, c.old, c.new, 1)), string(got)); diff != "" || isShared != c.isShared {
				t.Errorf("%s: shared %v, error %v: %s", name, isShared, err, diff)
				break
			}
		}
	}
}

func TestEditChoicesInOtherLayouts(t *testing.T) {
	node := core.Member{Pool: "a", Node: "n2"}
	for _, c := range []struct {
		member                     core.Member
		choice, values, text, want string
	}{
		{poolA, "cpus", "8", "{pools: {a: {nodes: {gpu-*: {}}}}}", "{pools: {a: {nodes: {gpu-*: {}}, cpus: 8}}}"},
		{poolA, "memory", "8Gi", `{"pools": {"a": {}}}`, `{"pools": {"a": {"memory": "8Gi"}}}`},
		{poolA, "cpus", "8", "pools:\n  a:", "pools:\n  a:\n    cpus: 8"},
		{wholeCluster, "cpus", "8", "---\npools:\n", "---\ncpus: 8\npools:\n"},
		{wholeCluster, "cpus", "8", "swap: off\n---\n", "swap: off\ncpus: 8\n---\n"},
		{wholeCluster, "cpus", "", "cpus: 8\n", "{}\n"},
		{wholeCluster, "cpus", "8", "{}\n", "cpus: 8\n"},
		{wholeCluster, "cpus", "8", "```yaml\ncpus: 4\n```\n", "\ncpus: 8\n\n"},
		{wholeCluster, "harden", "true", "harden: no\n", "harden: true\n"},
		{wholeCluster, "node-label", "a=b c=d", "node-label: a=b\n", "node-label:\n- \"a=b\"\n- \"c=d\"\n"},
		{core.Member{Pool: "no"}, "cpus", "8", "pools:\n  no: {cpus: 4}\n", "pools:\n  no: {cpus: 8}\n"},
		{poolA, "harden", "true", "harden: on\npools:\n  a: {harden: off, cpus: 4}\n", "harden: on\npools:\n  a: {cpus: 4}\n"},
		{poolA, "os", "auto", "os: debian\npools:\n  a: {cpus: 4}\n", "os: debian\npools:\n  a: {cpus: 4, os: auto}\n"},
		{poolA, "cpus", "8", "cpus: &n 4\npools:\n  a: {cpus: *n}\n", "cpus: &n 4\npools:\n  a: {cpus: 8}\n"},
		{node, "cpus", "8", "pools:\n  a:\n    nodes: [n1, n2, w-*]\n", "pools:\n  a:\n    nodes: {n1: {}, n2: {cpus: 8}, w-*: {}}\n"},
		{node, "cpus", "8", "pools:\n  a:\n    nodes: {n1, n2}\n", "pools:\n  a:\n    nodes: {n1, n2: {cpus: 8}}\n"},
		{node, "cpus", "8", "pools:\n  a:\n    nodes: n2\n", "pools:\n  a:\n    nodes: {n2: {cpus: 8}}\n"},
		{node, "cpus", "8", "pools:\n  a:\n    nodes:\n    - n1 # old\n    - n2\n", "pools:\n  a:\n    nodes:\n      n1: {} # old\n      n2:\n        cpus: 8\n"},
		{node, "cpus", "8", `{"pools": {"a": {"nodes": ["n2"]}}}`, `{"pools": {"a": {"nodes": {"n2": {"cpus": 8}}}}}`},
		{
			poolA, "registry-mirror", "docker.io=https://b.test docker.io=https://a.test",
			"registry-mirror: docker.io=https://a.test\npools:\n  a: {cpus: 4}\n",
			"registry-mirror: docker.io=https://a.test\npools:\n  a: {cpus: 4, registry-mirror: [\"docker.io=https://b.test\", \"docker.io=https://a.test\"]}\n",
		},
		{
			wholeCluster, "registry-mirror", "docker.io=https://b.test docker.io=https://a.test",
			"registry-mirror: ['docker.io=https://a.test', 'docker.io=https://b.test']\n",
			"registry-mirror: ['docker.io=https://b.test', 'docker.io=https://a.test']\n",
		},
	} {
		if got, _, err := core.EditChoices(choicesFile(c.text), c.member, c.choice, strings.Fields(c.values)); string(got) != c.want {
			t.Errorf("%q became %q, error %v; want %q", c.text, got, err, c.want)
		}
	}
}

func TestEditChoicesRefuses(t *testing.T) {
	const shared = "pools:\n  a: &same\n    cpus: 4\n    nodes:\n  b: *same\n"
	for _, c := range []struct {
		member                     core.Member
		choice, values, text, want string
	}{
		{gpuPool, "memory", "lots", editedCluster, `memory cannot be "lots"`},
		{gpuPool, "colour", "", editedCluster, `There is no choice named "colour"`},
		{gpuPool, "kubernetes", "1.35", editedCluster, "the pool gpu has Kubernetes 1.35"},
		{gpuPool, "node-ip", "192.0.2.9", editedCluster, "node-ip is one node's own"},
		{secondNode, "node-ip", "192.0.2.11", editedCluster, "the address 192.0.2.11 is already another node's, at cluster.yaml:14"},
		{gpuPool, "node-label", "tier=ml", editedCluster, `node-label "site=ams" comes from the cluster, line 6, so the pool gpu cannot remove it`},
		{poolA, "from", "", "from: 1.36\npools: {a: {}}\n", `from "1.36" comes from the cluster, line 1`},
		{core.Member{Pool: "gone"}, "cpus", "8", editedCluster, "cluster.yaml has no such pool or named node"},
		{core.Member{Pool: "gpu", Node: "gpu-1"}, "cpus", "8", editedCluster, "cluster.yaml has no such pool or named node"},
		{poolA, "cpus", "8", shared, "cluster.yaml cannot be changed here: a YAML anchor"},
		{poolA, "memory", "8Gi", shared, "cluster.yaml cannot be changed here: "},
		{core.Member{Pool: "b"}, "cpus", "8", shared, "cluster.yaml cannot be changed here: a YAML anchor"},
		{wholeCluster, "cpus", "8", "cpus: &n 4\npools:\n  a: {cpus: *n}\n", "cluster.yaml cannot be changed here: a YAML anchor"},
		{wholeCluster, "cpus", "8", "swap: off\ncpu: 4\n", "cluster.yaml:2: "},
	} {
		got, _, err := core.EditChoices(choicesFile(c.text), c.member, c.choice, strings.Fields(c.values))
		if refusal, ok := errors.AsType[*core.ChoiceError](err); !ok || got != nil || !strings.HasPrefix(refusal.Problem, c.want) {
			t.Errorf("%s=%s gave %q and %v; want %q", c.choice, c.values, got, err, c.want)
		}
	}
}

func TestEditChoicesTakesBackAnInheritedOption(t *testing.T) {
	for text, want := range map[string]string{
		"gpu: nvidia\npools: {a: {}}\n": "gpu: nvidia\npools: {a: {gpu: none}}\n",
		"pools: {a: {gpu: nvidia}}\n":   "pools: {a: {}}\n",
	} {
		if got, _, err := core.EditChoices(choicesFile(text), poolA, "gpu", []string{""}); string(got) != want {
			t.Errorf("%q became %q, error %v", text, got, err)
		}
	}
}

func mustReadChoices(t *testing.T, content []byte) *core.Cluster {
	t.Helper()
	cluster, err := core.ReadCluster([]core.Input{{Name: "cluster.yaml", Content: content}}, nil)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, content)
	}
	return cluster
}

func TestEditChoicesNeverWritesImpliedItems(t *testing.T) {
	const text = "pools:\n  a: {role: control-plane, max-pods: 30}\n  b: {}\n"
	implied := mustReadChoices(t, []byte(text)).Choices(poolA)["own-setting"]
	if !slices.Contains(implied, "maxPods") {
		t.Fatalf("the implied fields are %v", implied)
	}
	got, _, err := core.EditChoices(choicesFile(text), poolA, "own-setting", append(implied, "podPidsLimit"))
	if want := strings.Replace(text, "30", "30, own-setting: [podPidsLimit]", 1); string(got) != want {
		t.Errorf("got %q, error %v", got, err)
	}
	if _, _, err := core.EditChoices(choicesFile(text), poolA, "own-setting", nil); err == nil || !strings.Contains(err.Error(), "follows from") {
		t.Errorf("removing them gave %v", err)
	}
}

// sampleOf returns a value of a choice that is not its default.
func sampleOf(info core.ChoiceInfo) string {
	switch {
	case info.Kind == "switch":
		return "true"
	case info.Name == "kubernetes":
		return "1.30"
	case len(info.Options) > 0:
		return info.Options[slices.IndexFunc(info.Options, func(o core.OptionInfo) bool { return o.Value != info.Default && o.Value != "" })].Value
	case info.Example == "":
		return info.Default
	}
	return info.Example
}

func TestEveryChoiceIsSetAndClearedAgain(t *testing.T) {
	const text = "# Top.\nexact: true\npools:\n  a:\n    nodes:\n      n1: {}\n  b: {}\n"
	node := core.Member{Pool: "a", Node: "n1"}
	for _, info := range core.ListChoices() {
		set, isShared, err := core.EditChoices(choicesFile(text), node, info.Name, []string{sampleOf(info)})
		if err != nil {
			t.Errorf("%s: %v", info.Name, err)
			continue
		}
		cluster := mustReadChoices(t, set)
		if got, want := cluster.Stated(node), (core.Choices{info.Name: {sampleOf(info)}}); got.Link() != want.Link() || len(got) != 1 {
			t.Errorf("the node has %v, want %v", got, want)
		}
		if other := cluster.Stated(core.Member{Pool: "b"}); (len(other) > 0) != isShared {
			t.Errorf("%s: shared is %v, and another pool has %v", info.Name, isShared, other)
		}
		if cleared, _, err := core.EditChoices(choicesFile(string(set)), node, info.Name, nil); string(cleared) != text {
			t.Errorf("%s, cleared: %q, error %v", info.Name, cleared, err)
		}
	}
}

func TestAddPool(t *testing.T) {
	for _, c := range []struct{ text, name, want, refusal string }{
		{text: editedCluster, name: "arm", want: editedCluster + "  arm: {}\n"},
		{text: "swap: off\r\n", name: "1.30", want: "swap: off\r\npools:\r\n  \"1.30\": {}\r\n"},
		{text: "pools:\n", name: "a", want: "pools:\n  a: {}\n"},
		{text: editedCluster, name: "GPU", refusal: "The pool gpu is already at cluster.yaml:16."},
		{text: editedCluster, name: "cp-1", refusal: "has the name of the pool"},
		{text: editedCluster, name: "../x", refusal: "cannot be named"},
	} {
		got, err := core.AddPool(choicesFile(c.text), c.name)
		if string(got) != c.want || c.refusal != "" && (err == nil || !strings.Contains(err.Error(), c.refusal)) {
			t.Errorf("%s: %q, error %v", c.name, got, err)
		}
	}
}

func TestChoicesAsYAMLReadBackTheSame(t *testing.T) {
	all := []core.Choices{nil, {"set": {"providerID=a: b # c", "providerID=\"'\\```", "providerID=$(id) *x &y é"}}}
	for _, preset := range core.Presets() {
		all = append(all, preset.Choices)
	}
	for _, info := range core.ListChoices() {
		all = append(all, core.Choices{info.Name: {sampleOf(info)}})
	}
	for _, choices := range all {
		content, err := choices.YAML()
		if err != nil {
			t.Errorf("%v: %v", choices, err)
		} else if got := mustReadChoices(t, content).Choices(wholeCluster).Link(); got != choices.Link() {
			t.Errorf("%s reads as %s, want %s", content, got, choices.Link())
		}
	}
	got, _ := core.Choices{"kubernetes": {"1.30"}, "max-pods": {"50"}, "harden": {"yes"}}.YAML()
	if want := "kubernetes: \"1.30\"\nruntime: containerd\ninit: systemd\nswap: \"off\"\nmax-pods: 50\nharden: true\n"; string(got) != want {
		t.Errorf("got %q", got)
	}
	if got, err := (core.Choices{"memory": {"lots"}}).YAML(); err == nil {
		t.Errorf("a value that cannot be read gave %q", got)
	}
}

func TestPreviewAgreesWithGenerate(t *testing.T) {
	cluster := mustReadChoices(t, []byte(editedCluster))
	for _, m := range append(cluster.Members(), wholeCluster) {
		full, err := cluster.Generate(m)
		preview, previewErr := cluster.Preview(m)
		if err != nil || previewErr != nil {
			t.Fatal(err, previewErr)
		}
		if m == wholeCluster {
			full.Files = full.Files[len(full.Files)-1:]
			full.Files[0].Note = preview.Files[0].Note
		}
		got, _ := json.Marshal(preview.Files)
		if want, _ := json.Marshal(full.Files); !bytes.Equal(got, want) {
			t.Errorf("%v: %s", m, cmp.Diff(want, got))
		}
	}
	conflict := mustReadChoices(t, []byte("pools:\n  a:\n    nodes:\n      n1: {swap: limited, cgroup: v1}\n"))
	_, want := conflict.Generate(wholeCluster)
	if _, got := conflict.Preview(wholeCluster); want == nil || got == nil || got.Error() != want.Error() {
		t.Errorf("a node's conflict gave %v, want %v", got, want)
	}
}
