package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgen-project/kgen/core"
)

var describedChoices = sync.OnceValue(core.ListChoices)

// choiceFlags are a flag for each of the core's choices, and the two other places that choices come from.
type choiceFlags struct {
	given core.Choices
	file  string
	link  string
}

func addChoiceFlags(command *cobra.Command) *choiceFlags {
	choices := &choiceFlags{given: core.Choices{}}
	// Describing the choices is start-up work, which only a command that is named needs.
	if !slices.Contains(os.Args, command.Name()) {
		return choices
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVarP(&choices.file, "choices", "f", "", "read choices from a YAML `FILE`; flags override it")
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

// read returns the choices from base, the file, the link and the flags, each overriding those before.
func (c *choiceFlags) read(base core.Choices) (core.Choices, error) {
	layers := []core.Choices{base}
	if c.file != "" {
		content, err := readInput(c.file)
		if err != nil {
			return nil, err
		}
		fromFile, err := parseChoiceFile(c.file, content)
		if err != nil {
			return nil, err
		}
		layers = append(layers, fromFile)
	}
	if c.link != "" {
		fromLink, unread := core.ParseLink(c.link)
		if len(unread) > 0 {
			return nil, fmt.Errorf("cannot read all of the link: %w", unread[0])
		}
		if len(fromLink) == 0 {
			return nil, errors.New("the link holds no choices; quote it, so that the shell keeps the part after #")
		}
		layers = append(layers, fromLink)
	}
	return overlay(append(layers, c.given)), nil
}

func overlay(layers []core.Choices) core.Choices {
	merged := core.Choices{}
	for _, layer := range layers {
		for name, values := range layer {
			if slices.ContainsFunc(describedChoices(), func(info core.ChoiceInfo) bool { return info.Name == name && info.Kind == "list" }) {
				// Each key is a choice of its own, so only one that is given again is overridden.
				kept := slices.DeleteFunc(merged[name], func(earlier string) bool {
					return slices.ContainsFunc(values, func(later string) bool { return fieldOf(later) == fieldOf(earlier) })
				})
				values = append(kept, values...)
			}
			merged[name] = values
		}
	}
	return merged
}

func fieldOf(assignment string) string {
	field, _, _ := strings.Cut(assignment, "=")
	return strings.TrimSpace(field)
}

// chosen returns a choice's value, or "".
func chosen(choices core.Choices, name string) string {
	if values := choices[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}
