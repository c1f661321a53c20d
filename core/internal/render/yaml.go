package render

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/quantity"
	"github.com/kgen-project/kgen/core/internal/quote"
)

// KubeletDocument returns a KubeletConfiguration with a reason above each setting.
func KubeletDocument(settings plan.Settings) string {
	return "apiVersion: " + kubelet.APIVersion + "\nkind: " + kubelet.Kind + "\n" + Explained(settings)
}

// Explained returns settings as YAML, each after a blank line and its reason.
func Explained(settings plan.Settings) string {
	var out strings.Builder
	for _, setting := range settings {
		out.WriteString("\n# " + setting.Reason + "\n" + Entry(setting.Field, setting.Value))
	}
	return out.String()
}

// Bare returns settings as YAML, without their reasons.
func Bare(settings plan.Settings) string {
	var out strings.Builder
	for _, setting := range settings {
		out.WriteString(Entry(setting.Field, setting.Value))
	}
	return out.String()
}

// Entry returns a key and its value as lines of block YAML. A map's keys are sorted.
func Entry(key string, value any) string {
	text, isBlock := yamlValue(value)
	if isBlock {
		return quote.YAML(key) + ":\n" + Indent(text, "  ")
	}
	return quote.YAML(key) + ": " + text
}

func yamlValue(value any) (lines string, isBlock bool) {
	var out strings.Builder
	switch value := value.(type) {
	case map[string]any:
		if len(value) == 0 {
			return "{}\n", false
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			out.WriteString(Entry(key, value[key]))
		}
	case []any:
		if len(value) == 0 {
			return "[]\n", false
		}
		for _, item := range value {
			text, _ := yamlValue(item)
			out.WriteString("- " + Indent(text, "  ")[2:])
		}
	case string:
		return quote.YAML(value) + "\n", false
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64) + "\n", false
	default:
		return fmt.Sprintln(value), false
	}
	return out.String(), true
}

// Indent puts a prefix before each line that is not blank.
func Indent(text, prefix string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			out.WriteString(prefix)
		}
		out.WriteString(line)
	}
	return out.String()
}

// allocatable says in a phrase what is left for pods.
func allocatable(r *plan.Resources) string {
	var parts []string
	if cpu := r.CPU; cpu.Capacity != 0 {
		parts = append(parts, "cpu "+quantity.FormatMilli(cpu.Allocatable)+" of "+quantity.FormatMilli(cpu.Capacity))
	}
	if memory := r.Memory; memory.Capacity != 0 {
		parts = append(parts, "memory "+quantity.FormatBytes(memory.Allocatable)+" of "+quantity.FormatBytes(memory.Capacity))
	}
	return strings.Join(parts, ", ")
}
