package migrate

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/quote"
	"github.com/kgen-project/kgen/core/internal/source"
)

// A hopWriter writes the part for one release.
type hopWriter struct {
	*Migration
	guide.Host
	hop *Hop
	// owner is nil for a node that a person upgrades.
	owner *guide.Owner
	// today is true for the release that the node already runs.
	today bool
}

func (w hopWriter) part() guide.Part {
	release := w.hop.Release
	if w.today {
		return guide.Part{
			Title: "Today, on " + release.String(),
			Steps: slices.Concat([]guide.Step{w.review()}, w.prepareHost(), w.leaveDocker(), w.applyInPlace(), []guide.Step{w.keepEdits(), w.tellOwner()}),
		}
	}
	title := "From " + (release - 1).String() + " to " + release.String()
	if w.owner != nil {
		return guide.Part{Title: title, Steps: w.upgradeByOwner()}
	}
	last := []guide.Step{w.upgrade(), w.keepEdits()}
	if w.hop.Switch != nil {
		// These edits are made before the upgrade, which would undo them.
		old := w
		old.Host = w.At(release - 1)
		last = []guide.Step{old.keepEdits(), w.upgrade()}
	}
	return guide.Part{
		Title: title,
		Steps: slices.Concat([]guide.Step{w.review(), w.pinInCluster()}, w.prepareHost(), w.leaveDocker(), last),
	}
}

func (w hopWriter) review() guide.Step {
	var changes, notes []string
	var diff string
	for _, change := range w.hop.Changes {
		changes = append(changes, changeText(change))
	}
	for _, note := range w.hop.KeptFlags {
		notes = append(notes, changeText(note))
	}
	for _, file := range w.hop.Files {
		after := ""
		if file.After != nil {
			after = textOf(file.After)
		}
		diff += strings.ReplaceAll(source.MaskDiff(file.Diff(), after), "\r\n", "\n")
	}
	return guide.Step{
		Title: guide.If(changes != nil || notes != nil, "Read what changes under "+w.hop.Release.String()),
		Do:    guide.Join(guide.Bullets(changes...), guide.Fence("diff", diff), guide.If(notes != nil, "These flags have a field in the config file, and need nothing from you:"), guide.Bullets(notes...)),
	}
}

// write returns the command that makes the hop's edits, or "" if it has none or is too old to be a target.
func (w hopWriter) write() string {
	release := w.hop.Release
	if len(w.hop.Files) == 0 || release < catalog.OldestTarget {
		return ""
	}
	values := w.Facts.Values
	if w.Facts.SwapFromHost {
		values.Swap = ""
	}
	if release < w.To {
		values = choice.Values{Init: values.Init, Cgroup: values.Cgroup, Installer: values.Installer, Role: values.Role}
		if w.Runtime == w.Facts.Runtime {
			values.Runtime = w.Facts.Runtime
		}
	}
	if values.Kubernetes, values.From = release, release-1; w.today {
		values.From = release
	}
	command := "kgen migrate"
	for _, c := range choice.Table() {
		for _, text := range c.Text(values) {
			if c.Kind == choice.Switch {
				command += " --" + c.Name
			} else {
				command += " --" + c.Name + " " + quote.Shell(source.Mask(text))
			}
		}
	}
	for _, rule := range w.Fix {
		command += guide.If(release == w.To, " --fix "+rule)
	}
	if w.Root != nil {
		return command + " --root / --write"
	}
	command += " --write"
	for _, file := range w.hop.before.node.Files {
		command += " " + quote.Shell(guide.If(strings.HasPrefix(file.Name, "-"), "./")+file.Name)
	}
	return command
}

// byHand says how the hop's edits are made, where the command alone does not.
func (w hopWriter) byHand() string {
	switch {
	case len(w.hop.Files) == 0:
		return ""
	case w.hop.Release == w.To && slices.ContainsFunc(w.Facts.Set, func(a choice.Assignment) bool { return len(source.Secrets(a.String())) > 0 }):
		return "**A secret in the `kgen` command is masked: put it back before you run that.**"
	case w.hop.Release < catalog.OldestTarget:
		return "kgen writes files for " + catalog.OldestTarget.String() + " and later, so make the edits shown above by hand, before the restart."
	case w.Root == nil:
		return "Run `kgen` where the files are, and put each edited file back in its place on the node before the restart."
	}
	return ""
}

// copyOf returns a file and the copy of it that this part's way back needs, as words of the shell.
// The backup that --write keeps will not do, since each later run puts a newer one in its place.
func (w hopWriter) copyOf(file File) (original, kept string) {
	root := guide.If(w.Root != nil, "/")
	if original = quote.Shell(root + file.Name); file.Before == nil {
		return original, ""
	}
	return original, quote.Shell(root + file.Backup() + "-" + w.tag(file.Before.Text))
}

// tag tells what this part keeps from what other parts, and other migrations of this node, keep.
func (w hopWriter) tag(content string) string {
	hash := fnv.New32a()
	fmt.Fprint(hash, content)
	return fmt.Sprintf("%s-%04x", w.hop.Release, hash.Sum32()>>16)
}

// keep returns the commands that copy the hop's files aside. A second run keeps the first copies.
func (w hopWriter) keep() string {
	var commands []string
	for _, file := range w.hop.Files {
		original, kept := w.copyOf(file)
		commands = append(commands, guide.If(kept != "", "[ -e "+kept+" ] || cp -p -- "+original+" "+kept))
	}
	return guide.Lines(commands...)
}

// restore returns the commands that undo the hop's edits.
func (w hopWriter) restore() string {
	var commands []string
	for _, file := range w.hop.Files {
		if original, kept := w.copyOf(file); kept == "" {
			commands = append(commands, "rm -f -- "+original)
		} else {
			commands = append(commands, "cp -p -- "+kept+" "+original)
		}
	}
	return guide.Lines(commands...)
}

// affectsNode reports whether the hop edits a file that a running program reads. kubeadm's own are read only by init and join.
func (w hopWriter) affectsNode() bool {
	return slices.ContainsFunc(w.hop.Files, func(file File) bool {
		return !slices.ContainsFunc(w.Node.Kubeadm, func(f *kubeadm.File) bool { return f.Source.Name == file.Name })
	})
}

func (w hopWriter) applyInPlace() []guide.Step {
	if len(w.hop.Files) == 0 || w.hop.Switch != nil {
		return nil
	}
	apply := guide.Step{Title: "Apply the edits", Do: guide.Join(w.byHand(), guide.Sh(w.keep(), w.write())), Back: guide.Sh(w.restore())}
	if !w.affectsNode() {
		return []guide.Step{apply}
	}
	restart := w.Restart(append(slices.Clone(w.hop.Restarts), "kubelet")...)
	apply.Title += " and restart"
	apply.Do = guide.Join(w.byHand(), guide.Sh(w.keep(), w.write(), restart), w.reboot())
	apply.Verify = guide.Join(guide.Sh(w.Running(append(slices.Clone(w.hop.Restarts), "kubelet")...)), w.KubeletLog())
	apply.Back = guide.Sh(w.restore(), restart)
	return []guide.Step{w.Drain(), apply, w.Uncordon()}
}

func (w hopWriter) reboot() string {
	return guide.If(w.hop.NewDriver, guide.Join("The cgroup driver changes, and running containers stay in their old cgroups. So reboot before pods come back:", guide.Sh("reboot")))
}

// prepareHost returns the steps that make the host what the choices say.
func (w hopWriter) prepareHost() []guide.Step {
	var steps []guide.Step
	release := w.hop.Release
	if !w.today && release.Gains(catalog.Release.RefusesCgroupV1) && w.Cgroup == "" {
		steps = append(steps, w.At(release-1).SwitchToCgroupV2("A "+release.String()+" kubelet refuses to start on cgroup v1, and the files do not show which the host has. "+
			"Skip this step if its test already passes."))
	}
	if release != w.To {
		return steps
	}
	hadSwap := w.Node.SwapEntry.File != nil ||
		slices.ContainsFunc(w.hop.before.node.Kubelets, func(k *node.Kubelet) bool { return !k.Bool("failSwapOn") })
	if w.Facts.Swap == choice.SwapOff && !w.Facts.SwapFromHost && hadSwap {
		steps = append(steps, w.TurnSwapOff())
	}
	if version := w.Facts.RuntimeVersion; version.Known() && slices.ContainsFunc(w.hop.Changes, func(c Change) bool { return c.Rule == ruleContainerd }) {
		steps = append(steps, guide.Step{
			Title:  "Have containerd " + version.String() + " installed",
			Do:     "The edited files are in its schema, which an older containerd does not read. If the node has another version, drain it and install this one first.",
			Verify: guide.Sh(fmt.Sprintf("containerd --version | grep -E '[ v]%d\\.%d\\.'", version.Major, version.Minor)),
		})
	}
	return steps
}

func (w hopWriter) leaveDocker() []guide.Step {
	move := w.hop.Switch
	if move == nil {
		return nil
	}
	old, name := w.Host, runtimeName(move.Runtime)
	if !w.today {
		old = w.At(w.hop.Release - 1)
	}
	services := w.At(catalog.Newest).RuntimeServices()
	if move.Runtime == choice.Docker {
		services = services[1:] // Docker itself goes on running.
	}
	removeNew := "crictl --runtime-endpoint " + move.Endpoint + " rmp --all --force"
	if move.Runtime == choice.Containerd {
		removeNew = "ctr -n k8s.io tasks list -q | xargs -r ctr -n k8s.io tasks delete --force"
	}
	install := guide.Step{
		Title:  "Install " + name,
		Do:     "Install it, unless the node has it." + guide.If(move.Runtime == choice.Containerd, " Docker 18.09 and later bring it along."),
		Verify: guide.Sh(map[choice.Runtime]string{choice.Containerd: "containerd", choice.CRIO: "crio", choice.Docker: "cri-dockerd"}[move.Runtime] + " --version"),
	}
	change := guide.Step{
		Title: "Move the kubelet to " + name,
		Do: guide.Join(guide.Sentences(guide.If(!w.today, "Do this before the upgrade: these edits suit the "+old.Release.String()+" kubelet too."),
			"It removes the containers that the kubelet made in Docker.", guide.If(move.Runtime != choice.Docker, "Images are pulled again."), w.byHand()),
			guide.Sh(w.Service("stop", "kubelet"), guide.RemoveDockershimContainers, w.keep(), w.write(), w.Enable(services...), w.Restart(append(services, "kubelet")...))),
		Verify: guide.Join(guide.Sh(w.Running(append(services, "kubelet")...)), w.KubeletLog()),
		Back: guide.Sh(w.Service("stop", "kubelet"), guide.If(move.Runtime != choice.Docker, removeNew), w.restore(),
			w.Restart(append(slices.DeleteFunc(slices.Clone(w.hop.Restarts), func(s string) bool { return s != "containerd" }), "docker", "kubelet")...)),
	}
	annotation := guide.Step{
		Title:  guide.If(w.Kubeadm, "Tell kubeadm the new socket"),
		Do:     guide.Join("kubeadm finds the runtime by this annotation, and its next upgrade fails with the old one. "+guide.WithKubectl, guide.Sh(guide.AnnotateSocket(move.Endpoint))),
		Verify: guide.Sh("kubectl get node " + guide.NodeName + " -o yaml | grep -F " + quote.Shell("cri-socket: "+move.Endpoint)),
		Back:   guide.Sh(guide.AnnotateSocket(move.OldEndpoint)),
	}
	return []guide.Step{install, old.Drain(), change, annotation, old.Uncordon()}
}

func (w hopWriter) upgrade() guide.Step {
	edits := w.write()
	if w.hop.Switch != nil && !w.Kubeadm {
		edits = "" // They were made before, and nothing has written the files since.
	} else if w.hop.Switch == nil && len(w.hop.Restarts) > 0 {
		edits = guide.Lines(edits, w.Service("restart", w.hop.Restarts...))
	}
	step := w.Upgrade(edits)
	if keep := w.keep(); keep != "" && w.hop.Switch == nil {
		step.Do = guide.Join("Copy aside the files that change:", guide.Sh(keep), step.Do)
	}
	step.Do = guide.Join(w.byHand(), guide.Join(w.RuntimeNeeds(w.Facts.RuntimeVersion)...), step.Do, w.reboot())
	if restore := w.restore(); restore != "" && w.hop.Switch == nil {
		step.Back = guide.Join(step.Back, guide.Sh(restore))
	}
	return step
}

func (w hopWriter) pinInCluster() guide.Step {
	const name = "current-driver"
	old := w.At(w.hop.Release - 1)
	return guide.Step{
		Title: guide.If(w.hop.PinnedDriver != "" && w.Kubeadm, "Pin the cgroup driver in the cluster"),
		Do: guide.Join("Do this once, before any node is upgraded: kubeadm writes each kubelet's file from this ConfigMap. "+guide.WithKubectl,
			guide.Sh(old.ChangeClusterSettings(name, "cgroupDriver: "+string(w.hop.PinnedDriver)+"\n"))),
		Back: guide.Sh(old.RestoreClusterSettings(name)),
	}
}

// keepEdits makes the edits to the kubelet's file outlast the next time that kubeadm writes it.
func (w hopWriter) keepEdits() guide.Step {
	if len(w.hop.Patch) == 0 {
		return guide.Step{}
	}
	why := "`kubeadm upgrade` writes `" + catalog.KubeletConfigPath + "` anew from the cluster's ConfigMap, which would undo the edits to it. "
	step, patch := guide.Step{Title: "Keep the edits across the next upgrade"}, edit.Render(w.hop.Patch)
	hasSecret := len(source.Secrets(patch)) > 0
	if hasSecret {
		patch, why = source.Mask(patch), why+"**Secrets are masked below: copy them from that file before you run this.** "
	}
	if name := "kubelet-" + w.hop.Release.String(); !w.Release.HasKubeletPatches() {
		step.Do = guide.Join(why+"This kubeadm cannot patch the file for one node, so change the ConfigMap. Every node takes these settings at its next upgrade. "+
			"Leave out any that do not suit them all, and make those edits again after each upgrade of this node. "+guide.WithKubectl, guide.Sh(w.ChangeClusterSettings(name, patch)))
		step.Back = guide.Sh(w.RestoreClusterSettings(name))
		return step
	}
	// Patches apply in the order of their names, and no run may replace another's.
	folder := cmp.Or(w.PatchesDir, catalog.PatchesDir)
	file := quote.Shell(folder + "/kubeletconfiguration-" + w.tag(patch) + "+strategic.yaml")
	step.Do = guide.Join(why+"This patch puts them back, if every upgrade of this node is given "+guide.Code("--patches "+folder)+".",
		guide.Sh("mkdir -p "+quote.Shell(folder), guide.If(hasSecret, "install -m 600 /dev/null "+file), "cat >"+file+" "+quote.Heredoc(patch)))
	step.Verify, step.Back = guide.Sh("test -s "+file), guide.Sh("rm "+file)
	return step
}
