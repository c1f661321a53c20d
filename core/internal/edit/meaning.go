package edit

import (
	"reflect"
	"slices"
	"strconv"

	"github.com/kgen-project/kgen/core/internal/tree"
)

// A meaning does to a document's plain value what an edit should do to the document. It may change its argument.
type meaning func(root any) any

func unchanged(root any) any { return root }

func setting(path []string, value any) meaning {
	return func(root any) any { return with(root, path, value) }
}

func removing(path []string) meaning {
	return func(root any) any { return without(root, path) }
}

func moving(from, to []string, value any) meaning {
	return func(root any) any { return with(without(root, from), to, value) }
}

// with returns a value in which a path holds a new one.
func with(value any, path []string, leaf any) any {
	if len(path) == 0 {
		return leaf
	}
	if list, ok := value.([]any); ok {
		if i, err := strconv.Atoi(path[0]); err == nil && i >= 0 && i < len(list) {
			list[i] = with(list[i], path[1:], leaf)
			return list
		}
	}
	entries, ok := value.(map[string]any)
	if !ok {
		entries = map[string]any{}
	}
	entries[path[0]] = with(entries[path[0]], path[1:], leaf)
	return entries
}

// without returns a value that lacks a path, which must be there.
func without(value any, path []string) any {
	switch value := value.(type) {
	case []any:
		i, _ := strconv.Atoi(path[0])
		if len(path) == 1 {
			return slices.Delete(value, i, i+1)
		}
		value[i] = without(value[i], path[1:])
	case map[string]any:
		if len(path) == 1 {
			delete(value, path[0])
		} else {
			value[path[0]] = without(value[path[0]], path[1:])
		}
	}
	return value
}

func sameMeaning(got, want any, format tree.Format) bool {
	if format == tree.TOML {
		// A table that only a longer header named comes and goes with that header.
		got, want = withoutEmptyMaps(got), withoutEmptyMaps(want)
	}
	return reflect.DeepEqual(got, want)
}

func withoutEmptyMaps(value any) any {
	entries, _ := value.(map[string]any)
	for key, entry := range entries {
		if inner, ok := withoutEmptyMaps(entry).(map[string]any); ok && len(inner) == 0 {
			delete(entries, key)
		}
	}
	return value
}
