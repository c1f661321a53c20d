package parse

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kgen-project/kgen/core/internal/tree"
)

// A weight is the size of a value with its aliases written out.
type weight struct{ values, bytes int }

type anchor struct {
	node   *tree.Node
	weight weight
	height int
}

type yamlBuilder struct {
	*yamlText
	anchors map[*yaml.Node]anchor
	// built counts all values so far; aliased those that aliases repeat, in the whole stream.
	built   weight
	aliased *weight
	deepest int
}

func (b *yamlBuilder) node(from *yaml.Node, depth int) (*tree.Node, error) {
	start := b.offset(from.Line, from.Column)
	if depth > maxDepth {
		return nil, tooDeep(b.span, start)
	}
	if from.Kind == yaml.AliasNode {
		return b.alias(from, start, depth)
	}
	before, deepest := b.built, b.deepest
	b.built.values, b.built.bytes, b.deepest = b.built.values+1, b.built.bytes+len(from.Value), depth
	build := b.collection
	if from.Kind == yaml.ScalarNode {
		build = b.scalar
	}
	node, err := build(from, start, depth)
	if from.Anchor != "" {
		b.anchors[from] = anchor{node, weight{b.built.values - before.values, b.built.bytes - before.bytes}, b.deepest - depth}
	}
	b.deepest = max(b.deepest, deepest)
	return node, err
}

func (b *yamlBuilder) alias(from *yaml.Node, start, depth int) (*tree.Node, error) {
	target, ok := b.anchors[from.Alias]
	if !ok {
		return nil, fail(b.span, start, "the alias *"+from.Value+" is inside its own anchor")
	}
	for _, total := range []*weight{&b.built, b.aliased} {
		total.values += target.weight.values
		total.bytes += target.weight.bytes
	}
	b.deepest = max(b.deepest, depth+target.height)
	switch {
	case b.aliased.values > maxAliased:
		return nil, overLimit(b.span, start, maxAliased, "values repeated by aliases")
	case b.aliased.bytes > maxAliasedBytes:
		return nil, overLimit(b.span, start, maxAliasedBytes, "bytes repeated by aliases")
	case b.deepest > maxDepth:
		return nil, tooDeep(b.span, start)
	}
	node := *target.node
	node.Alias, node.Span = true, b.span.Slice(start, min(start+1+len(from.Value), len(b.text)))
	return &node, nil
}

func (b *yamlBuilder) scalar(from *yaml.Node, start, _ int) (*tree.Node, error) {
	properties := 2
	if from.Value == "" && from.Style == 0 {
		// What follows an empty value belongs to the next one.
		properties = min(len(from.Anchor), 1)
	}
	end, content := b.afterProperties(start, properties)
	switch {
	case from.Style&yaml.DoubleQuotedStyle != 0:
		end = doubleQuotedEnd(b.text, content)
	case from.Style&yaml.SingleQuotedStyle != 0:
		end = b.singleQuotedEnd(content)
	case from.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		end = b.blockEnd(content, from.Value)
	case from.Value != "":
		end = b.plainEnd(content, from.Value)
	}
	node := &tree.Node{Span: b.span.Slice(start, end)}
	var ok bool
	if node.Kind, node.Scalar, ok = resolve(from); !ok {
		return nil, fail(b.span, start, "this value has no form in JSON, which the file is turned into; put it in quotes")
	}
	return node, nil
}

// resolve gives a scalar the type that it has after YAML 1.1 is turned into JSON.
func resolve(from *yaml.Node) (kind tree.Kind, value any, ok bool) {
	if from.Style == 0 || from.Tag == "!!bool" {
		switch from.Value {
		case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE":
			return tree.Bool, true, true
		case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE":
			return tree.Bool, false, true
		}
	}
	switch from.Tag {
	case "!!null", "!!bool", "!!int", "!!float", "!!binary":
	default:
		return tree.String, from.Value, true
	}
	if from.Decode(&value) != nil {
		return tree.Null, nil, false
	}
	switch value := value.(type) {
	case string:
		return tree.String, strings.ToValidUTF8(value, "\ufffd"), true
	case int:
		return tree.Int, int64(value), true
	case int64:
		return tree.Int, value, true
	case uint64:
		return tree.Float, float64(value), true
	case float64:
		if value == math.Trunc(value) && math.Abs(value) < 1<<63 {
			return tree.Int, int64(value), true
		}
		return tree.Float, value, !math.IsNaN(value) && !math.IsInf(value, 0)
	}
	return tree.Null, nil, true
}

func (b *yamlBuilder) collection(from *yaml.Node, start, depth int) (*tree.Node, error) {
	node := &tree.Node{Kind: tree.List}
	_, content := b.afterProperties(start, 2)
	end, opener := content+1, "["
	children := make([]*tree.Node, len(from.Content))
	for i, child := range from.Content {
		var err error
		if children[i], err = b.node(child, depth+1); err != nil {
			return nil, err
		}
		if span := &children[i].Span; span.Start == span.End {
			// An empty value sits right after its colon or dash.
			end = b.afterIndicator(end, from, i)
			*span = b.span.Slice(end, end)
		}
		end = children[i].Span.End - b.span.Start
	}
	if from.Kind == yaml.SequenceNode {
		node.Items = children
	} else {
		node.Kind, opener = tree.Map, "{"
		if err := b.entries(node, from, children); err != nil {
			return nil, err
		}
	}
	// A lone pair in a flow list, as in [a: b], has the flow style but no braces.
	node.Inline = from.Style&yaml.FlowStyle != 0
	if node.Inline && strings.HasPrefix(b.text[content:], opener) {
		end = SkipFiller(b.text, end, ",") + 1
	}
	node.Span = b.span.Slice(start, min(max(start, end), len(b.text)))
	return node, nil
}

// afterIndicator returns the offset after the colon or dash of a collection's
// empty child, given where the child before it ends.
func (b *yamlBuilder) afterIndicator(end int, parent *yaml.Node, child int) int {
	end = min(end, len(b.text))
	indicator := ":"
	if parent.Kind == yaml.SequenceNode {
		indicator = "-"
	}
	if next := SkipFiller(b.text, end, ""); child > 0 && strings.HasPrefix(b.text[next:], indicator) {
		return next + 1
	}
	return end
}

// entries fills a map from its keys and values. A merge key's entries take its
// place, so that, as in the kubelet's decoder, whichever comes later wins.
func (b *yamlBuilder) entries(node *tree.Node, from *yaml.Node, children []*tree.Node) error {
	for i := 0; i+1 < len(children); i += 2 {
		key, value := children[i], children[i+1]
		if from.Content[i].Tag == "!!merge" && from.Content[i].Value == "<<" {
			if err := merge(node, value); err != nil {
				return err
			}
			continue
		}
		name, ok := keyName(key)
		if !ok {
			return fail(key.Span, 0, "a key must be plain text; if this is a template such as {{ name }}, it was not filled in")
		}
		node.Entries = append(node.Entries, tree.Entry{Key: name, KeySpan: key.Span, Value: value})
	}
	return nil
}

func merge(into, value *tree.Node) error {
	maps := []*tree.Node{value}
	if value.Kind == tree.List && !value.Alias {
		maps = value.Items
	}
	for _, from := range slices.Backward(maps) {
		if from.Kind != tree.Map {
			return fail(from.Span, 0, "the merge key << takes a map or a list of maps")
		}
		for _, entry := range from.Entries {
			entry.Merged = true
			into.Entries = append(into.Entries, entry)
		}
	}
	return nil
}

func keyName(key *tree.Node) (name string, ok bool) {
	switch value := key.Scalar.(type) {
	case string, bool, int64:
		return fmt.Sprint(value), true
	case float64:
		return strconv.FormatFloat(value, 'g', -1, 32), true
	}
	return "", false
}
