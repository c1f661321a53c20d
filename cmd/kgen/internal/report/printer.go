// Package report prints results for people, and in the formats that CI systems read.
package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kgen-project/kgen/core"
)

// A Printer writes text for a person. Out keeps any error until it is flushed.
type Printer struct {
	Out    io.Writer
	Colour bool
	// Terminal is true if a person reads Out as it is written.
	Terminal bool
}

// A style is a terminal's code for a colour or weight.
type style string

const (
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// paint also makes text safe to show: users' files may hold a terminal's control codes.
func (p Printer) paint(s style, text string) string {
	if !p.Colour || text == "" {
		return Visible(text)
	}
	return "\x1b[" + string(s) + "m" + Visible(text) + "\x1b[0m"
}

func (p Printer) printf(format string, args ...any) { fmt.Fprintf(p.Out, format, args...) }

func severityStyle(severity core.Severity) style {
	switch severity {
	case core.Error:
		return bold + ";" + red
	case core.Warning:
		return bold + ";" + yellow
	default:
		return bold + ";" + cyan
	}
}

// Visible keeps a text on one line, and writes each character that a terminal would obey as an escape. Tabs stay.
func Visible(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, isUnsafe) {
		return text
	}
	var shown strings.Builder
	for _, r := range text {
		if isUnsafe(r) {
			shown.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

func isUnsafe(r rune) bool {
	return r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// VisibleLines is [Visible] for a text of several lines.
func VisibleLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Visible(line)
	}
	return strings.Join(lines, "\n")
}

// Count writes "1 node" or "2 nodes".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

func place(file string, line int) string {
	if line == 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

// SomeOf names the first few of many.
func SomeOf(names []string) string {
	const shown = 4
	if len(names) <= shown+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// LineWidth is the width that prose is wrapped to.
const LineWidth = 100

// Wrap breaks text into lines that follow a margin of the given width. Indented lines are code, and stay.
func Wrap(text string, margin int) string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		for margin+len(line) > LineWidth && !strings.HasPrefix(line, " ") {
			cut := strings.LastIndexByte(line[:LineWidth-margin], ' ')
			if cut < 0 {
				break
			}
			lines, line = append(lines, line[:cut]), line[cut+1:]
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n"+strings.Repeat(" ", margin))
}

// Table prints rows in aligned columns, under a heading.
func (p Printer) Table(heading []string, rows [][]string) {
	const widest = 64 // One long value should not push every row apart.
	rows = append([][]string{heading}, rows...)
	widths := make([]int, len(heading))
	for _, row := range rows {
		for i, cell := range row {
			if width := utf8.RuneCountInString(Visible(cell)); width <= widest {
				widths[i] = max(widths[i], width)
			}
		}
	}
	for i, row := range rows {
		var line strings.Builder
		for column, cell := range row {
			fmt.Fprintf(&line, "%-*s  ", widths[column], Visible(cell))
		}
		text := strings.TrimRight(line.String(), " ")
		if i == 0 {
			text = p.paint(bold, text)
		}
		p.printf("%s\n", text)
	}
}
