// Package proof compares a node's effective settings before and after an edit, and says
// which differences the edit does not account for, and which could harm a working node.
//
// It reads YAML with the kubelet's own decoder, so it does not share the editor's mistakes.
package proof

import (
	"reflect"
	"strconv"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/source"
)

// A Snapshot is a node's effective settings at one moment.
type Snapshot struct {
	// kubelets and runtimes each start with the one that the node uses. There is a runtime for each version that it may be.
	kubelets, runtimes []program
	controlPlane       program
	// runtimeName is empty if the files do not show the runtime.
	runtimeName string
	// unparsed and kubeadmFiles hold file names.
	unparsed, kubeadmFiles map[string]bool
}

// A program is one kubelet, or one reading of the runtime.
type program struct {
	// id stays the same across edits.
	id string
	// isPlanned is true for a kubelet that kubeadm would set up from a file.
	isPlanned bool
	settings  map[string]Setting
}

// A Setting is one effective value, with the place where it is written.
type Setting struct {
	// Value is what the program acts on. It is nil for an empty or zero value.
	Value any
	// Shown is the value as /configz prints it, which can differ. For a flag or a runtime it is the value as written.
	Shown any

	// file is empty for a default. Otherwise keys or flag place the value in it.
	file string
	keys []string
	flag string
}

func (s Setting) isWritten() bool { return s.file != "" || s.flag != "" }

// Take reads the settings from a node's files.
func Take(sources *node.Sources, facts node.Facts) (*Snapshot, error) {
	n, err := node.Load(sources.AsKubelet(), facts)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{runtimeName: string(n.Facts.Runtime), unparsed: map[string]bool{}, kubeadmFiles: map[string]bool{}}
	for _, fault := range n.Faults {
		if fault.IsUnparsed() {
			s.unparsed[fault.At.Name()] = true
		}
	}
	for _, file := range n.Kubeadm {
		s.kubeadmFiles[file.Source.Outer().Name] = true
	}
	s.controlPlane = readControlPlane(n)
	var superseded []program
	seen := map[string]int{}
	for _, k := range n.Kubelets {
		p := program{isPlanned: k.Plan != nil, settings: kubeletSettings(k.Settings)}
		if p.isPlanned {
			p.id = k.Plan.Source.Outer().Name + " " + strconv.FormatBool(k.PlanDoc.Joins())
		}
		seen[p.id]++
		if p.id += " " + strconv.Itoa(seen[p.id]); k.Superseded {
			superseded = append(superseded, p)
		} else {
			s.kubelets = append(s.kubelets, p)
		}
	}
	s.kubelets = append(s.kubelets, superseded...)
	for _, runtime := range n.Runtimes {
		s.runtimes = append(s.runtimes, readRuntime(runtime))
	}
	return s, nil
}

func readRuntime(runtime *cri.Runtime) program {
	p := program{id: string(runtime.Name), settings: map[string]Setting{}}
	if runtime.Containerd != nil {
		p.id += " " + runtime.Containerd.Version.String()
	}
	for name, value := range runtime.Effective() {
		if list := reflect.ValueOf(value.Value); list.Kind() == reflect.Slice && list.Len() == 0 {
			value.Value = nil
		}
		p.settings[name] = Setting{Value: value.Value, Shown: value.Value, file: value.At.Name(), keys: value.Keys}
	}
	return p
}

func kubeletSettings(k *kubelet.Settings) map[string]Setting {
	settings := map[string]Setting{}
	for _, setting := range k.All() {
		if setting = setting.AsWritten(); setting.Field.Type != catalog.Map {
			settings[setting.Path()] = settingAt(setting.Origin, NilIfEmpty(setting.Value))
		}
		// A key that is there counts, even with a zero: a gate that is false is not a gate that is unset.
		for _, entry := range setting.Entries() {
			settings[entry.Path()] = settingAt(entry.Origin, entry.Value)
		}
	}
	shown := k.Effective()
	delete(shown, "apiVersion")
	delete(shown, "kind")
	if own := k.OwnDriver(); own != nil {
		shown["cgroupDriver"] = own.Value // The runtime's driver is a setting of its own.
	}
	addShown(settings, "", shown)
	for _, arg := range k.Args {
		if arg.Name != "" && !k.Release.HasField(fieldOf(arg.Flag)) && arg.Name != "config" && arg.Name != "config-dir" {
			addFlag(settings, k.Release, arg)
		}
	}
	return settings
}

func fieldOf(flag *catalog.Flag) string {
	if flag == nil || flag.Field == "" {
		return "-" // The empty path names the file's root.
	}
	return flag.Field
}

func settingAt(origin kubelet.Origin, value any) Setting {
	setting := Setting{Value: value}
	if origin.Arg != nil {
		setting.file, setting.flag = origin.Span.Name(), origin.Arg.Name
	} else if origin.Doc != nil {
		setting.file, setting.keys = origin.Doc.Span.Name(), origin.Keys
	}
	return setting
}

func addShown(settings map[string]Setting, prefix string, object map[string]any) {
	for key, value := range object {
		if inner, isMap := value.(map[string]any); isMap {
			addShown(settings, prefix+key+".", inner)
			continue
		}
		setting := settings[prefix+key]
		setting.Shown = value
		settings[prefix+key] = setting
	}
}

// addFlag adds a flag that has no field. If it gets one in a later release it takes that name now,
// so that its move is no difference.
func addFlag(settings map[string]Setting, release catalog.Release, arg *kubelet.Arg) {
	name, value := "--"+arg.Name, any(arg.Value)
	if old, isRepeated := settings[name].Value.(string); isRepeated && arg.Flag != nil && kubelet.Accumulates(release, arg) {
		value = old + "," + arg.Value
	}
	for later := release + 1; later <= catalog.Newest && arg.Flag != nil; later++ {
		if field := fieldOf(later.Flag(arg.Name)); later.HasField(field) {
			name, value = field, kubelet.Resolve(later, kubelet.Inputs{Args: []source.Word{{Text: arg.String()}}}).Value(field)
			break
		}
	}
	settings[name] = Setting{Value: NilIfEmpty(value), Shown: value, file: arg.Span.Name(), flag: arg.Name}
}

// NilIfEmpty returns a value, or nil if it is zero or empty, and so means the same as none.
func NilIfEmpty(value any) any {
	v := reflect.ValueOf(value)
	if value == nil || value == "0s" || v.IsZero() || (v.Kind() == reflect.Map || v.Kind() == reflect.Slice) && v.Len() == 0 {
		return nil
	}
	return value
}
