// Package catalog holds every fact that depends on a release.
package catalog

import "strconv"

// A Release is a Kubernetes minor: 34 is 1.34.
type Release int

// The releases that kgen knows.
const (
	// OldestSource is the oldest release that can be checked or migrated from.
	OldestSource Release = 11
	// OldestTarget is the oldest release that files are written for.
	OldestTarget Release = 17
	// NewestVerified is the newest release that a real kubelet has verified.
	NewestVerified Release = 37
	Newest         Release = 38
)

func (r Release) String() string { return "1." + strconv.Itoa(int(r)) }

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
	// Default is the JSON value in effect with a config file that lacks the key; nil for none.
	Default any
	// KeepsZero is false where a zero in the file turns into the default.
	KeepsZero bool
}

// A Flag is one kubelet flag in one release.
type Flag struct {
	// Name has no leading dashes.
	Name string
	// Type is the value's type as the kubelet's help names it: "bool", "int32", "mapStringString".
	Type string
	// Field is the path of the field that does the same job, or empty.
	Field      string
	Deprecated bool
	Hidden     bool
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
