package kubelet

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// OriginKind is the sort of source that a value came from.
type OriginKind string

// The sources of a value, weakest first.
const (
	FromDefault OriginKind = "default"
	// FromDistribution can beat a file too, where the distribution gives the value as a flag.
	FromDistribution OriginKind = "distribution"
	FromFile         OriginKind = "file"
	FromKubeadm      OriginKind = "kubeadm"
	FromPatch        OriginKind = "patch"
	FromDropIn       OriginKind = "drop-in"
	FromFlag         OriginKind = "flag"
	FromRuntime      OriginKind = "runtime"
)

// An Origin is one source's value for a setting.
type Origin struct {
	Kind OriginKind
	// Value is a bool, int64, float64, string, []any or map[string]any. It is nil where
	// the source takes the setting away: a null in a drop-in, or a key that a map flag leaves out.
	Value any
	Span  source.Span
	// Doc and Keys place a value that was written in a document.
	Doc  *tree.Doc
	Keys []string
	// Arg is the flag that gave the value.
	Arg *Arg
}

// Node returns the value as its document has it, or nil if it is from no document.
func (o *Origin) Node() *tree.Node {
	if o.Doc == nil {
		return nil
	}
	return o.Doc.Root.Get(o.Keys...)
}

// A Setting is a field, or one key of a map field, with the source that won.
type Setting struct {
	Field *catalog.Field
	// Key is set for one key of a map field.
	Key string
	Origin
	// Beat lists the sources that lost, strongest first.
	Beat []Origin

	isEntry bool
	entries map[string]*Setting
}

// Path returns the dotted path, with a map's key at its end.
func (s *Setting) Path() string {
	if s.isEntry {
		return s.Field.Path + "." + s.Key
	}
	return s.Field.Path
}

// Written reports whether the user gave the value that won. It accepts a nil Setting.
func (s *Setting) Written() bool {
	return s != nil && s.Value != nil && s.Kind != FromDefault && s.Kind != FromDistribution && s.Kind != FromKubeadm && s.Kind != FromRuntime
}

// hasDefault reports whether the default is the source that won, or one of those that lost.
func (s *Setting) hasDefault() bool {
	return s.Kind == FromDefault || slices.ContainsFunc(s.Beat, func(origin Origin) bool { return origin.Kind == FromDefault })
}

// HasDistribution reports whether the distribution is the source that won, or one of those that lost. It accepts a nil Setting.
func (s *Setting) HasDistribution() bool {
	return s != nil && (s.Kind == FromDistribution || slices.ContainsFunc(s.Beat, func(origin Origin) bool { return origin.Kind == FromDistribution }))
}

// AsWritten returns the setting as it was before the runtime overrode it. It accepts a nil Setting.
func (s *Setting) AsWritten() *Setting {
	if s == nil || s.Kind != FromRuntime || len(s.Beat) == 0 {
		return s
	}
	return &Setting{Field: s.Field, Origin: s.Beat[0], Beat: s.Beat[1:]}
}

// Text returns a string setting's value, and "" for anything else. It accepts a nil Setting.
func (s *Setting) Text() string {
	if s == nil {
		return ""
	}
	text, _ := s.Value.(string)
	return text
}

// Entries returns a map's keys in order, those that a stronger source took away included.
func (s *Setting) Entries() []*Setting {
	if s == nil {
		return nil
	}
	entries := make([]*Setting, 0, len(s.entries))
	for _, key := range slices.Sorted(maps.Keys(s.entries)) {
		entries = append(entries, s.entries[key])
	}
	return entries
}

// Settings are what a kubelet runs with. The getters take a dotted path,
// and give the zero value for a field that is unset or that the release lacks.
type Settings struct {
	Release catalog.Release
	Inputs  Inputs
	Args    []*Arg
	// Faults are the keys and values of the documents that the kubelet refuses or ignores.
	Faults []Fault
	// Unknown are the values of the documents that a script fills in. They are left out of the settings.
	Unknown []Origin

	fields map[string]*Setting
}

// Setting returns a field's setting, or nil if nothing gives it a value.
func (s *Settings) Setting(path string) *Setting { return s.fields[path] }

// OwnDriver returns cgroupDriver as the kubelet itself has it, whatever a runtime says.
func (s *Settings) OwnDriver() *Setting { return s.fields["cgroupDriver"].AsWritten() }

// Entry returns the setting for one key of a map field, or nil if the map lacks it.
func (s *Settings) Entry(path, key string) *Setting {
	if setting := s.fields[path]; setting != nil {
		if entry := setting.entries[key]; entry != nil && entry.Value != nil {
			return entry
		}
	}
	return nil
}

// At returns the type of the value at some keys, which may end in a map's, and its setting. Either may be nil.
func (s *Settings) At(keys []string) (*catalog.Field, *Setting) {
	parent := strings.Join(keys[:len(keys)-1], ".")
	if field := s.Release.Field(parent); parent != "" && field != nil && field.Type == catalog.Map {
		return field.Elem, s.Entry(parent, keys[len(keys)-1])
	}
	return s.Release.Field(strings.Join(keys, ".")), s.Setting(strings.Join(keys, "."))
}

// Entries returns the keys that a map field has, in order.
func (s *Settings) Entries(path string) []*Setting {
	return slices.DeleteFunc(s.fields[path].Entries(), func(entry *Setting) bool { return entry.Value == nil })
}

// All returns the settings of every field but the objects, ordered by path.
func (s *Settings) All() []*Setting {
	return s.appendFields(make([]*Setting, 0, len(s.fields)), s.Release.Root())
}

func (s *Settings) appendFields(all []*Setting, object *catalog.Field) []*Setting {
	for _, field := range object.Fields {
		if field.Type == catalog.Object {
			all = s.appendFields(all, field)
		} else if setting := s.fields[field.Path]; setting != nil {
			all = append(all, setting)
		}
	}
	return all
}

// Value returns a field's value, or nil.
func (s *Settings) Value(path string) any {
	if setting := s.fields[path]; setting != nil {
		return setting.Value
	}
	return nil
}

// Bool returns a boolean field's value.
func (s *Settings) Bool(path string) bool { return s.Value(path) == true }

// Int returns an integer field's value.
func (s *Settings) Int(path string) int64 {
	value, _ := s.Value(path).(int64)
	return value
}

// Float returns a number field's value.
func (s *Settings) Float(path string) float64 {
	value, _ := s.Value(path).(float64)
	return value
}

// Text returns a string field's value.
func (s *Settings) Text(path string) string { return s.fields[path].Text() }

// Duration returns a duration field's value.
func (s *Settings) Duration(path string) time.Duration {
	return time.Duration(nanoseconds(s.Value(path)))
}

// List returns a list field's items.
func (s *Settings) List(path string) []any {
	items, _ := s.Value(path).([]any)
	return items
}

// Strings returns the items of a list of strings.
func (s *Settings) Strings(path string) []string {
	var texts []string
	for _, item := range s.List(path) {
		text, _ := item.(string)
		texts = append(texts, text)
	}
	return texts
}

// Gate reports whether a feature gate is on. A gate that the release lacks is off:
// see Feature for one that may have graduated.
func (s *Settings) Gate(name string) bool {
	gate := s.Release.Gate(name)
	if gate == nil {
		return false
	}
	if origin := s.GateOrigin(name); origin.Kind != FromDefault && !gate.Locked {
		return origin.Value == true
	}
	return gate.Default
}

// GateOrigin returns what decides a gate: its own entry, AllAlpha or AllBeta, or the default.
func (s *Settings) GateOrigin(name string) Origin {
	entry, gate := s.Entry("featureGates", name), s.Release.Gate(name)
	switch {
	case entry != nil || gate == nil:
	case gate.Stage == catalog.Alpha:
		entry = s.Entry("featureGates", "AllAlpha")
	case gate.Stage == catalog.Beta:
		entry = s.Entry("featureGates", "AllBeta")
	}
	if entry == nil {
		return Origin{Kind: FromDefault}
	}
	return entry.Origin
}

// Feature reports whether nothing holds back a feature that the release has:
// its gate is on, or there is no such gate any more.
func (s *Settings) Feature(gate string) bool { return s.Release.Gate(gate) == nil || s.Gate(gate) }

// Flag returns the last use of a flag, whether or not the release has it, or nil.
func (s *Settings) Flag(name string) *Arg { return LastUse(s.Args, name) }

// LastUse returns the last of some arguments that has a name, or nil.
func LastUse(args []*Arg, name string) *Arg {
	for _, arg := range slices.Backward(args) {
		if arg.Name == name {
			return arg
		}
	}
	return nil
}

// Uses returns every use of a flag that the kubelet takes, in order.
func (s *Settings) Uses(name string) []*Arg {
	var uses []*Arg
	for _, arg := range s.Args {
		if arg.Name == name && arg.Fault == ArgOK {
			uses = append(uses, arg)
		}
	}
	return uses
}

// FlagsOnly reports whether the kubelet is known to run without a config file.
func (s *Settings) FlagsOnly() bool {
	in := s.Inputs
	return in.Config == nil && !in.ViaKubeadm && s.own().Config == "" && in.WholeCommand && s.Flag("config").Text() == ""
}

// Complete reports whether the whole config file was seen, or there is none.
// If not, a setting at its default may well be set in what was not seen.
func (s *Settings) Complete() bool {
	if len(s.Unknown) > 0 {
		return false
	}
	if in := s.Inputs; in.Config != nil {
		return !in.Fragment || in.Dump || in.ViaKubeadm || in.Config.Root.Get("kind") != nil
	}
	return s.Inputs.ViaKubeadm || s.own().Config != "" || s.FlagsOnly()
}
