// Package tree is the one shape that YAML, JSON and TOML are read into: values with positions.
package tree

import "github.com/kgen-project/kgen/core/internal/source"

// Kind is a value's type, as the program that reads the file sees it.
type Kind int

// The kinds of value.
const (
	Null Kind = iota
	Bool
	Int
	Float
	String
	List
	Map
)

// A Node is one value. Its reading methods accept a nil Node, which is an absent value.
type Node struct {
	Kind Kind
	// Scalar is a bool, int64, float64 or string, by Kind.
	Scalar any
	Items  []*Node
	// Entries are in file order, repeated keys included.
	Entries []Entry
	Span    source.Span
}

// An Entry is one key of a map with its value.
type Entry struct {
	Key     string
	KeySpan source.Span
	Value   *Node
}

// Entry returns the entry at a path of keys, or nil. Of repeated keys, the last counts.
func (n *Node) Entry(path ...string) *Entry {
	var found *Entry
	for _, key := range path {
		if n == nil {
			return nil
		}
		found = nil
		for i := range n.Entries {
			if n.Entries[i].Key == key {
				found = &n.Entries[i]
			}
		}
		if found == nil {
			return nil
		}
		n = found.Value
	}
	return found
}

// Get returns the value at a path of keys, or nil.
func (n *Node) Get(path ...string) *Node {
	if len(path) == 0 {
		return n
	}
	if entry := n.Entry(path...); entry != nil {
		return entry.Value
	}
	return nil
}

// Text returns a string's value, and "" for anything else.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	text, _ := n.Scalar.(string)
	return text
}

// Format is a file's syntax.
type Format int

// The syntaxes that are read into a tree.
const (
	YAML Format = iota
	JSON
	TOML
)

// A Doc is one document. It may be a part of a file: one of a YAML stream, or a paste's content.
type Doc struct {
	Format Format
	Root   *Node
	Span   source.Span
}
