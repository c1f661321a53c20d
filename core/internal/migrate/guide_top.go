package migrate

import (
	"fmt"
	"slices"

	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/rules"
)

// The guide's top says what a person must do, and then what the migration does to the node.

func (m *Migration) intro() guide.Blocks {
	hasEdits, upgrades, owner := len(m.Changes()) > 0, len(m.Hops) > 1, m.owner()
	_, isRoleShown := m.role()
	if m.Node.Setup != nil {
		return guide.Join(guide.P(m.summary()), guide.P(guide.If(m.isOnNode() && (hasEdits || upgrades), onTheNode),
			guide.If(upgrades && !owner.SkipsMinors, guide.OneMinorAtATime), guide.If(hasEdits, asRead)))
	}
	if owner != nil {
		warning := fmt.Sprintf("**%s %s, so an edit on the node will be overwritten.** Your own settings belong in %s.", owner.Name, owner.Undoes, owner.Source)
		return guide.Join(guide.P(m.summary()), guide.P(warning), guide.P(guide.If(len(m.Hops[0].files) > 0, onTheNode), guide.If(hasEdits, asRead)))
	}
	return guide.Join(guide.P(m.summary()),
		guide.If(hasEdits && upgrades, guide.P("**The migrated files are for "+m.To.String()+": do not put them under an older kubelet.**",
			"Each part below lists the edits that belong to its release, and has the command that makes just those.")),
		guide.If(upgrades && !isRoleShown, guide.P("Nothing in the files marks a control plane, so the steps are for a worker.",
			"For a control-plane node's, add `--role control-plane`.")),
		guide.If(hasEdits || upgrades, guide.P(onTheNode, "Do one node at a time.", guide.If(upgrades, guide.OneMinorAtATime), asRead)))
}

const (
	onTheNode = "Run the commands as root on the node, unless a step says otherwise. Set `NODE` to the Node's name wherever you run `kubectl`."
	asRead    = "Line numbers are those of the files as they were read."
)

func (m *Migration) summary() string {
	changes, given, changed := len(m.Changes()), 0, 0
	for _, file := range m.Files {
		if file.Before != nil {
			given++
		}
		if file.Changed() {
			changed++
		}
	}
	var unread []string
	for _, note := range m.Hops[len(m.Hops)-1].notes {
		if note.Rule == ruleUnread && !slices.Contains(unread, note.File) {
			unread = append(unread, note.File)
		}
	}
	read := "kgen read " + count(given, "file") + "."
	failed := guide.If(unread != nil, "**"+guide.Codes(unread)+" could not be migrated.**")
	switch {
	case changes > 0:
		return guide.Sentences(read, "It has", count(changes, "change"), "for", count(changed, "file")+".", failed)
	case unread != nil || slices.ContainsFunc(m.decisions().Steps, func(step guide.Step) bool { return step.Title != "" }):
		return guide.Sentences(read, failed, "It has no edit that it can make alone.")
	}
	return "The files that kgen read need no change for " + m.To.String() + "."
}

// decisions lists the errors that kgen would have had to guess at, and all else that no edit can do.
func (m *Migration) decisions() guide.Part {
	part := guide.Part{Title: "Decide these first"}
	for _, finding := range m.Findings {
		if finding.Severity == rules.Error {
			part.Intro = guide.P("These errors are left, since only you know what was meant. Their lines are those of the migrated files.")
			part.Steps = append(part.Steps, guide.Step{
				Title: prose(finding.Rule.Title),
				Do: guide.Join(guide.P(place(finding.At.Name(), finding.At.Line()), prose(finding.At.Mask(finding.Message))),
					guide.P("Your options:", prose(finding.At.Mask(finding.Fix)), guide.Code("kgen rules "+finding.Rule.ID), "says more.")),
			})
		}
	}
	var notes []string
	for _, hop := range m.Hops {
		for _, note := range hop.notes {
			notes = append(notes, guide.Sentences(guide.If(len(m.Hops) > 1, "For "+hop.Release.String()+":"), changeText(note)))
		}
	}
	part.Steps = append(part.Steps, guide.Step{Title: guide.If(notes != nil, "See to what kgen cannot edit"), Do: guide.Bullets(notes...)})
	return part
}

func (m *Migration) effects() guide.Part {
	show := func(value any) string {
		if value == nil {
			return "unset"
		}
		return guide.Cell(edit.Inline(value))
	}
	var edited, defaults [][]string
	var added []string
	for _, effect := range m.Effects {
		row := []string{guide.Cell(effect.Setting), show(effect.Before), show(effect.After), effect.Cause}
		switch {
		case effect.isNewDefault():
			added = append(added, effect.Setting)
		case effect.Cause == CauseDefault:
			defaults = append(defaults, row)
		default:
			edited = append(edited, row)
		}
	}
	part := guide.Part{Title: "What changes for the node"}
	if rows := slices.Concat(edited, defaults); len(rows) > 0 {
		part.Body = guide.Table(append([][]string{{"Setting", "Before", "After", "Cause"}}, rows...)...)
	} else if len(m.Changes()) > 0 {
		part.Body = guide.P("The edits change no effective setting" + guide.If(len(m.Hops[0].before.node.ControlPlane) > 0, " of the kubelet or the runtime") + ".")
	}
	part.Body = guide.Join(part.Body, guide.P(guide.If(added != nil, "New settings, at their defaults: "+guide.Codes(added)+".")))
	return part
}
