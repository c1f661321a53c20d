package kubelet

import (
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// ResolveDump returns the settings that a kubelet would have in a release, from the dump that it served in another.
// A dump shows defaults as if they were written. Those that the release does not share are left out, and returned as stale.
func ResolveDump(release, dumpedBy catalog.Release, in Inputs) (settings *Settings, stale []*Setting) {
	before, after := Resolve(dumpedBy, in), Resolve(release, in)
	for _, setting := range before.All() {
		if !setting.Written() || !before.isDefault(setting.Field, setting.Value) {
			continue
		}
		if field := release.Field(setting.Field.Path); field == nil || field.Type != setting.Field.Type || !after.isDefault(field, setting.Value) {
			stale = append(stale, setting)
		}
	}
	pruned := *in.Config
	pruned.Root = without(pruned.Root, "", func(path string, value *tree.Node) bool {
		// An object that is left empty was dumped only because its Go field is no pointer.
		isHusk := value.Kind == tree.Map && len(value.Entries) == 0 && dumpedBy.HasField(path) && !release.HasField(path)
		return isHusk || slices.ContainsFunc(stale, func(setting *Setting) bool { return setting.Field.Path == path })
	})
	in.Config = &pruned
	return Resolve(release, in), stale
}

func (s *Settings) isDefault(field *catalog.Field, value any) bool {
	if usual := s.Default(field); usual != nil {
		return SameValue(field, value, usual)
	}
	return !field.Pointer && IsZero(field, value)
}

// without returns a copy of a map that lacks the entries which drop names by their dotted path, innermost first.
func without(node *tree.Node, parent string, drop func(path string, value *tree.Node) bool) *tree.Node {
	if node == nil || node.Kind != tree.Map {
		return node
	}
	copied := *node
	copied.Entries = nil
	for _, entry := range node.Entries {
		path := strings.TrimPrefix(parent+"."+entry.Key, ".")
		if entry.Value = without(entry.Value, path, drop); !drop(path, entry.Value) {
			copied.Entries = append(copied.Entries, entry)
		}
	}
	return &copied
}
