package cri

import (
	"maps"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// A Value is one effective setting of a runtime, and where it is written.
type Value struct {
	// Value is a scalar or an []any.
	Value any
	// At has no file for a default.
	At source.Span
	// Doc and Keys are the document and the full key path that give the value, or where a default would be overridden.
	// A flag or a variable has neither.
	Doc  *tree.Doc
	Keys []string
}

// The names of the settings that all runtimes share.
const (
	DriverName         = "runtime.cgroupDriver"
	SandboxImageName   = "runtime.sandboxImage"
	DataRootName       = "runtime.dataRoot"
	DefaultHandlerName = "runtime.defaultHandler"
	// These start the names of a registry's settings, and of the service's variables.
	RegistryPrefix    = "runtime.registry."
	EnvironmentPrefix = "runtime.environment."
)

// BinaryName returns the name of the setting that holds a handler's program.
func BinaryName(handler string) string { return "runtime.handlers." + handler + ".binary" }

// CNIFoldersName returns the name of the setting that lists a runtime's folders of CNI plugins, or "" if its files have none.
func CNIFoldersName(runtime choice.Runtime) string {
	return map[choice.Runtime]string{choice.Containerd: "containerd.cni.bin_dir", choice.CRIO: "cri-o.network.plugin_dirs"}[runtime]
}

// Effective returns every setting that this reading uses, under names that depend on neither the schema nor the file.
// Of the defaults it has only the cgroup driver. A data root or default handler that is the runtime's own is left out.
func (r *Runtime) Effective() map[string]Value {
	values := map[string]Value{}
	switch {
	case r.Containerd != nil:
		r.Containerd.addEffective(values)
	case r.CRIO != nil:
		addCRIO(values, r.Docs)
	case r.Docker != nil:
		r.Docker.addEffective(values)
	}
	if root := LastFlag(r.Args, "--root"); root.Written() {
		values[DataRootName] = root.as(root.Text())
	}
	maps.Copy(values, r.Registries().Effective())
	for _, variable := range r.Environment {
		values[EnvironmentPrefix+variable.Name] = variable.Value
	}
	if r.SandboxImage.Text() != "" {
		values[SandboxImageName] = r.SandboxImage.as(r.SandboxImage.Text())
	}
	if len(r.Handlers) > 0 && r.Handlers[0].Driver != "" {
		driver := r.Handlers[0].Setting.as(string(r.Handlers[0].Driver))
		if r.Docker != nil && r.Docker.Doc != nil && (driver.At.File == nil || driver.At.File == r.Docker.Doc.Span.File) {
			driver.Doc, driver.Keys = r.Docker.Doc, []string{"exec-opts"}
		}
		values[DriverName] = driver
	}
	return values
}

// as returns a value that the setting is the source of.
func (s Setting) as(value any) Value {
	if !s.Written() {
		s.At = source.Span{}
	}
	return Value{Value: value, At: s.At, Doc: s.Doc, Keys: s.Keys}
}

// eachLeaf visits the scalars and lists below a node, which has the given keys in its document.
func eachLeaf(doc *tree.Doc, node *tree.Node, keys []string, visit func(Value)) {
	Walk(node, slices.Clip(keys), func(keys []string, entry *tree.Entry) {
		if entry.Value.Kind != tree.Map {
			visit(Value{Value: entry.Value.Value(), At: entry.KeySpan, Doc: doc, Keys: slices.Clone(keys)})
		}
	})
}

// isPath reports whether keys match a pattern, in which "*" is any one key.
func isPath(keys []string, pattern ...string) bool {
	return slices.EqualFunc(keys, pattern, func(key, want string) bool { return want == "*" || strings.EqualFold(key, want) })
}

// isUnder reports whether keys start with a pattern of isPath's.
func isUnder(keys []string, pattern ...string) bool {
	return len(keys) >= len(pattern) && isPath(keys[:len(pattern)], pattern...)
}

func addCRIO(values map[string]Value, docs []*tree.Doc) {
	// A later file's handler replaces the whole of an earlier one.
	owners := map[string]*tree.Doc{}
	for _, doc := range docs {
		for _, entry := range doc.Root.EntriesAt("crio", "runtime", "runtimes") {
			owners[entry.Key] = doc
		}
	}
	for _, doc := range docs {
		eachLeaf(doc, doc.Root.Get("crio"), []string{"crio"}, func(v Value) {
			switch path := v.Keys[1:]; {
			case isUnder(path, "runtime", "runtimes", "*") && owners[path[2]] != doc:
			case isPath(path, "runtime", "cgroup_manager"), isPath(path, "image", "pause_image"):
			case isPath(path, "root"):
				values[DataRootName] = v
			case isPath(path, "runtime", "default_runtime"):
				values[DefaultHandlerName] = v
			case isPath(path, "runtime", "runtimes", "*", "runtime_path"):
				values[BinaryName(path[2])] = v
			default:
				values["cri-o."+strings.Join(path, ".")] = v
			}
		})
	}
}

func (d *Docker) addEffective(values map[string]Value) {
	if d.Doc != nil {
		shared := []string{"exec-opts", "data-root", "graph", "default-runtime", "registry-mirrors", "proxies"}
		eachLeaf(d.Doc, d.Doc.Root, nil, func(v Value) {
			switch list, isList := v.Value.([]any); {
			case slices.Contains(shared, v.Keys[0]), isPath(v.Keys, "runtimes", "*", "path"), isList && len(list) == 0:
			case isPath(v.Keys, "insecure-registries") && !slices.ContainsFunc(list, isNoHost):
			default:
				values["docker."+strings.Join(v.Keys, ".")] = v
			}
		})
	}
	for _, runtime := range d.Runtimes() {
		values[BinaryName(runtime.Name)] = runtime.Path
		omit(values, BinaryName(runtime.Name), "")
	}
	values[DataRootName], values[DefaultHandlerName] = d.dataRoot(), d.DefaultRuntime()
	omit(values, DataRootName, DockerDataRoot)
	omit(values, DefaultHandlerName, "runc")
}

func isNoHost(item any) bool { return !IsHostName(InsecureHost(Value{Value: item})) }

// omit leaves out a setting that only repeats its default.
func omit(values map[string]Value, name, usual string) {
	if value := values[name].Value; value == usual || value == "" || value == nil {
		delete(values, name)
	}
}
