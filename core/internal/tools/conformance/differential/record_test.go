//go:build conformance

package differential

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

// TestRealKubeletsGiveTheRecordedVerdicts asks again about every record with KGEN_RELEASES=all, and about
// a few of each release otherwise. With KGEN_UPDATE=1 it makes the corpus anew and records it.
func TestRealKubeletsGiveTheRecordedVerdicts(t *testing.T) {
	for _, set := range sets() {
		for _, release := range harness.Releases(t) {
			t.Run(set.Name+"/"+release.String(), func(t *testing.T) {
				if os.Getenv("KGEN_UPDATE") != "" {
					record(t, set, release)
				} else {
					confirm(t, set, release)
				}
			})
		}
	}
}

// slotsFor bounds the kubelets that start at a time. Those with dockershim spend five seconds asleep.
func slotsFor(release catalog.Release) int {
	if release.HasDockershim() {
		return 16
	}
	return 3
}

func askAll(t *testing.T, release catalog.Release, inputs []Input) []Record {
	t.Helper()
	return harness.InParallel(slotsFor(release), inputs, func(in Input) Record {
		answer, err := ask(t.Context(), release, in)
		if err != nil {
			t.Errorf("no verdict on %q: %v", in, err)
		}
		return answer
	})
}

func record(t *testing.T, set Set, release catalog.Release) {
	records := askAll(t, release, set.Inputs(release))
	records = slices.DeleteFunc(records, func(record Record) bool { return record.Verdict == "" })
	if err := set.Save(release, records); err != nil {
		t.Fatal(err)
	}
}

func confirm(t *testing.T, set Set, release catalog.Release) {
	records, err := set.Load(release)
	if err != nil {
		t.Fatal(err)
	}
	const sampleSize = 5
	step := 1
	if !harness.Full() {
		step = len(records)/sampleSize + 1
	}
	var inputs []Input
	for i := 0; i < len(records); i += step {
		inputs = append(inputs, records[i].Input)
	}
	for i, got := range askAll(t, release, inputs) {
		if reasons := records[i*step].Reason + got.Reason; strings.Contains(reasons, "online-cpus") || strings.Contains(reasons, "DeadlineExceeded") {
			continue // The verdict depends on the machine's CPUs, or on its load.
		}
		// Of several faults, a kubelet may name any one first.
		if diff := cmp.Diff(records[i*step], got, cmpopts.IgnoreFields(Record{}, "Reason")); diff != "" {
			t.Errorf("%s:%d (-recorded +now):\n%s", set.Path(release), i*step+1, diff)
		}
	}
}
