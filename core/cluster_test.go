package core_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
)

func memberOf(t *testing.T, cluster *core.Cluster, name string) core.Member {
	t.Helper()
	member, err := cluster.Node(name)
	if err != nil {
		t.Fatal(err)
	}
	return member
}

func TestTheMoreSpecificLayerWinsKeyByKey(t *testing.T) {
	cluster, err := core.ReadCluster(fixture.Layers(`kubernetes: 1.30
harden: true
max-pods: 10
registry-mirror: [docker.io=https://a.test, docker.io=https://b.test, quay.io=https://q.test]
pools:
  gpu:
    max-pods: 20
    harden: false
    registry-mirror: docker.io=https://gpu.test
    nodes:
      gpu-*:
      gpu-1: {swap: limited, cpus: 4}
`, `max-pods: 30
pools:
  gpu:
    nodes:
      gpu-1: {cpus: 8}
`), core.Choices{"memory": {"8Gi"}, "cpus": {"2"}}, core.Choices{"swap": {"node-only"}})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, origin := range cluster.Origins(memberOf(t, cluster, "GPU-1")) {
		got = append(got, fmt.Sprintf("%s=%s %s %s:%d beats %d", origin.Choice, origin.Value, origin.Layer, origin.File, origin.Line, len(origin.Beat)))
	}
	want := []string{
		"memory=8Gi detected :0 beats 0", "kubernetes=1.30 cluster 1.yaml:1 beats 0", "registry-mirror=quay.io=https://q.test cluster 1.yaml:4 beats 0",
		"max-pods=20 pool 1.yaml:7 beats 2", "harden=false pool 1.yaml:8 beats 1", "registry-mirror=docker.io=https://gpu.test pool 1.yaml:9 beats 2",
		"cpus=8 node 2.yaml:5 beats 2", "swap=node-only override :0 beats 1", "role=worker implied :0 beats 0", "node-name=gpu-1 implied :0 beats 0",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
	if member := memberOf(t, cluster, "gpu-77"); member.Pool != "gpu" || member.Node != "" || memberOf(t, cluster, "cpu-1") != (core.Member{}) {
		t.Errorf("a pattern gives %+v", member)
	}
}

func TestAnEmptyListTakesBackWhatIsInherited(t *testing.T) {
	cluster := fixture.ReadCluster(t, "node-taint: [\"a:NoSchedule\"]\npools:\n  a:\n    node-taint: []\n    nodes: {m: {node-taint: \"b:NoSchedule\"}}")
	if pool, node := cluster.Stated(memberOf(t, cluster, "a")), cluster.Stated(memberOf(t, cluster, "m")); len(pool) > 0 || fmt.Sprint(node) != "map[node-taint:[b:NoSchedule]]" {
		t.Errorf("the pool has %v, and its node %v", pool, node)
	}
}

func TestAToolsPoolsKeepTheirSettingsApart(t *testing.T) {
	const pools = "kubernetes: 1.34\npools:\n  control: {role: cp, max-pods: 30, nodes: [cp-1, cp-2]}\n  gpu: {max-pods: 50, nodes: [gpu-*]}\n"
	for installer, want := range map[string]map[string]string{
		"kubespray":   {"gpu/migration-guide.md": `/group_vars/gpu"/`, "cp-2/migration-guide.md": `/host_vars/cp-2"/`},
		"cluster-api": {"migration-guide.md": "`control/`", "control/cluster-api.yaml": "KubeadmControlPlane"},
	} {
		all, err := fixture.ReadCluster(t, pools+"installer: "+installer).Generate(core.Member{})
		if err != nil {
			t.Fatal(err)
		}
		files := fixture.Contents(all)
		for name, text := range want {
			if !strings.Contains(files[name], text) || strings.Contains(files[name], "group_vars/k8s_cluster") || files["cp-1/cluster-api.yaml"] != "" {
				t.Errorf("%s: %s must have %s, and be for its own nodes alone:\n%s", installer, name, text, files[name])
			}
		}
	}
}

func TestMistakesInAClusterFileNameTheirLines(t *testing.T) {
	for text, want := range map[string]string{
		"pools:\n  a:\n    service-cidr: 10.0.0.0/16":                                                      "1.yaml:3: service-cidr must be the same across the cluster",
		"pools:\n  a:\n    nodes:\n      n: {cluster-domain: x}":                                           "1.yaml:4: cluster-domain must be the same",
		"pools:\n  a:\n    set-kubeadm: [ClusterConfiguration.clusterName=x]":                              "1.yaml:3: set-kubeadm ClusterConfiguration.clusterName must be the same",
		"pools:\n  a:\n    node-ip: 192.0.2.1":                                                             "1.yaml:3: node-ip is one node's own",
		"pools:\n  a:\n  a:":                                                                               "1.yaml:3: the pool a is already at 1.yaml:2",
		"pools:\n  a: {nodes: [n]}\n  b: {nodes: [N]}":                                                     "1.yaml:3: the node N is already in the pool a, at 1.yaml:2",
		"pools:\n  a:\n    nodes:\n      m: {}\n      n: {node-name: m}":                                   "1.yaml:5: the node m is already",
		"pools:\n  a: {nodes: [b]}\n  b:":                                                                  "1.yaml:2: the node b has the name of the pool at 1.yaml:3",
		"pools:\n  a:\n    nodes:\n      m: {node-ip: 192.0.2.1}\n      n: {node-ip: 'fd00::1,192.0.2.1'}": "1.yaml:5: the address 192.0.2.1 is already another node's, at 1.yaml:4",
		"pools:\n  a: {nodes: [n-1]}\n  b: {nodes: [n-*]}":                                                 "1.yaml:3: n-1 matches n-* in the pool b, and also n-1 in the pool a, at 1.yaml:2",
		"pools:\n  a: {nodes: [n-*]}\n  b: {nodes: [n-*]}":                                                 "1.yaml:3: n-* matches",
		"pools:\n  a:\n    nodes:\n      n-*: {max-pods: 5}":                                               "1.yaml:4: the pattern n-* gets the pool's choices",
		"pools:\n  ../a:":                                   `1.yaml:2: a pool cannot be named "../a"`,
		"pools:\n  a: {nodes: [a/b]}":                       `1.yaml:2: a node cannot be named "a/b"`,
		"pools:\n  a: {nodes: ['n[']}":                      "1.yaml:2: a node cannot be named",
		"pools:\n  migration-guide.md:":                     "1.yaml:2: a pool cannot be named",
		"pools: [a]":                                        "1.yaml:1: expected pools by name",
		"pool:\n  a:":                                       `1.yaml:1: There is no choice named "pool". Did you mean "pools"?`,
		"nodes: [a]":                                        "1.yaml:1: nodes cannot stand here. It belongs in a pool",
		"pools:\n  a:\n    max-pods: many":                  "1.yaml:3: max-pods cannot be",
		"pools:\n  a: &a {gpu: nvidia}\n  b:\n    <<: *a":   "1.yaml:4: a file of choices has no merge keys",
		"pools: &p\n  a: *p":                                `1.yaml:2: There is no choice named "a"`,
		"node-label: none":                                  "1.yaml:1: node-label is a list, and cannot be none",
		"exact: maybe":                                      "1.yaml:1: exact is true or false",
		"kubernetes: 1.34\npools:\n  a: {kubernetes: 1.35}": "1.yaml:3: the pool a has Kubernetes 1.35, and the cluster has 1.34, at 1.yaml:1",
		"kubernetes: 1.34\npools:\n  a: {kubernetes: 1.30}": "A 1.30 kubelet may be 3 minors behind",
		"kubernetes: 1.27\npools:\n  a: {kubernetes: 1.24}": "A 1.24 kubelet may be 2 minors behind",
		"kubernetes: 1.34\npools:\n  a: {kubernetes: 1.33, role: cp}\n  b:":                "the pool b has Kubernetes 1.34, and the pool a has 1.33",
		"kubernetes: 1.34\npools:\n  a: {role: cp, nodes: {m: {}, n: {kubernetes: 1.32}}}": "one minor apart at most",
	} {
		if _, err := core.ReadCluster(fixture.Layers(text), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngives %v, want %s", text, err, want)
		}
	}
	fixture.ReadCluster(t, "kubernetes: 1.34\npools:\n  a: {kubernetes: 1.31}\n  b: {kubernetes: 1.35, role: cp}\n", "pools:\n  a: {kubernetes: 1.32}")
	if _, err := fixture.ReadCluster(t, "pools:\n  a: {nodes: [n-*]}\n  b: {nodes: ['*-1']}").Node("n-1"); err == nil || !strings.Contains(err.Error(), "1.yaml:3") {
		t.Errorf("a node that two patterns match gives %v", err)
	}
}

func TestAClusterThatCannotBeGeneratedNamesTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"pools:\n  a:\n    cgroup: v1\n    swap: limited":  "1.yaml:4: For the pool a: Pods get limited swap only on cgroup v2",
		"pools:\n  a:\n    role: cp\n    nodes: [m, n]":    "1.yaml:2: For the node n: kubeadm joins a second control plane node only to a cluster that has an endpoint",
		"pools:\n  a: {role: cp}\n  b: {kubernetes: 1.30}": "1.yaml:3: the pool b has Kubernetes 1.30",
	} {
		if _, err := fixture.ReadCluster(t, text).Generate(core.Member{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngives %v, want %s", text, err, want)
		}
	}
}

func TestAClustersFoldersComeInOrderAndAreReproducible(t *testing.T) {
	cluster := fixture.ReadCluster(t, `control-plane-endpoint: lb.test
max-pods: 200
set: [containerLogMaxFiles=9]
pools:
  workers: {max-pods: 110, nodes: [w-*]}
  control: {role: control-plane, set: [containerLogMaxSize=1Mi], nodes: [cp-1, cp-2]}
`)
	all, err := cluster.Generate(core.Member{})
	if err != nil {
		t.Fatal(err)
	}
	files := fixture.Contents(all)
	guide := files["migration-guide.md"]
	if first, second, third := strings.Index(guide, "`cp-1/`"), strings.Index(guide, "`cp-2/`"), strings.Index(guide, "`workers/`"); first < 0 || second < first || third < second {
		t.Errorf("the order is wrong:\n%s", guide)
	}
	_, document, _ := strings.Cut(files["cp-1/kubeadm-config.yaml"], "kind: KubeletConfiguration")
	if !strings.Contains(document, "containerLogMaxFiles") || strings.Contains(document, "maxPods") || strings.Contains(document, "containerLogMaxSize") {
		t.Errorf("the cluster's document must have what all share, and no more:\n%s", document)
	}
	if !strings.Contains(files["cp-2/kubeadm-config.yaml"], "controlPlane:") || strings.Contains(files["workers/kubeadm-config.yaml"], "controlPlane:") {
		t.Error("only the second control plane node joins as one")
	}
	for _, member := range cluster.Members() {
		for name, content := range fixture.Contents(fixture.Generate(t, cluster.Choices(member).Link())) {
			if folder := map[bool]string{true: member.Pool, false: member.Node}[member.Node == ""]; files[folder+"/"+name] != content {
				t.Errorf("the link of %s gives another %s", folder, name)
			}
		}
	}
}

func TestTheSchemaOfChoicesAgreesWithTheReader(t *testing.T) {
	data, err := core.ChoicesSchema()
	if err != nil {
		t.Fatal(err)
	}
	document, _ := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("choices.json", document); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("choices.json")
	texts := []string{
		"kubernetes: 1.30\nswap: off\nexact: true\nignore: [maxPods]\npools:\n  a:", "runtme: docker", "swap: sometimes", "pools:\n  a: {pod-cidr: 10.0.0.0/16}",
		"pools:\n  a: {node-ip: 192.0.2.1}", "pools:\n  a: {nodes: {m: {node-ip: 192.0.2.1, set: [maxPods=5]}}}", "pools:\n  a: {nodes: {m: {pools: {}}}}",
	}
	for seed := range uint64(10) {
		_, text := fixture.Cluster(t, seed, "1.34")
		texts = append(texts, text)
	}
	for _, text := range texts {
		var value any
		asJSON, _ := yaml.YAMLToJSON([]byte(text))
		if err := json.Unmarshal(asJSON, &value); err != nil {
			t.Fatal(err)
		}
		if _, readErr := core.ReadCluster(fixture.Layers(text), nil); (schema.Validate(value) == nil) != (readErr == nil) {
			t.Errorf("%s\nthe schema: %v\nthe reader: %v", text, schema.Validate(value), readErr)
		}
	}
}
