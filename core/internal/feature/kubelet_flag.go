package feature

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/suggest"
)

var kubeletFlag = Feature{
	Choice: choice.Choice{
		Name: "kubelet-flag", Label: "Other kubelet flags", Group: choice.GroupAdvanced, Kind: choice.List, Example: "cloud-provider=external",
		Help: "A kubelet flag that has no field, as name=value, checked against the release. Repeat it for more.",
		Read: func(text string) (string, string) {
			name, value, hasValue := strings.Cut(strings.TrimLeft(strings.TrimSpace(text), "-"), "=")
			// The flag lands in files that systemd splits at spaces, and that OpenRC hands to the shell.
			return strings.ReplaceAll(name, "_", "-") + "=" + value, textUnless(hasValue && consistsOf(name, "-_") && (value == "" || consistsOf(value, "/._-+@:,=")),
				"Write name=value, with only letters, digits and / . _ - + @ : , = in the value.")
		},
	},
	Add: func(n *desired.Node) error {
		for name, value := range pairs(n.Values, "kubelet-flag") {
			if err := refuseFlag(n, name); err != nil {
				return err
			}
			n.AddFlag(desired.Flag{Name: name, Value: value, IsFinal: name == "root-dir"})
		}
		return nil
	},
}

// choiceForFlag returns the choice that stands for a flag, given in any spelling, or "".
func choiceForFlag(name string) string {
	return map[string]string{
		"nodeip": "node-ip", "hostnameoverride": "node-name", "nodename": "node-name", "nodelabels": "node-label",
		"podinfracontainerimage": "image-repository", "registerwithtaints": "node-taint",
	}[suggest.Fold(name)]
}

func refuseFlag(n *desired.Node, name string) error {
	r, flag := n.Kubernetes, n.Kubernetes.Flag(name)
	history, isKnown := catalog.FlagHistory(name)
	lacks := "The kubelet of Kubernetes " + r.String() + " has no flag --" + name + "."
	isTaken := func(other desired.Flag) bool { return other.Name == name }
	switch {
	case choiceForFlag(name) != "":
		return choice.Refuse("kubelet-flag", "--"+name+" has a choice of its own.", "Use "+choiceForFlag(name)+".")
	case name == "help" || name == "version":
		return choice.Refuse("kubelet-flag", "With --"+name+", the kubelet prints a text and exits.", "Leave it out.")
	case flag == nil && !isKnown:
		return choice.Refuse("kubelet-flag", lacks, cmp.Or(strings.TrimSpace(suggest.Hint(name, catalog.AllFlagNames())), "Leave it out."))
	case flag == nil && history.Added > r:
		return choice.Refuse("kubelet-flag kubernetes", lacks, "It was added in "+history.Added.String()+": choose that release or a later one.")
	case flag == nil:
		return choice.Refuse("kubelet-flag kubernetes", lacks, "It was removed in "+history.Removed.String()+": leave it out.")
	case flag.Field != "":
		return choice.Refuse("kubelet-flag", "--"+name+" has a field, which a flag would override.", "Give "+flag.Field+" with set.")
	case slices.ContainsFunc(n.Flags, isTaken) || slices.ContainsFunc(desired.CredentialFlags(), isTaken):
		return choice.Refuse("kubelet-flag", "The other choices already decide --"+name+".", "Leave it out.")
	}
	return nil
}
