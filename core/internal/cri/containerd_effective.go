package cri

import (
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// ContainerdDataRoot is where containerd keeps images unless it is told otherwise.
const ContainerdDataRoot = "/var/lib/containerd"

func (c *Containerd) addEffective(values map[string]Value) {
	c.addDaemon(values)
	c.addPlugins(values)
	c.addCRI(values)
	omit(values, DataRootName, ContainerdDataRoot)
	omit(values, DefaultHandlerName, "runc")
}

// addDaemon adds what is outside the plugins' tables. An import adds to a list of plugins, and an empty value overrides nothing.
func (c *Containerd) addDaemon(values map[string]Value) {
	for _, doc := range c.Docs {
		eachLeaf(doc, doc.Root, nil, func(v Value) {
			name := "containerd." + strings.Join(v.Keys, ".")
			switch v.Keys[0] {
			case "plugins", "version", "imports":
				return
			case "root":
				name = DataRootName
			case "disabled_plugins", "required_plugins":
				plugins, _ := values[name].Value.([]any)
				written, _ := v.Value.([]any)
				for _, plugin := range written {
					if short, isText := plugin.(string); isText && SchemaOf(doc) <= shortNames {
						plugin = FullName(short)
					}
					plugins = append(plugins, plugin)
				}
				v.Value = plugins
			}
			if _, isSet := values[name]; !isSet || v.Value != "" && v.Value != false && v.Value != int64(0) {
				values[name] = v
			}
		})
	}
}

// addPlugins adds the settings of every plugin but the CRI's, by their paths in schema 2.
func (c *Containerd) addPlugins(values map[string]Value) {
	oldPaths := map[string]string{}
	for pair := range slices.Chunk(movedPaths(), 2) {
		oldPaths[pair[1]] = pair[0]
	}
	last := map[string]*tree.Doc{}
	for _, doc := range c.Docs {
		for _, entry := range doc.Root.EntriesAt("plugins") {
			last[entry.Key] = doc
		}
	}
	for _, doc := range c.Docs {
		isShort := c.Schema <= shortNames
		if c.Version.SplitsCRIPlugin() {
			isShort = SchemaOf(doc) <= shortNames
		}
		eachLeaf(doc, doc.Root.Get("plugins"), []string{"plugins"}, func(v Value) {
			plugin := v.Keys[1]
			if !c.Version.MergesImportsPerKey() && last[plugin] != doc || !c.readsPlugin(plugin, isShort) {
				return
			}
			table, rest := "plugins/"+FullName(plugin), strings.Join(v.Keys[2:], "/")
			path := []string{table, rest}
			if old, moved := oldPaths[table+"/"+rest]; moved {
				path = []string{old}
			} else if old, renamed := oldPaths[table]; renamed {
				path[0] = old
			}
			values["containerd."+strings.ReplaceAll(strings.Join(path, "."), "/", ".")] = v
		})
	}
}

// readsPlugin reports whether containerd looks under a name for a plugin other than the CRI's.
func (c *Containerd) readsPlugin(name string, isShort bool) bool {
	full := FullName(name)
	switch {
	case name == "io" || full == longNames.CRIPlugin() || full == splitNames.RuntimePlugin() || full == splitNames.ImagesPlugin():
		return false
	case !c.Version.SplitsCRIPlugin():
		return isShort == (name != full) && !strings.HasPrefix(name, "io.containerd.server.")
	case strings.HasPrefix(name, "io.containerd.server."):
		return c.Version.Schema() >= catalog.NewestSchema
	}
	return (isShort || name == full) && full != catalog.LegacyRuntimeType && full != "io.containerd.snapshotter.v1.aufs"
}

// eachCRISetting visits the CRI's settings that count, weakest first, each with its path in schema 2.
func (c *Containerd) eachCRISetting(visit func(path []string, v Value)) {
	withHandlers := c.tablesFor([]string{"containerd", "runtimes"})
	for _, table := range c.live {
		hasHandlers := slices.Contains(withHandlers, table)
		eachLeaf(table.Doc, table.Entry.Value, table.Keys, func(v Value) {
			keys := v.Keys[len(table.Keys):]
			if path := table.Path(keys); c.uses(table, keys) && (hasHandlers || !isUnder(path, "containerd", "runtimes")) {
				visit(path, v)
			}
		})
	}
	// The CRI service keeps its own settings under the old name, in every schema.
	for _, table := range c.Tables {
		if table.Ignored && len(table.Keys) == 2 && table.names() == longNames && c.Version.SplitsCRIPlugin() {
			eachLeaf(table.Doc, table.Entry.Value, table.Keys, func(v Value) {
				if IsServerKey(v.Keys[2]) {
					visit(v.Keys[2:], v)
				}
			})
		}
	}
}

// uses reports whether this version reads a key of a table that counts.
func (c *Containerd) uses(t *Table, keys []string) bool {
	isSplit := t.names() == splitNames
	switch {
	case t.Misplaces(keys), t.Name == splitNames.RuntimePlugin() && (isImagesKey(keys[0]) || IsServerKey(keys[0])):
		return false
	case isPath(keys, "cni", "bin_dir"):
		return !isSplit || !c.Version.IgnoresCNIBinDir()
	case isPath(keys, "cni", "bin_dirs"):
		return c.Version.HasBinDirs()
	case isPath(keys, "containerd", "runtimes", "*", "sandbox_mode"):
		return !isSplit
	case !c.Version.SplitsCRIPlugin():
		return true
	}
	return !slices.ContainsFunc([][]string{
		{"systemd_cgroup"}, {"containerd", "no_pivot"}, {"containerd", "default_runtime"}, {"containerd", "untrusted_workload_runtime"},
		{"disable_cgroup"},
		{"containerd", "runtimes", "*", "runtime_engine"}, {"containerd", "runtimes", "*", "runtime_root"}, {"registry", "configs", "*", "tls"},
	}, func(gone []string) bool { return isUnder(keys, gone...) })
}

func (c *Containerd) addCRI(values map[string]Value) {
	binDir := CNIFoldersName(choice.Containerd)
	var folder, folders Value
	c.eachCRISetting(func(path []string, v Value) {
		switch {
		case isPath(path, "sandbox_image"):
		case isPath(path, "registry", "mirrors", "*", "endpoint"), isUnder(path, "registry", "configs", "*", "tls"):
		case isPath(path, "cni", "bin_dir"):
			folder = v
		case isPath(path, "cni", "bin_dirs"):
			folders = v
		case isPath(path, "containerd", "default_runtime_name"):
			values[DefaultHandlerName] = v
		case isPath(path, "containerd", "runtimes", "*", "options", "BinaryName"):
			values[BinaryName(path[2])] = v
			omit(values, BinaryName(path[2]), "")
		case isPath(path, "containerd", "runtimes", "*", "sandboxer"):
			values["containerd.containerd.runtimes."+path[2]+".sandbox_mode"] = v
		default:
			values["containerd."+strings.Join(path, ".")] = v
		}
	})
	if text, _ := folder.Value.(string); text != "" {
		folder.Value = []any{text}
		values[binDir] = folder
	} else if list, _ := folders.Value.([]any); len(list) > 0 {
		values[binDir] = folders
	}
}
