package guide

import (
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/quote"
	"github.com/kgen-project/kgen/core/internal/source"
)

// mergeYAML returns the command that prints a YAML file, overridden by the keys of another. It asks no cluster.
func mergeYAML(base, changes string) string {
	return `kubectl patch --local -f ` + base + ` --type merge -p "$(cat ` + changes + `)" -o yaml`
}

// ChangeCluster returns the step that merges YAML into the kubelet's ConfigMap, and keeps its other settings.
// The name tells this change's files from another's. Without YAML, a command in front must write NAME.yaml.
func (h Host) ChangeCluster(title, why, name, yaml string, before ...string) Step {
	configMap, find := h.Kubernetes.KubeletConfigMap(), ""
	if next := min(h.Kubernetes+1, catalog.Newest).KubeletConfigMap(); next != configMap {
		// Once the control plane has been upgraded, nodes take their settings from the next release's.
		configMap, find = `"$configmap"`, "configmap="+next+"\nkubectl -n kube-system get configmap "+next+" >/dev/null 2>&1 || configmap="+configMap
	}
	download := "kubectl -n kube-system get configmap " + configMap + " -o 'jsonpath={.data.kubelet}'"
	upload := func(file string) string {
		return "kubectl -n kube-system patch configmap " + configMap + " --type merge \\\n  -p \"$(kubectl create configmap " + configMap +
			" --from-file=kubelet=" + file + " --dry-run" + If(h.Kubernetes.KubectlHasClientDryRun(), "=client") + ` -o yaml)"`
	}
	return If(h.Kubeadm, Step{
		Title: title,
		Do: Join(P(why, WithKubectl), Sh(Lines(before...), find, If(yaml != "", save(name+".yaml", yaml)), All(
			download+" >"+name+"-current.yaml",
			"{ [ -s "+name+"-before.yaml ] || cp "+name+"-current.yaml "+name+"-before.yaml; }",
			mergeYAML(name+"-current.yaml", name+".yaml")+" >"+name+"-merged.yaml", upload(name+"-merged.yaml")))),
		Verify:   Test(Lines(find, download+" | diff - "+name+"-merged.yaml")),
		Rollback: Sh(find, upload(name+"-before.yaml")),
	})
}

// keepTitle is the title of the step that makes a node's own settings outlast an upgrade.
const keepTitle = "Keep the settings across upgrades"

// KeepSettings returns the step that makes changes to the kubelet's file outlast the next time that kubeadm writes it.
func (h Host) KeepSettings(patch string) Step {
	why := "`kubeadm upgrade` writes `" + catalog.KubeletConfigPath + "` again from the cluster's ConfigMap, which would undo the changes to it."
	hasSecret := len(source.Secrets(patch)) > 0
	if hasSecret {
		patch, why = source.Mask(patch), why+" **Secrets are masked below: copy them from that file before you run this.**"
	}
	if !h.Kubernetes.HasKubeletPatches() {
		return h.ChangeCluster(keepTitle, why+" This kubeadm cannot patch the file for one node, so change the ConfigMap. Every node takes these settings at its next upgrade. "+
			"Leave out any that do not suit them all, and make those changes again after each upgrade of this node.", "kubelet-"+h.Kubernetes.String(), patch)
	}
	folder := h.PatchFolder()
	// Patches apply in the order of their names, so each is named for its time.
	file := quote.Shell(folder) + `/"kubeletconfiguration$(date -u +%Y%m%d%H%M%S)-` + Tag(patch) + `+strategic.yaml"`
	return Step{
		Title: keepTitle,
		Do: Join(P(why, "This patch keeps them, if every upgrade of this node is given", Code("--patches "+folder)+"."),
			Sh("mkdir -p "+quote.Shell(folder), "patch="+file, If(hasSecret, `install -m 600 /dev/null "$patch"`), save(`"$patch"`, patch))),
		Rollback: Sh("rm -f " + quote.Shell(folder) + "/kubeletconfiguration*-" + Tag(patch) + "+strategic.yaml"),
	}
}
