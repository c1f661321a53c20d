package plan

import (
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
)

// installer finds the choices that Kubespray or Cluster API cannot express.
func (c *conflicts) installer() {
	if c.Installer == choice.Kubeadm || c.Installer == choice.Manual {
		return
	}
	if c.Init == choice.OpenRC {
		c.add("installer init", "The installer "+string(c.Installer)+" runs the kubelet under systemd, not OpenRC.",
			"Choose installer kubeadm or manual, or init systemd.")
	}
	if c.CloudInit {
		c.add("cloud-init installer", "The installer "+string(c.Installer)+" prepares the machine itself, so a cloud-init file would fight it.",
			"Leave cloud-init off, or choose installer kubeadm or manual.")
	}
	if c.Installer == choice.Kubespray {
		c.kubespray()
	} else if !c.Kubernetes.HasKubeletPatches() {
		first := catalog.First(catalog.Release.HasKubeletPatches).String()
		c.add("installer kubernetes", "Cluster API carries kubelet settings in a kubeadm patch, which kubeadm ignores before "+first+".",
			"Choose Kubernetes "+first+" or later, or installer kubeadm.")
	}
}

func (c *conflicts) kubespray() {
	if !c.Kubernetes.SuitsKubespray(false) {
		first := catalog.First(func(r catalog.Release) bool { return r.SuitsKubespray(false) })
		c.add("installer kubernetes", "kgen writes the variables of Kubespray "+catalog.OldestKubespray+" and later, which do not install Kubernetes "+c.Kubernetes.String()+".",
			"Choose Kubernetes "+first.String()+" or later, with from "+c.Kubernetes.String()+" for a guide to the upgrades.")
	}
	if c.CNIBinDir != choice.DefaultCNIBinDir {
		c.add("cni-bin-dir installer", "Kubespray always puts the CNI plugins in "+choice.DefaultCNIBinDir+".", "Leave cni-bin-dir unset.")
	}
	if c.RuntimeVersion.Known() {
		c.add("runtime-version installer", "Kubespray picks the runtime's version, and writes the runtime's file to suit it.",
			"Leave runtime-version unset. To pin one, set containerd_version, crio_version or docker_version in the inventory.")
	}
	for _, ranges := range [][2]string{{"service-cidr", c.ServiceCIDR}, {"pod-cidr", c.PodCIDR}} {
		switch prefixes := choice.Ranges(ranges[1]); {
		case len(prefixes) > 1 && prefixes[0].Addr().Is6():
			c.add(ranges[0]+" installer", "In a dual-stack cluster, Kubespray always puts IPv4 first.", "Give the IPv4 range first.")
		case len(prefixes) > 0 && prefixes[len(prefixes)-1].Addr().Is6() && !c.Kubernetes.SuitsKubespray(true):
			c.add(ranges[0]+" kubernetes installer", "The Kubespray that installs "+c.Kubernetes.String()+" has older variables for IPv6, which kgen does not write.",
				"Choose a later release, or set the ranges in the inventory yourself.")
		}
	}
}
