package guide

import (
	"cmp"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/render"
)

const (
	hostTitle = "Prepare the host"
	rcConf    = "/etc/rc.conf"
)

// setCgroupMode adds a line, which wins over any before it.
func setCgroupMode(version choice.Cgroup) string {
	line := `rc_cgroup_mode="` + cmp.Or(If(version == choice.CgroupV1, "hybrid"), "unified") + `"`
	return Lines("tail -n 1 "+rcConf+" | grep -qx '"+line+"' || echo '"+line+"' >>"+rcConf, "rc-update add cgroups sysinit")
}

// prepareHost sets up the kernel, OpenRC's cgroups, and swap.
func (b Bundle) prepareHost() Step {
	const name = "host"
	step := Step{Title: hostTitle, Rollback: Join(P("the kernel's old values return at the next boot."), Sh(b.Restore(name)))}
	text := []string{"This loads the kernel modules and parameters that pods need."}
	commands := []string{each("modprobe ", b.Node.Modules, ""), "sysctl -p " + render.SysctlName}
	if b.openRC() {
		text = append(text, "It has OpenRC mount cgroup "+string(b.Cgroup)+". If cgroups were mounted in the other layout, the test fails until you reboot.")
		commands = append(commands, b.Keep(name, rcConf), setCgroupMode(b.Cgroup), "rc-service cgroups start", "mount --make-rshared /")
		step.Verify = Test(cgroupTest(b.Cgroup))
	}
	if !b.Swap.OnHost() {
		off := b.TurnSwapOff(b.Keep(name, fstab), "")
		text = append(text, off.Do[0].Text, "To keep swap, choose `--swap node-only`"+If(b.Kubernetes.HasPodSwap(), " or `--swap limited`")+".")
		commands, step.Rollback = append(commands, off.Do.commands()), Join(step.Rollback, off.Rollback)
	}
	if !b.isNew() {
		step.Verify = Test(If(b.openRC(), cgroupTest(b.Cgroup)), If(!b.Swap.OnHost(), swapIsOff), "grep -x 1 /proc/sys/net/ipv4/ip_forward")
	}
	step.Do = Join(P(text...), Sh(b.Put(name, render.KernelFiles(b.Node)...)), Sh(commands...))
	return step
}

const (
	fstab     = catalog.FstabPath
	swapIsOff = `! grep '^/' /proc/swaps`
)

// SwapOff returns the commands that end swap, and keep systemd from finding partitions and zram that fstab does not name.
func (h Host) SwapOff() string {
	return Lines(If(!h.openRC(), "systemctl mask swap.target"), "swapoff -a")
}

// TurnSwapOff turns swap off now and at every boot. The commands back /etc/fstab up, and restore it.
func (h Host) TurnSwapOff(keep, restore string) Step {
	services := cmp.Or(If(h.openRC(), "`zram-init`"), "`dphys-swapfile` or `zramswap`")
	return Step{
		Title: "Turn swap off",
		Do: Join(P("The kubelet exits if it finds swap, so swap is turned off, also after a reboot. If a service such as", services, "adds swap, disable it too."),
			Sh(keep, `sed -E -i 's/^[^#[:space:]]+[[:space:]]+[^[:space:]]+[[:space:]]+swap([[:space:]]|$)/#&/' `+fstab, h.SwapOff())),
		Verify:   Test(swapIsOff),
		Rollback: Sh(restore, If(!h.openRC(), "systemctl unmask swap.target"), "swapon -a"),
	}
}

// EnforcementWarning says what an enforced reservation does to the daemons.
func (b Bundle) EnforcementWarning() string {
	who := "the kubelet, the runtime and the runtime's helper process for each pod"
	if b.Node.ReservedCgroup == "system.slice" {
		who = "every system service, `sshd` included"
	}
	return If(b.Node.ReservedCgroup != "", "**The reservation becomes a hard limit** on "+Code(b.Node.ReservedCgroup)+", which holds "+who+
		". If they outgrow its memory, the kernel kills them. Measure them on a full node first, and reserve more than they use.")
}
