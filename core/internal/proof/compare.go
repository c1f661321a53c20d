package proof

import (
	"maps"
	"reflect"
	"slices"

	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/source"
)

// A Difference is a setting that has another value afterwards.
type Difference struct {
	// Name is a kubelet field's dotted path, a flag with its dashes, or a runtime's setting.
	Name          string
	Before, After Setting

	isPlanned bool
}

// IsDefault reports whether the setting is written on neither side.
func (d Difference) IsDefault() bool { return !d.Before.isWritten() && !d.After.isWritten() }

// String names the setting and both values, with secrets masked.
func (d Difference) String() string {
	show := func(s Setting) string {
		if s.Shown == nil && s.Value == nil {
			return "unset"
		} else if s.Value == nil {
			return edit.Inline(s.Shown)
		}
		return edit.Inline(source.MaskValue(d.Name, s.Value))
	}
	return d.Name + " from " + show(d.Before) + " to " + show(d.After)
}

// Effects returns what differs for the kubelet and the runtime that the node uses, as /configz would show it.
func Effects(before, after *Snapshot) []Difference {
	shown := func(s Setting) any { return s.Shown }
	effects := differ(first(before.kubelets), first(after.kubelets), shown)
	if was, is := before.runtimeName, after.runtimeName; was != is && was != "" && is != "" {
		named := func(name string) Setting {
			return Setting{Value: name, Shown: name, flag: "container-runtime-endpoint"}
		}
		effects = append(effects, Difference{Name: "runtime.name", Before: named(was), After: named(is)})
	}
	return append(effects, differ(first(before.runtimes), first(after.runtimes), shown)...)
}

// Compare returns every difference in behaviour, for each kubelet and for each version that the runtime may be.
func Compare(before, after *Snapshot) []Difference {
	value := func(s Setting) any { return s.Value }
	all := differ(before.controlPlane, after.controlPlane, value)
	for _, was := range before.kubelets {
		is, _ := find(after.kubelets, was.id)
		all = append(all, differ(was, is, value)...)
	}
	for _, is := range after.kubelets {
		if _, wasThere := find(before.kubelets, is.id); !wasThere {
			all = append(all, differ(program{}, is, value)...)
		}
	}
	compared := false
	for _, was := range before.runtimes {
		if is, isThere := find(after.runtimes, was.id); isThere {
			all, compared = append(all, differ(was, is, value)...), true
		}
	}
	if !compared {
		all = append(all, differ(first(before.runtimes), first(after.runtimes), value)...)
	}
	return all
}

// NewlyUnparsed returns a file that parsed before and does not afterwards, or "".
func NewlyUnparsed(before, after *Snapshot) string {
	for _, name := range slices.Sorted(maps.Keys(after.unparsed)) {
		if !before.unparsed[name] {
			return name
		}
	}
	return ""
}

func first(programs []program) program {
	if len(programs) == 0 {
		return program{}
	}
	return programs[0]
}

func find(programs []program, id string) (program, bool) {
	if at := slices.IndexFunc(programs, func(p program) bool { return p.id == id }); at >= 0 {
		return programs[at], true
	}
	return program{}, false
}

func differ(before, after program, valueOf func(Setting) any) []Difference {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before.settings)), maps.Keys(after.settings))
	slices.Sort(names)
	var differences []Difference
	for _, name := range slices.Compact(names) {
		if was, is := before.settings[name], after.settings[name]; !reflect.DeepEqual(valueOf(was), valueOf(is)) {
			differences = append(differences, Difference{name, was, is, before.isPlanned || after.isPlanned})
		}
	}
	return differences
}
