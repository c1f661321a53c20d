package rules

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// A lostSetting is a value in a CRI table that containerd does not end up with.
type lostSetting struct {
	// keys lead to it from its table, and path is its path in schema 2.
	keys, path []string
	entry      *tree.Entry
}

// maxSettings bounds the values of one table or list that are looked at.
const maxSettings = 1000

// lostSettings returns the values of a table that have no effect and are not plainly defaults. SystemdCgroup comes first.
func lostSettings(c *cri.Containerd, table *cri.Table) []lostSetting {
	var lost []lostSetting
	looked := 0
	cri.Walk(table.Entry.Value, nil, func(keys []string, entry *tree.Entry) {
		if entry.Value.Kind == tree.Map || !c.Drops(table, keys) {
			return
		}
		if looked++; looked > maxSettings {
			return
		}
		setting := lostSetting{slices.Clone(keys), table.Path(keys), entry}
		actual := c.Get(setting.path...)
		switch value := entry.Value; {
		case actual.Node == value || actual.Written() && (table.ReplacedBy != nil || reflect.DeepEqual(actual.Node.Value(), value.Value())):
		case !actual.Written() && isBlankValue(value):
		case cri.IsServerKey(keys[0]) && table.Name == catalog.PortableSchema.CRIPlugin() && c.Version.SplitsCRIPlugin():
		case isDriverKey(entry.Key):
			lost = append([]lostSetting{setting}, lost...)
		default:
			lost = append(lost, setting)
		}
	})
	return lost
}

func lostNames(lost []lostSetting) string {
	var names []string
	for _, setting := range lost {
		if !slices.Contains(names, setting.entry.Key) {
			names = append(names, setting.entry.Key)
		}
	}
	if len(names) > 4 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:3], ", "), len(names)-3)
	}
	return strings.Join(names, ", ")
}

var containerdTableIgnored = Rule{
	ID: "containerd-table-ignored", Title: "containerd does not read settings under this table's name", Severity: Error,
	Fix: "Use the table names that go with the file's version line.",
	Messages: Messages{
		Remarks:  []string{"Ignoring unknown key in TOML for plugin"},
		CausedBy: []*Rule{&containerdDriverKey, &containerdRegistry},
		Files:    containerdFiles,
	},
	Check: eachContainerd(func(p *Pass, c *cri.Containerd) {
		for _, table := range c.Tables {
			if lost := lostSettings(c, table); len(lost) > 0 && table.ReplacedBy == nil {
				p.Report(ignoredTable(c, table, lost))
			}
		}
	}),
}

// isSnippet reports whether a document is a pasted part of a file, whose version line was left behind.
func (p *Pass) isSnippet(doc *tree.Doc) bool { return !p.IsRoot && doc != nil && node.IsSnippet(doc) }

func ignoredTable(c *cri.Containerd, table *cri.Table, lost []lostSetting) Finding {
	doc, schema := table.Doc, cri.SchemaOf(table.Doc)
	names := c.Names(doc)
	if !table.Ignored {
		names = catalog.NewestSchema
	}
	home := cri.Place(names, lost[0].path...)
	finding := Finding{At: lost[0].entry.KeySpan}
	if version := doc.Root.Entry("version"); version != nil {
		finding.Related = []Related{{version.KeySpan, "the version line"}}
	}
	finding.Fix = fmt.Sprintf("Put %s under %s.", home[len(home)-1], cri.TableName(home[:len(home)-1]...))
	for _, setting := range lost {
		finding.Edits = append(finding.Edits, edit.Move(doc, slices.Concat(table.Keys, setting.keys), cri.Place(names, setting.path...)))
	}
	written := cri.TableName(table.Keys...)
	switch {
	case len(table.Keys) > 2:
		finding.Message = fmt.Sprintf("containerd ignores %s: the plugin's name in %s lacks its quotes.", lostNames(lost), written)
	case !table.Ignored:
		finding.Message = fmt.Sprintf("containerd ignores %s under %s. It looks under %s.", lostNames(lost), written, cri.TableName(home[:len(home)-1]...))
	case schema <= 1 && len(c.Docs) == 1 && (table.Name == "cri" || table.Name == catalog.PortableSchema.CRIPlugin()):
		finding.Message = fmt.Sprintf("Without the line version = 2, containerd ignores all that is under %s: %s.", written, lostNames(lost))
		if renames, ok := longPluginNames(doc); ok {
			finding.Fix, finding.Edits = "Put version = 2 at the top of the file.", append(renames, edit.Set(doc, int(catalog.PortableSchema), "version"))
			if len(renames) > 0 {
				finding.Fix = fmt.Sprintf("Put version = 2 at the top of the file, and write [plugins.%q] for [plugins.cri].", catalog.PortableSchema.CRIPlugin())
			}
		}
	default:
		finding.Message = fmt.Sprintf("In a file of version %d, containerd ignores %s under %s. It looks under %s.",
			cmp.Or(c.Schema, schema, 1), lostNames(lost), written, cri.TableName(home[:2]...))
	}
	return finding
}

// longPluginNames returns the edits that make a file fit for a version line of 2, and false if that takes more.
func longPluginNames(doc *tree.Doc) ([]edit.Op, bool) {
	var edits []edit.Op
	for _, entry := range doc.Root.Get("plugins").Entries {
		if entry.Key == "cri" {
			edits = append(edits, edit.Move(doc, []string{"plugins", "cri"}, []string{"plugins", catalog.PortableSchema.CRIPlugin()}))
		} else if !isPluginURI(entry.Key) {
			return nil, false
		}
	}
	return edits, true
}

func isPluginURI(name string) bool { return strings.Count(name, ".") >= 3 }
