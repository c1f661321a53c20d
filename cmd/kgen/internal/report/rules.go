package report

import (
	"maps"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core"
)

// Rules lists the rules, a line each.
func (p Printer) Rules(rules []core.Rule) {
	var rows [][]string
	for _, rule := range rules {
		rows = append(rows, []string{rule.ID, string(rule.Severity), rule.Title})
	}
	p.Table([]string{"RULE", "SEVERITY", "TITLE"}, rows)
}

// Rule prints all that is known about one rule.
func (p Printer) Rule(rule core.Rule) {
	p.printf("%s (%s)\n%s\n", p.paint(bold, rule.ID), p.paint(severityStyle(rule.Severity), string(rule.Severity)), rule.Title)
	for _, part := range [][2]string{{"Why", rule.Why}, {"What you may see", rule.Log}, {"Fix", rule.Fix}, {"Source", rule.Source}} {
		if part[1] != "" {
			p.printf("\n%s\n  %s\n", p.paint(bold, part[0]), Wrap(part[1], 2))
		}
	}
	p.example("Broken", rule.Broken)
	p.example("Fixed", rule.Fixed)
}

func (p Printer) example(title string, example core.Example) {
	if len(example.Files) == 0 {
		return
	}
	var flags []string
	for _, name := range slices.Sorted(maps.Keys(example.Choices)) {
		for _, value := range example.Choices[name] {
			flags = append(flags, "--"+name+"="+value)
		}
	}
	p.printf("\n%s %s\n", p.paint(bold, title), p.paint(faint, strings.Join(flags, " ")))
	for _, file := range example.Files {
		p.printf("  %s\n", p.paint(cyan, file.Path))
		for line := range strings.Lines(file.Content) {
			p.printf("    %s\n", Visible(strings.TrimRight(line, "\r\n")))
		}
	}
}
