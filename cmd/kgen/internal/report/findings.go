package report

import (
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/cmd/kgen/internal/fleet"
	"github.com/kgen-project/kgen/core"
)

// Findings prints one node's findings.
func (p Printer) Findings(findings []core.Finding) {
	for _, finding := range findings {
		lead := ""
		if finding.File != "" {
			lead = place(finding.File, finding.Line) + ": "
		}
		p.headline(lead, finding)
		p.details(finding)
	}
}

// Groups prints a fleet's findings, each once, with the first node's lines as the example.
func (p Printer) Groups(groups []fleet.Group) {
	for _, group := range groups {
		p.headline(Count(len(group.Nodes), "node")+": ", group.Finding)
		p.printf("  %s %s\n", p.paint(faint, "on"), Visible(SomeOf(group.Nodes)))
		if group.File != "" {
			p.printf("  %s %s\n", p.paint(faint, "at"), Visible(place(group.File, group.Line)))
		}
		p.details(group.Finding)
	}
}

// headline stays on one line, for grep and for editors that jump to file:line.
func (p Printer) headline(lead string, finding core.Finding) {
	p.printf("%s%s %s %s\n", p.paint(bold, lead), p.paint(severityStyle(finding.Severity), string(finding.Severity)+":"),
		Visible(finding.Message), p.paint(faint, "["+finding.Rule+"]"))
}

func (p Printer) details(finding core.Finding) {
	p.sourceLine(finding.Location)
	for _, related := range finding.Related {
		p.printf("  %s %s: %s\n", p.paint(faint, "see"), Visible(place(related.File, related.Line)), Visible(related.Message))
		p.sourceLine(related.Location)
	}
	if finding.Fix != "" {
		p.printf("  %s %s\n", p.paint(green, "fix:"), Visible(finding.Fix))
	}
	p.printf("\n")
}

func (p Printer) sourceLine(at core.Location) {
	if strings.TrimSpace(at.Source) == "" {
		return
	}
	number := strconv.Itoa(at.Line)
	p.printf("%s %s\n", p.paint(faint, strings.Repeat(" ", max(2, 6-len(number)))+number+" |"), Visible(at.Source))
}

// A Tally counts findings by severity.
type Tally struct {
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
	Notes    int `json:"notes"`
}

// Add counts more findings.
func (t *Tally) Add(findings ...core.Finding) {
	for _, finding := range findings {
		switch finding.Severity {
		case core.Error:
			t.Errors++
		case core.Warning:
			t.Warnings++
		default:
			t.Notes++
		}
	}
}

func (t Tally) String() string {
	return Count(t.Errors, "error") + ", " + Count(t.Warnings, "warning") + ", " + Count(t.Notes, "note")
}
