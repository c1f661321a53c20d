package guide

import (
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/quote"
)

// A Move takes a node from Docker to the host's runtime.
type Move struct {
	// From is the release that the node runs meanwhile.
	From                  catalog.Release
	Endpoint, OldEndpoint string
	// Edits change the files, and Undo is the commands that change them back.
	Edits Blocks
	Undo  string
}

// LeaveDocker returns the steps of a move. The node can take pods again at their end.
func (h Host) LeaveDocker(move Move) []Step {
	old, runtime := h.At(move.From), h.At(max(h.Kubernetes, catalog.Last(catalog.Release.HasDockershim)+1))
	if h.Runtime != choice.Docker {
		runtime = h
	}
	services, removeNew := append(runtime.Services(), "kubelet"), "crictl --runtime-endpoint "+move.Endpoint+" rmp --all --force"
	switch h.Runtime {
	case choice.Docker:
		removeNew = ""
	case choice.Containerd:
		removeNew = "ctr -n k8s.io tasks list -q | xargs -r ctr -n k8s.io tasks delete --force"
	}
	change := Step{
		Title: "Move the kubelet to " + runtime.runtimeName(),
		Do: Join(move.Edits, P("Then remove the containers that the kubelet made in Docker, and restart.", If(h.Runtime != choice.Docker, "Images are pulled again.")),
			Sh(h.Service("stop", "kubelet"), "docker ps -aq --filter name=k8s_ | xargs -r docker rm -f", h.Enable(services...), h.Restart(services...))),
		Verify:   Join(Test(h.Running(services...)), old.KubeletLog()),
		Rollback: Sh(h.Service("stop", "kubelet"), removeNew, move.Undo, If(h.Runtime == choice.Containerd, h.Service("restart", "containerd")), h.Restart("docker", "kubelet")),
	}
	annotate := func(endpoint string) Blocks {
		return Sh("kubectl annotate --overwrite node " + nodeName + " kubeadm.alpha.kubernetes.io/cri-socket=" + quote.Shell(endpoint))
	}
	annotation := If(h.Kubeadm, Step{
		Title:    "Tell kubeadm the new socket",
		Do:       Join(P("kubeadm finds the runtime by this annotation, and its next upgrade fails with the old one.", WithKubectl), annotate(move.Endpoint)),
		Rollback: annotate(move.OldEndpoint),
	})
	return []Step{runtime.installRuntime(), old.Drain(), change, annotation, old.Uncordon()}
}
