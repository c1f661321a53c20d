package main

import (
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core"
)

func isError(finding core.Finding) bool { return finding.Severity == core.Error }

// printEffects leads with what a person must do, and then says what the edits do.
func (m *migrateCommand) printEffects(answer outcome) {
	m.sayWhatWasRead(answer)
	m.remarks.Findings(slices.DeleteFunc(answer.locatedFindings(), func(f core.Finding) bool { return !isError(f) && !isUnread(f) }))
	m.remarks.Actions(answer.Actions)
	if answer.Diff != "" || len(answer.Effects) > 0 {
		m.remarks.Effects(answer.Effects)
	}
}

func isUnread(finding core.Finding) bool { return finding.Rule == "input-skipped" }

// print shows a migration, with its warnings.
func (m *migrateCommand) print(answer outcome) {
	if m.printEffects(answer); answer.Diff != "" {
		m.results.Diff(answer.Result)
		m.say("")
		m.remarks.Changes(answer.Changes)
		m.say("")
	}
	m.remarks.Findings(slices.DeleteFunc(answer.locatedFindings(), func(f core.Finding) bool { return isError(f) || isUnread(f) }))
	if len(answer.OptionalFixes) > 0 {
		m.say("These fixes change behaviour, so they wait to be asked for: --fix %s", strings.Join(answer.OptionalFixes, ","))
	}
}
