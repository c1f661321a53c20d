// Package guide writes migration-guide.md: ordered steps, each with commands, a test and a way back.
//
// Every command is POSIX sh that BusyBox runs, and none calls exit, since people paste them.
// A block holds commands for one machine. What needs the internet has a block of its own.
package guide

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Name is the guide's file name.
const Name = "migration-guide.md"

// A Guide is a document of parts. Its texts are Markdown.
type Guide struct {
	Title, Intro string
	Parts        []Part
}

// A Part is a run of steps with one aim.
type Part struct {
	Title, Intro string
	Steps        []Step
	// Body is for a part that is only to be read, and so has no steps.
	Body string
}

// A Step is one thing to do. A step without a title does not apply, and is left out.
type Step struct {
	Title string
	// Do says what to do, Verify how to tell that it worked, and Back how to undo it.
	Do, Verify, Back string
}

// Markdown returns the guide with its steps numbered. A part without steps or a body is left out.
func (g Guide) Markdown() string {
	blocks := []string{"# " + g.Title, g.Intro}
	number := 0
	for _, part := range g.Parts {
		heading := Join("## "+part.Title, part.Intro)
		blocks = append(blocks, If(part.Body != "", Join(heading, part.Body)))
		for _, step := range part.Steps {
			if step.Title == "" {
				continue
			}
			number++
			blocks = append(blocks, heading, fmt.Sprintf("### %d. %s", number, step.Title), step.Do,
				labelled("**Verify**", step.Verify), labelled("**Way back**", step.Back))
			heading = ""
		}
	}
	return Join(blocks...) + "\n"
}

func labelled(label, text string) string {
	switch {
	case text == "":
		return ""
	case strings.HasPrefix(text, "```"):
		return Join(label, text)
	}
	return label + ": " + text
}

func joined(separator string, texts []string) string {
	kept := make([]string, 0, len(texts))
	for _, text := range texts {
		if text != "" {
			kept = append(kept, text)
		}
	}
	return strings.Join(kept, separator)
}

// Join puts blank lines between blocks, and leaves out empty ones.
func Join(blocks ...string) string { return joined("\n\n", blocks) }

// Lines puts each text that is not empty on its own line.
func Lines(texts ...string) string { return joined("\n", texts) }

// Sentences puts spaces between the texts that are not empty.
func Sentences(texts ...string) string { return joined(" ", texts) }

// If returns the text where a condition holds, and otherwise nothing.
func If(condition bool, text string) string {
	if !condition {
		return ""
	}
	return text
}

// Sh returns commands as a block, or nothing if there are none.
func Sh(commands ...string) string { return Fence("sh", Lines(commands...)) }

// Test returns commands as a block that prints "ok" if they all succeed, and otherwise fails.
// A line that is indented, or is else or fi, continues the command before it.
func Test(commands ...string) string {
	lines := strings.Split(Lines(commands...), "\n")
	for i, next := range lines[1:] {
		if !strings.HasPrefix(next, " ") && next != "else" && next != "fi" {
			lines[i] += " &&"
		}
	}
	return Sh(Lines(lines...) + " && echo ok")
}

// Fence returns a code block that no content can end early, or nothing for no content.
func Fence(language, content string) string {
	if content == "" {
		return ""
	}
	fence := ticks("```", content)
	return fence + language + "\n" + strings.TrimSuffix(content, "\n") + "\n" + fence
}

// Code returns text as inline code.
func Code(text string) string {
	text = oneLine(text)
	mark := ticks("`", text)
	if mark != "`" {
		text = " " + text + " "
	}
	return mark + text + mark
}

// Codes returns texts as inline code, with commas between.
func Codes(texts []string) string {
	codes := make([]string, len(texts))
	for i, text := range texts {
		codes[i] = Code(text)
	}
	return strings.Join(codes, ", ")
}

// oneLine returns a text without line ends, and with escapes for what a terminal would act on when it shows the guide.
func oneLine(text string) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(text, "\n", " ") {
		if r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// ticks lengthens a run of backticks until the text has none as long.
func ticks(mark, text string) string {
	for strings.Contains(text, mark) {
		mark += "`"
	}
	return mark
}

// Escape returns text that Markdown shows as it is, on one line.
func Escape(text string) string {
	var out strings.Builder
	for _, r := range oneLine(text) {
		if strings.ContainsRune("\\`*_[]<>|#&~", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// Bullets returns a list of the items that are not empty.
func Bullets(items ...string) string {
	text := joined("\n- ", items)
	return If(text != "", "- "+text)
}

// Cell returns text for a table: as code, unless it holds the mark that ends a cell.
func Cell(text string) string {
	if strings.Contains(text, "|") {
		return Escape(text)
	}
	return Code(text)
}

// Table returns a table whose first row is its head. A cell must hold no bare "|".
func Table(rows ...[]string) string {
	var lines []string
	for i, row := range rows {
		lines = append(lines, "| "+strings.Join(row, " | ")+" |")
		if i == 0 {
			lines = append(lines, strings.Repeat("|---", len(row))+"|")
		}
	}
	return Lines(lines...)
}
