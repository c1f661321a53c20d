package kubeadm

import (
	_ "embed" // For the schema.
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tree"
)

//go:embed schema.txt
var schemaText string

// A Key is one key of a type. Type is written as in schema.txt.
type Key struct{ Name, Type string }

// Keys returns the keys that a kind or type has in a version; none if it has no such type.
func Keys(api catalog.KubeadmAPI, typeName string) []Key {
	version := byte('1' + slices.Index(catalog.KubeadmAPIs(), api))
	applies := func(word string) (string, bool) {
		word, versions, limited := strings.Cut(word, "@")
		return word, !limited || versions[0] <= version && version <= versions[len(versions)-1]
	}
	var keys []Key
	for line := range strings.Lines(schemaText) {
		if !strings.HasPrefix(line, typeName) {
			continue
		}
		words := strings.Fields(line)
		if len(words) == 0 || words[0] == "#" {
			continue
		}
		if name, ok := applies(words[0]); name != typeName || !ok {
			continue
		}
		for _, word := range words[1:] {
			if word, ok := applies(word); ok {
				name, keyType, typed := strings.Cut(word, ":")
				if !typed {
					keyType = "string"
				}
				keys = append(keys, Key{name, keyType})
			}
		}
	}
	return keys
}

// Kinds returns the kinds of document that a version has.
func Kinds(api catalog.KubeadmAPI) []string {
	return slices.DeleteFunc([]string{Init, Cluster, Join, Master, Node, "ResetConfiguration", Upgrade, "ClusterStatus"},
		func(kind string) bool { return Keys(api, kind) == nil })
}

// Find returns the paths at which a kind has a key, in any letter case. It does not look into lists.
func Find(api catalog.KubeadmAPI, typeName, name string) [][]string {
	var paths [][]string
	for _, key := range Keys(api, typeName) {
		if strings.EqualFold(key.Name, name) {
			paths = append(paths, []string{key.Name})
		} else if isObject(key.Type) {
			for _, below := range Find(api, key.Type, name) {
				paths = append(paths, append([]string{key.Name}, below...))
			}
		}
	}
	return paths
}

func isObject(typeName string) bool { return typeName[0] >= 'A' && typeName[0] <= 'Z' }

// FaultKind is what is wrong with a part of a document.
type FaultKind int

// The faults.
const (
	// UnknownKey is a key that init and join drop with a warning. Type is that of the map around it.
	UnknownKey FaultKind = iota
	// RepeatedKey is a key that a later one replaces.
	RepeatedKey
	// WrongType is a value that kubeadm cannot decode. Type is what it takes.
	WrongType
)

// A Fault is a key or value that kubeadm refuses or ignores.
type Fault struct {
	Kind FaultKind
	// Keys lead from the document's root to Entry.
	Keys  []string
	Entry *tree.Entry
	Type  string
}

const maxFaults = 200

type validator struct {
	api    catalog.KubeadmAPI
	types  map[string][]Key
	faults []Fault
}

func validate(doc *Doc) []Fault {
	v := &validator{api: doc.API, types: map[string][]Key{}}
	if keys := Keys(doc.API, doc.Kind); keys != nil {
		v.types[doc.Kind] = append(keys, Key{"apiVersion", "string"}, Key{"kind", "string"})
		v.value(doc.Kind, nil, &tree.Entry{KeySpan: doc.Root.Span, Value: doc.Root})
	}
	return v.faults
}

func (v *validator) fault(kind FaultKind, keys []string, entry *tree.Entry, typeName string) {
	if len(v.faults) < maxFaults {
		v.faults = append(v.faults, Fault{kind, slices.Clone(keys), entry, typeName})
	}
}

func (v *validator) value(typeName string, keys []string, entry *tree.Entry) {
	switch node := entry.Value; {
	case node.Kind == tree.Null || typeName == "any":
	case !fits(typeName, node):
		v.fault(WrongType, keys, entry, typeName)
	case node.Kind == tree.List:
		for i, item := range node.Items {
			v.value(typeName[2:], append(keys, strconv.Itoa(i)), &tree.Entry{KeySpan: item.Span, Value: item})
		}
	case node.Kind == tree.Map:
		v.entries(typeName, keys, node)
	}
}

func (v *validator) entries(typeName string, keys []string, node *tree.Node) {
	if isObject(typeName) && v.types[typeName] == nil {
		v.types[typeName] = Keys(v.api, typeName)
	}
	known := v.types[typeName]
	last := make(map[string]int, len(node.Entries))
	for i, entry := range node.Entries {
		last[entry.Key] = i
	}
	for i := range node.Entries {
		entry := &node.Entries[i]
		below := append(keys, entry.Key)
		at := slices.IndexFunc(known, func(key Key) bool { return key.Name == entry.Key })
		switch {
		case last[entry.Key] != i:
			if !entry.Merged {
				v.fault(RepeatedKey, below, entry, typeName)
			}
		case !isObject(typeName):
			v.value(typeName[2:], below, entry)
		case at < 0:
			v.fault(UnknownKey, below, entry, typeName)
		default:
			v.value(known[at].Type, below, entry)
		}
	}
}

func fits(typeName string, node *tree.Node) bool {
	switch typeName {
	case "string":
		return node.Kind == tree.String
	case "bool":
		return node.Kind == tree.Bool
	case "int":
		return node.Kind == tree.Int
	case "duration":
		_, err := time.ParseDuration(node.Text())
		return err == nil
	}
	if strings.HasPrefix(typeName, "[]") {
		return node.Kind == tree.List
	}
	return node.Kind == tree.Map
}

// Describe names a type for a message.
func Describe(typeName string) string {
	switch {
	case typeName == "[]Arg":
		return "a list of name and value"
	case strings.HasPrefix(typeName, "[]"):
		return "a list"
	case strings.HasPrefix(typeName, "{}") || isObject(typeName):
		return "a map"
	case typeName == "bool":
		return "true or false"
	case typeName == "int":
		return "a whole number"
	case typeName == "duration":
		return "a duration such as 4m0s"
	}
	return "a string"
}
