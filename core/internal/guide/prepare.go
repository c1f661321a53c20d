package guide

import (
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/render"
)

const rcConf = "/etc/rc.conf"

func setCgroupMode(version choice.Cgroup) string {
	line := `rc_cgroup_mode="unified"`
	if version == choice.CgroupV1 {
		line = `rc_cgroup_mode="hybrid"`
	}
	return Lines(Keep(rcConf),
		`sed -i '/^rc_cgroup_mode=/d' `+rcConf,
		`echo '`+line+`' >>`+rcConf,
		"rc-update add cgroups sysinit")
}

func (w writer) prepareOpenRC() Step {
	if !w.openRC() {
		return Step{}
	}
	return Step{
		Title: "Set up cgroups and mounts",
		Do: Join("OpenRC mounts cgroups as `rc_cgroup_mode` says. Pods also need shared mounts, which the bundle's `conf.d` file sets at each start of the kubelet.",
			Sh(setCgroupMode(w.Cgroup), "rc-service cgroups start", "mount --make-rshared /"),
			"If cgroups were already mounted in the other layout, the test below fails until you reboot."),
		Verify: Test(cgroupTest(w.Cgroup), `awk '$5 == "/"' /proc/self/mountinfo | grep shared:`),
		Back:   Join("restore the file, and reboot.", Sh(Restore(rcConf))),
	}
}

func (w writer) prepareKernel() Step {
	files := w.named(render.ModulesName, render.SysctlName)
	var tests []string
	for _, sysctl := range w.p.Sysctls {
		tests = append(tests, "grep -x "+sysctl.Value+" /proc/sys/"+strings.ReplaceAll(sysctl.Name, ".", "/"))
	}
	return Step{
		Title:  "Prepare the kernel",
		Do:     Sh(create(files), each("modprobe ", w.p.Modules, ""), "sysctl -p "+render.SysctlName),
		Verify: Join(Test(created(files), Lines(tests...)), ifDifferent),
		Back:   Join("remove the files. The old values return at the next boot.", Sh(remove(files))),
	}
}

// TurnSwapOff turns swap off now and at every boot.
func (h Host) TurnSwapOff() Step {
	const fstab = "/etc/fstab"
	comment := Lines(Keep(fstab), `sed -E -i 's/^[^#[:space:]]+[[:space:]]+[^[:space:]]+[[:space:]]+swap([[:space:]]|$)/#&/' `+fstab)
	step := Step{Title: "Turn swap off for good", Verify: Join("now, and again after a reboot.", Test(swapIsOff))}
	const lead = "`swapoff` lasts only until the next boot, and needs enough free memory to take back what was swapped. "
	if h.openRC() {
		step.Do = Join(lead+"If a service such as `zram-init` adds swap, take it out of its runlevel too.", Sh(comment, "swapoff -a"))
		step.Back = Sh(Restore(fstab), "swapon -a")
		return step
	}
	step.Do = Join(lead+"systemd also finds swap partitions and zram without `/etc/fstab`, so their target is masked. "+
		"If a service such as `dphys-swapfile` or `zramswap` adds swap, disable it too.",
		Sh(comment, "systemctl mask swap.target", "systemctl daemon-reload", "swapoff -a"))
	step.Back = Sh(Restore(fstab), "systemctl unmask swap.target", "systemctl daemon-reload", "swapon -a")
	return step
}

func (w writer) prepareSwap() Step {
	if w.Swap.OnHost() {
		return Step{}
	}
	return w.TurnSwapOff()
}

// prepareServices installs the init system's files. On an existing node, the kubelet's own service stays.
func (w writer) prepareServices(existing bool) Step {
	var files []render.File
	for _, file := range render.ServiceFiles(w.p) {
		if ownService := file.Name == render.UnitName || file.Name == render.OpenRCScriptName; !ownService || !existing {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		return Step{}
	}
	reload := If(!w.openRC(), "systemctl daemon-reload")
	if w.p.Reserved != "" && !w.openRC() {
		reload = w.Restart(w.RuntimeServices()...)
	}
	return Step{
		Title: "Install the service files",
		Do: Join(w.enforcementWarning(),
			If(w.openRC(), "The bundle's lines go at the end of `/etc/conf.d/kubelet`, and add to what it sets. If it defines `start_pre`, join the two functions."),
			Sh(create(files), reload)),
		Verify: Join(Test(created(files)), ifDifferent,
			If(w.openRC(), "If `conf.d` has lines from an earlier bundle, nothing was added: take the way back, and repeat this step.")),
		Back: Sh(remove(files), reload),
	}
}

func (w writer) enforcementWarning() string {
	if w.p.Reserved == "" {
		return ""
	}
	who := "the kubelet, the runtime and the runtime's helper process for each pod"
	if w.p.Reserved == "system.slice" {
		who = "every system service, `sshd` included"
	}
	return "**The reservation becomes a hard limit** on " + Code(w.p.Reserved) + ", which holds " + who +
		". If they outgrow its memory, the kernel kills them. Measure them on a full node first, and reserve more than they use."
}
