package edit

import (
	"cmp"
	"strings"

	"github.com/kgen-project/kgen/core/internal/tree"
)

// The functions here lay out changes to block YAML, and to anything in brackets or braces.

// step returns the file's own step of indentation.
func (d *document) step() string {
	if d.Format == tree.JSON && hasChildren(d.Root) {
		return cmp.Or(d.text.indent(member{d.Root, 0}.start()), "  ")
	}
	_, m := find(d.Root, func(m member) bool {
		value := m.value()
		return m.parent.Kind == tree.Map && len(value.Entries) > 0 && !value.Inline && !value.Alias && !value.Entries[0].Merged
	})
	if m.parent == nil {
		return "  "
	}
	return strings.Repeat(" ", max(1, len(d.text.column(member{m.value(), 0}.start()))-len(d.text.column(m.start()))))
}

// keepingComments returns a splice, after one that puts the comments which it removes above its line.
func (d *document) keepingComments(s splice) []splice {
	return []splice{d.text.above(s.start, d.text.indent(s.start), commentsIn(d.Doc, s.start, s.end)), s}
}

// removeLines removes the lines from one offset through another, except for their comments.
func (d *document) removeLines(start, end int) splice {
	from, to := d.text.start(start), min(d.text.next(end), d.Span.End)
	kept := d.text.join(d.text.indent(start), commentsIn(d.Doc, from, to))
	if !strings.HasSuffix(string(d.text[:to]), "\n") {
		// The last line has no line end, and so it stays.
		if kept == "" && from > d.Span.Start {
			from = d.text.end(d.text.start(from - 1))
		}
		kept = strings.TrimSuffix(kept, d.text.eol())
	}
	return splice{from, to, kept}
}

func (d *document) replaceRoot(value *tree.Node) []splice {
	texts := blockLines(value, "  ")
	if d.Root == nil {
		return []splice{d.atEnd(texts)}
	}
	if d.Format == tree.JSON {
		texts = jsonLines(value, "  ")
	}
	return d.keepingComments(splice{d.Root.Span.Start, d.Root.Span.End, d.continued(d.text.indent(d.Root.Span.Start), texts)})
}

// continued joins lines, of which the first goes on where the text stands.
func (d *document) continued(indent string, texts []string) string {
	return strings.TrimSuffix(strings.TrimPrefix(d.text.join(indent, texts), indent), d.text.eol())
}

// bracketed returns a value for a place in brackets or braces, on the line that holds an offset.
func (d *document) bracketed(value *tree.Node, at int) string {
	if d.Format == tree.JSON && strings.Contains(d.Root.Span.Text(), "\n") {
		return d.continued(d.text.indent(at), jsonLines(value, d.step()))
	}
	return inlineText(value, d.Format)
}

func (d *document) replaceValue(m member, value *tree.Node) []splice {
	old := m.value()
	s := splice{start: old.Span.Start, end: old.Span.End}
	block := d.Format == tree.YAML && !m.parent.Inline
	wasBlock, keepsBrackets := hasChildren(old) && !old.Inline && !old.Alias, hasChildren(old) && old.Inline
	switch {
	case block && m.parent.Kind == tree.Map && (wasBlock || hasChildren(value) && !keepsBrackets):
		return d.replaceBlock(m, value)
	case value.Kind == tree.String:
		s.text = requote(old.Span.Text(), value.Text(), scalarText(value, d.Format))
	case block && m.parent.Kind == tree.List && !old.Inline:
		s.text = d.continued(d.text.column(s.start), blockLines(value, d.step()))
	default:
		s.text = d.bracketed(value, m.start())
	}
	if s.start == s.end {
		s.text = " " + s.text
	}
	return d.keepingComments(s)
}

// replaceBlock writes all that follows a key's colon anew. A comment on the key's line stays there.
func (d *document) replaceBlock(m member, value *tree.Node) []splice {
	entry, indent := m.parent.Entries[m.index], d.text.column(m.start())
	start := min(d.text.skip(entry.KeySpan.End)+1, len(d.text))
	end, lineEnd := d.text.end(max(m.end(), start)), d.text.end(start)
	texts := blockLines(nest([]string{"k"}, value), d.step())
	texts[0] = strings.TrimPrefix(texts[0], "k:")
	for _, comment := range commentsIn(d.Doc, start, lineEnd) {
		texts[0] += " " + comment
	}
	comments := indented(d.step(), commentsIn(d.Doc, lineEnd, end))
	rest := d.text.join(indent, append(comments, texts[1:]...))
	return []splice{{start, end, strings.TrimSuffix(texts[0]+d.text.eol()+rest, d.text.eol())}}
}

// addMember adds the one member of a map or a list to the end of another, which has some.
func (d *document) addMember(parent, added *tree.Node) []splice {
	if !parent.Inline {
		return []splice{d.addBlock(parent, blockLines(added, d.step()))}
	}
	last := member{parent, len(parent.Items) + len(parent.Entries) - 1}
	text := d.bracketed(member{added, 0}.value(), last.start())
	if added.Kind == tree.Map {
		text = keyText(added.Entries[0].Key, d.Format) + assignment(d.Format) + text
	}
	end := last.end()
	if !d.text.leads(last.start()) || d.text.end(end) >= parent.Span.End {
		return []splice{{end, end, ", " + text}}
	}
	below := d.text.eol() + d.text.indent(last.start()) + text
	if comma := d.text.skip(end); d.text[comma] == ',' {
		return []splice{{d.text.end(comma), d.text.end(comma), below + ","}}
	}
	return []splice{{end, end, ","}, {d.text.end(end), d.text.end(end), below}}
}

// addBlock puts lines at the end of a block map or list, level with its members.
func (d *document) addBlock(parent *tree.Node, texts []string) splice {
	first := parent.Span.Start
	if strings.ContainsAny(string(d.text[first]), "&!") && (parent.Kind == tree.List || (member{parent, 0}).start() != first) {
		first = d.text.skip(d.text.end(first))
	}
	return d.text.below(parent.Span.End, d.text.column(first), texts)
}

// blockStart returns the offset of a block member's key or dash.
func (d *document) blockStart(m member) int {
	if m.parent.Kind == tree.Map {
		return m.start()
	}
	if m.index > 0 {
		return d.text.skip(member{m.parent, m.index - 1}.end())
	}
	return m.parent.Span.Start
}

func (d *document) removeMember(m member) []splice {
	if m.parent.Inline {
		return d.removeBracketed(m)
	}
	start := d.blockStart(m)
	if d.text.leads(start) || m.index == m.count()-1 {
		return []splice{d.removeLines(start, m.end())}
	}
	// The first key of a list's item shares its line with the dash.
	return d.keepingComments(splice{start, d.blockStart(member{m.parent, m.index + 1}), ""})
}

func (d *document) removeBracketed(m member) []splice {
	start, end := m.start(), m.end()
	var splices []splice
	if after := d.text.skip(end); d.text[after] == ',' {
		end = after + 1
	} else if m.index > 0 {
		comma := d.text.skip(member{m.parent, m.index - 1}.end())
		if splices = []splice{{comma, comma + 1, ""}}; !d.text.leads(start) {
			start = comma + 1
		}
	}
	rest := strings.TrimLeft(string(d.text[end:d.text.end(end)]), " \t")
	if d.text.leads(start) && (rest == "" || rest[0] == '#') {
		return append(splices, d.removeLines(start, end))
	}
	if rest != "" && rest[0] != '#' && d.text[end-1] == ',' {
		end = d.text.end(end) - len(rest)
	}
	return append(splices, d.keepingComments(splice{start, end, ""})...)
}
