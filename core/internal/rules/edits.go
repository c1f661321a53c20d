package rules

import (
	"strings"

	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/source"
)

func lineEnd(file *source.File) string {
	if strings.Contains(file.Text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func insertBefore(at source.Span, text string) edit.Op { return edit.Replace(at.Slice(0, 0), text) }

// setField is Settings.Set, but gives a kubeadm file a KubeletConfiguration if it lacks one.
func setField(k *node.Kubelet, path string, value any) []edit.Op {
	if k.Plan == nil || k.Inputs.Config != nil || k.Setting(path).AsWritten().Written() || !k.Inputs.ViaKubeadm || k.Plan.Embedded || k.PlanDoc == nil {
		return k.Set(path, value)
	}
	if k.PlanDoc.API.EmbedsKubeletConfig() {
		return []edit.Op{edit.Set(k.PlanDoc.Doc, value, append([]string{"kubeletConfiguration", "baseConfig"}, strings.Split(path, ".")...)...)}
	}
	return []edit.Op{addKubeletDocument(k.Plan, nest(strings.Split(path, "."), value))}
}

// nest returns the maps that lead to a value.
func nest(keys []string, value any) edit.Pairs {
	if len(keys) > 1 {
		value = nest(keys[1:], value)
	}
	return edit.Pairs{{Key: keys[0], Value: value}}
}

// addKubeletDocument returns the edit that gives a kubeadm file a KubeletConfiguration with some settings.
func addKubeletDocument(file *kubeadm.File, settings edit.Pairs) edit.Op {
	return edit.AddDocument(file.Docs[len(file.Docs)-1].Doc, append(kubelet.Header(), settings...))
}

// unlessParked takes the edits from a finding about a key that was renamed to set it aside. name is the key's proper spelling.
func unlessParked(finding Finding, key, name string) Finding {
	if node.IsParkedKey(key, name) {
		finding.Fix, finding.Edits = "It looks set aside on purpose, so make it a comment. To use it: "+finding.Fix, nil
	}
	return finding
}
