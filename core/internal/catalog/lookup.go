package catalog

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// decoded holds what has been asked of one release so far. Callers share it, and must not change it.
type decoded struct {
	fieldsOnce, flagsOnce, gatesOnce, kubeadmOnce sync.Once

	root         Field
	byPath       map[string]*Field
	flags        []*Flag
	gates        []*Gate
	kubeadmGates []*Gate
}

var cache [Newest + 1]decoded

// decoded returns an empty release's entry for a number outside the catalog.
func (r Release) decoded() (*decoded, Release) {
	if r < OldestSource || r > Newest {
		r = 0
	}
	return &cache[r], r
}

func (r Release) decodedFields() *decoded {
	d, r := r.decoded()
	d.fieldsOnce.Do(func() {
		d.root = Field{Type: Object, KeepsZero: true}
		d.byPath = map[string]*Field{"": &d.root}
		for row := range fieldTable.in(r) {
			d.addField(decodeField(row))
		}
	})
	return d
}

// addField relies on a parent's path sorting before its children's.
func (d *decoded) addField(field *Field) {
	d.byPath[field.Path] = field
	if container, ok := strings.CutSuffix(field.Path, "[]"); ok {
		d.byPath[container].Elem = field
		return
	}
	dot := strings.LastIndexByte(field.Path, '.')
	field.Name = field.Path[dot+1:]
	parent := d.byPath[field.Path[:max(dot, 0)]]
	parent.Fields = append(parent.Fields, field)
}

func decodeField(r row) *Field {
	field := &Field{Path: r.name, Type: Type(r.next())}
	marks := r.next()
	field.Pointer = strings.Contains(marks, "pointer")
	field.OmitEmpty = !strings.Contains(marks, "always")
	field.Default = decodeDefault(field.Type, r.next())
	// Defaulting cannot tell a plain Go field that holds zero from one that was left out.
	field.KeepsZero = field.Pointer || !isNonZeroScalar(field.Default)
	return field
}

func isNonZeroScalar(value any) bool {
	switch value.(type) {
	case nil, []any, map[string]any:
		return false
	}
	return !slices.Contains([]any{false, int64(0), 0.0, "", "0", "0s"}, value)
}

func decodeDefault(kind Type, text string) any {
	if text == "" {
		return nil
	}
	if number, err := strconv.ParseInt(text, 10, 64); err == nil && kind != Float {
		return number
	}
	var value any
	_ = json.Unmarshal([]byte(text), &value) // The tables are tested.
	return value
}

// Root returns KubeletConfiguration itself, as an object. It lacks apiVersion and kind.
func (r Release) Root() *Field { return &r.decodedFields().root }

// Fields returns the top-level fields, sorted by name.
func (r Release) Fields() []*Field { return r.Root().Fields }

// Field returns the field at a dotted path, or nil. The items of a list or a map are at its path plus "[]".
func (r Release) Field(path string) *Field { return r.decodedFields().byPath[path] }

// HasField reports whether the release has the field.
func (r Release) HasField(path string) bool { return r.Field(path) != nil }

// Field returns an object's key, or nil. It accepts a nil Field.
func (f *Field) Field(name string) *Field {
	if f == nil {
		return nil
	}
	if i, ok := slices.BinarySearchFunc(f.Fields, name, func(f *Field, name string) int {
		return strings.Compare(f.Name, name)
	}); ok {
		return f.Fields[i]
	}
	return nil
}

// Flags returns the kubelet's flags, hidden ones included, sorted by name.
func (r Release) Flags() []*Flag {
	d, r := r.decoded()
	d.flagsOnce.Do(func() {
		for row := range flagTable.in(r) {
			flag := &Flag{Name: row.name, Type: row.next(), Field: row.next()}
			marks := row.next()
			flag.Deprecated = strings.Contains(marks, "deprecated")
			flag.Hidden = strings.Contains(marks, "hidden")
			flag.Bare = flag.Type == "bool" || strings.Contains(marks, "bare")
			d.flags = append(d.flags, flag)
		}
	})
	return d.flags
}

// Flag returns the flag of that name, or nil. Like the kubelet, it takes underscores for dashes.
func (r Release) Flag(name string) *Flag {
	flags := r.Flags()
	if i, ok := slices.BinarySearchFunc(flags, strings.ReplaceAll(name, "_", "-"), func(f *Flag, name string) int {
		return strings.Compare(f.Name, name)
	}); ok {
		return flags[i]
	}
	return nil
}

// FlagFor returns the flag that sets a field, or nil. Of two, it prefers the one that is not experimental.
func (r Release) FlagFor(path string) *Flag {
	var found *Flag
	for _, flag := range r.Flags() {
		if path != "" && flag.Field == path && (found == nil || strings.HasPrefix(found.Name, "experimental-")) {
			found = flag
		}
	}
	return found
}

// Gates returns the gates that the kubelet knows, sorted by name. They include other components' gates,
// which it accepts and ignores, and AllAlpha and AllBeta.
func (r Release) Gates() []*Gate {
	d, r := r.decoded()
	d.gatesOnce.Do(func() { d.gates = decodeGates(gateTable, r) })
	return d.gates
}

// Gate returns the kubelet's gate of that name, or nil.
func (r Release) Gate(name string) *Gate { return findGate(r.Gates(), name) }

// KubeadmGates returns the gates of ClusterConfiguration.featureGates, sorted by name.
func (r Release) KubeadmGates() []*Gate {
	d, r := r.decoded()
	d.kubeadmOnce.Do(func() { d.kubeadmGates = decodeGates(kubeadmGateTable, r) })
	return d.kubeadmGates
}

// KubeadmGate returns kubeadm's gate of that name, or nil.
func (r Release) KubeadmGate(name string) *Gate { return findGate(r.KubeadmGates(), name) }

func decodeGates(t table, r Release) []*Gate {
	var gates []*Gate
	for row := range t.in(r) {
		gate := &Gate{Name: row.name, Stage: Stage(row.next())}
		state := row.next()
		gate.Default = strings.HasPrefix(state, "on")
		gate.Locked = strings.HasSuffix(state, "locked")
		if needs := row.next(); needs != "" {
			gate.Needs = strings.Split(needs, ",")
		}
		gates = append(gates, gate)
	}
	return gates
}

func findGate(gates []*Gate, name string) *Gate {
	if i, ok := slices.BinarySearchFunc(gates, name, func(g *Gate, name string) int {
		return strings.Compare(g.Name, name)
	}); ok {
		return gates[i]
	}
	return nil
}

// FieldsComplete reports whether a field that the release's list lacks is surely unknown to its kubelet.
// Where it is false, say that the catalog does not know the name, and raise no error.
func (r Release) FieldsComplete() bool { return r >= 13 }

// FlagsComplete is [Release.FieldsComplete] for flags. A flag with a [FlagHistory] is sure all the same.
func (r Release) FlagsComplete() bool { return r.Verified() }

// GatesComplete is [Release.FieldsComplete] for the kubelet's gates and kubeadm's.
func (r Release) GatesComplete() bool { return r.Verified() }

// TypeName returns the field's type in words, such as "map of list of string".
func (f *Field) TypeName() string {
	if f.Elem != nil {
		return string(f.Type) + " of " + f.Elem.TypeName()
	}
	return string(f.Type)
}

// DefaultJSON returns the default as JSON. It is empty for none, and for an object, whose keys have their own.
func (f *Field) DefaultJSON() string {
	if f.Default == nil || f.Type == Object {
		return ""
	}
	text, _ := json.Marshal(f.Default) // It came from JSON.
	return string(text)
}
