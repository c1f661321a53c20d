package kubelet

import (
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/parse"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// A Distribution is a program that starts the kubelet, with settings of its own around the user's.
type Distribution struct {
	Name string
	// At is where a finding goes that has no place of its own.
	At source.Span
	// Config, DropIn and Flags are its own settings, as YAML fields, by the way in which it gives them.
	// Its drop-in and its flags come before the user's.
	Config, DropIn, Flags string
	// Computed says, for each field that it works out on the node, what the value depends on.
	Computed map[string]string
	// IsLocal is true if the node shares a developer's computer, so that advice for a server does not apply.
	IsLocal bool

	// A new field goes into Place, or else becomes a flag through AddFlag, or else goes through NewPlace. Each may be nil.
	Place    *tree.Doc
	AddFlag  func(flag string) []edit.Op
	NewPlace func(fields any) []edit.Op
	// FieldsGoIn names the place for a person. It is empty if there are only flags.
	FieldsGoIn string
}

// GivesAsFlag reports whether a top-level field is among its flags, which only another flag can override.
func (d *Distribution) GivesAsFlag(field string) bool {
	return strings.Contains("\n"+d.Flags, "\n"+field+":")
}

// distribution merges some of the distribution's own settings. It leaves out the fields that the release lacks.
func (m *merger) distribution(fields string, areFlags bool) {
	doc, err := parse.As(tree.YAML, (&source.File{Text: fields}).All())
	if fields == "" || err != nil {
		return
	}
	at, faults := Origin{Kind: FromDistribution}, len(m.faults)
	for _, entry := range doc.Root.Entries {
		switch field := m.Release.Field(entry.Key); {
		case field == nil:
		case areFlags && field.Type == catalog.Map:
			m.setting(field).replace(Origin{Kind: at.Kind, Value: entry.Value.Value()})
		default:
			m.merge(field, entry.Value, at)
		}
	}
	m.faults = m.faults[:faults]
}

// forgetComputed unsets each field that the distribution works out on the node, unless the user wrote it.
func (m *merger) forgetComputed() {
	for path := range m.own().Computed {
		if field := m.Release.Field(path); field != nil && !m.fields[path].Written() {
			m.setting(field).replace(Origin{Kind: FromDistribution})
		}
	}
}

// own returns the kubelet's distribution, or an empty one.
func (s *Settings) own() Distribution {
	if s.Inputs.Distribution == nil {
		return Distribution{}
	}
	return *s.Inputs.Distribution
}

// IsLocal reports whether the node shares a developer's computer.
func (s *Settings) IsLocal() bool { return s.own().IsLocal }

// IsComputed reports whether a field, or a key of it, has a value that only the node knows.
func (s *Settings) IsComputed(path string) bool {
	return s.own().Computed[path] != "" && (!s.fields[path].Written() || s.Release.Field(path).Type == catalog.Map && s.fields[path].Kind != FromFlag)
}

// withComputed shows what a computed value depends on.
func (s *Settings) withComputed(explained []*Setting) []*Setting {
	for i, setting := range explained {
		if text := s.own().Computed[setting.Path()]; text != "" && setting.Value == nil {
			explained[i] = &Setting{Field: setting.Field, Origin: Origin{Kind: FromDistribution, Value: "(" + text + ")"}}
		}
	}
	return explained
}

// addThroughDistribution returns the edits that give a value to a field which the user has not written.
func (s *Settings) addThroughDistribution(path string, value any, key ...string) []edit.Op {
	d, keys := s.own(), append(strings.Split(path, "."), key...)
	flag, field := s.Release.FlagFor(path), s.Release.Field(path)
	isFlag := d.GivesAsFlag(keys[0])
	switch {
	case field == nil:
	case d.Place != nil && !isFlag:
		return []edit.Op{edit.Set(d.Place, value, keys...)}
	case d.AddFlag != nil && flag != nil:
		if len(key) > 0 {
			// The flag takes the place of the whole map.
			entries := map[string]any{}
			for _, entry := range s.Entries(path) {
				entries[entry.Key] = entry.Value
			}
			entries[key[0]], value = value, entries
		}
		return d.AddFlag("--" + flag.Name + "=" + FlagText(flag.Name, value))
	case d.NewPlace != nil && !isFlag:
		for i := len(keys) - 1; i >= 0; i-- {
			value = map[string]any{keys[i]: value}
		}
		return d.NewPlace(value)
	}
	return nil
}
