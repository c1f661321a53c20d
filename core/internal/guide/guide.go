// Package guide writes migration-guide.md: ordered steps, each with commands, a test and a rollback.
//
// Every command is POSIX sh that BusyBox runs, and none calls exit, since people paste them.
// A block holds commands for one machine.
package guide

import (
	"slices"
	"strconv"
)

// Name is the guide's file name.
const Name = "migration-guide.md"

// A Guide is a document of parts.
type Guide struct {
	Title string
	Intro Blocks
	Parts []Part
}

// A Part is a run of steps with one aim. Without steps or a body, it is left out.
type Part struct {
	Title string
	Intro Blocks
	Steps []Step
	// Body is for a part that has no steps.
	Body Blocks
}

// A Step is one thing to do. A step without a title does not apply, and is left out.
type Step struct {
	Title string
	// Do says what to do, Verify how to tell that it worked, and Rollback how to undo it.
	Do, Verify, Rollback Blocks
}

// Blocks returns the guide with its steps numbered.
func (g Guide) Blocks() Blocks {
	all, number := []Blocks{heading(1, g.Title), g.Intro}, 0
	for _, part := range g.Parts {
		steps := slices.DeleteFunc(slices.Clone(part.Steps), func(step Step) bool { return step.Title == "" })
		if len(steps)+len(part.Body) > 0 {
			all = append(all, heading(2, part.Title), part.Intro, part.Body)
		}
		for _, step := range steps {
			number++
			all = append(all, heading(3, strconv.Itoa(number)+". "+step.Title), step.Blocks())
		}
	}
	return Join(all...)
}

// Blocks returns the step without its title.
func (s Step) Blocks() Blocks {
	return Join(s.Do, labelled("**Verify**", s.Verify), labelled("**Rollback**", s.Rollback))
}

func labelled(label string, blocks Blocks) Blocks {
	if len(blocks) > 0 && blocks[0].Kind == Paragraph {
		return Join(P(label+": "+blocks[0].Text), blocks[1:])
	}
	return If(len(blocks) > 0, Join(P(label), blocks))
}
