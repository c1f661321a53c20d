package guide

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/quote"
)

// OneMinorAtATime is the order of any upgrade.
const OneMinorAtATime = "Kubernetes moves one minor at a time: the control plane first, then each worker. Finish a minor on every node before you start the next."

// A Hop is the upgrade from the release before to the host's.
type Hop struct {
	Host
	// Before and After stand around the upgrade, and Notes lead it.
	Before, After []Step
	Notes         Blocks
	// Edits are commands that run once the new kubelet is installed, before it starts. Undo takes them back.
	Edits, Undo string
	// Owner, if set, does the upgrade.
	Owner *Owner
}

// Upgrades returns a part for each hop. Hops that take the same commands share them, in a part in front.
func Upgrades(hops []Hop) []Part {
	routine := func(hop Hop) Blocks {
		hop.minor, hop.Edits = "${MINOR:?}", ""
		return hop.upgrade().Blocks()
	}
	var parts []Part
	for len(hops) > 0 {
		shared, alike := routine(hops[0]), 1
		for alike < len(hops) && routine(hops[alike]).Markdown() == shared.Markdown() {
			alike++
		}
		title := "How to upgrade, for " + hops[0].Kubernetes.String() + " to " + hops[alike-1].Kubernetes.String()
		parts = append(parts, Part{Title: title, Intro: P("Do not run this yet: a step below says when, and what to set `MINOR` to."), Body: If(alike > 1, shared)})
		for _, hop := range hops[:alike] {
			step := hop.upgrade()
			if alike > 1 {
				step = Step{Title: step.Title, Do: Join(
					P("Set `MINOR="+hop.Kubernetes.String()+"`, and follow **"+title+"**.", If(hop.Edits != "", "Just before you restart the kubelet, run:")), Sh(hop.Edits))}
			}
			step.Do, step.Rollback = Join(hop.Notes, step.Do), Join(step.Rollback, Sh(hop.Undo))
			parts = append(parts, Part{
				Title: "From " + (hop.Kubernetes - 1).String() + " to " + hop.Kubernetes.String(), Steps: slices.Concat(hop.Before, []Step{step}, hop.After),
			})
		}
		hops = hops[alike:]
	}
	return parts
}

func (h Hop) upgrade() Step {
	minor := cmp.Or(h.minor, h.Kubernetes.String())
	if h.Owner != nil {
		return h.Owner.upgrade(h.Host, minor)
	}
	return Step{
		Title: "Upgrade to " + h.Kubernetes.String(),
		Do: Join(h.upgradeControlPlane(),
			P("Drain the node.", WithKubectl), Sh(drain(h.Kubernetes-1)),
			P("On the node, install the kubelet.", If(!h.Kubeadm, h.installNote())), Sh(h.install(withoutEmpty([]string{"kubelet", If(h.Kubeadm, "kubectl")})...)),
			P("Restart it:"), Sh(h.Edits, h.Restart("kubelet")),
			P(WithKubectl), Sh(uncordon)),
		Verify: Test("kubectl get node "+nodeName+` | grep -F "v`+minor+`."`, nodeReady),
		Rollback: P("a kubelet may be one minor behind its control plane, so install the old one again, put back the files that changed, and restart it.",
			"A control plane goes back only with the etcd backup."),
	}
}

func (h Host) upgradeControlPlane() Blocks {
	first := P("Every control plane node must run the new release first: a kubelet may never be newer than an API server.")
	if !h.Kubeadm {
		return first
	}
	options, prepare := "", ""
	if h.Kubernetes.HasKubeletPatches() {
		folder := quote.Shell(h.PatchFolder())
		options, prepare = " --patches "+folder, "mkdir -p "+folder
	}
	if checks := (choice.Values{Kubernetes: h.Kubernetes, Cgroup: h.Cgroup}).IgnoredPreflightErrors(); checks != nil {
		options += " --ignore-preflight-errors=" + strings.Join(checks, ",")
	}
	node := "kubeadm upgrade node" + options
	other := node
	if !h.Kubernetes.HasUpgradeNode() {
		node, other = `kubeadm upgrade node config --kubelet-version "$(kubeadm version -o short)"`, "kubeadm upgrade node experimental-control-plane"
	}
	install := Join(P("On the node, install kubeadm.", h.installNote()), Sh(h.install("kubeadm")))
	if h.Role == choice.Worker {
		return Join(first, install, P("It rewrites the kubelet's file from the cluster's settings:"), Sh(prepare, node))
	}
	if h.Role == choice.ControlPlaneJoin {
		return Join(P("The first control plane node must have been upgraded."), install, P("Upgrade this node's part of the control plane:"), Sh(prepare, other))
	}
	return Join(install, P("Upgrade the control plane. On each control plane node after the first, run", Code(other), "instead."),
		Sh(prepare, `kubeadm upgrade apply "$(kubeadm version -o short)" --yes`+options))
}
