package archive

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/node"
)

// The layout of EKS's log collector was read in eks-log-collector.sh 0.7.9.
// It lacks the kubelet's environment file, so its files are taken as loose ones, with the command line from ps.

// eksPath returns where a member was on the node, and reports whether kgen reads it.
func eksPath(name string) (nodePath string, isRead bool) {
	switch folder, base := path.Split(name); {
	case name == "kubelet/config.json", name == "kubelet/kubelet-config.json", folder == "kubelet/config.json.d/":
		return "/etc/kubernetes/" + name, true
	case name == "containerd/containerd-config.txt":
		return catalog.ContainerdPath, true
	case folder == "cni/" && !strings.HasPrefix(base, "cni-configuration-variables"):
		return cri.CNIConfDir + "/" + base, slices.Contains([]string{".conf", ".conflist", ".json"}, path.Ext(base)) && !node.IsSecretName(base)
	case name == "storage/fstab.txt":
		return catalog.FstabPath, true
	}
	return "", name == "kubelet/kubelet_service.txt" || name == "system/ps.txt"
}

func (o *opener) readFromEKS(name string) error {
	if name == "kubelet/kubelet.log" || name == "containerd/containerd-log.txt" || name == "docker/docker.log" {
		return o.readLog(name)
	}
	nodePath, isRead := eksPath(name)
	if !isRead {
		o.Unread++
		return nil
	}
	content, err := o.content()
	if name == "system/ps.txt" {
		content = onlyKubelet(content)
	}
	if len(bytes.TrimSpace(content)) > 0 {
		o.Inputs = append(o.Inputs, node.Input{Name: name, Path: nodePath, Content: content})
	}
	return err
}

// onlyKubelet empties every line of a list of processes but the kubelet's.
func onlyKubelet(processes []byte) (kept []byte) {
	const commandColumn = 10
	for line := range bytes.Lines(processes) {
		if fields := bytes.Fields(line); len(fields) > commandColumn && path.Base(string(fields[commandColumn])) == "kubelet" {
			kept = append(kept, line...)
		} else {
			kept = append(kept, '\n')
		}
	}
	return kept
}
