package guide

import (
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/quote"
	"github.com/kgen-project/kgen/core/internal/render"
)

// A Host is what the commands for a node depend on. Its methods return commands and steps
// that any guide can use. Zero values mean systemd, containerd and a control plane.
type Host struct {
	// Release is the one that the node runs when the command does.
	Release catalog.Release
	Init    choice.Init
	Runtime choice.Runtime
	Role    choice.Role
	Swap    choice.Swap
	Cgroup  choice.Cgroup
	Kubeadm bool
	// PatchesDir is given to every upgrade that takes kubelet patches. Empty means the usual folder.
	PatchesDir string
}

// At returns the host as it is under another release.
func (h Host) At(r catalog.Release) Host {
	h.Release = r
	return h
}

const (
	// BackupSuffix ends the name of the copy that a step keeps of a file that it edits.
	BackupSuffix = ".before-kgen"
	// NodeName is the Node's name in a command. The shell stops if the variable is not set.
	NodeName = `"${NODE:?}"`
	// WithKubectl leads commands that need the cluster's admin credentials.
	WithKubectl = "Where `kubectl` is the cluster's admin:"
	// NothingToUndo is the way back from a step that only reads.
	NothingToUndo = "nothing has changed."
)

func (h Host) openRC() bool { return h.Init == choice.OpenRC }

// RuntimeServices returns the services behind the kubelet's socket, in the order in which they start.
func (h Host) RuntimeServices() []string {
	return render.RuntimeServices(h.Runtime, h.Init, !h.Release.HasDockershim())
}

// Service returns the commands that start, stop or restart services.
func (h Host) Service(action string, services ...string) string {
	if !h.openRC() {
		return "systemctl " + action + " " + strings.Join(services, " ")
	}
	return each("rc-service ", services, " "+action)
}

// Enable returns the commands that start services at boot.
func (h Host) Enable(services ...string) string {
	if !h.openRC() {
		return h.Service("enable", services...)
	}
	return each("rc-update add ", services, " default")
}

// Restart returns the commands that restart services on their files as they now are.
func (h Host) Restart(services ...string) string {
	return Lines(If(!h.openRC(), "systemctl daemon-reload"), h.Service("restart", services...))
}

// Running returns the commands that fail unless every service runs.
func (h Host) Running(services ...string) string {
	if !h.openRC() {
		return each("systemctl is-active ", services, "")
	}
	return h.Service("status", services...)
}

func each(before string, words []string, after string) string {
	return If(len(words) > 0, before+strings.Join(words, after+"\n"+before)+after)
}

// KubeletHealthy returns the command that fails unless the kubelet answers.
func (h Host) KubeletHealthy() string {
	const address = "http://127.0.0.1:10248/healthz"
	if h.openRC() {
		return "wget -qO- " + address
	}
	return "curl -fsS " + address
}

// KubeletLog says where the kubelet's reasons are.
func (h Host) KubeletLog() string {
	log := "`journalctl -u kubelet`"
	if h.openRC() {
		log = "the kubelet's log under `/var/log`"
	}
	return "If it fails, " + log + " says why, and `kgen check --root / --kubernetes " + h.Release.String() + "` names the file and line."
}

// Keep returns the command that copies a file aside. A second run keeps the first copy.
func Keep(path string) string { return keepAs(path, BackupSuffix) }

func keepAs(path, suffix string) string {
	backup := quote.Shell(path + suffix)
	return "[ -e " + backup + " ] || cp -p " + quote.Shell(path) + " " + backup
}

// Restore returns the command that puts back what Keep copied.
func Restore(path string) string { return restoreFrom(path, BackupSuffix) }

func restoreFrom(path, suffix string) string {
	return "mv " + quote.Shell(path+suffix) + " " + quote.Shell(path)
}

// NodeReady returns the command that fails unless the Node becomes Ready.
func NodeReady() string {
	return "kubectl wait --for=condition=Ready --timeout=5m node " + NodeName
}

func drain(r catalog.Release) string {
	flag := "--delete-local-data"
	if r.KubectlNamesEmptyDir() {
		flag = "--delete-emptydir-data"
	}
	return "kubectl drain " + NodeName + " --ignore-daemonsets " + flag
}

// Drain moves the node's pods elsewhere.
func (h Host) Drain() Step {
	return Step{
		Title:  "Drain the node",
		Do:     Join("This evicts its pods, and deletes what they keep in `emptyDir` volumes. "+WithKubectl, Sh(drain(h.Release))),
		Verify: Test("kubectl get node " + NodeName + " | grep SchedulingDisabled"),
		Back:   Sh("kubectl uncordon " + NodeName),
	}
}

// Uncordon lets pods back onto the node.
func (h Host) Uncordon() Step {
	return Step{
		Title:  "Let pods back",
		Do:     Join(WithKubectl, Sh("kubectl uncordon "+NodeName)),
		Verify: Test(NodeReady()),
		Back:   Sh("kubectl cordon " + NodeName),
	}
}

// RestartKubelet restarts the kubelet on its new settings.
func (h Host) RestartKubelet() Step {
	return Step{
		Title:  "Restart the kubelet",
		Do:     Sh(h.Restart("kubelet")),
		Verify: Join(Test(h.KubeletHealthy()), h.KubeletLog()),
		Back:   "take the way back of each step above, last first, and restart the kubelet again.",
	}
}

// BackUpEtcd saves the cluster's state. An upgraded control plane cannot go back without it.
func (h Host) BackUpEtcd() Step {
	const snapshot = "/var/lib/etcd/before-upgrade.db"
	step := Step{
		Title:  "Back up etcd",
		Verify: Test("test -s etcd-before-upgrade.db"),
		Back:   "to return the cluster to this moment, stop every API server, restore the snapshot on each member with `etcdutl snapshot restore`, and reinstall the old release.",
	}
	intro := "A control plane cannot be downgraded, so this snapshot is the only way back from an upgrade. It holds every Secret: keep it safe, and off the node."
	if !h.Kubeadm {
		step.Do = Join(intro+" On an etcd member, with `ETCDCTL_ENDPOINTS`, `ETCDCTL_CACERT`, `ETCDCTL_CERT` and `ETCDCTL_KEY` exported:",
			Sh("ETCDCTL_API=3 etcdctl snapshot save etcd-before-upgrade.db"))
		return step
	}
	etcdctl := "etcdctl"
	if !h.Release.EtcdctlDefaultsToV3() {
		etcdctl = "env ETCDCTL_API=3 etcdctl"
	}
	step.Do = Join(intro+" On a control plane node, where `kubectl` is the cluster's admin:", Sh(
		`kubectl -n kube-system exec "etcd-$(hostname | tr '[:upper:]' '[:lower:]')" -- `+etcdctl+` \
  --cacert /etc/kubernetes/pki/etcd/ca.crt \
  --cert /etc/kubernetes/pki/etcd/server.crt --key /etc/kubernetes/pki/etcd/server.key \
  snapshot save `+snapshot,
		"mv "+snapshot+" etcd-before-upgrade.db",
		"(umask 077 && tar -czf kubernetes-before-upgrade.tar.gz -C / etc/kubernetes)"))
	return step
}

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
	return Lines(keepAs(plan.KubeletConfigPath, suffix),
		mergeYAML(plan.KubeletConfigPath, changes)+" >kubelet-merged.yaml &&\n  cat kubelet-merged.yaml >"+plan.KubeletConfigPath)
}

// flagFiles returns the files that usually hold the kubelet's flags, as words of the shell.
func (h Host) flagFiles() string {
	files := If(h.Kubeadm, plan.KubeadmFlagsPath+" ")
	if h.openRC() {
		return files + "/etc/conf.d/kubelet /etc/init.d/kubelet"
	}
	return files + "/etc/default/kubelet /etc/sysconfig/kubelet" + If(!h.Kubeadm, " /etc/systemd/system/kubelet.service")
}

// DropFlags returns the commands that take flags out of the files that usually hold them.
// It keeps a copy of each file, under a suffix.
func (h Host) DropFlags(names []string, suffix string) string {
	return If(len(names) > 0, `for file in `+h.flagFiles()+`; do
  [ -f "$file" ] || continue
  [ -e "$file`+suffix+`" ] || cp -p "$file" "$file`+suffix+`"
  sed -E -i -e ':again' -e 's/--(`+strings.Join(names, "|")+`)(=[^ "'\'']*| +[^- "'\''\\][^ "'\'']*)?( |(["'\''])|$)/\4/' -e 't again' "$file"
done`)
}

// RestoreFlags returns the commands that undo [Host.DropFlags].
func (h Host) RestoreFlags(suffix string) string {
	return `for file in ` + h.flagFiles() + `; do
  [ ! -e "$file` + suffix + `" ] || mv "$file` + suffix + `" "$file"
done`
}

// LacksFlags returns the command that fails if the running kubelet was given one of the flags.
func LacksFlags(names []string) string {
	return If(len(names) > 0, `test "$(tr '\0' '\n' <"/proc/$(pidof -s kubelet)/cmdline" | grep -cE '^--(`+strings.Join(names, "|")+`)(=|$)')" = 0`)
}

// addFlags returns the command that adds flags to the running kubelet's, wherever this host keeps them.
func (h Host) addFlags(flags []plan.Flag) string {
	words := render.JoinFlags(flags, " ")
	switch {
	case len(flags) == 0:
		return ""
	case h.Kubeadm:
		return `sed -E -i 's|^(KUBELET_KUBEADM_ARGS="?)|\1` + words + ` |' ` + plan.KubeadmFlagsPath
	case h.openRC():
		return "cat >>/etc/conf.d/kubelet " + quote.Heredoc(`command_args="${command_args} `+words+`"`)
	}
	return `sed -E -i 's|^(ExecStart=[^ ]*kubelet)|\1 ` + words + `|' "$(systemctl show -p FragmentPath --value kubelet)"`
}
