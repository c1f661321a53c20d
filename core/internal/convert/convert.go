// Package convert takes kubeadm's and containerd's files from one version of their
// format to the next, with the edits that this needs and no others.
package convert

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/parse"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// A Result is a file's new text.
type Result struct {
	Text  string
	Notes []Note
	// Dropped are the key paths, in the file as it was, of the values that are removed or replaced on purpose.
	Dropped [][]string
}

// A Note accounts for a setting that moved or went.
type Note struct {
	// At is the setting in the file as it was.
	At              source.Span
	Summary, Reason string
	// Lost is true if the new format cannot say what the setting said.
	Lost bool
}

// An editor makes one edit after another to a file. After an error it does nothing.
type editor struct {
	format tree.Format
	file   *source.File
	docs   []*tree.Doc
	notes  []Note
	err    error
	// moves holds each move's old and new path, so that dropped can name a value by its first place.
	moves   [][2][]string
	dropped [][]string
	// reason is given for every note that has none of its own.
	reason string
	// work counts the bytes that were parsed again after edits.
	work int
}

// Each edit parses the file again, so these bound the time.
const (
	maxWork = 4 << 20
	maxKeys = 1000
)

var errTooLarge = errors.New("the file needs more edits than kgen makes in one run")

func newEditor(file *source.File, format tree.Format) *editor {
	e := &editor{format: format}
	e.read(file)
	return e
}

func (e *editor) read(file *source.File) {
	var docs []*tree.Doc
	if docs, e.err = parse.All(e.format, file.All()); e.err == nil {
		e.file, e.docs = file, docs
	}
}

func (e *editor) apply(ops ...edit.Op) {
	if e.work += len(e.file.Text); e.work > maxWork {
		e.err = errTooLarge
	}
	if e.err != nil {
		return
	}
	outcome, err := edit.Apply(ops...)
	if e.err = err; err != nil {
		return
	}
	if text, changed := outcome.Texts[e.file]; changed {
		e.read(&source.File{Name: e.file.Name, Text: text})
	}
}

func (e *editor) result() (*Result, error) {
	if e.err != nil {
		return nil, e.err
	}
	return &Result{Text: e.file.Text, Notes: e.notes, Dropped: e.dropped}, nil
}

// A document is one of an editor's documents. Its paths have a slash between keys,
// since keys hold dots.
type document struct {
	*editor
	index int
	// was is the document before any edit, which notes point into.
	was *tree.Doc
}

func (e *editor) document(index int) document { return document{e, index, e.docs[index]} }

// keys splits a path. In one, the byte 0 stands for a slash within a key.
func keys(path string) []string {
	parts := strings.Split(path, "/")
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(part, "\x00", "/")
	}
	return parts
}

// below returns the path of a key of the user's under another path.
func below(path, key string) string {
	return strings.TrimPrefix(path+"/"+strings.ReplaceAll(key, "/", "\x00"), "/")
}

// shown returns a path as a message has it.
func shown(path string) string {
	parts := keys(path)
	for i, part := range parts {
		if strings.Contains(part, ".") {
			parts[i] = `"` + part + `"`
		}
	}
	return strings.Join(parts, ".")
}

func (d document) doc() *tree.Doc             { return d.docs[d.index] }
func (d document) get(path string) *tree.Node { return d.doc().Root.Get(keys(path)...) }

// children returns the keys of a map, each once.
func (d document) children(path string) []string {
	var names []string
	node := d.get(path)
	if node != nil && len(node.Entries) > maxKeys {
		d.err = errTooLarge
	}
	for i := 0; node != nil && d.err == nil && i < len(node.Entries); i++ {
		if key := node.Entries[i].Key; !slices.Contains(names, key) {
			names = append(names, key)
		}
	}
	return names
}

func (d document) note(path, summary, reason string) *Note {
	at := d.was.Root.Span
	for path := keys(path); len(path) > 0; path = path[:len(path)-1] {
		if entry := d.was.Root.Entry(path...); entry != nil {
			at = entry.KeySpan
			break
		}
	}
	d.notes = append(d.notes, Note{At: at, Summary: summary, Reason: cmp.Or(reason, d.reason)})
	return &d.notes[len(d.notes)-1]
}

func (d document) set(path string, value any) {
	d.markDropped(path)
	d.apply(edit.Set(d.doc(), value, keys(path)...))
}

func (d document) delete(path string) {
	d.markDropped(path)
	d.apply(edit.Delete(d.doc(), keys(path)...))
}

// markDropped records that the values now at or below a path are given up on purpose.
func (d document) markDropped(path string) {
	mark := func(at []string, value *tree.Node) {
		if value == nil || value.Kind == tree.Map {
			return
		}
		for _, move := range slices.Backward(d.moves) {
			if from, to := move[0], move[1]; len(at) >= len(to) && slices.Equal(at[:len(to)], to) {
				at = slices.Concat(from, at[len(to):])
			}
		}
		d.dropped = append(d.dropped, slices.Clone(at))
	}
	mark(keys(path), d.get(path))
	cri.Walk(d.get(path), keys(path), func(at []string, entry *tree.Entry) { mark(at, entry.Value) })
}

// carry moves a setting, if it is there, without a note.
func (d document) carry(from string, into document, to string) bool {
	if d.get(from) == nil {
		return false
	}
	source, target := keys(from), keys(to)
	d.moves = append(d.moves, [2][]string{source, target})
	if last := len(source) - 1; d.index == into.index && d.get(to) == nil && slices.Equal(source[:last], target[:len(target)-1]) {
		d.apply(edit.Rename(d.doc(), target[last], source...))
	} else {
		d.apply(edit.MoveTo(d.doc(), source, into.doc(), target))
	}
	return true
}

// move moves settings, given as pairs of old and new paths, and notes each.
func (d document) move(pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		if d.carry(pair[0], d, pair[1]) {
			d.note(pair[0], "Move "+shown(pair[0])+" to "+shown(pair[1]), "")
		}
	}
}

// moveBack undoes move.
func (d document) moveBack(pairs []string) {
	for pair := range slices.Chunk(pairs, 2) {
		d.move(pair[1], pair[0])
	}
}

// moveOr moves a string, or if that is empty, writes the one that stood in for it.
func (d document) moveOr(from, to, otherwise string) {
	if d.get(from).Text() != "" {
		d.move(from, to)
		return
	}
	d.drop(from, "It is empty.")
	if otherwise != "" {
		d.set(to, otherwise)
	}
}

// replace gives other paths a value that says what a setting said.
func (d document) replace(path string, value any, others ...string) {
	var names []string
	for _, other := range others {
		d.set(other, value)
		names = append(names, shown(other))
	}
	d.note(path, "Replace "+shown(path)+" with "+strings.Join(names, ", "), "")
	d.delete(path)
}

// drop removes a setting that has no successor. Unless it is empty or off, something is lost.
func (d document) drop(path, reason string) {
	node := d.get(path)
	if node == nil {
		return
	}
	summary := "Remove " + shown(path)
	if !isZero(node) {
		summary += " (it was " + source.Mask(edit.Inline(node)) + ")"
	}
	d.note(path, summary, reason).Lost = !isZero(node)
	d.delete(path)
}

// tidy removes a map that moves have left empty.
func (d document) tidy(path string) {
	if node := d.get(path); node != nil && node.Scalar == nil && len(node.Entries)+len(node.Items) == 0 {
		d.delete(path)
	}
}

func isZero(node *tree.Node) bool {
	if node == nil {
		return true
	}
	switch node.Scalar {
	case nil, "", false, int64(0):
		return len(node.Items) == 0 && !slices.ContainsFunc(node.Entries, func(e tree.Entry) bool { return !isZero(e.Value) })
	}
	return false
}
