package kubelet

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// jsonPatch applies the add, replace and remove operations of an RFC 6902 patch.
func (m *merger) jsonPatch(root Origin) {
	for i, step := range root.Doc.Root.Items {
		at := root.below(strconv.Itoa(i), step.Span)
		at = at.below("value", step.Span)
		keys := strings.Split(strings.TrimPrefix(step.Get("path").Text(), "/"), "/")
		for j, key := range keys {
			keys[j] = strings.NewReplacer("~1", "/", "~0", "~").Replace(key)
		}
		switch value := step.Get("value"); step.Get("op").Text() {
		case "add", "replace":
			if value != nil {
				m.patchAt(keys, value, step.Get("op").Text() == "add", at)
			}
		case "remove":
			m.patchAt(keys, &tree.Node{Span: step.Span}, false, at)
		}
	}
}

// patchAt puts a value at a path. A null value removes what is there.
func (m *merger) patchAt(keys []string, node *tree.Node, inserts bool, at Origin) {
	field := m.Release.Root()
	for len(keys) > 0 && field.Type == catalog.Object {
		child := field.Field(keys[0])
		if child == nil {
			entry := &tree.Entry{Key: keys[0], KeySpan: at.Span, Value: node}
			m.fault(Fault{Kind: tree.UnknownKey, Origin: at, Field: field, Written: node, Entry: entry})
			return
		}
		field, keys = child, keys[1:]
	}
	switch {
	case len(keys) == 0:
		if node.Kind == tree.Map {
			m.unset(field, at)
		}
		m.merge(field, node, at)
	case len(keys) == 1 && field.Type == catalog.Map:
		at.Value = m.value(field.Elem, node, at)
		setting := m.setting(field)
		setting.entry(keys[0]).assign(at)
		at.Value = map[string]any{keys[0]: at.Value}
		setting.assign(at)
	case len(keys) == 1 && field.Type == catalog.List:
		at.Value = patchedList(m.List(field.Path), keys[0], m.value(field.Elem, node, at), inserts)
		m.setting(field).assign(at)
	}
}

func patchedList(items []any, position string, value any, inserts bool) []any {
	items = slices.Clone(items)
	index, err := strconv.Atoi(position)
	if err != nil || index < 0 || index > len(items) {
		index = len(items)
	}
	if !inserts && index < len(items) {
		items = slices.Delete(items, index, index+1)
	}
	if value != nil {
		items = slices.Insert(items, index, value)
	}
	return items
}
