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
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/target"
)

// desire works out the desired node: the choices, with their gaps filled from what the node is now.
func (m *migrator) desire() (err error) {
	if m.isBlank {
		return nil
	}
	values, given := m.node.Facts.Values, plan.Given(m.Chosen)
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
		if at := slices.Index(given, conflict.Choices[0]); at >= 0 && !conflict.IsLimit {
			if given = slices.Delete(given, at, at+1); m.OnlyChoices {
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
	m.reconcileRuntime()
	m.noteTasks()
	if m.isBlank {
		m.reconcileCluster()
		m.turnSwapOff()
		return
	}
	// A kubeadm file must have its final form before it can be given a KubeletConfiguration.
	if !m.OnlyChoices {
		repeat(m.convertKubeadm)
	}
	for index := range m.node.Kubelets {
		if m.OnlyChoices && m.node.Kubelets[index].Superseded {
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
	m.reconcileCluster()
	m.reconcileHost()
	m.cause = ""
}

// bring gives one kubelet a value that a choice wants, unless it has it.
func (m *migrator) bring(index int, want desired.Want) {
	k, path := m.node.Kubelets[index], strings.Join(want.Keys, ".")
	field, parent, key := m.To.Field(path), strings.Join(want.Keys[:len(want.Keys)-1], "."), want.Keys[len(want.Keys)-1]
	isEntry := parent != "" && m.To.Field(parent).Type == catalog.Map
	find := func(k *node.Kubelet) *kubelet.Setting { return k.Setting(path).AsWritten() }
	if isEntry {
		field, find = m.To.Field(parent).Elem, func(k *node.Kubelet) *kubelet.Setting { return k.Entry(parent, key) }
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

func (m *migrator) bringFlag(index int, flag desired.Flag) {
	k := m.node.Kubelets[index]
	present := k.Flag(flag.Name).Text()
	if flag.Adds {
		flag.Value = withEntries(present, flag.Value)
	}
	switch {
	case present == flag.Value, flag.IsFinal && k.Plan != nil:
	case flag.IsFinal:
		m.keepName(k, cmp.Or(present, m.hostName()), flag.Value)
	default:
		m.applyOrNote(m.describe(ruleChoice, k.Anchor(""), "Set "+flag.String(), "You asked for it."), k.SetFlag(flag.Name, flag.Value))
	}
}

// withEntries returns a list of key=value with those of another, each in the place of any with its key.
func withEntries(list, added string) string {
	keyOf := func(entry string) string { return entry[:strings.IndexAny(entry+"=", "=:")] }
	entries := strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
	for entry := range strings.SplitSeq(added, ",") {
		if at := slices.IndexFunc(entries, func(other string) bool { return keyOf(other) == keyOf(entry) }); at >= 0 && !slices.Contains(entries, entry) {
			entries[at] = entry
		} else if at < 0 {
			entries = append(entries, entry)
		}
	}
	return strings.Join(entries, ",")
}

func (m *migrator) hostName() string {
	if m.Root == nil || m.open("/etc/hostname") == nil {
		return ""
	}
	return strings.ToLower(strings.TrimSpace(m.open("/etc/hostname").Text))
}

// keepName never renames a node: its certificate and its Node would still have the old name.
func (m *migrator) keepName(k *node.Kubelet, present, wanted string) {
	change := m.describe(ruleChoice, k.Anchor(""), "Name the node "+wanted, "")
	if present == "" {
		change.Reason = "The files do not show its name. If that is another, reset the node and join it again."
		m.note(change)
	} else if present != wanted {
		m.undeliverable(change, "It has joined as "+present+". Reset the node, and join it again.")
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
		m.note(Change{Rule: ruleChoice, Summary: source.Mask("See that the cluster has " + value), Reason: "It is a setting of the control plane, which no edit on a node changes."})
	}
}

// reconcileCluster changes what kubeadm's own file says about the cluster.
func (m *migrator) reconcileCluster() {
	d, hasFile := m.desired, false
	m.assignInKubeadm()
	for _, setting := range [][4]string{
		{"service-cidr", "networking.serviceSubnet", d.ServiceCIDR, choice.DefaultServiceCIDR}, {"pod-cidr", "networking.podSubnet", d.PodCIDR},
		{"cluster-domain", "networking.dnsDomain", d.ClusterDomain, choice.DefaultClusterDomain}, {"image-repository", "imageRepository", d.ImageRepository},
	} {
		keys, value := strings.Split(setting[1], "."), setting[2]
		for i := range m.node.Kubeadm {
			doc := m.node.Kubeadm[i].Doc(kubeadm.Cluster, kubeadm.Master)
			if hasFile = hasFile || doc != nil; doc != nil && m.counts(setting[0]) && cmp.Or(doc.Body.Get(keys...).Text(), setting[3]) != value {
				m.cause = setting[0]
				m.apply(m.describe(ruleChoice, doc.At(keys...), "Set "+setting[1]+": "+value, "You asked for it. A cluster that exists does not change with this file."),
					edit.Set(doc.Doc, value, doc.Path(keys...)...))
			}
		}
	}
	if (!hasFile || m.running() != nil) && slices.Contains(d.Given, "pod-cidr") {
		m.note(Change{Rule: ruleChoice, Summary: "See that pod-cidr is the cluster's", Reason: "It is a setting of the control plane, which no edit on a node changes."})
	}
}
