package differential

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/kgen-project/kgen/core/internal/tools/fixture"
)

const header = fixture.KubeletHeader

// A document is a configuration file in the making: YAML values by dotted path.
type document map[string]string

// text writes the document in block style, down to the values.
func (d document) text() string {
	var out strings.Builder
	out.WriteString(header)
	var open []string
	for _, path := range slices.Sorted(maps.Keys(d)) {
		keys := strings.Split(path, ".")
		if slices.ContainsFunc(slices.Collect(maps.Keys(d)), func(other string) bool { return strings.HasPrefix(other, path+".") }) {
			continue // What is set inside an object wins over a value for all of it.
		}
		shared := 0
		for shared < len(open) && shared < len(keys)-1 && open[shared] == keys[shared] {
			shared++
		}
		for depth := shared; depth < len(keys)-1; depth++ {
			fmt.Fprintf(&out, "%s%s:\n", strings.Repeat("  ", depth), keys[depth])
		}
		open = keys[:len(keys)-1]
		fmt.Fprintf(&out, "%s%s: %s\n", strings.Repeat("  ", len(open)), keys[len(open)], d[path])
	}
	return out.String()
}

// A draft is a case in the making.
type draft struct {
	config  document
	dropIns []document
	flags   []string
	// noFile leaves out --config, and asJSON writes the file in JSON.
	noFile, asJSON bool
}

func newDraft() *draft { return &draft{config: document{}} }

func (d *draft) input() Input {
	in := Input{Flags: d.flags}
	if !d.noFile {
		in.Config = d.config.text()
	}
	if converted, err := yaml.YAMLToJSON([]byte(in.Config)); err == nil && d.asJSON && !d.noFile {
		in.Config = string(converted) + "\n"
	}
	for _, dropIn := range d.dropIns {
		in.DropIns = append(in.DropIns, dropIn.text())
	}
	return in
}

// flagText writes a field's YAML value as its flag would take it. It is false for a value with no such form.
func flagText(flag, yamlValue string) (string, bool) {
	var value any
	if yaml.Unmarshal([]byte(yamlValue), &value) != nil {
		return "", false
	}
	var parts []string
	switch value := value.(type) {
	case nil:
		return "", false
	case string:
		return value, true
	case []any:
		for _, item := range value {
			parts = append(parts, fmt.Sprint(item))
		}
	case map[string]any:
		separator := "="
		if flag == "eviction-hard" || flag == "eviction-soft" {
			separator = "<"
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, key+separator+fmt.Sprint(value[key]))
		}
	default:
		return yamlValue, true
	}
	text := strings.Join(parts, ",")
	return text, !strings.Contains(text, "map[") && !strings.Contains(text, "[")
}
