package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgen-project/kgen/core"
)

var describedChoices = sync.OnceValue(core.ListChoices)

// choiceFlags are a flag for each of the core's choices, and the two other places that choices come from.
type choiceFlags struct {
	given core.Choices
	files []string
	link  string
	// pool and node pick one of a file's members.
	pool, node string
}

func addChoiceFlags(command *cobra.Command) *choiceFlags {
	choices := &choiceFlags{given: core.Choices{}}
	// Describing the choices is start-up work, which only a command that is named needs.
	if !slices.Contains(os.Args, command.Name()) {
		return choices
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringArrayVarP(&choices.files, "choices", "f", nil, "read choices from a YAML `FILE`; a later file overrides it, and flags override all")
	flags.StringVar(&choices.pool, "pool", "", "take the choices of the file's pool of this `NAME`")
	flags.StringVar(&choices.node, "node", "", "take the choices of the file's node of this `NAME`")
	flags.StringVar(&choices.link, "link", "", "read choices from a page's `LINK`; flags override it")
	for _, info := range describedChoices() {
		flag := flags.VarPF(choiceValue{choices.given, info.Name, info.Kind}, info.Name, "", info.Help)
		if info.Kind == "switch" {
			flag.NoOptDefVal = "true"
		}
		var values []string
		for _, option := range info.Options {
			if option.Value != "" {
				values = append(values, cobra.CompletionWithDesc(option.Value, option.Help))
			}
		}
		complete(command, info.Name, values)
	}
	command.SetUsageFunc(printUsageWithChoices)
	return choices
}

// A choiceValue only collects text: the core reads it, and words any refusal.
type choiceValue struct {
	into       core.Choices
	name, kind string
}

var _ pflag.Value = choiceValue{}

func (v choiceValue) String() string { return "" }
func (v choiceValue) Type() string   { return v.kind }

func (v choiceValue) Set(text string) error {
	if v.kind != "list" {
		delete(v.into, v.name)
	}
	v.into[v.name] = append(v.into[v.name], text)
	return nil
}

// read returns the choices from detected, the files, the link and the flags, each overriding those before.
func (c *choiceFlags) read(detected core.Choices) (*selection, error) {
	var files []core.Input
	for _, name := range c.files {
		content, err := readInput(name)
		if err != nil {
			return nil, err
		}
		files = append(files, core.Input{Name: name, Content: content})
	}
	fromLink, unread := core.ParseLink(c.link)
	if len(unread) > 0 {
		return nil, fmt.Errorf("cannot read all of the link: %w", unread[0])
	}
	if c.link != "" && len(fromLink) == 0 {
		return nil, errors.New("the link holds no choices; quote it, so that the shell keeps the part after #")
	}
	cluster, err := core.ReadCluster(files, detected, fromLink, c.given)
	if err != nil {
		return nil, err
	}
	return newSelection(cluster, c.pool, c.node)
}

// chosen returns a choice's value, or "".
func chosen(choices core.Choices, name string) string {
	if values := choices[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}
