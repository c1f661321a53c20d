package migrate

import (
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/kubelet"
)

func (m *migrator) setField(index int, rule, field string, value any, reason string) bool {
	return m.setValue(index, rule, reason, value, field, "")
}

// setValue changes a field, or one key of it, where that takes effect. It first makes a document for it if there is none.
func (m *migrator) setValue(index int, rule, reason string, value any, field, key string) bool {
	k, keys := m.node.Kubelets[index], slices.DeleteFunc(append(strings.Split(field, "."), key), func(key string) bool { return key == "" })
	change := m.describe(rule, k.Anchor(field), "Set "+strings.Join(keys, ".")+": "+edit.Inline(value), reason)
	setting := k.Setting(field)
	// What is wrong on other nodes must stay out of the document that kubeadm gives them all.
	isOwn := k.Plan != nil && !k.Plan.Embedded && (k.PlanDoc.Joins() || k.PlanDoc != nil && rule == ruleChoice && m.desired.IsForNode(keys[0]))
	if !setting.Written() || isOwn && setting.Kind == kubelet.FromFile {
		if next, changes, ok := m.withPlaceForFields(index, isOwn); ok && next.node != m.node {
			_ = m.adopt(next, changes...) // Without the document, the edit below is left to a person.
		}
		k = m.node.Kubelets[index]
		switch flag := k.Release.FlagFor(field); {
		case isOwn && patchOf(k) != nil:
			return m.apply(change, edit.Set(patchOf(k), value, keys...))
		case isOwn && flag != nil:
			whole := desired.With(k.Value(field), keys[len(strings.Split(field, ".")):], value)
			return m.applyOrNote(change, k.SetFlag(flag.Name, kubelet.FlagText(flag.Name, whole)))
		}
	}
	if key != "" {
		return m.applyOrNote(change, k.SetEntry(field, key, value))
	}
	return m.applyOrNote(change, k.Set(field, value))
}

func (m *migrator) applyOrNote(change Change, ops []edit.Op) bool {
	if ops == nil {
		m.undeliverable(change, "None of the files that were read can hold it.")
	}
	return m.apply(change, ops...)
}
