package edit

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/kgen-project/kgen/core/internal/parse"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// A document is a YAML, JSON or TOML document as the edits so far have left it.
type document struct {
	*tree.Doc
	text   lines
	buffer *buffer
	// revision is the length of the buffer's history when the document was read.
	revision int
	// held are changes that are not made yet. While deferring is true, change adds to them.
	held      batch
	deferring bool
}

var (
	errShared  = errors.New("the value is shared through a YAML anchor")
	errMissing = errors.New("there is no such key")
	errMeaning = errors.New("the edit would change more than it should, so it has to be made by hand")
)

func (s *session) open(doc *tree.Doc) (*document, error) {
	if doc == nil || doc.Span.File == nil {
		return nil, errNowhere
	}
	b := s.buffer(doc.Span.File)
	if d := s.documents[doc.Span]; d != nil && d.revision == len(b.history) {
		return d, nil
	}
	d := &document{Doc: doc, text: lines(doc.Span.File.Text), buffer: b, revision: len(b.history)}
	if len(b.history) > 0 || doc.Root == nil || doc.Root.Kind == tree.Null {
		start, end := b.around(doc.Span)
		if err := d.read(doc.Format, b.text, start, end); err != nil {
			return nil, err
		}
	}
	s.documents[doc.Span] = d
	return d, nil
}

func (d *document) read(format tree.Format, text string, start, end int) error {
	doc, err := parse.As(format, (&source.File{Text: text}).Span(start, end))
	if err == nil {
		d.Doc, d.text = doc, lines(text)
	}
	return err
}

// change makes splices, if the document then means what is wanted.
func (d *document) change(want meaning, splices ...splice) error {
	if d.deferring {
		return d.held.add(want, splices)
	}
	trial, after := &buffer{text: d.buffer.text}, *d
	trial.commit(splices)
	if err := after.read(d.Format, trial.text, d.Span.Start, d.Span.End+len(trial.text)-len(d.buffer.text)); err != nil {
		return fmt.Errorf("%w (%w)", errMeaning, err)
	}
	if !sameMeaning(after.Root.Value(), want(d.Root.Value()), d.Format) {
		return errMeaning
	}
	d.buffer.commit(splices)
	*d = after
	d.revision = len(d.buffer.history)
	return nil
}

// A member is a map's entry or a list's item.
type member struct {
	parent *tree.Node
	index  int
}

func (m member) count() int { return len(m.parent.Items) + len(m.parent.Entries) }

func (m member) value() *tree.Node {
	if m.parent.Kind == tree.List {
		return m.parent.Items[m.index]
	}
	return m.parent.Entries[m.index].Value
}

// start returns the offset of the entry's key, or of the item.
func (m member) start() int {
	if m.parent.Kind == tree.List {
		return m.value().Span.Start
	}
	return m.parent.Entries[m.index].KeySpan.Start
}

func (m member) end() int { return m.value().Span.End }

// walk returns the members along a path, as far as it exists.
func (d *document) walk(path []string) ([]member, error) {
	var members []member
	node := d.Root
	for _, key := range path {
		if node != nil && node.Alias {
			return nil, errShared
		}
		child := node.Get(key)
		if child == nil {
			break
		}
		m := member{node, slices.Index(node.Items, child)}
		for i, entry := range node.Entries {
			if entry.Value == child {
				m.index = i
			}
		}
		if node.Kind == tree.Map && node.Entries[m.index].Merged {
			return nil, errShared
		}
		members, node = append(members, m), child
	}
	return members, nil
}

func (d *document) set(path []string, value *tree.Node) error {
	if old := d.Root.Get(path...); old != nil && sameMeaning(old.Value(), value.Value(), tree.YAML) {
		return nil
	}
	members, err := d.walk(path)
	if err != nil {
		return err
	}
	known, rest := path[:len(members)], path[len(members):]
	old, want := d.Root.Get(known...), setting(path, value.Value())
	switch {
	case d.Format == tree.TOML && old.Kind == tree.Map && !old.Inline && len(rest) == 0:
		return d.replaceTable(path, value)
	case d.Format == tree.TOML && old.Kind == tree.Map && !old.Inline:
		return d.addToTable(path, value)
	case len(members) == 0 && (len(rest) == 0 || !hasChildren(old)):
		return d.change(want, d.replaceRoot(nest(rest, value))...)
	case len(rest) > 0 && old.Kind == tree.Map && hasChildren(old):
		return d.change(want, d.addMember(old, nest(rest, value))...)
	case len(rest) > 0 && (len(members) == 0 || old.Kind != tree.Map && old.Kind != tree.Null):
		return fmt.Errorf("%s stands where a map is needed", old.Kind)
	}
	return d.change(want, d.replaceValue(members[len(members)-1], nest(rest, value))...)
}

func (d *document) append(path []string, item *tree.Node) error {
	list, added := d.Root.Get(path...), &tree.Node{Kind: tree.List, Items: []*tree.Node{item}}
	if list == nil || list.Kind == tree.Null || list.Kind == tree.List && len(list.Items) == 0 {
		return d.set(path, added)
	}
	items, ok := list.Value().([]any)
	if !ok {
		return fmt.Errorf("%s stands where a list is needed", list.Kind)
	}
	if _, err := d.walk(append(slices.Clone(path), "0")); err != nil {
		return err
	}
	return d.change(setting(path, append(items, item.Value())), d.addMember(list, added)...)
}

// delete removes a path, from the highest key that holds nothing else. Of repeated keys, all go.
func (d *document) delete(path []string) error {
	for len(path) > 1 && d.Root.Get(path...) != nil && d.holdsOnly(path) {
		path = path[:len(path)-1]
	}
	return d.deleteExactly(path)
}

// holdsOnly reports whether a path's parent is a key's map with nothing else in it.
// An empty list can mean something other than a missing one, so lists stay.
func (d *document) holdsOnly(path []string) bool {
	return len(d.Root.Get(path[:len(path)-1]...).Entries) == 1 && d.Root.Get(path[:len(path)-2]...).Kind == tree.Map
}

func (d *document) deleteExactly(path []string) error {
	members, err := d.walk(path)
	if err != nil || len(members) < len(path) || len(path) == 0 {
		return err
	}
	m := members[len(members)-1]
	if first := firstOf(m.parent, path[len(path)-1]); first >= 0 && first < m.index {
		if m.parent.Entries[first].Merged {
			return errShared
		}
		if err := d.deleteEntry(member{m.parent, first}.start()); err != nil {
			return err
		}
		return d.deleteExactly(path)
	}
	want := removing(path)
	switch {
	case d.Format == tree.TOML && !m.parent.Inline:
		return d.change(want, d.removeStatements(path)...)
	case m.count() == 1 && !m.parent.Inline:
		return d.set(path[:len(path)-1], &tree.Node{Kind: m.parent.Kind})
	}
	return d.change(want, d.removeMember(m)...)
}

// deleteEntry removes the entry whose key is at an offset.
func (d *document) deleteEntry(at int) error {
	path, m := find(d.Root, func(m member) bool { return m.parent.Kind == tree.Map && m.start() == at })
	if m.parent == nil {
		return errMissing
	}
	if m.count() == 1 {
		return d.deleteExactly(path)
	}
	// Only an entry that a later one replaces goes this way, so the meaning stays.
	return d.change(unchanged, d.removeMember(m)...)
}

// find returns the outermost member that matches, and its path.
func find(node *tree.Node, matches func(member) bool) ([]string, member) {
	if node == nil || node.Alias {
		return nil, member{}
	}
	for i := range len(node.Items) + len(node.Entries) {
		m, key := member{node, i}, strconv.Itoa(i)
		if node.Kind == tree.Map {
			if key = node.Entries[i].Key; node.Entries[i].Merged {
				continue
			}
		}
		if matches(m) {
			return []string{key}, m
		}
		if path, inner := find(m.value(), matches); inner.parent != nil {
			return append([]string{key}, path...), inner
		}
	}
	return nil, member{}
}

func (d *document) rename(path []string, key string) error {
	members, err := d.walk(path)
	if err != nil {
		return err
	}
	if len(path) == 0 || len(members) < len(path) || members[len(path)-1].parent.Kind != tree.Map {
		return errMissing
	}
	m, to := members[len(path)-1], append(slices.Clone(path[:len(path)-1]), key)
	if m.parent.Get(key) != nil {
		return fmt.Errorf("%s is set too", key)
	}
	spans := []source.Span{m.parent.Entries[m.index].KeySpan}
	if d.Format == tree.TOML && !m.parent.Inline {
		spans = d.keysFor(path)
	}
	var splices []splice
	for _, span := range spans {
		splices = append(splices, splice{span.Start, span.End, requote(span.Text(), key, keyText(key, d.Format))})
	}
	return d.change(moving(path, to, m.value().Value()), splices...)
}
