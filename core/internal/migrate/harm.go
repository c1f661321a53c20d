package migrate

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/proof"
	"github.com/kgen-project/kgen/core/internal/rules"
)

// The checks here keep a repair from harming a node that works.

// An addsError is the error that a repair would bring.
type addsError struct{ finding rules.Finding }

func (e addsError) Error() string {
	return "it would bring another error. " + e.finding.At.Mask(e.finding.Message+" "+e.finding.Fix)
}

// A riskError is a difference that waits for the rule's fixes to be asked for.
type riskError struct {
	difference proof.Difference
	risk       proof.Risk
}

func (e riskError) Error() string {
	return "it would change " + e.difference.String() + ", and so " + string(e.risk)
}

// addedErrors returns the errors of each rule that has more of them afterwards. Messages are not compared
// for that, since an edit shifts the line numbers and values in them.
func addedErrors(before, after []rules.Finding) []rules.Finding {
	type kind struct {
		rule     *rules.Rule
		severity rules.Severity
		fatal    bool
	}
	kindOf := func(finding rules.Finding) kind { return kind{finding.Rule, finding.Severity, finding.Fatal} }
	had, has, said := tally(before, kindOf), tally(after, kindOf), tally(before, sayingOf)
	var added []rules.Finding
	for _, finding := range after {
		if said[sayingOf(finding)]--; finding.Severity == rules.Error && has[kindOf(finding)] > had[kindOf(finding)] && said[sayingOf(finding)] < 0 {
			added = append(added, finding)
		}
	}
	return added
}

// followUp repairs the errors that a trial brings to light in the files that it edits, as in maxpods: "50".
// If any is left, the trial fails.
func (m *migrator) followUp(t trial) (trial, error) {
	const deepest = 4
	// A file that did not parse hid all of its errors.
	if slices.ContainsFunc(t.changes, func(change Change) bool { return m.isUnparsed(change.File) }) {
		return t, nil
	}
	for depth := 0; ; depth++ {
		added := addedErrors(m.findings(), t.findings)
		if len(added) == 0 {
			return t, nil
		}
		batch := batchOf(added, func(finding rules.Finding) bool { return m.isDue(finding) && m.staysInEditedFiles(t, finding.Edits) })
		if len(batch) == 0 || depth == deepest {
			return t, addsError{added[0]}
		}
		next, err := m.fix(t, batch)
		if err != nil {
			return t, addsError{batch[0]}
		}
		t = next
	}
}

func (m *migrator) staysInEditedFiles(t trial, ops []edit.Op) bool {
	for _, op := range ops {
		for _, target := range op.Targets() {
			if target.File == nil || m.fileIn(t.state, target.File.Outer().Name) == m.fileIn(m.state, target.File.Outer().Name) {
				return false
			}
		}
	}
	return true
}

// checkRisk holds back a proven repair that would open the kubelet, add a taint, put pods off the node or cut it off.
func (m *migrator) checkRisk(t trial, repaired rules.Finding) error {
	// A kubelet that does not start has no limits in force, so those that its files state take nothing away.
	wasStopped := repaired.Fatal || isAboutSyntax(m.node, repaired)
	for _, difference := range proof.Compare(m.settings, t.settings) {
		risk := difference.Risk()
		switch file := difference.NeededFile(); {
		case file == "" || m.node.Exists(file):
		case m.Facts.Live:
			return fmt.Errorf("the kubelet would then need %s, which does not exist", file)
		case m.node.IsRoot && path.IsAbs(file) && m.node.Exists(path.Dir(file)) && !wasStopped:
			// A copy of a node may have been made without its keys, so --fix can overrule this.
			risk = proof.NeedsMissingFile
		}
		switch {
		case risk == "" || m.isAskedFor(repaired.Rule):
		case risk == proof.RemovesPods && (wasStopped || m.endsDriverConflict(t, difference)):
		case risk == proof.CutsOff && wasStopped:
		default:
			return riskError{difference, risk}
		}
	}
	return nil
}

// endsDriverConflict reports whether a new cgroup driver is the one that the runtime or the host has needed all along.
func (m *migrator) endsDriverConflict(t trial, difference proof.Difference) bool {
	isConflict := func(finding rules.Finding) bool {
		return finding.Severity == rules.Error && strings.HasPrefix(finding.Rule.ID, "cgroup-driver-")
	}
	return difference.Name == "cgroupDriver" && slices.ContainsFunc(m.findings(), isConflict) && !slices.ContainsFunc(t.findings, isConflict)
}

// explainFindings says in each finding that is left why its fix was not applied, and lists the rules that --fix would add.
func (m *migrator) explainFindings() {
	for i := range m.Findings {
		finding := &m.Findings[i]
		reason, rule := m.leftOut[idOf(*finding)], finding.Rule.ID
		isRisky := errors.As(reason, new(riskError))
		switch {
		case isRisky:
			finding.Fix += " kgen left this edit out: " + reason.Error() + ". If that is what you want, add --fix " + rule + "."
		case reason != nil:
			finding.Fix += " kgen left this edit out: " + strings.TrimSuffix(reason.Error(), ".") + "."
		case finding.NeedsConsent && isOptional(*finding):
			finding.Fix += " Once you have decided, --fix " + rule + " makes the edit."
		case rule == "deprecated-flag" && m.whyKept[finding.At] != "":
			finding.Fix = "It stays a flag for now. " + m.whyKept[finding.At]
		}
		if (isRisky || reason == nil && isOptional(*finding)) && !slices.Contains(m.OptionalFixes, rule) {
			m.OptionalFixes = append(m.OptionalFixes, rule)
		}
	}
}
