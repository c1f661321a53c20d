package guide

import (
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/render"
)

// forInstaller returns the frame of a guide in another tool's terms. where says where its commands run.
func (w writer) forInstaller(tool, where, caveat string, parts ...Part) Guide {
	rows := [][]string{{"File", "How it is applied"}}
	for _, file := range w.files {
		rows = append(rows, []string{Code(file.Name), Escape(file.Note)})
	}
	return Guide{
		Title: "Kubernetes " + w.Release.String() + " " + strings.ReplaceAll(string(w.Role), "-", " ") + " with " + w.runtimeName() + " and " + tool,
		Intro: Join(w.provenance(), caveat, Table(rows...), Bullets(
			tool+" writes the node's files, so an edit on the node does not last. Change them only through "+tool+".",
			where, "Set `NODE` to a Node's name. A **Verify** block fails if something is wrong.")),
		Parts: parts,
	}
}

func managed(p *plan.Plan, files []render.File) writer {
	w := writer{Host: HostOf(p), p: p, files: files}
	// The installer runs kubeadm, so its own changes are not the reader's concern.
	w.Kubeadm = false
	return w
}

// hops returns a step for each release after "from".
func (w writer) hops(owner *Owner, intro string, backup Step) Part {
	if !w.upgrades() {
		return Part{}
	}
	steps := []Step{backup}
	for _, r := range catalog.Between(w.p.From+1, w.Release) {
		notes := Bullets(w.At(r).Changes()...)
		step := owner.Upgrade(r)
		step.Do = Join(If(notes != "", "What changes:"), notes, step.Do)
		steps = append(steps, step)
	}
	return Part{
		Title: "Upgrade from " + w.p.From.String(), Steps: steps,
		Intro: "Kubernetes moves one minor at a time. The bundle is for " + w.Release.String() + " alone, so it waits for the part after this one. " + intro,
	}
}

// settingsArrived reads a kubelet's own view of its settings.
func (w writer) settingsArrived() Step {
	const dump = `kubectl get --raw "/api/v1/nodes/${NODE:?}/proxy/configz" >configz.json`
	return Step{
		Title: "See that the settings arrived",
		Do: Join("The kubelet shows what it runs with. Compare that with "+Code(render.KubeletConfigName)+". "+WithKubectl,
			Sh(dump, "kgen explain --kubernetes "+w.Release.String()+" configz.json"),
			If(w.p.Resources != nil, "`kubectl describe node` should show about the Allocatable that the test of the node's size gave.")),
		Verify: Sh(NodeReady(), `grep -F '"cgroupDriver":"`+string(w.p.CgroupDriver)+`"' configz.json`, "kgen check --kubernetes "+w.Release.String()+" configz.json"),
		Back:   NothingToUndo,
	}
}

// swapCheck is for hosts that keep their swap. Otherwise the installer turns it off.
func (w writer) swapCheck() Step {
	if !w.Swap.OnHost() {
		return Step{}
	}
	return w.checkSwap()
}
