// Package cluster reads files of choices: the cluster's own, its pools and its nodes, in layers.
package cluster

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/source"
)

// A Cluster is all that some files say. It does not change once read, so it serves many nodes at a time.
type Cluster struct {
	Pools []*Pool
	// Exact is true if a setting that no choice names must have its default.
	Exact bool
	// Ignore lists the settings that may differ.
	Ignore []string

	// top holds the layers for every node, and over those that override even a node's own.
	top, over []layer
	// names holds the named nodes in lower case, by key and by node-name.
	names    map[string]*Node
	patterns []*Node
	// first is the node that creates the cluster, and firstPool its pool. Either may be nil.
	first     *Node
	firstPool *Pool
	shared    func() desired.Settings
}

// A Pool is a group of alike nodes.
type Pool struct {
	Name string
	At   Place
	// Nodes are its names and patterns, in the files' order.
	Nodes  []*Node
	layers []layer
}

// A Node is one entry of a pool's nodes.
type Node struct {
	Name   string
	At     Place
	Pool   *Pool
	layers []layer
}

// isPattern reports whether the entry stands for every node whose name it matches.
func (n *Node) isPattern() bool { return strings.ContainsAny(n.Name, "*?[") }

// A Place is a line of a file. It is zero for a value from no file.
type Place struct {
	File string
	Line int
}

func (p Place) String() string { return p.File + ":" + strconv.Itoa(p.Line) }

// refuse returns an error about a place.
func (p Place) refuse(choices, problem, wayOut string) *choice.Error {
	if p.File != "" {
		problem = p.String() + ": " + problem
	}
	return choice.Refuse(choices, problem, wayOut)
}

// A Value is one value of a choice, with the layer that set it.
type Value struct {
	Choice, Text string
	// Layer is one of the constants below.
	Layer string
	At    Place
	// Beat lists the values that it overrides, strongest first.
	Beat []Value
}

// The layers, weakest first. An implied value follows from the others.
const (
	Detected    = "detected"
	FromCluster = "cluster"
	FromPool    = "pool"
	FromNode    = "node"
	Override    = "override"
	Implied     = "implied"
)

// A layer is the values of one map of one file.
type layer []Value

// Read reads files of choices. They override the detected choices, and each override beats all before it. Its error is a *choice.Error.
func Read(files []*source.File, detected map[string][]string, overrides []map[string][]string) (*Cluster, error) {
	c := &Cluster{top: []layer{layerOf(detected, Detected)}, names: map[string]*Node{}}
	c.shared = sync.OnceValue(c.findShared)
	for _, given := range overrides {
		c.over = append(c.over, layerOf(given, Override))
	}
	for _, file := range files {
		if err := (&reader{Cluster: c, file: file.Name}).read(file.Text); err != nil {
			return nil, err
		}
	}
	if err := c.index(); err != nil {
		return nil, err
	}
	return c, c.checkSkew(0)
}

func layerOf(given map[string][]string, kind string) (values layer) {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		for _, text := range given[name] {
			if known := plan.Table().Find(name); known != nil {
				name = known.Name
			}
			values = append(values, Value{Choice: name, Text: text, Layer: kind})
		}
	}
	return values
}

// key names what a value decides: its choice, or for one that repeats, its key in that.
func (v Value) key() string { return Key(v.Choice, v.Text) }

// clearsList is true for a file's [], which takes back every item of weaker layers.
func (v Value) clearsList() bool { return v.Text == "" && v.At.File != "" }

// Key names what a choice's value decides. Of two values with one key, that of the stronger layer wins.
func Key(name, text string) string {
	if known := plan.Table().Find(name); known == nil || known.Kind != choice.List {
		return name
	}
	key, _, _ := strings.Cut(text, "=")
	return name + " " + strings.TrimSpace(key)
}

// overlay returns the values that win.
func overlay(layers []layer) (won Values) {
	for _, later := range layers {
		later = slices.Clone(later)
		won = slices.DeleteFunc(won, func(earlier Value) bool {
			at := slices.IndexFunc(later, func(v Value) bool { return v.Choice == earlier.Choice && (v.key() == earlier.key() || v.clearsList()) })
			if beaten := earlier.Beat; at >= 0 {
				earlier.Beat = nil
				later[at].Beat = slices.Concat(later[at].Beat, []Value{earlier}, beaten)
			}
			return at >= 0
		})
		won = append(won, later...)
	}
	return won
}

// Values are the values that won, weakest layer first.
type Values []Value

// Map returns the values by choice.
func (values Values) Map() map[string][]string {
	byName := map[string][]string{}
	for _, v := range values {
		if !v.clearsList() {
			byName[v.Choice] = append(byName[v.Choice], v.Text)
		}
	}
	return byName
}

// Find returns a choice's strongest value. It is zero if there is none.
func (values Values) Find(name string) Value {
	for _, v := range slices.Backward(values) {
		if v.Choice == name {
			return v
		}
	}
	return Value{}
}

// Behind returns the value of a choice that decides a setting: the one with a key in its name, or else the strongest.
func (values Values) Behind(name, setting string) Value {
	for _, v := range slices.Backward(values) {
		if key, _, _ := strings.Cut(v.Text, "="); v.Choice == name && strings.Contains("."+strings.TrimLeft(setting, "-")+".", "."+key+".") {
			return v
		}
	}
	return values.Find(name)
}

// parse keeps what it can read. An override that is wrong is refused by the verb that is given it.
func (values Values) parse() choice.Values {
	parsed, _ := plan.Table().ParseAll(values.Map())
	return parsed
}
