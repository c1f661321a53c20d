//go:build conformance

package differential

import (
	"slices"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

// TestALogAloneLeadsToTheRuleOfTheFiles has real kubelets refuse the recorded inputs again: all with KGEN_RELEASES=all,
// and otherwise a few of each release. check gets nothing but the log, not even the release.
func TestALogAloneLeadsToTheRuleOfTheFiles(t *testing.T) {
	var all, allSame int
	for _, set := range sets() {
		var refused, same int
		for _, release := range harness.Releases(t) {
			records, err := set.Load(release)
			if err != nil {
				t.Fatal(err)
			}
			records = slices.DeleteFunc(records, func(record Record) bool { return record.Verdict == harness.Accepted })
			if !harness.Full() {
				records = records[max(0, len(records)-3):]
			}
			for i, log := range logsOf(t, release, records) {
				if refused++; leadsToSameRule(t, release, records[i].Input, log) {
					same++
				}
			}
		}
		t.Logf("%s: %d of %d", set.Name, same, refused)
		all, allSame = all+refused, allSame+same
	}
	if allSame*100 < all*95 {
		t.Errorf("%d of %d is below 95%%", allSame, all)
	}
}

func logsOf(t *testing.T, release catalog.Release, records []Record) []string {
	return harness.InParallel(slotsFor(release), records, func(record Record) string {
		result, err := startKubelet(t.Context(), release, record.Input)
		if err != nil {
			t.Errorf("no verdict on %q: %v", record.Input, err)
			return ""
		}
		return result.Log
	})
}

// leadsToSameRule reports whether the likely cause in a log is one of the errors in the files.
func leadsToSameRule(t *testing.T, release catalog.Release, in Input, log string) bool {
	fromFiles, err := core.Check(request(release, in))
	if err != nil {
		t.Fatal(err)
	}
	var wanted []string
	for _, finding := range fromFiles.Findings {
		if finding.Severity == core.Error {
			wanted = append(wanted, finding.Rule)
		}
	}
	fromLog, err := core.Check(core.Request{Inputs: []core.Input{{Name: "-", Content: []byte(log)}}})
	if err != nil {
		t.Errorf("%s: %v\n%s", release, err, log)
		return false
	}
	first := fromLog.Findings[0]
	if !first.IsLikelyCause || !slices.Contains(wanted, first.Rule) {
		t.Logf("%s: want %v, got %s: %.400s", release, wanted, first.Rule, strings.Join(strings.Fields(first.Source), " "))
		return false
	}
	return true
}
