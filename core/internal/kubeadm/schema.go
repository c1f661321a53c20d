package kubeadm

import (
	_ "embed" // For the schema.
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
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
