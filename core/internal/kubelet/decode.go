package kubelet

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// A Fault is a key or value that the kubelet refuses or ignores.
type Fault struct {
	Kind tree.FaultKind
	// Origin places the key or the value. For WrongType, its Value is what was plainly meant, or nil.
	Origin
	// Field describes the value for WrongType, and the object or map around the key otherwise.
	Field *catalog.Field
	// Written is the value as it was written.
	Written *tree.Node
	// Entry is the key at fault, and Winner the later one that replaces a RepeatedKey.
	Entry, Winner *tree.Entry
	// Parent is the map that holds Entry.
	Parent *tree.Node
	// Applied is true for a key in the wrong case that takes effect all the same.
	Applied bool
}

// A decoder turns written values into typed ones, and collects the faults.
type decoder struct {
	release catalog.Release
	faults  []Fault
	unknown []Origin
}

// maxFaults keeps the work on a file of junk in proportion.
const maxFaults = 1000

func (d *decoder) fault(fault Fault) {
	if len(d.faults) < maxFaults {
		d.faults = append(d.faults, fault)
	}
}

// below returns the origin of what is written under a key or index.
func (o *Origin) below(key string, span source.Span) Origin {
	return Origin{Kind: o.Kind, Doc: o.Doc, Keys: append(slices.Clip(o.Keys), key), Span: span}
}

// entries returns the keys of an object or a map that count.
func (d *decoder) entries(field *catalog.Field, node *tree.Node, at Origin) []*tree.Entry {
	last := make(map[string]*tree.Entry, len(node.Entries))
	for i := range node.Entries {
		last[node.Entries[i].Key] = &node.Entries[i]
	}
	var kept []*tree.Entry
	for i := range node.Entries {
		entry := &node.Entries[i]
		fault := Fault{Origin: at.below(entry.Key, entry.KeySpan), Field: field, Written: entry.Value, Entry: entry, Parent: node}
		switch {
		case last[entry.Key] != entry:
			fault.Kind, fault.Winner = tree.RepeatedKey, last[entry.Key]
			d.fault(fault)
		case field.Path == "" && (entry.Key == "apiVersion" || entry.Key == "kind"):
		case at.Kind == FromPatch && entry.Key == "$patch":
		case field.Type == catalog.Object && field.Field(entry.Key) == nil && !source.HasExpansion(entry.Key):
			d.fault(fault)
		case source.HasExpansion(entry.Key) || entry.Value.Kind != tree.Map && entry.Value.HasExpansion():
			fault.Value = entry.Value.Value()
			d.unknown = append(d.unknown, fault.Origin)
		default:
			kept = append(kept, entry)
		}
	}
	return kept
}

// value decodes a node. After a fault it returns what was plainly meant, or nil.
func (d *decoder) value(field *catalog.Field, node *tree.Node, at Origin) any {
	switch {
	case node.Kind == tree.Null && takesNull(field, at.Kind):
		return nil
	case node.Kind == tree.List && field.Type == catalog.List:
		items := make([]any, len(node.Items))
		for i, item := range node.Items {
			items[i] = d.element(field.Elem, item, at.below(strconv.Itoa(i), item.Span))
		}
		return items
	case node.Kind == tree.Map && (field.Type == catalog.Map || field.Type == catalog.Object):
		return d.mapping(field, node, at)
	}
	if value, ok := scalar(d.release, field, node.Scalar); ok {
		return value
	}
	at.Value = correctedValue(d.release, field, node)
	d.fault(Fault{Kind: tree.WrongType, Origin: at, Field: field, Written: node})
	if value, ok := scalar(d.release, field, at.Value); ok {
		return value
	}
	return at.Value
}

func (d *decoder) mapping(field *catalog.Field, node *tree.Node, at Origin) map[string]any {
	values := map[string]any{}
	for _, entry := range d.entries(field, node, at) {
		below := at.below(entry.Key, entry.KeySpan)
		if field.Type == catalog.Map {
			values[entry.Key] = d.element(field.Elem, entry.Value, below)
		} else if value := d.value(field.Field(entry.Key), entry.Value, below); value != nil {
			values[entry.Key] = value
		}
	}
	return values
}

// element decodes a value of a list or a map, where null stands for the zero value.
func (d *decoder) element(field *catalog.Field, node *tree.Node, at Origin) any {
	if value := d.value(field, node, at); value != nil {
		return value
	}
	return zero(field)
}

// takesNull is false for a plain duration in the main file: its decoder reads null as "".
func takesNull(field *catalog.Field, kind OriginKind) bool {
	isPlain := field.Type == catalog.Duration && !field.Pointer
	return !isPlain || kind == FromDropIn || kind == FromPatch
}

// scalar returns a written scalar as the field holds it.
func scalar(release catalog.Release, field *catalog.Field, written any) (any, bool) {
	switch written := written.(type) {
	case bool:
		return written, field.Type == catalog.Bool
	case string:
		return textValue(field, written)
	case int64:
		if field.Type == catalog.Float {
			return float64(written), true
		}
		if field.Type == catalog.Quantity {
			return textValue(field, strconv.FormatInt(written, 10))
		}
		low, high, isInteger := integerRange(field.Type)
		return written, isInteger && low <= written && written <= high || release.TakesNanoseconds(field.Path)
	case float64:
		if field.Type == catalog.Quantity {
			return textValue(field, strconv.FormatFloat(written, 'f', -1, 64))
		}
		return written, field.Type == catalog.Float && !math.IsInf(written, 0) && !math.IsNaN(written)
	}
	return nil, false
}

func textValue(field *catalog.Field, text string) (any, bool) {
	switch field.Type {
	case catalog.Duration:
		duration, err := time.ParseDuration(text)
		return duration.String(), err == nil
	case catalog.Quantity:
		value, err := canonicalQuantity(text)
		return value, err == nil
	case catalog.Time:
		_, err := time.Parse(time.RFC3339, text)
		return text, err == nil
	default:
		return text, field.Type == catalog.String
	}
}

// integerRange returns the values that an integer type holds, and false for another type.
func integerRange(fieldType catalog.Type) (low, high int64, ok bool) {
	switch fieldType {
	case catalog.Int32:
		return math.MinInt32, math.MaxInt32, true
	case catalog.Uint32:
		return 0, math.MaxUint32, true
	case catalog.Int64:
		return math.MinInt64, math.MaxInt64, true
	default:
		return 0, 0, false
	}
}
