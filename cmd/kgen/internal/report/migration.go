package report

import (
	"github.com/kgen-project/kgen/cmd/kgen/internal/fleet"
	"github.com/kgen-project/kgen/core"
)

// Actions lists what a migration leaves to a person.
func (p Printer) Actions(actions []core.Change) {
	for _, action := range actions {
		lead := leadAt(action.File, action.Line)
		p.printf("%s%s %s. %s\n  %s\n\n", p.paint(bold, lead), p.paint(severityStyle(core.Warning), "to do:"), Visible(action.Summary),
			p.paint(faint, "["+action.Rule+", "+action.Release+"]"), Visible(action.Reason))
	}
}

// Effects prints the settings that a migration changes, those that its edits change first. New settings are only counted.
func (p Printer) Effects(effects []core.Effect) {
	var edited, defaults [][]string
	added := 0
	for _, effect := range effects {
		row := []string{effect.Setting, valueText(effect.Before), valueText(effect.After), effect.Cause}
		switch {
		case effect.Cause != "default":
			edited = append(edited, row)
		case effect.Before != nil:
			defaults = append(defaults, row)
		default:
			added++
		}
	}
	if rows := append(edited, defaults...); len(rows) > 0 {
		p.Table([]string{"SETTING", "BEFORE", "AFTER", "CAUSE"}, rows)
	} else {
		p.printf("No effective setting changes.\n")
	}
	if added > 0 {
		p.printf("The guide lists %s that the old release did not have.\n", Count(added, "default"))
	}
	p.printf("\n")
}

// valueText writes a setting's value as JSON, or "unset".
func valueText(value any) string {
	if value == nil {
		return "unset"
	}
	return fleet.Encode(value)
}
