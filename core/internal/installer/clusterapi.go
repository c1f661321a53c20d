package installer

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/render"
)

// ClusterAPI returns the manifest, the kubelet's settings as they end up, and the runtime's file if the
// machine image must hold it. Its error is a *choice.Error.
func ClusterAPI(p *plan.Plan) ([]render.File, error) {
	if err := refuseTemplates(p, "cloud-init, to which Cluster API hands its files,"); err != nil {
		return nil, err
	}
	manifest := render.File{Name: ClusterAPIName, Content: render.Header(p)}
	version := p.Kubernetes.ClusterAPIVersion()
	if p.Role == choice.Worker {
		manifest.Apply = render.Create
		manifest.Note = "A new template for workers. Add your provider's lines, create it in the management cluster, and point a MachineDeployment at it."
		manifest.Content += "apiVersion: bootstrap.cluster.x-k8s.io/" + version + "\nkind: KubeadmConfigTemplate\n" +
			"metadata:\n  # Machines are replaced only when this name changes, so it follows the content.\n  name: " + TemplateName(p) + "\n" +
			section("spec", section("template", section("spec", configSpec(p))))
	} else {
		manifest.Apply = render.Merge
		manifest.Note = "A part of a control plane. Merge its kubeadmConfigSpec into your KubeadmControlPlane, and add to the lists that it has."
		manifest.Content += "apiVersion: controlplane.cluster.x-k8s.io/" + version + "\nkind: KubeadmControlPlane\n" +
			"metadata:\n  # Only kubeadmConfigSpec is here. Merge it into your own KubeadmControlPlane.\n  name: control-plane\n" +
			section("spec", section("kubeadmConfigSpec", configSpec(p)))
	}
	files := []render.File{manifest, view(p, p.Settings.Chosen(), catalog.KubeletConfigPath, "Cluster API's kubeadm")}
	for _, file := range render.RuntimeFiles(p) {
		if file.Apply == render.Merge {
			file.Note = "What the machine image's runtime must have. It is not in the manifest, where it would replace the image's own file."
			files = append(files, file)
		}
	}
	return files, nil
}

// TemplateName returns the name of a worker's KubeadmConfigTemplate.
func TemplateName(p *plan.Plan) string {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(configSpec(p))) // A hash takes every write.
	return fmt.Sprintf("kgen-worker-%08x", hash.Sum32())
}

// configSpec returns a KubeadmConfigSpec. Cluster API has no KubeletConfiguration, so the patch holds every chosen setting.
func configSpec(p *plan.Plan) string {
	patch := render.File{Content: render.KubeletDocument(p.Settings.Chosen())}
	items := "# kubeadm lays this over the cluster's kubelet settings.\n" + fileItem(catalog.PatchesDir+"/"+catalog.PatchName, patch)
	commands := []string{"modprobe -a " + strings.Join(p.Modules, " "), "sysctl --system"}
	if !p.Swap.OnHost() {
		commands = append(commands, "swapoff -a")
	}
	for _, file := range render.KernelFiles(p) {
		items += fileItem(file.Path, file)
	}
	dropIns := slices.DeleteFunc(slices.Concat(render.RuntimeFiles(p), render.ServiceFiles(p)), func(file render.File) bool { return file.Apply != render.Create })
	for _, file := range dropIns {
		items += fileItem(file.Path, file)
	}
	if len(dropIns) > 0 {
		commands = append(commands, "systemctl daemon-reload",
			"systemctl restart "+strings.Join(render.RuntimeServices(p.Runtime, p.Init, p.UsesCRIDockerd()), " "))
	}
	spec := section("files", items) + render.Entry("preKubeadmCommands", list(commands))
	if p.Role == choice.ControlPlane {
		if p.ImageRepository != "" {
			spec += section("clusterConfiguration", render.Entry("imageRepository", p.ImageRepository))
		}
		spec += section("initConfiguration", registration(p))
	}
	return spec + section("joinConfiguration", registration(p))
}

func registration(p *plan.Plan) string {
	body := render.Entry("criSocket", p.Endpoint)
	if checks := plan.IgnoredPreflightErrors(p.Kubernetes, p.Swap, p.Cgroup); checks != nil {
		body += render.Entry("ignorePreflightErrors", list(checks))
	}
	return section("nodeRegistration", body) +
		section("patches", "# Without this, the patch is ignored.\n"+render.Entry("directory", catalog.PatchesDir))
}
