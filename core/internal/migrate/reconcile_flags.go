package migrate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/node"
)

func (m *migrator) bringFlag(index int, flag desired.Flag) {
	k := m.node.Kubelets[index]
	present := k.Flag(flag.Name).Text()
	if flag.Adds {
		flag.Value = withEntries(present, flag.Value)
	}
	m.Node = m.node
	role, _ := m.role()
	switch {
	case present == flag.Value, flag.IsFinal && flag.Standard && k.Plan != nil:
	case flag.IsFinal && k.Plan == nil:
		m.keepFinal(k, flag, cmp.Or(present, guide.If(flag.Name == "hostname-override", m.node.HostName()), guide.If(flag.Name == "root-dir", catalog.KubeletDir)))
	case flag.Name == "node-ip" && k.Plan == nil && present != "" && role != choice.Worker:
		m.keepFinal(k, flag, present) // The control plane's certificates and etcd have the address too.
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

// keepFinal leaves a flag as it is if the node's certificates or its state depend on the present value.
func (m *migrator) keepFinal(k *node.Kubelet, flag desired.Flag, present string) {
	change := m.describe(ruleChoice, k.Anchor(""), "Give the node "+flag.String(), "")
	if present == "" {
		change.Reason = "The files do not show its present value. If that is another, reset the node and join it again."
		m.note(change)
	} else if present != flag.Value {
		m.undeliverable(change, "It has joined with "+present+". Reset the node, and join it again.")
	}
}
