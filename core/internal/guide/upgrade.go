package guide

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/quote"
)

// Upgrade takes the node from the release before to the host's. Edits are commands that must run
// after the new kubelet is installed and before it starts; they may be empty.
func (h Host) Upgrade(edits string) Step {
	before := h.At(h.Release - 1)
	programs := []string{"kubelet"}
	if h.Kubeadm {
		programs = append(programs, "kubectl")
	}
	return Step{
		Title: "Upgrade to " + h.Release.String(),
		Do: Join(
			h.upgradeControlPlane(),
			"Drain the node. "+WithKubectl, Sh(drain(before.Release)),
			Sentences("On the node, install the kubelet.", If(!h.Kubeadm, h.InstallNote())), Sh(h.Install(programs...)),
			"Restart it:", Sh(edits, h.Restart("kubelet")),
			WithKubectl, Sh("kubectl uncordon "+NodeName)),
		Verify: Test("kubectl get node "+NodeName+" | grep -F v"+h.Release.String()+".", NodeReady()),
		Back: "a kubelet may be one minor behind its control plane, so install " + before.Release.String() +
			"'s again, put back the files that were copied aside, and restart it. A control plane goes back only with the etcd backup.",
	}
}

func (h Host) upgradeControlPlane() string {
	first := "Every control plane node must run " + h.Release.String() + " first: a kubelet may never be newer than an API server."
	if !h.Kubeadm {
		return first
	}
	options, prepare := "", ""
	if h.Release.HasKubeletPatches() {
		folder := quote.Shell(cmp.Or(h.PatchesDir, plan.PatchesDir))
		options, prepare = " --patches "+folder, "mkdir -p "+folder
	}
	if checks := plan.IgnoredPreflightErrors(h.Release, choice.SwapOff, h.Cgroup); checks != nil {
		options += " --ignore-preflight-errors=" + strings.Join(checks, ",")
	}
	node := "kubeadm upgrade node" + options
	other := node
	if !h.Release.HasUpgradeNode() {
		node = `kubeadm upgrade node config --kubelet-version "$(kubeadm version -o short)"`
		other = "kubeadm upgrade node experimental-control-plane"
	}
	install := Join(Sentences("On the node, install kubeadm.", h.InstallNote()), Sh(h.Install("kubeadm")))
	if h.Role == choice.Worker {
		return Join(first, install, "It rewrites the kubelet's file from the cluster's settings:", Sh(prepare, node))
	}
	return Join(install,
		"Upgrade the control plane. On each control plane node after the first, run "+Code(other)+" instead.",
		Sh(prepare, `kubeadm upgrade apply "$(kubeadm version -o short)" --yes`+options))
}

// removedFlags returns the flags that the release before the host's took and the host's refuses.
func (h Host) removedFlags() []string {
	var names []string
	for _, flag := range (h.Release - 1).Flags() {
		if h.Release.Flag(flag.Name) == nil {
			if history, _ := catalog.FlagHistory(flag.Name); history.Removed == h.Release {
				names = append(names, flag.Name)
			}
		}
	}
	return names
}

// hop returns the steps from the release before to r, with only what touches the plan's choices.
func (w writer) hop(r catalog.Release) []Step {
	h := w.At(r)
	arrives := func(has func(catalog.Release) bool) bool { return has(r) && !has(r-1) }
	var steps []Step
	firstHop := r-1 == w.p.From
	if h.Kubeadm && (arrives(catalog.Release.KubeadmInitDefaultsToSystemd) || firstHop && arrives(catalog.Release.KubeadmDefaultsToSystemd)) {
		steps = append(steps, h.At(r-1).pinCurrentDriver())
	}
	if (r - 1).HasDockershim() && !r.HasDockershim() {
		steps = append(steps, w.leaveDockershim(h.At(r-1)))
	}
	if arrives(catalog.Release.RefusesCgroupV1) {
		steps = append(steps, h.At(r-1).faceCgroupV1())
	}
	removed := h.removedFlags()
	suffix := ".before-" + r.String()
	step := h.Upgrade(h.DropFlags(removed, suffix))
	notes := Bullets(h.Changes()...)
	step.Do = Join(If(notes != "", "What changes:"), notes,
		If(removed != nil, "The commands below take the removed flags out of the usual files, and keep copies. "+
			"Look in the service's drop-ins"+If(h.Kubeadm, " and in any `kubeletExtraArgs`")+" yourself."), step.Do)
	return append(steps, step)
}

// Changes returns a sentence or two on each thing that the host's release changes for such a host.
func (h Host) Changes() []string {
	notes := slices.Concat([]string{h.flagNote()}, h.kubeadmNotes(), h.runtimeNotes(), h.defaultNotes())
	return slices.DeleteFunc(notes, func(note string) bool { return note == "" })
}

func (h Host) flagNote() string {
	flags := h.removedFlags()
	for i, name := range flags {
		flags[i] = "--" + name
	}
	return If(flags != nil, "The kubelet no longer starts with "+Codes(flags)+".")
}

func (h Host) kubeadmNotes() []string {
	if !h.Kubeadm {
		return nil
	}
	r, before := h.Release, h.Release-1
	var notes []string
	if api := r.KubeadmAPI(); api != before.KubeadmAPI() {
		notes = append(notes, "kubeadm now writes its configuration as "+Code(string(api))+
			If(api.ExtraArgsAreList() && !before.KubeadmAPI().ExtraArgsAreList(), ", in which extra arguments are a list of `name` and `value`, not a map")+
			". Convert any file that you keep with `kgen migrate`: `kubeadm config migrate` drops the KubeletConfiguration.")
	}
	for _, api := range catalog.KubeadmAPIs() {
		if before.KubeadmReads(api) && !r.KubeadmReads(api) {
			notes = append(notes, "kubeadm no longer reads "+Code(string(api))+" files.")
		}
	}
	return append(notes,
		If(r.KubeadmDefaultsToSystemd() && !before.KubeadmDefaultsToSystemd(), "An unset `cgroupDriver` now becomes `systemd` in every kubeadm command, this upgrade included."),
		If(r.KubeletConfigMap() != before.KubeletConfigMap() && r.KubeletConfigMap() == catalog.Newest.KubeletConfigMap(),
			"The kubelet's ConfigMap is now "+Code(r.KubeletConfigMap())+", with no release in its name."),
		If(r.HasKubeletPatches() && !before.HasKubeletPatches(), "kubeadm can now patch one node's kubelet settings, but only when asked: every join and upgrade from here on names the folder."),
		If(r.ImageRepository() != before.ImageRepository(), "Images now come from "+Code(r.ImageRepository())+", as "+Code(before.ImageRepository())+
			" is frozen. Let it through any firewall or mirror, and update the runtime's pause image."),
		If(r.HasInstanceConfig() && !before.HasInstanceConfig(), "kubeadm moves the runtime's socket from a flag to `/var/lib/kubelet/instance-config.yaml`. Later upgrades need that file."),
		If(h.Swap.OnHost() && before.SwapFailsPreflight() && !r.SwapFailsPreflight(), "Swap is now only a warning in kubeadm's preflight. The kubelet still exits unless `failSwapOn` is false."))
}

func (h Host) runtimeNotes() []string {
	r, before := h.Release, h.Release-1
	notes := []string{
		If(r.TakesDriverFromCRI() && !before.TakesDriverFromCRI(), "A runtime that reports its cgroup driver now overrides the kubelet's `cgroupDriver`. Make sure that the two agree first."),
		If(h.Runtime == choice.Docker && !r.HasDockershim() && before.HasDockershim(), "dockershim is gone: Docker now needs cri-dockerd."),
		If(h.Runtime == choice.CRIO, "CRI-O's minor follows Kubernetes': install CRI-O "+r.String()+" while the node is drained."),
	}
	if h.Runtime != choice.Containerd {
		return notes
	}
	supports1 := func(r catalog.Release) bool {
		versions := r.RecommendedContainerd()
		return len(versions) > 0 && versions[0].Major == 1
	}
	return append(notes,
		If(r.NeedsCRIv1() && !before.NeedsCRIv1(), "The kubelet no longer works with containerd 1.5 or older. Install 1.6 or later first."),
		If(supports1(before) && !supports1(r), "containerd 1.x is no longer supported with this release, though it still starts. Plan the move to containerd 2."),
		If(r.MayNeedDriverFromCRI() && !before.MayNeedDriverFromCRI(), "This release was announced to refuse containerd 1.x. Install containerd 2 first."))
}

func (h Host) defaultNotes() []string {
	r, before := h.Release, h.Release-1
	gate, was := r.Gate("NodeSwap"), before.Gate("NodeSwap")
	return []string{
		If(r.RefusesCgroupV1() && !before.RefusesCgroupV1(), "The kubelet refuses to start on cgroup v1, unless `failCgroupV1` is false."),
		If(r.HasPackages() && !before.HasPackages() && h.usesInstaller(), "This is the first release in the package repositories at `pkgs.k8s.io`."),
		If(h.Swap.OnHost() && r.HasPodSwap() && !before.HasPodSwap(), "Pods can now be given swap, behind the gate `NodeSwap`."),
		If(h.Swap.OnHost() && r.HasProportionalSwap() && !before.HasProportionalSwap(), "`LimitedSwap` now gives swap to Burstable pods only, in proportion to their memory request, and needs cgroup v2."),
		If(h.Swap.OnHost() && r.HasNoSwap() && !before.HasNoSwap(), "`swapBehavior: UnlimitedSwap` is now fatal, and the default gives pods no swap. Change it to `LimitedSwap` before this upgrade."),
		If(h.Swap.OnHost() && gate != nil && gate.Locked && was != nil && !was.Locked, "The gate `NodeSwap` is locked on, and setting it to false stops the kubelet. Take it out of `featureGates`."),
	}
}

func (h Host) faceCgroupV1() Step {
	next := (h.Release + 1).String()
	if h.Cgroup != choice.CgroupV1 {
		return h.SwitchToCgroupV2("A " + next + " kubelet refuses to start on cgroup v1. Skip this step if the node already has v2.")
	}
	const name, yaml = "keep-cgroup-v1", "failCgroupV1: false\n"
	step := Step{
		Title: "Stay on cgroup v1",
		Do: Join("A "+next+" kubelet refuses to start on cgroup v1 unless `failCgroupV1` is false. Support will end altogether, so plan the move to v2.",
			Sh("cat >"+name+".yaml "+quote.Heredoc(yaml), mergeIntoNode(name+".yaml", ".before-"+next))),
		Verify: Test("grep -x 'failCgroupV1: false' " + plan.KubeletConfigPath),
		Back:   "take the line out of " + Code(plan.KubeletConfigPath) + If(h.Kubeadm, " and the ConfigMap") + ".",
	}
	if h.Kubeadm {
		step.Do = Join(step.Do, "The upgrade takes its settings from the cluster. "+WithKubectl, Sh(h.ChangeClusterSettings(name, yaml)))
	}
	return step
}

// SwitchToCgroupV2 reboots the node onto cgroup v2. Why leads the step.
func (h Host) SwitchToCgroupV2(why string) Step {
	step := Step{Title: "Switch to cgroup v2", Verify: Test(cgroupTest(choice.CgroupV2))}
	if h.openRC() {
		step.Do = Join(why+" Drain the node, then:", Sh(setCgroupMode(choice.CgroupV2)), Sh("reboot"))
		step.Back = Join("restore the file, and reboot.", Sh(Restore(rcConf)))
		return step
	}
	const parameter = "systemd.unified_cgroup_hierarchy=1"
	step.Do = Join(why+" Drain the node, then add a kernel parameter:", Sh(`if command -v grubby >/dev/null; then
  grubby --update-kernel=ALL --args=`+parameter+`
else
  mkdir -p /etc/default/grub.d
  echo "GRUB_CMDLINE_LINUX=\"\$GRUB_CMDLINE_LINUX `+parameter+`\"" >>/etc/default/grub.d/90-kgen.cfg
  update-grub
fi`), Sh("reboot"))
	step.Back = "remove the parameter with `grubby --remove-args`, or delete `/etc/default/grub.d/90-kgen.cfg` and run `update-grub`. Then reboot."
	return step
}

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
			Sh(h.Service("stop", "kubelet"), "docker ps -aq --filter name=k8s_ | xargs -r docker rm -f"),
			configure.Do,
			"Point the kubelet at the new socket, with the runtime's cgroup driver:",
			Sh(h.DropFlags(dropped, suffix),
				h.addFlags([]plan.Flag{{Name: "container-runtime", Value: "remote"}, {Name: "container-runtime-endpoint", Value: endpoint}}),
				"cat >driver.yaml "+quote.Heredoc(driver), mergeIntoNode("driver.yaml", suffix), h.Restart("kubelet"))),
		Verify: Test(h.KubeletHealthy()),
		Back: Join("undo the runtime's file, and then:", Sh(h.RestoreFlags(suffix), restoreFrom(plan.KubeletConfigPath, suffix), h.Restart("docker", "kubelet")),
			If(h.Kubeadm, "Set the annotation back to "+Code(catalog.DockershimSocket)+".")),
	}
	if h.Kubeadm {
		step.Do = Join(step.Do, "kubeadm finds the socket in an annotation, and the driver in the ConfigMap. "+
			"That driver reaches every node at its next upgrade, so move them all before going on. "+WithKubectl,
			Sh("kubectl annotate --overwrite node "+NodeName+" kubeadm.alpha.kubernetes.io/cri-socket="+endpoint, h.ChangeClusterSettings("cri-driver", driver)))
	}
	return step
}
