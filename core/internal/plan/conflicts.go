package plan

import (
	"fmt"
	"net/netip"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/sizing"
)

// Conflicts returns every reason why the choices cannot go together, short of what "set" holds.
func Conflicts(v choice.Values) []*choice.Error {
	c := conflicts{Values: v.WithDefaults()}
	c.releases()
	c.swap()
	c.host()
	c.runtime()
	c.installer()
	c.reservation()
	c.network()
	return c.found
}

type conflicts struct {
	choice.Values
	found []*choice.Error
}

// refusal names the choices with spaces between, the one to blame first.
func refusal(choices, problem, wayOut string) *choice.Error {
	return &choice.Error{Choices: strings.Fields(choices), Problem: problem, WayOut: wayOut}
}

func (c *conflicts) add(choices, problem, wayOut string) {
	c.found = append(c.found, refusal(choices, problem, wayOut))
}

func (c *conflicts) releases() {
	if c.Kubernetes < catalog.OldestTarget {
		c.add("kubernetes", "Files are generated for Kubernetes "+catalog.OldestTarget.String()+" and later, not for "+c.Kubernetes.String()+".",
			"Choose a later release, with from "+c.Kubernetes.String()+" for a guide to the upgrades.")
	}
	if c.From > c.Kubernetes {
		c.add("from kubernetes", "From "+c.From.String()+" to "+c.Kubernetes.String()+" is a downgrade, which Kubernetes does not support.",
			"Give the release that the node runs now as from, and the one that it will run as kubernetes.")
	}
}

func (c *conflicts) swap() {
	r := c.Kubernetes
	first := func(has func(catalog.Release) bool) string { return catalog.First(has).String() }
	switch {
	case c.Swap == choice.SwapWorkload && !r.HasWorkloadSwap():
		c.add("swap kubernetes", "Swap per workload arrives in Kubernetes "+first(catalog.Release.HasWorkloadSwap)+", after "+r.String()+".",
			"Choose that release, or swap limited or node-only.")
	case c.Swap.ForPods() && !r.HasPodSwap():
		c.add("swap kubernetes", "Pods get "+string(c.Swap)+" swap only from Kubernetes "+first(catalog.Release.HasPodSwap)+", not on "+r.String()+".",
			"Choose a later release, or swap node-only.")
	case c.Swap == choice.SwapUnlimited && !r.HasUnlimitedSwap():
		c.add("swap kubernetes", "Unlimited swap was removed in Kubernetes "+first(catalog.Release.HasNoSwap)+": a "+r.String()+" kubelet refuses UnlimitedSwap.",
			"Choose swap limited.")
	case c.Swap.ForPods() && c.Cgroup == choice.CgroupV1 && (c.Swap != choice.SwapUnlimited || r.HasProportionalSwap()):
		c.add("swap cgroup", "Pods get "+string(c.Swap)+" swap only on cgroup v2, not on cgroup v1.",
			"Choose cgroup v2, or swap node-only.")
	}
}

func (c *conflicts) host() {
	if c.Cgroup == choice.CgroupV2 && !c.Kubernetes.RunsOnCgroupV2() {
		c.add("cgroup kubernetes", "A "+c.Kubernetes.String()+" kubelet does not start on cgroup v2.",
			"Choose cgroup v1, or Kubernetes "+catalog.First(catalog.Release.RunsOnCgroupV2).String()+" or later.")
	}
	if c.Init != choice.OpenRC {
		return
	}
	if c.CgroupDriver == choice.DriverSystemd {
		c.add("cgroup-driver init", "The systemd cgroup driver needs systemd running, and the init system is OpenRC.",
			"Choose cgroup-driver cgroupfs, or init systemd.")
	}
	if c.Resolver == choice.Resolved {
		c.add("resolver init", "systemd-resolved does not run under OpenRC.", "Choose resolver plain, or init systemd.")
	}
}

func (c *conflicts) runtime() {
	version := c.RuntimeVersion
	if !version.Known() {
		return
	}
	named := string(c.Runtime) + " " + version.String()
	oldest := catalog.PortableSchema.OldestContainerd()
	containerd := c.Runtime == choice.Containerd
	switch {
	case containerd && (version.Before(oldest.Version) || version.AtLeast(3, 0) || version.Major == 1 && version.AtLeast(1, 8)):
		c.add("runtime-version runtime", "kgen has no file for "+named+".",
			"Give the version that containerd --version prints, from "+oldest.String()+" to 2.x, or leave runtime-version unset.")
	case containerd && !c.Kubernetes.RunsContainerd(catalog.Containerd{Version: version}):
		wayOut := "Use containerd 1.7."
		if c.Kubernetes.NeedsCRIv1() {
			wayOut = "Use containerd 1.6 or later."
		}
		c.add("runtime-version kubernetes", named+" and Kubernetes "+c.Kubernetes.String()+" have no version of the CRI in common.", wayOut)
	case c.Runtime == choice.CRIO && (version.Major != 1 || !version.AtLeast(1, int(catalog.OldestTarget))):
		c.add("runtime-version runtime", "kgen has no file for "+named+".",
			"CRI-O's minor matches Kubernetes': give "+c.Kubernetes.String()+", or leave runtime-version unset.")
	case c.Cgroup == choice.CgroupV2 && (containerd && !version.AtLeast(1, 4) || c.Runtime == choice.Docker && !version.AtLeast(20, 10)):
		c.add("runtime-version cgroup", named+" does not run on cgroup v2.", "Use containerd 1.4 or Docker 20.10 at least, or choose cgroup v1.")
	}
}

func (c *conflicts) reservation() {
	if missing := sizing.Missing(c.Reserve, size(c.Values)); missing != nil {
		c.add(strings.Join(missing, " ")+" reserve", "The "+string(c.Reserve)+" reservation depends on the node's size.",
			"Give "+strings.Join(missing, " and ")+", or choose reserve baseline.")
	}
	if c.EnforceReserved && c.Reserve == choice.ReserveNone {
		c.add("enforce-reserved reserve", "With reserve none there is no reservation to enforce.", "Choose a reservation, or leave enforce-reserved off.")
	}
}

func size(v choice.Values) sizing.Node {
	return sizing.Node{MilliCPUs: v.MilliCPUs, Memory: v.Memory, MaxPods: v.MaxPods}
}

func (c *conflicts) network() {
	// The range must hold the DNS address, and the API server's allocator takes 20 bits at most.
	const fewestBits, mostBits = 4, 20
	services, pods := choice.Ranges(c.ServiceCIDR), choice.Ranges(c.PodCIDR)
	for _, service := range services {
		if width := service.Addr().BitLen(); width-service.Bits() < fewestBits || width-service.Bits() > mostBits {
			c.add("service-cidr", "A cluster cannot use a service range of the size of "+service.String()+".",
				fmt.Sprintf("Give a prefix length from /%d to /%d.", width-mostBits, width-fewestBits))
		}
		for _, pod := range pods {
			if pod.Overlaps(service) {
				c.add("pod-cidr service-cidr", "The pod range "+pod.String()+" overlaps the service range "+service.String()+".", "Move one of them.")
			}
		}
	}
	if len(pods) > 0 && len(services) > 0 && pods[0].Addr().Is4() != services[0].Addr().Is4() {
		c.add("pod-cidr service-cidr", "The pod range "+c.PodCIDR+" and the service range "+c.ServiceCIDR+" start with different IP families.",
			"Give both the same family first.")
	}
	for _, pod := range pods {
		c.podRange(pod)
	}
}

// podRange applies kubeadm's test that the range divides into the controller manager's default range for each node.
func (c *conflicts) podRange(pods netip.Prefix) {
	const mostNodeBits = 16
	perNode := 24
	if pods.Addr().Is6() {
		perNode = 64
	}
	if c.Installer != choice.Manual && (pods.Bits() > perNode || perNode-pods.Bits() > mostNodeBits) {
		c.add("pod-cidr", fmt.Sprintf("Each node gets a /%d, which kubeadm cannot share out of %s.", perNode, pods),
			fmt.Sprintf("Give a prefix length from /%d to /%d.", perNode-mostNodeBits, perNode))
	}
}
