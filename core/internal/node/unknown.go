package node

import (
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/service"
	"github.com/kgen-project/kgen/core/internal/source"
)

// UnknownFlags returns the service's flags whose names are known and whose values are not.
func (n *Node) UnknownFlags() []*kubelet.Arg {
	var args []*kubelet.Arg
	for _, word := range n.Service.Unknown {
		if name, _, assigns := strings.Cut(word.Text, "="); assigns && strings.HasPrefix(name, "--") && !source.HasExpansion(name) {
			args = append(args, kubelet.ParseArgs(n.Release, []source.Word{word})...)
		}
	}
	return args
}

// WhyFlagIsUnsure returns why kgen cannot tell that a flag would mean the same in the config file, or "".
func (n *Node) WhyFlagIsUnsure(k *Kubelet, arg *kubelet.Arg) string {
	field := arg.Flag.Field + "."
	switch {
	case slices.ContainsFunc(n.UnknownFlags(), func(other *kubelet.Arg) bool { return other.Name == arg.Name }):
		return "It is given once more, with a value that kgen does not know."
	case slices.ContainsFunc(n.Service.Unknown, func(word source.Word) bool { return source.HasExpansion(word.Text) && word.Text[0] != '-' }):
		return "The script adds flags that kgen does not know, and they would win over the file."
	case slices.ContainsFunc(n.Service.Variables, func(v *service.Variable) bool {
		return v.Conditional && strings.Contains(v.Text(), "--"+arg.Name)
	}):
		return "A script decides whether it is given, which a config file cannot do."
	case slices.ContainsFunc(k.Unknown, func(origin kubelet.Origin) bool {
		path := strings.Join(origin.Keys, ".") + "."
		return strings.HasPrefix(path, field) || strings.HasPrefix(field, path) || source.HasExpansion(path)
	}):
		return "The script fills in " + arg.Flag.Field + " in the config file, and that would be lost."
	}
	return ""
}
