package migrate

import (
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/target/eks"
)

// providers are the services that build their nodes from images. A mark is part of a kubelet flag's value or of a
// file's path that only they write. The marks were read in nodeadm's source, and in published command lines of such nodes.
var providers = []struct {
	owner *guide.Owner
	marks []string
}{
	{eks.Target.Owner,
		[]string{"/etc/eks/", "eks.amazonaws.com/", "amazonaws.com/eks/pause", "/etc/kubernetes/kubelet/kubelet-config.json", "/etc/kubernetes/kubelet/config.json"}},
	{guide.Provider("GKE", "node pool", "the node pool's settings"),
		[]string{"cloud.google.com/gke-nodepool", "/home/kubernetes/kubelet-config.yaml"}},
	{guide.Provider("AKS", "node pool", "the node pool's settings"),
		[]string{"kubernetes.azure.com/agentpool", "kubernetes.azure.com/cluster"}},
}

// owner returns the tool that writes the node's files and upgrades it, or nil if a person does.
func (m *Migration) owner() *guide.Owner {
	if target := plan.TargetOf(m.Node.Facts.Installer); target != nil {
		return target.Owner
	}
	return m.provider()
}

// provider returns the service that the node belongs to, unless an installer was named or is plain from the files.
func (m *Migration) provider() *guide.Owner {
	given := m.Hops[0].before.node
	if given.Facts.Installer != "" {
		return nil
	}
	var texts []string
	for _, file := range given.Files {
		texts = append(texts, file.Path)
	}
	for _, k := range given.Kubelets {
		for _, arg := range k.Args {
			texts = append(texts, arg.Value)
		}
	}
	all := strings.Join(texts, "\n")
	for _, provider := range providers {
		if slices.ContainsFunc(provider.marks, func(mark string) bool { return strings.Contains(all, mark) }) {
			return provider.owner
		}
	}
	return nil
}
