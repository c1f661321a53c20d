package migrate

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// moveFlags moves one flag into the file, and reports whether there was one to move.
// A move counts only if the kubelet's merged settings are the same afterwards.
func (m *migrator) moveFlags() bool {
	for index, k := range m.node.Kubelets {
		for _, arg := range flagsWithFields(k) {
			attempt := arg.Span.Name() + " " + arg.String()
			if m.refused[attempt] || m.whyItStays(k, arg) != "" {
				continue
			}
			if m.moveFlag(index, arg.Name) {
				return true
			}
			m.refused[attempt] = true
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

// identifiesNode reports whether a field's value would be wrong on any other node.
func identifiesNode(field string) bool {
	switch field {
	case "providerID", "address", "podCIDR", "tlsCertFile", "tlsPrivateKeyFile", "registerWithTaints", "containerRuntimeEndpoint", "imageServiceEndpoint":
		return true
	}
	return false
}

// whyItStays returns the reason, if one is known in advance, why a flag cannot move.
func (m *migrator) whyItStays(k *node.Kubelet, arg *kubelet.Arg) string {
	anyWord := func(test func(source.Word) bool) bool {
		return slices.ContainsFunc(k.Args, func(use *kubelet.Arg) bool { return use.Name == arg.Name && slices.ContainsFunc(use.Words, test) })
	}
	shared := k.Plan != nil && !k.PlanDoc.Joins() || k.Plan == nil && m.node.Facts.Installer == choice.Kubeadm && !k.Release.HasKubeletPatches()
	switch {
	case len(k.Uses(arg.Name)) != countUses(k, arg.Name):
		return "The kubelet refuses one of its values."
	case m.node.WhyFlagIsUnsure(k, arg) != "":
		return m.node.WhyFlagIsUnsure(k, arg)
	case anyWord(func(word source.Word) bool { return word.Expanded }):
		return "Its value comes from a variable, which a config file cannot refer to."
	case anyWord(func(word source.Word) bool {
		return word.Span.File == nil || strings.HasPrefix(word.Span.File.Path, "/run/")
	}):
		return "It is written anew at every boot."
	case k.Plan != nil && anyWord(func(word source.Word) bool { return word.Syntax != source.SyntaxExtraArgs }):
		return "kubeadm has not written this node's config file yet."
	case k.Plan != nil && k.Plan.Embedded:
		return "This part of the configuration has no place for a KubeletConfiguration."
	case k.PlanDoc.Joins() && (!k.Release.HasKubeletPatches() || !k.PlanDoc.API.HasPatchesField()):
		return "A joining node takes its file from the cluster, and this kubeadm cannot patch it."
	case k.Plan != nil && k.PlanDoc != nil && k.PlanDoc.API.EmbedsKubeletConfig():
		return "The file must be converted first."
	case shared && identifiesNode(arg.Flag.Field):
		return "It describes this one node, and kubeadm would share the field with every node."
	case k.Plan == nil && k.Inputs.Config == nil && !k.FlagsOnly():
		return "The kubelet's config file was not among the files read. Give it too, or use --root."
	case k.Inputs.Dump:
		return "A /configz dump is not the file that the kubelet reads."
	}
	return ""
}

func countUses(k *node.Kubelet, name string) (count int) {
	for _, arg := range k.Args {
		if arg.Name == name {
			count++
		}
	}
	return count
}

// noteRemainingFlags accounts for each flag that has a field and is still a flag.
func (m *migrator) noteRemainingFlags() {
	for _, arg := range m.node.UnknownFlags() {
		if arg.Flag != nil && arg.Flag.Field != "" {
			m.note(m.describe(ruleFlags, arg.Span, "--"+arg.Name+" stays a flag", "Its value is filled in later, so kgen does not know it."))
		}
	}
	for _, k := range m.node.Kubelets {
		for _, arg := range flagsWithFields(k) {
			reason := m.whyItStays(k, arg)
			if reason == "" {
				reason = "The same value in " + arg.Flag.Field + " would not mean the same, or could not be written there."
				if value := k.Value(arg.Flag.Field); value == int64(0) || value == "0s" || value == "" {
					reason = "In the file, an empty or zero " + arg.Flag.Field + " turns into the default."
				}
			}
			if k.Plan == nil && k.Inputs.Config == nil && !k.FlagsOnly() {
				reason += " There it is " + arg.Flag.Field + ": " + edit.Inline(k.Value(arg.Flag.Field)) + "."
			}
			m.note(m.describe(ruleFlags, arg.Span, arg.String()+" stays a flag", reason))
		}
	}
}

func (m *migrator) moveFlag(index int, name string) bool {
	next, changes, ok := m.withPlaceForFields(index)
	if !ok {
		return false
	}
	k := next.node.Kubelets[index]
	was := k
	if k.Flag(name) == nil {
		return false
	}
	field := k.Flag(name).Flag.Field
	next, err := m.after(next, append(writeField(k, name), k.RemoveFlag(name)...)...)
	if err != nil || len(next.node.Kubelets) != len(m.node.Kubelets) {
		return false
	}
	changes = append(changes, m.describeMove(m.node.Kubelets[index], name))
	// A field in the file can pull another's default along, which the flag did not.
	for _, other := range differences(was, next.node.Kubelets[index]) {
		if k = next.node.Kubelets[index]; other == field || was.Value(other) == nil {
			return false
		}
		if next, err = m.after(next, edit.Set(fileOf(k), was.Value(other), strings.Split(other, ".")...)); err != nil {
			return false
		}
		changes = append(changes, m.describe(ruleFlags, m.node.Kubelets[index].Flag(name).Span, "Set "+other+": "+edit.Inline(was.Value(other)),
			"In the file, "+field+" would change its default; as a flag it did not."))
	}
	k = next.node.Kubelets[index]
	return len(differences(was, k)) == 0 && len(k.Faults) <= len(was.Faults) && m.adopt(next, changes...)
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

func isEmpty(value any) bool {
	v := reflect.ValueOf(value)
	return value == nil || value == "0s" || v.IsZero() || (v.Kind() == reflect.Map || v.Kind() == reflect.Slice) && v.Len() == 0
}
