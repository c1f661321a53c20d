package edit

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// A batch holds changes to separate keys of one document. They are made and checked together,
// since parsing the document again after each would take time in the square of their number.
type batch struct {
	splices  []splice
	meanings []meaning
	paths    pathSet
	// removed counts the entries that go from each map.
	removed map[*tree.Node]int
}

var (
	errOverlap = errors.New("two edits touch the same text")
	errBatch   = errors.New("the edits cannot be made together")
)

func (b *batch) add(want meaning, splices []splice) error {
	splices = slices.DeleteFunc(splices, func(s splice) bool { return s.start == s.end && s.text == "" })
	for _, s := range splices {
		if slices.ContainsFunc(b.splices, func(held splice) bool { return s.start < held.end && held.start < s.end }) {
			return errOverlap
		}
	}
	b.splices, b.meanings = append(b.splices, splices...), append(b.meanings, want)
	return nil
}

// runOrHold adds an op to its document's batch if it can, and otherwise runs it.
func (s *session) runOrHold(op Op) error {
	if op.doc != nil && op.doc.Span.File != nil {
		if d := s.holding[op.doc.Span.File]; d != nil && d == s.documents[op.doc.Span] && s.hold(d, op) {
			return nil
		}
	}
	for _, target := range op.Targets() {
		if err := s.flush(target.File); err != nil {
			return err
		}
	}
	if d, err := s.open(op.doc); err == nil && s.hold(d, op) {
		s.holding[op.doc.Span.File] = d
		return nil
	}
	return s.run(op)
}

// hold reports whether the batch took an op: one that needs a single change, and depends on no held one.
func (s *session) hold(d *document, op Op) bool {
	paths, shrinks := d.reach(op)
	if paths == nil || slices.ContainsFunc(paths, d.held.paths.overlaps) || shrinks != nil && d.held.removed[shrinks]+1 >= len(shrinks.Entries) {
		return false
	}
	d.deferring = true
	err := s.run(op)
	if d.deferring = false; err != nil {
		return false
	}
	for _, path := range paths {
		d.held.paths.add(path)
	}
	if d.held.removed == nil {
		d.held.removed = map[*tree.Node]int{}
	}
	d.held.removed[shrinks]++
	return true
}

// reach returns the paths whose text an op changes, and the map that it takes an entry from.
// It returns no path for an op that takes several changes.
func (d *document) reach(op Op) (paths [][]string, shrinks *tree.Node) {
	path := op.path
	if op.action == deleteEntry {
		at := d.buffer.shift(op.entry.KeySpan.Start, true)
		path, _ = find(d.Root, func(m member) bool { return m.parent.Kind == tree.Map && m.start() == at })
	}
	members, err := d.walk(path)
	if err != nil || len(path) == 0 || !hasChildren(d.Root) {
		return nil, nil
	}
	parent := d.Root.Get(path[:len(path)-1]...)
	switch exists := len(members) == len(path); {
	case op.action == setValue && (d.Format != tree.TOML || !isCollection(d.Root.Get(path...)) && len(nodeOf(op.value).Entries) == 0):
		// A map or table that is new, or has been empty, is written as a whole.
		if known := path[:len(members)]; exists || !hasChildren(d.Root.Get(known...)) {
			return [][]string{known}, nil
		}
		return [][]string{path[:len(members)+1]}, nil
	case !exists || parent.Kind != tree.Map:
	case op.action == renameKey:
		return [][]string{path, append(slices.Clone(path[:len(path)-1]), op.name)}, nil
	case op.action == deleteEntry && d.buffer.shift(op.entry.KeySpan.Start, true) != members[len(path)-1].start():
		// A later entry replaces this one, so it has a place of its own.
		return [][]string{append(slices.Clone(path[:len(path)-1]), "\x01"+strconv.Itoa(op.entry.KeySpan.Start))}, parent
	case op.action == deleteEntry, op.action == deleteValue && parent.Entries[firstOf(parent, path[len(path)-1])].Value == d.Root.Get(path...):
		return [][]string{path}, parent
	}
	return nil, nil
}

// firstOf returns the index of a map's first entry with a key, or -1.
func firstOf(parent *tree.Node, key string) int {
	return slices.IndexFunc(parent.Entries, func(entry tree.Entry) bool { return entry.Key == key })
}

// flush makes the changes that a file's document holds.
func (s *session) flush(file *source.File) error {
	d := s.holding[file]
	if d == nil {
		return nil
	}
	held := d.held
	d.held = batch{}
	delete(s.holding, file)
	all := func(root any) any {
		for _, want := range held.meanings {
			root = want(root)
		}
		return root
	}
	if len(held.meanings) > 0 && d.change(all, held.splices...) != nil {
		return errBatch
	}
	return nil
}

// A pathSet tells whether a path is one of its own, or lies above or below one.
type pathSet struct{ ends, passes map[string]bool }

func (s *pathSet) add(path []string) {
	if s.ends == nil {
		s.ends, s.passes = map[string]bool{}, map[string]bool{}
	}
	s.ends[strings.Join(path, "\x00")] = true
	for depth := range path {
		s.passes[strings.Join(path[:depth], "\x00")] = true
	}
}

func (s *pathSet) overlaps(path []string) bool {
	for depth := range len(path) + 1 {
		if s.ends[strings.Join(path[:depth], "\x00")] {
			return true
		}
	}
	return s.passes[strings.Join(path, "\x00")]
}
