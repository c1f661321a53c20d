package feature

import (
	"path"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/desired"
)

// The handler's name and program were read in NVIDIA/nvidia-container-toolkit, cmd/nvidia-container-runtime.
const (
	nvidiaRuntime    = "/usr/bin/nvidia-container-runtime"
	runtimeClassName = "nvidia-runtimeclass.yaml"
)

var gpu = Feature{
	Choice: choice.Choice{
		Name: "gpu", Label: "GPU", Group: choice.GroupHost, Kind: choice.Select, Help: "Gives the runtime a handler for the node's GPUs.",
		Options: []choice.Option{{Label: "None", Spellings: "none no off"}, {Value: "nvidia", Label: "NVIDIA"}},
	},
	Add: func(n *desired.Node) error {
		if !n.Has("gpu") {
			return nil
		}
		const reason = "The NVIDIA toolkit's wrapper of runc, which gives containers their GPUs."
		n.Tests = append(n.Tests, desired.Test{
			Name: "gpu", Command: "test -x " + nvidiaRuntime + " && nvidia-smi -L",
			Advice: "Install NVIDIA's driver and the NVIDIA Container Toolkit. Do not run `nvidia-ctk runtime configure`: the runtime's file has the handler.",
		})
		task := desired.Task{
			Stage: desired.InCluster, Title: "Let pods ask for GPUs", Commands: "kubectl apply -f " + runtimeClassName, Verify: "kubectl get runtimeclass nvidia",
			Text: "Once for the cluster, create the RuntimeClass. Then install NVIDIA's device plugin. It, and each pod that asks for `nvidia.com/gpu`, needs `runtimeClassName: nvidia`.",
		}
		n.WantOfRuntime(cri.BinaryName("nvidia"), nvidiaRuntime, func(program any) bool { return program == path.Base(nvidiaRuntime) })
		switch n.Runtime {
		case choice.Docker:
			n.WantOfRuntime(cri.DefaultHandlerName, "nvidia", nil)
			n.SetRuntime("", "runtimes.nvidia.path", nvidiaRuntime, reason)
			n.SetRuntime("", "default-runtime", "nvidia", "Under Docker, every pod gets the default runtime.")
			n.AddTask(desired.Task{Stage: task.Stage, Title: task.Title, Text: "Install NVIDIA's device plugin. Every pod runs with NVIDIA's runtime, so none needs a RuntimeClass."})
			return nil
		case choice.CRIO:
			n.SetRuntime("", "crio.runtime.runtimes.nvidia.runtime_path", nvidiaRuntime, reason)
			n.SetRuntime("", "crio.runtime.runtimes.nvidia.runtime_type", "oci", "It is called as runc is.")
			if n.Init == choice.Systemd && n.Kubernetes.HasCRIOPackages() {
				// Read in cri-o/packaging. Without the key, CRI-O looks in PATH, and does not start.
				n.SetRuntime("", "crio.runtime.runtimes.nvidia.monitor_path", "/usr/libexec/crio/conmon", "Where CRI-O's own package has conmon.")
				task.Text += " With CRI-O's own package, add `/usr/libexec/crio/crun` to `runtimes` in `/etc/nvidia-container-runtime/config.toml`."
			}
		default:
			const handler = "containerd.runtimes.nvidia."
			n.SetRuntime(desired.CRIPlugin, handler+"runtime_type", catalog.RuncType, "The handler of the RuntimeClass nvidia.")
			n.SetRuntime(desired.CRIPlugin, handler+"options.BinaryName", nvidiaRuntime, reason)
			n.SetRuntime(desired.CRIPlugin, handler+"options.SystemdCgroup", n.CgroupDriver == choice.DriverSystemd, "Each handler has its own cgroup driver.")
		}
		n.AddTask(task)
		n.AddFile(desired.File{
			Name: runtimeClassName, Note: "The RuntimeClass for GPU pods. Create it once in the cluster.",
			Content: "apiVersion: " + n.Kubernetes.RuntimeClassAPI() + "\nkind: RuntimeClass\nmetadata:\n  name: nvidia\nhandler: nvidia\n",
		})
		return nil
	},
}
