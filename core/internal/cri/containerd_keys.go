package cri

import (
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// KnownKeys returns the catalog's keys that a path in one of the files may stand for: its own, and those that a newer schema has for it.
func (c *Containerd) KnownKeys(doc *tree.Doc, path []string) (keys []*catalog.Key) {
	if len(path) > 1 && path[0] == "plugins" && c.Names(doc) == shortNames {
		path = slices.Concat([]string{"plugins", FullName(path[1])}, path[2:])
	}
	paths, joined := [][]string{path}, strings.Join(path, "/")
	if c.Version.SplitsCRIPlugin() && SchemaOf(doc) < splitNames && len(path) > 2 && path[1] == longNames.CRIPlugin() {
		moved := Place(splitNames, path[2:]...)
		if moved[len(moved)-1] == "sandbox_mode" {
			moved[len(moved)-1] = "sandboxer"
		}
		paths = append(paths, moved)
	}
	for pair := range slices.Chunk(movedPaths(), 2) {
		if rest, isMoved := strings.CutPrefix(joined, pair[0]); isMoved && (rest == "" || rest[0] == '/') && SchemaOf(doc) < c.Version.Schema() {
			paths = append(paths, strings.Split(pair[1]+rest, "/"))
		}
	}
	for _, path := range paths {
		if key := catalog.ContainerdKeys().Find(path...); key != nil {
			keys = append(keys, key)
		}
	}
	return keys
}

// Key returns the key at a path in one of the files, or nil if no version has it, and whether this version does.
func (c *Containerd) Key(doc *tree.Doc, path []string) (key *catalog.Key, isIn bool) {
	for _, key = range c.KnownKeys(doc, path) {
		// 2.0 and 2.2 turn an older schema's sched_core into the shims' environment. Measured.
		if key.IsIn(c.Version.Version) || key.Name == "sched_core" && !c.Version.MigratesEachImport() && SchemaOf(doc) < splitNames {
			return key, true
		}
	}
	return key, false
}
