package report

import (
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/cmd/kgen/internal/fleet"
	"github.com/kgen-project/kgen/core"
)

// Findings prints one node's findings. A minor one gets only its headline.
func (p Printer) Findings(findings []core.Finding) {
	hasMinor := false
	for _, finding := range findings {
		if p.headline(leadAt(finding.File, finding.Line), finding); finding.IsMinor {
			hasMinor = true
		} else {
			p.details(finding)
		}
	}
	if hasMinor {
		p.printf("  %s\n\n", p.paint(faint, "kgen rules ID says what to do about a finding in brackets."))
	}
}

// LikelyCause repeats the finding that best explains a failure, if there is one, so that it is the last thing on the screen.
func (p Printer) LikelyCause(findings []core.Finding) {
	for _, finding := range findings {
		if finding.IsLikelyCause {
			p.printf("%s %s%s\n", p.paint(bold, "Likely cause:"), Visible(leadAt(finding.File, finding.Line)), Visible(finding.Message))
		}
	}
}

// leadAt returns the "file:line: " that starts a line, or "" if there is no file.
func leadAt(file string, line int) string {
	if file == "" {
		return ""
	}
	return place(file, line) + ": "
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
	p.printf("%s %s\n", p.paint(faint, strings.Repeat(" ", max(2, 6-len(number)))+number+" |"), Visible(around(at.Source, at.Column)))
}

// around cuts a long line, such as one of flags, to the part at a column.
func around(line string, column int) string {
	const width = 180
	text := []rune(line)
	if len(text) <= width {
		return line
	}
	start := max(0, min(column-1, len(text)-width))
	end := min(len(text), start+width)
	return map[bool]string{true: "..."}[start > 0] + string(text[start:end]) + map[bool]string{true: "..."}[end < len(text)]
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
