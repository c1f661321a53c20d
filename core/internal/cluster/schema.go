package cluster

import (
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/plan"
)

type object = map[string]any

// Schema returns a JSON Schema (draft 7) of a file of choices. It has each value in its standard spelling.
func Schema() map[string]any {
	ref := func(name string) object { return object{"$ref": "#/definitions/" + name} }
	texts := object{"type": []string{"string", "array"}, "items": object{"type": "string"}}
	described := func(description string, schema object) object {
		return object{"description": description, "allOf": []object{schema}}
	}
	top := object{
		"pools":  described("Groups of alike nodes, by name. A pool's choices override those at the top.", object{"type": "object", "additionalProperties": ref("pool")}),
		"exact":  described("Has kgen diff hold each setting that no choice names to its default.", object{"type": "boolean"}),
		"ignore": described("Settings that kgen diff lets differ.", texts),
	}
	pool := object{"nodes": described("The pool's nodes, by name or by a pattern such as gpu-*. A named node's choices override the pool's.",
		object{"type": []string{"object", "array", "string", "null"}, "additionalProperties": ref("node"), "items": object{"type": "string"}})}
	node, definitions := object{}, object{}
	for _, c := range plan.Table() {
		definitions[c.Name], top[c.Name] = described(c.Help, schemaOf(c, texts)), ref(c.Name)
		// Where only some values are the cluster's, an empty one is not.
		if c.IsClusterWide == nil || !c.IsClusterWide("") {
			if node[c.Name] = ref(c.Name); !c.NamesNode {
				pool[c.Name] = ref(c.Name)
			}
		}
	}
	definitions["pool"] = object{"type": []string{"object", "null"}, "properties": pool, "additionalProperties": false}
	definitions["node"] = object{"type": []string{"object", "null"}, "properties": node, "additionalProperties": false}
	return object{
		"$schema": "http://json-schema.org/draft-07/schema#", "title": "kgen choices",
		"type": "object", "properties": top, "additionalProperties": false, "definitions": definitions,
	}
}

func schemaOf(c *choice.Choice, texts object) object {
	switch c.Kind {
	case choice.List:
		return texts
	case choice.Switch:
		return object{"enum": []any{true, false, "true", "false", "yes", "no", "on", "off"}}
	case choice.Text:
		return object{"type": []string{"string", "number"}}
	}
	var values []any
	for _, option := range c.Options {
		switch option.Value {
		case "":
			values = append(values, "none")
		case "off":
			values = append(values, "off", false) // As YAML 1.1 reads it.
		default:
			values = append(values, option.Value)
		}
	}
	if c.Read == nil {
		return object{"enum": values}
	}
	// An editor reads a release without quotes as a number.
	return object{"anyOf": []object{{"enum": values}, {"type": "number"}, {"type": "string", "pattern": `^v?1\.[0-9]+`}}}
}
