package fleet

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core"
)

// A Finding is a node's finding, with file names that lead to the files from the current folder.
type Finding struct {
	Node string `json:"node"`
	core.Finding
}

// A Group is one finding that several nodes share.
type Group struct {
	// Finding is the first node's.
	core.Finding
	Nodes []string
}

// GroupFindings joins findings that say the same, worst and most widespread first.
// The findings of one node must be next to each other.
func GroupFindings(findings []Finding) []Group {
	type sameness struct {
		rule, message, fix string
		severity           core.Severity
	}
	var groups []Group
	index := map[sameness]int{}
	for _, finding := range findings {
		// A message may name its own file, which differs for every node that is a single dump.
		unnamed := func(text string) string {
			if finding.File != finding.Node {
				return text
			}
			return strings.ReplaceAll(text, finding.File, "")
		}
		key := sameness{finding.Rule, unnamed(finding.Message), unnamed(finding.Fix), finding.Severity}
		at, seen := index[key]
		if !seen {
			at, index[key] = len(groups), len(groups)
			groups = append(groups, Group{Finding: finding.Finding})
		}
		if nodes := groups[at].Nodes; !seen || nodes[len(nodes)-1] != finding.Node {
			groups[at].Nodes = append(nodes, finding.Node)
		}
	}
	severities := []core.Severity{core.Error, core.Warning, core.Info}
	slices.SortStableFunc(groups, func(a, b Group) int {
		return cmp.Or(
			slices.Index(severities, a.Severity)-slices.Index(severities, b.Severity),
			len(b.Nodes)-len(a.Nodes),
		)
	})
	return groups
}
