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
	"github.com/kgen-project/kgen/core/internal/desired"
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
	request.onlyChoices = true
	chosen := request.Chosen
	if from := request.Facts.From; from != 0 && from != request.Facts.Kubernetes {
		return nil, choice.Refuse("from kubernetes", "The node runs "+from.String()+", and apply and diff do not upgrade it.",
			"Give that release as kubernetes, or use kgen migrate.")
	}
	// The node as it is, without the choices that ask for a change.
	facts := request.Facts
	facts.Values = choice.Values{
		Kubernetes: facts.Kubernetes, RuntimeVersion: facts.RuntimeVersion, Cgroup: facts.Cgroup, Installer: guide.If(hasOwnKubelet(facts.Installer), facts.Installer),
	}
	present, err := node.Load(request.Sources, facts)
	if errors.Is(err, node.ErrNothingFound) && request.Root != nil {
		return applyToBlank(request)
	} else if err != nil {
		return nil, err
	}
	if err := present.RequireParsed(); err != nil {
		return nil, err
	}
	if isBlank(present) {
		return applyToBlank(request)
	}
	request.Facts.Kubernetes = present.Release
	if err := cmp.Or(refuse(request, present.Release), refuseOtherFiles(present, chosen.Installer), refuseOtherNode(chosen, present)); err != nil {
		return nil, err
	}
	m := start(request, present.Release)
	m.brokenBefore = map[*rules.Rule]bool{}
	for _, finding := range rules.Run(present) {
		m.brokenBefore[finding.Rule] = m.brokenBefore[finding.Rule] || finding.Severity == rules.Error
		if finding.Fatal && facts.Kubernetes == 0 && present.ReleaseShown.File == nil {
			return nil, choice.Refuse("kubernetes", "The files name no release, and do not suit "+present.Release.String()+", which kgen would assume.",
				"Give the release that kubelet --version prints.")
		}
	}
	m.run()
	return m.Migration, m.err
}

// isBlank reports whether a machine has no kubelet configuration, or only kgen's input for a kubeadm that has not run yet.
func isBlank(present *node.Node) bool {
	return len(present.Setups) == 0 && !present.HasUnreadKubeletFile() && !slices.ContainsFunc(present.Kubelets, func(k *node.Kubelet) bool {
		if k.Plan != nil {
			return !present.IsRoot || !strings.HasPrefix(k.Plan.Source.Text, render.Signature)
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
	case chosen.Runtime != "" && shown.Runtime != "" && chosen.Runtime != shown.Runtime:
		return choice.Refuse("runtime", "The node's kubelet uses "+shown.Runtime.Title()+", and a move to another runtime takes more than edits.",
			"Use kgen migrate, whose guide has the steps.")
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
		if file.Apply != render.WrittenByKubeadm && file.Path != "" {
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
	case strings.Contains(afterCommand(present.Text), afterCommand(file.Content)) || file.Apply == render.Merge && !file.Appends:
		return nil
	case canAppend(file, present):
		text = strings.TrimSuffix(present.Text, "\n") + "\n" + text
	default:
		return fmt.Errorf("%s exists with other content than these choices give; if kgen wrote it, run kgen undo first, or else move it away", name)
	}
	m.given.add(name, present)
	m.sources, m.current[name] = m.sources.Created(file.Path, text), &source.File{Name: name, Path: file.Path, Text: text}
	m.Created = append(m.Created, file)
	return m.err
}

// afterCommand returns a file without the header that names its command, of which several spellings give the same file.
func afterCommand(text string) string {
	if _, command, found := strings.Cut(text, "\n#   kgen generate "); found {
		_, text, _ = strings.Cut(command, "\n")
	}
	return text
}

// finishApply makes the repairs that the choices call for, and sees that those have undone none of them.
func (m *migrator) finishApply(before []rules.Finding) {
	repeat(func() bool { return m.repair(m.isBroughtByChoices) })
	made := len(m.hop.Changes)
	if m.reconcile(); len(m.hop.Changes) > made {
		m.cause = m.lastCause
		m.undeliverable(m.hop.Changes[len(m.hop.Changes)-1], "The node would not work with it, as kgen check would say.")
	}
	m.keepAcrossUpgrades()
	m.err = cmp.Or(m.err, m.refuseFatalChoices(before))
}

// isBroughtByChoices picks the repairs that apply makes: those of errors that the node did not have.
func (m *migrator) isBroughtByChoices(_ *node.Node, finding rules.Finding) bool {
	return finding.Severity == rules.Error && !m.brokenBefore[finding.Rule] || isAboutServing(finding) && m.counts("runtime")
}

// isAboutServing reports whether the runtime does not serve the kubelet as it must.
func isAboutServing(finding rules.Finding) bool {
	return finding.Rule.ID == rules.CRIDockerdExec || finding.Rule.ID == "containerd-cri-disabled"
}

// keepAcrossUpgrades puts the changes to a file that kubeadm writes into the patch that comes last.
func (m *migrator) keepAcrossUpgrades() {
	if m.sumUp(); m.hop.patch == nil || m.Root == nil || !m.To.HasKubeletPatches() {
		return
	}
	m.Node = m.node
	folder := m.host(m.To).PatchFolder()
	file, patch := path.Join(folder, catalog.PatchName), m.hop.patch
	entries, _ := fs.ReadDir(m.Root, path.Clean(folder)[1:])
	patched := map[int]any{}
	for _, entry := range entries {
		if name := path.Join(folder, entry.Name()); kubeadm.IsPatchName(entry.Name()) && m.open(name) != nil {
			file = max(file, name)
			doc, err := parse.As(tree.YAML, m.open(name).All())
			for i, want := range m.desired.Wants {
				if err == nil && doc.Root.Get(want.Keys...) != nil && m.counts(want.Cause) && want.Accepts == nil {
					patched[i] = doc.Root.Get(want.Keys...).Value()
				}
			}
		}
	}
	// A patch that says otherwise would undo a choice that the kubelet's file already has.
	for i, value := range patched {
		if want := m.desired.Wants[i]; edit.Inline(value) != edit.Inline(want.Value) {
			patch = desired.With(patch, want.Keys, want.Value).(map[string]any)
		}
	}
	if len(patch) == 0 {
		return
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

// besideEdits returns what a person must do for the edits of [Apply] to be safe, and to have their effect.
func (m *Migration) besideEdits(hop *Hop) (actions []Change) {
	add := func(isDue bool, summary, reason string) {
		if isDue {
			actions = append(actions, Change{Rule: ruleChoice, Summary: summary, Reason: reason})
		}
	}
	add(m.isBlank && m.Root != nil && len(m.Created) > 0, "Install Kubernetes, and start the kubelet",
		"These files are for a new node. Its guide comes from "+m.desired.Command+".")
	add(!m.isBlank && (hop.newDriver || m.host(m.To).ForgetPolicies(hop.changes) != ""), "Drain the node before the restart",
		"Its running containers do not carry over to another cgroup driver or resource policy.")
	add(hop.changes("failSwapOn") && m.Chosen.Swap.OnHost(), "See that the host has swap",
		"kgen does not turn it on. List it in /etc/fstab, unmask swap.target if that is masked, and run swapon -a.")
	add(hop.changes("clusterDNS") || hop.changes("clusterDomain"), "See that the cluster has this DNS address and domain",
		"They are the control plane's to decide. With others, new pods on this node cannot look names up.")
	return actions
}

// Commands returns what makes the edits of [Apply] take effect, as root on the node.
func (m *Migration) Commands() string {
	hop, host := m.Hops[0], m.host(m.To)
	isChanged := func(test func(File) bool) bool {
		return slices.ContainsFunc(m.Files, func(file File) bool { return file.Changed() && test(file) })
	}
	swap := guide.If(m.desired.Swap == choice.SwapOff && (m.isBlank || hop.changes("failSwapOn") || isChanged(func(file File) bool { return file.Path == catalog.FstabPath })),
		host.SwapOff())
	switch {
	case !isChanged(func(file File) bool { return !m.isKubeadms(file) }), m.Node.Setup != nil && !m.isOnNode():
		return ""
	case m.isBlank && m.Root == nil:
		return host.Restart(host.Services()...)
	case m.isBlank:
		return guide.Lines("modprobe -a "+strings.Join(m.desired.Modules, " "), "sysctl -p "+render.SysctlPath, swap, host.Restart(host.Services()...))
	}
	return guide.Lines(hop.kernelCommands, swap, host.ForgetPolicies(hop.changes), host.Restart(append(hop.restarts, host.KubeletService())...), guide.If(hop.newDriver, "reboot"))
}
