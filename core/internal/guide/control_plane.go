package guide

import (
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
)

// LeaveUnservedAPIs returns the step that comes before a control plane's upgrade to a release that stops serving some APIs.
func (h Host) LeaveUnservedAPIs() Step {
	apis := h.Kubernetes.UnservedAPIs()
	if apis == "" || h.Role == choice.Worker || h.Role == choice.ControlPlaneJoin {
		return Step{}
	}
	name := h.Kubernetes.String()
	find := P("Look for them in your manifests and charts, and in the audit log.")
	if (h.Kubernetes - 1).CountsDeprecatedAPIs() {
		find = Join(P("This prints those that one API server was asked for since it started. Search your manifests and charts too.", WithKubectl),
			Sh(`kubectl get --raw /metrics | sed -n '/^apiserver_requested_deprecated_apis.*removed_release="`+name+`"/p'`))
	}
	return Step{Title: "Stop using the APIs that " + name + " no longer serves", Do: Join(Fence("text", strings.ReplaceAll(apis, ";", "\n")), find)}
}

// ChangeArguments returns the step that comes before an upgrade to a release whose control plane refuses some arguments.
// The owner may be nil.
func (h Host) ChangeArguments(changes []string, owner *Owner) Step {
	how := "Make these changes in each program's manifest, in the same edit that changes its image: the kubelet restarts it at once."
	switch {
	case owner != nil:
		how = "Make these changes in " + owner.Source + ", together with the new release."
	case h.Kubeadm:
		how = "The upgrade writes the manifests again from the cluster's ConfigMap. " +
			"Run `kubectl -n kube-system edit configmap kubeadm-config` just before it, and make these changes under `extraArgs`. " +
			"Leave the manifests alone: an edit restarts the program at once, on the old release."
	}
	return If(changes != nil, Step{Title: "Change the control plane's arguments for " + h.Kubernetes.String(), Do: Join(P(how), Bullets(changes...))})
}
