package infer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cluster"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/quote"
	"github.com/kgen-project/kgen/core/internal/source"
)

// A fleet is the portraits on their way into one file.
type fleet struct {
	portraits []Portrait
	// ignored holds, for each setting that the file cannot hold the nodes to, how many nodes that is true of.
	ignored map[string]int
}

// File returns a short file of choices that the nodes have no drift from, and what it leaves out. Its first comments say that too.
func File(portraits []Portrait) (text string, notes []string, err error) {
	f := &fleet{ignored: map[string]int{}}
	for _, p := range portraits {
		p.Name, p.items = strings.ToLower(p.Name), slices.Clone(p.items)
		f.portraits = append(f.portraits, p)
		for _, setting := range p.beyond {
			f.ignored[setting]++
		}
	}
	if len(portraits) == 0 {
		return "", nil, errors.New("there is no node to describe")
	}
	f.agreeOnClusterWide()
	text = f.body()
	if _, err = cluster.Read([]*source.File{{Name: "-", Text: text}}, nil, nil); isAboutRelease(err) {
		f.agreeOn("kubernetes", "kubernetes") // The nodes are further apart than a file may say.
		text = f.body()
		_, err = cluster.Read([]*source.File{{Name: "-", Text: text}}, nil, nil)
	}
	if err != nil {
		return "", nil, cmp.Or(f.checkNames(), err)
	}
	notes = f.notes()
	head := "# Written by kgen from " + count(len(portraits)) + ". With exact, kgen diff holds each other setting to its default.\n"
	for _, note := range notes {
		head += "# " + strings.Join(strings.Fields(note), " ") + "\n"
	}
	return head + text, notes, nil
}

// checkNames says why nodes cannot be put into pools.
func (f *fleet) checkNames() error {
	seen := map[string]bool{}
	for _, p := range f.portraits {
		if seen[p.Name] || !cluster.IsName(p.Name) {
			return fmt.Errorf("the nodes differ, so each folder or dump needs a name of its own, of letters, digits, dots and dashes; rename %q", p.Name)
		}
		seen[p.Name] = true
	}
	return nil
}

func isAboutRelease(err error) bool {
	refusal, ok := errors.AsType[*choice.Error](err)
	return ok && slices.Contains(refusal.Choices, "kubernetes")
}

// agreeOnClusterWide gives all nodes one value of each choice that no pool can have.
func (f *fleet) agreeOnClusterWide() {
	f.agreeOn("installer", "installer")
	f.agreeOn("cluster-domain", "clusterDomain")
	f.agreeOn("set clusterDomain", "clusterDomain")
	f.agreeOn("image-repository", "runtime.sandboxImage")
}

// agreeOn gives every node the most common value of a key, and ignores a setting if any had another.
func (f *fleet) agreeOn(key, setting string) {
	var all [][]Item
	for _, p := range f.portraits {
		all = append(all, withKey(p.items, key))
	}
	common, most := mostCommon(all)
	if most == len(f.portraits) {
		return
	}
	f.ignored[setting] += len(f.portraits) - most
	for i, p := range f.portraits {
		others := slices.DeleteFunc(p.items, func(item Item) bool { return item.key() == key })
		f.portraits[i].items = append(others, common...)
	}
}

func (f *fleet) body() string {
	pools := group(f.portraits)
	var names []string
	for _, p := range f.portraits {
		names = append(names, p.Name)
	}
	slices.Sort(names)
	top := hoist(pools)
	text := "exact: true\n"
	if len(f.ignored) > 0 {
		text += entry("", "ignore", slices.Sorted(maps.Keys(f.ignored)), true)
	}
	if text += lines("", top); len(pools) == 1 && len(pools[0].own) == 0 {
		return text
	}
	name(pools, names)
	slices.SortStableFunc(pools, func(a, b *pool) int { return len(withKey(b.items, "role")) - len(withKey(a.items, "role")) })
	text += "pools:\n"
	for _, p := range pools {
		text += "  " + spelt(p.name) + ":\n" + lines("    ", p.items)
		entries := p.entries(names)
		if len(p.own) == 0 {
			text += "    nodes: [" + strings.Join(quoted(entries), ", ") + "]\n"
			continue
		}
		text += "    nodes:\n"
		for _, node := range entries {
			text += "      " + spelt(node) + ":" + map[bool]string{true: " {}\n", false: "\n"}[p.own[node] == nil] + lines("        ", p.own[node])
		}
	}
	return text
}

// spelt returns a text as YAML, bare where it can be: a file of choices is read as it is written.
func spelt(text string) string {
	if cluster.IsName(strings.NewReplacer("=", "x", "/", "x", "*", "x", "%", "x", ":", "x").Replace(text)) && !strings.ContainsAny(text[:1], "=*%:") &&
		!strings.HasSuffix(text, ":") && !strings.EqualFold(text, "null") {
		return text
	}
	return quote.Double(text)
}

func quoted(texts []string) []string {
	all := make([]string, len(texts))
	for i, text := range texts {
		all[i] = spelt(text)
	}
	return all
}

// lines writes items in the order of the choices.
func lines(indent string, items []Item) (text string) {
	for _, c := range plan.Table() {
		var texts []string
		for _, item := range items {
			if item.Choice == c.Name {
				texts = append(texts, item.Text)
			}
		}
		if texts != nil {
			text += entry(indent, c.Name, texts, c.Kind == choice.List)
		}
	}
	return text
}

func entry(indent, key string, texts []string, isList bool) string {
	const longestLine = 100
	inline := indent + key + ": [" + strings.Join(quoted(texts), ", ") + "]\n"
	switch {
	case !isList:
		return indent + key + ": " + spelt(texts[0]) + "\n"
	case len(inline) <= longestLine:
		return inline
	}
	text := indent + key + ":\n"
	for _, item := range texts {
		text += indent + "  - " + spelt(item) + "\n"
	}
	return text
}

func (f *fleet) notes() (notes []string) {
	own, unheld, assumed := map[string]int{}, map[string]int{}, 0
	for _, p := range f.portraits {
		for _, setting := range p.own {
			own[setting]++
		}
		for _, setting := range p.unheld {
			unheld[setting]++
		}
		if p.isAssumed {
			assumed++
		}
	}
	if assumed > 0 {
		notes = append(notes, "The release is assumed for "+count(assumed)+": give the real one with --kubernetes, since the defaults depend on it.")
	}
	add := func(lead string, settings map[string]int) {
		const mostNamed = 5
		var names []string
		for _, name := range slices.Sorted(maps.Keys(settings)) {
			if settings[name] < len(f.portraits) {
				name += " (" + count(settings[name]) + ")"
			}
			names = append(names, name)
		}
		if len(names) > mostNamed+1 {
			names = append(names[:mostNamed], fmt.Sprintf("and %d more", len(names)-mostNamed))
		}
		if names != nil {
			notes = append(notes, lead+strings.Join(names, ", ")+".")
		}
	}
	add("No choice can express these, so they are in ignore: ", f.ignored)
	add("No choice can express these, and kgen diff does not compare them: ", unheld)
	add("Left out, since they differ by nature: ", own)
	return notes
}

func count(nodes int) string {
	if nodes == 1 {
		return "1 node"
	}
	return fmt.Sprint(nodes, " nodes")
}
