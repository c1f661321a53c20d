package migrate

import (
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/rules"
	"github.com/kgen-project/kgen/core/internal/source"
)

// Guide returns the steps that take this node through the migration, in a safe order.
func (m *Migration) Guide() guide.Guide {
	g := guide.Guide{Title: "Migrate this node from " + m.From.String() + " to " + m.To.String(), Intro: m.intro()}
	if m.From == m.To {
		g.Title = "Repair this node's files for " + m.To.String()
	}
	g.Parts = append(g.Parts, m.decisions(), m.preparation())
	for index, hop := range m.Hops {
		w := hopWriter{Migration: m, hop: hop, Host: m.host(hop.Release), today: index == 0}
		g.Parts = append(g.Parts, w.part())
	}
	g.Parts = append(g.Parts, m.optional())
	return g
}

func (m *Migration) host(release catalog.Release) guide.Host {
	facts := m.Node.Facts
	host := guide.Host{
		Release: release, Init: facts.Init, Runtime: facts.Runtime, Role: m.role(), Swap: facts.Swap, Cgroup: facts.Cgroup,
		Kubeadm: facts.Installer != "" && facts.Installer != choice.Manual,
	}
	for _, hop := range m.Hops {
		if hop.Switch != nil && release < hop.Release {
			host.Runtime = choice.Docker
		}
	}
	for _, file := range m.Node.Kubeadm {
		for _, doc := range file.Docs {
			if folder := doc.PatchDir().Text(); strings.HasPrefix(folder, "/") {
				host.PatchesDir = folder
			}
		}
	}
	return host
}

// role returns the node's part in the cluster, or "" if the files do not show it.
func (m *Migration) role() choice.Role {
	if m.Facts.Role != "" {
		return m.Facts.Role
	}
	if m.Root != nil {
		if _, err := fs.Stat(m.Root, "etc/kubernetes/manifests/kube-apiserver.yaml"); err == nil {
			return choice.ControlPlane
		}
	}
	switch {
	case slices.ContainsFunc(m.Node.Kubeadm, (*kubeadm.File).Initializes):
		return choice.ControlPlane
	case m.Facts.Live && m.Node.Facts.Installer == choice.Kubeadm:
		return choice.Worker
	}
	return ""
}

func (m *Migration) intro() string {
	changes, files := len(m.Changes()), 0
	for _, file := range m.Files {
		if file.Changed() {
			files++
		}
	}
	summary := fmt.Sprintf("kgen read %s. It has %s for %s.", count(len(m.Node.Files), "file"), count(changes, "change"), count(files, "file"))
	if changes == 0 {
		summary = "The files that kgen read need no change for " + m.To.String() + "."
	}
	return guide.Join(summary,
		guide.If(changes > 0 && len(m.Hops) > 1, "**The migrated files are for "+m.To.String()+": do not put them under an older kubelet.** "+
			"Each part below lists the edits that belong to its release, and has the command that makes just those."),
		m.overwriteWarning(),
		guide.If(len(m.Hops) > 1 && m.role() == "", "The files do not show whether this is a control-plane node, so the steps are for one. For a worker's, add `--role worker`."),
		guide.If(changes > 0 || len(m.Hops) > 1, "Run the commands as root on the node, unless a step says otherwise. Set `NODE` to the Node's name wherever you run `kubectl`. "+
			"Do one node at a time"+guide.If(len(m.Hops) > 1, ", the control plane first, and finish each minor on every node before the next")+
			". Line numbers are those of the files as they were read."))
}

// overwriteWarning names the installer that would undo edits on the node.
func (m *Migration) overwriteWarning() string {
	switch m.Node.Facts.Installer {
	case choice.Kubespray:
		return "**Kubespray writes these files anew on every run.** Make the same changes in its inventory, and upgrade with its `upgrade-cluster.yml`, or they will be overwritten."
	case choice.ClusterAPI:
		return "**Cluster API replaces machines from their templates.** Make the same changes in the KubeadmConfigTemplate or KubeadmControlPlane, and upgrade by changing its version, or they will be overwritten."
	}
	return ""
}

func count(n int, noun string) string { return strconv.Itoa(n) + " " + noun + guide.If(n != 1, "s") }

func place(file string, line int) string {
	return guide.If(file != "", guide.Code(file+guide.If(line > 0, ":"+strconv.Itoa(line))))
}

// prose returns a sentence as Markdown, with flags and words that Markdown would act on as code.
func prose(text string) string {
	words := strings.Fields(source.Mask(text))
	for i, word := range words {
		if bare := strings.TrimRight(word, ".,:;"); strings.HasPrefix(bare, "--") || guide.Escape(bare) != bare {
			words[i] = guide.Code(bare) + word[len(bare):]
		}
	}
	return strings.Join(words, " ")
}

func findingText(finding rules.Finding) string {
	return guide.Sentences(place(finding.At.Name(), finding.At.Line()), prose(finding.Message), prose(finding.Fix))
}

// decisions lists the errors that kgen would have had to guess at.
func (m *Migration) decisions() guide.Part {
	part := guide.Part{Title: "Decide these first", Intro: "These errors are left, since only you know what was meant. Their lines are those of the migrated files."}
	for _, finding := range m.Findings {
		if finding.Severity == rules.Error {
			part.Steps = append(part.Steps, guide.Step{
				Title: prose(finding.Rule.Title),
				Do: guide.Join(guide.Sentences(place(finding.At.Name(), finding.At.Line()), prose(finding.Message)),
					"Your options: "+prose(finding.Fix), guide.Code("kgen rules "+finding.Rule.ID)+" says more."),
			})
		}
	}
	return part
}

func (m *Migration) preparation() guide.Part {
	if len(m.Hops) == 1 {
		return guide.Part{}
	}
	part := guide.Part{Title: "Prepare", Steps: []guide.Step{m.host(m.To).PrepareInstaller()}}
	if m.role() != choice.Worker {
		part.Steps = append(part.Steps, m.host(m.From).BackUpEtcd())
	}
	return part
}

// optional lists the warnings that are left, with the way to apply those that have a fix.
func (m *Migration) optional() guide.Part {
	var items []string
	for _, finding := range m.Findings {
		if finding.Severity == rules.Warning {
			items = append(items, guide.Sentences(findingText(finding), guide.If(IsOptional(finding), guide.Code("--fix "+finding.Rule.ID)+" does this; it changes how the node behaves.")))
		}
	}
	return guide.Part{Title: "Afterwards", Steps: []guide.Step{{Title: guide.If(items != nil, "Consider the warnings that are left"), Do: guide.Bullets(items...)}}}
}
