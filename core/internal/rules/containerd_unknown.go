package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/stable"
	"github.com/kgen-project/kgen/core/internal/suggest"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// A keyWalk holds one of containerd's files to the keys of one version.
type keyWalk struct {
	*Pass
	c   *cri.Containerd
	doc *tree.Doc
	// others are the keys that only other versions have.
	others []*tree.Entry
}

// checkEveryKey comes after the checks of single keys, which know more about those.
func (p *Pass) checkEveryKey(c *cri.Containerd, doc *tree.Doc) {
	// A paste of bare keys has left its table behind.
	if p.isSnippet(doc) && doc.Root.Get("plugins") == nil {
		return
	}
	w := &keyWalk{Pass: p, c: c, doc: doc}
	w.walk(doc.Root, nil)
	if len(w.others) == 0 || len(p.Runtimes) != 1 {
		return
	}
	names := textsOf(w.others[:min(len(w.others), 3)], func(entry *tree.Entry) string { return entry.Key })
	if more := len(w.others) - len(names); more > 0 {
		names = append(names, fmt.Sprint(more, " more"))
	}
	p.Report(Finding{
		At: w.others[0].KeySpan, Severity: Info, Fix: "Delete what you do not need for another version.",
		Message: fmt.Sprintf("containerd %s does not have %s, which other versions read.", c.Version, listWords(names, "and")),
	})
}

func (w *keyWalk) walk(table *tree.Node, keys []string) {
	for i := range table.Entries {
		entry, path := &table.Entries[i], append(slices.Clip(keys), table.Entries[i].Key)
		if w.isExplained(path, entry) {
			continue
		}
		switch key, isIn := w.c.Key(w.doc, path); {
		case key == nil && w.isOnlyIn2(path):
			w.others = append(w.others, entry)
		case key == nil:
			w.stray(path, entry)
		case !isIn && entry.Value.Kind != tree.Map && !isBlankValue(entry.Value):
			w.others = append(w.others, entry)
		case isIn && !fitsKind(key, entry.Value) && entry.Key != "version":
			w.Report(wrongKind(entry, key, "containerd does not start"))
		case key.Kind == "table":
			w.walk(entry.Value, path)
		}
	}
}

// isOnlyIn2 reports whether a key of the CRI's table is no slip, but one that containerd 2 added to its own tables.
func (w *keyWalk) isOnlyIn2(path []string) bool {
	keys := catalog.ContainerdKeys()
	return isInUnsplitCRI(w.c, path) &&
		keys.Find(cri.Place(catalog.NewestSchema, path[2:]...)...) != nil && keys.Homes(path[len(path)-1], w.c.Version.Version) == nil
}

// isInUnsplitCRI reports whether a key lies below the one CRI table of containerd 1.x.
func isInUnsplitCRI(c *cri.Containerd, path []string) bool {
	return !c.Version.SplitsCRIPlugin() && len(path) > 2 && cri.FullName(path[1]) == catalog.PortableSchema.CRIPlugin()
}

func isBlankValue(value *tree.Node) bool {
	return value.Scalar == false || value.Scalar == "" || value.Scalar == int64(0) || value.Kind == tree.List && len(value.Items) == 0
}

// isExplained reports whether another check speaks of a key.
func (w *keyWalk) isExplained(path []string, entry *tree.Entry) bool {
	for _, table := range w.c.Tables {
		if table.Doc != w.doc || len(path) < 2 || table.Keys[1] != path[1] {
			continue
		}
		below := path[min(len(path), len(table.Keys)):]
		// The CRI service keeps its own settings under the old name.
		isServers := len(table.Keys) == 2 && table.Name == catalog.PortableSchema.CRIPlugin() && w.c.Version.SplitsCRIPlugin() &&
			(len(below) == 0 || cri.IsServerKey(below[0]) || entry.Value.Scalar == false)
		if table.Ignored && !isServers || len(below) > 0 && entry.Value.Kind != tree.Map && table.Misplaces(below) {
			return true
		}
	}
	return isDriverKey(entry.Key) && entry.Key != "systemd_cgroup" || entry.Key == "version" && len(path) > 1 ||
		slices.ContainsFunc(w.findings, func(f Finding) bool { return f.At == entry.KeySpan })
}

func (w *keyWalk) stray(path []string, entry *tree.Entry) {
	var siblings []string
	for _, parent := range w.c.KnownKeys(w.doc, path[:len(path)-1]) {
		siblings = append(siblings, parent.Names()...)
	}
	if len(path) == 2 && path[0] == "plugins" {
		// A build may have more plugins, and a short name is another rule's.
		near := suggest.Nearest(entry.Key, siblings)
		if near == "" || !isPluginURI(entry.Key) || suggest.Nearest(pluginID(entry.Key), []string{pluginID(near)}) == "" || strings.Contains(entry.Key, ".snapshotter.") {
			return
		}
	}
	homes := catalog.ContainerdKeys().Homes(entry.Key, w.c.Version.Version)
	// The nearest home shares the longest path with the key.
	shared := func(home []string) (n int) {
		for n < min(len(home), len(path)) && (home[n] == path[n] || home[n] == "*") {
			n++
		}
		return n
	}
	stable.Sort(homes, func(a, b []string) int { return shared(b) - shared(a) })
	finding := strayKey("containerd", path, entry, siblings, homes)
	if entry.Value.Kind != tree.Map && isBlankValue(entry.Value) && finding.Severity == Warning {
		return // Most likely a default of a version older than any that was measured.
	}
	w.Report(unlessParked(unlessTaken(w.c, w.doc, path, finding), entry.Key, suggest.Nearest(entry.Key, siblings)))
}

// unlessTaken softens a finding about a key that containerd 1.x takes all the same.
// Where one of the CRI's tables is missing, it looks for that table's keys in the plugin's own.
func unlessTaken(c *cri.Containerd, doc *tree.Doc, path []string, finding Finding) Finding {
	above, name := path[:len(path)-1], path[len(path)-1]
	if !isInUnsplitCRI(c, path) || len(above) != 2 {
		return finding
	}
	for _, parent := range c.KnownKeys(doc, above) {
		for _, table := range parent.Keys {
			isFixed := table.Kind == "table" && table.Name != "*" && slices.Contains(table.Names(), name) && table.Find(name).Kind != "table"
			if isFixed && table.IsIn(c.Version.Version) && doc.Root.Get(above...).Get(table.Name) == nil {
				finding.Severity = Warning
				finding.Message = fmt.Sprintf("%s is outside its table. containerd 1.x takes it only while the file has no table %s, and 2.x ignores it.", name, table.Name)
			}
		}
	}
	return finding
}

func pluginID(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }
