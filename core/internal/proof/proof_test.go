package proof

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/node"
)

var facts = node.Facts{Values: choice.Values{Kubernetes: 33}}

func sourcesOf(config, flags string) *node.Sources {
	const header = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
	return node.NewSources(fstest.MapFS{
		"var/lib/kubelet/config.yaml":        {Data: []byte(header + config)},
		"etc/systemd/system/kubelet.service": {Data: []byte("[Service]\nExecStart=/usr/bin/kubelet --config=/var/lib/kubelet/config.yaml " + flags + "\n")},
	}, nil)
}

func snapshotOf(t *testing.T, config, flags string) *Snapshot {
	t.Helper()
	snapshot, err := Take(sourcesOf(config, flags), facts)
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

func namesOf(differences []Difference) (names []string) {
	for _, d := range differences {
		names = append(names, d.Name)
	}
	return names
}

func TestAnEditClaimsOnlyItsOwnSetting(t *testing.T) {
	const before = "kubeReserved: &r {cpu: 200m}\nsystemReserved: *r\n"
	n, err := node.Load(sourcesOf(before, ""), facts)
	if err != nil {
		t.Fatal(err)
	}
	targets := edit.Set(n.Kubelets[0].Inputs.Config, "1", "kubeReserved", "cpu").Targets()
	for after, want := range map[string][]string{
		"kubeReserved: {cpu: \"1\"}\nsystemReserved: {cpu: 200m}\n":             nil,
		"kubeReserved: &r {cpu: \"1\"}\nsystemReserved: *r\n":                   {"systemReserved.cpu"},
		"kubeReserved: {cpu: \"1\"}\n":                                          {"systemReserved.cpu"},
		"kubeReserved: {cpu: \"1\"}\nsystemReserved: {cpu: 200m}\nmaxPods: 5\n": {"maxPods"},
	} {
		if got := namesOf(Unclaimed(snapshotOf(t, before, ""), snapshotOf(t, after, ""), targets)); !slices.Equal(got, want) {
			t.Errorf("%sleaves %v unclaimed, want %v", after, got, want)
		}
	}
}

func TestAFlagAndItsFieldAreOneSetting(t *testing.T) {
	flag, field := snapshotOf(t, "", "--max-pods=50 --node-ip=192.0.2.1"), snapshotOf(t, "maxPods: 50\n", "")
	if got := namesOf(Compare(flag, field)); !slices.Equal(got, []string{"--node-ip"}) {
		t.Errorf("the differences are %v", got)
	}
}

// YAML's own rule lets the written key win wherever it stands. The kubelet's decoder takes the later of the two.
func TestMergeKeysAreReadAsTheKubeletReadsThem(t *testing.T) {
	merged := snapshotOf(t, "kubeReserved: &r {cpu: 200m}\nsystemReserved:\n  cpu: 100m\n  <<: *r\n", "")
	if got := Compare(merged, snapshotOf(t, "kubeReserved: {cpu: 200m}\nsystemReserved: {cpu: 200m}\n", "")); len(got) > 0 {
		t.Errorf("the differences are %v", got)
	}
}

func TestRisks(t *testing.T) {
	for config, want := range map[string]Risk{
		"authentication: {anonymous: {enabled: true}}\n":      OpensKubelet,
		"authorization: {mode: AlwaysAllow}\n":                OpensKubelet,
		"readOnlyPort: 10255\n":                               OpensKubelet,
		"registerWithTaints: [{key: a, effect: NoExecute}]\n": AddsTaint,
		"maxPods: 100\n":                                      RemovesPods,
		"podsPerCore: 10\n":                                   RemovesPods,
		"kubeReserved: {memory: 4Gi}\n":                       RemovesPods,
		"kubeReserved: {memory: 512Mi}\n":                     "",
		"maxPods: 200\n":                                      "",
		"address: 127.0.0.1\n":                                CutsOff,
	} {
		differences := Compare(snapshotOf(t, "", ""), snapshotOf(t, config, ""))
		if len(differences) != 1 || differences[0].Risk() != want {
			t.Errorf("%s gives %v, want the risk %q", config, differences, want)
		}
	}
}
