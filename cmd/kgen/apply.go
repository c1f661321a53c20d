package main

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kgen-project/kgen/cmd/kgen/internal/report"
	"github.com/kgen-project/kgen/core"
)

// An applyCommand writes as migrate --write does: under the same lock, and for the same undo.
type applyCommand struct{ migrateCommand }

func newApplyCommand(console *console) *cobra.Command {
	a := &applyCommand{migrateCommand{console: console, verb: core.Apply}}
	command := &cobra.Command{
		Use:   "apply [choices] --root DIR",
		Short: "Bring a node's files to the choices",
		Long: `Bring a node's files to the choices, and print the commands that make them take effect.

On a node that has a kubelet configuration, only the choices that you give count. A blank
machine gets the files of kgen generate, merged into those that it has. It restarts nothing.
kgen diff shows the changes first, and kgen undo takes them back.

Exit status: 0 for no error, 1 if the node has an error afterwards, 2 if nothing was written.`,
		Example: `  sudo kgen apply --root / --max-pods 200 --reserve gke --cpus 16 --memory 64Gi
  sudo kgen apply --root / -f choices.yaml`,
		RunE: func(_ *cobra.Command, paths []string) error { return a.run(paths) },
	}
	a.format = addFormatFlag(command)
	a.flags = addNodeFlags(command)
	return command
}

func (a *applyCommand) run(paths []string) error {
	if a.flags.root == "" {
		return errors.New("name the node with --root, such as --root / for this machine; kgen diff also takes loose files")
	}
	cluster, nodes, err := a.flags.read(paths)
	if err != nil {
		return err
	}
	choices, err := cluster.choicesToWrite(nodes[0])
	if err == nil {
		err = a.lock(nodes[0])
	}
	if err != nil {
		return err
	}
	defer a.writer.Close()
	answer := a.ask(nodes[0], choices)
	if answer.err != nil {
		return answer.err
	}
	if a.format.name == formatText {
		a.printEffects(answer)
	}
	if answer.Diff == "" {
		a.say("No file needs a change.")
	} else if err := a.writeInPlace(nodes[0], answer.Result); err != nil {
		return err
	}
	if a.format.name == formatJSON {
		err = a.result(answer.Result)
	} else if answer.Diff != "" {
		a.say("\nkgen restarted nothing, and kgen undo takes the changes back.")
		if answer.Commands != "" {
			a.say("To make them take effect, run as root on the node:\n")
			a.write([]byte("  " + strings.ReplaceAll(answer.Commands, "\n", "\n  ") + "\n"))
		}
	}
	var tally report.Tally
	tally.Add(answer.Findings...)
	return cmp.Or(err, verdict(tally, false))
}
