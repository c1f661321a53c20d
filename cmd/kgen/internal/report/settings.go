package report

import (
	"maps"
	"slices"

	"github.com/kgen-project/kgen/cmd/kgen/internal/fleet"
	"github.com/kgen-project/kgen/core"
)

// Settings prints each effective setting with the source that won and those it beat.
// What a person set comes before the defaults.
func (p Printer) Settings(origins map[string]core.Origin) {
	var set, defaults [][]string
	for _, path := range slices.Sorted(maps.Keys(origins)) {
		origin := origins[path]
		row := []string{path, fleet.Encode(origin.Value), describeOrigin(origin)}
		if origin.Kind == "default" && len(origin.Beat) == 0 {
			defaults = append(defaults, row)
			continue
		}
		set = append(set, row)
		for _, lost := range origin.Beat {
			// That a value repeats the default is not worth a line.
			if value := fleet.Encode(lost.Value); lost.Kind != "default" || value != row[1] {
				set = append(set, []string{"  beats", value, describeOrigin(lost)})
			}
		}
	}
	p.Table([]string{"SETTING", "VALUE", "SOURCE"}, append(set, defaults...))
}

func describeOrigin(origin core.Origin) string {
	if origin.File == "" {
		return origin.Kind
	}
	return origin.Kind + " " + place(origin.File, origin.Line)
}

// Differences prints the settings on which a fleet's nodes differ.
func (p Printer) Differences(differences map[string][]fleet.Variant) {
	for _, path := range slices.Sorted(maps.Keys(differences)) {
		p.printf("%s\n", p.paint(bold, path))
		for _, variant := range differences[path] {
			value := string(variant.Value)
			if value == "null" {
				value = "unset"
			}
			p.printf("  %s: %s %s\n", Count(len(variant.Nodes), "node"), Visible(value), p.paint(faint, "("+SomeOf(variant.Nodes)+")"))
		}
	}
}
