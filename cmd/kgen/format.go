package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// The output formats.
const (
	formatText    = "text"
	formatJSON    = "json"
	formatSARIF   = "sarif"
	formatGitHub  = "github"
	formatTar     = "tar"
	formatShell   = "shell"
	formatChoices = "choices"
)

// A formatFlag is --format, limited to what its command can print.
type formatFlag struct {
	name    string
	allowed []string
}

func addFormatFlag(command *cobra.Command, more ...string) *formatFlag {
	format := &formatFlag{name: formatText, allowed: append([]string{formatText, formatJSON}, more...)}
	command.Flags().Var(format, "format", "output: "+strings.Join(format.allowed, ", "))
	complete(command, "format", format.allowed)
	return format
}

func (f *formatFlag) String() string { return f.name }
func (f *formatFlag) Type() string   { return "FORMAT" }

func (f *formatFlag) Set(value string) error {
	name := strings.ToLower(value)
	if !slices.Contains(f.allowed, name) {
		return fmt.Errorf("the formats are %s.%s", strings.Join(f.allowed, ", "), didYouMean(name, "", f.allowed))
	}
	f.name = name
	return nil
}

func complete(command *cobra.Command, flag string, values []string) {
	// This fails only for a flag that does not exist, which the completion test would show.
	_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveKeepOrder))
}
