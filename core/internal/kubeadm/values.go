package kubeadm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// A Value is a string or a number in a document.
type Value struct {
	// Path is its keys with dots between them, without the positions in lists.
	Path string
	Text string
	At   source.Span
	// IsItem is true in a list. Elsewhere kubeadm takes most empty strings for absent.
	IsItem bool
}

// Values returns the document's values, other than extra arguments, placeholders and those that have a Fault.
func (d *Doc) Values() []Value {
	var values []Value
	var walk func(path string, entry *tree.Entry, isItem bool)
	walk = func(path string, entry *tree.Entry, isItem bool) {
		node := entry.Value
		if strings.HasSuffix(path, "xtraArgs") || slices.ContainsFunc(d.Faults, func(f Fault) bool { return f.Entry.Value == node }) {
			return
		}
		switch scalar := node.Scalar.(type) {
		case int64, float64:
			values = append(values, Value{path, fmt.Sprint(scalar), entry.KeySpan, isItem})
		case string, nil:
			if (scalar != nil || isItem && node.Kind == tree.Null) && !IsPlaceholder(node.Text()) {
				values = append(values, Value{path, node.Text(), entry.KeySpan, isItem})
			}
		}
		for _, item := range node.Items {
			walk(path, &tree.Entry{KeySpan: item.Span, Value: item}, true)
		}
		for i := range node.Entries {
			walk(strings.TrimPrefix(path+"."+node.Entries[i].Key, "."), &node.Entries[i], false)
		}
	}
	walk("", &tree.Entry{Value: d.Body}, false)
	return values
}

// Args returns the extra arguments at a path of the body, whichever shape they have. Of a repeated name, the last counts.
func (d *Doc) Args(keys ...string) []Value {
	var args []Value
	for _, entry := range d.Body.EntriesAt(keys...) {
		args = append(args, Value{Path: entry.Key, Text: entry.Value.Text(), At: entry.KeySpan})
	}
	for _, item := range d.Body.ItemsAt(keys...) {
		args = append(args, Value{Path: item.Get("name").Text(), Text: item.Get("value").Text(), At: item.Span})
	}
	return args
}

// Arg returns the value of a component's extra argument, or "".
func (d *Doc) Arg(component, name string) string {
	for _, arg := range slices.Backward(d.Args(component, "extraArgs")) {
		if arg.Path == name {
			return arg.Text
		}
	}
	return ""
}

// Has reports whether a path of the body holds anything but null or an empty string.
func (d *Doc) Has(keys ...string) bool {
	node := d.Body.Get(keys...)
	return node != nil && node.Kind != tree.Null && node.Scalar != ""
}
