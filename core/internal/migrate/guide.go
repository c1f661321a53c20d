package migrate

import (
	"path"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/rules"
	"github.com/kgen-project/kgen/core/internal/source"
)

// Guide returns the steps that take this node through the migration, in a safe order.
func (m *Migration) Guide() guide.Guide {
	g := guide.Guide{Title: "Migrate this node from " + m.From.String() + " to " + m.To.String(), Intro: m.intro()}
	if m.From == m.To {
		g.Title = "Repair this node's files for " + m.To.String()
	}
	g.Parts = append(g.Parts, m.decisions(), m.effects(), m.preparation())
	for index, hop := range m.Hops {
		w := hopWriter{Migration: m, hop: hop, Host: m.host(hop.Release), owner: m.owner(), today: index == 0}
		g.Parts = append(g.Parts, w.part())
	}
	g.Parts = append(g.Parts, m.optional())
	return g
}

func (m *Migration) host(release catalog.Release) guide.Host {
	facts := m.Node.Facts
	role, _ := m.role()
	host := guide.Host{
		Release: release, Init: facts.Init, Runtime: facts.Runtime, Role: role, Swap: facts.Swap, Cgroup: facts.Cgroup,
		Kubeadm: facts.Installer != "" && facts.Installer != choice.Manual,
	}
	if binary := m.Node.Service.Binary; path.IsAbs(binary) {
		host.BinDir, _ = path.Split(binary)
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

func changeText(change Change) string {
	return guide.Sentences(place(change.File, change.Line), prose(change.Summary+"."), prose(change.Reason))
}

func findingText(finding rules.Finding) string {
	return guide.Sentences(place(finding.At.Name(), finding.At.Line()), prose(finding.At.Mask(finding.Message)), prose(finding.At.Mask(finding.Fix)))
}

func (m *Migration) preparation() guide.Part {
	if len(m.Hops) == 1 {
		return guide.Part{}
	}
	part, owner := guide.Part{Title: "Prepare"}, m.owner()
	if owner == nil {
		part.Steps = append(part.Steps, m.host(m.To).PrepareInstaller())
	}
	// An owner upgrades the whole cluster in one step, whichever node's files these are.
	if host := m.host(m.From); host.Role != choice.Worker || owner != nil && !owner.RunsControlPlane {
		host.Kubeadm = host.Kubeadm && owner != &guide.Kubespray // Its etcd need not be a pod.
		part.Steps = append(part.Steps, host.BackUpEtcd())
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
