package migrate

import (
	"maps"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/node"
)

// change gives a field a value that was asked for, unless it has it.
func (m *migrator) change(index int, field string, value any, reason string) {
	k := m.node.Kubelets[index]
	setting := k.Setting(field).AsWritten()
	// An unwritten driver depends on who fills it in, so it is always written.
	if setting != nil && edit.Inline(setting.Value) == edit.Inline(value) && (setting.Written() || k.Complete() && field != "cgroupDriver") {
		return
	}
	m.setField(index, ruleChoice, field, value, reason)
}

func (m *migrator) changeEntry(index int, field, key string, value any, reason string) {
	k := m.node.Kubelets[index]
	if setting := k.Setting(field); setting != nil && setting.Kind == kubelet.FromDefault && k.Entry(field, key).Text() != value {
		// A map in the file takes the place of the default one, whose other keys are still wanted.
		defaults, _ := setting.Value.(map[string]any)
		merged := map[string]any{}
		maps.Copy(merged, defaults)
		merged[key] = value
		m.setField(index, ruleChoice, field, merged, reason)
	} else if entry := k.Entry(field, key); entry == nil || entry.Value != value {
		m.editKubelet(index, ruleChoice, field, "Set "+field+"."+key+": "+edit.Inline(value), reason,
			func(k *node.Kubelet) []edit.Op { return k.SetEntry(field, key, value) }, func(keys []string) ([]string, any) { return append(keys, key), value })
	}
}

func (m *migrator) setField(index int, rule, field string, value any, reason string) bool {
	return m.editKubelet(index, rule, field, "Set "+field+": "+edit.Inline(value), reason,
		func(k *node.Kubelet) []edit.Op { return k.Set(field, value) }, func(keys []string) ([]string, any) { return keys, value })
}

// editKubelet changes a field where it takes effect, and first makes a document for it if there is none.
func (m *migrator) editKubelet(index int, rule, field, summary, reason string, where func(*node.Kubelet) []edit.Op, inPatch func([]string) ([]string, any)) bool {
	k := m.node.Kubelets[index]
	change := m.describe(rule, k.Anchor(field), summary, reason)
	if setting := k.Setting(field); !setting.Written() {
		if next, changes, ok := m.withPlaceForFields(index); ok && next.node != m.node {
			_ = m.adopt(next, changes...) // Without the document, the edit below is left to a person.
		}
		if k = m.node.Kubelets[index]; k.PlanDoc.Joins() && fileOf(k) != nil {
			keys, value := inPatch(strings.Split(field, "."))
			return m.apply(change, edit.Set(fileOf(k), value, keys...))
		}
	}
	ops := where(k)
	if ops == nil {
		change.Reason += " None of the files that were read can hold it: set it in the kubelet's config file."
		m.note(change)
	}
	return m.apply(change, ops...)
}

// unset takes a field out of every source that sets it.
func (m *migrator) unset(index int, field, reason string) {
	for k := m.node.Kubelets[index]; k.Setting(field).Written(); k = m.node.Kubelets[index] {
		setting := k.Setting(field)
		if !m.apply(m.describe(ruleChoice, setting.Span, "Remove "+field+": "+edit.Inline(setting.Value), reason), k.Remove(setting)...) {
			return
		}
	}
}

// setHandlers gives every runc handler of the runtime a cgroup driver.
func (m *migrator) setHandlers(rule string, driver choice.Driver, reason string) {
	repeat(func() bool { return driver != "" && m.setHandler(rule, driver, reason) })
}

func (m *migrator) setHandler(rule string, driver choice.Driver, reason string) bool {
	for _, runtime := range m.node.Runtimes {
		for _, handler := range runtime.Handlers {
			if handler.Driver == driver && (handler.Setting.Written() || len(runtime.Docs) == 0) || handler.Switch == nil {
				continue
			}
			change := m.describe(rule, handler.Setting.At, "Set "+handler.Spell(driver), reason)
			if len(runtime.Docs) == 0 && m.Root == nil && rule == ruleChoice {
				change.Reason += " The runtime's file was not among those read."
				m.note(change)
			} else if m.apply(change, handler.Switch(driver)...) {
				return true
			}
		}
	}
	return false
}
