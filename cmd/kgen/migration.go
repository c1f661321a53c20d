package main

import (
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core"
)

// print leads with what a person must do, and then says what the migration does.
func (m *migrateCommand) print(answer outcome) {
	m.sayWhatWasRead(answer)
	findings := answer.locatedFindings()
	isError := func(finding core.Finding) bool { return finding.Severity == core.Error }
	m.remarks.Findings(slices.DeleteFunc(slices.Clone(findings), func(finding core.Finding) bool { return !isError(finding) }))
	m.remarks.Actions(answer.Actions)
	if answer.Diff != "" || len(answer.Effects) > 0 {
		m.remarks.Effects(answer.Effects)
	}
	if answer.Diff != "" {
		m.results.Diff(answer.Result)
		m.say("")
		m.remarks.Changes(answer.Changes)
		m.say("")
	}
	m.remarks.Findings(slices.DeleteFunc(findings, isError))
	if len(answer.OptionalFixes) > 0 {
		m.say("These fixes change behaviour, so they wait to be asked for: --fix %s", strings.Join(answer.OptionalFixes, ","))
	}
}
