package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kgen-project/kgen/cmd/kgen/internal/filetx"
	"github.com/kgen-project/kgen/cmd/kgen/internal/report"
	"github.com/kgen-project/kgen/core"
)

type migrateCommand struct {
	*console
	flags          *nodeFlags
	format         *formatFlag
	folder         string
	inPlace, force bool
	fix            []string
	// verb is core.Migrate, or core.Apply when apply or diff embeds the command.
	verb question
	// writer holds the node's lock, with --write.
	writer *filetx.Writer
}

func newMigrateCommand(console *console) *cobra.Command {
	m := &migrateCommand{console: console, verb: core.Migrate}
	command := &cobra.Command{
		Use:   "migrate [choices] (--root DIR | PATH... | -) [-o DIR | --write]",
		Short: "Edit a node's own files for a new release, with a guide for that node",
		Long: `Edit a node's own files for a new release, with a guide for that node.

--from is the release that the node runs now, and the other choices describe it afterwards.
With the same release on both sides, it repairs and tidies. It prints a diff, and changes
nothing without --write.

Exit status: 0 for no error, 1 for an error that a person must decide on, 2 for wrong usage.`,
		Example: `  sudo kgen migrate --root / --from 1.34 --kubernetes 1.35
  sudo kgen migrate --root / --from 1.34 --kubernetes 1.35 --write
  kgen migrate --root copy-of-node --from 1.23 --kubernetes 1.37 --runtime containerd -o out
  kgen migrate --from 1.30 --kubernetes 1.37 kubeadm.yaml`,
		RunE: func(_ *cobra.Command, paths []string) error { return m.run(paths) },
	}
	flags := command.Flags()
	flags.StringVarP(&m.folder, "output", "o", "", "write every file, changed or not, and the guide into `DIR`")
	flags.BoolVar(&m.inPlace, "write", false, "edit the files where they are, and keep backups")
	flags.BoolVar(&m.force, "force", false, "with --write, go more than one minor; with -o, replace files that differ")
	flags.StringSliceVar(&m.fix, "fix", nil, "also apply this `RULE`'s fix, although it changes behaviour; repeatable")
	_ = command.RegisterFlagCompletionFunc("fix", completeRules) // The flag exists.
	m.format = addFormatFlag(command)
	m.flags = addNodeFlags(command)
	return command
}

func (m *migrateCommand) run(paths []string) error {
	cluster, nodes, err := m.flags.read(paths)
	switch {
	case err != nil:
		return err
	case len(nodes) > 1 || len(sortIntoNodes(nodes[0].settled().files)) > 1:
		return errors.New("migrate takes one node at a time, and each folder or /configz dump is a node")
	case m.inPlace && m.folder != "":
		return errors.New("--write edits the files where they are and -o writes copies; use one of them")
	case m.inPlace && slices.ContainsFunc(paths, isArchive):
		return errors.New("--write cannot edit an archive; use -o DIR, or run kgen on the node")
	case m.inPlace && slices.Contains(paths, "-"):
		return errors.New("--write cannot edit standard input; name the file, or use -o DIR")
	}
	choices, err := cluster.choicesToWrite(nodes[0])
	if err != nil {
		return err
	}
	if m.inPlace {
		if err := m.lock(nodes[0]); err != nil {
			return err
		}
		defer m.writer.Close()
	}
	target := nodes[0].settled()
	answer := m.ask(target, choices)
	if answer.err != nil {
		return answer.err
	}

	if m.format.name == formatText {
		m.print(answer)
	}
	if err := m.save(target, answer.Result); err != nil {
		return err
	}
	var tally report.Tally
	tally.Add(answer.Findings...)
	if m.format.name == formatText {
		m.say("%s from %s to %s. Left: %s.", report.Count(len(answer.Changes), "change"), chosen(answer.Choices, "from"), chosen(answer.Choices, "kubernetes"), tally)
	} else if err := m.result(answer.Result); err != nil {
		return err
	}
	return verdict(tally, false)
}

func (m *migrateCommand) ask(target node, choices core.Choices) outcome {
	return question(func(request core.Request) (*core.Result, error) { return m.migrate(target, request) }).ask(target, choices)
}

// migrate names loose files by their base names, which are their names in the output too.
func (m *migrateCommand) migrate(target node, request core.Request) (*core.Result, error) {
	request.Fix = m.fix
	if m.writer != nil && request.Root != nil {
		root, err := realRoot(target.folder)
		if err != nil {
			return nil, err
		}
		request.Root = watchedRoot{root, m.writer}
	}
	paths := map[string]string{}
	for i, input := range request.Inputs {
		name := filepath.Base(input.Name)
		if name == "-" {
			name = "stdin"
		}
		if other, taken := paths[name]; taken {
			return nil, fmt.Errorf("%s and %s have the same name, so one would overwrite the other; use --root, or rename one", other, input.Name)
		}
		paths[name], request.Inputs[i].Name = input.Name, name
	}
	return m.verb(request)
}

func (m *migrateCommand) save(target node, result *core.Result) error {
	switch {
	case m.inPlace:
		if err := checkOneHop(result.Choices); err != nil && !m.force {
			return err
		}
		return m.writeInPlace(target, result)
	case m.folder != "":
		kept := slices.DeleteFunc(slices.Clone(result.Files), func(file core.File) bool { return file.Apply == "remove" })
		for i, file := range kept {
			kept[i].Private = file.Private || file.Apply != "" && target.isPrivate(cmp.Or(file.RenamedFrom, file.Name))
		}
		return m.writeFolder(m.folder, kept, false, m.force)
	case m.format.name == formatText:
		m.say("Nothing was written. -o DIR writes the files and the guide; --write edits the files in place.")
	}
	return nil
}
