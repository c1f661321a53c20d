package infer

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/cluster"
)

// A pool is nodes that have the same choices, but for those of a few that override one.
type pool struct {
	name  string
	items []Item
	nodes []string
	// own holds the overrides, by node.
	own map[string][]Item
}

func (i Item) key() string { return cluster.Key(i.Choice, i.Text) }

func hasKey(items []Item, key string) bool {
	return slices.ContainsFunc(items, func(item Item) bool { return item.key() == key })
}

// withKey returns a key's values: more than one for a registry's mirrors.
func withKey(items []Item, key string) []Item {
	return slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return item.key() != key })
}

// mostCommon returns the values that occur most often, and how often. Of a tie, those that reach the count first win.
func mostCommon(all [][]Item) (common []Item, most int) {
	counts := map[string]int{}
	for _, values := range all {
		id := fmt.Sprint(values)
		if counts[id]++; counts[id] > most {
			common, most = values, counts[id]
		}
	}
	return common, most
}

// overrides returns what must stand above some items to give others, and false if no layer can: it cannot take a value out.
func overrides(base, items []Item) (own []Item, ok bool) {
	for _, item := range items {
		if !slices.Equal(withKey(base, item.key()), withKey(items, item.key())) {
			own = append(own, item)
		}
	}
	return own, !slices.ContainsFunc(base, func(item Item) bool { return !hasKey(items, item.key()) })
}

// group pools alike nodes, the largest pool first. A node that is like no other joins a pool if one or two overrides will do.
func group(portraits []Portrait) (pools []*pool) {
	const mostOverrides, mostHomes = 2, 20
	byItems := map[string]*pool{}
	var groups []*pool
	for _, p := range portraits {
		id := fmt.Sprintf("%q", slices.SortedStableFunc(slices.Values(p.items), func(a, b Item) int { return strings.Compare(a.key(), b.key()) }))
		if byItems[id] == nil {
			byItems[id] = &pool{items: p.items, own: map[string][]Item{}}
			groups = append(groups, byItems[id])
		}
		byItems[id].nodes = append(byItems[id].nodes, p.Name)
	}
	slices.SortStableFunc(groups, func(a, b *pool) int { return len(b.nodes) - len(a.nodes) })
	for _, g := range groups {
		var home *pool
		var least []Item
		for _, p := range pools[:min(len(pools), mostHomes)] {
			if own, ok := overrides(p.items, g.items); ok && len(g.nodes) == 1 && len(own) <= mostOverrides && !hasKey(own, "role") && (home == nil || len(own) < len(least)) {
				home, least = p, own
			}
		}
		if home == nil {
			pools = append(pools, g)
		} else {
			home.nodes, home.own[g.nodes[0]] = append(home.nodes, g.nodes[0]), least
		}
	}
	return pools
}

// hoist moves to the top each key that all pools have, with its most common value.
func hoist(pools []*pool) (top []Item) {
	for _, item := range pools[0].items {
		if slices.ContainsFunc(pools, func(p *pool) bool { return !hasKey(p.items, item.key()) }) {
			continue
		}
		var all [][]Item
		for _, p := range pools {
			all = append(all, withKey(p.items, item.key()))
		}
		best, most := mostCommon(all)
		if item.Choice == "kubernetes" {
			// The cluster's release is the newest: pools can only lag.
			release := func(p *pool) []Item { return withKey(p.items, "kubernetes") }
			newest := slices.MaxFunc(pools, func(a, b *pool) int { return strings.Compare(release(a)[0].Text, release(b)[0].Text) })
			most, best = len(pools), release(newest)
		}
		if most >= min(2, len(pools)) && !hasKey(top, item.key()) && (item.Choice != "role" || len(pools) == 1) {
			top = append(top, best...)
		}
	}
	for _, p := range pools {
		p.items, _ = overrides(top, p.items)
	}
	return top
}

// stem returns a name up to its last dash or run of digits, which alike nodes usually share.
func stem(name string) string {
	name, _, _ = strings.Cut(name, ".")
	if at := strings.LastIndex(name, "-"); at >= 0 {
		return name[:at+1]
	}
	return strings.TrimRight(name, "0123456789")
}

// entries returns a pool's nodes as patterns where one matches no other pool's, and otherwise by name. All names are in lower case and sorted.
func (p *pool) entries(all []string) (entries []string) {
	slices.Sort(p.nodes)
	count := func(names []string, prefix string) int {
		from, _ := slices.BinarySearch(names, prefix)
		to, _ := slices.BinarySearch(names, prefix+"\xff")
		return to - from
	}
	covered := "\xff"
	for _, name := range p.nodes {
		// The shortest prefix that ends a word, and that only this pool's nodes have.
		for end := 1; end <= len(name) && !strings.HasPrefix(name, covered); end++ {
			if prefix := name[:end]; (name[end-1] == '-' || prefix == stem(name)) && count(p.nodes, prefix) > 1 && count(p.nodes, prefix) == count(all, prefix) {
				covered, entries = prefix, append(entries, prefix+"*")
			}
		}
		if !strings.HasPrefix(name, covered) || p.own[name] != nil {
			entries = append(entries, name)
		}
	}
	return entries
}

// name gives each pool a name that no node and no other pool has.
func name(pools []*pool, nodes []string) {
	taken := map[string]bool{}
	for _, node := range nodes {
		taken[node] = true
	}
	for _, p := range pools {
		base := strings.TrimRight(stem(slices.Min(p.nodes)), "-_0123456789")
		if !strings.HasPrefix(slices.Max(p.nodes), base) {
			base = ""
		}
		if hasKey(p.items, "role") {
			base = "control"
		}
		base = cmp.Or(base, "workers")
		p.name = base
		for n := 1; taken[p.name]; n++ {
			if p.name = base + "-pool"; n > 1 {
				p.name += strconv.Itoa(n)
			}
		}
		taken[p.name] = true
	}
}
