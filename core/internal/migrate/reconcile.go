package migrate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/plan"
)

// desire works out the desired node: the choices, with their gaps filled from what the node is now.
func (m *migrator) desire() (err error) {
	if m.isBlank {
		return nil
	}
	values, given := m.node.Facts.Values, plan.Given(m.Chosen)
	values, given = m.withNodesProxy(values, given)
	values.From = guide.If(m.running() != nil, m.To)
	values.CgroupDriver = cmp.Or(m.Chosen.CgroupDriver, driverOf(m.node))
	if !values.Has("reserve") {
		values.MilliCPUs, values.Memory = 0, 0
	}
	if k := m.running(); k != nil && !values.Has("max-pods") && k.Int("maxPods") > 0 {
		values = plan.Table().Find("max-pods").With(values, strconv.FormatInt(k.Int("maxPods"), 10))
	}
	if k := m.running(); k != nil && values.Get("reserve") == string(choice.ReserveNone) && strings.Contains(fmt.Sprint(k.Strings("enforceNodeAllocatable")), "-reserved") {
		return choice.Refuse("reserve", "The node enforces its reservation, so it must have one.", "Take that out of enforceNodeAllocatable first.")
	}
	// A choice that cannot work changes nothing. The rules say why.
	for _, conflict := range plan.KnownConflicts(m.node.Facts.Values) {
		if at := slices.IndexFunc(given, func(name string) bool {
			return name == conflict.Choices[0] || name == "os" && slices.Contains(conflict.Choices, name)
		}); at >= 0 && !conflict.IsLimit {
			if given = slices.Delete(given, at, at+1); m.onlyChoices {
				return conflict.Error
			}
		}
	}
	m.desired, err = plan.ForExisting(values, given)
	return err
}

// counts reports whether a choice is to be carried out. On a blank machine the defaults are too.
func (m *migrator) counts(name string) bool {
	return m.isBlank || slices.Contains(m.desired.Given, name)
}

// reconcile brings the node's files to the desired node.
func (m *migrator) reconcile() {
	if m.err = m.desire(); m.err != nil {
		return
	}
	if m.node.Setup != nil {
		m.leaveToGenerate()
	} else if m.checkRegistriesStay(); m.err == nil {
		m.reconcileRuntime()
	}
	if m.err != nil {
		return
	}
	m.noteTasks()
	if m.isBlank {
		m.reconcileCluster()
		m.turnSwapOff()
		return
	}
	// A kubeadm file must have its final form before it can be given a KubeletConfiguration.
	if !m.onlyChoices {
		repeat(m.convertKubeadm)
	}
	for index := range m.node.Kubelets {
		if m.onlyChoices && m.node.Kubelets[index].Superseded {
			continue
		}
		if k := m.node.Kubelets[index]; k.Inputs.IsWindows {
			if slices.ContainsFunc(m.desired.Wants, func(want desired.Want) bool { return m.counts(want.Cause) && want.Cause != "kubernetes" }) {
				m.note(m.describe(ruleChoice, k.Anchor(""), "Give the Windows nodes what suits them of the choices", "kgen carries choices out only for Linux."))
			}
			continue
		}
		for _, want := range m.desired.Wants {
			if m.cause = want.Cause; m.counts(want.Cause) {
				m.bring(index, want)
			}
		}
		for _, flag := range m.desired.Flags {
			// The rules point a kubelet at its runtime, and the default folder needs no flag.
			isDefault := flag.Value == choice.DefaultCNIBinDir && m.node.Kubelets[index].Flag(flag.Name) == nil
			if m.cause = flag.Cause; m.counts(flag.Cause) && flag.Cause != "runtime" && !isDefault {
				m.bringFlag(index, flag)
			}
		}
	}
	if m.node.Setup == nil {
		m.reconcileCluster()
		m.reconcileHost()
		m.checkProxyArrived()
	} else if m.node.Facts.Installer.HostsKubelet() {
		m.reconcileHost()
	}
	m.cause = ""
}

// bring gives one kubelet a value that a choice wants, unless it has it.
func (m *migrator) bring(index int, want desired.Want) {
	k, path := m.node.Kubelets[index], strings.Join(want.Keys, ".")
	parent, key := strings.Join(want.Keys[:len(want.Keys)-1], "."), want.Keys[len(want.Keys)-1]
	isEntry := parent != "" && m.To.Field(parent).Type == catalog.Map
	field, _ := k.At(want.Keys)
	find := func(k *node.Kubelet) *kubelet.Setting {
		_, setting := k.At(want.Keys)
		return setting.AsWritten()
	}
	var current any
	if setting := find(k); setting != nil {
		current = setting.Value
	}
	// An unwritten driver depends on who fills it in, so it is always written.
	isCertain := find(k).Written() || k.Complete() && path != "cgroupDriver"
	if want.Merge != nil {
		want.Value = want.Merge(current)
	}
	switch entries, _ := want.Value.(desired.Object); {
	case want.Accepts != nil && want.Accepts(current):
	case want.Value == nil:
		repeat(func() bool {
			k := m.node.Kubelets[index]
			return find(k).Written() && m.apply(m.describe(ruleChoice, find(k).Span, "Remove "+path+": "+edit.Inline(find(k).Value), want.Reason), k.Remove(find(k))...)
		})
	case field.Type == catalog.Object:
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			m.bring(index, desired.Want{Keys: append(slices.Clip(want.Keys), key), Value: entries[key], Reason: want.Reason})
		}
	case isCertain && (current != nil && kubelet.SameValue(field, current, want.Value) || !isEntry && isEmpty(current) && isEmpty(want.Value)):
	case isEntry && k.Setting(parent) != nil && k.Setting(parent).Kind == kubelet.FromDefault:
		// A map in the file takes the place of the default one, whose other keys are still wanted.
		m.setValue(index, ruleChoice, want.Reason, desired.With(k.Value(parent), []string{key}, want.Value), parent, "")
	case isEntry:
		m.setValue(index, ruleChoice, want.Reason, want.Value, parent, key)
	default:
		m.setValue(index, ruleChoice, want.Reason, want.Value, path, "")
	}
}

// noteTasks leaves to a person what the choices need and no file can do.
func (m *migrator) noteTasks() {
	for _, task := range m.desired.Tasks {
		how := guide.If(task.Commands != "", "Run: "+task.Commands)
		if strings.Contains(task.Commands, "\n") || strings.Contains(task.Commands, " -f ") {
			how = "kgen generate, with the same choices, gives the commands and files."
		}
		if m.counts(task.Cause) && !m.isBlank {
			m.note(Change{Rule: ruleChoice, Summary: task.Title, Reason: guide.Sentences(strings.NewReplacer("**", "", "`", "").Replace(task.Text), how)})
		}
	}
}
