package kubelet

import (
	"fmt"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/glossary"
)

const (
	durationPattern = `^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$`
	numberPattern   = `\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)`
	unitPattern     = `[KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+`
	quantityPattern = `^` + numberPattern + `(` + unitPattern + `)?$`
	// thresholdPattern is a quantity or a percentage.
	thresholdPattern = `^` + numberPattern + `(%|` + unitPattern + `)?$`
)

type schema = map[string]any

// Schema returns a JSON Schema of a release's config file.
func Schema(release catalog.Release) map[string]any {
	root := fieldSchema(release, release.Root())
	root["$schema"] = "http://json-schema.org/draft-07/schema#"
	root["title"] = Kind + " for Kubernetes " + release.String()
	root["type"], root["required"] = "object", []string{"apiVersion", "kind"}
	properties, _ := root["properties"].(schema)
	properties["apiVersion"], properties["kind"] = schema{"const": APIVersion}, schema{"const": Kind}
	return root
}

func fieldSchema(release catalog.Release, field *catalog.Field) schema {
	s := typeSchema(release, field)
	if name, ok := s["type"].(string); ok && takesNull(field, FromFile) && s["enum"] == nil && !strings.HasSuffix(field.Path, "[]") {
		s["type"] = []string{name, "null"}
	}
	if field.Default != nil && field.Type != catalog.Object {
		s["default"] = field.Default
	}
	if notes := fieldNotes(release, field.Path); notes != "" {
		s["description"] = notes
	}
	return s
}

func typeSchema(release catalog.Release, field *catalog.Field) schema {
	switch field.Type {
	case catalog.Object:
		properties := schema{}
		for _, child := range field.Fields {
			properties[child.Name] = fieldSchema(release, child)
		}
		return schema{"type": "object", "properties": properties, "additionalProperties": false}
	case catalog.Map:
		return mapSchema(release, field)
	case catalog.List:
		return schema{"type": "array", "items": fieldSchema(release, field.Elem)}
	case catalog.Duration:
		if release.TakesNanoseconds(field.Path) {
			return schema{"type": []string{"string", "integer"}, "pattern": durationPattern}
		}
		return schema{"type": "string", "pattern": durationPattern}
	case catalog.Quantity:
		return schema{"type": []string{"string", "number"}, "pattern": quantityPattern}
	case catalog.Time:
		return schema{"type": "string", "format": "date-time"}
	case catalog.String:
		return stringSchema(release, field)
	case catalog.Bool, catalog.Float:
		return schema{"type": string(field.Type)}
	default:
		return integerSchema(release, field)
	}
}

func stringSchema(release catalog.Release, field *catalog.Field) schema {
	s := schema{"type": "string"}
	owner, isItem := strings.CutSuffix(field.Path, "[]")
	if choices := release.Choices(owner); choices != nil {
		if !isItem {
			choices = append(choices, "") // It means the default.
		}
		s["enum"] = choices
	}
	switch owner {
	case "kubeReserved", "systemReserved", "containerLogMaxSize":
		s["pattern"] = quantityPattern
	case "evictionHard", "evictionSoft", "evictionMinimumReclaim":
		s["pattern"] = thresholdPattern
	case "evictionSoftGracePeriod":
		s["pattern"] = durationPattern
	}
	return s
}

func integerSchema(release catalog.Release, field *catalog.Field) schema {
	s := schema{"type": "integer"}
	low, high, _ := integerRange(field.Type)
	if limits, ok := release.Range(field.Path); ok {
		low, high = limits.Min, min(high, limits.Max)
		if !field.KeepsZero {
			low = min(low, 0) // It means the default.
		}
	}
	// JavaScript cannot hold the ends of 64 bits.
	if field.Type != catalog.Int64 || low >= 0 {
		s["minimum"] = low
	}
	if high != catalog.Unbounded {
		s["maximum"] = high
	}
	return s
}

func mapSchema(release catalog.Release, field *catalog.Field) schema {
	properties := schema{}
	for _, key := range release.MapKeys(field.Path) {
		properties[key] = fieldSchema(release, field.Elem)
	}
	isClosed := len(properties) > 0
	if field.Path == "featureGates" {
		isClosed = release.GatesComplete()
		for _, gate := range release.Gates() {
			properties[gate.Name] = gateSchema(gate)
		}
	}
	s := schema{"type": "object", "properties": properties, "additionalProperties": false}
	if !isClosed {
		s["additionalProperties"] = fieldSchema(release, field.Elem)
	}
	return s
}

func gateSchema(gate *catalog.Gate) schema {
	notes := []string{glossary.Gate(gate.Name), "Stage: " + string(gate.Stage) + "."}
	if history, _ := catalog.GateHistory(gate.Name); history.Removed != 0 {
		notes = append(notes, fmt.Sprintf("Removed in %s.", history.Removed))
	}
	s := schema{"type": "boolean", "default": gate.Default, "description": strings.TrimSpace(strings.Join(notes, " "))}
	if gate.Locked {
		s["const"] = gate.Default
	}
	return s
}

// fieldNotes says what an editor cannot tell from a field's type.
func fieldNotes(release catalog.Release, path string) string {
	if path == "" || strings.Contains(path, "[]") {
		return glossary.Field(path)
	}
	notes := []string{glossary.Field(path)}
	if history, _ := catalog.FieldHistory(path); history.Added != 0 {
		notes = append(notes, "Since "+history.Added.String()+".")
	}
	if gate := release.Gate(release.FieldGate(path)); gate != nil && !gate.Default {
		notes = append(notes, "Needs the feature gate "+gate.Name+".")
	}
	if flag := release.FlagFor(path); flag != nil {
		notes = append(notes, "The flag --"+flag.Name+" sets it too.")
	}
	return strings.Join(notes, " ")
}
