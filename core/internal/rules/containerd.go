package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/suggest"
	"github.com/kgen-project/kgen/core/internal/tree"
)

var containerdCRIDisabled = Rule{
	ID: "containerd-cri-disabled", Title: "containerd's CRI plugin is turned off", Severity: Error,
	Fix: "Remove \"cri\" from disabled_plugins, and restart containerd.",
	Messages: Messages{
		Symptoms: []string{"Unimplemented desc = unknown service runtime.v1"},
		CausedBy: []*Rule{&runtimeVersion, &containerdRegistry, &containerdDriverKey, &containerdHandler, &containerdKeyIgnored},
		Files:    containerdFiles,
	},
	Check: eachContainerd(func(p *Pass, c *cri.Containerd) {
		for _, doc := range c.Docs {
			for i, item := range doc.Root.ItemsAt("disabled_plugins") {
				name := item.Text()
				if name != "cri" && name != catalog.PortableSchema.CRIPlugin() && !strings.HasPrefix(name, "io.containerd.cri.v1") {
					continue
				}
				p.Report(Finding{
					At: item.Span, Message: fmt.Sprintf("disabled_plugins lists %q, so containerd does not serve the kubelet.", name),
					Fix:   fmt.Sprintf("Remove %q from disabled_plugins, and restart containerd.", name),
					Edits: []edit.Op{edit.Delete(doc, "disabled_plugins", strconv.Itoa(i))},
				})
			}
		}
	}),
}

var containerdVersionLine = Rule{
	ID: "containerd-version-line", Title: "containerd refuses the file's version line, or the names that go with it", Severity: Error,
	Fix: "Write the file in a version that this containerd reads; \"kgen migrate\" converts it.",
	Messages: Messages{
		Refusals: []string{
			"unsupported config version", "higher than root config version", "invalid disabled plugin URI", "invalid plugin key URI",
			"expected containerd config version equal to or less than",
		},
		CausedBy: []*Rule{&containerdImport},
		Files:    containerdFiles,
	},
	Check: eachContainerd(func(p *Pass, c *cri.Containerd) {
		for _, doc := range c.Docs {
			p.checkVersionLine(c, doc)
			p.checkPluginNames(c, doc)
		}
	}),
}

func (p *Pass) checkVersionLine(c *cri.Containerd, doc *tree.Doc) {
	entry := doc.Root.Entry("version")
	if entry == nil {
		// After a table's header, the line belongs to that table.
		cri.Walk(doc.Root.Get("plugins"), []string{"plugins"}, func(keys []string, entry *tree.Entry) {
			if entry.Key == "version" && entry.Value.Kind == tree.Int && c.Docs[0] == doc {
				p.Report(Finding{
					At: entry.KeySpan, Message: "The version line comes after a table's header, so it is a key of that table, and the file has no version.",
					Fix: "Move the version line to the top of the file.", Edits: []edit.Op{edit.Move(doc, slices.Clone(keys), []string{"version"})},
				})
			}
		})
		return
	}
	finding := Finding{At: entry.KeySpan}
	switch schema := cri.SchemaOf(doc); {
	case entry.Value.Kind != tree.Int:
		finding.Message, finding.Fix = fmt.Sprintf("version must be a whole number, not %s, so containerd does not start.", entry.Value.Kind), "Write the number alone."
		if number, err := strconv.Atoi(entry.Value.Text()); err == nil {
			finding.Edits = []edit.Op{edit.Set(doc, number, "version")}
		}
	case schema <= c.Version.Schema() || schema != c.Schema:
		return
	case c.Version.RefusesNewerSchema():
		finding.Message = fmt.Sprintf("containerd %s reads files up to version %d, and does not start with version = %d.", c.Version, c.Version.Schema(), schema)
	default:
		finding.Message = fmt.Sprintf("containerd %s does not know version = %d, and reads the file as version %d without a word.", c.Version, schema, c.Version.Schema())
	}
	p.Report(finding)
}

func (p *Pass) checkPluginNames(c *cri.Containerd, doc *tree.Doc) {
	// 1.x judges the merged file, and 2.x has by then renamed what it found in a file of version 1.
	schema := c.Schema
	if c.Version.SplitsCRIPlugin() {
		schema = cri.SchemaOf(doc)
	}
	if schema < catalog.PortableSchema {
		return
	}
	for _, key := range [...]string{"disabled_plugins", "required_plugins"} {
		for _, item := range doc.Root.ItemsAt(key) {
			if name := item.Text(); !isPluginURI(name) && (name != "cri" || key != "disabled_plugins") {
				p.Report(Finding{
					At: item.Span, Message: fmt.Sprintf("From version 2, %s takes full names, so containerd does not start with %q.", key, name),
					Fix: "Write the plugin's type and id as \"ctr plugins ls\" prints them, with a dot between.",
				})
			}
		}
	}
	for _, entry := range doc.Root.EntriesAt("plugins") {
		if isPluginURI(entry.Key) || !c.Version.RefusesShortPluginKeys() {
			continue
		}
		finding := Finding{
			At: entry.KeySpan, Message: fmt.Sprintf("With version = 2, containerd does not start with the short name in [plugins.%s].", entry.Key),
			Fix: "Write the plugin's full name, in quotes.",
		}
		for _, table := range c.Tables {
			if table.Doc == doc && table.Keys[1] == entry.Key && table.Name != catalog.NewestSchema.RuntimePlugin() && table.Name != catalog.NewestSchema.ImagesPlugin() {
				right := []string{"plugins", catalog.PortableSchema.CRIPlugin()}
				finding.Fix, finding.Edits = fmt.Sprintf("Write %s.", cri.TableName(right...)), []edit.Op{edit.Move(doc, table.Keys, right)}
			}
		}
		p.Report(finding)
	}
}

var containerdHandler = Rule{
	ID: "containerd-handler", Title: "A runtime handler is missing or has no usable type", Severity: Error,
	Fix: "Give each handler runtime_type = \"" + catalog.RuncType + "\", and declare the one that default_runtime_name names.",
	Messages: Messages{
		Refusals: []string{"no corresponding runtime configured in"},
		Failures: []string{"container.Runtime.Name must be set", "no runtime for {name} is configured"},
		Files:    containerdFiles,
	},
	Check: eachContainerd(func(p *Pass, c *cri.Containerd) {
		names := c.HandlerNames()
		for _, name := range names {
			if runtimeType := c.RuntimeType(name); runtimeType.Doc != nil && !p.isSnippet(runtimeType.Doc) {
				p.checkRuntimeType(c, name, runtimeType)
			}
		}
		chosen := c.DefaultHandler()
		if slices.Contains(names, chosen.Text()) || c.LegacyHandler().Text() != "" || len(names) >= cri.MaxHandlers || p.isSnippet(chosen.Doc) {
			return
		}
		finding := Finding{
			At: chosen.At, Fix: fmt.Sprintf("Declare the handler %s, or name one of %s.", chosen.Text(), strings.Join(names, ", ")),
			Message: fmt.Sprintf("default_runtime_name is %q, but there is no such table under runtimes, so the CRI plugin does not load.", chosen.Text()),
		}
		if near := suggest.Nearest(chosen.Text(), names); chosen.Text() == "runc" {
			finding.Message += " On containerd 1.x, declaring any handler removes the built-in one."
			finding.Fix, finding.Edits = fmt.Sprintf("Declare runtimes.runc with runtime_type = %q.", catalog.RuncType), c.RuntimeType("runc").Set(catalog.RuncType)
		} else if near != "" {
			finding.Fix, finding.Edits = fmt.Sprintf("Set default_runtime_name = %q.", near), chosen.Set(near)
		}
		p.Report(finding)
	}),
}

func (p *Pass) checkRuntimeType(c *cri.Containerd, name string, runtimeType cri.Setting) {
	table := cri.TableName(runtimeType.Keys[:len(runtimeType.Keys)-1]...)
	finding := Finding{At: runtimeType.At, Fix: fmt.Sprintf("Set runtime_type = %q under %s.", catalog.RuncType, table), Edits: runtimeType.Set(catalog.RuncType)}
	switch text := runtimeType.Text(); {
	case text == "" && c.Get("containerd", "runtimes", name, "runtime_path").Text() == "":
		finding.Message = fmt.Sprintf("The handler %s has no runtime_type, so no pod that uses it starts.", name)
		if name != "runc" && !c.Get("containerd", "runtimes", name, "options", "BinaryName").Written() {
			finding.Fix, finding.Edits = fmt.Sprintf("Set runtime_type under %s to the handler's shim.", table), nil
		}
	case !c.Version.HasRuntimeType(text):
		finding.Message = fmt.Sprintf("containerd 2 has no %s, the runtime_type of the handler %s.", text, name)
		finding.Edits = append(finding.Edits, legacyOptions(c, name, runtimeType)...)
	default:
		return
	}
	p.Report(finding)
}

var containerdCNIDir = Rule{
	ID: "containerd-cni-dir", Title: "containerd looks for CNI plugins where add-ons do not put them", Severity: Warning,
	Fix: "Set bin_dir to the folder that holds the plugins.",
	Check: eachContainerd(func(p *Pass, c *cri.Containerd) {
		dir, wanted := c.Get("cni", "bin_dir"), cmp.Or(p.Facts.CNIBinDir, choice.DefaultCNIBinDir)
		dir.Default = choice.DefaultCNIBinDir
		actual := strings.TrimSuffix(dir.Text(), "/")
		// Where the plugins themselves can be seen, cni-plugin-missing knows better.
		if len(p.Networks[cri.CNIConfDir]) > 0 && p.Exists(actual) {
			return
		}
		if dir.Doc == nil || actual == "" || actual == wanted || c.Get("cni", "bin_dirs").Written() || p.Facts.CNIBinDir == "" && actual != "/usr/lib/cni" {
			return
		}
		p.Report(Finding{
			At: dir.At, Message: fmt.Sprintf("containerd's cni.bin_dir is %s, but network add-ons install their plugins in %s.", actual, wanted),
			Fix: fmt.Sprintf("Set bin_dir = %q, unless the plugins are in %s.", wanted, actual), Edits: dir.Set(wanted), ChangesBehaviour: true,
		})
	}),
}
