package migrate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/node"
)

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
