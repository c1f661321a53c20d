package cri

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// The schemas by the names that they give the CRI's tables.
const (
	shortNames = catalog.Schema(1)
	longNames  = catalog.PortableSchema
	splitNames = catalog.Schema(3)
)

// Containerd is config.toml with its imports, as one version merges them.
type Containerd struct {
	Version catalog.Containerd
	Docs    []*tree.Doc
	// Schema is that of the last file with a version line; 0 if none has one that counts.
	Schema catalog.Schema
	// Tables are those for the CRI in every file, under any schema's name.
	Tables []*Table
	// live are the tables that count, weakest first.
	live []*Table
}

// A Table is one file's table for one of the CRI's plugins.
type Table struct {
	Doc *tree.Doc
	// Keys lead to the table, and Name is the plugin's.
	Keys  []string
	Name  string
	Entry *tree.Entry
	// Ignored is true if containerd does not look under this name.
	Ignored bool
	// ReplacedBy is a later file's table that takes the place of all of this one.
	ReplacedBy *Table
}

// SchemaOf returns a file's version line, or 0.
func SchemaOf(doc *tree.Doc) catalog.Schema {
	if node := doc.Root.Get("version"); node != nil {
		version, _ := node.Scalar.(int64)
		return catalog.Schema(version)
	}
	return 0
}

// ImpliedSchema returns the schema that a file's table names belong to.
func ImpliedSchema(doc *tree.Doc) catalog.Schema {
	switch plugins := doc.Root.Get("plugins"); {
	case plugins.Get(splitNames.RuntimePlugin()) != nil || plugins.Get(splitNames.ImagesPlugin()) != nil:
		return splitNames
	case plugins.Get(longNames.CRIPlugin()) != nil:
		return longNames
	}
	return 0
}

// ReadContainerd merges the main file and its imports, given in the order in which containerd reads them.
// A snippet is one document that has left its version line behind.
func ReadContainerd(version catalog.Containerd, docs []*tree.Doc, isSnippet bool) *Runtime {
	c := &Containerd{Version: version, Docs: docs}
	if isSnippet {
		c.Schema = ImpliedSchema(docs[0])
	}
	for _, doc := range docs {
		if schema := SchemaOf(doc); schema > shortNames || schema == shortNames && !version.SplitsCRIPlugin() {
			c.Schema = schema
		}
	}
	for _, doc := range docs {
		c.addTables(doc)
	}
	c.live = slices.DeleteFunc(slices.Clone(c.Tables), func(t *Table) bool { return t.Ignored || t.ReplacedBy != nil })
	if !version.MigratesEachImport() {
		// Old tables are migrated after the merge, over the new ones.
		slices.SortStableFunc(c.live, func(a, b *Table) int { return cmp.Compare(max(b.names(), longNames), max(a.names(), longNames)) })
	}
	r := &Runtime{Name: choice.Containerd, Docs: docs, Containerd: c, ReportsDriver: version.ReportsDriver()}
	r.Handlers = c.runcHandlers()
	r.SandboxImage = c.Get("sandbox_image")
	if r.Socket = lastSetting(docs, "plugins", "io.containerd.server.v1.grpc", "address"); !r.Socket.Written() {
		r.Socket = lastSetting(docs, "grpc", "address")
	}
	r.Socket.Default = catalog.ContainerdEndpoint
	return r
}

func (c *Containerd) addTables(doc *tree.Doc) {
	for _, name := range [...]string{shortNames.CRIPlugin(), longNames.CRIPlugin(), splitNames.RuntimePlugin(), splitNames.ImagesPlugin()} {
		// Without its quotes, a name is a table for each of its words.
		unquoted := append([]string{"plugins"}, strings.Split(name, ".")...)
		if entry := doc.Root.Entry(unquoted...); entry != nil && len(unquoted) > 2 {
			c.Tables = append(c.Tables, &Table{Doc: doc, Keys: unquoted, Name: name, Entry: entry, Ignored: true})
		}
		entry := doc.Root.Entry("plugins", name)
		if entry == nil {
			continue
		}
		table := &Table{Doc: doc, Keys: []string{"plugins", name}, Name: name, Entry: entry}
		table.Ignored = !c.reads(table.names(), doc)
		for _, earlier := range c.Tables {
			if earlier.Name == name && !earlier.Ignored && !c.Version.MergesImportsPerKey() {
				earlier.ReplacedBy = table
			}
		}
		c.Tables = append(c.Tables, table)
	}
}

// names returns the first schema that has the table's name.
func (t *Table) names() catalog.Schema {
	switch t.Name {
	case shortNames.CRIPlugin():
		return shortNames
	case longNames.CRIPlugin():
		return longNames
	}
	return splitNames
}

// reads reports whether containerd looks under one schema's names in a file.
func (c *Containerd) reads(names catalog.Schema, doc *tree.Doc) bool {
	switch {
	case !c.Version.SplitsCRIPlugin():
		return names == min(max(c.Schema, shortNames), longNames)
	case names == splitNames:
		return true
	case names == shortNames && SchemaOf(doc) > shortNames:
		return false
	case c.Version.MigratesEachImport():
		return cmp.Or(SchemaOf(doc), shortNames) < catalog.NewestSchema
	}
	// 2.0 relabels a file of schema 1 as its own, and then finds no CRI settings to migrate.
	return c.Schema != 0 && c.Schema < splitNames
}

// Names returns the schema whose table names containerd reads in a file.
func (c *Containerd) Names(doc *tree.Doc) catalog.Schema {
	for names := min(max(SchemaOf(doc), shortNames), splitNames); names < splitNames; names++ {
		if c.reads(names, doc) {
			return names
		}
	}
	if c.Version.SplitsCRIPlugin() {
		return splitNames
	}
	return min(max(c.Schema, shortNames), longNames)
}

// Place returns the keys of a setting in a schema. The path is below the CRI's table in schema 2.
func Place(schema catalog.Schema, path ...string) []string {
	plugin := schema.RuntimePlugin()
	switch {
	case schema < splitNames:
	case path[0] == "sandbox_image":
		return schema.SandboxImageKey()
	case len(path) == 2 && path[0] == "containerd" && isImagesKey(path[1]):
		plugin, path = schema.ImagesPlugin(), path[1:]
	case isImagesKey(path[0]):
		plugin = schema.ImagesPlugin()
	case IsServerKey(path[0]):
		plugin = schema.CRIPlugin()
	}
	return append([]string{"plugins", plugin}, path...)
}

func isImagesKey(key string) bool {
	return slices.Contains([]string{
		"registry", "pinned_images", "snapshotter", "disable_snapshot_annotations", "discard_unpacked_layers", "image_decryption",
		"max_concurrent_downloads", "image_pull_progress_timeout", "image_pull_with_sync_fs", "stats_collect_period",
		"use_local_image_pull", "runtime_platforms", "concurrent_layer_fetch_buffer",
	}, key)
}

// IsServerKey reports whether a key stays in the CRI service's own table after schema 2.
func IsServerKey(key string) bool {
	return key == "disable_tcp_service" || key == "enable_tls_streaming" || key == "x509_key_pair_streaming" || strings.HasPrefix(key, "stream_")
}

// Path turns keys below the table into the path that schema 2 has for them.
func (t *Table) Path(keys []string) []string {
	switch {
	case t.Name != splitNames.ImagesPlugin():
	case slices.Equal(keys, []string{"pinned_images", "sandbox"}):
		return []string{"sandbox_image"}
	case slices.Contains([]string{"snapshotter", "disable_snapshot_annotations", "discard_unpacked_layers"}, keys[0]):
		return append([]string{"containerd"}, keys...)
	}
	return slices.Clone(keys)
}

// Misplaces reports whether one of the split tables holds a key that belongs in the other, or has a new name.
func (t *Table) Misplaces(keys []string) bool {
	if t.names() != splitNames || !slices.Contains([]string{"containerd", "cni", "registry", "sandbox_image", "pinned_images"}, keys[0]) {
		return false
	}
	home := Place(splitNames, t.Path(keys)...)
	return !slices.Equal(home[2:], keys) || home[1] != t.Name
}

// Drops reports whether a key of a table has no effect, whatever its value.
func (c *Containerd) Drops(t *Table, keys []string) bool {
	return t.Ignored || t.ReplacedBy != nil || t.Misplaces(keys) || !slices.Contains(c.tablesFor(keys), t)
}

// Get returns a CRI setting by its path in schema 2. An unset one is placed beside its nearest relatives.
func (c *Containerd) Get(path ...string) Setting {
	for depth := len(path); depth >= 0; depth-- {
		for _, table := range slices.Backward(c.tablesFor(path)) {
			keys := Place(table.names(), path...)
			if known := keys[:max(len(keys)-len(path)+depth, 2)]; keys[1] == table.Name && table.Doc.Root.Get(known...) != nil {
				return settingAt(table.Doc, keys...)
			}
		}
	}
	if len(c.Docs) == 0 {
		return settingAt(nil, Place(longNames, path...)...)
	}
	return settingAt(c.Docs[0], Place(c.Names(c.Docs[0]), path...)...)
}

// tablesFor returns the tables that a setting may come from. Where old tables are migrated after the merge,
// their handlers count only if no new table has any.
func (c *Containerd) tablesFor(path []string) []*Table {
	if len(path) < 2 || path[1] != "runtimes" || c.Version.MigratesEachImport() {
		return c.live
	}
	split := slices.DeleteFunc(slices.Clone(c.live), func(t *Table) bool { return t.names() != splitNames || t.Entry.Value.Get(path[:2]...) == nil })
	if len(split) > 0 {
		return split
	}
	return c.live
}

// Keys returns the keys that any file gives a CRI table, in order.
func (c *Containerd) Keys(path ...string) []string {
	var keys []string
	for _, table := range c.tablesFor(path) {
		if place := Place(table.names(), path...); place[1] == table.Name && table.Doc.Root.Get(place...) != nil {
			for _, entry := range table.Doc.Root.Get(place...).Entries {
				keys = append(keys, entry.Key)
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// MaxHandlers bounds the handlers that are looked at.
const MaxHandlers = 32

// HandlerNames returns every handler that containerd has, sorted.
func (c *Containerd) HandlerNames() []string {
	names := c.Keys("containerd", "runtimes")
	names = names[:min(len(names), MaxHandlers)]
	if !slices.Contains(names, "runc") && (c.Version.KeepsBuiltInHandler() || !c.Get("containerd", "runtimes").Written()) {
		names = append(names, "runc")
		slices.Sort(names)
	}
	return names
}

// DefaultHandler returns default_runtime_name.
func (c *Containerd) DefaultHandler() Setting {
	setting := c.Get("containerd", "default_runtime_name")
	setting.Default = "runc"
	return setting
}

// LegacyHandler returns the runtime_type of the default_runtime table, which on 1.x beats default_runtime_name.
func (c *Containerd) LegacyHandler() Setting {
	if c.Version.SplitsCRIPlugin() {
		return Setting{}
	}
	return c.Get("containerd", "default_runtime", "runtime_type")
}

// RuntimeType returns a handler's runtime_type.
func (c *Containerd) RuntimeType(handler string) Setting {
	setting := c.Get("containerd", "runtimes", handler, "runtime_type")
	if handler == "runc" && (c.Version.KeepsBuiltInHandler() || !c.Get("containerd", "runtimes").Written()) {
		setting.Default = catalog.RuncType
	}
	return setting
}

func (c *Containerd) runcHandlers() []Handler {
	var handlers []Handler
	if legacy := c.LegacyHandler(); isRunc(legacy.Text()) {
		// The handlers beside it are rarely used.
		return []Handler{c.handler("default_runtime", legacy, "containerd", "default_runtime")}
	}
	for _, name := range c.HandlerNames() {
		runtimeType := c.RuntimeType(name)
		if !isRunc(runtimeType.Text()) && (name != "runc" || runtimeType.Text() != "") {
			continue
		}
		handler := c.handler(name, runtimeType, "containerd", "runtimes", name)
		if name == c.DefaultHandler().Text() {
			handlers = slices.Insert(handlers, 0, handler)
		} else {
			handlers = append(handlers, handler)
		}
	}
	return handlers
}

func isRunc(runtimeType string) bool {
	return strings.HasPrefix(runtimeType, "io.containerd.runc.") || runtimeType == catalog.LegacyRuntimeType
}

func (c *Containerd) handler(name string, runtimeType Setting, table ...string) Handler {
	options := append(table, "options")
	setting := c.Get(append(options, "SystemdCgroup")...)
	for _, key := range c.Keys(options...) {
		if strings.EqualFold(key, "SystemdCgroup") && !setting.Written() {
			setting = c.Get(append(options, key)...)
		}
	}
	if runtimeType.Text() == catalog.LegacyRuntimeType && c.Version.HasRuntimeType(runtimeType.Text()) {
		setting = c.Get("systemd_cgroup")
	}
	h := Handler{Name: name, Driver: choice.DriverCgroupfs, Setting: setting}
	if setting.True() {
		h.Driver = choice.DriverSystemd
	} else if setting.Written() && setting.Node.Kind != tree.Bool {
		h.Driver = ""
	}
	h.Spell = func(driver choice.Driver) string {
		return fmt.Sprintf("%s = %t under %s", setting.Name, driver == choice.DriverSystemd, TableName(setting.Keys[:len(setting.Keys)-1]...))
	}
	h.Switch = func(driver choice.Driver) []edit.Op {
		isSystemd := driver == choice.DriverSystemd
		if setting.Doc == nil {
			text := fmt.Sprintf("version = 2\n\n%s\n  runtime_type = %q\n\n%s\n  SystemdCgroup = %t\n",
				TableName(setting.Keys[:len(setting.Keys)-2]...), catalog.RuncType, TableName(setting.Keys[:len(setting.Keys)-1]...), isSystemd)
			return []edit.Op{edit.CreateFile(catalog.ContainerdPath, text)}
		}
		if !runtimeType.Written() && !setting.Written() {
			return append(runtimeType.Set(catalog.RuncType), setting.Set(isSystemd)...)
		}
		return setting.Set(isSystemd)
	}
	return h
}

// ReadCrictlInfo reads what "crictl info" prints for containerd.
func ReadCrictlInfo(doc *tree.Doc) *Runtime {
	r := &Runtime{Name: choice.Containerd, Docs: []*tree.Doc{doc}, SandboxImage: settingAt(doc, "config", "sandboxImage")}
	r.SandboxImage.Doc, r.SandboxImage.Name = nil, "sandbox_image"
	// Only 1.x prints the legacy switch.
	legacy := settingAt(doc, "config", "systemdCgroup")
	r.ReportsDriver = !legacy.Written() && !r.SandboxImage.Written()
	runtimes := doc.Root.Get("config", "containerd", "runtimes")
	if runtimes == nil {
		return r
	}
	for _, entry := range runtimes.Entries[:min(len(runtimes.Entries), MaxHandlers)] {
		runtimeType := entry.Value.Get("runtimeType").Text()
		if !isRunc(runtimeType) {
			continue
		}
		h := Handler{Name: entry.Key, Driver: choice.DriverCgroupfs}
		h.Setting = settingAt(doc, "config", "containerd", "runtimes", entry.Key, "options", "SystemdCgroup")
		Walk(entry.Value.Get("options"), nil, func(keys []string, _ *tree.Entry) {
			if len(keys) == 1 && strings.EqualFold(keys[0], "SystemdCgroup") {
				h.Setting = settingAt(doc, "config", "containerd", "runtimes", entry.Key, "options", keys[0])
			}
		})
		if runtimeType == catalog.LegacyRuntimeType {
			h.Setting = legacy
		}
		if h.Setting.Doc = nil; h.Setting.True() {
			h.Driver = choice.DriverSystemd
		}
		h.Spell = func(driver choice.Driver) string {
			return fmt.Sprintf("SystemdCgroup = %t in the options of the handler %s in %s", driver == choice.DriverSystemd, entry.Key, catalog.ContainerdPath)
		}
		if entry.Key == doc.Root.Get("config", "containerd", "defaultRuntimeName").Text() {
			r.Handlers = slices.Insert(r.Handlers, 0, h)
		} else {
			r.Handlers = append(r.Handlers, h)
		}
	}
	return r
}
