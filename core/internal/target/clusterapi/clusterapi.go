// Package clusterapi is the target for Cluster API's kubeadm bootstrap provider.
package clusterapi

import (
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/target"
)

// Target writes a KubeadmConfigTemplate, or a part of a KubeadmControlPlane.
var Target = target.Target{
	Option: choice.Option{Value: string(choice.ClusterAPI), Label: "Cluster API", Help: "A kubeadm bootstrap template.", Spellings: "capi"},
	Limits: func(v choice.Values) []*choice.Error {
		found, first := target.LimitsOfATool(v), catalog.First(catalog.Release.HasKubeletPatches).String()
		if !v.Kubernetes.HasKubeletPatches() {
			found = append(found, choice.Refuse("installer kubernetes",
				"Cluster API carries kubelet settings in a kubeadm patch, which kubeadm ignores before "+first+".", "Choose Kubernetes "+first+" or later, or installer kubeadm."))
		}
		return found
	},
	Files: files, Guide: guideOf, Owner: &owner,
}
