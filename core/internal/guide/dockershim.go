package guide

import (
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/quote"
)

// leaveDockershim moves a node to the plan's runtime while h, the last release with dockershim, still runs.
func (w writer) leaveDockershim(h Host) Step {
	const suffix = ".before-cri"
	next := h.At(h.Release + 1)
	endpoint := w.p.Endpoint
	dropped := []string{"network-plugin", "container-runtime", "container-runtime-endpoint", "cgroup-driver"}
	driver := "cgroupDriver: " + string(w.p.CgroupDriver) + "\n"
	install, configure := w.installRuntime(), w.configureRuntime()
	step := Step{
		Title: "Leave dockershim",
		Do: Join(Sentences("The kubelet cannot talk to Docker by itself from "+next.Release.String()+".",
			"If `kubectl get nodes -o wide` shows `docker://` for this node, and its kubelet has no `--container-runtime=remote`, move it to "+w.runtimeName()+" now.",
			If(w.Runtime != choice.Docker, "Images are pulled again, and mirrors in `daemon.json` do not carry over."), WithKubectl),
			Sh(drain(h.Release)), install.Do,
			"Stop the kubelet, and remove the containers that it made:",
			Sh(h.Service("stop", "kubelet"), RemoveDockershimContainers),
			configure.Do,
			"Point the kubelet at the new socket, with the runtime's cgroup driver:",
			Sh(h.DropFlags(dropped, suffix),
				h.addFlags([]plan.Flag{{Name: "container-runtime", Value: "remote"}, {Name: "container-runtime-endpoint", Value: endpoint}}),
				"cat >driver.yaml "+quote.Heredoc(driver), mergeIntoNode("driver.yaml", suffix), h.Restart("kubelet"))),
		Verify: Test(h.KubeletHealthy()),
		Back: Join("undo the runtime's file, and then:", Sh(h.RestoreFlags(suffix), restoreFrom(catalog.KubeletConfigPath, suffix), h.Restart("docker", "kubelet")),
			If(h.Kubeadm, "Set the annotation back to "+Code(catalog.DockershimSocket)+".")),
	}
	if h.Kubeadm {
		step.Do = Join(step.Do, "kubeadm finds the socket in an annotation, and the driver in the ConfigMap. "+
			"That driver reaches every node at its next upgrade, so move them all before going on. "+WithKubectl,
			Sh(AnnotateSocket(endpoint), h.ChangeClusterSettings("cri-driver", driver)))
	}
	return step
}

// RemoveDockershimContainers is the command that removes the containers which the kubelet made in Docker.
const RemoveDockershimContainers = "docker ps -aq --filter name=k8s_ | xargs -r docker rm -f"

// AnnotateSocket returns the command that tells kubeadm the node's runtime.
func AnnotateSocket(endpoint string) string {
	return "kubectl annotate --overwrite node " + NodeName + " kubeadm.alpha.kubernetes.io/cri-socket=" + quote.Shell(endpoint)
}
