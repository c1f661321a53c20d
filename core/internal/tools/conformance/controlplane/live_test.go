//go:build conformance

package controlplane

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

// packagedReleases returns 1.34 alone unless KGEN_RELEASES is "all", since each control plane is a download of its own.
func packagedReleases(t *testing.T) []catalog.Release {
	if !harness.Full() {
		return harness.Releases(t, 34)
	}
	return harness.Releases(t, slices.DeleteFunc(catalog.Releases(), func(r catalog.Release) bool { return !harness.Packaged(r) })...)
}

var (
	complaint = regexp.MustCompile(`(?m)^(?:Error: |error: |panic: |[EF]\d{4} [^\]]*\] (?:"command failed" err=)?)(.*)`)
	logLine   = regexp.MustCompile(`(?m)^([IW]\d{4} |Flag --|\s|Usage:|.* flags.*:$).*\n?`)
)

func ask(t *testing.T, r record) record {
	log, accepted, err := harness.ControlPlane(t.Context(), r.Release, r.Program, r.Args...)
	if err != nil {
		t.Errorf("no verdict on %v: %v", r, err)
	}
	if r.Refusal = ""; !accepted {
		reason := logLine.ReplaceAllString(log, "")
		if match := complaint.FindStringSubmatch(log); match != nil {
			reason = match[1]
		}
		reason = strings.Join(strings.Fields(reason), " ")
		r.Refusal = cmp.Or(reason[:min(len(reason), 120)], "no reason given")
	}
	return r
}

func askAll(t *testing.T, records []record) []record {
	return harness.InParallel(3, records, func(r record) record { return ask(t, r) })
}

// TestRealProgramsGiveTheRecordedVerdicts asks again about every record with KGEN_RELEASES=all, and about a few otherwise.
// With KGEN_UPDATE=1 too, it draws the corpus anew.
func TestRealProgramsGiveTheRecordedVerdicts(t *testing.T) {
	releases := packagedReleases(t)
	if os.Getenv("KGEN_UPDATE") != "" && harness.Full() {
		recordAll(t, releases)
		return
	}
	var sample []record
	for i, r := range loadRecords(t) {
		if slices.Contains(releases, r.Release) && (harness.Full() || i%8 == 0) {
			sample = append(sample, r)
		}
	}
	for i, got := range askAll(t, sample) {
		if (got.Refusal == "") != (sample[i].Refusal == "") {
			t.Errorf("recorded %v, and now %v", sample[i], got)
		}
	}
}

func recordAll(t *testing.T, releases []catalog.Release) {
	// The rules were corrected on the corpus of seed 1.
	const seed = 2
	var drawn []record
	for _, release := range releases {
		for i, program := range catalog.Components() {
			c := newCorpus(t, release, program, seed)
			for range []int{70, 45, 35}[i] {
				drawn = append(drawn, record{Release: release, Program: program, Args: c.draw(program)})
			}
		}
	}
	var text strings.Builder
	for _, r := range askAll(t, drawn) {
		text.WriteString(quoted(r) + "\n")
	}
	if err := os.WriteFile(recordsPath, []byte(text.String()), 0o644); err != nil {
		t.Fatal(err)
	}
}
