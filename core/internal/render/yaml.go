package render

import (
	"strings"

	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/quantity"
)

// KubeletDocument returns a KubeletConfiguration with a reason above each setting.
func KubeletDocument(settings desired.Settings) string {
	return "apiVersion: " + kubelet.APIVersion + "\nkind: " + kubelet.Kind + "\n" + Explained(settings)
}

// Explained returns settings as YAML, each after a blank line and its reason.
func Explained(settings desired.Settings) string {
	var out strings.Builder
	for _, setting := range settings {
		out.WriteString("\n# " + setting.Reason + "\n" + Entry(setting.Field, setting.Value))
	}
	return out.String()
}

// Bare returns settings as YAML, without their reasons.
func Bare(settings desired.Settings) string {
	var out strings.Builder
	for _, setting := range settings {
		out.WriteString(Entry(setting.Field, setting.Value))
	}
	return out.String()
}

// Entry returns a key and its value as lines of block YAML. A map's keys are sorted.
func Entry(key string, value any) string {
	return edit.RenderIndented(edit.Pairs{{Key: key, Value: value}})
}

// Section returns a key over lines of YAML.
func Section(key, body string) string { return key + ":\n" + Indent(body, "  ") }

// ExtraArgs returns flags as kubeadm's kubeletExtraArgs: a map, or a list of names and values.
func ExtraArgs(flags []desired.Flag, asList bool) string {
	var pairs edit.Pairs
	var items []edit.Pairs
	for _, flag := range flags {
		pairs = append(pairs, edit.Pair{Key: flag.Name, Value: flag.Value})
		items = append(items, edit.Pairs{{Key: "name", Value: flag.Name}, {Key: "value", Value: flag.Value}})
	}
	switch {
	case len(flags) == 0:
		return ""
	case asList:
		return Entry("kubeletExtraArgs", items)
	}
	return Entry("kubeletExtraArgs", pairs)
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
func allocatable(r *desired.Resources) string {
	var parts []string
	if cpu := r.CPU; cpu.Capacity != 0 {
		parts = append(parts, "cpu "+quantity.FormatMilli(cpu.Allocatable)+" of "+quantity.FormatMilli(cpu.Capacity))
	}
	if memory := r.Memory; memory.Capacity != 0 {
		parts = append(parts, "memory "+quantity.FormatBytes(memory.Allocatable)+" of "+quantity.FormatBytes(memory.Capacity))
		if memory.HugePages > 0 {
			parts = append(parts, "beside "+quantity.FormatBytes(memory.HugePages)+" of huge pages")
		}
	}
	return strings.Join(parts, ", ")
}
