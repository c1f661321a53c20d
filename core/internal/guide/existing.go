package guide

import (
	"slices"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/quote"
	"github.com/kgen-project/kgen/core/internal/render"
)

func firstPatches() string { return catalog.First(catalog.Release.HasKubeletPatches).String() }

const currentDriver = `driver=cgroupfs
if [ -d /sys/fs/cgroup/kubepods.slice ] || [ -d /sys/fs/cgroup/memory/kubepods.slice ]; then driver=systemd; fi
echo "$driver"`

// DriverHistory explains why a node's cgroup driver can change without anyone asking.
func DriverHistory() string {
	first := func(has func(catalog.Release) bool) string { return catalog.First(has).String() }
	return "The kubelet and the runtime must use the same cgroup driver, or pods are killed soon after they start. The kubelet's own default is `cgroupfs`. " +
		"kubeadm began to fill an unset `cgroupDriver` with `systemd` on `init` in " + first(catalog.Release.KubeadmInitDefaultsToSystemd) +
		", and on every command, upgrades included, in " + first(catalog.Release.KubeadmDefaultsToSystemd) + ". So an upgrade can switch the kubelet and leave the runtime behind. " +
		"From " + first(catalog.Release.TakesDriverFromCRI) + ", a runtime that reports its driver overrides the kubelet's: containerd 2.0, CRI-O 1.28 and cri-dockerd 0.3.17 do, " +
		"and containerd's default is `cgroupfs`."
}

// pinCurrentDriver writes the driver in use into the ConfigMap, before kubeadm can choose another.
func (h Host) pinCurrentDriver() Step {
	const name = "current-driver"
	return Step{
		Title: "Pin the cgroup driver in use",
		Do: Join("kubeadm is about to turn an unset `cgroupDriver` into `systemd`, whatever the runtime uses. Write down the driver that the nodes have now. "+
			"You can switch after the upgrades. On a node where `kubectl` is the cluster's admin:",
			Sh(currentDriver, `echo "cgroupDriver: $driver" >`+name+".yaml", h.mergeIntoCluster(name))),
		Verify: Test(h.clusterSettings() + " | grep '^cgroupDriver: '"),
		Back:   Sh(h.RestoreClusterSettings(name)),
	}
}

func (w writer) driverWays() Part {
	keeps := w.p.CgroupDriver == choice.DriverCgroupfs
	pin := "Nothing restarts. " + If(!keeps, "Generate the files again with `--cgroup-driver cgroupfs`, and follow that guide's next part.") +
		If(keeps, "These files keep `cgroupfs`, and the next part writes it out on both sides.")
	change := "systemd then has the cgroup tree to itself, which is what upstream recommends. " +
		If(keeps, "Generate the files again with `--cgroup-driver systemd`. Then follow that guide's next part") + If(!keeps, "Follow the next part") +
		" on one node at a time: it drains the node, switches the runtime and the kubelet together, and reboots."
	steps := []Step{w.driverWay("Either pin cgroupfs", pin, choice.DriverCgroupfs)}
	ways := "On a node that prints `cgroupfs`, take one of the two ways below. On one that prints `systemd`, take the second: it only writes that down."
	if w.openRC() {
		steps[0].Title, ways = "Pin cgroupfs", "Under OpenRC only `cgroupfs` works, so pin it. On a systemd host, the other way is to drain the node and switch both sides."
	} else {
		steps = append(steps, w.driverWay("Or switch both sides to systemd", change, choice.DriverSystemd))
	}
	return Part{
		Title: "Settle the cgroup driver of an existing node",
		Intro: Join(DriverHistory(), "This prints the driver that the node's pods run under:", Sh(currentDriver), ways),
		Steps: steps,
	}
}

func (w writer) driverWay(title, text string, driver choice.Driver) Step {
	line := "cgroupDriver: " + string(driver)
	if !w.Kubeadm {
		return Step{Title: title, Do: text, Verify: Join("after that part.", Test("grep -x '"+line+"' "+catalog.KubeletConfigPath)), Back: "take the ways back of that part."}
	}
	name := "driver-" + string(driver)
	return Step{
		Title: title,
		Do: Join(text, "The cluster's ConfigMap must say so too, since each node takes its settings from there at its next upgrade. "+
			"Upgrade no node whose runtime has the other driver. "+WithKubectl, Sh(w.ChangeClusterSettings(name, line))),
		Verify: Test(w.clusterSettings() + " | grep -x '" + line + "'"),
		Back:   Sh(w.RestoreClusterSettings(name)),
	}
}

func (w writer) existingNode() Part {
	restart := w.RestartKubelet()
	restart.Do = Join(restart.Do, "If the cgroup driver or the cgroup version has changed, reboot. Running containers stay in their old cgroups until you do.", Sh("reboot"))
	restart.Verify = Join(Test(w.healthy(), w.driverArrived(), LacksFlags(w.supersededFlags(w.routes.Flags))), w.KubeletLog())
	stop := Step{
		Title:  "Stop the kubelet",
		Do:     Join("It must not see the runtime change under it. Containers keep running.", Sh(w.Service("stop", "kubelet"))),
		Verify: Test(`test -z "$(pidof kubelet)"`),
		Back:   Sh(w.Service("start", "kubelet")),
	}
	return Part{
		Title: "Move an existing node onto these settings",
		Intro: "This is for a node that runs " + w.Release.String() + " with " + w.runtimeName() + ", and whose kubelet reads " + Code(catalog.KubeletConfigPath) +
			". It keeps every setting that the choices do not touch. For any other node, `kgen migrate` writes a guide from the node's own files. Do one node at a time.",
		Steps: []Step{
			w.changeCluster(), w.Drain(), stop, w.prepareOpenRC(), w.prepareKernel(), w.prepareSwap(), w.configureRuntime(),
			w.prepareServices(true), w.mergeSettings(), w.keepSettings(), restart, w.Uncordon(),
		},
	}
}

func (w writer) changeCluster() Step {
	const name = "cluster-changes"
	// The part before has settled the driver, which must not change for nodes that are not ready for it.
	settings := w.routes.Document.Chosen().Where(func(s plan.Setting) bool { return s.Field != "cgroupDriver" })
	if len(settings) == 0 {
		return Step{}
	}
	return Step{
		Title: "Change the cluster's settings",
		Do: Join("Do this once for the cluster. Every node takes these at its next upgrade, so they must suit them all. "+WithKubectl,
			Sh(w.ChangeClusterSettings(name, render.Bare(settings)))),
		Verify: Test(w.clusterSettings() + " | diff - " + name + "-merged.yaml"),
		Back:   Sh(w.RestoreClusterSettings(name)),
	}
}

// supersededFlags returns the flags that would override the chosen settings, but for those to keep.
func (w writer) supersededFlags(keep []plan.Flag) []string {
	var names []string
	for _, setting := range w.p.Settings.Chosen() {
		// Gates merge by name, so that flag holds others that must stay.
		flag := w.Release.FlagFor(setting.Field)
		if flag != nil && setting.Field != "featureGates" && !slices.ContainsFunc(keep, func(f plan.Flag) bool { return f.Name == flag.Name }) {
			names = append(names, flag.Name)
		}
	}
	return names
}

func (w writer) mergeSettings() Step {
	const name = "kubelet-changes.yaml"
	return Step{
		Title: "Merge the kubelet's settings",
		Do: Join("`kubectl patch --local` merges the two files without asking any cluster. It keeps the other settings, but not the comments. "+
			"Read the list first: if the node reserves more than this, choose that with `--reserve` or `--set`. A flag would override the file, so the loop takes out the flags for these settings.",
			Sh("cat >"+name+" "+quote.Heredoc(render.Bare(w.p.Settings.Chosen())), mergeIntoNode(name, BackupSuffix), w.detectResolver(),
				w.DropFlags(w.supersededFlags(nil), BackupSuffix))),
		Verify: Test("grep -x 'cgroupDriver: " + string(w.p.CgroupDriver) + "' " + catalog.KubeletConfigPath),
		Back:   Sh(Restore(catalog.KubeletConfigPath), w.RestoreFlags(BackupSuffix)),
	}
}

// keepSettings makes the node's own settings outlast the next time that kubeadm writes its file.
func (w writer) keepSettings() Step {
	const title = "Keep the settings across upgrades"
	if len(w.named(catalog.PatchName)) > 0 {
		return addPatch(title)
	}
	if len(w.routes.Flags) == 0 {
		return Step{}
	}
	var stranded []string
	for _, setting := range w.routes.Stranded {
		stranded = append(stranded, setting.Field)
	}
	return Step{
		Title: title,
		Do: Join(Sentences("Each upgrade writes the kubelet's file anew from the cluster's settings, and before "+firstPatches()+
			" kubeadm cannot patch it for one node. So this node's own settings are also flags.",
			If(stranded != nil, "No flag can carry "+Codes(stranded)+": repeat the step before this one after each upgrade.")),
			Sh(w.addFlags(w.routes.Flags))),
		Verify: Test("grep -F -e " + quote.Shell(w.routes.Flags[0].String()) + " " + catalog.KubeadmFlagsPath),
		Back:   "the way back of the step before restores this file too.",
	}
}

// addPatch lays the bundle's patch over any that the node has, such as an earlier bundle's.
func addPatch(title string) Step {
	const name, folder = catalog.PatchName, catalog.PatchesDir
	const findLast = "last=$(find " + folder + " -name 'kubeletconfiguration*.yaml' | LC_ALL=C sort | tail -n 1)"
	return Step{
		Title: title,
		Do: Join("Each upgrade writes the kubelet's file anew from the cluster's settings. The patch puts this node's own back, but only when asked for: always run "+
			Code("kubeadm upgrade node --patches "+folder)+", and give the same flag when you apply an upgrade. "+
			"Patches apply in the order of their names, so on a node that has one, this one gets a later name.",
			Sh("mkdir -p "+folder, findLast, `if [ -z "$last" ]; then
  cp `+name+" "+folder+`/
elif ! cmp -s `+name+` "$last"; then
  cp `+name+` "`+folder+`/kubeletconfiguration$(date -u +%Y%m%d%H%M%S)+strategic.yaml"
fi`)),
		Verify: Join(Test(findLast, `diff "$last" `+name), "If `diff` prints anything, another patch still comes last and wins: give that one an earlier name."),
		Back:   Sh(findLast, "if cmp -s "+name+` "$last"; then rm "$last"; fi`),
	}
}
