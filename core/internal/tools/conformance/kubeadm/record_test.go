//go:build conformance

package kubeadm

import (
	"os"
	"testing"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

// TestRealKubeadmsGiveTheRecordedVerdicts asks again about every record with KGEN_RELEASES=all, and about
// a few of each release otherwise. With KGEN_UPDATE=1 it makes the corpus anew and records it.
func TestRealKubeadmsGiveTheRecordedVerdicts(t *testing.T) {
	for _, set := range sets() {
		for _, release := range harness.Releases(t, recordedReleases()...) {
			t.Run(set.Name+"/"+release.String(), func(t *testing.T) {
				if os.Getenv("KGEN_UPDATE") == "" {
					confirm(t, set, release)
				} else if records := askAll(t, release, set.cases(release)); !t.Failed() {
					if err := set.Save(release, records); err != nil {
						t.Fatal(err)
					}
				}
			})
		}
	}
}

func askAll(t *testing.T, release catalog.Release, cases []Case) []Record {
	t.Helper()
	return harness.InParallel(4, cases, func(c Case) Record {
		record, err := ask(t.Context(), release, c)
		if err != nil {
			t.Errorf("no verdict on %s: %v", c, err)
		}
		return record
	})
}

func confirm(t *testing.T, set Set, release catalog.Release) {
	records, err := set.Load(release)
	if err != nil {
		t.Fatal(err)
	}
	const sampleSize = 4
	step := 1
	if !harness.Full() {
		step = len(records)/sampleSize + 1
	}
	var cases []Case
	for i := 0; i < len(records); i += step {
		cases = append(cases, records[i].Case)
	}
	for i, got := range askAll(t, release, cases) {
		if want := records[i*step]; got.Verdict != want.Verdict {
			t.Errorf("%s:%d: recorded %s, and now %s %s", set.Path(release), i*step+1, want.Verdict, got.Verdict, got.Reason)
		}
	}
}
