package core

import (
	"github.com/kgen-project/kgen/core/internal/guide"
)

// A Block is one piece of a guide.
type Block struct {
	// Kind is "heading", "paragraph", "note", "list", "code" or "table".
	Kind string `json:"kind"`
	// Level is a heading's, from 1.
	Level int `json:"level,omitempty"`
	// Text is that of a heading, a paragraph or a note.
	Text []Span `json:"text,omitempty"`
	// Code is shown as it is. Its Language is "sh" for commands.
	Code     string `json:"code,omitempty"`
	Language string `json:"language,omitempty"`
	// Items are a list's, and Rows a table's, its head first.
	Items [][]Span   `json:"items,omitempty"`
	Rows  [][][]Span `json:"rows,omitempty"`
}

// A Span is a run of plain text in one style.
type Span struct {
	Text   string `json:"text"`
	Code   bool   `json:"code,omitempty"`
	Strong bool   `json:"strong,omitempty"`
	// Link is the address that the text leads to.
	Link string `json:"link,omitempty"`
}

// addGuide adds a guide to a result: as blocks, and as the last file.
func (r *Result) addGuide(g guide.Guide) {
	blocks := g.Blocks()
	r.Files = append(r.Files, File{Name: guide.Name, Content: blocks.Markdown(), Note: "The steps that apply these files, with tests and a rollback."})
	spans := func(text string) []Span {
		return convert(guide.Spans(text), func(span guide.Span) Span { return Span(span) })
	}
	r.Guide = convert(blocks, func(b guide.Block) Block {
		if b.Kind == guide.Listing {
			return Block{Kind: string(b.Kind), Code: b.Text, Language: b.Language}
		}
		return Block{
			Kind: string(b.Kind), Level: b.Level, Text: spans(b.Text), Items: convert(b.Items, spans),
			Rows: convert(b.Rows, func(row []string) [][]Span { return convert(row, spans) }),
		}
	})
}

func convert[From, To any](items []From, to func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = to(item)
	}
	return converted
}
