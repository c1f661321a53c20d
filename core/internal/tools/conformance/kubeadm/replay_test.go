package kubeadm

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

const agreementPage = "../../../../../docs/kubeadm-agreement.md"

// failsLater lists the rules whose errors are about what happens after kubeadm has taken the file. Only the first can also explain a refusal.
var failsLater = []string{"runtime-endpoint", "kubeadm-fails-later", "kubeadm-file-not-mounted"}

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
			t.Fatalf("%s: %v", record.Case, err)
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
	for _, set := range Sets() {
		t.Run(set.Name, func(t *testing.T) {
			t.Parallel()
			var files, refused, agreed int
			for _, release := range Releases() {
				count := replay(t, set, release)
				files, refused, agreed = files+count[0], refused+count[1], agreed+count[2]
			}
			if agreed*100 < files*99 {
				t.Error("agreement is below 99%")
			}
			row := fmt.Sprintf("| %s | %d | %d | %d (%.2f%%) |", set.Name, files, refused, agreed, 100*float64(agreed)/float64(files))
			if !strings.Contains(string(page), row) {
				t.Errorf("%s lacks the row\n%s", agreementPage, row)
			}
		})
	}
	for _, rule := range failsLater {
		if !strings.Contains(string(page), "`"+rule+"`") {
			t.Errorf("%s does not list %s", agreementPage, rule)
		}
	}
}
