package main

import (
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
	fmt.Fprintf(out, "Usage:\n  kgen %s\n\nExamples:\n%s\n\nFlags:\n%s", command.Use, command.Example, own.FlagUsagesWrapped(report.LineWidth))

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
