package rules

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/node"
)

var containerdImport = Rule{
	ID: "containerd-import", Title: "An import of containerd's loses settings, or is not read", Severity: Error,
	Fix: "On containerd 1.x, keep all CRI settings in one file.",
	Check: eachContainerd(func(p *Pass, c *cri.Containerd) {
		for _, table := range c.Tables {
			if lost := lostSettings(c, table); table.ReplacedBy != nil && len(lost) > 0 && p.imports(c) {
				p.Report(replacedTable(table, lost))
			}
		}
		for _, fault := range p.faults(node.MissingImport) {
			if c.Version.RefusesMissingImport() {
				p.Report(Finding{
					At: fault.At, Fix: "Create the file, or remove it from imports.",
					Message: fmt.Sprintf("imports names %s, which does not exist, so containerd does not start.", fault.Path),
				})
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
			p.Report(finding)
		}
		p.checkImportPatterns(c)
	}),
}

// imports reports whether the later files are known to be imports of the first. Loose files may be alternatives to each other.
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

func (p *Pass) checkImportPatterns(c *cri.Containerd) {
	for _, doc := range c.Docs {
		if own := cri.SchemaOf(c.Docs[0]); c.Version.RefusesNewerImport() && own != 0 && cri.SchemaOf(doc) > own {
			p.Report(Finding{
				At: doc.Root.Entry("version").KeySpan, Fix: "Give both files the same version.",
				Message: "containerd 2.3.0 to 2.3.4 do not start with an import that has a higher version than config.toml's.",
			})
		}
		for i, item := range doc.Root.ItemsAt("imports") {
			if pattern := item.Text(); strings.Contains(pattern, "*") && !path.IsAbs(pattern) && !c.Version.ResolvesGlobsBesideFile() {
				right := path.Join(path.Dir(cmp.Or(doc.Span.File.Path, catalog.ContainerdPath)), pattern)
				p.Report(Finding{
					At: item.Span, Severity: Warning, Fix: fmt.Sprintf("Write %q.", right), Edits: []edit.Op{edit.Set(doc, right, "imports", fmt.Sprint(i))}, ChangesBehaviour: true,
					Message: "Before containerd 1.6.29 and 1.7.16, a relative pattern in imports starts at the working directory, and so matches nothing.",
				})
			}
		}
	}
}
