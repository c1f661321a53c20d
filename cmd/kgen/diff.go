package main

import (
	"github.com/spf13/cobra"

	"github.com/kgen-project/kgen/cmd/kgen/internal/report"
	"github.com/kgen-project/kgen/core"
)

type diffCommand struct{ migrateCommand }

func newDiffCommand(console *console) *cobra.Command {
	d := &diffCommand{migrateCommand{console: console, verb: core.Apply}}
	command := &cobra.Command{
		Use:   "diff [choices] (--root DIR | PATH... | -)",
		Short: "Show what apply would change",
		Long: `Show what kgen apply would change, and change nothing. Nodes are named as for kgen check.

Exit status: 0 if nothing would change, 1 if anything would, 2 for wrong usage, a refused
choice or a node that cannot be read.`,
		Example: `  sudo kgen diff --root / --swap limited
  kgen diff -f choices.yaml nodes/*`,
		RunE: func(_ *cobra.Command, paths []string) error { return d.run(paths) },
	}
	d.format = addFormatFlag(command)
	d.flags = addNodeFlags(command)
	return command
}

// A differingNode is one node of a fleet that would change.
type differingNode struct {
	Node    string        `json:"node"`
	Effects []core.Effect `json:"effects"`
	Changes []core.Change `json:"changes"`
	Diff    string        `json:"diff"`
}

func (d *diffCommand) run(paths []string) error {
	choices, nodes, err := d.flags.read(paths)
	if err != nil {
		return err
	}
	if nodes = withFleets(nodes); isFleet(nodes) {
		return d.compareFleet(nodes, choices)
	}
	answer := d.ask(nodes[0], choices)
	switch {
	case answer.err != nil:
		return answer.err
	case d.format.name == formatJSON:
		err = d.result(answer.Result)
	default:
		if d.printEffects(answer); answer.Diff == "" {
			d.say("No file needs a change.")
		}
		d.results.Diff(answer.Result)
	}
	if err == nil && answer.Diff != "" {
		return exitStatus(exitFindings)
	}
	return err
}

func (d *diffCommand) compareFleet(nodes []node, choices core.Choices) error {
	differing := []differingNode{}
	unreadable, err := d.askEach(core.Apply, nodes, choices, func(n node, answer outcome) {
		if d.sayWhatWasNotRead(answer); answer.Diff != "" {
			differing = append(differing, differingNode{n.name(), answer.Effects, answer.Changes, answer.Diff})
		}
	})
	if err != nil {
		return err
	}
	if d.format.name == formatJSON {
		err = d.json(map[string]any{"nodes": differing, "unreadable": unreadable})
	} else {
		for _, n := range differing {
			d.write([]byte(report.Visible(n.Node) + ":\n"))
			d.results.Changes(n.Changes)
			d.results.Effects(n.Effects)
		}
		d.say("%d of %s would change.", len(differing), report.Count(len(nodes), "node"))
	}
	if err != nil {
		return err
	}
	return fleetVerdict(unreadable, report.Tally{Errors: len(differing)}, false)
}
