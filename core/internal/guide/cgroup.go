package guide

import (
	"github.com/kgen-project/kgen/core/internal/choice"
)

// SwitchToCgroupV2 reboots the node onto cgroup v2, before the upgrade to a kubelet that refuses v1.
func (h Host) SwitchToCgroupV2() Step {
	const parameter = "systemd.unified_cgroup_hierarchy=1"
	command := `if command -v grubby >/dev/null; then
  grubby --update-kernel=ALL --args=` + parameter + `
else
  mkdir -p /etc/default/grub.d
  echo "GRUB_CMDLINE_LINUX=\"\$GRUB_CMDLINE_LINUX ` + parameter + `\"" >>/etc/default/grub.d/90-kgen.cfg
  update-grub
fi`
	undo := "remove the parameter with `grubby --remove-args`, or delete `/etc/default/grub.d/90-kgen.cfg` and run `update-grub`. Then reboot."
	if h.openRC() {
		command, undo = setCgroupMode(choice.CgroupV2), "take the last line out of "+Code(rcConf)+", and reboot."
	}
	return Step{
		Title: "Switch to cgroup v2",
		Do: Join(P("A", (h.Kubernetes+1).String(), "kubelet refuses to start on cgroup v1. **Skip this step if its test already passes.**",
			"Otherwise drain the node now; the upgrade uncordons it. Then:"), Sh(command), Sh("reboot")),
		Verify: Test(cgroupTest(choice.CgroupV2)), Rollback: P(undo),
	}
}
