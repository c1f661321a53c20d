package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/parse"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/render"
	"github.com/kgen-project/kgen/core/internal/rules"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// Apply brings a node's files to the choices, and changes nothing else. Its error is a *choice.Error, or one from reading the node.
func Apply(request Request) (*Migration, error) {
	request.OnlyChoices = true
	chosen := request.Chosen
	if from := request.Facts.From; from != 0 && from != request.Facts.Kubernetes {
		return nil, choice.Refuse("from kubernetes", "The node runs "+from.String()+", and apply and diff do not upgrade it.",
			"Give that release as kubernetes, or use kgen migrate.")
	}
	// The node as it is, without the choices that ask for a change.
	facts := request.Facts
	facts.Values = choice.Values{Kubernetes: facts.Kubernetes, RuntimeVersion: facts.RuntimeVersion, Cgroup: facts.Cgroup}
	present, err := node.Load(request.Sources, facts)
	if errors.Is(err, node.ErrNothingFound) && request.Root != nil {
		return applyToBlank(request)
	} else if err != nil {
		return nil, err
	}
	for _, fault := range present.Faults {
		if fault.Kind == node.BadSyntax || fault.Kind == node.PastLimit {
			return nil, fmt.Errorf("%s:%d: %s, so its settings are unknown; kgen check says more", fault.At.Name(), fault.At.Line(), fault.Cause)
		}
	}
	if isBlank(request, present) {
		return applyToBlank(request)
	}
	request.Facts.Kubernetes = present.Release
	if err := cmp.Or(refuse(request, present.Release), refuseOtherNode(chosen, present)); err != nil {
		return nil, err
	}
	m := start(request, present.Release)
	m.hasNewRuntime = chosen.Runtime != "" && present.Facts.Runtime != "" && chosen.Runtime != present.Facts.Runtime && m.leavesAt == 0
	m.brokenBefore = map[*rules.Rule]bool{}
	for _, finding := range rules.Run(present) {
		m.brokenBefore[finding.Rule] = m.brokenBefore[finding.Rule] || finding.Severity == rules.Error
	}
	m.run()
	return m.Migration, m.err
}

// isBlank reports whether a machine has no kubelet configuration, or only what these very choices put there for kubeadm.
func isBlank(request Request, present *node.Node) bool {
	header := "\n#   " + plan.Table().Command(request.valuesForBlank()) + "\n"
	return !present.HasUnreadKubeletFile() && !slices.ContainsFunc(present.Kubelets, func(k *node.Kubelet) bool {
		if k.Plan != nil {
			return !strings.Contains(k.Plan.Source.Text, header)
		}
		return k.Inputs.Config != nil || k.FlagsOnly() && len(k.Args) > 0
	})
}

// valuesForBlank returns the choices, with what the host has shown of itself that decides which files suit it.
func (r Request) valuesForBlank() choice.Values {
	values := r.Chosen
	values.Kubernetes, values.Init, values.Cgroup = r.Facts.Kubernetes, r.Facts.Init, r.Facts.Cgroup
	return values
}

// refuseOtherNode refuses a choice that no edit can make true.
func refuseOtherNode(chosen choice.Values, present *node.Node) error {
	shown := present.Facts
	switch {
	case chosen.Init != "" && shown.Init != "" && chosen.Init != shown.Init:
		return choice.Refuse("init", "The node's kubelet runs under "+shown.Init.Title()+", and kgen cannot change a node's init system.", "Leave init out.")
	case chosen.Installer != "" && shown.Installer != "" && chosen.Installer != shown.Installer && (shown.Installer != choice.Kubeadm || chosen.Installer == choice.Manual):
		return choice.Refuse("installer", "The node was set up with "+string(shown.Installer)+", and kgen cannot change a node's installer.", "Leave installer out.")
	}
	return nil
}

// applyToBlank writes the files that generate would, and merges into those that the machine has.
func applyToBlank(request Request) (*Migration, error) {
	d, err := plan.New(request.valuesForBlank())
	if err != nil {
		return nil, err
	}
	target := plan.TargetOf(d.Installer)
	if target.Owner != nil {
		return nil, choice.Refuse("installer", target.Owner.Name+" writes a new node's files itself.", "Use kgen generate, and follow its guide.")
	}
	files, err := target.Files(d)
	if err != nil {
		return nil, err
	}
	request.Facts.Values, request.Facts.SwapFromHost = d.Values, false
	if err := refuse(request, d.Kubernetes); err != nil {
		return nil, err
	}
	m := start(request, d.Kubernetes)
	m.desired, m.isBlank, m.current = d, true, map[string]*source.File{}
	// Among loose files there is only a runtime's to merge into.
	for _, file := range guide.If(request.Root != nil, files) {
		if file.Apply != render.WrittenByKubeadm {
			m.err = cmp.Or(m.err, m.addToBlank(file))
		}
	}
	if m.err == nil {
		m.run()
	}
	return m.Migration, m.err
}

// addToBlank puts a file in place before the node is first read, since a machine without any is no node yet.
func (m *migrator) addToBlank(file render.File) error {
	name, text, present := m.nameOf(file.Path), file.Content, m.open(file.Path)
	switch {
	case present == nil || strings.TrimSpace(present.Text) == "":
	case file.Name == render.OpenRCConfName && !strings.Contains(present.Text, "start_pre"):
		text = strings.TrimSuffix(present.Text, "\n") + "\n" + text
	case strings.Contains(present.Text, file.Content) || file.Apply == render.Merge && file.Name != render.OpenRCConfName:
		return nil
	default:
		return fmt.Errorf("%s exists with other content than these choices give; merge the two by hand, or move it away", name)
	}
	m.given.add(name, present)
	m.sources, m.current[name] = m.sources.Created(file.Path, text), &source.File{Name: name, Path: file.Path, Text: text}
	m.Created = append(m.Created, file)
	return m.err
}

// isBroughtByChoices picks the repairs that apply makes: those of errors that the node did not have.
func (m *migrator) isBroughtByChoices(_ *node.Node, finding rules.Finding) bool {
	return finding.Severity == rules.Error && !m.brokenBefore[finding.Rule] || finding.Rule.ID == rules.CRIDockerdExec && m.counts("runtime")
}

// keepAcrossUpgrades puts the changes to a file that kubeadm writes into the patch that comes last.
func (m *migrator) keepAcrossUpgrades() {
	if m.sumUp(); len(m.hop.Patch) == 0 || m.Root == nil || !m.To.HasKubeletPatches() {
		return
	}
	m.Node = m.node
	folder := cmp.Or(m.host(m.To).PatchesDir, catalog.PatchesDir)
	file, patch := path.Join(folder, catalog.PatchName), m.hop.Patch
	entries, _ := fs.ReadDir(m.Root, path.Clean(folder)[1:])
	for _, entry := range entries {
		if kubeadm.IsPatchName(entry.Name()) {
			file = max(file, path.Join(folder, entry.Name()))
		}
	}
	ops := []edit.Op{edit.CreateFile(file, render.ShortHeader+edit.Render(kubelet.Header())+edit.Render(patch))}
	if present := m.open(file); present != nil {
		doc, err := parse.As(tree.YAML, present.All())
		if err != nil || doc.Root.Kind != tree.Map {
			return // The action that asks for a patch stays.
		}
		ops = setLeaves(doc, nil, patch)
	}
	m.isPatched = m.apply(Change{Rule: ruleKeep, Summary: "Keep the changes in " + file, Reason: "kubeadm upgrade writes the kubelet's file again."}, ops...)
}

func setLeaves(doc *tree.Doc, keys []string, entries map[string]any) (ops []edit.Op) {
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		path := append(slices.Clip(keys), key)
		if inner, _ := entries[key].(map[string]any); len(inner) > 0 {
			ops = append(ops, setLeaves(doc, path, inner)...)
		} else {
			ops = append(ops, edit.Set(doc, entries[key], path...))
		}
	}
	return ops
}

// Commands returns what makes the edits of [Apply] take effect, as root on the node.
func (m *Migration) Commands() string {
	hop, host := m.Hops[0], m.host(m.To)
	isChanged := func(test func(File) bool) bool {
		return slices.ContainsFunc(m.Files, func(file File) bool { return file.Changed() && test(file) })
	}
	swap := guide.If(m.desired.Swap == choice.SwapOff && (m.isBlank || hop.changes("failSwapOn") || isChanged(func(file File) bool { return file.Path == "/etc/fstab" })),
		host.SwapOff())
	services := append(slices.Clone(hop.Restarts), "kubelet")
	switch {
	case !isChanged(func(file File) bool { return !m.isKubeadms(file) }):
		return ""
	case m.isBlank && m.Root == nil:
		return host.Restart(host.Services()...)
	case m.isBlank:
		return guide.Lines("modprobe -a "+strings.Join(m.desired.Modules, " "), "sysctl -p "+render.SysctlPath, swap, host.Restart(host.Services()...))
	case hop.Switch != nil || m.hasNewRuntime || m.desired.ReservedCgroup != "":
		services = append(host.Services(), "kubelet")
	}
	return guide.Lines(hop.KernelCommands, swap, host.ForgetPolicies(hop.changes), host.Restart(services...), guide.If(hop.NewDriver, "reboot"))
}
