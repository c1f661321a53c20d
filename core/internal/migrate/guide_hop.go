package migrate

import (
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/quote"
	"github.com/kgen-project/kgen/core/internal/source"
)

// A hopWriter writes the steps for one release.
type hopWriter struct {
	*Migration
	host guide.Host
	hop  *Hop
	// tool is nil for a node that a person upgrades.
	tool *guide.Owner
	// keep is the commands that back the hop's files up, and restore those that undo its edits.
	keep, restore string
}

func (m *Migration) writerOf(hop *Hop) hopWriter {
	keep, restore := m.backups(hop)
	return hopWriter{m, m.host(hop.Release), hop, m.owner(), keep, restore}
}

// today returns what can be done under the release that the node already runs.
func (w hopWriter) today() guide.Part {
	return guide.Part{
		Title: "Today, on " + w.From.String(),
		Steps: slices.Concat([]guide.Step{w.review()}, w.prepareHost(), w.leaveDocker(), w.applyInPlace(), []guide.Step{w.keepEdits(w.host), w.tellOwner()}),
	}
}

func (w hopWriter) upgrade() guide.Hop {
	release := w.hop.Release
	hop, old := guide.Hop{Host: w.host, Owner: w.tool, Before: append([]guide.Step{w.review()}, w.prepareControlPlane()...)}, w.host.At(release-1)
	if w.tool != nil && w.tool.ReplacesNodes {
		hop.Before = append(hop.Before, w.tellOwner())
		hop.Notes = guide.P(guide.If(release.Gains(catalog.Release.RefusesCgroupV1), "Choose an image with cgroup v2: by default, this kubelet refuses v1."))
		return hop
	}
	hop.Before = slices.Concat(hop.Before, []guide.Step{guide.If(w.hop.pinnedDriver != "" && w.tool == nil, old.PinDriver(w.hop.pinnedDriver))},
		w.prepareHost(), w.leaveDocker(), []guide.Step{w.tellOwner()})
	if w.tool != nil {
		return hop
	}
	hop.Notes, hop.After = guide.Join(w.byHand(), guide.P(w.host.RuntimeNeeds(w.Facts.RuntimeVersion)...)), []guide.Step{w.reboot()}
	if w.hop.runtimeSwitch != nil {
		// These edits are made before the upgrade. kubeadm's would undo them, so they are made again after it.
		hop.Before, hop.Edits = append(hop.Before, w.keepEdits(old)), guide.If(w.host.Kubeadm, w.write())
		return hop
	}
	if w.keep != "" {
		hop.Notes = guide.Join(hop.Notes, guide.P("Back up the files that change:"), guide.Sh(w.keep))
	}
	hop.Edits = guide.Lines(w.write(), w.hop.kernelCommands, w.host.ForgetPolicies(w.hop.changes), w.host.Service("restart", w.hop.restarts...))
	hop.Undo = w.restore
	hop.After = append(hop.After, w.keepEdits(w.host))
	return hop
}

func (w hopWriter) review() guide.Step {
	var changes, kept []string
	var diff string
	for _, change := range w.hop.Changes {
		changes = append(changes, changeText(change))
	}
	for _, flag := range w.hop.keptFlags {
		kept = append(kept, changeText(flag))
	}
	for _, file := range w.hop.files {
		after := ""
		if file.After != nil {
			after = textOf(file.After)
		}
		diff += strings.ReplaceAll(source.MaskDiff(file.Diff(), after), "\r\n", "\n")
	}
	return guide.Step{
		Title: guide.If(changes != nil || kept != nil, "Read what changes under "+w.hop.Release.String()),
		Do: guide.Join(guide.Bullets(changes...), guide.Fence("diff", diff),
			guide.P(guide.If(kept != nil, "These flags have a field in the config file, and need nothing from you:")), guide.Bullets(kept...)),
	}
}

// write returns the command that makes the hop's edits, or "" if it has none or is too old to be a target.
func (w hopWriter) write() string {
	release, values := w.hop.Release, w.Chosen
	if len(w.hop.files) == 0 || release < catalog.OldestTarget {
		return ""
	}
	if release < w.To {
		values = choice.Values{
			Init: values.Init, Cgroup: values.Cgroup, Installer: values.Installer, Role: values.Role,
			Runtime: guide.If(w.host.Runtime == values.Runtime, values.Runtime),
		}
	}
	values.Kubernetes, values.From = release, max(release-1, w.From)
	command := "kgen migrate" + source.Mask(plan.Table().Flags(values))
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
func (w hopWriter) byHand() guide.Blocks {
	switch {
	case len(w.hop.files) == 0:
	case w.hop.Release == w.To && len(source.Secrets(plan.Table().Flags(w.Chosen))) > 0:
		return guide.P("**A secret in the `kgen` command is masked: put it back before you run that.**")
	case w.hop.Release < catalog.OldestTarget:
		return guide.P("kgen writes files for", catalog.OldestTarget.String(), "and later, so make the edits shown above by hand, before the restart.")
	case w.Root == nil && (w.Node.Setup == nil || w.isOnNode()):
		return guide.P("Run `kgen` where the files are, and put each edited file back in its place on the node before the restart.")
	}
	return nil
}

// backups returns the commands that copy a hop's files, and those that put the copies back. A second run keeps the first copies.
// The backup that --write keeps will not do, since each later run puts a newer one in its place.
func (m *Migration) backups(hop *Hop) (keep, restore string) {
	root := guide.If(m.Root != nil, "/")
	for _, file := range hop.files {
		original := quote.Shell(root + file.Name)
		if file.Before == nil {
			restore = guide.Lines(restore, "rm -f -- "+original)
			continue
		}
		kept := quote.Shell(root + file.Backup() + "-" + hop.Release.String() + "-" + guide.Tag(file.Before.Text))
		keep = guide.Lines(keep, "[ -e "+kept+" ] || cp -p -- "+original+" "+kept)
		restore = guide.Lines(restore, "cp -p -- "+kept+" "+original)
	}
	return keep, restore
}

func (w hopWriter) applyInPlace() []guide.Step {
	if len(w.hop.files) == 0 || w.hop.runtimeSwitch != nil {
		return nil
	}
	// kubeadm's own files are read only by init and join, and the kubelet takes up a manifest by itself.
	if !slices.ContainsFunc(w.hop.files, func(file File) bool { return !w.isKubeadms(file) && !file.isManifest }) {
		return []guide.Step{{Title: "Apply the edits", Do: guide.Join(w.byHand(), guide.Sh(w.keep, w.write())), Rollback: guide.Sh(w.restore)}}
	}
	services := append(slices.Clone(w.hop.restarts), w.host.KubeletService())
	restart := guide.Lines(w.host.ForgetPolicies(w.hop.changes), w.host.Restart(services...))
	return []guide.Step{w.host.Drain(), {
		Title:    "Apply the edits and restart",
		Do:       guide.Join(w.byHand(), guide.Sh(w.keep, w.write(), w.hop.kernelCommands, restart), w.reboot().Do),
		Verify:   guide.Join(guide.Test(w.host.Running(services...)), w.host.KubeletLog()),
		Rollback: guide.Sh(w.restore, restart),
	}, w.host.Uncordon()}
}

func (w hopWriter) reboot() guide.Step {
	return guide.If(w.hop.newDriver, guide.Step{
		Title: "Reboot", Do: guide.Join(guide.P("The cgroup driver changes, and running containers stay in their old cgroups. So reboot:"), guide.Sh("reboot")),
	})
}

// prepareHost returns the steps that make the host what the choices say.
func (w hopWriter) prepareHost() []guide.Step {
	release, version := w.hop.Release, w.Facts.RuntimeVersion
	hadSwap := w.Node.SwapEntry.File != nil || slices.ContainsFunc(w.hop.before.node.Kubelets, func(k *node.Kubelet) bool { return !k.Bool("failSwapOn") })
	const fstab, backup = catalog.FstabPath, catalog.FstabPath + catalog.BackupSuffix
	return []guide.Step{
		guide.If(release > w.From && release.Gains(catalog.Release.RefusesCgroupV1) && w.host.Cgroup == "", w.host.At(release-1).SwitchToCgroupV2()),
		guide.If(release == w.To && w.Chosen.Swap == choice.SwapOff && hadSwap,
			w.host.TurnSwapOff("[ -e "+backup+" ] || cp -p "+fstab+" "+backup, "mv "+backup+" "+fstab)),
		guide.If(release == w.To && version.Known() && slices.ContainsFunc(w.hop.Changes, func(c Change) bool { return c.Rule == ruleContainerd }), guide.Step{
			Title:  "Have containerd " + version.String() + " installed",
			Do:     guide.P("The edited files are in its schema, which an older containerd does not read. If the node has another version, drain it and install this one first."),
			Verify: guide.Test(w.host.AssumeRuntime().Command),
		}),
	}
}

func (w hopWriter) leaveDocker() []guide.Step {
	move, old := w.hop.runtimeSwitch, max(w.hop.Release-1, w.From)
	if move == nil {
		return nil
	}
	return w.host.LeaveDocker(guide.Move{
		From: old, Endpoint: move.Endpoint, OldEndpoint: move.OldEndpoint, Undo: w.restore,
		Edits: guide.Join(guide.P(guide.If(old < w.hop.Release, "Do this before the upgrade: these edits suit the "+old.String()+" kubelet too.")),
			w.byHand(), guide.Sh(w.keep, w.write())),
	})
}

func (w hopWriter) keepEdits(host guide.Host) guide.Step {
	if len(w.hop.patch) == 0 {
		return guide.Step{}
	}
	return host.KeepSettings(edit.Render(w.hop.patch))
}

// tellOwner puts the hop's edits where they last.
func (w hopWriter) tellOwner() guide.Step {
	if w.tool == nil || len(w.hop.files) == 0 {
		return guide.Step{}
	}
	return guide.Step{
		Title: "Give " + w.tool.Name + " the same changes",
		Do:    guide.P("Where an edit above is to a setting that you chose, make it in", w.tool.Source+".", w.tool.Name, "writes the others itself, to suit its release."),
	}
}
