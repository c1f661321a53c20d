package guide

import (
	"github.com/kgen-project/kgen/core/internal/desired"
)

// Tasks returns a step for each thing that the choices need at a stage. The lead says where its commands run.
func (b Bundle) Tasks(stage desired.Stage, lead string) (steps []Step) {
	for _, task := range b.Node.Tasks {
		if task.Stage == stage {
			steps = append(steps, Step{
				Title: task.Title, Do: Join(P(task.Text, If(task.Commands != "", lead)), Sh(task.Commands)),
				Verify: If(task.Verify != "", Test(task.Verify)), Rollback: Sh(task.Rollback),
			})
		}
	}
	return steps
}

// undoTasks returns the commands that roll back what the tasks did to the host.
func (b Bundle) undoTasks() (commands string) {
	for _, task := range b.Node.Tasks {
		commands = Lines(task.Rollback, commands)
	}
	return commands
}

func (b Bundle) assumeChoices() (assumptions []Assumption) {
	for _, test := range b.Node.Tests {
		assumptions = append(assumptions, Assumption{Name: test.Name, Command: test.Command, Advice: test.Advice})
	}
	return assumptions
}
