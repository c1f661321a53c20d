package kubeadm

import (
	"fmt"
	"strings"

	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// A Value is a string or a number in a document.
type Value struct {
	// Path is its keys with dots between them, without the positions in lists.
	Path string
	Text string
	At   *source.Span
	// IsItem is true in a list. Elsewhere kubeadm takes most empty strings for absent.
	IsItem bool
}

// Key returns the last key of the path.
func (v *Value) Key() string { return v.Path[strings.LastIndexByte(v.Path, '.')+1:] }

// Values returns the document's values, other than extra arguments, placeholders and those that have a Fault.
func (d *Doc) Values() []*Value { return d.addValues(nil, "", d.Body, &d.Body.Span) }

func (d *Doc) addValues(values []*Value, path string, node *tree.Node, at *source.Span) []*Value {
	for i := range d.Faults {
		if d.Faults[i].Entry.Value == node {
			return values
		}
	}
	text, isItem := node.Text(), at == &node.Span
	if node.Kind == tree.Int || node.Kind == tree.Float {
		text = fmt.Sprint(node.Scalar)
	}
	if (text != "" || node.Kind == tree.String || node.Kind == tree.Null && isItem) && !IsPlaceholder(text) {
		values = append(values, &Value{path, text, at, isItem})
	}
	for _, item := range node.Items {
		values = d.addValues(values, path, item, &item.Span)
	}
	for i := range node.Entries {
		if below := &node.Entries[i]; !strings.HasSuffix(below.Key, "xtraArgs") && (!below.Merged || node.Entry(below.Key) == below) {
			values = d.addValues(values, strings.TrimPrefix(path+"."+below.Key, "."), below.Value, &below.KeySpan)
		}
	}
	return values
}

// Get returns what the body holds at a path with dots, or nil.
func (d *Doc) Get(path string) *tree.Node { return d.Body.Get(strings.Split(path, ".")...) }

// Text returns the string at a path with dots, or "".
func (d *Doc) Text(path string) string { return d.Get(path).Text() }

// Has reports whether a path holds anything but null or an empty string.
func (d *Doc) Has(path string) bool {
	node := d.Get(path)
	return node != nil && node.Kind != tree.Null && node.Scalar != ""
}

// Args returns the extra arguments at a path, whichever shape they have. Each has its name for a Path.
func (d *Doc) Args(path string) []*Value {
	var args []*Value
	if node := d.Get(path); node != nil {
		for i := range node.Entries {
			entry := &node.Entries[i]
			args = append(args, &Value{Path: entry.Key, Text: entry.Value.Text(), At: &entry.KeySpan})
		}
		for _, item := range node.Items {
			args = append(args, &Value{Path: item.Get("name").Text(), Text: item.Get("value").Text(), At: &item.Span})
		}
	}
	return args
}

// Arg returns the last value of a component's extra argument, or "".
func (d *Doc) Arg(component, name string) (text string) {
	for _, arg := range d.Args(component + ".extraArgs") {
		if arg.Path == name {
			text = arg.Text
		}
	}
	return text
}
