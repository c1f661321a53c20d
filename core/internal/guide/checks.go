package guide

import (
	"fmt"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/quantity"
)

// An Assumption is something that the files take for granted of the host.
type Assumption struct {
	// Name is printed if the command fails, and Advice says what to do then.
	Name, Command, Advice string
	More                  Blocks
}

// testHost returns the step that tests all that a node's files assume.
func (b Bundle) testHost() Step {
	// Under OpenRC a later step mounts the cgroups.
	return b.TestAssumptions("Test the host", If(!b.openRC(), b.AssumeCgroup()), b.AssumeSwap(), b.assumeResolver(), b.assumeCNI(), b.AssumeSize(),
		If(!b.isNew() && b.From == b.Kubernetes, b.AssumeRuntime()))
}

// TestAssumptions returns one block of these tests and the choices' own, which names each that fails.
func (b Bundle) TestAssumptions(title string, assumptions ...Assumption) Step {
	commands := []string{"failed="}
	var advice []string
	var more Blocks
	for _, a := range append(assumptions, b.assumeChoices()...) {
		if a.Name != "" {
			commands = append(commands, a.Command+` || failed="$failed `+a.Name+`"`)
			advice, more = append(advice, Code(a.Name)+": "+a.Advice), Join(more, a.More)
		}
	}
	return Step{Title: title, Do: Join(P("This changes nothing. It prints `ok`, or the names of the tests that fail."),
		Sh(Lines(commands...), `echo "${failed:-ok}" && test -z "$failed"`), Bullets(advice...), more)}
}

func cgroupTest(version choice.Cgroup) string {
	if version == choice.CgroupV1 {
		return "test -d /sys/fs/cgroup/memory"
	}
	return "grep -qsw memory /sys/fs/cgroup/cgroup.controllers"
}

// AssumeCgroup tests the cgroup version.
func (b Bundle) AssumeCgroup() Assumption {
	advice := "On a v1 host, boot with `systemd.unified_cgroup_hierarchy=1`" + If(!b.Swap.ForPods(), ", or choose `--cgroup v1`") + "."
	if b.Cgroup == choice.CgroupV1 {
		advice = "On a v2 host, " + If(b.Kubernetes.RunsOnCgroupV2(), "choose `--cgroup v2`, or ") + "boot with `systemd.unified_cgroup_hierarchy=0`."
	}
	return Assumption{Name: "cgroup", Command: cgroupTest(b.Cgroup), Advice: "The files are for cgroup " + string(b.Cgroup) + ", with the memory controller on. " + advice}
}

// AssumeSwap is for a host that keeps its swap. On another, a step turns it off.
func (b Bundle) AssumeSwap() Assumption {
	return If(b.Swap.OnHost(), Assumption{
		Name: "swap", Command: "grep -q '^/' /proc/swaps", Advice: "The files are for a host with swap, so `failSwapOn` is false. " +
			If(b.Kubeadm && b.isNew() && !b.Kubernetes.SwapFailsPreflight(), "kubeadm only warns about it. ") + b.whoSwaps(),
		More: P("**Encrypt the swap device.** Secrets and memory-backed `emptyDir` volumes live in tmpfs, which can be swapped out.",
			"A recent kubelet prevents that with the mount option `noswap`, but kernels before 6.4 usually lack it."),
	})
}

func first(has func(catalog.Release) bool) string { return catalog.First(has).String() }

func (b Bundle) whoSwaps() string {
	switch {
	case b.Swap == choice.SwapNodeOnly && b.Kubernetes.HasNoSwap() && b.Cgroup == choice.CgroupV2:
		return "Pods are given no swap. The host's own processes may use it."
	case b.Swap == choice.SwapNodeOnly:
		return "Pods are not given swap, but only cgroup v2 with Kubernetes " + first(catalog.Release.HasNoSwap) +
			" or later keeps them all from it. Here a container without a memory limit can still be swapped out."
	case b.Swap == choice.SwapUnlimited:
		return "Any pod may use all of the swap. Kubernetes " + first(catalog.Release.HasNoSwap) + " removes this behaviour, so prefer `--swap limited`."
	case b.Swap == choice.SwapWorkload:
		return "Each pod says how much swap it wants. The feature is alpha."
	case !b.Kubernetes.HasProportionalSwap():
		return "A container's memory and swap together stay within its memory limit. From " + first(catalog.Release.HasProportionalSwap) +
			", only Burstable pods get swap, in proportion to their memory request."
	}
	return "A container of a Burstable pod may use its memory request ÷ the node's memory × the node's swap: with 8Gi of memory and 4Gi of swap, a request of 1Gi gives 512Mi. " +
		"Guaranteed and BestEffort pods get none. Nor does a container whose request equals its limit, nor, in recent releases, a static or system-critical pod."
}

func (b Bundle) assumeResolver() Assumption {
	const plain, resolved = `! grep -qE '^nameserver[[:space:]]+(127\.|::1)' /etc/resolv.conf`, "grep -qs ^nameserver " + catalog.ResolvedConfPath
	a := Assumption{Name: "resolver", Command: resolved + " || " + plain, Advice: Sentences(
		"Pods cannot reach a name server on the host's loopback address. Name a file with real servers, with `--set resolvConf=PATH`.",
		If(b.Kubeadm && b.Resolver == "" && b.Kubernetes.KubeadmSharesResolver(),
			"kubeadm gives the first node's path to every node, so if only some hosts have systemd-resolved, choose `--resolver` for each."))}
	switch {
	case b.Resolver == choice.Resolved:
		a.Command = resolved
	case b.Resolver == choice.PlainResolver || b.openRC():
		a.Command = plain
	}
	return If(b.Resolver != "" || b.Node.Settings.Value("resolvConf") == nil, a)
}

// assumeCNI is for an existing node. A new one is given the plugins.
func (b Bundle) assumeCNI() Assumption {
	return If(!b.isNew(), Assumption{
		Name: "cni", Command: "test -x " + b.CNIBinDir + "/loopback",
		Advice: "The runtime will look for network plugins in " + Code(b.CNIBinDir) + ". Choose the node's own folder with `--cni-bin-dir`, or pods will get no network. " +
			"Most add-ons use `/opt/cni/bin`, Debian's packages `/usr/lib/cni`, and Alpine's `/usr/libexec/cni`.",
	})
}

// AssumeSize tests the node's size, and shows what it leaves for pods.
func (b Bundle) AssumeSize() Assumption {
	r := b.Node.Resources
	if r == nil {
		return Assumption{}
	}
	rows := [][]string{{"Resource", "Capacity", "kubeReserved", "systemReserved", "Hard eviction", "Allocatable"}}
	var commands []string
	if s, f := r.CPU, quantity.FormatMilli; s.Capacity != 0 {
		rows = append(rows, []string{"CPU", f(s.Capacity), f(s.KubeReserved), f(s.SystemReserved), f(s.Eviction), f(s.Allocatable)})
		commands = append(commands, fmt.Sprintf(`test "$(grep -c '^processor' /proc/cpuinfo)" = %d`, (s.Capacity+999)/1000))
	}
	if s, f := r.Memory, quantity.FormatBytes; s.Capacity != 0 {
		rows = append(rows, []string{"Memory", f(s.Capacity), f(s.KubeReserved), f(s.SystemReserved), f(s.Eviction), f(s.Allocatable)})
		commands = append(commands, fmt.Sprintf(`test "$(($(grep ^MemTotal: /proc/meminfo | tr -dc 0-9) * 100 / %d))" -ge 85`, s.Capacity/quantity.Ki))
	}
	return Assumption{Name: "size", Command: All(commands...), More: Table(rows...), Advice: Sentences(
		"The reservation is for a node of this size. Allocatable is what it leaves for pods.",
		If(r.Memory.HugePages != 0, "Huge pages take another "+quantity.FormatBytes(r.Memory.HugePages)+" out of it."),
		If(r.Memory.Capacity != 0, "For an exact figure, give `MemTotal` from `/proc/meminfo` as `--memory`."))}
}
