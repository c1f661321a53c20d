package rules

import (
	"cmp"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/suggest"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// eachContainerd is eachRuntime for a node that runs containerd.
func (p *Pass) eachContainerd(check func(c *cri.Containerd, report func(Finding))) {
	p.eachRuntime(func(r *cri.Runtime, report func(Finding)) {
		if r.Containerd != nil {
			check(r.Containerd, report)
		}
	})
}

// A lostSetting is a value in a CRI table that containerd does not end up with.
type lostSetting struct {
	// keys lead to it from its table, and path is its path in schema 2.
	keys, path []string
	entry      *tree.Entry
}

// maxSettings bounds the values of one table that are looked at.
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
		case !actual.Written() && (value.Scalar == false || value.Scalar == "" || value.Scalar == int64(0) || value.Kind == tree.List && len(value.Items) == 0):
		case cri.IsServerKey(keys[0]) && table.Name == catalog.PortableSchema.CRIPlugin() && c.Version.SplitsCRIPlugin():
		case isDriverKey(entry.Key):
			lost = slices.Insert(lost, 0, setting)
		default:
			lost = append(lost, setting)
		}
	})
	return lost
}

func isDriverKey(key string) bool { return suggest.Fold(key) == "systemdcgroup" }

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

// losesDriver reports whether a SystemdCgroup is written where containerd does not read it.
func losesDriver(c *cri.Containerd) bool {
	lost := len(misplacedDriverKeys(c)) > 0
	for _, table := range c.Tables {
		cri.Walk(table.Entry.Value, nil, func(keys []string, entry *tree.Entry) {
			if !lost && entry.Value.Scalar == true && isDriverKey(entry.Key) && c.Drops(table, keys) {
				lost = !c.Get(table.Path(keys)...).True()
			}
		})
	}
	return lost
}

var containerdTableIgnored = Rule{
	ID: "containerd-table-ignored", Title: "containerd does not read settings under this table's name", Severity: Error,
	Why: "The version line decides the names of the CRI's tables: plugins.cri in 1, io.containerd.grpc.v1.cri in 2, and io.containerd.cri.v1.runtime " +
		"and .images from 3. A file with no version line has version 1. Settings under another version's name are ignored, mostly in silence.",
	Fix:    "Use the table names that go with the file's version line.",
	Log:    "Ignoring unknown key in TOML for plugin",
	Source: "Measured with \"containerd config dump\" on 1.6, 1.7, 2.0 and 2.4",
	Check: func(p *Pass) {
		p.eachContainerd(func(c *cri.Containerd, report func(Finding)) {
			for _, table := range c.Tables {
				lost := lostSettings(c, table)
				if len(lost) == 0 || table.ReplacedBy != nil {
					continue
				}
				report(ignoredTable(c, table, lost))
			}
		})
	},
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

var containerdImport = Rule{
	ID: "containerd-import", Title: "An import of containerd's loses settings, or is not read", Severity: Error,
	Why: "On containerd 1.x an imported file that touches the CRI plugin replaces that plugin's whole table, SystemdCgroup included. " +
		"And conf.d is read only if config.toml itself lists it under imports, although \"containerd config dump\" always prints that line.",
	Fix:    "On containerd 1.x, keep all CRI settings in one file.",
	Source: "Measured with \"containerd config dump\"; containerd/containerd#6389",
	Check: func(p *Pass) {
		p.eachContainerd(func(c *cri.Containerd, report func(Finding)) {
			for _, table := range c.Tables {
				if lost := lostSettings(c, table); table.ReplacedBy != nil && len(lost) > 0 && p.imports(c) {
					report(replacedTable(table, lost))
				}
			}
			for _, fault := range p.faults(node.MissingImport) {
				if c.Version.RefusesMissingImport() {
					report(Finding{At: fault.At, Message: fmt.Sprintf("imports names %s, which does not exist, so containerd does not start.", fault.Path), Fix: "Create the file, or remove it from imports."})
				}
			}
			for _, fault := range p.faults(node.UnimportedFile) {
				pattern := path.Dir(fault.Path) + "/*.toml"
				finding := Finding{At: fault.At, Message: fmt.Sprintf("containerd does not read %s: config.toml does not list it under imports.", fault.Path)}
				if finding.Fix = fmt.Sprintf("Add %q to imports in config.toml.", pattern); len(c.Docs) > 0 {
					finding.Edits = []edit.Op{edit.Append(c.Docs[0], pattern, "imports")}
				} else if c.Version.AtLeast(2, 2) {
					continue // With no config.toml at all, the default one applies.
				}
				report(finding)
			}
			p.checkImportPatterns(c, report)
		})
	},
}

// imports reports whether the files are known to be one's imports, and not rival copies.
func (p *Pass) imports(c *cri.Containerd) bool {
	return p.IsRoot || c.Docs[0].Root.Get("imports") != nil
}

func replacedTable(table *cri.Table, lost []lostSetting) Finding {
	winner := table.ReplacedBy
	importer := fileName(winner.Doc.Span.File)
	finding := Finding{
		At: lost[0].entry.KeySpan,
		Message: fmt.Sprintf("imports brings in %s, whose %s replaces this file's whole table, so containerd loses %s.",
			importer, cri.TableName(table.Keys...), lostNames(lost)),
		Fix:     fmt.Sprintf("Move the CRI settings of %s into %s, so that one file has them all.", importer, fileName(table.Doc.Span.File)),
		Related: []Related{{winner.Entry.KeySpan, "this table wins"}},
		Edits:   []edit.Op{edit.MoveTo(winner.Doc, winner.Keys, table.Doc, table.Keys)},
	}
	if imports := table.Doc.Root.Entry("imports"); imports != nil {
		finding.Related = append(finding.Related, Related{imports.KeySpan, "it is imported here"})
	}
	return finding
}

func (p *Pass) checkImportPatterns(c *cri.Containerd, report func(Finding)) {
	for _, doc := range c.Docs {
		if version := cri.SchemaOf(doc); c.Version.RefusesNewerImport() && version > max(cri.SchemaOf(c.Docs[0]), 1) {
			finding := Finding{
				At:      doc.Root.Entry("version").KeySpan,
				Message: "containerd 2.3.0 to 2.3.4 refuse an import with a higher version than config.toml's.", Fix: "Give both files the same version.",
			}
			if c.Version.Patch == catalog.AnyPatch {
				finding.Severity = Warning
			}
			report(finding)
		}
		for i, item := range cmp.Or(doc.Root.Get("imports"), &tree.Node{}).Items {
			if pattern := item.Text(); strings.Contains(pattern, "*") && !path.IsAbs(pattern) && !c.Version.ResolvesGlobsBesideFile() {
				right := path.Join(path.Dir(cmp.Or(doc.Span.File.Path, cri.ContainerdPath)), pattern)
				report(Finding{
					At: item.Span, Severity: Warning, Fix: fmt.Sprintf("Write %q.", right), Edits: []edit.Op{edit.Set(doc, right, "imports", fmt.Sprint(i))}, ChangesBehaviour: true,
					Message: "Before containerd 1.6.29 and 1.7.16, a relative pattern in imports starts at the working directory, and so matches nothing.",
				})
			}
		}
	}
}

type driverKey struct {
	doc   *tree.Doc
	keys  []string
	entry *tree.Entry
}

// misplacedDriverKeys returns each SystemdCgroup = true that is not a handler's option, outside the tables that are lost as a whole.
func misplacedDriverKeys(c *cri.Containerd) []driverKey {
	var found []driverKey
	for _, doc := range c.Docs {
		cri.Walk(doc.Root, nil, func(keys []string, entry *tree.Entry) {
			if entry.Value.Scalar != true || len(found) >= cri.MaxHandlers ||
				!isDriverKey(entry.Key) && (len(keys) < 2 || keys[len(keys)-2] != "options" || suggest.Nearest(entry.Key, []string{"SystemdCgroup"}) == "") {
				return
			}
			at := slices.IndexFunc(c.Tables, func(t *cri.Table) bool {
				return t.Doc == doc && len(keys) > len(t.Keys) && slices.Equal(keys[:len(t.Keys)], t.Keys)
			})
			if at >= 0 {
				below := keys[len(c.Tables[at].Keys):]
				isOption := len(below) >= 4 && below[0] == "containerd" && below[len(below)-2] == "options" && (below[1] == "runtimes") == (len(below) == 5)
				switch {
				case c.Tables[at].Ignored || c.Tables[at].ReplacedBy != nil:
					return
				case isOption && strings.EqualFold(entry.Key, "SystemdCgroup") && (len(below) == 5 || c.LegacyHandler().Text() != ""):
					return
				case len(below) == 1 && entry.Key == "systemd_cgroup":
					return
				}
			}
			found = append(found, driverKey{doc, slices.Clone(keys), entry})
		})
	}
	return found
}

var containerdDriverKey = Rule{
	ID: "containerd-systemd-cgroup", Title: "SystemdCgroup is misplaced or misspelt", Severity: Error,
	Why: "The driver is an option of each handler, and containerd checks no handler's options. The older systemd_cgroup is another switch: " +
		"on 1.x it stops the CRI plugin from loading, and on 2.x it is ignored.",
	Fix:    "Write SystemdCgroup = true in the options table of each runc handler.",
	Log:    "invalid plugin config: `systemd_cgroup` only works for runtime io.containerd.runtime.v1.linux",
	Source: "Measured with \"containerd config dump\"; containerd/containerd, pkg/cri/config/config.go",
	Check: func(p *Pass) {
		p.eachRuntime(func(r *cri.Runtime, report func(Finding)) {
			c := r.Containerd
			if c == nil || len(r.Handlers) == 0 {
				return
			}
			for _, key := range misplacedDriverKeys(c) {
				if p.IsRoot || len(key.keys) > 1 || key.doc.Root.Get("plugins") != nil {
					report(misplacedDriver(r, key))
				}
			}
			for _, h := range r.Handlers {
				if h.Driver == "" {
					finding := Finding{At: h.Setting.At, Fix: "Write true or false, without quotes."}
					finding.Message = fmt.Sprintf("%s must be a boolean, not %s, so no container of the handler %s starts.", h.Setting.Name, h.Setting.Node.Kind, h.Name)
					if meant, err := strconv.ParseBool(h.Setting.Text()); err == nil {
						finding.Edits = h.Setting.Set(meant)
					}
					report(finding)
				}
			}
			h, legacy := r.Handlers[0], c.Get("systemd_cgroup")
			if !legacy.True() || h.Setting.Node == legacy.Node {
				return
			}
			finding := Finding{At: legacy.At, Message: "systemd_cgroup is the switch of a runtime that containerd no longer uses, and stops the CRI plugin from loading."}
			finding.Fix, finding.Edits = "Remove systemd_cgroup.", []edit.Op{edit.Delete(legacy.Doc, legacy.Keys...)}
			if c.Version.IgnoresLegacySystemdCgroup() {
				finding.Message = "containerd 2 ignores systemd_cgroup. The driver is each handler's SystemdCgroup."
			}
			if h.Driver != choice.DriverSystemd {
				finding.Fix = fmt.Sprintf("Remove systemd_cgroup, and set %s.", h.Spell(choice.DriverSystemd))
				finding.Edits = append(h.Switch(choice.DriverSystemd), finding.Edits...)
			} else if c.Version.IgnoresLegacySystemdCgroup() {
				finding.Severity = Warning
			}
			report(finding)
		})
	},
}

func misplacedDriver(r *cri.Runtime, key driverKey) Finding {
	h := r.Handlers[0]
	if at := slices.Index(key.keys, "runtimes"); at >= 0 && at+2 < len(key.keys) {
		if named := slices.IndexFunc(r.Handlers, func(h cri.Handler) bool { return h.Name == key.keys[at+1] }); named >= 0 {
			h = r.Handlers[named]
		}
	}
	finding := Finding{
		At: key.entry.KeySpan, Message: fmt.Sprintf("containerd ignores %s %s.", key.entry.Key, whereInTOML(key.keys)),
		Fix: fmt.Sprintf("Write %s.", h.Spell(choice.DriverSystemd)), Edits: []edit.Op{edit.Delete(key.doc, key.keys...)},
	}
	switch h.Driver {
	case choice.DriverSystemd:
		finding.Severity, finding.Fix = Warning, "Remove it: the handler's options already have SystemdCgroup = true."
	default:
		finding.Edits = append(h.Switch(choice.DriverSystemd), finding.Edits...)
	}
	return finding
}
