package migrate

import (
	"path"
	"slices"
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
	if m.Node.Setup != nil {
		g.Parts = slices.Concat([]guide.Part{m.decisions(), m.effects()}, m.partsForSetup(), []guide.Part{m.optional()})
		return g
	}
	var hops []guide.Hop
	for _, hop := range m.Hops[1:] {
		hops = append(hops, m.writerOf(hop).upgrade())
	}
	g.Parts = slices.Concat([]guide.Part{m.decisions(), m.effects(), m.preparation(), m.writerOf(m.Hops[0]).today()}, guide.Upgrades(hops), []guide.Part{m.optional()})
	return g
}

func (m *Migration) host(release catalog.Release) guide.Host {
	host := guide.Host{Values: m.Node.Facts.Values}.At(release)
	host.From, host.Kubeadm = m.From, host.Installer.RunsKubeadm()
	host.Role, _ = m.role()
	host.RuntimeVersion = guide.If(release == m.To, host.RuntimeVersion)
	if binary := m.Node.Service.Binary; path.IsAbs(binary) {
		host.BinDir, _ = path.Split(binary)
	}
	if k := runningOn(m.Node); k != nil {
		host.RootDir = k.RootDir()
	}
	for _, hop := range m.Hops {
		if hop.runtimeSwitch != nil && release < hop.Release {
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

// prose returns a sentence as a guide's text, with flags and words that look like markup as code.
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

func (m *Migration) preparation() guide.Part {
	owner, host := m.owner(), m.host(m.From)
	// An owner upgrades the whole cluster in one step, whichever node's files these are. Kubespray's etcd need not be a pod.
	needsBackup := host.Role != choice.Worker || owner != nil && !owner.RunsControlPlane
	host.Kubeadm = host.Kubeadm && host.Installer != choice.Kubespray
	return guide.If(len(m.Hops) > 1, guide.Part{
		Title: "Prepare", Steps: []guide.Step{guide.If(owner == nil, m.host(m.To).PrepareInstaller()), guide.If(needsBackup, host.BackUpEtcd())},
	})
}

// optional lists the warnings that are left, with the way to apply those that have a fix.
func (m *Migration) optional() guide.Part {
	var items []string
	for _, finding := range m.Findings {
		if finding.Severity == rules.Warning {
			items = append(items, guide.Sentences(place(finding.At.Name(), finding.At.Line()), prose(finding.Message), prose(finding.Fix),
				guide.If(isOptional(finding), guide.Code("--fix "+finding.Rule.ID)+" does this; it changes how the node behaves.")))
		}
	}
	return guide.Part{Title: "Afterwards", Steps: []guide.Step{{Title: guide.If(items != nil, "Consider the warnings that are left"), Do: guide.Bullets(items...)}}}
}
