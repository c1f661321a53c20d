package cri

import (
	"strings"

	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// A Setting is a value in a runtime's file, or its default.
type Setting struct {
	// Name is the key as people know it.
	Name string
	// Node is nil for a default.
	Node    *tree.Node
	Default string
	// Doc and Keys say where the value is, or where it would go. At is its key, or the nearest table.
	Doc  *tree.Doc
	Keys []string
	At   source.Span
}

// Written reports whether a file gives the value.
func (s Setting) Written() bool { return s.Node != nil }

// Text returns a string's value, or the default.
func (s Setting) Text() string {
	if s.Node == nil {
		return s.Default
	}
	return s.Node.Text()
}

// True reports whether the value is the boolean true.
func (s Setting) True() bool { return isTrue(s.Node) }

// Set returns the edits that give the setting a value; none if there is no file.
func (s Setting) Set(value any) []edit.Op {
	if s.Doc == nil {
		return nil
	}
	return []edit.Op{edit.Set(s.Doc, value, s.Keys...)}
}

// settingAt returns the setting at a path of one document, whether or not it is written there.
func settingAt(doc *tree.Doc, keys ...string) Setting {
	setting := Setting{Name: keys[len(keys)-1], Doc: doc, Keys: keys}
	if doc == nil {
		return setting
	}
	setting.At = doc.Span.Slice(0, 0)
	node := doc.Root
	for _, key := range keys {
		entry := node.Entry(key)
		if entry == nil {
			return setting
		}
		node, setting.At = entry.Value, entry.KeySpan
	}
	setting.Node = node
	return setting
}

// lastSetting returns the setting from the last document that has it, or else its place in the last one.
func lastSetting(docs []*tree.Doc, keys ...string) Setting {
	for i := len(docs) - 1; i >= 0; i-- {
		if docs[i].Root.Get(keys...) != nil {
			return settingAt(docs[i], keys...)
		}
	}
	if len(docs) == 0 {
		return settingAt(nil, keys...)
	}
	return settingAt(docs[len(docs)-1], keys...)
}

// FlagValues returns the values of a daemon's flag, written as "--a=b" or "--a b", each with its words.
func FlagValues(args []source.Word, names ...string) (values []string, words [][]source.Word) {
	for i, arg := range args {
		for _, name := range names {
			if value, joined := strings.CutPrefix(arg.Text, name+"="); joined {
				values, words = append(values, value), append(words, args[i:i+1])
			} else if arg.Text == name && i+1 < len(args) {
				values, words = append(values, args[i+1].Text), append(words, args[i:i+2])
			}
		}
	}
	return values, words
}

// flagSetting returns a setting that a daemon's flag gives.
func flagSetting(name, value string, words []source.Word) Setting {
	return Setting{Name: name, Node: &tree.Node{Kind: tree.String, Scalar: value}, At: words[0].Span}
}

// LastFlag returns the setting that a flag's last use gives, under any of its names. It is not Written if there is none.
func LastFlag(args []source.Word, names ...string) Setting {
	name := names[0]
	if values, words := FlagValues(args, names...); len(values) > 0 {
		return flagSetting(name, values[len(values)-1], words[len(words)-1])
	}
	return Setting{Name: name}
}
