package guide

import (
	"fmt"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/quantity"
)

func (w writer) checks() Part {
	return Part{
		Title: "Test what the files assume",
		Intro: "These steps change nothing. Where one fails, change the node or generate the files again with another choice." +
			If(w.upgrades(), " They describe the node as it should end up, so the upgrades below may be what changes it."),
		Steps: []Step{w.checkCgroup(), w.checkSwap(), w.checkResolver(), w.checkRuntime(), w.checkCNI(), w.checkSize()},
	}
}

func check(title, explanation, commands string) Step {
	return Step{Title: title, Do: explanation, Verify: Test(commands), Back: NothingToUndo}
}

func cgroupTest(version choice.Cgroup) string {
	if version == choice.CgroupV1 {
		return "test -d /sys/fs/cgroup/memory"
	}
	return "grep -w memory /sys/fs/cgroup/cgroup.controllers"
}

func (w writer) checkCgroup() Step {
	text := "The files are for cgroup " + string(w.Cgroup) + ", with the memory controller on."
	switch {
	case w.openRC():
		text += " Under OpenRC, `rc_cgroup_mode` decides the version, and a later step sets it. So this test may fail for now."
	case w.Cgroup == choice.CgroupV2:
		text += " On a v1 host, boot with `systemd.unified_cgroup_hierarchy=1`" + If(!w.Swap.ForPods(), ", or choose `--cgroup v1`") + "."
	default:
		text += " On a v2 host, " + If(w.Release.RunsOnCgroupV2(), "choose `--cgroup v2`, or ") + "boot with `systemd.unified_cgroup_hierarchy=0`."
	}
	return check("Test the cgroup version", text, cgroupTest(w.Cgroup))
}

const (
	swapIsOff = `test "$(grep -c '^/' /proc/swaps)" = 0`
	swapIsOn  = `grep '^/' /proc/swaps`
)

func (w writer) checkSwap() Step {
	preflight := ""
	switch {
	case !w.Kubeadm:
	case !w.Release.SwapFailsPreflight():
		preflight = "kubeadm's preflight only warns about swap, which hides that a kubelet with the default `failSwapOn` will not start."
	case w.Swap.OnHost():
		preflight = "This kubeadm's preflight stops at swap, so its file lists `Swap` under `ignorePreflightErrors`."
	default:
		preflight = "This kubeadm's preflight stops at it too."
	}
	if !w.Swap.OnHost() {
		return check("Test swap", Sentences("The files are for a host without swap, and the kubelet exits if it finds any.", preflight,
			"A later step turns swap off. To keep it, choose `--swap node-only`"+If(w.Release.HasPodSwap(), " or `--swap limited`")+"."), swapIsOff)
	}
	return check("Test swap", Join(
		Sentences("The files are for a host with swap, so `failSwapOn` is false.", preflight), w.whoSwaps(),
		"**Encrypt the swap device.** Secrets and memory-backed `emptyDir` volumes live in tmpfs, which can be swapped out. "+
			"A recent kubelet prevents that with the mount option `noswap`, but kernels before 6.4 usually lack it, so there Secrets can reach the disk."), swapIsOn)
}

func (w writer) whoSwaps() string {
	switch {
	case w.Swap == choice.SwapNodeOnly && w.Release.HasNoSwap() && w.Cgroup == choice.CgroupV2:
		return "Pods are given no swap. The host's own processes may use it."
	case w.Swap == choice.SwapNodeOnly:
		return "Pods are not given swap, but only cgroup v2 with Kubernetes " + catalog.First(catalog.Release.HasNoSwap).String() +
			" or later keeps them all from it. Here a container without a memory limit can still be swapped out."
	case w.Swap == choice.SwapUnlimited:
		return "Any pod may use all of the swap. Kubernetes " + catalog.First(catalog.Release.HasNoSwap).String() + " removes this behaviour, so prefer `--swap limited`."
	case w.Swap == choice.SwapWorkload:
		return "Each pod says how much swap it wants. The feature is alpha."
	case !w.Release.HasProportionalSwap():
		return "A container's memory and swap together stay within its memory limit. From " + catalog.First(catalog.Release.HasProportionalSwap).String() +
			", only Burstable pods get swap, in proportion to their memory request."
	}
	return "A container of a Burstable pod may use its memory request ÷ the node's memory × the node's swap: with 8Gi of memory and 4Gi of swap, a request of 1Gi gives 512Mi. " +
		"Guaranteed and BestEffort pods get none. Nor does a container whose request equals its limit, nor, in recent releases, a static or system-critical pod."
}

func (w writer) checkResolver() Step {
	const title, why = "Test the resolver", "Pods cannot reach a name server on the host's loopback address, and CoreDNS loops and crashes if it is given one."
	const plain = `test "$(grep -cE '^nameserver[[:space:]]+(127\.|::1)' /etc/resolv.conf)" = 0`
	const resolved = "grep '^nameserver' " + catalog.ResolvedConfPath
	switch {
	case w.p.Resolver == choice.Resolved:
		return check(title, why+" So the kubelet reads the list of real servers that systemd-resolved keeps.", resolved)
	case w.p.Resolver == choice.PlainResolver || w.openRC():
		return check(title, why+" The kubelet reads `/etc/resolv.conf`, which must name real servers. If it cannot, name another file with `--set resolvConf=PATH`.", plain)
	}
	how := " Where systemd-resolved runs, a later step points `resolvConf` at its list of real servers."
	if w.Kubeadm {
		how = " Where systemd-resolved runs, kubeadm points the kubelet at its list of real servers." +
			If(w.Release.KubeadmSharesResolver(), " It also hands the first node's path to every node that joins, so if your hosts differ, choose `--resolver` for each.")
	}
	return check(title, why+how, "if systemctl is-active --quiet systemd-resolved; then\n  "+resolved+"\nelse\n  "+plain+"\nfi")
}

func (w writer) checkRuntime() Step {
	program, pattern, text := w.Runtime.Program(), "", ""
	switch version := w.p.RuntimeVersion; {
	case version.Known():
		text, pattern = "The runtime's file is for "+w.runtimeName()+" "+version.String()+".", fmt.Sprintf(`%d\.0?%d\.`, version.Major, version.Minor)
	case w.Runtime == choice.CRIO:
		text, pattern = "CRI-O's minor must be Kubernetes', "+w.Release.String()+".", strings.ReplaceAll(w.Release.String(), ".", `\.`)+`\.`
	case w.Runtime == choice.Docker && w.Cgroup == choice.CgroupV2:
		text, pattern = "On cgroup v2, Docker must be 20.10 or later.", `[2-9][0-9]\.`
	case w.Runtime == choice.Docker:
		text, pattern = "Docker must be 17.03 or later.", `[1-9][0-9]\.`
	default:
		text, pattern = w.suitableContainerds()
	}
	return check("Test the runtime's version", text+" The test passes on a new node that has no runtime yet.",
		"if command -v "+program+" >/dev/null; then\n  "+program+" --version | grep -E '[ v]"+pattern+"'\nfi")
}

func (w writer) suitableContainerds() (text, pattern string) {
	var patterns []string
	var oldest catalog.Containerd
	runs2 := false
	for _, c := range catalog.Containerds() {
		if !w.Release.RunsContainerd(c) || w.Release.MayNeedDriverFromCRI() && !c.ReportsDriver() {
			continue
		}
		if !oldest.Known() {
			oldest = c
		}
		runs2 = c.Major == 2
	}
	if oldest.Major == 1 {
		patterns = append(patterns, fmt.Sprintf(`1\.[%d-7]`, oldest.Minor))
	}
	if runs2 {
		patterns = append(patterns, `2\.[0-9]+`)
	}
	var recommended []string
	for _, version := range w.Release.RecommendedContainerd() {
		recommended = append(recommended, version.String())
	}
	return Sentences("This kubelet needs containerd "+oldest.String()+" or later"+If(!runs2, ", and older than 2.0")+".",
			If(len(recommended) > 1, "containerd itself recommends one of these lines, from the patch shown: "+strings.Join(recommended, ", ")+".")),
		"(" + strings.Join(patterns, "|") + `)\.`
}

func (w writer) checkCNI() Step {
	folder := w.p.CNIBinDir
	var others []string
	for _, other := range []string{choice.DefaultCNIBinDir, "/usr/lib/cni", "/usr/libexec/cni"} {
		if other != folder {
			others = append(others, other+"/*")
		}
	}
	return check("Test the CNI folder",
		"The runtime will look for network plugins in "+Code(folder)+". Most network add-ons install into `/opt/cni/bin`, Debian's packages into `/usr/lib/cni` and Alpine's into `/usr/libexec/cni`. "+
			"The test fails if the node has plugins only in another of these. Then choose that one with `--cni-bin-dir`, or pods will never get a network.",
		"ls "+folder+`/* 2>/dev/null || test -z "$(ls `+strings.Join(others, " ")+` 2>/dev/null)"`)
}

func (w writer) checkSize() Step {
	r := w.p.Resources
	if r == nil {
		return Step{}
	}
	rows := [][]string{{"Resource", "Capacity", "kubeReserved", "systemReserved", "Hard eviction", "Allocatable"}}
	var commands []string
	if s, f := r.CPU, quantity.FormatMilli; s.Capacity != 0 {
		rows = append(rows, []string{"CPU", f(s.Capacity), f(s.KubeReserved), f(s.SystemReserved), f(s.Eviction), f(s.Allocatable)})
		commands = append(commands, fmt.Sprintf(`test "$(grep -c '^processor' /proc/cpuinfo)" = %d`, (s.Capacity+999)/1000))
	}
	if s, f := r.Memory, quantity.FormatBytes; s.Capacity != 0 {
		rows = append(rows, []string{"Memory", f(s.Capacity), f(s.KubeReserved), f(s.SystemReserved), f(s.Eviction), f(s.Allocatable)})
		commands = append(commands, fmt.Sprintf(`awk '/^MemTotal:/ { print; exit !($2 > 0.85 * %[1]d && $2 < 1.15 * %[1]d) }' /proc/meminfo`, s.Capacity/quantity.Ki))
	}
	return check("Test the node's size", Join("Allocatable is what the reservations and the eviction threshold leave for pods:", Table(rows...),
		If(r.Memory.Capacity != 0, "The kubelet's capacity is `MemTotal`, a little under the memory that is fitted. Give that figure as `--memory` for an exact Allocatable.")),
		Lines(commands...))
}
