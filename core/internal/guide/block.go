package guide

import (
	"slices"
	"strings"
)

// Kind is what a block is.
type Kind string

// The kinds of block.
const (
	Heading   Kind = "heading"
	Paragraph Kind = "paragraph"
	Note      Kind = "note"
	List      Kind = "list"
	Listing   Kind = "code"
	Grid      Kind = "table"
)

// A Block is one piece of a guide. Outside a listing, its texts may have the markup that [Spans] reads.
type Block struct {
	Kind           Kind
	Level          int
	Text, Language string
	Items          []string
	// Rows start with the table's head.
	Rows [][]string
}

// Blocks are in reading order. Each function that makes one returns none for empty content.
type Blocks []Block

// Join puts blocks one after another.
func Join(parts ...Blocks) Blocks { return slices.Concat(parts...) }

// If returns a value where a condition holds, and otherwise an empty one.
func If[T any](condition bool, value T) (none T) {
	if condition {
		return value
	}
	return none
}

func withoutEmpty(texts []string) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" })
}

// Lines puts each text that is not empty on its own line.
func Lines(texts ...string) string { return strings.Join(withoutEmpty(texts), "\n") }

// Sentences puts spaces between the texts that are not empty.
func Sentences(texts ...string) string { return strings.Join(withoutEmpty(texts), " ") }

// All returns commands of which each runs only if the one before succeeded.
func All(commands ...string) string { return strings.Join(withoutEmpty(commands), " &&\n") }

func heading(level int, text string) Blocks { return Blocks{{Kind: Heading, Level: level, Text: text}} }

// P returns a paragraph.
func P(sentences ...string) Blocks {
	text := Sentences(sentences...)
	return If(text != "", Blocks{{Kind: Paragraph, Text: text}})
}

// Caution returns a paragraph that stands out.
func Caution(text string) Blocks { return If(text != "", Blocks{{Kind: Note, Text: text}}) }

// Bullets returns a list of the items that are not empty.
func Bullets(items ...string) Blocks {
	items = withoutEmpty(items)
	return If(len(items) > 0, Blocks{{Kind: List, Items: items}})
}

// Table returns a table whose first row is its head. A cell must hold no bare "|".
func Table(rows ...[]string) Blocks { return Blocks{{Kind: Grid, Rows: rows}} }

// Fence returns text that is shown as it is.
func Fence(language, content string) Blocks {
	return If(content != "", Blocks{{Kind: Listing, Language: language, Text: strings.TrimSuffix(content, "\n") + "\n"}})
}

// Sh returns commands to run.
func Sh(commands ...string) Blocks { return Fence("sh", Lines(commands...)) }

// Test returns commands that print "ok" if they all succeed, and otherwise fail.
func Test(commands ...string) Blocks { return Sh(All(commands...) + " && echo ok") }

// commands returns the content of the blocks that [Sh] made.
func (blocks Blocks) commands() string {
	var commands []string
	for _, block := range blocks {
		commands = append(commands, If(block.Language == "sh", strings.TrimSuffix(block.Text, "\n")))
	}
	return Lines(commands...)
}

// Markdown returns the blocks as a file.
func (blocks Blocks) Markdown() string {
	var out strings.Builder
	for i, b := range blocks {
		out.WriteString(If(i > 0, "\n"))
		switch b.Kind {
		case Listing:
			fence := ticks("```", b.Text)
			out.WriteString(fence + b.Language + "\n" + b.Text + fence + "\n")
		case List:
			out.WriteString("- " + strings.Join(b.Items, "\n- ") + "\n")
		case Grid:
			for i, row := range b.Rows {
				out.WriteString("| " + strings.Join(row, " | ") + " |\n" + If(i == 0, strings.Repeat("|---", len(row))+"|\n"))
			}
		default:
			out.WriteString(Sentences(strings.Repeat("#", b.Level), If(b.Kind == Note, ">"), b.Text) + "\n")
		}
	}
	return out.String()
}
