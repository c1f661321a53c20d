package feature

import (
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
)

var operatingSystem = Feature{
	Choice: choice.Choice{
		Name: "os", Label: "Operating system", Group: choice.GroupInstall, Kind: choice.Select, Options: osOptions(),
		Help: "Gives the guide that family's own commands, and sets the defaults of init, resolver and cni-bin-dir.",
	},
	Describes: true,
	Conflicts: func(v choice.Values) []*choice.Error {
		os := v.OS()
		return refuseIf(os.Name != "" && v.Init != os.Init, "init os", os.Label+" starts its services with "+os.Init.Title()+".",
			"Choose init "+string(os.Init)+", or os auto.")
	},
	Add: func(n *desired.Node) error {
		// A tool that installs the node prepares its system too.
		if n.Installer != choice.Kubeadm && n.Installer != choice.Manual {
			return nil
		}
		os := n.OS()
		if os.Name == choice.RaspberryPi {
			prepareRaspberryPi(n)
		}
		if !n.Swap.OnHost() && os.Name == choice.Fedora {
			n.AddFile(desired.File{
				Name: "zram-generator.conf", Path: "/etc/systemd/zram-generator.conf", Note: "Turns Fedora's swap on zram off. Create it.",
				Content: "# This overrides the package's file, and has no device. So no swap appears at boot.\n",
			})
		}
		if os.Packages == choice.Dnf && n.From == 0 {
			openFirewall(n)
			prepareSELinux(n)
		}
		return nil
	},
}

func osOptions() []choice.Option {
	options := []choice.Option{{Value: choice.Auto, Label: "Automatic", Help: "The commands test for apt or dnf."}}
	for _, os := range choice.OSes() {
		options = append(options, choice.Option{Value: os.Name, Label: os.Label, Spellings: os.Spellings})
	}
	return options
}

func prepareRaspberryPi(n *desired.Node) {
	const cmdline = "/boot/firmware/cmdline.txt"
	task := desired.Task{
		Stage: desired.First, Title: "Prepare the Raspberry Pi",
		Text: "Its kernel starts with the memory cgroup off, which the kubelet needs. If this prints `reboot`, do that before you go on.",
		Commands: "grep -qw cgroup_enable=memory " + cmdline + " ||\n  { cp " + cmdline + " " + cmdline + catalog.BackupSuffix + " && " +
			`echo "$(cat ` + cmdline + catalog.BackupSuffix + `) cgroup_enable=memory" >` + cmdline + "; }\n" +
			"grep -qw cgroup_enable=memory /proc/cmdline || echo reboot",
		Rollback: "[ ! -e " + cmdline + catalog.BackupSuffix + " ] || mv " + cmdline + catalog.BackupSuffix + " " + cmdline,
	}
	if !n.Swap.OnHost() {
		task.Commands = "systemctl mask dphys-swapfile.service\n" + task.Commands
		task.Rollback += "\nsystemctl unmask dphys-swapfile.service"
		task.Text += " It also ends the swap file or the zram that Raspberry Pi OS adds at boot."
		n.AddFile(desired.File{
			Name: "rpi-swap.conf", Path: "/etc/rpi/swap.conf.d/90-kgen.conf", Note: "Keeps rpi-swap from adding swap. Create it.", Content: "[Main]\nMechanism=none\n",
		})
	}
	n.AddTask(task)
}

// openFirewall opens the ports that kubernetes/website lists in ports-and-protocols.md.
func openFirewall(n *desired.Node) {
	ports := "10250/tcp 10256/tcp 30000-32767/tcp 30000-32767/udp" + textUnless(n.Role == choice.Worker, " 6443/tcp 2379-2380/tcp")
	change := func(verb string) string {
		lines := "if systemctl is-active --quiet firewalld; then\n  for port in " + ports + "; do firewall-cmd --permanent --" + verb + "-port=\"$port\"; done\n"
		for _, inside := range choice.Ranges(n.ServiceCIDR + "," + n.PodCIDR) {
			lines += "  firewall-cmd --permanent --zone=trusted --" + verb + "-source=" + inside.String() + "\n"
		}
		return lines + "  firewall-cmd --reload\nfi"
	}
	n.AddTask(desired.Task{
		Stage: desired.OnHost, Title: "Open the firewall", Commands: change("add"), Rollback: change("remove"),
		Text: "This opens Kubernetes' ports in firewalld, and trusts the cluster's own ranges. Open your network add-on's ports too" +
			textUnless(n.PodCIDR != "", ", and trust its pod range") + ".",
	})
}

func prepareSELinux(n *desired.Node) {
	n.AddTask(desired.Task{
		Stage: desired.OnHost, Title: "Prepare SELinux", Commands: "dnf install -y container-selinux",
		Text: "This installs the policy for containers, and leaves SELinux as it is. kubeadm's own instructions make it permissive, since some network add-ons " +
			"cannot reach the host's files otherwise. If `ausearch -m avc` shows such denials, run `setenforce 0` and set `SELINUX=permissive` in `/etc/selinux/config`." +
			textUnless(!n.Has("data-dir"), " Give the runtime's new folder the labels of its usual one, with `semanage fcontext -a -e` and `restorecon`."),
	})
}
