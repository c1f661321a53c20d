package migrate

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/plan"
)

// This file has what differs when the files are an installer's own, such as a kind cluster or the config.yaml of k3s.

// hasOwnKubelet reports whether an installer's nodes have none of the usual files.
func hasOwnKubelet(installer choice.Installer) bool {
	t := plan.TargetOf(installer)
	return t != nil && t.Adapt != nil
}

// refuseOtherFiles refuses to edit files in the terms of another installer than theirs, or those of Windows.
func refuseOtherFiles(n *node.Node, chosen choice.Installer) error {
	switch {
	case n.Setup != nil && chosen != "" && chosen != n.Setup.Facts.Installer:
		return choice.Refuse("installer", "These are the files of "+n.Setup.Name+", and kgen cannot change a node's installer.", "Leave installer out.")
	case n.OnLinux() == nil && n.Facts.Installer != choice.ClusterAPI:
		return errors.New("these are the files of a Windows node, which kgen checks and does not edit: its steps are for Linux")
	case n.Setup == nil && hasOwnKubelet(chosen):
		return choice.Refuse("installer", "None of the files is one in which "+plan.TargetOf(chosen).Label+" takes its settings.", "Give those files, or leave installer out.")
	}
	return nil
}

// isOnNode reports whether the installer's files are on the node, and count from a restart.
func (m *Migration) isOnNode() bool { return m.Node.Facts.Installer.HostsKubelet() }

// leaveToGenerate takes out the choices that need more than the kubelet's settings, which are all that kgen edits in such files.
func (m *migrator) leaveToGenerate() {
	d := m.desired
	carried := strings.Fields(`kubernetes from runtime-version installer role os own-setting inventory-folder
		swap cgroup max-pods reserve cpus memory reserved-cpus set kubelet-flag`)
	if shown, err := node.Load(m.sources, node.Facts{Values: choice.Values{Kubernetes: m.To, Installer: d.Installer}}); err == nil {
		carried = append(carried, guide.If(cmp.Or(shown.Facts.Runtime, d.Runtime) == d.Runtime, "runtime"), guide.If(cmp.Or(shown.Facts.Init, d.Init) == d.Init, "init"))
	}
	if k := m.running(); k != nil && k.Text("cgroupDriver") == string(d.CgroupDriver) {
		carried = append(carried, "cgroup-driver")
	}
	if d.Installer.HostsKubelet() {
		carried = append(carried, strings.Fields("resolver harden hugepages registry-mirror registry-ca registry-insecure http-proxy no-proxy")...)
	}
	d.Given = slices.DeleteFunc(d.Given, func(name string) bool {
		if slices.Contains(carried, name) {
			return false
		}
		m.cause = name
		m.undeliverable(Change{Rule: ruleChoice, Summary: "Give " + m.node.Setup.Name + " the choice " + name},
			"In its files, kgen edits only the kubelet's settings. Generate with the installer "+string(d.Installer)+", which writes the rest or says why not.")
		return true
	})
	m.cause = ""
}

func (m *Migration) actionsForSetup(owner *guide.Owner) (actions []Change) {
	if len(m.Changes()) > 0 && m.From == m.To && owner.TakeEffect != "" {
		actions = append(actions, Change{Rule: ruleKeep, Summary: "Have " + owner.Name + " take the edits up", Reason: owner.TakeEffect})
	}
	if m.From < m.To {
		actions = append(actions, Change{Rule: ruleKeep, Summary: "Upgrade through " + owner.Name, Reason: "The edits do not change which release it installs. The guide has the steps."})
	}
	return actions
}

// partsForSetup returns the edits and the upgrade of each release, in the installer's terms.
func (m *Migration) partsForSetup() []guide.Part {
	owner := m.owner()
	backup := owner.BackUp(m.host(m.From))
	parts := []guide.Part{{Title: "Prepare", Steps: []guide.Step{guide.If(m.From < m.To, backup)}}}
	for i, hop := range m.Hops {
		w := m.writerOf(hop)
		edits := guide.If(len(hop.files) > 0, guide.Step{
			Title: "Apply the edits", Rollback: guide.Sh(w.restore),
			Do: guide.Join(guide.P(guide.If(i > 0, "They are for "+hop.Release.String()+", so go straight on to the upgrade.")), w.byHand(), guide.Sh(w.keep, w.write())),
		})
		part := guide.Part{Title: "From " + (hop.Release - 1).String() + " to " + hop.Release.String(), Steps: []guide.Step{w.review(), edits}}
		switch {
		case i == 0 && m.isOnNode():
			part = guide.Part{Title: "Today, on " + m.From.String(), Steps: slices.Concat([]guide.Step{w.review()}, w.prepareHost(), w.applyInPlace())}
		case i == 0:
			part.Title = "Today, on " + m.From.String()
			part.Steps = append(part.Steps, guide.If(m.From == m.To && len(hop.files) > 0, guide.Step{Title: "Have " + owner.Name + " take them up", Do: guide.P(prose(owner.TakeEffect))}))
		case m.isOnNode():
			part.Steps = slices.Concat([]guide.Step{w.review()}, w.prepareHost(), []guide.Step{edits, owner.Upgrade(w.host)})
		case !owner.SkipsMinors || hop.Release == m.To:
			part.Steps = append(part.Steps, owner.Upgrade(w.host))
		}
		parts = append(parts, part)
	}
	return parts
}
