package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/suggest"
)

const (
	largestFile = 4 << 20
	// mostValues bounds what aliases can multiply a file into.
	mostValues = 500_000
)

// A reader adds one file to a cluster.
type reader struct {
	*Cluster
	file   string
	values int
}

func (r *reader) at(node *yaml.Node) Place { return Place{r.file, node.Line} }

func (r *reader) read(text string) error {
	if len(text) > largestFile {
		return choice.Refuse("", r.file+" is larger than 4 MiB.", "Name nodes by a pattern, or split it into several files.")
	}
	// Values are taken as written, so 1.30 is not 1.3 and off is not false.
	var document, next yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(unwrapped(text)))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return choice.Refuse("", r.file+" holds no choices.", "Write lines such as 'kubernetes: 1.34'.")
	} else if err != nil {
		cause := strings.Replace(strings.TrimPrefix(err.Error(), "yaml:"), " line ", "", 1)
		return choice.Refuse("", r.file+":"+cause+".", "It must be YAML: check its indentation and brackets. Put a pattern in quotes if it starts with * or has [.")
	}
	if err := decoder.Decode(&next); !errors.Is(err, io.EOF) && (err != nil || next.Content[0].Tag != "!!null") {
		return choice.Refuse("", r.file+" holds more than one YAML document; a file of choices has one.", "Give each a file, and name each with -f.")
	}
	top := document.Content[0]
	if top.Kind != yaml.MappingNode {
		return r.at(top).refuse("", "expected lines such as 'kubernetes: 1.34'.", "")
	}
	values, err := r.readLayer(top, FromCluster, keyReaders{"pools": r.readPools, "exact": r.readExact, "ignore": r.readIgnore})
	if len(r.top) == 1 {
		values = slices.DeleteFunc(values, isReset) // No file is below the first, so it has nothing to take back.
	}
	r.top = append(r.top, values)
	return err
}

// unwrapped drops what copying from a web page adds: a Markdown fence and no-break spaces. Line numbers stay.
func unwrapped(text string) string {
	var out strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(text, "\u00a0", " ")) {
		if strings.HasPrefix(line, "```") {
			line = "\n"
		}
		out.WriteString(line)
	}
	return out.String()
}

// eachEntry visits a map, which may be left empty.
func (r *reader) eachEntry(node *yaml.Node, expected string, visit func(key, value *yaml.Node) error) error {
	if node.Kind != yaml.MappingNode && node.Tag != "!!null" {
		return r.at(node).refuse("", "expected "+expected+".", "")
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].Tag == "!!merge" {
			return r.at(pair[0]).refuse("", "a file of choices has no merge keys.", "Put what pools share at the top of the file.")
		}
		if err := visit(pair[0], cmp.Or(pair[1].Alias, pair[1])); err != nil {
			return err
		}
	}
	return nil
}

// keyReaders read the keys of a map that are no choices.
type keyReaders map[string]func(value *yaml.Node) error

func (r *reader) readLayer(node *yaml.Node, kind string, others keyReaders) (values layer, err error) {
	seen := map[string]bool{}
	err = r.eachEntry(node, "lines such as 'max-pods: 50'", func(key, value *yaml.Node) error {
		read := others[key.Value]
		switch {
		case read == nil:
			return r.addChoice(&values, kind, key, value)
		case seen[key.Value]:
			return r.at(key).refuse("", key.Value+" is given twice.", "Join the two.")
		}
		seen[key.Value] = true
		return read(value)
	})
	return values, err
}

// homes says where each key belongs that is no choice.
var homes = map[string]string{"pools": "at the top of the file", "exact": "at the top of the file", "ignore": "at the top of the file", "nodes": "in a pool, below pools"}

func (r *reader) addChoice(values *layer, kind string, key, value *yaml.Node) error {
	at, known := r.at(key), plan.Table().Find(key.Value)
	if meant := suggest.Nearest(key.Value, []string{"pools", "nodes", "exact", "ignore"}); known == nil && homes[key.Value] != "" {
		return at.refuse("", key.Value+" cannot stand here.", "It belongs "+homes[key.Value]+".")
	} else if known == nil && meant != "" {
		return at.refuse("", fmt.Sprintf("There is no choice named %.80q.", key.Value), `Did you mean "`+meant+`"?`)
	} else if known == nil {
		refusal := plan.Table().Read(&choice.Values{}, key.Value, "")
		return at.refuse("", refusal.Problem, refusal.WayOut)
	}
	items, ok := scalars(value)
	if !ok {
		return at.refuse(known.Name, key.Value+" takes a plain value; only a choice that repeats takes a list, of plain values, of path=value items.", "")
	}
	if r.values += len(items); r.values > mostValues {
		return at.refuse("", "the file holds more than "+strconv.Itoa(mostValues)+" values.", "Name nodes by a pattern.")
	}
	if known.Kind == choice.List && len(items) == 0 {
		*values = append(*values, Value{Choice: known.Name, Layer: kind, At: at})
	}
	var parsed choice.Values
	earlier := values.with(known.Name)
	for _, item := range items {
		v := Value{Choice: known.Name, Layer: kind, At: r.at(item)}
		if known.Kind == choice.List && slices.Contains([]string{"none", "false", "auto"}, item.Value) {
			return v.At.refuse(known.Name, known.Name+" is a list, and cannot be "+item.Value+".", "To take back what a weaker layer gives, write [].")
		}
		if refusal := plan.Table().Read(&parsed, known.Name, item.Value); refusal != nil {
			return v.At.refuse(known.Name, refusal.Problem, refusal.WayOut)
		}
		if v.Text = strings.TrimSpace(item.Value); v.Text == "" {
			continue
		}
		if standard, _ := known.Standard(v.Text); standard != "" {
			v.Text = standard
		}
		if known.IsClusterWide != nil && known.IsClusterWide(v.Text) && kind != FromCluster {
			return v.At.refuse(known.Name, v.key()+" must be the same across the cluster, so a "+kind+" cannot have its own.", "Move it to the top of the file.")
		}
		if !isReset(v) && slices.ContainsFunc(earlier, func(other Value) bool { return !isReset(other) }) {
			return at.refuse(known.Name, known.Name+" is given twice.", "Keep one.")
		}
		*values = append(*values, v)
	}
	return nil
}

func (l layer) with(name string) layer {
	return slices.DeleteFunc(slices.Clone(l), func(v Value) bool { return v.Choice != name })
}

// isReset reports whether a value, such as false or auto, only takes back that of a weaker layer.
func isReset(v Value) bool {
	standard, _ := plan.Table().Find(v.Choice).Standard(v.Text)
	return v.Text == "" || standard == "" || standard == choice.Auto && plan.Table().Find(v.Choice).Kind == choice.Select
}

// scalars returns a plain value, or those of a list.
func scalars(node *yaml.Node) ([]*yaml.Node, bool) {
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = slices.Clone(node.Content)
	}
	for i, item := range items {
		if items[i] = cmp.Or(item.Alias, item); items[i].Kind != yaml.ScalarNode {
			return nil, false
		}
	}
	return items, true
}

func (r *reader) readExact(value *yaml.Node) error {
	if value.Decode(&r.Exact) != nil {
		return r.at(value).refuse("", "exact is true or false.", "")
	}
	return nil
}

func (r *reader) readIgnore(value *yaml.Node) error {
	items, ok := scalars(value)
	if !ok {
		return r.at(value).refuse("", "ignore takes a list of settings, such as [maxPods, evictionHard].", "")
	}
	for _, item := range items {
		r.Ignore = append(r.Ignore, item.Value)
	}
	return nil
}

// IsName reports whether a pool or a node can have a name, which is its folder's too.
func IsName(name string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	return name != "" && len(name) <= 253 && strings.Contains(letters, name[:1]) && strings.Trim(name, letters+"._-") == "" && name != guide.Name
}

func (r *reader) readPools(node *yaml.Node) error {
	seen := map[string]Place{}
	return r.eachEntry(node, "pools by name, such as 'gpu: {gpu: nvidia}'", func(key, value *yaml.Node) error {
		if err := r.claimName(seen, "pool", key, IsName(key.Value)); err != nil {
			return err
		}
		pool := r.pool(key.Value)
		if pool == nil {
			pool = &Pool{Name: key.Value, At: r.at(key)}
			r.Pools = append(r.Pools, pool)
		}
		values, err := r.readLayer(value, FromPool, keyReaders{"nodes": func(nodes *yaml.Node) error { return r.readNodes(pool, nodes) }})
		pool.layers = append(pool.layers, values)
		return err
	})
}

func (r *reader) claimName(seen map[string]Place, kind string, key *yaml.Node, isValid bool) error {
	name := strings.ToLower(key.Value)
	if !isValid {
		return r.at(key).refuse("", fmt.Sprintf("a %s cannot be named %.80q.", kind, key.Value), "Use letters, digits, dots and dashes.")
	}
	if first, isTaken := seen[name]; isTaken {
		return r.at(key).refuse("", "the "+kind+" "+key.Value+" is already at "+first.String()+".", "Keep one.")
	}
	seen[name] = r.at(key)
	return nil
}

func (r *reader) readNodes(pool *Pool, nodes *yaml.Node) error {
	seen, earlier := map[string]Place{}, map[string]*Node{}
	for _, n := range pool.Nodes {
		earlier[strings.ToLower(n.Name)] = n
	}
	add := func(key, value *yaml.Node) error {
		n := cmp.Or(earlier[strings.ToLower(key.Value)], &Node{Name: key.Value, At: r.at(key), Pool: pool})
		_, badPattern := path.Match(n.Name, "")
		if err := r.claimName(seen, "node", key, IsName(n.Name) || n.isPattern() && badPattern == nil && IsName(withoutMarks.Replace(n.Name))); err != nil {
			return err
		}
		values, err := r.readLayer(value, FromNode, nil)
		if n.isPattern() && len(values) > 0 {
			return values[0].At.refuse("", "the pattern "+n.Name+" gets the pool's choices, and cannot have its own.", "Make it a pool of its own.")
		}
		if n.layers == nil {
			pool.Nodes = append(pool.Nodes, n)
		}
		n.layers = append(n.layers, values)
		return err
	}
	names, isPlain := scalars(nodes)
	if !isPlain || nodes.Tag == "!!null" {
		return r.eachEntry(nodes, "nodes by name, such as 'cp-1: {node-ip: 192.0.2.11}'", add)
	}
	for _, name := range names {
		if err := add(name, &yaml.Node{Tag: "!!null"}); err != nil {
			return err
		}
	}
	return nil
}

var withoutMarks = strings.NewReplacer("*", "x", "?", "x", "[", "x", "]", "x", "^", "x")
