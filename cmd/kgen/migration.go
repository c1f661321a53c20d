package main

import "strings"

func (m *migrateCommand) print(answer outcome) {
	m.sayWhatWasRead(answer)
	if answer.Diff != "" {
		m.results.Diff(answer.Diff)
		m.say("")
		m.remarks.Changes(answer.Changes)
		m.say("")
	}
	m.remarks.Findings(answer.locatedFindings())
	if len(answer.OptionalFixes) > 0 {
		m.say("These fixes change behaviour, so they wait to be asked for: --fix %s", strings.Join(answer.OptionalFixes, ","))
	}
}
