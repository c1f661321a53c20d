package feature

import (
	"path"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
)

var inventoryFolder = Feature{
	Choice: choice.Choice{
		Name: "inventory-folder", Label: "Inventory folder", Group: choice.GroupAdvanced, Kind: choice.Text, Example: "group_vars/gpu",
		Help: "Where Kubespray's variables go, if they are for one group or host and not for all of k8s_cluster.",
		Read: func(text string) (string, string) {
			kind, name, _ := strings.Cut(path.Clean(text), "/")
			return kind + "/" + name, textUnless((kind == "group_vars" || kind == "host_vars") && consistsOf(name, "._-"), "Write group_vars/GROUP or host_vars/HOST.")
		},
	},
	Describes: true,
	Limits: func(v choice.Values) []*choice.Error {
		return refuseIf(v.Has("inventory-folder") && v.Installer != choice.Kubespray, "inventory-folder installer",
			"Only Kubespray has an inventory.", "Leave inventory-folder out.")
	},
}
