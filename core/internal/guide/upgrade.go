package guide

import (
	"cmp"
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
		folder := quote.Shell(cmp.Or(h.PatchesDir, catalog.PatchesDir))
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

// hop returns the steps from the release before to r, with only what touches the plan's choices.
func (w writer) hop(r catalog.Release) []Step {
	h := w.At(r)
	var steps []Step
	firstHop := r-1 == w.p.From
	if h.Kubeadm && (r.Gains(catalog.Release.KubeadmInitDefaultsToSystemd) || firstHop && r.Gains(catalog.Release.KubeadmDefaultsToSystemd)) {
		steps = append(steps, h.At(r-1).pinCurrentDriver())
	}
	if r.Loses(catalog.Release.HasDockershim) {
		steps = append(steps, w.leaveDockershim(h.At(r-1)))
	}
	if r.Gains(catalog.Release.RefusesCgroupV1) {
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
