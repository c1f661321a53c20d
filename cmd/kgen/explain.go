package main

import (
	"github.com/spf13/cobra"

	"github.com/kgen-project/kgen/cmd/kgen/internal/fleet"
	"github.com/kgen-project/kgen/cmd/kgen/internal/report"
	"github.com/kgen-project/kgen/core"
)

type explainCommand struct {
	*console
	flags  *nodeFlags
	format *formatFlag
}

func newExplainCommand(console *console) *cobra.Command {
	e := &explainCommand{console: console}
	command := &cobra.Command{
		Use:   "explain [choices] (--root DIR | PATH... | -)",
		Short: "Show each setting that the kubelet will use, and where it comes from",
		Long: `Show each setting that the kubelet will use, the source that won and those it beat.
For several nodes, show the settings on which they differ.

Exit status: as for check.`,
		Example: `  sudo kgen explain --root /
  kgen explain --kubernetes 1.34 config.yaml kubeadm-flags.env
  kgen explain nodes/*.json`,
		RunE: func(_ *cobra.Command, paths []string) error { return e.run(paths) },
	}
	e.format = addFormatFlag(command)
	e.flags = addNodeFlags(command)
	return command
}

func (e *explainCommand) run(paths []string) error {
	choices, nodes, err := e.flags.read(paths)
	if err != nil {
		return err
	}
	if nodes = withFleets(nodes); isFleet(nodes) {
		return e.compare(nodes, choices)
	}
	answer := explain.ask(nodes[0], choices)
	if answer.err != nil {
		return answer.err
	}
	var tally report.Tally
	tally.Add(answer.Findings...)
	if e.format.name == formatJSON {
		if err := e.result(answer.Result); err != nil {
			return err
		}
	} else {
		e.sayWhatWasRead(answer)
		e.results.Settings(answer.Origins)
		e.sayWhatWasNotRead(answer)
		e.pointToCheck(tally)
	}
	return verdict(tally, false)
}

func (e *explainCommand) pointToCheck(tally report.Tally) {
	if tally.Errors > 0 {
		e.say("\nThe files have %s, so a kubelet may not run with these settings. Run kgen check on them.", report.Count(tally.Errors, "error"))
	}
}

func (e *explainCommand) compare(nodes []node, choices core.Choices) error {
	var comparison fleet.Comparison
	var tally report.Tally
	names := []string{}
	failures, err := e.askEach(explain, nodes, choices, func(n node, answer outcome) {
		names = append(names, n.name())
		comparison.Add(n.name(), answer.Origins)
		e.sayWhatWasNotRead(answer)
		tally.Add(answer.Findings...)
	})
	if err != nil {
		return err
	}
	differences := comparison.Differences()
	if e.format.name == formatJSON {
		err = e.json(map[string]any{"choices": choices, "nodes": names, "differences": differences, "unreadable": failures})
	} else {
		e.results.Differences(differences)
		e.say("Compared %s: they differ on %s.%s", report.Count(len(names), "node"), report.Count(len(differences), "setting"), unreadableNote(failures))
		e.pointToCheck(tally)
	}
	if err != nil {
		return err
	}
	return fleetVerdict(failures, tally, false)
}
