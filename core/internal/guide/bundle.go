package guide

import (
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/render"
)

// A writer makes the guide of one generated bundle.
type writer struct {
	Host
	p      *plan.Plan
	files  []render.File
	routes plan.Routes
}

// HostOf returns the host that a plan describes.
func HostOf(p *plan.Plan) Host {
	return Host{
		Release: p.Kubernetes, Init: p.Init, Runtime: p.Runtime, Role: p.Role,
		Swap: p.Swap, Cgroup: p.Cgroup, Kubeadm: p.Installer != choice.Manual,
	}
}

// File returns the guide as a bundle's file.
func (g Guide) File() render.File {
	return render.File{Name: Name, Content: g.Markdown(), Note: "The steps that apply these files, each with a test and a way back."}
}

// ForBundle returns the guide to the files of a node that is installed with kubeadm or by hand.
func ForBundle(p *plan.Plan, files []render.File) Guide {
	w := writer{Host: HostOf(p), p: p, files: files}
	if w.Kubeadm {
		w.routes = p.KubeadmRoutes()
	}
	parts := []Part{w.checks(), w.newNode(), w.driverWays(), w.existingNode()}
	if w.upgrades() {
		parts = []Part{w.checks(), w.upgrade(), w.driverWays(), w.existingNode(), w.newNode()}
	}
	return Guide{
		Title: "Kubernetes " + p.Kubernetes.String() + " " + strings.ReplaceAll(string(p.Role), "-", " ") + " with " + w.runtimeName() + " and " + w.initName(),
		Intro: w.intro(), Parts: parts,
	}
}

func (w writer) upgrades() bool { return w.p.From != 0 && w.p.From < w.Release }

func (w writer) runtimeName() string {
	switch {
	case w.Runtime == choice.CRIO:
		return "CRI-O"
	case w.p.UsesCRIDockerd():
		return "Docker (cri-dockerd)"
	case w.Runtime == choice.Docker:
		return "Docker"
	}
	return "containerd"
}

func (w writer) initName() string {
	if w.openRC() {
		return "OpenRC"
	}
	return "systemd"
}

func (w writer) provenance() string {
	return Join(
		"This command wrote the guide and its files:", Fence("text", w.p.Given.Command()),
		If(!w.Release.Verified(), "> No real "+w.Release.String()+" kubelet has checked these files. What kgen knows of this release was read in its source."))
}

func (w writer) intro() string {
	rows := [][]string{{"File", "On the node", "How it is applied"}}
	for _, file := range w.files {
		if file.Path != "" {
			rows = append(rows, []string{Code(file.Name), Code(file.Path), Escape(file.Note)})
		}
	}
	route := "Test the node first. Then follow **Set up a new node**, or, for a node that is already in a cluster, the parts after it."
	if w.upgrades() {
		route = "Test the node first, upgrade it from " + w.p.From.String() + " one minor at a time, and only then move it onto these settings. **Set up a new node** is for machines that you add later."
	}
	return Join(
		w.provenance(),
		Table(rows...),
		route,
		Bullets(
			"Run commands as root on the node, in the folder that holds these files, unless a step names another machine.",
			"Set `NODE` to the Node's name wherever you run `kubectl`. It is usually the host name, in lower case.",
			"A **Verify** block ends by printing `ok` if all is well. Give a service a minute before you believe a failure.",
			"No step replaces a file that the node has. One that edits a file first keeps a copy beside it, such as `config.yaml"+BackupSuffix+"`."))
}

func (w writer) upgrade() Part {
	var steps []Step
	// The control plane, which goes first, has the backup in its own guide.
	if w.Role != choice.Worker {
		steps = append(steps, w.At(w.p.From).BackUpEtcd())
	}
	steps = append(steps, w.PrepareInstaller())
	for _, r := range catalog.Between(w.p.From+1, w.Release) {
		steps = append(steps, w.hop(r)...)
	}
	return Part{
		Title: "Upgrade from " + w.p.From.String(),
		Intro: "Kubernetes moves one minor at a time: the control plane first, then each worker. Finish a minor on every node before you start the next. " +
			"The kubelet's and kubeadm's files in this bundle are for " + w.Release.String() + " alone, so they wait for the part after this one. " +
			"Before each upgrade, `kgen check --root / --kubernetes` with the next minor lists the feature gates and other settings of your own that it would refuse.",
		Steps: steps,
	}
}
