package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
)

// ServiceFiles returns what starts the kubelet, where no package does, and what creates the reserved cgroup.
func ServiceFiles(n *desired.Node) []File {
	var files []File
	manual := n.Installer == choice.Manual
	if n.Init == choice.OpenRC {
		if manual {
			files = append(files, File{
				Name: OpenRCScriptName, Path: "/etc/init.d/kubelet", Apply: Create, Executable: true,
				Note:    "The kubelet's service. Create it.",
				Content: openRCScript("kubelet", "Kubernetes node agent", "# The flags are in /etc/conf.d/kubelet.\n", "need localmount\n\tafter net"),
			})
		}
		return append(files, openRCConf(n))
	}
	if manual {
		files = append(files, File{
			Name: UnitName, Path: "/etc/systemd/system/kubelet.service", Apply: Create, IsChecked: true, Note: "The kubelet's service. Create it.",
			Content: SystemdKubelet(n.Services(), "# Only what has no field is a flag. The rest is in "+catalog.KubeletConfigPath+".\n", JoinFlags(append(desired.CredentialFlags(), n.Flags...), " \\\n  ")),
		})
	}
	return slices.Concat(files, reservedUnits(n), filesFor(n, "kubelet"))
}

// ReservedCgroupFiles returns what creates the reserved cgroup on a node that has its kubelet's service already.
func ReservedCgroupFiles(n *desired.Node) []File {
	if n.Init != choice.OpenRC {
		return reservedUnits(n)
	}
	return []File{{
		Name: OpenRCConfName, Path: "/etc/conf.d/kubelet", Note: "It creates the reserved cgroup before the kubelet starts.",
		Content: ShortHeader + "start_pre() {" + reservedUnderOpenRC(n) + "}\n", Apply: Merge, Appends: true,
	}}
}

// JoinFlags returns flags as a command line.
func JoinFlags(flags []desired.Flag, separator string) string {
	var words []string
	for _, flag := range flags {
		words = append(words, flag.String())
	}
	return strings.Join(words, separator)
}

// SystemdKubelet returns the kubelet's unit. The lines of before go above its command.
func SystemdKubelet(runtimes []string, before, arguments string) string {
	needs := "network-online.target " + strings.Join(runtimes, ".service ") + ".service"
	return fmt.Sprintf(`%s[Unit]
Description=Kubernetes node agent
Wants=%s
After=%[2]s

[Service]
%sExecStart=/usr/bin/kubelet \
  %s
# The kubelet exits while its runtime or its credentials are missing, so keep trying.
Restart=always
RestartSec=10
# The kubelet reads its own usage from its cgroup.
CPUAccounting=true
MemoryAccounting=true

[Install]
WantedBy=multi-user.target
`, ShortHeader, needs, before, arguments)
}

func openRCScript(name, description, variables, dependencies string) string {
	return fmt.Sprintf(`#!/sbin/openrc-run
%s# shellcheck shell=sh disable=SC2034

description="%s"
command=/usr/bin/%s
%s
# Restart it whenever it exits.
supervisor=supervise-daemon
respawn_delay=10
respawn_max=0
output_log=/var/log/%[3]s.log
error_log=/var/log/%[3]s.log

depend() {
	%[5]s
}
`, ShortHeader, description, name, variables, dependencies)
}

func openRCConf(n *desired.Node) File {
	file := File{Name: OpenRCConfName, Path: "/etc/conf.d/kubelet", Apply: Create, IsChecked: true, Appends: true, Note: "The kubelet's flags, and what must be ready before it starts. Create it."}
	flags, reason := append(desired.CredentialFlags(), n.Flags...), "Only what has no field is a flag."
	if n.Installer != choice.Manual {
		file.Apply, file.Note = Merge, "The kubelet's flags, and what must be ready before it starts. Append it to the file that the kubelet's package ships."
		flags, reason = desired.CredentialFlags(), "The service adds kubeadm's flags, from "+catalog.KubeadmFlagsPath+"."
	}
	file.Content = fmt.Sprintf(`%s# shellcheck shell=sh disable=SC2034

# %s
command_args="${command_args} %s"

# The cgroups service mounts /sys/fs/cgroup, in the layout that rc_cgroup_mode names.
rc_need="${rc_need} cgroups %s"

start_pre() {
	# Mounts must propagate between the host and pods. systemd sets this up; OpenRC does not.
	mount --make-rshared /
%s}
`, ShortHeader, reason, JoinFlags(flags, " "), strings.Join(n.Services(), " "), reservedUnderOpenRC(n))
	for _, more := range filesFor(n, "kubelet") {
		file.Content += "\n" + strings.TrimPrefix(more.Content, ShortHeader)
	}
	return file
}

func reservedUnderOpenRC(n *desired.Node) string {
	if n.ReservedCgroup == "" {
		return ""
	}
	programs := n.Runtime.Program()
	if n.Runtime == choice.Docker {
		programs += " containerd cri-dockerd"
	}
	create := "\tmkdir -p /sys/fs/cgroup/" + n.ReservedCgroup + "\n"
	move := "\t\techo \"$pid\" >/sys/fs/cgroup/" + n.ReservedCgroup + "/cgroup.procs\n"
	if n.Cgroup == choice.CgroupV1 {
		create = "\tfor controller in /sys/fs/cgroup/*/; do\n\t\tmkdir -p \"${controller}" + n.ReservedCgroup + "\"\n\tdone\n"
		move = "\t\tfor controller in cpu cpuacct memory; do\n\t\t\techo \"$pid\" >\"/sys/fs/cgroup/$controller/" + n.ReservedCgroup + "/cgroup.procs\"\n\t\tdone\n"
	}
	return "\n\t# The kubelet caps the reserved cgroup, but neither creates it nor moves anything there.\n" +
		create + "\tfor pid in $$ $(pidof " + programs + "); do\n" + move + "\tdone\n"
}

// reservedUnits puts the kubelet and the runtime in the reserved slice.
func reservedUnits(n *desired.Node) []File {
	if n.ReservedCgroup == "" {
		return nil
	}
	dropIn := func(service, extra string) File {
		return File{
			Name: service + "-reserved.conf", Path: "/etc/systemd/system/" + service + ".service.d/90-kgen-reserved.conf", Apply: Create,
			Note:    "A drop-in that runs " + service + " in the reserved cgroup. Create it.",
			Content: ShortHeader + "[Service]\n# Counts against the reservation, which the kubelet enforces on this slice.\nSlice=" + n.ReservedCgroup + "\n" + extra,
		}
	}
	controllers := ""
	if n.Cgroup == choice.CgroupV1 {
		controllers = fmt.Sprintf("# The kubelet wants the cgroup under every controller, and systemd leaves some out.\n"+
			"ExecStartPre=-/bin/mkdir -p /sys/fs/cgroup/cpu/%[1]s /sys/fs/cgroup/cpuset/%[1]s /sys/fs/cgroup/hugetlb/%[1]s\n", n.ReservedCgroup)
	}
	if n.ReservedCgroup == "system.slice" {
		return []File{dropIn("kubelet", controllers)}
	}
	files := []File{{
		Name: n.ReservedCgroup, Path: "/etc/systemd/system/" + n.ReservedCgroup, Apply: Create,
		Note: "The cgroup in which the reservation is enforced. Create it.",
		Content: ShortHeader + `[Unit]
Description=Kubernetes node daemons
Before=slices.target

[Slice]
# The kubelet sets the limits, from kubeReserved. It does not create the cgroup.
CPUAccounting=true
MemoryAccounting=true
TasksAccounting=true
`,
	}, dropIn("kubelet", controllers)}
	for _, service := range n.Services() {
		files = append(files, dropIn(service, ""))
	}
	return files
}
