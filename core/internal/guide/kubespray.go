package guide

import (
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/installer"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/render"
)

const (
	groupVars = `"${INVENTORY:?}/group_vars/k8s_cluster"`
	playbook  = `ansible-playbook -b -i "${INVENTORY:?}" `
)

// ForKubespray returns the guide to Kubespray's variables.
func ForKubespray(p *plan.Plan, files []render.File) Guide {
	w := managed(p, files)
	caveat := "The variables' names were read from Kubespray " + catalog.NewestKubespray + ". "
	if releases := w.Release.Kubesprays(p.DualStack() || p.IPv6First()); releases != nil {
		caveat += "For Kubernetes " + w.Release.String() + ", use Kubespray " + strings.Join(releases, " or ") + "."
	} else {
		caveat = "> " + caveat + "That release does not install Kubernetes " + w.Release.String() + ", so you need a later one. A step below tests that it still has these names."
	}
	checks := Part{
		Title: "Test what the variables assume", Intro: "Run these on a node. They change nothing.",
		Steps: []Step{w.checkCgroup(), w.swapCheck(), w.checkSize()},
	}
	upgrade := w.hops(&Kubespray, "Kubespray, too, must go through each of its own releases in turn.", check("Back up etcd",
		"A control plane cannot be downgraded. Take a snapshot with `etcdctl snapshot save` on an etcd host, and keep it elsewhere as `etcd-before-upgrade.db`. It holds every Secret.",
		"test -s etcd-before-upgrade.db"))
	return w.forInstaller("Kubespray",
		"Unless a step names another machine, run commands in your Kubespray checkout, with these files copied there. Set `INVENTORY` to your inventory's folder.",
		caveat, checks, upgrade,
		Part{Title: "Apply the variables", Steps: []Step{w.lostReservation(), w.addVariables(), w.runPlaybook(), w.settingsArrived()}})
}

func (w writer) lostReservation() Step {
	return check("Test that your Kubespray keeps reservations",
		"**In Kubespray 2.21 to 2.25, `kube_reserved: false` silently removed the reservation**, so pods could starve the kubelet and the runtime "+
			"(kubernetes-sigs/kubespray#9692). It was the default. From 2.26 the amounts always apply, and `kube_reserved` and `system_reserved` only add the cgroups that enforce them. "+
			"If you ran one of those releases, your nodes may have nothing reserved, and their Allocatable will now shrink. Upgrade Kubespray rather than set `kube_reserved: true`.",
		`grep -E '^version: 2\.(2[7-9]|[3-9][0-9])\.' galaxy.yml`)
}

func (w writer) addVariables() Step {
	const name, target = installer.KubesprayName, groupVars + "/" + installer.KubesprayName
	return Step{
		Title: "Add the variables to the inventory",
		Do: Join(Sh("[ -e "+target+" ] ||\n  install -D -m 644 "+name+" "+target), Bullets(
			"Set `kube_version` to a patch release of "+w.Release.String()+" that your Kubespray knows, unless that is its default.",
			"Ansible reads a group's files in the order of their names, so this one beats the sample's `k8s-cluster.yml`. A variable of a host or of a narrower group beats both. "+
				"For nodes of another size, generate the file again and put it in their own group's folder.",
			"On a cluster that exists, `container_manager` must be the runtime that it has: these playbooks do not move a node to another.",
			If(w.p.ServiceCIDR == choice.DefaultServiceCIDR, "No service range is written, so the inventory's stays."),
			If(w.p.Settings.Value("resolvConf") != nil, "On Ubuntu and Fedora, Kubespray overrides `kube_resolv_conf` with systemd-resolved's file. Only `-e` beats that."),
			If(w.p.MaxPods > 254, "A node's /24 has too few addresses for this many pods, and Kubespray may stop at that. Lower `kube_network_node_prefix` before you create the cluster."),
			If(!w.Swap.OnHost(), "Kubespray turns swap off on every node, for good."), w.enforcementWarning())),
		Verify: Join("the file is in place, and Kubespray knows each name.", Sh("diff "+target+" "+name,
			`test -z "$(sed -n 's/^\([a-z0-9_]*\):.*/\1/p' `+name+` | while read -r name; do
  grep -rqw "$name" roles || echo "$name"
done)"`)),
		Back: Sh("rm " + target),
	}
}

func (w writer) runPlaybook() Step {
	return Step{
		Title: "Run Kubespray",
		Do: Join("For a new cluster:", Sh(playbook+"cluster.yml"),
			"For one that exists, this drains and changes one node at a time:", Sh(playbook+"upgrade-cluster.yml -e serial=1"),
			DriverHistory()+" These variables write it out on both sides. If that changes a node's driver, reboot the node: running containers stay in their old cgroups."),
		Verify: Join("on a node.", Sh("grep -x 'cgroupDriver: "+string(w.p.CgroupDriver)+"' "+installer.KubesprayKubeletPath, w.driverArrived())),
		Back:   "take the way back of the step before, and run `upgrade-cluster.yml` again.",
	}
}
