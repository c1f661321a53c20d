package migrate

import (
	"slices"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/guide"
)

// upgradeByOwner returns a hop's steps for a node that another tool upgrades. None installs or edits anything for the new release on the node.
func (w hopWriter) upgradeByOwner() []guide.Step {
	steps, upgrade := []guide.Step{w.review()}, w.owner.Upgrade(w.hop.Release)
	if !w.owner.ReplacesNodes {
		steps = slices.Concat(steps, w.prepareHost(), w.leaveDocker())
	} else if w.hop.Release.Gains(catalog.Release.RefusesCgroupV1) {
		upgrade.Do = guide.Sentences(upgrade.Do, "Choose an image with cgroup v2: by default, this kubelet refuses v1.")
	}
	return append(steps, w.tellOwner(), upgrade)
}

// tellOwner puts the hop's edits where they last.
func (w hopWriter) tellOwner() guide.Step {
	if w.owner == nil || len(w.hop.Files) == 0 {
		return guide.Step{}
	}
	return guide.Step{
		Title: "Give " + w.owner.Name + " the same changes",
		Do: "Where an edit above is to a setting that you chose, make it in " + w.owner.Source + ". " +
			w.owner.Name + " writes the others itself, to suit its release.",
	}
}
