package fleet

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core"
)

// A Variant is one value of a setting, with the nodes that have it.
type Variant struct {
	// Value is JSON; null where the nodes do not have the setting.
	Value json.RawMessage `json:"value"`
	Nodes []string        `json:"nodes"`
}

// A Comparison finds the settings on which nodes differ. The zero value is ready.
type Comparison struct {
	nodes []string
	// usual is the first node's settings. Only departures from it are kept, to save memory.
	usual      map[string]string
	departures map[string]map[int]string
}

const unset = "null"

// Add takes one more node's settings.
func (c *Comparison) Add(node string, origins map[string]core.Origin) {
	settings := make(map[string]string, len(origins))
	for path, origin := range origins {
		settings[path] = Encode(origin.Value)
	}
	if c.usual == nil {
		c.usual, c.departures = settings, map[string]map[int]string{}
	}
	for _, paths := range []map[string]string{settings, c.usual} {
		for path := range paths {
			if value := cmp.Or(settings[path], unset); value != cmp.Or(c.usual[path], unset) {
				if c.departures[path] == nil {
					c.departures[path] = map[int]string{}
				}
				c.departures[path][len(c.nodes)] = value
			}
		}
	}
	c.nodes = append(c.nodes, node)
}

// Differences returns each setting that has several values, the most common value first.
func (c *Comparison) Differences() map[string][]Variant {
	differences := map[string][]Variant{}
	for path, departures := range c.departures {
		nodesByValue := map[string][]string{}
		for i, node := range c.nodes {
			value, departs := departures[i]
			if !departs {
				value = cmp.Or(c.usual[path], unset)
			}
			nodesByValue[value] = append(nodesByValue[value], node)
		}
		var variants []Variant
		for _, value := range slices.Sorted(maps.Keys(nodesByValue)) {
			variants = append(variants, Variant{json.RawMessage(value), nodesByValue[value]})
		}
		slices.SortStableFunc(variants, func(a, b Variant) int { return len(b.Nodes) - len(a.Nodes) })
		differences[path] = variants
	}
	return differences
}

// Encode writes a setting's value as JSON on one line.
func Encode(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return unset
	}
	return strings.TrimSuffix(out.String(), "\n")
}
