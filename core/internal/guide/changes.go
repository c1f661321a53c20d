package guide

import (
	"slices"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
)

// removedFlags returns the flags that the release before the host's took and the host's refuses.
func (h Host) removedFlags() []string {
	var names []string
	for _, flag := range (h.Kubernetes - 1).Flags() {
		if h.Kubernetes.Flag(flag.Name) == nil {
			if history, _ := catalog.FlagHistory(flag.Name); history.Removed == h.Kubernetes {
				names = append(names, flag.Name)
			}
		}
	}
	return names
}

// whatChanges lists each thing that the host's release changes for such a host.
func (h Host) whatChanges() Blocks {
	notes := Bullets(slices.Concat([]string{h.flagNote()}, h.kubeadmNotes(), h.runtimeNotes(), h.defaultNotes())...)
	return Join(If(notes != nil, P("What changes:")), notes)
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
	r, before := h.Kubernetes, h.Kubernetes-1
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
		If(r.Gains(catalog.Release.KubeadmDefaultsToSystemd), "An unset `cgroupDriver` now becomes `systemd` in every kubeadm command, this upgrade included."),
		If(r.KubeletConfigMap() != before.KubeletConfigMap() && r.KubeletConfigMap() == catalog.Newest.KubeletConfigMap(),
			"The kubelet's ConfigMap is now "+Code(r.KubeletConfigMap())+", with no release in its name."),
		If(r.Gains(catalog.Release.HasKubeletPatches), "kubeadm can now patch one node's kubelet settings, but only when asked: every join and upgrade from here on names the folder."),
		h.imageNote(),
		If(r.Gains(catalog.Release.HasInstanceConfig), "kubeadm moves the runtime's socket from a flag to `/var/lib/kubelet/instance-config.yaml`. Later upgrades need that file."),
		If(h.Swap.OnHost() && r.Loses(catalog.Release.SwapFailsPreflight), "Swap is now only a warning in kubeadm's preflight. The kubelet still exits unless `failSwapOn` is false."))
}

// RuntimeNeeds returns those of the changes that no edit to a node's files can make. The version may be unknown.
func (h Host) RuntimeNeeds(version catalog.Version) []string {
	return append([]string{h.imageNote()}, h.versionNotes(version)...)
}

func (h Host) imageNote() string {
	now, before := h.Kubernetes.ImageRepository(), (h.Kubernetes - 1).ImageRepository()
	return If(h.Kubeadm && now != before,
		"Images now come from "+Code(now)+", as "+Code(before)+" is frozen. Let it through any firewall or mirror, and update the runtime's pause image.")
}

func (h Host) runtimeNotes() []string {
	r := h.Kubernetes
	return append([]string{
		If(r.Gains(catalog.Release.TakesDriverFromCRI), "A runtime that reports its cgroup driver now overrides the kubelet's `cgroupDriver`. Make sure that the two agree first."),
		If(h.Runtime == choice.Docker && r.Loses(catalog.Release.HasDockershim), "dockershim is gone: Docker now needs cri-dockerd."),
		If(h.Runtime == choice.Docker && r.Gains(catalog.Release.BreaksCRIDockerdExec),
			"Under cri-dockerd, `kubectl exec` now fails unless the kubelet's gate "+Code(catalog.WebSocketsGate)+" is off."),
		If(h.Runtime == choice.Docker && r.Gains(catalog.Release.LocksWebSocketsGate),
			"The kubelet no longer starts with the gate "+Code(catalog.WebSocketsGate)+" off. With it on, `kubectl exec` fails under cri-dockerd up to 0.4.4."),
	}, h.versionNotes(catalog.Version{})...)
}

func (h Host) versionNotes(version catalog.Version) []string {
	r := h.Kubernetes
	if h.Runtime == choice.CRIO {
		return []string{"CRI-O's minor follows Kubernetes': install CRI-O " + r.String() + " while the node is drained."}
	}
	if h.Runtime != choice.Containerd || version.AtLeast(2, 0) {
		return nil
	}
	supports1 := func(r catalog.Release) bool {
		versions := r.RecommendedContainerd()
		return len(versions) > 0 && versions[0].Major == 1
	}
	return []string{
		If(r.Gains(catalog.Release.NeedsCRIv1), "The kubelet no longer works with containerd 1.5 or older. Install 1.6 or later first."),
		If(r.Loses(supports1), "containerd 1.x is no longer supported with this release, though it still starts. Plan the move to containerd 2."),
		If(r.Gains(catalog.Release.WasToEndContainerd1),
			"This release was announced to refuse containerd 1.x. Its release candidate still runs on it, but the final one may not: install containerd 2."),
	}
}

func (h Host) defaultNotes() []string {
	r := h.Kubernetes
	gate, was := r.Gate("NodeSwap"), (r - 1).Gate("NodeSwap")
	return []string{
		If(r.Gains(catalog.Release.RefusesCgroupV1), "The kubelet refuses to start on cgroup v1, unless `failCgroupV1` is false."),
		If(r.Gains(catalog.Release.HasPackages) && h.usesInstaller(), "This is the first release in the package repositories at `pkgs.k8s.io`."),
		If(h.Swap.OnHost() && r.Gains(catalog.Release.HasPodSwap), "Pods can now be given swap, behind the gate `NodeSwap`."),
		If(h.Swap.OnHost() && r.Gains(catalog.Release.HasProportionalSwap), "`LimitedSwap` now gives swap to Burstable pods only, in proportion to their memory request, and needs cgroup v2."),
		If(h.Swap.OnHost() && r.Gains(catalog.Release.HasNoSwap), "`swapBehavior: UnlimitedSwap` is now fatal, and the default gives pods no swap. Change it to `LimitedSwap` before this upgrade."),
		If(h.Swap.OnHost() && gate != nil && gate.Locked && was != nil && !was.Locked, "The gate `NodeSwap` is locked on, and setting it to false stops the kubelet. Take it out of `featureGates`."),
	}
}
