package catalog

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParseRelease(t *testing.T) {
	for text, want := range map[string]Release{
		"1.34": 34, "v1.34.3": 34, " V1.30 ": 30, "1.29.x": 29, "v1.31.4-eks-2d5f260": 31, "v1.32.1+k3s1": 32, "1.38.0-rc.1": 38, "1.11": 11,
	} {
		if got, err := ParseRelease(text); got != want || err != nil {
			t.Errorf("ParseRelease(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		(Newest + 1).String(): "newer than this kgen", "2.0": "newer than this kgen", "1.10": "too old", "0.34": "too old",
		"1.3": `write "1.30"`, "": "not a Kubernetes release", "34": "not a", "latest": "not a", "1.34.3.1": "not a", "1.-3": "not a",
	} {
		if _, err := ParseRelease(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseRelease(%q) gives %v; want %q", text, err, want)
		}
	}
}

func TestNewestVerifiedIsTheLastFinalBinary(t *testing.T) {
	if last := Last(func(r Release) bool { return r.Verified() && !strings.Contains(r.Binary(), "-") }); last != NewestVerified {
		t.Errorf("the last binary is of %v", last)
	}
}

func TestKubeadmAPI(t *testing.T) {
	for r, want := range map[Release]KubeadmAPI{11: V1Alpha2, 12: V1Alpha3, 14: V1Beta1, 21: V1Beta2, 22: V1Beta3, 30: V1Beta3, 31: V1Beta4} {
		if got := r.KubeadmAPI(); got != want || r.KubeadmDeprecates(got) {
			t.Errorf("%v writes %v, want %v", r, got, want)
		}
	}
}

func TestContainerd(t *testing.T) {
	for text, want := range map[string][3]any{
		"1.6.20~ds1": {Schema(2), false, false}, "1.6": {Schema(2), true, false}, "1.7.15": {Schema(2), false, false},
		"v2.0.4": {Schema(3), true, false}, "2.3.4": {Schema(4), true, true}, "2.3": {Schema(4), true, true}, "2.3.5": {Schema(4), true, false},
	} {
		version, err := ParseVersion(text)
		c := Containerd{version}
		if got := [3]any{c.Schema(), c.ResolvesGlobsBesideFile(), c.RefusesNewerImport()}; err != nil || got != want {
			t.Errorf("containerd %s: %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestLookups(t *testing.T) {
	r := Release(34)
	for _, test := range []struct{ got, want any }{
		{r.Field("maxPods"), &Field{Name: "maxPods", Path: "maxPods", Type: Int32, Default: int64(110), OmitEmpty: true}},
		{r.Field("healthzPort").KeepsZero, true},
		{r.Field("memoryThrottlingFactor").Default, 0.9},
		{r.Root().Field("registerWithTaints").Elem.Field("key").Path, "registerWithTaints[].key"},
		{r.Field("staticPodURLHeader").TypeName(), "map of list of string"},
		{r.Flag("event_qps"), &Flag{Name: "event-qps", Type: "int32", Field: "eventRecordQPS", Deprecated: true}},
		{r.Flag("seccomp-default").Bare, true},
		{Release(29).Flag("iptables-drop-bit").Hidden, true},
		{Release(24).FlagFor("kernelMemcgNotification").Name, "kernel-memcg-notification"},
		{r.Gate("NodeSwap"), &Gate{Name: "NodeSwap", Stage: GA, Default: true, Locked: true}},
		{Release(28).Gate("NodeSwap"), &Gate{Name: "NodeSwap", Stage: Beta}},
		{Release(35).Gate("ClusterTrustBundleProjection").Needs, []string{"ClusterTrustBundle"}},
		{r.KubeadmGate("NodeLocalCRISocket").Default, true},
		{r.Field("MaxPods") == nil && r.Flag("network-plugin") == nil && r.Gate("TTLAfterFinished") == nil, true},
		{len((Newest + 1).Fields()), 0},
	} {
		if diff := cmp.Diff(test.want, test.got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestHistory(t *testing.T) {
	for _, test := range []struct {
		history func(string) (History, bool)
		name    string
		want    History
	}{
		{FieldHistory, "maxPods", History{}},
		{FieldHistory, "containerRuntimeEndpoint", History{Added: 27}},
		{FieldHistory, "logging.sanitization", History{20, 24}},
		{FlagHistory, "container-runtime", History{Removed: 27}},
		{FlagHistory, "pod-infra-container-image", History{Removed: 35}},
		{GateHistory, "TTLAfterFinished", History{12, 25}},
	} {
		if got, ok := test.history(test.name); !ok || got != test.want {
			t.Errorf("%s: %v, %v; want %v", test.name, got, ok, test.want)
		}
	}
	for _, name := range []string{"", "max", "maxPods\t11-"} {
		if _, ok := FieldHistory(name); ok {
			t.Errorf("%q has a history", name)
		}
	}
}

// A History has one start and one end, so a name must not vanish and return.
func TestTablesAreSortedAndHaveNoGaps(t *testing.T) {
	for _, table := range []table{fieldTable, flagTable, gateTable, kubeadmGateTable} {
		var before row
		for r := range table.rows() {
			if r.first < OldestSource || r.first > r.last || r.name < before.name || r.name == before.name && r.first != before.last+1 {
				t.Errorf("%v follows %v", r, before)
			}
			before = r
		}
	}
}

func TestEveryReleaseIsWhole(t *testing.T) {
	for _, r := range Releases() {
		for row := range fieldTable.in(r) {
			field := r.Field(row.name)
			row.next()
			row.next()
			if text := row.next(); text != "" && !json.Valid([]byte(text)) || (field.Type == List || field.Type == Map) != (field.Elem != nil) {
				t.Errorf("%v: bad field %+v", r, field)
			}
		}
		for _, flag := range r.Flags() {
			if flag.Type == "" || flag.Field != "" && !r.HasField(flag.Field) {
				t.Errorf("%v: bad flag %+v", r, flag)
			}
		}
		for _, gate := range slices.Concat(r.Gates(), r.KubeadmGates()) {
			missing := slices.ContainsFunc(gate.Needs, func(name string) bool { return r.Gate(name) == nil })
			if missing || !slices.Contains([]Stage{Alpha, Beta, GA, Deprecated}, gate.Stage) {
				t.Errorf("%v: bad gate %+v", r, gate)
			}
		}
	}
}

// The capabilities are curated and the tables measured, so each checks the other.
func TestCapabilitiesAgreeWithTables(t *testing.T) {
	for _, r := range Between(OldestTarget, Newest) {
		on := func(gate *Gate) bool { return gate != nil && gate.Default }
		for name, pair := range map[string][2]bool{
			"HasPodSwap":         {r.HasPodSwap(), r.HasField("memorySwap.swapBehavior")},
			"NeedsSwapGate":      {r.NeedsSwapGate(), r.Gate("NodeSwap") != nil && !on(r.Gate("NodeSwap"))},
			"HasWorkloadSwap":    {r.HasWorkloadSwap(), r.Gate(WorkloadControlledSwap) != nil},
			"HasFailCgroupV1":    {r.HasFailCgroupV1(), r.HasField("failCgroupV1")},
			"RefusesCgroupV1":    {r.RefusesCgroupV1(), r.HasField("failCgroupV1") && r.Field("failCgroupV1").Default == true},
			"TakesDriverFromCRI": {r.TakesDriverFromCRI(), on(r.Gate("KubeletCgroupDriverFromCRI"))},
			"HasDockershim":      {r.HasDockershim(), r.Flag("network-plugin") != nil},
			"HasEndpointField":   {r.HasEndpointField(), r.HasField("containerRuntimeEndpoint")},
			"HasDropInDir":       {r.HasDropInDir(), r.Flag("config-dir") != nil},
			"HasInstanceConfig":  {r.HasInstanceConfig(), on(r.KubeadmGate("NodeLocalCRISocket")) || r.NeedsInstanceConfig()},
		} {
			if pair[0] != pair[1] {
				t.Errorf("%v: %s is %v, and the tables disagree", r, name, pair[0])
			}
		}
	}
}

func BenchmarkDecodeOneRelease(b *testing.B) {
	for b.Loop() {
		decodeFields(NewestVerified)
		decodeFlags(NewestVerified)
		gateTable.decodeGates(NewestVerified)
	}
}

func TestEveryRowIsFoundByItsName(t *testing.T) {
	for _, table := range []table{fieldTable, flagTable, gateTable, kubeadmGateTable, componentFlagTable, componentGateTable, pluginTable} {
		for r := range table.rows() {
			if !slices.Contains(slices.Collect(table.named(r.name).rows()), r) || table.named(r.name+"?") != "" {
				t.Errorf("%s is out of order", r.name)
			}
		}
	}
}
