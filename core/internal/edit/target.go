package edit

import (
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// A Target is something that an op says it changes: a path in a document, a flag, some text, or a whole file.
type Target struct {
	// File is nil for a file that is new. NewPath is then its path on the node.
	File    *source.File
	NewPath string
	// Doc and Path name a value. Without a Path, the op means to change no value of Doc.
	Doc  *tree.Doc
	Path []string
	// Flag is the name of a flag, without its dashes.
	Flag string
	// Span is the text of a flag, or other text that is replaced.
	Span source.Span
}

// Targets returns what the op is meant to change. It says nothing of what the editor will do.
func (op Op) Targets() []Target {
	in := func(doc *tree.Doc, path []string) Target {
		if doc == nil {
			return Target{}
		}
		return Target{File: doc.Span.File, Doc: doc, Path: path}
	}
	var targets []Target
	switch op.action {
	case setValue, appendItem, deleteValue:
		target := in(op.doc, op.path)
		target.Flag = flagName(op.text)
		return []Target{target}
	case deleteEntry:
		target := in(op.doc, nil)
		target.Span = op.entry.KeySpan
		return []Target{target}
	case renameKey:
		return []Target{in(op.doc, op.path), in(op.doc, append(slices.Clone(op.path[:max(len(op.path)-1, 0)]), op.name))}
	case moveValue:
		return []Target{in(op.doc, op.path), in(op.toDoc, op.to)}
	case addDocument:
		return []Target{{File: in(op.doc, nil).File}}
	case removeFlag, replaceFlag, addFlag:
		for _, word := range op.words {
			if op.action != addFlag {
				targets = append(targets, Target{File: word.Span.File, Flag: flagName(op.words[0].Text), Span: word.Span})
			}
			if op.action != removeFlag {
				targets = append(targets, Target{File: word.Span.File, Flag: flagName(op.text), Span: word.Span})
			}
		}
	case spliceFlag:
		return []Target{{File: op.edits[0].Span.File, Flag: flagName(op.words[0].Text), Span: op.edits[0].Span}}
	case spliceText:
		for _, edit := range op.edits {
			targets = append(targets, Target{File: edit.Span.File, Span: edit.Span})
		}
	case createFile:
		return []Target{{NewPath: op.name}}
	case renameFile:
		return []Target{{File: op.file}, {NewPath: op.name}}
	case removeFile:
		return []Target{{File: op.file}}
	}
	return targets
}

func flagName(word string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(word, "-"), "=")
	return strings.ReplaceAll(name, "_", "-")
}

// A Group tells which lists of ops, each made for the same files, can be applied one after another.
// The zero Group is empty.
type Group struct {
	files map[any]*footprint
}

// A footprint is what a group's ops touch in one file. They go by paths or by spans, never by both.
type footprint struct {
	isWhole bool
	paths   pathSet
	spans   []source.Span
}

// Add takes ops unless they touch what earlier ones do, and reports whether it took them.
func (g *Group) Add(ops ...Op) bool {
	var targets []Target
	for _, op := range ops {
		targets = append(targets, op.Targets()...)
	}
	if slices.ContainsFunc(targets, func(target Target) bool { return g.files[target.file()].overlaps(target) }) {
		return false
	}
	for touched := range g.files {
		// A file's new text would drop that of a part of it.
		if file, _ := touched.(*source.File); slices.ContainsFunc(targets, func(t Target) bool { return isWithin(t.File, file) || isWithin(file, t.File) }) {
			return false
		}
	}
	if g.files == nil {
		g.files = map[any]*footprint{}
	}
	for _, target := range targets {
		if g.files[target.file()] == nil {
			g.files[target.file()] = &footprint{}
		}
		switch touched := g.files[target.file()]; {
		case target.Span.File != nil:
			touched.spans = append(touched.spans, target.Span)
		case target.Doc != nil:
			touched.paths.add(target.stablePath())
		default:
			touched.isWhole = true
		}
	}
	return true
}

// isWithin reports whether a file is a part of another.
func isWithin(file, outer *source.File) bool {
	return file != nil && file.Wrapping != nil && (file.Wrapping.Span.File == outer || isWithin(file.Wrapping.Span.File, outer))
}

func (t Target) file() any {
	if t.File == nil {
		return t.NewPath
	}
	return t.File
}

// stablePath ends the path at a list whose item it names, since removing that item renumbers the others.
func (t Target) stablePath() []string {
	if last := len(t.Path) - 1; last > 0 {
		if parent := t.Doc.Root.Get(t.Path[:last]...); parent != nil && parent.Kind == tree.List {
			return t.Path[:last]
		}
	}
	return t.Path
}

func (f *footprint) overlaps(t Target) bool {
	switch {
	case f == nil:
		return false
	case t.Span.File != nil:
		return f.isWhole || f.paths.ends != nil || slices.ContainsFunc(f.spans, func(span source.Span) bool {
			return span.Start == t.Span.Start || span.Start < t.Span.End && t.Span.Start < span.End
		})
	case t.Doc != nil:
		return f.isWhole || f.spans != nil || f.paths.overlaps(t.stablePath())
	}
	return true
}
