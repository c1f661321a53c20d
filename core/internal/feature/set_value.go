package feature

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/quantity"
)

// longestValue bounds the YAML that one assignment may hold.
const longestValue = 64 << 10

// readValue reads the text after "=" as the field's type asks. Only text that starts with a
// quote, or a list's or a map's bracket, is YAML: "10%", "no" and "a: b" are plain strings.
func readValue(r catalog.Release, field *catalog.Field, text string) (any, error) {
	if len(text) > longestValue {
		return nil, choice.Refuse("set", "The value of "+shown(field)+" is longer than 64 KiB.", "Shorten it.")
	}
	nested := field.Type == catalog.List || field.Type == catalog.Map || field.Type == catalog.Object
	quoted := len(text) > 1 && strings.ContainsAny(text[:1], `"'`) && text[len(text)-1] == text[0]
	if nested && strings.IndexAny(text, "[{") != 0 {
		return convert(r, field, commaSeparated(field, text))
	}
	if !nested && !quoted {
		return readScalar(field, text)
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil || len(document.Content) != 1 {
		return nil, wrongValue(field, text)
	}
	return convert(r, field, document.Content[0])
}

// commaSeparated reads a list or a map as the kubelet's flags spell them: "a,b" and "k=v,k=v".
func commaSeparated(field *catalog.Field, text string) *yaml.Node {
	scalar := func(text string) *yaml.Node {
		return &yaml.Node{Kind: yaml.ScalarNode, Value: strings.TrimSpace(text)}
	}
	node := &yaml.Node{Kind: yaml.MappingNode}
	if field.Type == catalog.List {
		node.Kind = yaml.SequenceNode
	}
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		switch split := strings.IndexAny(item, "=<"); {
		case field.Type == catalog.List:
			node.Content = append(node.Content, scalar(item))
		case split < 0:
			return scalar(text)
		default:
			node.Content = append(node.Content, scalar(item[:split]), scalar(item[split+1:]))
		}
	}
	return node
}

func convert(r catalog.Release, field *catalog.Field, node *yaml.Node) (any, error) {
	switch {
	case node.Kind == yaml.ScalarNode:
		return readScalar(field, node.Value)
	case node.Kind == yaml.MappingNode && (field.Type == catalog.Map || field.Type == catalog.Object):
		return convertEntries(r, field, node.Content)
	case node.Kind != yaml.SequenceNode || field.Type != catalog.List:
		return nil, choice.Refuse("set", "The value of "+shown(field)+" has the wrong shape.", "Write "+expected(field)+".")
	}
	items := []any{}
	for _, child := range node.Content {
		item, err := convert(r, field.Elem, child)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

func convertEntries(r catalog.Release, field *catalog.Field, pairs []*yaml.Node) (any, error) {
	entries := desired.Object{}
	for i := 0; i < len(pairs); i += 2 {
		key, inner := pairs[i].Value, field.Elem
		if field.Type == catalog.Object {
			if inner = field.Field(key); inner == nil {
				return nil, unknownField(r, field, key)
			}
		}
		if _, repeated := entries[key]; repeated || key == "" || pairs[i].Kind != yaml.ScalarNode {
			return nil, choice.Refuse("set", fmt.Sprintf("The value of %s has an empty or repeated key, %.80q.", shown(field), key), "Name each key once.")
		}
		var err error
		if entries[key], err = convert(r, inner, pairs[i+1]); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

func readScalar(field *catalog.Field, text string) (any, error) {
	var value any = text
	var err error
	switch field.Type {
	case catalog.String:
	case catalog.Bool:
		value, err = strconv.ParseBool(text)
	case catalog.Int32:
		value, err = strconv.ParseInt(text, 10, 32)
	case catalog.Int64:
		value, err = strconv.ParseInt(text, 10, 64)
	case catalog.Uint32:
		var n uint64
		n, err = strconv.ParseUint(text, 10, 32)
		value = int64(n)
	case catalog.Float:
		var n float64
		if n, err = strconv.ParseFloat(text, 64); math.IsNaN(n) || math.IsInf(n, 0) {
			err = strconv.ErrRange
		}
		value = n
	case catalog.Duration:
		if _, err = time.ParseDuration(text); text == "0" {
			value = "0s"
		}
	case catalog.Quantity:
		_, err = quantity.Parse(text)
	case catalog.Time:
		_, err = time.Parse(time.RFC3339, text)
	default:
		err = strconv.ErrSyntax
	}
	if err != nil {
		return nil, wrongValue(field, text)
	}
	return value, nil
}

func wrongValue(field *catalog.Field, text string) error {
	return choice.Refuse("set", fmt.Sprintf("%s cannot be %.80q.", shown(field), text), "Write "+expected(field)+".")
}

func shown(field *catalog.Field) string { return strings.ReplaceAll(field.Path, "[]", "") }

func expected(field *catalog.Field) string {
	switch field.Type {
	case catalog.Bool:
		return "true or false"
	case catalog.Int32, catalog.Int64, catalog.Uint32:
		return "a whole number within " + string(field.Type)
	case catalog.Float:
		return "a number, such as 0.9"
	case catalog.Duration:
		return "a duration with its unit, such as 30s, 5m or 1h30m"
	case catalog.Quantity:
		return "a quantity, such as 512Mi"
	case catalog.Time:
		return "a time, such as 2026-01-31T12:00:00Z"
	case catalog.List:
		return "a list, such as [a, b]"
	case catalog.Map, catalog.Object:
		return "a map, such as {key: value}"
	default:
		return "a string, with any quotes closed"
	}
}
