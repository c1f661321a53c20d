package migrate

import (
	"slices"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/rules"
)

// listArguments records, before any is repaired, the control plane's arguments that the hop's release is the first to refuse.
// An edit to a file does not reach a running cluster, so these are a person's task too.
func (m *migrator) listArguments() {
	if len(m.node.ControlPlane) == 0 || m.onlyChoices {
		return
	}
	for _, finding := range m.findings() {
		argument := finding.Argument
		if argument == nil || finding.Severity != rules.Error || m.alreadyUpgraded[keyOf(finding)] || slices.Contains(m.listedArguments, argument.Subject) {
			continue
		}
		m.listedArguments = append(m.listedArguments, argument.Subject)
		if m.hop.Release > m.From {
			m.hop.arguments = append(m.hop.arguments, m.describe(finding.Rule.ID, finding.At, argument.Fix, finding.Message))
		}
	}
}

// argumentActions returns a hop's changes to arguments as tasks. A worker may have a copy of the cluster's file, and has none.
func (m *Migration) argumentActions(hop *Hop) (actions []Change) {
	if role, _ := m.role(); role == choice.Worker {
		return nil
	}
	for _, change := range hop.arguments {
		where := guide.If(m.Node.Facts.Installer == choice.Kubeadm, " in the ConfigMap kubeadm-config")
		change.Reason += " " + change.Summary + "."
		change.Summary = "Change the running control plane's arguments" + where + " for " + hop.Release.String()
		actions = append(actions, change)
	}
	return actions
}

// prepareControlPlane returns the steps that the cluster needs before a hop's upgrade.
func (w hopWriter) prepareControlPlane() []guide.Step {
	var changes []string
	for _, change := range w.hop.arguments {
		changes = append(changes, guide.Sentences(prose(change.Reason), prose(change.Summary+".")))
	}
	return []guide.Step{w.host.LeaveUnservedAPIs(), guide.If(w.host.Role != choice.Worker, w.host.ChangeArguments(changes, w.tool))}
}
