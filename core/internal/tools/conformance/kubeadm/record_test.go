//go:build conformance

package kubeadm

import (
	"os"
	"sync"
	"testing"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

// TestRealKubeadmsGiveTheRecordedVerdicts asks again about every record with KGEN_RELEASES=all, and about
// a few of each release otherwise. With KGEN_UPDATE=1 it makes the corpus anew and records it.
func TestRealKubeadmsGiveTheRecordedVerdicts(t *testing.T) {
	for _, set := range Sets() {
		for _, release := range harness.Releases(t, Releases()...) {
			t.Run(set.Name+"/"+release.String(), func(t *testing.T) {
				if os.Getenv("KGEN_UPDATE") == "" {
					confirm(t, set, release)
				} else if records := askAll(t, release, set.Cases(release)); !t.Failed() {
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
	slots := make(chan struct{}, 4)
	records := make([]Record, len(cases))
	var running sync.WaitGroup
	for i, c := range cases {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			var err error
			if records[i], err = Ask(t.Context(), release, c); err != nil {
				t.Errorf("no verdict on %s: %v", c, err)
			}
		})
	}
	running.Wait()
	return records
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
