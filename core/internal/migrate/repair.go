package migrate

import (
	"errors"
	"slices"

	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/rules"
)

// A findingKey tells what a finding is about, across edits and releases.
type findingKey struct{ file, text string }

func keyOf(finding rules.Finding) findingKey {
	line, _ := finding.At.Excerpt()
	if text := finding.At.Text(); text != "" && len(text) < len(line) {
		line = text
	}
	return findingKey{finding.At.Name(), line}
}

// A findingID names a finding in one state, and in the next ones for as long as edits do not move it.
type findingID struct {
	saying
	file  string
	start int
}

func idOf(finding rules.Finding) findingID {
	return findingID{sayingOf(finding), finding.At.Name(), finding.At.Start}
}

// findAlreadyUpgraded notes what is wrong under the old release and right under the new one.
// To repair that would be to undo what the person has already done for the upgrade.
func (m *migrator) findAlreadyUpgraded() {
	if m.From == m.To {
		return
	}
	old, oldErr := m.load(m.sources, m.From)
	target, targetErr := m.load(m.sources, m.To)
	if oldErr != nil || targetErr != nil {
		return
	}
	type place struct {
		file  string
		start int
	}
	lasting := map[place]bool{}
	for _, finding := range rules.Run(target) {
		if finding.Severity == rules.Error {
			lasting[place{finding.At.Name(), finding.At.Start}] = true
		}
	}
	m.alreadyUpgraded = map[findingKey]bool{}
	for _, finding := range rules.Run(old) {
		if finding.Severity == rules.Error && !lasting[place{finding.At.Name(), finding.At.Start}] {
			m.alreadyUpgraded[keyOf(finding)] = true
		}
	}
}

const ruleOverride = "flag-overrides-file"

func isAny(*node.Node, rules.Finding) bool { return true }

// isNotAboutOverride leaves a flag that beats the file to be moved there, which fixes it in one edit.
func isNotAboutOverride(_ *node.Node, finding rules.Finding) bool {
	return finding.Rule.ID != ruleOverride
}

func isAboutSyntax(n *node.Node, finding rules.Finding) bool {
	return slices.ContainsFunc(n.Faults, func(fault node.Fault) bool { return fault.Kind == node.BadSyntax && fault.At.File == finding.At.File })
}

// isUnparsed reports whether a file of the present state has a syntax error.
func (m *migrator) isUnparsed(name string) bool {
	return slices.ContainsFunc(m.node.Faults, func(fault node.Fault) bool { return fault.Kind == node.BadSyntax && fault.At.Name() == name })
}

// findings returns what the rules say about the present state.
func (m *migrator) findings() []rules.Finding {
	if m.checked != m.node {
		m.checked, m.found = m.node, rules.Run(m.node)
	}
	return m.found
}

// isOptional reports whether a finding has a fix that is applied only when its rule is asked for.
func isOptional(finding rules.Finding) bool {
	return len(finding.Edits) > 0 && (finding.NeedsConsent || finding.Severity != rules.Error && finding.ChangesBehaviour)
}

func (m *migrator) isAskedFor(rule *rules.Rule) bool {
	return m.onlyChoices || m.hop.Release == m.To && slices.Contains(m.Fix, rule.ID)
}

func (m *migrator) isDue(finding rules.Finding) bool {
	if finding.NeedsConsent && m.onlyChoices {
		return false
	}
	if isOptional(finding) {
		return m.isAskedFor(finding.Rule)
	}
	return len(finding.Edits) > 0 && (m.hop.Release == m.To || len(m.alreadyUpgraded) == 0 || !m.alreadyUpgraded[keyOf(finding)])
}

// repair applies the fixes of the worst rule that has any, and reports whether there were some.
func (m *migrator) repair(wanted func(*node.Node, rules.Finding) bool) bool {
	for m.work <= maxWork {
		batch := batchOf(m.findings(), func(finding rules.Finding) bool {
			return m.leftOut[idOf(finding)] == nil && m.isDue(finding) && wanted(m.node, finding)
		})
		if len(batch) == 0 {
			return false
		}
		if bisect(batch, m.tryRepairs) {
			return true
		}
	}
	return false
}

// maxLeftOut bounds the repairs of one rule that are tried alone and fail, since each try reads the whole node.
const maxLeftOut = 32

var errTooMany = errors.New("too many repairs of this rule had to be left out; fix those by hand, and run it again")

// batchOf returns the first finding that is wanted, and the others of its rule whose edits can be made with it.
// One by one, each would have the node read again, which takes time in the square of their number.
func batchOf(findings []rules.Finding, wanted func(rules.Finding) bool) []rules.Finding {
	var batch []rules.Finding
	var group edit.Group
	for _, finding := range findings {
		if (batch == nil || finding.Rule == batch[0].Rule && finding.Fatal == batch[0].Fatal) && wanted(finding) && group.Add(finding.Edits...) {
			batch = append(batch, finding)
		}
	}
	return batch
}

// bisect tries a batch, and then its halves, until one succeeds.
func bisect[T any](batch []T, try func([]T) bool) bool {
	half := len(batch) / 2
	return try(batch) || half > 0 && (bisect(batch[:half], try) || bisect(batch[half:], try))
}

// tryRepairs adopts the fixes of a batch if they are safe. For a batch of one, it keeps the reason why not.
func (m *migrator) tryRepairs(batch []rules.Finding) bool {
	if m.failures[batch[0].Rule] >= maxLeftOut {
		m.leftOut[idOf(batch[0])] = errTooMany
		return false
	}
	t, err := m.fix(trial{state: m.state, findings: m.findings()}, batch)
	if err == nil {
		t, err = m.followUp(t)
	}
	if err == nil {
		err = m.prove(&t.state)
	}
	if err == nil {
		err = m.checkRisk(t, batch[0])
	}
	if err == nil {
		err = m.adoptProven(t.state, t.changes...)
	}
	if err == nil {
		m.checked, m.found = t.node, t.findings
		for _, finding := range batch {
			m.hop.kernelCommands = guide.Lines(m.hop.kernelCommands, finding.Activate)
		}
	} else if len(batch) == 1 {
		m.leftOut[idOf(batch[0])] = err
		m.failures[batch[0].Rule]++
	}
	return err == nil
}

// A trial is a state that repairs would lead to.
type trial struct {
	state
	changes  []Change
	findings []rules.Finding
}

var errNoCure = errors.New("the finding would stay")

// fix returns the trial with some of its findings repaired.
func (m *migrator) fix(t trial, batch []rules.Finding) (trial, error) {
	var ops []edit.Op
	fixed := trial{changes: slices.Clone(t.changes)}
	for _, finding := range batch {
		ops = append(ops, finding.Edits...)
		fixed.changes = append(fixed.changes, m.describe(finding.Rule.ID, finding.At, summaryOf(finding), finding.Message))
	}
	var err error
	if fixed.state, err = m.after(t.state, ops...); err != nil {
		return t, err
	}
	fixed.findings = rules.Run(fixed.node)
	before, after := tally(t.findings, sayingOf), tally(fixed.findings, sayingOf)
	if slices.ContainsFunc(batch, func(finding rules.Finding) bool { return after[sayingOf(finding)] >= before[sayingOf(finding)] }) {
		return t, errNoCure
	}
	return fixed, nil
}

// summaryOf says what a finding's edits do. That is its fix, unless the fix offers a choice.
func summaryOf(finding rules.Finding) string {
	if finding.Rule.ID == ruleOverride {
		return "Remove the value that a flag overrides"
	}
	return finding.Fix
}

// A saying is what a finding says, wherever it stands.
type saying struct {
	rule    *rules.Rule
	message string
}

func sayingOf(finding rules.Finding) saying { return saying{finding.Rule, finding.Message} }

func tally[K comparable](findings []rules.Finding, keyOf func(rules.Finding) K) map[K]int {
	counts := map[K]int{}
	for _, finding := range findings {
		counts[keyOf(finding)]++
	}
	return counts
}
