package kubeadm

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// A Fault is a key or value that kubeadm refuses or ignores.
type Fault struct {
	Kind tree.FaultKind
	// Keys lead from the document's root to Entry.
	Keys  []string
	Entry *tree.Entry
	// Type is what a value of the wrong type should be, and otherwise that of the map around Entry.
	Type string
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

func (v *validator) fault(kind tree.FaultKind, keys []string, entry *tree.Entry, typeName string) {
	if len(v.faults) < maxFaults {
		v.faults = append(v.faults, Fault{kind, slices.Clone(keys), entry, typeName})
	}
}

func (v *validator) value(typeName string, keys []string, entry *tree.Entry) {
	switch node := entry.Value; {
	case node.Kind == tree.Null || typeName == "any":
	case !fits(typeName, node):
		v.fault(tree.WrongType, keys, entry, typeName)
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
				v.fault(tree.RepeatedKey, below, entry, typeName)
			}
		case !isObject(typeName):
			v.value(typeName[2:], below, entry)
		case at < 0:
			v.fault(tree.UnknownKey, below, entry, typeName)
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
		// 6443.0 is an integer by the time kubeadm decodes it.
		number, isFloat := node.Scalar.(float64)
		return node.Kind == tree.Int || isFloat && number == float64(int64(number))
	case "duration":
		_, err := time.ParseDuration(node.Text())
		return err == nil
	}
	if strings.HasPrefix(typeName, "[]") {
		return node.Kind == tree.List
	}
	return node.Kind == tree.Map
}
