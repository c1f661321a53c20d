package edit

import (
	"errors"
	"fmt"
	"strings"

	"github.com/kgen-project/kgen/core/internal/source"
)

// An Outcome is what a list of ops makes of the files.
type Outcome struct {
	// Texts holds the new text of each file that was edited.
	Texts map[*source.File]string
	// Created are the new files, a renamed one under its new path. Removed has it under the old.
	Created []*source.File
	Removed []*source.File
}

// Apply carries out ops in order. After each change to YAML, JSON or TOML it parses
// the result, and fails unless that means what was intended. No input is changed.
func Apply(ops ...Op) (*Outcome, error) {
	s := &session{buffers: map[*source.File]*buffer{}}
	outcome := &Outcome{Texts: map[*source.File]string{}}
	// New documents come last, so that no other op takes them for a part of the one before.
	for _, documents := range []bool{false, true} {
		for _, op := range ops {
			if (op.action == addDocument) != documents {
				continue
			}
			if err := s.run(op); err != nil {
				return nil, err
			}
		}
	}
	for file, buffer := range s.buffers {
		if buffer.text != file.Text {
			outcome.Texts[file] = buffer.text
		}
	}
	for _, op := range ops {
		switch op.action {
		case createFile:
			outcome.Created = append(outcome.Created, &source.File{Path: op.name, Text: op.text})
		case renameFile:
			renamed := &source.File{Path: op.name, Text: s.buffer(op.file).text, Encoding: op.file.Encoding}
			outcome.Created = append(outcome.Created, renamed)
			fallthrough
		case removeFile:
			outcome.Removed = append(outcome.Removed, op.file)
			delete(outcome.Texts, op.file)
		}
	}
	return outcome, nil
}

// A session holds the files as the ops so far have left them.
type session struct {
	buffers map[*source.File]*buffer
}

func (s *session) buffer(file *source.File) *buffer {
	if s.buffers[file] == nil {
		s.buffers[file] = &buffer{text: file.Text}
	}
	return s.buffers[file]
}

var errNowhere = errors.New("the edit names no place in a file")

func (s *session) run(op Op) error {
	switch op.action {
	case createFile:
		return nil
	case renameFile, removeFile:
		if op.file == nil {
			return errNowhere
		}
		return nil
	case spliceText:
		return s.splice(op.edits)
	case removeFlag, replaceFlag, addFlag:
		return s.editFlag(op)
	case addDocument:
		return s.addDocument(op.doc, nodeOf(op.value))
	}
	d, err := s.open(op.doc)
	if err != nil {
		return err
	}
	switch op.action {
	case setValue:
		err = d.set(op.path, nodeOf(op.value))
	case appendItem:
		err = d.append(op.path, nodeOf(op.value))
	case deleteValue:
		err = d.delete(op.path)
	case deleteEntry:
		err = d.deleteEntry(d.buffer.shift(op.at.Start, true))
	case renameKey:
		err = d.rename(op.path, op.name)
	case moveValue:
		err = s.move(op)
	}
	if err != nil {
		return fmt.Errorf("cannot edit %s in %s: %w", strings.Join(op.path, "."), op.doc.Span.Name(), err)
	}
	return nil
}

func (s *session) splice(edits []source.Edit) error {
	splices := map[*buffer][]splice{}
	for _, edit := range edits {
		if edit.Span.File == nil {
			return errNowhere
		}
		b := s.buffer(edit.Span.File)
		start := b.shift(edit.Span.Start, true)
		splices[b] = append(splices[b], splice{start, max(start, b.shift(edit.Span.End, false)), edit.Text})
	}
	for b, list := range splices {
		b.commit(list)
	}
	return nil
}

// A splice replaces the bytes from start up to end.
type splice struct {
	start, end int
	text       string
}

// A buffer is one file's text with the splices that made it, oldest first.
type buffer struct {
	text    string
	history []splice
}

// commit makes splices, whose offsets all refer to the text before them.
func (b *buffer) commit(splices []splice) {
	// Splices come few or nearly in order, and a generic sort would cost the engine 6 KB.
	for i := range splices {
		for ; i > 0 && splices[i].start < splices[i-1].start; i-- {
			splices[i], splices[i-1] = splices[i-1], splices[i]
		}
	}
	var text strings.Builder
	at := 0
	for _, s := range splices {
		s.start, s.end = max(s.start, at), max(s.end, at)
		text.WriteString(b.text[at:s.start])
		b.history = append(b.history, splice{text.Len(), text.Len() + s.end - s.start, s.text})
		text.WriteString(s.text)
		at = s.end
	}
	b.text = text.String() + b.text[at:]
}

// shift returns where an offset of the original text is now. Text that was
// inserted at that very offset counts as before it if after is set.
func (b *buffer) shift(offset int, after bool) int {
	for _, s := range b.history {
		switch {
		case offset < s.start, offset == s.start && (!after || s.end > s.start):
		case offset >= s.end:
			offset += len(s.text) - (s.end - s.start)
		case after:
			offset = s.start + len(s.text)
		default:
			offset = s.start
		}
	}
	return offset
}

// around returns where a span of the original text is now, with what was inserted at its edges.
func (b *buffer) around(span source.Span) (start, end int) {
	return b.shift(span.Start, false), b.shift(span.End, true)
}
