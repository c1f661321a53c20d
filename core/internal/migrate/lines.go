package migrate

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/kgen-project/kgen/core/internal/source"
)

// givenLine returns the line of a file as it was given that a line of its edited form came from, or was put in at.
func (m *migrator) givenLine(edited *source.File, line int) int {
	given := m.given.files[edited.Name]
	if given == nil {
		return 0
	}
	if given == edited || line == 0 {
		return line
	}
	if m.origins.of != edited {
		m.origins = lineOrigins{of: edited, lines: traceLines(given.Text, edited.Text)}
	}
	return m.origins.lines[min(line, len(m.origins.lines))-1]
}

// lineOrigins keeps the last answer of traceLines, since a batch of changes asks about one file many times.
type lineOrigins struct {
	of    *source.File
	lines []int
}

// traceLines returns the old line of each line of an edited text.
func traceLines(old, edited string) []int {
	var lines []int
	at, oldLine, last := 0, 1, max(strings.Count(old, "\n"), 1)
	keep := func(count int) {
		for range count {
			lines, oldLine = append(lines, oldLine), oldLine+1
		}
	}
	for _, change := range udiff.Lines(old, edited) {
		keep(strings.Count(old[at:change.Start], "\n"))
		removed := strings.Count(old[change.Start:change.End], "\n")
		for i := range strings.Count(change.New, "\n") {
			lines = append(lines, min(oldLine+min(i, max(removed-1, 0)), last))
		}
		at, oldLine = change.End, oldLine+removed
	}
	keep(strings.Count(old[at:], "\n") + 1)
	return lines
}
