package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgen-project/kgen/cmd/kgen/internal/report"
	"github.com/kgen-project/kgen/core"
)

// printUsageWithChoices lists a command's own flags first, then the choices in their groups.
func printUsageWithChoices(command *cobra.Command) error {
	own := pflag.NewFlagSet("", pflag.ContinueOnError)
	own.SortFlags = false
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if _, isChoice := flag.Value.(choiceValue); !isChoice {
			own.AddFlag(flag)
		}
	})
	out := command.OutOrStdout()
	fmt.Fprintf(out, "Usage:\n  %s %s\n\nExamples:\n%s\n\nFlags:\n%s",
		command.Root().DisplayName(), command.Use, command.Example, own.FlagUsagesWrapped(report.LineWidth))

	group := ""
	for _, info := range describedChoices() {
		if info.Group != group {
			group = info.Group
			fmt.Fprintf(out, "\n%s choices:\n", group)
		}
		help := info.Help
		// For the other commands, what is not given is unknown.
		if command.Name() == "generate" && info.Default != "" && info.Kind != "switch" {
			help += " Default: " + info.Default + "."
		}
		fmt.Fprintf(out, "  %s\n        %s\n", strings.TrimSpace("--"+info.Name+" "+valuesOf(info)), report.Wrap(help, 8))
	}
	return nil
}

func valuesOf(info core.ChoiceInfo) string {
	var values []string
	for _, option := range info.Options {
		if option.Value != "" {
			values = append(values, option.Value)
		}
	}
	switch {
	case info.Kind == "switch":
		return ""
	case len(values) > 10: // Releases, newest first.
		return values[len(values)-1] + "..." + values[0]
	case len(values) > 0:
		return strings.Join(values, "|")
	case info.Example != "":
		return info.Example
	default:
		return info.Default
	}
}

func noArguments(command *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("%s takes flags only, and %q is not one\nRun '%[1]s --help' for the flags", command.CommandPath(), args[0])
	}
	return nil
}

func explainFlagError(command *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		command.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
		name := unknown.GetSpecifiedName()
		if shorthands := unknown.GetSpecifiedShortnames(); shorthands != "" {
			name = shorthands // A long flag typed with one dash.
		}
		err = fmt.Errorf("%w.%s", err, didYouMean(name, "--", names))
	}
	return fmt.Errorf("%w\nRun '%s --help' for the flags", err, command.CommandPath())
}

// didYouMean returns a sentence that offers the names close to a misspelt one, or nothing.
func didYouMean(typed, prefix string, names []string) string {
	// Cobra offers its matching only for commands.
	matcher := &cobra.Command{SuggestionsMinimumDistance: 2}
	for _, name := range names {
		matcher.AddCommand(&cobra.Command{Use: name, Run: func(*cobra.Command, []string) {}})
	}
	near := matcher.SuggestionsFor(typed)
	if len(typed) < 2 || len(near) == 0 {
		return ""
	}
	return " Did you mean " + prefix + strings.Join(near[:min(3, len(near))], " or "+prefix) + "?"
}
