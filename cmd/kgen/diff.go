package main

import (
	"github.com/spf13/cobra"

	"github.com/kgen-project/kgen/core"
)

type diffCommand struct {
	migrateCommand
	ignore []string
}

func newDiffCommand(console *console) *cobra.Command {
	d := &diffCommand{migrateCommand: migrateCommand{console: console, verb: core.Apply}}
	command := &cobra.Command{
		Use:   "diff [choices] (--root DIR | PATH... | -)",
		Short: "Show what apply would change, or which nodes have drifted",
		Long: `Compare nodes with the choices, and change nothing. Nodes are named as for kgen check.

For one node, show what kgen apply would change. For several, or against a file with pools,
compare their effective settings, and list the nodes that are in no pool or are missing.

Exit status: 0 if nothing differs, 1 if anything does, 2 for wrong usage, a refused
choice or a node that cannot be read.`,
		Example: `  sudo kgen diff --root / --swap limited
  kgen diff -f cluster.yaml nodes/* --ignore maxPods`,
		RunE: func(_ *cobra.Command, paths []string) error { return d.run(paths) },
	}
	command.Flags().StringSliceVar(&d.ignore, "ignore", nil, "let these `SETTINGS` differ, such as maxPods or evictionHard")
	d.format = addFormatFlag(command, formatSARIF, formatGitHub)
	d.flags = addNodeFlags(command)
	return command
}

func (d *diffCommand) run(paths []string) error {
	cluster, nodes, err := d.flags.read(paths)
	if err != nil {
		return err
	}
	nodes, isFleet, err := d.fleetOf(nodes, cluster)
	if err != nil {
		return err
	}
	isForCI := d.format.name == formatSARIF || d.format.name == formatGitHub
	if isFleet || isForCI || d.ignore != nil || cluster.HasDriftOptions() || cluster.hasPools && d.flags.root == "" {
		return d.findDrift(nodes, cluster, isFleet && d.flags.cluster.options.Selector == "")
	}
	choices, err := cluster.choicesToWrite(nodes[0])
	if err != nil {
		return err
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
