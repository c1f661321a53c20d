//go:build linux

package main

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/kgen-project/kgen/core/internal/tools/containerd"
)

// A key is what the dumps of all versions show of one key.
type key struct {
	kind     string
	versions []string
	keys     map[string]*key
}

func containerdTable() (string, error) {
	root := &key{keys: map[string]*key{}}
	for _, version := range containerd.Measured {
		all, err := containerd.EveryKey(version)
		if err != nil {
			return "", err
		}
		root.add(all, version, false)
	}
	return "# Written by runtimekeys, from \"containerd config dump\" of " + strings.Join(containerd.Measured, ", ") + ".\n" +
		"# Columns: name, kind, versions. A space in front puts a key below the one above.\n" + root.lines(""), nil
}

func (k *key) add(table map[string]any, version string, isCRI bool) {
	for name, value := range table {
		if name == containerd.AnyKey {
			name = "*"
		}
		if k.keys[name] == nil {
			k.keys[name] = &key{kind: kindOf(name, value, isCRI), keys: map[string]*key{}}
		}
		inner := k.keys[name]
		if inner.versions = append(inner.versions, version); inner.kind != kindOf(name, value, isCRI) {
			inner.kind = "any"
		}
		if entries, isTable := value.(map[string]any); isTable {
			inner.add(entries, version, isCRI || strings.Contains(name, ".cri"))
		}
	}
}

func kindOf(name string, value any, isCRI bool) string {
	switch value := value.(type) {
	case map[string]any:
		if !containerd.IsFreeTable(name) {
			return "table"
		}
	case string:
		// The CRI's durations are strings until its plugin starts, so no dump shows that a bad one is refused.
		if _, err := time.ParseDuration(value); err == nil && value != "0" && !isCRI {
			return "duration"
		}
		return "string"
	case bool:
		return "boolean"
	case int64:
		return "integer"
	case float64:
		return "number"
	case []any:
		return "list"
	}
	return "any"
}

func (k *key) lines(indent string) (text string) {
	for _, name := range slices.Sorted(maps.Keys(k.keys)) {
		inner := k.keys[name]
		if k.keys["*"] != nil && name != "*" {
			continue // An entry of a map, such as runc.
		}
		if text += strings.TrimSuffix(indent+name+"\t"+inner.kind+"\t"+inner.span(), "\t") + "\n"; inner.kind == "table" {
			text += inner.lines(indent + " ")
		}
	}
	return text
}

// span gives a version that was not measured, 2.1, each key that either of its neighbours has.
func (k *key) span() string {
	since, until := k.versions[0], k.versions[len(k.versions)-1]
	if since == "2.2" {
		since = "2.1"
	}
	if until == "2.0" {
		until = "2.1"
	}
	since, until = strings.TrimPrefix(since, containerd.Measured[0]), strings.TrimPrefix(until, containerd.Measured[len(containerd.Measured)-1])
	if since+until == "" {
		return ""
	}
	return since + "-" + until
}
