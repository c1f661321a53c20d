package migrate

import (
	"fmt"
	"slices"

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

// findWhatIsAhead notes what is wrong under the old release and right under the new one.
// To repair that would be to undo what the person has already done for the upgrade.
func (m *migrator) findWhatIsAhead() {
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
	m.ahead = map[findingKey]bool{}
	for _, finding := range rules.Run(old) {
		if finding.Severity == rules.Error && !lasting[place{finding.At.Name(), finding.At.Start}] {
			m.ahead[keyOf(finding)] = true
		}
	}
}

func isAny(*node.Node, rules.Finding) bool { return true }

// isNotAboutOverride leaves a flag that beats the file to be moved there, which settles it in one edit.
func isNotAboutOverride(_ *node.Node, finding rules.Finding) bool {
	return finding.Rule.ID != "flag-overrides-file"
}

func isAboutSyntax(n *node.Node, finding rules.Finding) bool {
	return slices.ContainsFunc(n.Faults, func(fault node.Fault) bool { return fault.Kind == node.BadSyntax && fault.At.File == finding.At.File })
}

// findings returns what the rules say about the present state.
func (m *migrator) findings() []rules.Finding {
	if m.checked != m.node {
		m.checked, m.found = m.node, rules.Run(m.node)
	}
	return m.found
}

// IsOptional reports whether a finding has a fix that is applied only when its rule is asked for.
func IsOptional(finding rules.Finding) bool {
	return len(finding.Edits) > 0 && finding.Severity != rules.Error && finding.ChangesBehaviour
}

func (m *migrator) isDue(finding rules.Finding) bool {
	arrived := m.hop.Release == m.To
	if IsOptional(finding) {
		return arrived && slices.Contains(m.Fix, finding.Rule.ID)
	}
	return len(finding.Edits) > 0 && (arrived || !m.ahead[keyOf(finding)])
}

// repair applies the fix of the worst finding that has one, and reports whether it found any.
func (m *migrator) repair(wanted func(*node.Node, rules.Finding) bool) bool {
	findings := m.findings()
	for _, finding := range findings {
		if !m.isDue(finding) || !wanted(m.node, finding) {
			continue
		}
		attempt := fmt.Sprint(keyOf(finding), finding.Message)
		if m.refused[attempt] {
			continue
		}
		next, err := m.after(m.state, finding.Edits...)
		if err == nil {
			left := rules.Run(next.node)
			change := m.describe(finding.Rule.ID, finding.At, finding.Fix, finding.Message)
			if countLike(left, finding) < countLike(findings, finding) && m.adopt(next, change) {
				m.checked, m.found = next.node, left
				return true
			}
		}
		m.refused[attempt] = true
	}
	return false
}

func countLike(findings []rules.Finding, like rules.Finding) (count int) {
	for _, finding := range findings {
		if finding.Rule == like.Rule && finding.Message == like.Message {
			count++
		}
	}
	return count
}
