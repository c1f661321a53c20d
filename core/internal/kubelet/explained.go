package kubelet

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/source"
)

// Explained returns each setting with its origin, and a map as its keys.
// It includes what a stronger source took away, with a nil Value.
func (s *Settings) Explained() []*Setting {
	var explained []*Setting
	for _, setting := range s.All() {
		entries := setting.Entries()
		if len(entries) == 0 {
			explained = append(explained, setting)
		}
		for _, entry := range entries {
			explained = append(explained, s.withLostDefault(entry))
		}
		if setting.Field.Type == catalog.Map && setting.Value != nil {
			explained = append(explained, s.droppedDefaults(setting)...)
		}
	}
	return s.withComputed(s.withUnknown(s.withReservedCPUs(explained)))
}

// withUnknown shows a value that a script fills in as it was written, in place of a default.
func (s *Settings) withUnknown(explained []*Setting) []*Setting {
	for _, origin := range s.Unknown {
		path := strings.Join(origin.Keys, ".")
		origin.Value = source.ShowExpansions(FlagText("", origin.Value))
		unknown := &Setting{Field: &catalog.Field{Path: source.ShowExpansions(path)}, Origin: origin}
		switch at := slices.IndexFunc(explained, func(setting *Setting) bool { return setting.Path() == path }); {
		case at < 0:
			explained = append(explained, unknown)
		case !explained[at].Written():
			explained[at] = unknown
		}
	}
	return explained
}

// withLostDefault lists a key's default last among what it beat.
func (s *Settings) withLostDefault(entry *Setting) *Setting {
	defaults, _ := s.Default(entry.Field).(map[string]any)
	if defaults[entry.Key] == nil || entry.hasDefault() {
		return entry
	}
	copied := *entry
	copied.Beat = append(slices.Clip(entry.Beat), Origin{Kind: FromDefault, Value: defaults[entry.Key]})
	return &copied
}

// droppedDefaults returns the keys of a map's default that the file's own map left out.
func (s *Settings) droppedDefaults(setting *Setting) []*Setting {
	defaults, _ := s.Default(setting.Field).(map[string]any)
	var dropped []*Setting
	for key, value := range defaults {
		if setting.entries[key] == nil {
			origin := setting.Origin
			for _, earlier := range setting.Beat {
				if earlier.Kind != FromDefault {
					origin = earlier
				}
			}
			origin.Value = nil
			dropped = append(dropped, &Setting{
				Field: setting.Field, Key: key, isEntry: true, Origin: origin, Beat: []Origin{{Kind: FromDefault, Value: value}},
			})
		}
	}
	return dropped
}

// withReservedCPUs credits reservedSystemCPUs with the CPU of both reservations, which it overwrites.
func (s *Settings) withReservedCPUs(explained []*Setting) []*Setting {
	cpus, err := ParseCPUSet(s.Text("reservedSystemCPUs"))
	if err != nil || cpus.Count == 0 {
		return explained
	}
	for _, path := range []string{"kubeReserved", "systemReserved"} {
		overwritten := &Setting{Field: s.Release.Field(path), Key: "cpu", isEntry: true, Origin: s.fields["reservedSystemCPUs"].Origin}
		if overwritten.Value = nil; path == "systemReserved" {
			overwritten.Value = strconv.Itoa(cpus.Count)
		}
		if entry := s.Entry(path, "cpu"); entry != nil {
			overwritten.Beat = append([]Origin{entry.Origin}, entry.Beat...)
		}
		if overwritten.Beat != nil || overwritten.Value != nil && s.Value(path) != nil {
			explained = append(explained, overwritten)
		}
	}
	return explained
}
