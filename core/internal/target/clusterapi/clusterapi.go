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
		for _, name := range []string{"node-name", "node-ip"} {
			if v.Has(name) {
				found = append(found, choice.Refuse(name+" installer", "A template of Cluster API makes many machines, so it cannot hold one's "+name+".", "Leave it out."))
			}
		}
		if mode := v.Get("kube-proxy"); mode != "" && mode != "none" {
			found = append(found, choice.Refuse("kube-proxy installer", "Cluster API has no field for kube-proxy's mode.", "Choose auto or none."))
		}
		if v.Role == choice.ControlPlaneJoin {
			found = append(found, choice.Refuse("role installer", "One KubeadmControlPlane makes every control plane machine.", "Choose role control-plane."))
		}
		return found
	},
	Files: files, Guide: guideOf, Owner: &owner,
}
