// Package catalog holds every fact that depends on a release.
//
// The kubelet's fields, flags and gates are tables in data/, written by cataloggen.
// The rest are methods named for a capability. The comment on each says whether the
// fact was measured on real binaries or read in a source; k/k is kubernetes/kubernetes.
// A measured range covers only the releases that have a binary: see [Release.Binary].
package catalog

// Type is how a field's value is written.
type Type string

// The types of field.
const (
	Bool     Type = "boolean"
	String   Type = "string"
	Int32    Type = "int32"
	Int64    Type = "int64"
	Uint32   Type = "uint32"
	Float    Type = "number"
	Duration Type = "duration"
	Quantity Type = "quantity"
	Time     Type = "time"
	Object   Type = "object"
	List     Type = "list"
	Map      Type = "map"
)

// A Field is one key of KubeletConfiguration in one release.
type Field struct {
	Name string
	// Path is dotted. A list's items add "[]": "registerWithTaints[].key".
	Path string
	Type Type
	// Fields are an object's keys, and Elem describes a list's or a map's values.
	Fields []*Field
	Elem   *Field
	// Default is what /configz shows with a config file that lacks the key; nil for nothing.
	// It is a bool, int64, float64, string, []any or map[string]any. An object that is always
	// shown has an empty map: its keys carry their own defaults.
	Default any
	// KeepsZero is false where a zero in the file turns into the default.
	KeepsZero bool
	// Pointer and OmitEmpty describe the Go field behind it, and so whether /configz shows a zero.
	Pointer, OmitEmpty bool
}

// A Flag is one kubelet flag in one release.
type Flag struct {
	// Name has no leading dashes.
	Name string
	// Type is the value's type as the kubelet's help names it: "bool", "int32", "mapStringString".
	// It is empty where only the name is known.
	Type string
	// Field is the path of the field that does the same job, or empty.
	Field      string
	Deprecated bool
	Hidden     bool
	// Bare flags never take the next argument as their value: booleans, and --version.
	Bare bool
}

// Stage is how mature a feature gate is.
type Stage string

// The stages of a gate.
const (
	Alpha      Stage = "alpha"
	Beta       Stage = "beta"
	GA         Stage = "ga"
	Deprecated Stage = "deprecated"
)

// A Gate is one feature gate that a release's kubelet knows.
type Gate struct {
	Name    string
	Stage   Stage
	Default bool
	// Locked gates refuse any value but their default.
	Locked bool
	// Needs lists the gates that must be on for this one to be on.
	Needs []string
}
