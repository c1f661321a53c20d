package render

import (
	"fmt"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/plan"
)

// RuntimeServices returns the services behind the kubelet's socket, in the order in which they start.
func RuntimeServices(runtime choice.Runtime, init choice.Init, criDockerd bool) []string {
	switch {
	case runtime == choice.CRIO:
		return []string{"crio"}
	case runtime != choice.Docker:
		return []string{"containerd"}
	case !criDockerd:
		return []string{"docker"}
	case init == choice.OpenRC:
		return []string{"docker", "cri-dockerd"}
	}
	return []string{"docker", "cri-docker"}
}

func runtimeServices(p *plan.Plan) []string {
	return RuntimeServices(p.Runtime, p.Init, p.UsesCRIDockerd())
}

// ServiceFiles returns what starts the kubelet, where no package does, and what creates the reserved cgroup.
func ServiceFiles(p *plan.Plan) []File {
	var files []File
	manual := p.Installer == choice.Manual
	if p.Init == choice.OpenRC {
		if manual {
			files = append(files, File{
				Name: OpenRCScriptName, Path: "/etc/init.d/kubelet", Apply: Create, Executable: true,
				Note:    "The kubelet's service. Create it.",
				Content: openRCScript("kubelet", "Kubernetes node agent", "# The flags are in /etc/conf.d/kubelet.\n", "need localmount\n\tafter net"),
			})
		}
		return append(files, openRCConf(p))
	}
	if manual {
		files = append(files, File{
			Name: UnitName, Path: "/etc/systemd/system/kubelet.service", Apply: Create, Note: "The kubelet's service. Create it.",
			Content: SystemdKubelet(runtimeServices(p), "# Only what has no field is a flag. The rest is in "+catalog.KubeletConfigPath+".\n", JoinFlags(p.ServiceFlags(), " \\\n  ")),
		})
	}
	return append(files, reservedUnits(p)...)
}

// JoinFlags returns flags as a command line.
func JoinFlags(flags []plan.Flag, separator string) string {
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
`, shortHeader, needs, before, arguments)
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
`, shortHeader, description, name, variables, dependencies)
}

func openRCConf(p *plan.Plan) File {
	file := File{Name: OpenRCConfName, Path: "/etc/conf.d/kubelet", Apply: Create, Note: "The kubelet's flags, and what must be ready before it starts. Create it."}
	flags, reason := p.ServiceFlags(), "Only what has no field is a flag."
	if p.Installer != choice.Manual {
		file.Apply, file.Note = Merge, "The kubelet's flags, and what must be ready before it starts. Append it to the file that the kubelet's package ships."
		flags, reason = plan.CredentialFlags(), "The service adds kubeadm's flags, from "+catalog.KubeadmFlagsPath+"."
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
`, shortHeader, reason, JoinFlags(flags, " "), strings.Join(runtimeServices(p), " "), reservedUnderOpenRC(p))
	return file
}

func reservedUnderOpenRC(p *plan.Plan) string {
	if p.Reserved == "" {
		return ""
	}
	programs := p.Runtime.Program()
	if p.Runtime == choice.Docker {
		programs += " containerd cri-dockerd"
	}
	create := "\tmkdir -p /sys/fs/cgroup/" + p.Reserved + "\n"
	move := "\t\techo \"$pid\" >/sys/fs/cgroup/" + p.Reserved + "/cgroup.procs\n"
	if p.Cgroup == choice.CgroupV1 {
		create = "\tfor controller in /sys/fs/cgroup/*/; do\n\t\tmkdir -p \"${controller}" + p.Reserved + "\"\n\tdone\n"
		move = "\t\tfor controller in cpu cpuacct memory; do\n\t\t\techo \"$pid\" >\"/sys/fs/cgroup/$controller/" + p.Reserved + "/cgroup.procs\"\n\t\tdone\n"
	}
	return "\n\t# The kubelet caps the reserved cgroup, but neither creates it nor moves anything there.\n" +
		create + "\tfor pid in $$ $(pidof " + programs + "); do\n" + move + "\tdone\n"
}

// reservedUnits puts the kubelet and the runtime in the reserved slice.
func reservedUnits(p *plan.Plan) []File {
	if p.Reserved == "" {
		return nil
	}
	dropIn := func(service, extra string) File {
		return File{
			Name: service + "-reserved.conf", Path: "/etc/systemd/system/" + service + ".service.d/90-kgen-reserved.conf", Apply: Create,
			Note:    "A drop-in that runs " + service + " in the reserved cgroup. Create it.",
			Content: shortHeader + "[Service]\n# Counts against the reservation, which the kubelet enforces on this slice.\nSlice=" + p.Reserved + "\n" + extra,
		}
	}
	controllers := ""
	if p.Cgroup == choice.CgroupV1 {
		controllers = fmt.Sprintf("# The kubelet wants the cgroup under every controller, and systemd leaves some out.\n"+
			"ExecStartPre=-/bin/mkdir -p /sys/fs/cgroup/cpu/%[1]s /sys/fs/cgroup/cpuset/%[1]s /sys/fs/cgroup/hugetlb/%[1]s\n", p.Reserved)
	}
	if p.Reserved == "system.slice" {
		return []File{dropIn("kubelet", controllers)}
	}
	files := []File{{
		Name: p.Reserved, Path: "/etc/systemd/system/" + p.Reserved, Apply: Create,
		Note: "The cgroup in which the reservation is enforced. Create it.",
		Content: shortHeader + `[Unit]
Description=Kubernetes node daemons
Before=slices.target

[Slice]
# The kubelet sets the limits, from kubeReserved. It does not create the cgroup.
CPUAccounting=true
MemoryAccounting=true
TasksAccounting=true
`,
	}, dropIn("kubelet", controllers)}
	for _, service := range runtimeServices(p) {
		files = append(files, dropIn(service, ""))
	}
	return files
}
