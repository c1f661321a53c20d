package main

import (
	"maps"
	"slices"
	"strings"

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
For several nodes, show the settings on which they differ. With --format choices, write
the file of choices that describes them. With -f and no node, show which layer set each choice.

Exit status: as for check.`,
		Example: `  sudo kgen explain --root /
  kgen explain --kubernetes 1.34 config.yaml kubeadm-flags.env
  kgen explain nodes/*.json
  kgen explain --format choices nodes/* > cluster.yaml
  kgen explain -f cluster.yaml --node gpu-1`,
		RunE: func(_ *cobra.Command, paths []string) error { return e.run(paths) },
	}
	e.format = addFormatFlag(command, formatChoices)
	e.flags = addNodeFlags(command)
	return command
}

func (e *explainCommand) run(paths []string) error {
	if live, err := e.flags.cluster.wanted(""); err == nil && !live && len(paths) == 0 && e.flags.root == "" &&
		len(e.flags.choices.files) > 0 && e.format.name != formatChoices {
		return e.explainChoices()
	}
	choices, nodes, err := e.flags.read(paths)
	if err != nil {
		return err
	}
	nodes, isFleet, err := e.fleetOf(nodes, choices)
	switch {
	case err != nil:
		return err
	case e.format.name == formatChoices:
		return e.writeChoices(nodes, choices)
	case isFleet:
		return e.compare(nodes, choices)
	}
	answer := choices.ask(explain, nodes[0])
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
		var unread unreadList
		unread.add(answer)
		e.sayWhatWasNotRead(unread)
		e.pointToCheck(tally)
	}
	return verdict(tally, false)
}

func (e *explainCommand) pointToCheck(tally report.Tally) {
	if tally.Errors > 0 {
		e.say("\nThe files have %s, so a kubelet may not run with these settings. Run kgen check on them.", report.Count(tally.Errors, "error"))
	}
}

func (e *explainCommand) compare(nodes []node, choices *selection) error {
	var comparison fleet.Comparison
	var tally report.Tally
	var unread unreadList
	names := []string{}
	failures, err := e.askEach(nodes, choices, func(n node) outcome { return choices.ask(explain, n) }, func(n node, answer outcome) {
		names = append(names, n.name())
		comparison.Add(n.name(), answer.Origins)
		unread.add(answer)
		tally.Add(answer.Findings...)
	})
	if err != nil {
		return err
	}
	e.sayWhatWasNotRead(unread)
	differences := comparison.Differences()
	if e.format.name == formatJSON {
		err = e.json(map[string]any{"choices": choices.Stated(choices.picked), "nodes": names, "differences": differences, "unreadable": failures})
	} else {
		natural := slices.DeleteFunc(slices.Sorted(maps.Keys(differences)), func(path string) bool { return !core.DiffersByNature(path) })
		maps.DeleteFunc(differences, func(path string, _ []fleet.Variant) bool { return core.DiffersByNature(path) })
		if e.results.Differences(differences); len(natural) > 0 {
			e.say("Left out, since they differ by nature: %s. --format json has them.", strings.Join(natural, ", "))
		}
		e.say("Compared %s: they differ on %s.%s", report.Count(len(names), "node"), report.Count(len(differences), "setting"), unreadableNote(failures))
		e.pointToCheck(tally)
	}
	if err != nil {
		return err
	}
	return fleetVerdict(failures, tally, false)
}
