package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kgen-project/kgen/cmd/kgen/internal/host"
	"github.com/kgen-project/kgen/core"
)

type generateCommand struct {
	*console
	choices             *choiceFlags
	format              *formatFlag
	folder, file        string
	tree, force, detect bool
}

func newGenerateCommand(console *console) *cobra.Command {
	g := &generateCommand{console: console}
	command := &cobra.Command{
		Use:   "generate [choices] [-o DIR [--tree] | --file NAME]",
		Short: "Write the files and the guide for a node",
		Example: `  kgen generate --kubernetes 1.37 --runtime containerd --init systemd --swap limited -o out
  kgen generate --init openrc --installer manual --file kubelet-config.yaml
  kgen generate --detect --reserve gke --set containerLogMaxSize=50Mi
  kgen generate -f node.yaml --from 1.33 --file migration-guide.md
  kgen generate -f cluster.yaml -o out`,
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(*cobra.Command, []string) error { return g.run() },
	}
	flags := command.Flags()
	flags.StringVarP(&g.folder, "output", "o", "", "write the files into `DIR`, all of them or none")
	flags.BoolVar(&g.tree, "tree", false, "with -o or --format tar, put each file at its path on the node")
	flags.BoolVar(&g.force, "force", false, "with -o, replace files that differ")
	flags.StringVar(&g.file, "file", "", "print only the file of this `NAME`, bare")
	flags.BoolVar(&g.detect, "detect", false, "take swap, cgroup version, init system, resolver and size from this machine")
	g.format = addFormatFlag(command, formatTar, formatShell)
	g.choices = addChoiceFlags(command)
	return command
}

func (g *generateCommand) run() error {
	if err := g.checkFlags(); err != nil {
		return err
	}
	detected, err := g.detected()
	if err != nil {
		return err
	}
	choices, err := g.choices.read(detected)
	if err != nil {
		return err
	}
	if choices.hasPools && choices.picked.Pool == "" && (g.format.name == formatShell || g.format.name == formatText && g.folder+g.file == "" || g.detect) {
		return errors.New("the file has pools; write a folder for each with -o DIR, or pick one with --pool or --node")
	}
	result, err := choices.Generate(choices.picked)
	if err != nil {
		return err
	}
	if g.file != "" {
		if result.Files, err = pickFile(result.Files, g.file); err != nil {
			return err
		}
	}
	if g.folder != "" {
		if err := g.writeFolder(g.folder, result.Files, g.tree, g.force); err != nil {
			return err
		}
	}
	return g.print(result)
}

func (g *generateCommand) checkFlags() error {
	switch packed := g.format.name == formatTar || g.format.name == formatShell; {
	case g.folder != "" && g.file != "":
		return errors.New("-o writes every file and --file prints one; use one of them")
	case g.folder != "" && packed:
		return fmt.Errorf("--format %s goes to standard output; redirect it to a file, without -o", g.format.name)
	case g.tree && g.folder == "" && g.format.name != formatTar:
		return errors.New("--tree needs -o DIR or --format tar")
	case g.format.name == formatTar && g.results.Terminal:
		return errors.New("an archive is not for a terminal; add '> node.tar'")
	}
	return nil
}

func (g *generateCommand) detected() (core.Choices, error) {
	if !g.detect {
		return nil, nil
	}
	if runtime.GOOS != "linux" {
		return nil, errors.New("--detect reads a Linux node, and this machine is not one; run it on the node, or give the choices")
	}
	facts := core.ProbeHost(os.DirFS("/"))
	g.say("Learned from this machine: %s.", host.Describe(facts))
	if facts.Init == "" {
		g.say("Neither systemd nor OpenRC is running here; --init decides.")
	}
	choices := host.Choices(facts)
	if family := host.Family(os.DirFS("/")); family != nil {
		g.say("Its operating system is of the family %s.", family[0])
		choices["os"] = family
	}
	return choices, nil
}

func pickFile(files []core.File, name string) ([]core.File, error) {
	var names []string
	for _, file := range files {
		if file.Name == name {
			return []core.File{file}, nil
		}
		names = append(names, file.Name)
	}
	return nil, fmt.Errorf("these choices give no file named %q.%s\nThe files are: %s", name, didYouMean(name, "", names), strings.Join(names, ", "))
}

func (g *generateCommand) print(result *core.Result) error {
	switch {
	case g.format.name == formatJSON:
		return g.result(result)
	case g.format.name == formatTar:
		g.write(core.Archive(result.Files, g.tree))
	case g.format.name == formatShell:
		g.write([]byte(core.ShellSnippet(result.Files)))
	case g.file != "":
		g.write([]byte(result.Files[0].Content))
	case g.folder == "":
		g.results.Bundle(result.Files)
	}
	if resources := result.Resources; resources != nil && g.file == "" && resources.CPU.Capacity > 0 && resources.Memory.Capacity > 0 {
		g.say("Allocatable: %dm of CPU, %dKi of memory.", resources.CPU.Allocatable, resources.Memory.Allocatable/1024)
	}
	_ = g.flush() // The writer keeps its error for the last flush.
	g.remarks.Findings(result.Findings)
	return nil
}
