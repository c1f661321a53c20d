package migrate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/target"
)

const notOnANode = "It is a setting of the control plane, which no edit on a node changes."

// assignInKubeadm puts the choices' values into each of kubeadm's files that has their document.
func (m *migrator) assignInKubeadm() {
	isPlanned := false
	for _, value := range m.desired.Kubeadm {
		for i := range m.node.Kubeadm {
			ops, hasDoc := m.node.Kubeadm[i].Assign(value.Kind, value.Keys, value.Value)
			if m.cause = value.Cause; m.counts(m.cause) && !m.node.Kubeadm[i].Embedded {
				isPlanned = isPlanned || hasDoc && value.Kind != kubeadm.Join && m.running() == nil
				summary := "Set " + strings.Join(value.Keys, ".") + ": " + edit.Inline(value.Value)
				m.apply(m.describe(ruleChoice, m.node.Kubeadm[i].Source.Span(0, 0), summary, "You asked for it."), ops...)
			}
		}
	}
	for _, value := range guide.If(!isPlanned, target.LeftToTheCluster(m.desired)) {
		m.note(Change{Rule: ruleChoice, Summary: source.Mask("See that the cluster has " + value), Reason: notOnANode})
	}
}

// reconcileCluster changes what kubeadm's own file says about the cluster.
func (m *migrator) reconcileCluster() {
	d, hasFile := m.desired, false
	m.assignInKubeadm()
	for _, setting := range d.ClusterValues() {
		keys, value := strings.Split(setting.Path, "."), setting.Value
		for i := range m.node.Kubeadm {
			doc := m.node.Kubeadm[i].Doc(kubeadm.Cluster, kubeadm.Master)
			if hasFile = hasFile || doc != nil; doc != nil && m.counts(setting.Cause) && cmp.Or(doc.Body.Get(keys...).Text(), setting.Default) != value {
				m.cause = setting.Cause
				m.apply(m.describe(ruleChoice, doc.At(keys...), "Set "+setting.Path+": "+value, "You asked for it. A cluster that exists does not change with this file."),
					edit.Set(doc.Doc, value, doc.Path(keys...)...))
			}
		}
	}
	if (!hasFile || m.running() != nil) && slices.Contains(d.Given, "pod-cidr") {
		m.note(Change{Rule: ruleChoice, Summary: "See that pod-cidr is the cluster's", Reason: notOnANode})
	}
}
