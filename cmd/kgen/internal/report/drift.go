package report

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/cmd/kgen/internal/fleet"
	"github.com/kgen-project/kgen/core"
)

// Drift prints each difference once, with the nodes that have it, and an example of each place that it comes from.
func (p Printer) Drift(groups []fleet.DriftGroup) {
	const mostPlaces = 3
	for _, group := range groups {
		lead, first := Count(len(group.Nodes), "node"), group.Drifts[0]
		if group.Pool != "" {
			lead += " of " + group.Pool
		}
		p.printf("%s %s\n  %s %s\n", p.paint(bold, lead+":"), Visible(DriftSentence(first.Effect)), p.paint(faint, "on"), Visible(SomeOf(group.Nodes)))
		var shown []string
		for i, drift := range group.Drifts {
			// A dump is named after its node.
			kind := strconv.FormatBool(drift.IsWritten) + strings.TrimPrefix(filepath.Base(drift.File), group.Nodes[i])
			if drift.File != "" && len(shown) < mostPlaces && !slices.Contains(shown, kind) {
				shown = append(shown, kind)
				p.driftPlace(drift)
			}
		}
		switch {
		case first.WantedAt.File != "":
			p.printf("  %s %s, at %s\n", p.paint(faint, "wanted by"), Visible(first.Cause), Visible(place(first.WantedAt.File, first.WantedAt.Line)))
		case first.Cause == "default":
			p.printf("  %s exact: no choice names it, so it must be as kgen generate gives it\n", p.paint(faint, "wanted by"))
		}
		p.printf("\n")
	}
}

func (p Printer) driftPlace(drift *core.Drift) {
	if !drift.IsWritten {
		p.printf("  %s %s\n", p.paint(faint, "not set in"), Visible(drift.File))
		return
	}
	p.printf("  %s %s\n", p.paint(faint, "at"), Visible(place(drift.File, drift.Line)))
	// A dump is one long line.
	if len(drift.Source) <= LineWidth {
		p.sourceLine(drift.Location)
	}
}

// DriftSentence says "maxPods is 110, want 50".
func DriftSentence(effect core.Effect) string {
	show := func(value any) string {
		if text, isText := value.(string); isText && text != "" && !strings.ContainsAny(text, " ,") {
			return text
		}
		return valueText(value)
	}
	return effect.Setting + " is " + show(effect.Before) + ", want " + show(effect.After)
}

// Membership prints the nodes that no pool has, and the named ones that are missing.
func (p Printer) Membership(noPool []string, missing []core.Member) {
	if len(noPool) > 0 {
		p.printf("%s %s\n\n", p.paint(bold, Count(len(noPool), "node")+" in no pool:"), Wrap(Visible(strings.Join(noPool, ", ")), 2))
	}
	if len(missing) > 0 {
		p.printf("%s\n", p.paint(bold, Count(len(missing), "named node")+" missing:"))
		for _, member := range missing {
			p.printf("  %s of %s, at %s\n", Visible(member.Node), Visible(member.Pool), Visible(place(member.File, member.Line)))
		}
		p.printf("\n")
	}
}

// Differing says how many nodes differ.
func Differing(nodes int) string {
	return cmp.Or(map[int]string{0: "no setting differs", 1: "1 differs"}[nodes], strconv.Itoa(nodes)+" differ")
}

// Shares lists names, each with its count of nodes unless that is all of them.
func Shares(counts map[string]int, all int) string {
	names := slices.Sorted(maps.Keys(counts))
	for i, name := range names {
		if counts[name] < all {
			names[i] += " (" + Count(counts[name], "node") + ")"
		}
	}
	return strings.Join(names, ", ")
}

// ChoiceOrigins prints each value with the layer that set it, and those that it beat.
func (p Printer) ChoiceOrigins(origins []core.ChoiceOrigin) {
	describe := func(origin core.ChoiceOrigin) string {
		if origin.File == "" {
			return cmp.Or(map[string]string{"override": "command line"}[origin.Layer], origin.Layer)
		}
		return origin.Layer + " " + place(origin.File, origin.Line)
	}
	var rows [][]string
	for _, origin := range origins {
		rows = append(rows, []string{origin.Choice, cmp.Or(origin.Value, "[]"), describe(origin)})
		for _, lost := range origin.Beat {
			rows = append(rows, []string{"  beats", lost.Value, describe(lost)})
		}
	}
	p.Table([]string{"CHOICE", "VALUE", "SET BY"}, rows)
}
