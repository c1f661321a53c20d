package clusterapi

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/render"
	"github.com/kgen-project/kgen/core/internal/target"
	"github.com/kgen-project/kgen/core/internal/target/cloudinit"
)

const fileName = "cluster-api.yaml"

// files returns the manifest, the kubelet's settings as they end up, and the runtime's file if the
// machine image must hold it. Its error is a *choice.Error.
func files(n *desired.Node) ([]render.File, error) {
	if err := target.RefuseTemplates(n, "cloud-init, to which Cluster API hands its files,"); err != nil {
		return nil, err
	}
	manifest := render.File{Name: fileName, Content: render.Header(n)}
	version := n.Kubernetes.ClusterAPIVersion()
	if n.Role == choice.Worker {
		manifest.Apply = render.Create
		manifest.Note = "A new template for workers. Add your provider's lines, create it in the management cluster, and point a MachineDeployment at it."
		manifest.Content += target.Comment("The control plane decides these for the cluster:", target.LeftToTheCluster(n)) + "apiVersion: bootstrap.cluster.x-k8s.io/" + version + "\nkind: KubeadmConfigTemplate\n" +
			"metadata:\n  # Machines are replaced only when this name changes, so it follows the content.\n  name: " + templateName(n) + "\n" +
			render.Section("spec", render.Section("template", render.Section("spec", configSpec(n))))
	} else {
		manifest.Apply = render.Merge
		manifest.Note = "A part of a control plane. Merge its kubeadmConfigSpec into your KubeadmControlPlane, and add to the lists that it has."
		manifest.Content += "apiVersion: controlplane.cluster.x-k8s.io/" + version + "\nkind: KubeadmControlPlane\n" +
			"metadata:\n  # Only kubeadmConfigSpec is here. Merge it into your own KubeadmControlPlane.\n  name: control-plane\n" +
			guide.If(n.Get("kube-proxy") == "none", "  annotations:\n    controlplane.cluster.x-k8s.io/skip-kube-proxy: \"\"\n") +
			render.Section("spec", render.Section("kubeadmConfigSpec", configSpec(n)))
	}
	files := []render.File{manifest, target.View(n, n.Settings.Chosen(), catalog.KubeletConfigPath, "Cluster API's kubeadm")}
	for _, file := range render.RuntimeFiles(n) {
		if file.Apply == render.Merge {
			file.Note = "What the machine image's runtime must have. It is not in the manifest, where it would replace the image's own file."
			files = append(files, file)
		}
	}
	return append(files, render.Manifests(n)...), nil
}

// templateName returns the name of a worker's KubeadmConfigTemplate.
func templateName(n *desired.Node) string {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(configSpec(n))) // A hash takes every write.
	return fmt.Sprintf("kgen-worker-%08x", hash.Sum32())
}

// configSpec returns a KubeadmConfigSpec. Cluster API has no KubeletConfiguration, so the patch holds every chosen setting.
func configSpec(n *desired.Node) string {
	patch := render.File{Content: render.KubeletDocument(n.Settings.Chosen())}
	items := "# This overrides the cluster's kubelet settings.\n" + cloudinit.FileItem(catalog.PatchesDir+"/"+catalog.PatchName, patch)
	commands := []string{"modprobe -a " + strings.Join(n.Modules, " "), "sysctl --system"}
	if !n.Swap.OnHost() {
		commands = append(commands, "swapoff -a")
	}
	for _, file := range render.KernelFiles(n) {
		items += cloudinit.FileItem(file.Path, file)
	}
	dropIns := slices.DeleteFunc(slices.Concat(render.RuntimeFiles(n), render.ServiceFiles(n)), func(file render.File) bool { return file.Apply != render.Create })
	for _, file := range dropIns {
		items += cloudinit.FileItem(file.Path, file)
	}
	if len(dropIns) > 0 {
		commands = append(commands, "systemctl daemon-reload",
			"systemctl restart "+strings.Join(n.Services(), " "))
	}
	for _, task := range n.Tasks {
		if task.Stage != desired.InCluster && task.Commands != "" {
			commands = append(commands, task.Commands)
		}
	}
	spec := render.Section("files", items) + render.Entry("preKubeadmCommands", commands)
	if n.Role == choice.ControlPlane {
		cluster := guide.If(n.ImageRepository != "", render.Entry("imageRepository", n.ImageRepository)) +
			guide.If(n.Has("cert-san"), render.Entry("apiServer", desired.Object{"certSANs": n.All("cert-san")}))
		spec += guide.If(cluster != "", render.Section("clusterConfiguration", cluster)) + render.Section("initConfiguration",
			registration(n)+guide.If(n.Get("kube-proxy") == "none", render.Entry("skipPhases", []string{kubeadm.ProxyPhase})))
	}
	return spec + render.Section("joinConfiguration", registration(n))
}

func registration(n *desired.Node) string {
	body := render.Entry("criSocket", n.Endpoint)
	if checks := n.IgnoredPreflightErrors(); checks != nil {
		body += render.Entry("ignorePreflightErrors", checks)
	}
	body += render.ExtraArgs(n.OwnFlags(), n.Kubernetes.ClusterAPIVersion() != "v1beta1")
	return render.Section("nodeRegistration", body) +
		render.Section("patches", "# Without this, the patch is ignored.\n"+render.Entry("directory", catalog.PatchesDir))
}
