package edit

import (
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/tree"
)

func (s *session) move(op Op) error {
	from, err := s.open(op.doc)
	if err != nil {
		return err
	}
	to, err := s.open(op.toDoc)
	if err != nil {
		return err
	}
	value, there := from.Root.Get(op.path...), to.Root.Get(op.to...)
	same := op.doc.Span == op.toDoc.Span
	switch {
	case value == nil || len(op.path) == 0:
		return errMissing
	case same && slices.Equal(op.path, op.to):
		return nil
	case same && hasPrefix(op.to, op.path):
		return from.set(op.path, nest(op.to[len(op.path):], value))
	case value.Kind == tree.Map && (there != nil && len(there.Entries) > 0 || len(op.to) == 0):
		return s.moveEntries(op, value)
	case same && from.Format == tree.TOML && there == nil:
		return from.moveInTOML(op.path, op.to)
	}
	members, err := from.walk(op.path)
	if err != nil {
		return err
	}
	m := members[len(members)-1]
	if !from.isBlockEntry(m) || to.Format != tree.YAML || there != nil {
		if err := to.set(op.to, value); err != nil {
			return err
		}
		return s.run(Delete(op.doc, op.path...))
	}
	return s.moveLines(op, from, to, m)
}

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

func (s *session) moveEntries(op Op, value *tree.Node) error {
	moved := map[string]bool{}
	for _, entry := range value.Entries {
		if moved[entry.Key] {
			continue
		}
		moved[entry.Key] = true
		if err := s.move(MoveTo(op.doc, append(slices.Clone(op.path), entry.Key), op.toDoc, append(slices.Clone(op.to), entry.Key))); err != nil {
			return err
		}
	}
	return s.run(Delete(op.doc, op.path...))
}

func (d *document) isBlockEntry(m member) bool {
	return d.Format == tree.YAML && m.parent.Kind == tree.Map && !m.parent.Inline && d.text.leads(m.start())
}

// moveLines moves a block YAML entry as the lines that it is, with the comments above it.
func (s *session) moveLines(op Op, from, to *document, m member) error {
	value, key := m.value(), m.parent.Entries[m.index].KeySpan
	above := max(from.text.commentsAbove(key.Start), from.Span.Start)
	if m.parent == from.Root && m.index == 0 {
		above = from.text.start(key.Start) // Those are about the whole document.
	}
	newKey, left := op.to[len(op.to)-1], from.text.start(key.Start)-above
	texts := dedent(string(from.text[above:key.Start])+requote(key.Text(), newKey, keyText(newKey, tree.YAML))+
		string(from.text[key.End:from.text.end(m.end())]), from.text.indent(key.Start))
	// A placeholder makes the maps that lead there, and the lines take its place.
	if err := to.set(op.to, nodeOf("")); err != nil {
		return err
	}
	members, _ := to.walk(op.to)
	place, carried := members[len(members)-1], false
	if to.isBlockEntry(place) {
		text := to.continued(to.text.indent(place.start()), texts)
		carried = to.change(setting(op.to, value.Value()), splice{place.start(), place.end(), text}) == nil
	}
	if !carried {
		if err := to.set(op.to, value); err != nil {
			return err
		}
		return s.run(Delete(op.doc, op.path...))
	}
	from, err := s.open(op.doc)
	if err != nil {
		return err
	}
	// The comments went along, so they must not stay here as well.
	members, _ = from.walk(op.path)
	m = members[len(members)-1]
	key = m.parent.Entries[m.index].KeySpan
	line := from.text.start(key.Start)
	if err := from.change(setting(op.path, nil), splice{line - left, line, ""}, splice{key.End, from.text.end(m.end()), ":"}); err != nil {
		return err
	}
	return from.delete(op.path)
}

func dedent(text, indent string) []string {
	var texts []string
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		if rest, ok := strings.CutPrefix(line, indent); ok {
			texts = append(texts, rest)
		} else {
			texts = append(texts, strings.TrimLeft(line, " "))
		}
	}
	return texts
}
