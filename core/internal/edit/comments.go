package edit

import (
	"strings"

	"github.com/kgen-project/kgen/core/internal/tree"
)

// commentsIn returns the comments between two offsets: each "#" outside keys and scalars starts one.
func commentsIn(doc *tree.Doc, start, end int) []string {
	text := lines(doc.Span.File.Text[:end])
	if !strings.Contains(string(text[start:]), "#") {
		return nil
	}
	taken := mask{start, make([]bool, end-start)}
	taken.addScalars(doc.Root)
	for _, statement := range doc.Statements {
		for _, key := range statement.Keys {
			taken.add(key.Start, key.End)
		}
	}
	var comments []string
	for at := start; at < end; at++ {
		if text[at] == '#' && !taken.bytes[at-start] {
			comments = append(comments, string(text[at:text.end(at)]))
			at = text.end(at)
		}
	}
	return comments
}

// A mask marks bytes of a text, from an offset on.
type mask struct {
	start int
	bytes []bool
}

func (m mask) add(start, end int) {
	for at := max(start-m.start, 0); at < min(end-m.start, len(m.bytes)); at++ {
		m.bytes[at] = true
	}
}

func (m mask) addScalars(node *tree.Node) {
	switch {
	case node == nil || node.Alias:
	case node.Kind == tree.String && strings.IndexAny(node.Span.Text(), "|>") == 0:
		// The first line of a block scalar may end in a comment.
		m.add(lines(node.Span.File.Text).end(node.Span.Start), node.Span.End)
	case node.Kind == tree.String:
		m.add(node.Span.Start, node.Span.End)
	default:
		for _, item := range node.Items {
			m.addScalars(item)
		}
		for _, entry := range node.Entries {
			m.add(entry.KeySpan.Start, entry.KeySpan.End)
			m.addScalars(entry.Value)
		}
	}
}
