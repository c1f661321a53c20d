package guide

import (
	"slices"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/render"
)

// hops returns the upgrades of a node whose files kgen has not seen, with only what touches the choices.
func (b Bundle) hops() []Hop {
	var hops []Hop
	for _, r := range catalog.Between(b.From+1, b.Kubernetes) {
		hop, old, name := Hop{Host: b.At(r)}, b.At(r-1), r.String()
		hop.RuntimeVersion = If(r == b.Kubernetes, b.RuntimeVersion)
		hop.Before = []Step{hop.LeaveUnservedAPIs()}
		if r.Gains(catalog.Release.KubeadmInitDefaultsToSystemd) || r-1 == b.From && r.Gains(catalog.Release.KubeadmDefaultsToSystemd) {
			hop.Before = append(hop.Before, old.PinDriver(""))
		}
		if r.Loses(catalog.Release.HasDockershim) {
			hop.Before = append(hop.Before, b.leaveDockershim(hop.Host)...)
		}
		var needed string
		switch {
		case r.Gains(catalog.Release.RefusesCgroupV1) && b.Cgroup == choice.CgroupV1:
			needed = "failCgroupV1: false\n"
		case r.Gains(catalog.Release.RefusesCgroupV1):
			hop.Before = append(hop.Before, old.SwitchToCgroupV2())
		case r.Gains(catalog.Release.BreaksCRIDockerdExec) && b.Runtime == choice.Docker:
			needed = "featureGates:\n  " + catalog.WebSocketsGate + ": false\n"
		case r.Gains(catalog.Release.LocksWebSocketsGate) && b.Runtime == choice.Docker:
			needed = "featureGates:\n  " + catalog.WebSocketsGate + ": true\n"
		}
		removed := hop.removedFlags()
		hop.Notes = Join(hop.whatChanges(),
			If(removed != nil, Join(P("First test that you have given the kubelet none of those flags:"), Sh(TestFlags(removed)))))
		if removed != nil && b.Kubeadm {
			hop.Edits = All(b.Keep(name, catalog.KubeadmFlagsPath), ChangeFlags(removed))
		}
		if needed != "" {
			hop.Edits, hop.After = Lines(hop.Edits, b.MergeIntoKubelet(name, needed)), []Step{If(b.Kubeadm, hop.KeepSettings(needed))}
		}
		hop.Undo = If(hop.Edits != "", b.Restore(name))
		hops = append(hops, hop)
	}
	return hops
}

// leaveDockershim moves a node to the chosen runtime, before the upgrade to the first release without dockershim.
func (b Bundle) leaveDockershim(next Host) []Step {
	const name = "cri"
	old := next.At(next.Kubernetes - 1)
	driver := "cgroupDriver: " + string(b.CgroupDriver) + "\n"
	dropped := []string{"network-plugin", "container-runtime", "container-runtime-endpoint", "cgroup-driver"}
	added := []desired.Flag{{Name: "container-runtime", Value: "remote"}, {Name: "container-runtime-endpoint", Value: b.Node.Endpoint}}
	flags := Join(P("Point the kubelet at the new socket:"), Sh(All(b.Keep(name, catalog.KubeadmFlagsPath), ChangeFlags(dropped, added...))))
	if !b.Kubeadm {
		flags = P("In the kubelet's service, take out `--network-plugin` and `--cgroup-driver`, and add", Code(render.JoinFlags(added, " "))+". `kgen migrate` can do that for you.")
	}
	migrate := "kgen migrate --root / --from " + old.Kubernetes.String() + " --kubernetes " + next.Kubernetes.String() + " --runtime " + string(b.Runtime) + " -o guide"
	steps := next.LeaveDocker(Move{
		From: old.Kubernetes, Endpoint: b.Node.Endpoint, OldEndpoint: catalog.DockershimSocket, Undo: b.Restore(name),
		Edits: Join(P("Install the runtime's settings.", If(b.Runtime != choice.Docker, "Docker's mirrors, proxy and certificates do not carry over."),
			"To keep what the node has, or if this stops at a file, follow the guide of", Code(migrate), "for this move: `kgen apply` is for the last release only."),
			Sh(b.Put(name, render.RuntimeFiles(b.Node)...)), flags, P("Give it the runtime's cgroup driver:"), Sh(b.MergeIntoKubelet(name, driver))),
	})
	steps[0].Do = Join(P("The kubelet cannot talk to Docker by itself from", next.Kubernetes.String()+".",
		"**Skip to the upgrade** unless `kubectl get nodes -o wide` shows `docker://` for this node, and its kubelet has no `--container-runtime=remote`."), steps[0].Do)
	steps = slices.Insert(steps, 1, b.lookAhead(render.RuntimeFiles(b.Node), If(b.Kubeadm, dropped)))
	return append(steps, old.ChangeCluster("Write the new runtime's driver into the cluster's settings",
		"Every node takes that driver at its next upgrade, so move them all before you go on.", name+"-driver", driver))
}
