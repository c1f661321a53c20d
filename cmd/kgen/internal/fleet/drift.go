package fleet

import (
	"cmp"
	"slices"

	"github.com/kgen-project/kgen/core"
)

// A DriftedNode is a node with the settings that are not as wanted. Their file names lead to the files from the current folder.
type DriftedNode struct {
	Node    string       `json:"node"`
	Pool    string       `json:"pool,omitempty"`
	Effects []core.Drift `json:"effects"`
}

// A DriftGroup is one difference that several nodes of a pool share.
type DriftGroup struct {
	Pool  string
	Nodes []string
	// Drifts has each node's, in the same order.
	Drifts []*core.Drift
}

func sameness(effect core.Effect) [3]string {
	return [3]string{effect.Setting, Encode(effect.Before), Encode(effect.After)}
}

// GroupDrift joins the differences that say the same, the most widespread first.
func GroupDrift(nodes []DriftedNode) (groups []DriftGroup) {
	type key struct {
		pool   string
		effect [3]string
	}
	index := map[key]int{}
	for _, n := range nodes {
		for i, drift := range n.Effects {
			same := key{n.Pool, sameness(drift.Effect)}
			at, seen := index[same]
			if !seen {
				at, index[same], groups = len(groups), len(groups), append(groups, DriftGroup{Pool: n.Pool})
			}
			groups[at].Nodes, groups[at].Drifts = append(groups[at].Nodes, n.Node), append(groups[at].Drifts, &n.Effects[i])
		}
	}
	slices.SortStableFunc(groups, func(a, b DriftGroup) int { return cmp.Compare(len(b.Nodes), len(a.Nodes)) })
	return groups
}

// Effects returns each different effect of some groups once.
func Effects(groups []DriftGroup) (effects []core.Effect) {
	seen := map[[3]string]bool{}
	for _, group := range groups {
		if effect := group.Drifts[0].Effect; !seen[sameness(effect)] {
			seen[sameness(effect)], effects = true, append(effects, effect)
		}
	}
	return effects
}
