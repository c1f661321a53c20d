package main

import (
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core"
)

func isError(finding core.Finding) bool { return finding.Severity == core.Error }

// printChanges leads with what a person must do, and then says what the edits do.
func (m *migrateCommand) printChanges(answer outcome) {
	m.sayWhatWasRead(answer)
	m.remarks.Findings(slices.DeleteFunc(answer.locatedFindings(), func(f core.Finding) bool { return !isError(f) && !isUnread(f) }))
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
}

func isUnread(finding core.Finding) bool { return finding.Rule == "input-skipped" }

// print adds a migration's warnings.
func (m *migrateCommand) print(answer outcome) {
	m.printChanges(answer)
	m.remarks.Findings(slices.DeleteFunc(answer.locatedFindings(), func(f core.Finding) bool { return isError(f) || isUnread(f) }))
	if len(answer.OptionalFixes) > 0 {
		m.say("These fixes change behaviour, so they wait to be asked for: --fix %s", strings.Join(answer.OptionalFixes, ","))
	}
}
