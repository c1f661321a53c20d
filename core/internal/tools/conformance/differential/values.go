package differential

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
)

//go:embed values.txt
var valuesText string

// A pool holds what is tried for one field or flag.
type pool struct{ usual, odd []string }

func (p pool) all() []string { return slices.Concat(p.usual, p.odd) }

func parsePool(text string) pool {
	split := func(text string) (values []string) {
		for value := range strings.SplitSeq(text, "|") {
			values = append(values, strings.TrimSpace(value))
		}
		return values
	}
	usual, odd, hasOdd := strings.Cut(text, "||")
	if !hasOdd {
		return pool{usual: split(usual)}
	}
	return pool{split(usual), split(odd)}
}

// readValues returns values.txt: the pools by field or flag, and the groups.
func readValues(release catalog.Release) (pools map[string]pool, groups [][]string) {
	pools = map[string]pool{}
	for line := range strings.Lines(strings.ReplaceAll(valuesText, "PREVIOUS", fmt.Sprint(release-1))) {
		switch name, rest, found := strings.Cut(line, ":"); {
		case !found || strings.HasPrefix(name, "#"):
		case name == "group":
			groups = append(groups, strings.Fields(rest))
		default:
			pools[name] = parsePool(rest)
		}
	}
	return pools, groups
}

// poolForType returns the values of a field that values.txt does not list.
func poolForType(fieldType catalog.Type) pool {
	switch fieldType {
	case catalog.Bool:
		return parsePool("true | false")
	case catalog.Int32, catalog.Int64, catalog.Uint32:
		return parsePool("30 | 0 || -1")
	case catalog.Duration:
		return parsePool("90s | 0s || -1s")
	case catalog.List:
		return parsePool("[]")
	case catalog.Map, catalog.Object:
		return parsePool("{}")
	default:
		return parsePool(`""`)
	}
}

// poolForFlagType returns the values of a flag that has no field and is not listed.
func poolForFlagType(flagType string) pool {
	switch flagType {
	case "bool":
		return parsePool("false || maybe")
	case "int", "int32", "int64", "uint", "uint64", "float", "float64":
		return parsePool("0 || many | 1.5 | -1")
	case "duration":
		return parsePool("1m || 60")
	case "severity":
		return parsePool("2")
	default:
		return parsePool("")
	}
}

// strayValues are tried on fields of every type.
func strayValues() []string {
	return parsePool(`null | true | "true" | yes | off | 7 | "7" | 7.0 | 1.5 | 1e3 | 0x10 | 010 | 4294967296 | word | "" | 5s | [] | [word] | [7] | {} | {word: 7}`).usual
}

// harnessFlags are set by the harness, end the kubelet by design, or name files that would have to exist.
func harnessFlags() []string {
	return strings.Fields(`help version config config-dir kubeconfig bootstrap-kubeconfig experimental-bootstrap-kubeconfig
		root-dir cert-dir lock-file exit-on-lock-contention`)
}
