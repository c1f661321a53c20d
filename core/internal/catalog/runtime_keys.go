package catalog

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

var (
	//go:embed data/containerd-keys.tsv
	containerdKeys string
	//go:embed data/docker-keys.tsv
	dockerKeys string
	//go:embed data/registry-keys.tsv
	registryKeys string
)

// The keys of the runtimes' files. Those of hosts.toml and registries.conf are below those names.
var (
	ContainerdKeys = sync.OnceValue(func() *Key { return readKeys(containerdKeys) })
	DockerKeys     = sync.OnceValue(func() *Key { return readKeys(dockerKeys) })
	RegistryKeys   = sync.OnceValue(func() *Key { return readKeys(registryKeys) })
)

// A Key is one key of a runtime's file.
type Key struct {
	// Name is "*" for any key of a map.
	Name string
	// Kind is "string", "duration", "boolean", "integer", "number", "list" or "table", or "any" if its value is not judged.
	Kind string
	// Since and Until are the first and the last minor that has it. Either may be unknown, for an open end.
	Since, Until Version
	Keys         []*Key
}

// readKeys reads lines of a name, a kind and a run of versions. Spaces in front of the name say how deep it is.
func readKeys(text string) *Key {
	parents := []*Key{{Kind: "table"}}
	for line := range strings.Lines(text) {
		if line[0] == '#' || line[0] == '\n' {
			continue
		}
		row := strings.TrimLeft(strings.TrimSuffix(line, "\n"), " ")
		key, depth := &Key{}, len(line)-1-len(row)
		key.Name, row, _ = strings.Cut(row, "\t")
		if key.Kind, row, _ = strings.Cut(row, "\t"); row != "" {
			since, until, _ := strings.Cut(row, "-")
			key.Since, _ = parseVersion(since)
			key.Until, _ = parseVersion(until)
		}
		parents[depth].Keys = append(parents[depth].Keys, key)
		parents = append(parents[:depth+1], key)
	}
	return parents[0]
}

// Find returns the key at a path, or nil. Letter case does not count. Anything below a key of the kind "any" is that key.
func (k *Key) Find(path ...string) *Key {
	for _, name := range path {
		if k == nil || k.Kind == "any" {
			break
		}
		at := slices.IndexFunc(k.Keys, func(inner *Key) bool { return inner.Name == "*" || strings.EqualFold(inner.Name, name) })
		if at < 0 {
			return nil
		}
		k = k.Keys[at]
	}
	return k
}

// IsIn reports whether a version has the key. An unknown one may.
func (k *Key) IsIn(v Version) bool {
	return !v.Known() || v.AtLeast(k.Since.Major, k.Since.Minor) && (!k.Until.Known() || !v.AtLeast(k.Until.Major, k.Until.Minor+1))
}

// Names returns the names of the keys directly below.
func (k *Key) Names() (names []string) {
	for _, inner := range k.Keys {
		names = append(names, inner.Name)
	}
	return names
}

// Homes returns the paths below the key at which a name is known in a version.
func (k *Key) Homes(name string, v Version) (homes [][]string) {
	for _, inner := range k.Keys {
		if !inner.IsIn(v) {
			continue
		}
		if inner.Name == name {
			homes = append(homes, []string{name})
		}
		for _, home := range inner.Homes(name, v) {
			homes = append(homes, append([]string{inner.Name}, home...))
		}
	}
	return homes
}

// EnforcesShortNames reports whether an image without a registry fails if several are searched. Read in pkg/config/config.go, 1.33.0 and 1.34.0.
func (c CRIO) EnforcesShortNames() bool { return c.AtLeast(1, 34) }
