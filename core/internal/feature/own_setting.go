package feature

import (
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
)

var ownSetting = Feature{
	Choice: choice.Choice{
		Name: "own-setting", Label: "Fields for this node alone", Group: choice.GroupAdvanced, Kind: choice.List, Example: "kubeReserved",
		Help: "A kubelet field that the first control plane node keeps out of the cluster's settings, so that other nodes do not get it. Repeat it for more.",
		Read: func(text string) (string, string) {
			text = strings.TrimSpace(text)
			return text, textUnless(consistsOf(text, ""), "Write a top-level field's name, such as kubeReserved.")
		},
	},
	Describes: true,
	Limits: func(v choice.Values) []*choice.Error {
		return refuseIf(v.Has("own-setting") && v.Installer != choice.Kubeadm, "own-setting installer",
			"With the installer "+string(v.Installer)+", kgen writes no kubelet settings for the whole cluster.", "Leave own-setting out.")
	},
	Add: func(n *desired.Node) error {
		for _, field := range n.All("own-setting") {
			if !n.Kubernetes.HasField(field) {
				return choice.Refuse("own-setting", "The kubelet of Kubernetes "+n.Kubernetes.String()+" has no field "+field+".",
					"kgen schema --kubernetes "+n.Kubernetes.String()+" lists the fields.")
			}
			if setting := n.Settings.Find(field); setting != nil {
				setting.Scope = desired.ForNode
			}
		}
		return nil
	},
}
