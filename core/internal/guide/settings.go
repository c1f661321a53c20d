package guide

import (
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/quote"
)

// mergeYAML returns the command that prints a YAML file with the keys of another laid over it.
func mergeYAML(base, changes string) string {
	return `kubectl patch --local -f ` + base + ` --type merge -p "$(cat ` + changes + `)" -o yaml`
}

// ChangeClusterSettings returns the commands that merge YAML into the kubelet's ConfigMap and keep
// its other settings. The name tells this change's files from another's; see [Host.RestoreClusterSettings].
func (h Host) ChangeClusterSettings(name, yaml string) string {
	return Lines("cat >"+name+".yaml "+quote.Heredoc(yaml), h.mergeIntoCluster(name))
}

func (h Host) mergeIntoCluster(name string) string {
	return Lines(
		h.clusterSettings()+" >"+name+"-current.yaml",
		"[ -s "+name+"-before.yaml ] || cp "+name+"-current.yaml "+name+"-before.yaml",
		mergeYAML(name+"-current.yaml", name+".yaml")+" >"+name+"-merged.yaml &&\n  "+h.upload(name+"-merged.yaml"))
}

// RestoreClusterSettings returns the command that undoes [Host.ChangeClusterSettings].
func (h Host) RestoreClusterSettings(name string) string { return h.upload(name + "-before.yaml") }

func (h Host) clusterSettings() string {
	return "kubectl -n kube-system get configmap " + h.Release.KubeletConfigMap() + " -o 'jsonpath={.data.kubelet}'"
}

func (h Host) upload(file string) string {
	name, dryRun := h.Release.KubeletConfigMap(), "--dry-run"
	if h.Release.KubectlHasClientDryRun() {
		dryRun += "=client"
	}
	return "kubectl -n kube-system patch configmap " + name + " --type merge \\\n    -p \"$(kubectl create configmap " +
		name + " --from-file=kubelet=" + file + " " + dryRun + ` -o yaml)"`
}

// mergeIntoNode returns the commands that lay a YAML file over the kubelet's own, and keep a copy under a suffix.
func mergeIntoNode(changes, suffix string) string {
	return Lines(keepAs(catalog.KubeletConfigPath, suffix),
		mergeYAML(catalog.KubeletConfigPath, changes)+" >kubelet-merged.yaml &&\n  cat kubelet-merged.yaml >"+catalog.KubeletConfigPath)
}
