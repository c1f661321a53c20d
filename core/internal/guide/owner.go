package guide

import (
	"cmp"
	"slices"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/render"
)

// An Owner is a tool or a service that writes a node's files, so that edits on the node do not last and only it may upgrade the node.
type Owner struct {
	Name string
	// Undoes says what happens to an edit, and Source where the edit belongs.
	Undoes, Source string
	// ReplacesNodes is true if a node is never upgraded, and RunsControlPlane if the cluster's users cannot reach etcd.
	ReplacesNodes, RunsControlPlane bool
	// How says how it takes its nodes to a release.
	How func(h Host, release string) Blocks
	// SkipsMinors is true if it makes a new cluster, so that no release in between is needed.
	SkipsMinors bool
	// GoBack says how an upgrade is undone, if not with the etcd backup, and Backup how to prepare for that.
	GoBack string
	Backup Blocks
	// TakeEffect says how an edit to its own files reaches the nodes, unless a restart of the kubelet's service does that.
	TakeEffect string
}

// Provider returns the owner for a service that builds its nodes from images.
func Provider(name, group, source string) *Owner {
	return &Owner{
		Name: name, Undoes: "builds each node from an image", Source: source, ReplacesNodes: true, RunsControlPlane: true,
		How: func(_ Host, release string) Blocks {
			return P("Have", name, "upgrade the control plane to", release, "first. Then replace the node's image: update its", group,
				"to an image for", release+", or make a new", group, "and drain the old one.",
				"The image brings the kubelet and the runtime, and whatever lives only on the old node's disk is lost.")
		},
	}
}

// Upgrade returns the step that takes the owner's nodes to the host's release.
func (o *Owner) Upgrade(h Host) Step { return o.upgrade(h, h.Kubernetes.String()) }

// BackUp returns the step that comes before the first upgrade, if any.
func (o *Owner) BackUp(h Host) Step {
	if o.Backup != nil {
		return Step{Title: "Back up the cluster", Do: o.Backup}
	}
	return If(!o.RunsControlPlane && o.GoBack == "", h.BackUpEtcd())
}

func (o *Owner) upgrade(h Host, minor string) Step {
	r := h.Kubernetes
	step := Step{
		Title:    "Upgrade to " + r.String(),
		Do:       o.How(h, cmp.Or(If(minor == r.String(), minor), "the new release")),
		Verify:   Test(`test "$(kubectl get nodes --no-headers | grep -cvF "v` + minor + `.")" = 0`),
		Rollback: P(cmp.Or(o.GoBack, "a control plane goes back only with the etcd backup.")),
	}
	if o.RunsControlPlane {
		step.Title = "Replace the node with one of " + r.String()
		step.Rollback = P("a node may be one minor behind its control plane, so go back to nodes from the old image.")
	}
	return step
}

// ForOwner returns the guide for a tool that writes the node's files itself. where says where its commands run.
// The upgrades, if any, come after the first part and its backup.
func (b Bundle) ForOwner(owner *Owner, where string, caveat Blocks, test, backup Step, apply Part) Guide {
	rows := [][]string{{"File", "How it is applied"}}
	for _, file := range b.Files {
		rows = append(rows, []string{Code(file.Name), Escape(file.Note)})
	}
	var hops []Hop
	for _, r := range If(!b.isNew() && !owner.SkipsMinors, catalog.Between(b.From+1, b.Kubernetes)) {
		hops = append(hops, Hop{Host: b.At(r), Owner: owner, Notes: b.At(r).whatChanges()})
	}
	apply.Steps = slices.Concat(apply.Steps, []Step{b.settingsArrived()}, b.Tasks(desired.InCluster, WithKubectl))
	return Guide{
		Title: b.describe(owner.Name),
		Intro: Join(b.provenance(), caveat, Table(rows...), Bullets(
			cmp.Or(If(b.Installer.HostsKubelet(), owner.Name+" "+owner.Undoes+", so an edit to those does not last."),
				owner.Name+" writes the node's files, so an edit on the node does not last. Change them only through "+owner.Name+"."),
			where, "Set `NODE` to a Node's name. A **Verify** block fails if something is wrong.",
			If(hops != nil, OneMinorAtATime+" The files are for "+b.Kubernetes.String()+" only, so they come last."))),
		Parts: slices.Concat([]Part{{Title: "Prepare", Steps: []Step{test, If(hops != nil, backup)}}}, Upgrades(hops), []Part{apply}),
	}
}

// settingsArrived reads a kubelet's own view of its settings.
func (b Bundle) settingsArrived() Step {
	return Step{
		Title: "See that the settings arrived",
		Do: Join(P("The kubelet shows what it runs with. Compare that with", Code(render.KubeletConfigName)+".", WithKubectl),
			Sh(`kubectl get --raw "/api/v1/nodes/${NODE:?}/proxy/configz" >configz.json`, "kgen explain --kubernetes "+b.Kubernetes.String()+" configz.json")),
		Verify: Test(nodeReady, `grep -F '"cgroupDriver":"`+string(b.CgroupDriver)+`"' configz.json`, "kgen check --kubernetes "+b.Kubernetes.String()+" configz.json"),
	}
}
