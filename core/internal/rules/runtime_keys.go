package rules

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/suggest"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// fitsKind reports whether a value is of a key's kind. One that a script fills in may be.
func fitsKind(key *catalog.Key, value *tree.Node) bool {
	if key.Kind == "duration" {
		_, err := time.ParseDuration(value.Text())
		return err == nil || source.HasExpansion(value.Text())
	}
	kinds, isJudged := map[string][]tree.Kind{
		"string": {tree.String}, "boolean": {tree.Bool}, "integer": {tree.Int}, "number": {tree.Float, tree.Int}, "list": {tree.List}, "table": {tree.Map},
	}[key.Kind]
	return !isJudged || slices.Contains(kinds, value.Kind) || value.Kind == tree.Null || source.HasExpansion(value.Text())
}

func wrongKind(entry *tree.Entry, key *catalog.Key, outcome string) Finding {
	kind := map[bool]string{true: "an ", false: "a "}[key.Kind == "integer"] + key.Kind
	finding := Finding{At: entry.KeySpan, Message: fmt.Sprintf("%s must be %s, not %s, so %s.", entry.Key, kind, entry.Value.Kind, outcome), Fix: "Write " + kind + "."}
	switch {
	case key.Kind == "duration":
		finding.Message, finding.Fix = entry.Key+" is no duration, so "+outcome+".", `Write one with its unit, such as "10s".`
	case key.Kind == "list" && key.Keys != nil:
		finding.Fix = "Write its header in double brackets."
	case key.Kind == "list":
		finding.Fix = "Put the value in square brackets."
	case entry.Value.Kind == tree.String && key.Kind != "table":
		finding.Fix = "Write " + kind + ", without quotes."
	}
	return finding
}

// strayKey reports a key that its table does not have. Without a name or a place that was probably meant, it may be a newer version's or a vendor's.
func strayKey(program string, keys []string, entry *tree.Entry, siblings []string, homes [][]string) Finding {
	finding := Finding{At: entry.KeySpan, Message: fmt.Sprintf("%s ignores %s %s", program, brief(entry.Key), whereInTOML(keys))}
	if entry.Value.Kind == tree.Map {
		finding.Message += ", and all below it" + deepestTable(entry.Value)
	}
	switch near := suggest.Nearest(entry.Key, siblings); {
	case len(homes) > 0 && len(homes[0]) == 1 && (near == "" || len(homes) == 1):
		finding.Fix = "Move it to the top of the file, above the first table."
	case len(homes) > 0 && (near == "" || len(homes) == 1):
		finding.Fix = "Move it under " + strings.ReplaceAll(cri.TableName(homes[0][:len(homes[0])-1]...), `"*"`, "NAME") + "."
	case near != "":
		finding.Message, finding.Fix = finding.Message+fmt.Sprintf(". Did you mean %q?", near), "Write "+near+"."
		return finding
	default:
		finding.Severity, finding.Fix = Warning, "Delete it, unless your build of "+program+" has it."
	}
	finding.Message += "."
	return finding
}

// deepestTable names what a table's header leads to, such as " (registry.mirrors.docker.io)".
func deepestTable(table *tree.Node) string {
	var keys []string
	for len(table.Entries) > 0 && table.Entries[0].Value.Kind == tree.Map && len(keys) < 8 {
		keys, table = append(keys, table.Entries[0].Key), table.Entries[0].Value
	}
	if keys == nil {
		return ""
	}
	return " (" + strings.Join(keys, ".") + ")"
}

// checkKeys holds a table to its keys, for a file that has one form in every version.
func (p *Pass) checkKeys(program string, root *catalog.Key, table *tree.Node, keys []string, refusal string) {
	for i := range table.EntriesAt() {
		entry, path := &table.Entries[i], append(slices.Clip(keys), table.Entries[i].Key)
		switch key := root.Find(path...); {
		case key == nil:
			p.Report(strayKey(program, path, entry, root.Find(keys...).Names(), root.Homes(entry.Key, catalog.Version{})))
		case !fitsKind(key, entry.Value):
			p.Report(wrongKind(entry, key, refusal))
		case key.Keys != nil:
			for _, inner := range append([]*tree.Node{entry.Value}, entry.Value.Items...) {
				p.checkKeys(program, root, inner, path, refusal)
			}
		}
	}
}
