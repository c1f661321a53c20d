package kubeadm

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

const agreementPage = "../../../../../docs/kubeadm-agreement.md"

// failsLater lists the rules whose errors are about what happens after kubeadm has taken the file. Only the first can also explain a refusal.
var failsLater = []string{"runtime-endpoint", "kubeadm-fails-later", "kubeadm-file-not-mounted", "control-plane-flag"}

// replay returns how many records a release has, how many kubeadm refused, and on how many check agrees.
func replay(t *testing.T, set Set, release catalog.Release) (count [3]int) {
	records, err := set.Load(release)
	if err != nil {
		t.Error(err)
	}
	count[0] = len(records)
	for i, record := range records {
		result, err := core.Check(core.Request{
			Choices: core.Choices{"kubernetes": {release.String()}},
			Inputs:  []core.Input{{Name: "kubeadm.yaml", Content: []byte(record.File(release))}},
		})
		if err != nil {
			t.Errorf("%s: %v", record.Case, err)
			continue
		}
		refused, ignored := record.Verdict != harness.Accepted, failsLater
		if refused {
			count[1]++
			ignored = failsLater[1:]
		}
		found := slices.IndexFunc(result.Findings, func(f core.Finding) bool { return f.Severity == core.Error && !slices.Contains(ignored, f.Rule) })
		switch where := fmt.Sprintf("%s/%s:%d %s", set.Name, release, i+1, record.Case); {
		case found >= 0 && result.Findings[found].Line == 0:
			t.Errorf("%s: %s has no line", where, result.Findings[found].Rule)
		case refused == (found >= 0):
			count[2]++
		case refused:
			t.Logf("missed: %s: %s", where, record.Reason)
		default:
			t.Logf("false alarm: %s: %s: %s", where, result.Findings[found].Rule, result.Findings[found].Message)
		}
	}
	return count
}

// TestCheckAgreesWithRecordedKubeadms holds check to the verdicts. Run it with -v to see each disagreement.
// The figures must be those in the docs, so a new disagreement fails it.
func TestCheckAgreesWithRecordedKubeadms(t *testing.T) {
	page, _ := os.ReadFile(agreementPage) // Without it, each row is reported as missing.
	for _, set := range sets() {
		releases := recordedReleases()
		counts := make([][3]int, len(releases))
		var running sync.WaitGroup
		for i, release := range releases {
			running.Go(func() { counts[i] = replay(t, set, release) })
		}
		running.Wait()
		var all, main [3]int
		for i, count := range counts {
			for column := range count {
				if all[column] += count[column]; isMain(releases[i]) {
					main[column] += count[column]
				}
			}
		}
		for releases, count := range map[string][3]int{"1.23, 1.30, 1.34 and 1.37": main, "all 15": all} {
			if count[2]*100 < count[0]*99 {
				t.Errorf("%s: agreement is below 99%%", set.Name)
			}
			row := fmt.Sprintf("| %s | %s | %d | %d | %d (%.2f%%) |", set.Name, releases, count[0], count[1], count[2], 100*float64(count[2])/float64(count[0]))
			if !strings.Contains(string(page), row) {
				t.Errorf("%s lacks the row\n%s", agreementPage, row)
			}
		}
	}
	for _, rule := range failsLater {
		if !strings.Contains(string(page), "`"+rule+"`") {
			t.Errorf("%s does not list %s", agreementPage, rule)
		}
	}
}
