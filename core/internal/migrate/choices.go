package migrate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/rules"
	"github.com/kgen-project/kgen/core/internal/sizing"
	"github.com/kgen-project/kgen/core/internal/suggest"
)

// refuse returns the error for a request that cannot be started on.
func refuse(request Request, from catalog.Release) error {
	facts := request.Facts
	refusal := func(choices, problem, wayOut string) error {
		return &choice.Error{Choices: strings.Fields(choices), Problem: problem, WayOut: wayOut}
	}
	if facts.Kubernetes < catalog.OldestTarget {
		return refusal("kubernetes", "Files are written for "+catalog.OldestTarget.String()+" and later, not for "+facts.Kubernetes.String()+".", "Give the old release as from.")
	}
	if from > facts.Kubernetes {
		return refusal("from kubernetes", "From "+from.String()+" to "+facts.Kubernetes.String()+" is a downgrade, which Kubernetes does not support.", "Swap the two.")
	}
	if missing := sizing.Missing(facts.Reserve, sizing.Node{MilliCPUs: facts.MilliCPUs, Memory: facts.Memory, MaxPods: 1}); facts.Reserve != "" && len(missing) > 0 {
		return refusal("reserve "+strings.Join(missing, " "), "The "+string(facts.Reserve)+" reservation depends on the node's size.", "Give "+strings.Join(missing, " and ")+".")
	}
	for _, assignment := range facts.Set {
		if _, _, err := plan.ReadAssignment(facts.Kubernetes, assignment); err != nil {
			return err
		}
	}
	var ids []string
	for _, topic := range rules.Topics() {
		for _, rule := range topic.Rules {
			ids = append(ids, rule.ID)
		}
	}
	for _, id := range request.Fix {
		if !slices.Contains(ids, id) {
			return refusal("fix", strings.TrimSpace(fmt.Sprintf("There is no rule %q. %s", id, suggest.Hint(id, ids))), "kgen rules lists them.")
		}
	}
	return nil
}

// applyChoices makes the changes that were asked for, on every side that they touch.
func (m *migrator) applyChoices() {
	// A kubeadm file must have its final form before it can be given a KubeletConfiguration.
	repeat(m.convertKubeadm)
	facts := m.Facts
	if facts.CgroupDriver == choice.DriverSystemd && m.node.Facts.Init == choice.OpenRC {
		m.note(Change{Rule: ruleChoice, Summary: "The cgroup driver stays as it is", Reason: "The systemd driver needs systemd, and this node runs OpenRC."})
		facts.CgroupDriver = ""
	}
	if facts.CgroupDriver != "" {
		m.setHandlers(ruleChoice, facts.CgroupDriver, "You asked for it, and the runtime must agree with the kubelet.")
	}
	for index := range m.node.Kubelets {
		if facts.CgroupDriver != "" {
			m.change(index, "cgroupDriver", string(facts.CgroupDriver), "You asked for it.")
		}
		if !facts.SwapFromHost {
			m.chooseSwap(index)
		}
		if facts.MaxPods != 0 {
			m.change(index, "maxPods", facts.MaxPods, "You asked for it.")
		}
		m.chooseReservation(index)
		for _, assignment := range facts.Set {
			keys, value, _ := plan.ReadAssignment(m.To, assignment) // refuse has read it
			if parent := strings.Join(keys[:len(keys)-1], "."); parent != "" && m.To.Field(parent).Type == catalog.Map {
				m.changeEntry(index, parent, keys[len(keys)-1], value, "You asked for it.")
			} else {
				m.change(index, strings.Join(keys, "."), value, "You asked for it.")
			}
		}
	}
}

func (m *migrator) chooseSwap(index int) {
	const behavior = "memorySwap.swapBehavior"
	swap := m.Facts.Swap
	reason := "You chose swap " + string(swap) + "."
	switch {
	case swap == "":
		return
	case swap.ForPods() && (!slices.Contains(m.To.SwapBehaviors(), swap.Behavior()) || m.Facts.Cgroup == choice.CgroupV1 && m.To.RefusesLimitedSwapOnCgroupV1()):
		// The rules say why this node cannot have it.
	case swap.ForPods():
		if m.To.NeedsSwapGate() {
			m.changeEntry(index, "featureGates", "NodeSwap", true, reason+" "+m.To.String()+" needs the gate for that.")
		}
		if swap == choice.SwapWorkload {
			m.changeEntry(index, "featureGates", catalog.WorkloadControlledSwap, true, reason+" It needs the gate.")
		}
		m.change(index, behavior, swap.Behavior(), reason)
	default:
		if k := m.node.Kubelets[index]; k.Text(behavior) != "" && k.Text(behavior) != catalog.NoSwap {
			m.unset(index, behavior, reason+" Pods get none.")
		}
		if k := m.node.Kubelets[index]; m.To.NeedsSwapGate() && k.Gate("NodeSwap") && k.Entry("featureGates", "NodeSwap").Written() {
			gate := k.Entry("featureGates", "NodeSwap")
			m.apply(m.describe(ruleChoice, gate.Span, "Remove the gate NodeSwap", reason+" With the gate on, pods would get some."), k.Remove(gate)...)
		}
	}
	if swap.OnHost() {
		m.change(index, "failSwapOn", false, reason+" By default the kubelet exits on a host with swap.")
	} else if !m.node.Kubelets[index].Bool("failSwapOn") {
		m.unset(index, "failSwapOn", reason+" The kubelet then notices if swap comes back.")
	}
}

func (m *migrator) chooseReservation(index int) {
	facts := m.Facts
	switch facts.Reserve {
	case "":
	case choice.ReserveNone:
		m.unset(index, "kubeReserved", "You chose to reserve nothing.")
		m.unset(index, "systemReserved", "You chose to reserve nothing.")
	default:
		size := sizing.Node{MilliCPUs: facts.MilliCPUs, Memory: facts.Memory, MaxPods: m.node.Kubelets[index].Int("maxPods")}
		reservation := sizing.Reserve(facts.Reserve, size)
		amounts := reservation.Amounts()
		for _, resource := range slices.Sorted(maps.Keys(amounts)) {
			m.changeEntry(index, reservation.Field(), resource, amounts[resource], reservation.Reason)
		}
	}
}

// change gives a field a value that was asked for, unless it has it.
func (m *migrator) change(index int, field string, value any, reason string) {
	k := m.node.Kubelets[index]
	setting := k.Setting(field)
	if field == "cgroupDriver" {
		setting = k.Setting("cgroupDriver").AsWritten()
	}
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
		func(k *node.Kubelet) []edit.Op {
			if own := k.Setting("cgroupDriver").AsWritten(); field == "cgroupDriver" && own.Written() {
				if own.Arg != nil {
					return []edit.Op{edit.ReplaceFlag(fmt.Sprint("--", own.Arg.Name, "=", value), own.Arg.Words...)}
				}
				return []edit.Op{edit.Set(own.Doc, value, own.Keys...)}
			}
			return k.Set(field, value)
		}, func(keys []string) ([]string, any) { return keys, value })
}

// editKubelet changes a field where it takes effect, and first makes a document for it if there is none.
func (m *migrator) editKubelet(index int, rule, field, summary, reason string, where func(*node.Kubelet) []edit.Op, inPatch func([]string) ([]string, any)) bool {
	k := m.node.Kubelets[index]
	change := m.describe(rule, k.Anchor(field), summary, reason)
	if setting := k.Setting(field); !setting.Written() {
		if next, changes, ok := m.withPlaceForFields(index); ok && next.node != m.node {
			m.adopt(next, changes...)
		}
		if k = m.node.Kubelets[index]; joins(k) && fileOf(k) != nil {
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
