package guide

import (
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/quote"
)

func (h Host) faceCgroupV1() Step {
	next := (h.Release + 1).String()
	if h.Cgroup != choice.CgroupV1 {
		return h.SwitchToCgroupV2("A " + next + " kubelet refuses to start on cgroup v1. Skip this step if the node already has v2.")
	}
	const name, yaml = "keep-cgroup-v1", "failCgroupV1: false\n"
	step := Step{
		Title: "Stay on cgroup v1",
		Do: Join("A "+next+" kubelet refuses to start on cgroup v1 unless `failCgroupV1` is false. Support will end altogether, so plan the move to v2.",
			Sh("cat >"+name+".yaml "+quote.Heredoc(yaml), mergeIntoNode(name+".yaml", ".before-"+next))),
		Verify: Test("grep -x 'failCgroupV1: false' " + catalog.KubeletConfigPath),
		Back:   "take the line out of " + Code(catalog.KubeletConfigPath) + If(h.Kubeadm, " and the ConfigMap") + ".",
	}
	if h.Kubeadm {
		step.Do = Join(step.Do, "The upgrade takes its settings from the cluster. "+WithKubectl, Sh(h.ChangeClusterSettings(name, yaml)))
	}
	return step
}

// SwitchToCgroupV2 reboots the node onto cgroup v2. Why leads the step.
func (h Host) SwitchToCgroupV2(why string) Step {
	step := Step{Title: "Switch to cgroup v2", Verify: Test(cgroupTest(choice.CgroupV2))}
	if h.openRC() {
		step.Do = Join(why+" Drain the node, then:", Sh(setCgroupMode(choice.CgroupV2)), Sh("reboot"))
		step.Back = Join("restore the file, and reboot.", Sh(Restore(rcConf)))
		return step
	}
	const parameter = "systemd.unified_cgroup_hierarchy=1"
	step.Do = Join(why+" Drain the node, then add a kernel parameter:", Sh(`if command -v grubby >/dev/null; then
  grubby --update-kernel=ALL --args=`+parameter+`
else
  mkdir -p /etc/default/grub.d
  echo "GRUB_CMDLINE_LINUX=\"\$GRUB_CMDLINE_LINUX `+parameter+`\"" >>/etc/default/grub.d/90-kgen.cfg
  update-grub
fi`), Sh("reboot"))
	step.Back = "remove the parameter with `grubby --remove-args`, or delete `/etc/default/grub.d/90-kgen.cfg` and run `update-grub`. Then reboot."
	return step
}
