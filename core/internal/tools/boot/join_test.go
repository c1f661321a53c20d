//go:build boot

package boot

import (
	"slices"

	"github.com/kgen-project/kgen/core/internal/tools/steps"
)

// joinExamples match the values in a generated JoinConfiguration that its reader replaces, by the variable that holds the real one.
var joinExamples = map[string]string{
	"API_SERVER":      `control-plane\.invalid:6443`,
	"TOKEN":           `abcdef\.0123456789abcdef`,
	"CA_HASH":         `sha256:0{64}`,
	"CERTIFICATE_KEY": `"0{64}"`,
}

// followWithEditor follows the guide for a new node whose join step has its reader edit kubeadm's file.
func (n *node) followWithEditor(b bundle, list []steps.Step) {
	n.t.Helper()
	edit := "sed -E -i"
	for name, example := range joinExamples {
		if value, known := n.variables[name]; known {
			edit += " -e 's|" + example + "|" + value + "|'"
		}
	}
	list = slices.Clone(list)
	join := &list[n.find(list, "Join the cluster")]
	join.Do = slices.Concat([]string{edit + " /etc/kubernetes/kubeadm-config.yaml"}, join.Do)
	n.follow(b, list)
}
