package core_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kgen-project/kgen/core"
)

func TestVersionsClaimOnlyWhatWasRun(t *testing.T) {
	var defaults []string
	for _, v := range core.Versions() {
		if strings.HasPrefix(v.Evidence, "verified") != (v.Binary != "") || v.Binary != "" && !v.Target {
			t.Errorf("inconsistent: %+v", v)
		}
		if v.Default {
			defaults = append(defaults, v.Binary)
		}
	}
	if len(defaults) != 1 || defaults[0] == "" {
		t.Errorf("the default releases have the binaries %q", defaults)
	}
}

func TestReferenceJoinsEqualReleases(t *testing.T) {
	want := core.Entry{Name: "TTLAfterFinished", Added: "1.12", Removed: "1.25", Periods: []core.Period{
		{First: "1.12", Last: "1.20", Stage: "alpha", Default: "false"},
		{First: "1.21", Last: "1.22", Stage: "beta", Default: "true"},
		{First: "1.23", Last: "1.24", Stage: "ga", Default: "true", Locked: true},
	}}
	gates := core.KubeletReference().Gates
	got := gates[slices.IndexFunc(gates, func(e core.Entry) bool { return e.Name == want.Name })]
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestReferenceGivesAFieldsValuesAndGate(t *testing.T) {
	fields := core.KubeletReference().Fields
	got := fields[slices.IndexFunc(fields, func(e core.Entry) bool { return e.Name == "memorySwap.swapBehavior" })].Periods[0]
	if got.First != "1.22" || !slices.Contains(got.Values, "UnlimitedSwap") || !slices.Equal(got.Needs, []string{"NodeSwap"}) {
		t.Errorf("got %+v", got)
	}
}

func TestDifferences(t *testing.T) {
	all, err := core.Differences("1.33", "v1.35.2")
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []core.Difference{
		{Release: "1.34", Topic: "gate", Name: "NodeSwap", Kind: "changed", Summary: "`NodeSwap` goes from beta (on) to GA (locked on)."},
		{Release: "1.35", Topic: "field", Name: "failCgroupV1", Kind: "changed", Summary: "The default of `failCgroupV1` goes from `false` to `true`."},
		{Release: "1.35", Topic: "flag", Name: "pod-infra-container-image", Kind: "removed", Summary: "`--pod-infra-container-image` is gone: the kubelet will not start with it."},
		{Release: "1.34", Topic: "node", Name: "", Kind: "changed", Summary: "The pause image's tag goes from 3.10 to 3.10.1."},
	} {
		if !slices.Contains(all, want) {
			t.Errorf("missing: %v", want)
		}
	}
	if all[0].Release != "1.34" || all[len(all)-1].Release != "1.35" {
		t.Errorf("the differences run from %s to %s", all[0].Release, all[len(all)-1].Release)
	}
	for _, pair := range [][2]string{{"1.35", "1.33"}, {"1.33", "1.99"}, {"", "1.33"}} {
		if _, err := core.Differences(pair[0], pair[1]); err == nil {
			t.Errorf("no error for %q", pair)
		}
	}
}
