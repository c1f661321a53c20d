package migrate

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/proof"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// moveFlags moves flags into the file, and reports whether there were any to move.
// A move counts only if the kubelet's merged settings are the same afterwards.
func (m *migrator) moveFlags() bool {
	for index, k := range m.node.Kubelets {
		attempt := func(arg *kubelet.Arg) string { return arg.Span.Name() + " " + arg.String() }
		movable := slices.DeleteFunc(flagsWithFields(k), func(arg *kubelet.Arg) bool { return m.refused[attempt(arg)] || m.whyItStays(k, arg) != "" })
		try := func(batch []*kubelet.Arg) bool {
			moved := m.moveBatch(index, batch)
			if !moved && len(batch) == 1 {
				m.refused[attempt(batch[0])] = true
			}
			return moved
		}
		if len(movable) > 0 && bisect(movable, try) {
			return true
		}
	}
	return false
}

// flagsWithFields returns the last use of each flag that a field can replace.
func flagsWithFields(k *node.Kubelet) []*kubelet.Arg {
	var args []*kubelet.Arg
	for _, arg := range k.Args {
		if arg.Fault == kubelet.ArgOK && k.Release.HasField(arg.Flag.Field) && arg.Flag.Field != "" && arg == k.Flag(arg.Name) {
			args = append(args, arg)
		}
	}
	return args
}

// whyItStays returns the reason, if one is known in advance, why a flag cannot move.
func (m *migrator) whyItStays(k *node.Kubelet, arg *kubelet.Arg) string {
	anyWord := func(test func(source.Word) bool) bool {
		return slices.ContainsFunc(k.Args, func(use *kubelet.Arg) bool { return use.Name == arg.Name && slices.ContainsFunc(use.Words, test) })
	}
	shared := k.Plan != nil && !k.PlanDoc.Joins()
	overwritten := k.Plan == nil && m.node.Facts.Installer == choice.Kubeadm && !k.Release.HasKubeletPatches()
	switch {
	case slices.ContainsFunc(k.Args, func(use *kubelet.Arg) bool { return use.Name == arg.Name && use.Fault != kubelet.ArgOK }):
		return "The kubelet refuses one of its values."
	case k.Inputs.Distribution != nil:
		return "It works where it is, and kgen moves no flag within the files of " + k.Inputs.Distribution.Name + "."
	case m.node.WhyFlagIsUnsure(k, arg) != "":
		return m.node.WhyFlagIsUnsure(k, arg)
	case anyWord(func(word source.Word) bool { return word.Expanded }):
		return "Its value comes from a variable, which a config file cannot refer to."
	case anyWord(func(word source.Word) bool {
		return word.Span.File == nil || strings.HasPrefix(word.Span.File.Path, "/run/")
	}):
		return "It is written anew at every boot."
	case slices.ContainsFunc(k.Uses(arg.Name), func(use *kubelet.Arg) bool { return len(source.Secrets(use.String())) > 0 }):
		return "It holds a secret, and more users may be able to read the config file."
	case m.node.HasUnreadKubeletFile():
		return "One of the kubelet's files could not be read, and may set the same field."
	case k.Plan != nil && anyWord(func(word source.Word) bool { return word.Syntax != source.SyntaxExtraArgs }):
		return "kubeadm has not written this node's config file yet."
	case k.Plan != nil && k.Plan.Embedded:
		return "This part of the configuration has no place for a KubeletConfiguration."
	case k.PlanDoc.Joins() && (!k.Release.HasKubeletPatches() || !k.PlanDoc.API.HasPatchesField()):
		return "A joining node takes its file from the cluster, and this kubeadm cannot patch it."
	case k.Plan != nil && k.PlanDoc != nil && k.PlanDoc.API.EmbedsKubeletConfig():
		return "The file must be converted first."
	case overwritten && (k.Release+1).Flag(arg.Name) != nil:
		return "Before " + catalog.First(catalog.Release.HasKubeletPatches).String() + ", kubeadm upgrade overwrites the config file and cannot keep one node's settings."
	case shared && catalog.IdentifiesNode(arg.Flag.Field):
		return "It describes this one node, and kubeadm would share the field with every node."
	case k.Plan == nil && k.Inputs.Config == nil && !k.FlagsOnly():
		return "The kubelet's config file was not among the files read. Give it too, or use --root."
	case k.Inputs.Dump:
		return "A /configz dump is not the file that the kubelet reads."
	}
	return ""
}

// whyItStayed is whyItStays after the attempt to move the flag.
func (m *migrator) whyItStayed(k *node.Kubelet, arg *kubelet.Arg) string {
	field := arg.Flag.Field
	reason, value := m.whyItStays(k, arg), k.Value(field)
	switch {
	case reason != "" && k.Plan == nil && k.Inputs.Config == nil && !k.FlagsOnly():
		return reason + " There it is " + field + ": " + edit.Inline(source.MaskValue(field, value)) + "."
	case reason != "":
		return reason
	case value == int64(0) || value == "0s" || value == "":
		return "In the file, an empty or zero " + field + " turns into the default."
	}
	return "The same value in " + field + " would not mean the same, or could not be written there."
}

// noteRemainingFlags accounts for each flag that has a field and is still a flag.
func (m *migrator) noteRemainingFlags() {
	for _, arg := range m.node.UnknownFlags() {
		if arg.Flag != nil && arg.Flag.Field != "" {
			kept := m.describe(ruleFlags, arg.Span, "--"+arg.Name+" stays a flag", "Its value is filled in later, so kgen does not know it.")
			m.hop.keptFlags = append(m.hop.keptFlags, kept)
		}
	}
	for _, k := range m.node.Kubelets {
		// A distribution's flags all stay, so a list would say nothing.
		for _, arg := range guide.If(k.Inputs.Distribution == nil, flagsWithFields(k)) {
			if kept := m.describe(ruleFlags, arg.Span, arg.String()+" stays a flag", m.whyItStayed(k, arg)); !slices.Contains(m.hop.keptFlags, kept) {
				m.hop.keptFlags, m.whyKept[arg.Span] = append(m.hop.keptFlags, kept), kept.Reason
			}
		}
	}
}

// moveBatch moves all of some flags, or none.
func (m *migrator) moveBatch(index int, batch []*kubelet.Arg) bool {
	next, changes, ok := m.withPlaceForFields(index, m.node.Kubelets[index].PlanDoc.Joins())
	if !ok {
		return false
	}
	was, claims := next.node.Kubelets[index], next.targets
	var ops []edit.Op
	for _, arg := range batch {
		if was.Flag(arg.Name) == nil {
			return false
		}
		ops, changes = append(ops, writeField(was, arg.Name)...), append(changes, m.describeMove(m.node.Kubelets[index], arg.Name))
	}
	for _, arg := range batch {
		ops = append(ops, was.RemoveFlag(arg.Name)...)
	}
	next, err := m.after(next, ops...)
	if err != nil || len(next.node.Kubelets) != len(m.node.Kubelets) {
		return false
	}
	// A field in the file can pull another's default along, which the flag did not.
	for _, other := range differences(was, next.node.Kubelets[index]) {
		field := batch[0].Flag.Field
		if len(batch) > 1 || other == field || was.Value(other) == nil {
			return false
		}
		if next, err = m.after(next, edit.Set(fileOf(next.node.Kubelets[index]), was.Value(other), strings.Split(other, ".")...)); err != nil {
			return false
		}
		changes = append(changes, m.describe(ruleFlags, batch[0].Span, "Set "+other+": "+edit.Inline(was.Value(other)),
			"In the file, "+field+" would change its default; as a flag it did not."))
	}
	// A move claims no difference at all. Only a kubeadm file's first KubeletConfiguration or patch can bring defaults with it.
	if next.targets = nil; was.Plan != nil {
		next.targets = claims
	}
	return len(next.node.Kubelets[index].Faults) <= len(was.Faults) && m.adopt(next, changes...) == nil
}

func (m *migrator) describeMove(k *node.Kubelet, name string) Change {
	arg := k.Flag(name)
	setting, reason := k.Setting(arg.Flag.Field), "The config file has a field for it, and such flags are being phased out."
	var overridden []string
	for i := 0; setting != nil && name != "feature-gates" && i < len(setting.Beat); i++ {
		if lost := setting.Beat[i]; lost.Doc != nil && !kubelet.IsPlaceholder(setting.Field, lost.Value) && !kubelet.SameValue(setting.Field, lost.Value, setting.Value) {
			overridden = append(overridden, edit.Inline(lost.Value)+" in "+lost.Span.Name())
		}
	}
	if overridden != nil {
		reason = "The flag overrode " + strings.Join(overridden, " and ") + ". The flag's value is what ran, so it is kept."
	}
	for _, entry := range k.Entries("featureGates") {
		if name == "feature-gates" && entry.Arg != nil && len(entry.Beat) > 0 && entry.Beat[0].Doc != nil && entry.Beat[0].Value != entry.Value {
			reason += " The flag overrode the file's " + entry.Key + ", so the flag's value is kept."
		}
	}
	if k.Plan != nil && !k.PlanDoc.Joins() {
		reason += " kubeadm gives this document to every node of the cluster, while the flag was for the first one alone."
	}
	return m.describe(ruleFlags, arg.Span, "Move "+arg.String()+" to "+arg.Flag.Field, reason)
}

// fileOf returns the document that a kubelet's fields go to, or nil.
func fileOf(k *node.Kubelet) *tree.Doc {
	if !k.PlanDoc.Joins() {
		return k.Inputs.Config
	}
	return patchOf(k)
}

// patchOf returns the last of a kubelet's patches that takes fields, or nil.
func patchOf(k *node.Kubelet) *tree.Doc {
	for _, patch := range slices.Backward(k.Inputs.Patches) {
		if patch.Root.Kind == tree.Map {
			return patch
		}
	}
	return nil
}

// writeField returns the edits that give a flag's field the flag's value, in the document that wins without it.
func writeField(k *node.Kubelet, name string) []edit.Op {
	field := k.Flag(name).Flag.Field
	setting, keys := k.Setting(field).AsWritten(), strings.Split(field, ".")
	strongest := func(setting *kubelet.Setting) *tree.Doc {
		if at := slices.IndexFunc(setting.Beat, func(o kubelet.Origin) bool { return o.Doc != nil }); at >= 0 {
			return setting.Beat[at].Doc
		}
		return fileOf(k)
	}
	var ops []edit.Op
	switch {
	case setting == nil || setting.Kind != kubelet.FromFlag:
		// The flag has no effect, as with an empty address.
	case field == "featureGates":
		for _, gate := range k.Entries(field) {
			if gate.Arg != nil {
				ops = append(ops, edit.Set(strongest(gate), gate.Value, field, gate.Key))
			}
		}
	case setting.Field.Type == catalog.Map:
		// The flag replaced the whole map, while a drop-in's keys would be added to it.
		for _, lost := range setting.Beat {
			if lost.Doc != nil && lost.Doc != fileOf(k) {
				ops = append(ops, edit.Delete(lost.Doc, lost.Keys...))
			}
		}
		ops = append(ops, replaceMap(fileOf(k), keys, setting.Value)...)
	default:
		ops = append(ops, edit.Set(strongest(setting), setting.Value, keys...))
	}
	return ops
}

// replaceMap sets a map key by key, so that the lines which already agree stay as they are.
func replaceMap(doc *tree.Doc, keys []string, value any) []edit.Op {
	entries, _ := value.(map[string]any)
	old := doc.Root.Get(keys...)
	if old == nil || len(entries) == 0 {
		return []edit.Op{edit.Set(doc, value, keys...)}
	}
	var ops []edit.Op
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		ops = append(ops, edit.Set(doc, entries[key], append(keys, key)...))
	}
	for _, entry := range old.Entries {
		if _, kept := entries[entry.Key]; !kept {
			ops = append(ops, edit.Delete(doc, append(keys, entry.Key)...))
		}
	}
	return ops
}

// differences returns the fields in which two kubelets of one release would behave differently.
func differences(a, b *node.Kubelet) []string {
	var fields []string
	for _, setting := range slices.Concat(a.All(), b.All()) {
		field := setting.Field
		x, y := a.Value(field.Path), b.Value(field.Path)
		if field.Path == "cgroupDriver" {
			x, y = a.OwnDriver().Text(), b.OwnDriver().Text()
		}
		if !reflect.DeepEqual(x, y) && (!isEmpty(x) || !isEmpty(y)) && !slices.Contains(fields, field.Path) {
			fields = append(fields, field.Path)
		}
	}
	return fields
}

func isEmpty(value any) bool { return proof.NilIfEmpty(value) == nil }
