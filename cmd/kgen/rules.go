package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kgen-project/kgen/core"
)

// commandRules are those that a command reports by itself, and not the core's check.
var commandRules = []core.Rule{interruptedWrite, settingDrifted, nodeInNoPool, nodeMissing}

func newRulesCommand(console *console) *cobra.Command {
	command := &cobra.Command{
		Use:               "rules [ID]",
		Short:             "List what check looks for, or explain one rule",
		Example:           "  kgen rules\n  kgen rules cgroup-driver-mismatch",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeRules,
	}
	format := addFormatFlag(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		rules := core.Rules()
		if len(args) == 1 {
			rule, err := findRule(append(rules, commandRules...), args[0])
			if err != nil {
				return err
			}
			rules = []core.Rule{rule}
		}
		switch {
		case format.name == formatJSON:
			return console.json(map[string]any{"rules": rules})
		case len(args) == 1:
			console.results.Rule(rules[0])
		default:
			console.results.Rules(rules)
		}
		return nil
	}
	return command
}

func findRule(rules []core.Rule, id string) (core.Rule, error) {
	byID := map[string]core.Rule{}
	for _, rule := range rules {
		byID[rule.ID] = rule
	}
	rule, found := byID[strings.ToLower(id)]
	if !found {
		return rule, fmt.Errorf("there is no rule %q.%s\nRun 'kgen rules' for the list", id, didYouMean(id, "", slices.Sorted(maps.Keys(byID))))
	}
	return rule, nil
}

func completeRules(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var ids []cobra.Completion
	for _, rule := range core.Rules() {
		ids = append(ids, cobra.CompletionWithDesc(rule.ID, rule.Title))
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}
