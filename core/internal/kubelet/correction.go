package kubelet

import (
	"strconv"
	"strings"
	"time"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// correctedValue returns what a value of the wrong type plainly stands for, or nil if that takes a guess.
func correctedValue(release catalog.Release, field *catalog.Field, node *tree.Node) any {
	switch {
	case field.Type == catalog.List:
		return correctedList(release, field, node)
	case field.Type == catalog.Map:
		return correctedMap(release, field, node)
	case node.Kind == tree.List && len(node.Items) == 1:
		value, ok := scalar(release, field, node.Items[0].Scalar)
		if ok {
			return value
		}
	case node.Scalar != nil:
		value := correctedScalar(field, node)
		if _, ok := scalar(release, field, value); ok {
			return value
		}
	}
	return nil
}

func correctedScalar(field *catalog.Field, node *tree.Node) any {
	text := scalarText(node)
	switch field.Type {
	case catalog.String:
		return text
	case catalog.Bool:
		switch strings.ToLower(text) {
		case "true", "yes", "on", "1":
			return true
		case "false", "no", "off", "0":
			return false
		}
	case catalog.Duration:
		return correctedDuration(text)
	case catalog.Float:
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			return number
		}
	default:
		if strings.HasSuffix(field.Name, "Percent") {
			text = strings.TrimSuffix(text, "%")
		}
		if number, err := strconv.ParseInt(strings.TrimSuffix(text, ".0"), 10, 64); err == nil {
			return number
		}
		if duration, err := time.ParseDuration(text); err == nil && field.Name == "flushFrequency" {
			return int64(duration)
		}
	}
	return nil
}

// scalarText returns a scalar as it was typed, so that 0.50 and off keep their spelling.
func scalarText(node *tree.Node) string {
	if node.Kind == tree.String {
		return strings.TrimSpace(node.Text())
	}
	if text := node.Span.Text(); !strings.ContainsAny(text, "*&! ") && text != "" {
		return text
	}
	return Format(node.Scalar)
}

// correctedDuration reads days and spelt-out units. A bare number other than 0 has no sure unit.
func correctedDuration(text string) any {
	text = strings.ReplaceAll(text, " ", "")
	unit := strings.TrimLeft(text, "0123456789")
	count, err := strconv.ParseUint(strings.TrimSuffix(text, unit), 10, 16)
	if err != nil {
		return nil
	}
	switch strings.TrimSuffix(strings.ToLower(unit), "s") {
	case "":
		if unit == "" && count != 0 {
			return nil
		}
		unit = "s"
	case "sec", "second":
		unit = "s"
	case "min", "minute":
		unit = "m"
	case "h", "hr", "hour":
		unit = "h"
	case "d", "day":
		count, unit = count*24, "h"
	default:
		return nil
	}
	return strconv.FormatUint(count, 10) + unit
}

// correctedList reads a list that was written as its flag takes it.
func correctedList(release catalog.Release, field *catalog.Field, node *tree.Node) any {
	if node.Kind != tree.String {
		return nil
	}
	if field.Path == "registerWithTaints" {
		taints, _ := parseTaints(release, node.Text())
		return taints
	}
	if field.Elem.Type != catalog.String {
		return nil
	}
	items := []any{}
	for _, item := range strings.FieldsFunc(node.Text(), func(r rune) bool { return r == ',' || r == ' ' }) {
		items = append(items, item)
	}
	return items
}

// correctedMap reads a map that was written as its flag takes it, or as a list of such pairs.
func correctedMap(release catalog.Release, field *catalog.Field, node *tree.Node) any {
	items := node.Items
	if node.Kind != tree.List {
		items = []*tree.Node{node}
	}
	var pairs []string
	for _, item := range items {
		switch {
		case item.Kind == tree.String:
			pairs = append(pairs, strings.ReplaceAll(item.Text(), "<", "="))
		case len(item.Entries) == 1 && item.Entries[0].Value.Scalar != nil:
			pairs = append(pairs, item.Entries[0].Key+"="+scalarText(item.Entries[0].Value))
		default:
			return nil
		}
	}
	parse := keepText
	if field.Elem.Type == catalog.Bool {
		parse = parseBool
	} else if _, takesText := scalar(release, field.Elem, "text"); !takesText {
		return nil
	}
	value, _ := parsePairs(strings.Join(pairs, ","), "=", parse)
	return value
}
