package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/proof"
	"github.com/kgen-project/kgen/core/internal/source"
)

// maxWork bounds the bytes that are read again after edits, so that a huge file
// with thousands of faults ends soon. What is not repaired stays a finding.
const maxWork = 24 << 20

// A state is the node's files at one moment. An edit gives a new state.
type state struct {
	sources *node.Sources
	node    *node.Node
	// current holds each file that was edited or made, by name; nil for a removed one.
	current map[string]*source.File
	// targets are what the edits since the present state say that they change.
	targets []edit.Target
	// settings is what the proof read from the files. The present state always has it.
	settings *proof.Snapshot
}

// A fileSet keeps files by name, in order. A file that did not exist is nil.
type fileSet struct {
	names []string
	files map[string]*source.File
}

func (s *fileSet) add(name string, file *source.File) {
	if _, known := s.files[name]; known {
		return
	}
	if s.files == nil {
		s.files = map[string]*source.File{}
	}
	s.names, s.files[name] = append(s.names, name), file
}

// addAll adds the files that have not been edited.
func (s *fileSet) addAll(files []*source.File, edited map[string]*source.File) {
	for _, file := range files {
		if _, isEdited := edited[file.Name]; !isEdited {
			s.add(file.Name, file)
		}
	}
}

// fileIn returns a file as a state has it, or nil.
func (m *migrator) fileIn(s state, name string) *source.File {
	if file, changed := s.current[name]; changed {
		return file
	}
	return m.given.files[name]
}

// compare returns every file as it was in an earlier state and as it is now.
func (m *migrator) compare(earlier state) []File {
	var files []File
	for _, name := range m.given.names {
		if before, after := m.fileIn(earlier, name), m.fileIn(m.state, name); before != nil || after != nil {
			file := File{Name: name, Path: cmp.Or(before, after).Path, Before: before, After: after, RenamedFrom: m.renamedFrom[name]}
			file.amongImports = file.Changed() && importsBackup(m.node.ContainerdDocs, file.Path)
			file.isManifest = file.Changed() && m.node.IsManifest(name)
			files = append(files, file)
		}
	}
	return files
}

var errTooMuch = errors.New("the files need more edits than kgen makes in one run")

// after returns the state that ops lead to from another. Nothing is kept until it is adopted.
func (m *migrator) after(s state, ops ...edit.Op) (state, error) {
	if m.work > maxWork {
		return s, errTooMuch
	}
	outcome, err := edit.Apply(ops...)
	if err != nil {
		return s, err
	}
	next := state{sources: s.sources, current: map[string]*source.File{}, targets: slices.Clone(s.targets)}
	maps.Copy(next.current, s.current)
	for _, op := range ops {
		next.targets = append(next.targets, op.Targets()...)
	}
	for _, file := range outcome.Removed {
		if file.Wrapping != nil {
			return s, errors.New("a part of a paste cannot be renamed or removed")
		}
		next.sources, next.current[file.Name] = next.sources.Removed(file), nil
	}
	next.sources = next.sources.Edited(outcome.Texts)
	for file, text := range source.Rewrap(outcome.Texts) {
		m.given.add(file.Name, file)
		next.current[file.Name] = &source.File{Name: file.Name, Path: file.Path, Text: text, Encoding: file.Encoding}
	}
	for _, name := range m.Redacted {
		if _, isEdited := next.current[name]; isEdited && !m.onlyChoices {
			return s, fmt.Errorf("the archive has %s without its secrets, so only kgen on the node can edit it", name)
		}
	}
	for _, file := range outcome.Created {
		if err := m.create(&next, file.Path, file.Text); err != nil {
			return s, err
		}
		if old := outcome.Renamed[file]; old != nil {
			m.renamedFrom[m.nameOf(file.Path)] = cmp.Or(m.renamedFrom[old.Name], old.Name)
		}
		next.sources = next.sources.Created(file.Path, file.Text)
	}
	if next.node, err = m.load(next.sources, m.hop.Release); err != nil {
		return s, err
	}
	for _, file := range next.node.Files {
		m.work += len(file.Text) + 512
	}
	return next, nil
}

// nameOf returns the name of a new file.
func (m *migrator) nameOf(nodePath string) string {
	if m.Root == nil {
		return path.Base(nodePath)
	}
	return strings.TrimPrefix(path.Clean("/"+nodePath), "/")
}

// create records a new file, unless one is in its place.
func (m *migrator) create(s *state, nodePath, text string) error {
	if !path.IsAbs(nodePath) {
		nodePath = "/" + nodePath
	}
	name := m.nameOf(nodePath)
	if m.exists(*s, name) {
		return fmt.Errorf("%s exists, and would be overwritten", name)
	}
	m.given.add(name, nil)
	s.current[name] = &source.File{Name: name, Path: nodePath, Text: text}
	return nil
}

func (m *migrator) exists(s state, name string) bool {
	if file, changed := s.current[name]; changed {
		return file != nil
	}
	if m.Root == nil {
		return m.given.files[name] != nil
	}
	_, err := fs.Stat(m.Root, name)
	return err == nil
}

// adopt makes a state the present one, if the proof finds that its edits do only what they say.
func (m *migrator) adopt(next state, changes ...Change) error {
	if err := m.prove(&next); err != nil {
		return err
	}
	return m.adoptProven(next, changes...)
}

var errUndoes = errors.New("it would undo an edit that the node needs, or change nothing")

// adoptProven refuses a state that the hop has had before, since two fixes may undo each other.
func (m *migrator) adoptProven(next state, changes ...Change) error {
	m.seen[m.fingerprint(m.state)] = true
	if m.seen[m.fingerprint(next)] {
		return errUndoes
	}
	for i := range changes {
		m.pointAtEdit(&changes[i], next)
	}
	rule := ruleFlags
	if len(changes) > 0 {
		rule = changes[0].Rule
	}
	m.recordCauses(next.settings, rule)
	m.state, m.targets = next, nil
	m.given.addAll(next.node.Files, next.current)
	m.hop.Changes = append(m.hop.Changes, changes...)
	return nil
}

// pointAtEdit gives a change the place of its edit, if what called for it is in a file that stays as it is.
func (m *migrator) pointAtEdit(change *Change, next state) {
	isEdited := func(name string) bool { return m.fileIn(next, name) != m.fileIn(m.state, name) }
	at := slices.IndexFunc(m.given.names, isEdited)
	if at < 0 || isEdited(change.File) {
		return
	}
	change.File, change.Line = m.given.names[at], 0
	if before, after := m.fileIn(m.state, change.File), m.fileIn(next, change.File); before != nil && after != nil {
		same := 0
		for same < min(len(before.Text)-1, len(after.Text)) && before.Text[same] == after.Text[same] {
			same++
		}
		change.Line = m.givenLine(before, before.Span(same, len(before.Text)).Line())
	}
}

func (m *migrator) fingerprint(s state) uint64 {
	hash := fnv.New64a()
	for _, name := range m.given.names {
		switch file, given := m.fileIn(s, name), m.given.files[name]; {
		case file == nil && given != nil:
			fmt.Fprint(hash, name, "\x00")
		case file != nil && (File{Before: given, After: file}).Changed():
			fmt.Fprint(hash, name, "\x01", file.Text, "\x00")
		}
	}
	return hash.Sum64()
}

// apply makes a change. If that fails, the guide asks for it to be made by hand.
func (m *migrator) apply(change Change, ops ...edit.Op) bool {
	if len(ops) == 0 || m.refused[change.Summary] {
		return false
	}
	next, err := m.after(m.state, ops...)
	if err == nil {
		err, m.lastCause = m.adopt(next, change), cmp.Or(m.cause, m.lastCause)
	}
	// A choice's edit that would take a repair back cannot be made. Any other such edit is only needless.
	if err != nil && (!errors.Is(err, errUndoes) || m.cause != "" && m.fingerprint(next) != m.fingerprint(m.state)) {
		m.refused[change.Summary] = true
		m.byHand(change, err)
	}
	return err == nil
}

func (m *migrator) byHand(change Change, err error) {
	m.undeliverable(change, "kgen left this edit out: "+source.Mask(err.Error())+".")
}

// note tells the guide something, once in the whole migration.
func (m *migrator) note(note Change) {
	for _, hop := range m.Hops {
		if slices.Contains(hop.notes, note) {
			return
		}
	}
	m.hop.notes = append(m.hop.notes, note)
}

// describe returns a change at a place in the present state.
func (m *migrator) describe(rule string, at source.Span, summary, reason string) Change {
	summary, reason = source.ShowExpansions(summary), source.ShowExpansions(reason)
	change := Change{Rule: rule, File: at.Name(), Summary: at.Mask(strings.TrimSuffix(summary, ".")), Reason: at.Mask(reason)}
	if at.File != nil {
		change.Line = m.givenLine(at.File.Outer(), at.Line())
	}
	return change
}
