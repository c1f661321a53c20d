package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/quantity"
	"github.com/kgen-project/kgen/core/internal/source"
)

func hostRules() []*Rule {
	return []*Rule{&swapOn, &swapNotAsMeant, &swapNeedsCgroupV2, &cgroupVersionRefused, &reservedAboveCapacity, &reservedCgroupMissing, &resolverUnusable}
}

// knows reports whether a setting's value is known: it is written, or nothing unseen could write it.
func knows(k *node.Kubelet, path string) bool { return k.Complete() || k.Setting(path).Written() }

// setField is Settings.Set, but gives a kubeadm file a KubeletConfiguration if it lacks one.
func setField(k *node.Kubelet, path string, value any) []edit.Op {
	if k.Plan == nil || k.Inputs.Config != nil || k.Setting(path).Written() || !k.Inputs.ViaKubeadm || k.Plan.Embedded || k.PlanDoc == nil {
		return k.Set(path, value)
	}
	if k.PlanDoc.API.EmbedsKubeletConfig() {
		return []edit.Op{edit.Set(k.PlanDoc.Doc, value, append([]string{"kubeletConfiguration", "baseConfig"}, strings.Split(path, ".")...)...)}
	}
	return []edit.Op{addKubeletDocument(k.Plan, nest(strings.Split(path, "."), value))}
}

// isOrDefaults says what a setting is, for a message.
func isOrDefaults(k *node.Kubelet, path string) string {
	if k.Setting(path).Written() {
		return "is"
	}
	return "defaults to"
}

var swapOn = Rule{
	ID: "swap-on", Title: "The host has swap, and the kubelet refuses to run with it", Severity: Error,
	Why: "failSwapOn defaults to true in every release, whatever the NodeSwap gate says. " +
		"Since 1.23 kubeadm only warns about swap, and then waits for a kubelet that never starts.",
	Fix:    "Set failSwapOn: false, or turn swap off on the host.",
	Log:    "running with swap on is not supported, please disable swap or set --fail-swap-on flag to false",
	Source: "Measured on the kubelet, 1.17 to 1.37",
	Check: func(p *Pass) {
		for _, k := range p.Active() {
			if !k.Bool("failSwapOn") || !knows(k, "failSwapOn") {
				continue
			}
			finding := Finding{At: k.Anchor("failSwapOn"), Related: []Related{{p.SwapEntry, "swap is turned on here"}}}
			setting := "failSwapOn " + isOrDefaults(k, "failSwapOn") + " true"
			switch {
			case p.Facts.Swap.OnHost():
				finding.Message, finding.Edits = fmt.Sprintf("The host has swap and %s, so the kubelet exits.", setting), setField(k, "failSwapOn", false)
			case p.SwapEntry.File != nil:
				finding.Severity, finding.Message = Warning, fmt.Sprintf("/etc/fstab turns swap on at boot and %s, so the kubelet will exit after a reboot.", setting)
				finding.Fix = "Comment out the swap line in /etc/fstab, or set failSwapOn: false."
			case p.Facts.Swap == "" && !k.Inputs.Dump:
				finding.Severity, finding.Message = Info, fmt.Sprintf("It is unknown whether the host has swap. If it has, the kubelet exits, since %s.", setting)
				finding.Fix = "Say what the host has with --swap. With swap, set failSwapOn: false."
			default:
				continue
			}
			p.Report(finding)
		}
	},
}

const swapBehaviorPath = "memorySwap.swapBehavior"

// podSwap returns the swapBehavior in effect, or "" if none gives swap to pods.
func podSwap(k *node.Kubelet) string {
	behavior := k.Text(swapBehaviorPath)
	if !k.Release.HasPodSwap() || !k.Feature("NodeSwap") || behavior == catalog.NoSwap {
		return ""
	}
	return behavior
}

var swapNotAsMeant = Rule{
	ID: "swap-not-as-meant", Title: "Pods do not get the swap that they are meant to", Severity: Error,
	Why:    "failSwapOn: false only lets the kubelet start. Whether pods may swap is decided by memorySwap.swapBehavior, which from 1.30 defaults to NoSwap.",
	Fix:    "Set memorySwap.swapBehavior to match the intent.",
	Source: "Measured on booted nodes; kubernetes/website, swap-memory-management.md",
	Check: func(p *Pass) {
		wanted := p.Facts.Swap.Behavior()
		for _, k := range p.Active() {
			if actual := podSwap(k); p.Facts.Swap.OnHost() && !p.Facts.SwapFromHost && knows(k, swapBehaviorPath) && actual != wanted {
				p.Report(p.swapFinding(k, actual, wanted))
			}
		}
	},
}

func (p *Pass) swapFinding(k *node.Kubelet, actual, wanted string) Finding {
	finding := Finding{At: k.Anchor(swapBehaviorPath)}
	switch {
	case wanted == "":
		finding.Severity, finding.Message = Warning, fmt.Sprintf("Swap is meant for the host alone, but swapBehavior is %s, which gives it to pods too.", actual)
		finding.Fix, finding.Edits, finding.ChangesBehaviour = "Set memorySwap.swapBehavior: NoSwap.", setField(k, swapBehaviorPath, catalog.NoSwap), true
		if !p.Release.HasNoSwap() {
			finding.Fix, finding.Edits = "Remove memorySwap and the NodeSwap gate.", nil
		}
		return finding
	case !slices.Contains(p.Release.SwapBehaviors(), wanted):
		finding.Message = fmt.Sprintf("Pods are meant to get %s swap, but Kubernetes %s has no swapBehavior %s.", p.Facts.Swap, p.Release, wanted)
		finding.Fix = "Choose another use of swap, or another release."
		return finding
	case actual == "":
		finding.Message = fmt.Sprintf("Pods are meant to get %s swap, but memorySwap.swapBehavior is not set to %s.", p.Facts.Swap, wanted)
	default:
		finding.Message = fmt.Sprintf("Pods are meant to get %s swap, but memorySwap.swapBehavior is %s, not %s.", p.Facts.Swap, actual, wanted)
	}
	finding.Fix = fmt.Sprintf("Set memorySwap.swapBehavior: %s.", wanted)
	if k.Text(swapBehaviorPath) != wanted {
		finding.Edits = setField(k, swapBehaviorPath, wanted)
	}
	if !k.Feature("NodeSwap") {
		finding.Message = fmt.Sprintf("Pods are meant to get %s swap, but get none: swapBehavior %s needs the NodeSwap gate, which is off.", p.Facts.Swap, wanted)
		finding.Fix = fmt.Sprintf("Set memorySwap.swapBehavior: %s, and turn the NodeSwap gate on.", wanted)
		if k.Inputs.Config != nil {
			finding.Edits = append(finding.Edits, k.SetEntry("featureGates", "NodeSwap", true)...)
		}
	}
	return finding
}

var swapNeedsCgroupV2 = Rule{
	ID: "swap-needs-cgroup-v2", Title: "LimitedSwap is set on a cgroup v1 host", Severity: Error,
	Why:    "Only cgroup v2 can limit a container's swap apart from its memory. From 1.30 the kubelet exits rather than go without.",
	Fix:    "Boot the host with cgroup v2, or set memorySwap.swapBehavior: NoSwap.",
	Log:    "swap feature is enabled and LimitedSwap but it is only supported with cgroupv2",
	Source: "Measured on the kubelet; kubernetes/kubernetes#123738",
	Check: func(p *Pass) {
		for _, k := range p.Active() {
			if podSwap(k) != catalog.LimitedSwap || p.Facts.Cgroup == choice.CgroupV2 {
				continue
			}
			finding := Finding{At: k.Anchor(swapBehaviorPath), Message: "swapBehavior is LimitedSwap and the host has cgroup v1, so the kubelet exits."}
			switch {
			case p.Facts.Cgroup == "":
				finding.Severity, finding.Message = Info, "LimitedSwap needs cgroup v2, and the host's cgroup version is unknown."
				finding.Fix = "Say what the host has with --cgroup; \"stat -fc %T /sys/fs/cgroup\" prints cgroup2fs for v2."
			case !p.Release.RefusesLimitedSwapOnCgroupV1():
				finding.Severity, finding.Fix = Warning, "Boot the host with cgroup v2."
				finding.Message = fmt.Sprintf("LimitedSwap needs cgroup v2, and the host has v1. From %s the kubelet exits on that.",
					catalog.First(catalog.Release.RefusesLimitedSwapOnCgroupV1))
			case !p.Facts.Swap.ForPods() && p.Facts.Swap != "" && !p.Facts.SwapFromHost:
				finding.Fix, finding.Edits = "Set memorySwap.swapBehavior: NoSwap.", k.Set(swapBehaviorPath, catalog.NoSwap)
			}
			p.Report(finding)
		}
	},
}

var cgroupVersionRefused = Rule{
	ID: "cgroup-version-refused", Title: "The kubelet refuses the host's cgroup version", Severity: Error,
	Why:    "cgroup v1 is on its way out: from 1.35 failCgroupV1 defaults to true. Before 1.19 it was cgroup v2 that the kubelet could not use.",
	Fix:    "Boot the host with cgroup v2 (systemd.unified_cgroup_hierarchy=1), or set failCgroupV1: false until it can be.",
	Log:    "kubelet is configured to not run on a host using cgroup v1",
	Source: "Measured on the kubelet, 1.18 to 1.37",
	Check: func(p *Pass) {
		for _, k := range p.Active() {
			finding := Finding{At: k.Anchor("failCgroupV1")}
			refuses := k.Bool("failCgroupV1") && knows(k, "failCgroupV1")
			setting := "failCgroupV1 " + isOrDefaults(k, "failCgroupV1") + " true"
			switch cgroup := p.Facts.Cgroup; {
			case cgroup == choice.CgroupV2 && !p.Release.RunsOnCgroupV2():
				finding.Message = fmt.Sprintf("The host has cgroup v2, on which the kubelet of %s does not start.", p.Release)
				finding.Fix = fmt.Sprintf("Boot the host with systemd.unified_cgroup_hierarchy=0, or use %s or later.", catalog.First(catalog.Release.RunsOnCgroupV2))
			case cgroup == choice.CgroupV1 && refuses:
				finding.Message = fmt.Sprintf("The host has cgroup v1 and %s, so the kubelet exits.", setting)
				finding.Fix = "Set failCgroupV1: false until the host can boot with cgroup v2."
				finding.Edits = setField(k, "failCgroupV1", false)
			case cgroup == choice.CgroupV1 && p.Release.HasFailCgroupV1() && k.Complete():
				finding.Severity, finding.Fix = Warning, "Boot the host with cgroup v2 (systemd.unified_cgroup_hierarchy=1)."
				finding.Message = fmt.Sprintf("The host has cgroup v1, which is deprecated: from %s the kubelet needs failCgroupV1: false to start on it.",
					catalog.First(catalog.Release.RefusesCgroupV1))
			case cgroup == "" && refuses && !k.Inputs.Dump:
				finding.Severity, finding.Message = Info, fmt.Sprintf("The host's cgroup version is unknown. On v1 the kubelet exits, since %s.", setting)
				finding.Fix = "Say what the host has with --cgroup; \"stat -fc %T /sys/fs/cgroup\" prints cgroup2fs for v2."
			default:
				continue
			}
			p.Report(finding)
		}
	},
}

var reservedAboveCapacity = Rule{
	ID: "reserved-above-capacity", Title: "The reservations leave nothing for pods", Severity: Error,
	Why:    "kubeReserved, systemReserved and the hard eviction threshold come off the node's capacity. The kubelet exits if they exceed it, but only once the runtime is up.",
	Fix:    "Reserve less; \"kgen generate --reserve\" sizes the amounts to the node.",
	Log:    "invalid Node Allocatable configuration. Resource \"memory\" has a reservation of {...} but capacity of {...}. Expected capacity >= reservation.",
	Source: "kubernetes/kubernetes, pkg/kubelet/cm/node_container_manager_linux.go",
	Check: func(p *Pass) {
		for _, k := range p.Active() {
			if memory := p.Facts.Memory; memory > 0 {
				p.checkCapacity(k, memory, quantity.Quantity.Value, quantity.FormatBytes,
					k.Entry("kubeReserved", "memory"), k.Entry("systemReserved", "memory"), k.Entry("evictionHard", "memory.available"))
			}
			cpus, err := kubelet.ParseCPUSet(k.Text("reservedSystemCPUs"))
			switch milli := p.Facts.MilliCPUs; {
			case milli == 0:
			case err != nil || cpus.Count == 0:
				p.checkCapacity(k, milli, quantity.Quantity.Milli, quantity.FormatMilli, k.Entry("kubeReserved", "cpu"), k.Entry("systemReserved", "cpu"))
			case int64(cpus.Highest)*1000 >= milli || int64(cpus.Count)*1000 >= milli:
				p.Report(Finding{
					At: k.Anchor("reservedSystemCPUs"), Fix: "List fewer CPUs, numbered from 0.",
					Message: fmt.Sprintf("reservedSystemCPUs is %q, but the node has only %s CPUs.", k.Text("reservedSystemCPUs"), quantity.FormatMilli(milli)),
				})
			}
		}
	},
}

func (p *Pass) checkCapacity(k *node.Kubelet, capacity int64, amountOf func(quantity.Quantity) int64, format func(int64) string, parts ...*kubelet.Setting) {
	finding := Finding{At: k.Anchor("kubeReserved")}
	var total, largest int64
	var terms []string
	for _, part := range parts {
		var amount int64
		if percent, isShare := strings.CutSuffix(part.Text(), "%"); isShare {
			// The kubelet reads 100% as "no threshold".
			if share, _ := strconv.ParseFloat(percent, 64); share > 0 && share < 100 {
				amount = int64(float64(capacity) * share / 100)
			}
		} else if parsed, err := quantity.Parse(part.Text()); err == nil {
			amount = min(amountOf(parsed), 1<<61)
		}
		if amount <= 0 {
			continue
		}
		total, terms = total+amount, append(terms, part.Path()+" "+part.Text())
		finding.Related = append(finding.Related, Related{part.Span, "this counts too"})
		if amount > largest && part.Span.File != nil {
			largest, finding.At = amount, part.Span
		}
	}
	if total >= capacity {
		finding.Message = fmt.Sprintf("The node's capacity is %s, and %s is kept from pods: %s.", format(capacity), format(total), strings.Join(terms, ", "))
		p.Report(finding)
	}
}

var reservedCgroupMissing = Rule{
	ID: "reserved-cgroup-missing", Title: "Nothing creates a cgroup in which a reservation is enforced", Severity: Warning,
	Why:    "The kubelet sets limits on kubeReservedCgroup and systemReservedCgroup, but does not create them. It exits if one is missing.",
	Fix:    "Create the cgroup before the kubelet starts, as \"kgen generate --enforce-reserved\" does, or enforce only pods.",
	Log:    "Failed to enforce Kube Reserved Cgroup Limits on \"/kube.slice\"",
	Source: "kubernetes/kubernetes, pkg/kubelet/cm/node_container_manager_linux.go",
	Check: func(p *Pass) {
		for _, k := range p.Active() {
			for _, enforced := range k.Strings("enforceNodeAllocatable") {
				owner, _, _ := strings.Cut(enforced, "-")
				field := owner + "ReservedCgroup"
				if name := strings.TrimSuffix(strings.Trim(k.Text(field), "/"), ".slice"); p.IsRoot && name != "" && !p.makesCgroup(name) {
					p.Report(Finding{At: k.Anchor(field), Message: fmt.Sprintf("%s is %s, and none of the node's files creates that cgroup. Without it, the kubelet exits.", field, k.Text(field))})
				}
			}
		}
	},
}

// makesCgroup reports whether a cgroup is there, or whether a unit or a script seems to make it.
func (p *Pass) makesCgroup(name string) bool {
	if strings.HasPrefix(name, "system") && p.Facts.Init != choice.OpenRC || slices.ContainsFunc([]string{
		"/sys/fs/cgroup/" + name, "/sys/fs/cgroup/" + name + ".slice", "/sys/fs/cgroup/memory/" + name, "/etc/systemd/system/" + name + ".slice",
	}, p.Exists) {
		return true
	}
	return slices.ContainsFunc(p.Files, func(file *source.File) bool {
		kind := p.Kinds[file]
		return (kind == node.UnitFile || kind == node.ShellFile) && (strings.Contains(file.Text, "Slice="+name) || strings.Contains(file.Text, "/sys/fs/cgroup"))
	})
}

const resolvedPath = "/run/systemd/resolve/resolv.conf"

var resolverUnusable = Rule{
	ID: "resolver-unusable", Title: "resolvConf does not suit the host's resolver", Severity: Error,
	Why: "Pods get the name servers in resolvConf. systemd-resolved's stub at 127.0.0.53 is the pod itself from inside one, so CoreDNS loops and crashes; " +
		"and on a host without systemd-resolved its file does not exist, so no pod starts.",
	Fix:    "Set resolvConf: " + resolvedPath + " with systemd-resolved, and /etc/resolv.conf without it.",
	Log:    "plugin/loop: Loop (127.0.0.1:55953 -> :53) detected for zone \".\"",
	Source: "kubernetes/kubeadm#273 and #3034; not measured",
	Check: func(p *Pass) {
		for _, k := range p.Active() {
			if knows(k, "resolvConf") {
				p.checkResolver(k, k.Text("resolvConf"))
			}
		}
	},
}

func (p *Pass) checkResolver(k *node.Kubelet, name string) {
	finding := Finding{At: k.Anchor("resolvConf"), Related: []Related{{k.LocalResolver, "the only name server is on the loopback"}}}
	right := resolvedPath
	usesStub := name == "/etc/resolv.conf" && p.Facts.Resolver == choice.Resolved || strings.HasSuffix(name, "/stub-resolv.conf") ||
		strings.Contains(k.LocalResolver.Text(), "127.0.0.53")
	switch {
	case strings.HasPrefix(name, "/run/systemd/resolve/") && (p.Facts.Resolver == choice.PlainResolver || p.Facts.Init == choice.OpenRC):
		right, finding.Message = "/etc/resolv.conf", fmt.Sprintf("resolvConf is %s, but the host does not run systemd-resolved, so no pod starts.", name)
	case usesStub && (k.LocalResolver.File != nil || !k.ResolverSeen):
		finding.Message = fmt.Sprintf("resolvConf %s %s, which names systemd-resolved's stub. Pods cannot reach that, and CoreDNS loops.", isOrDefaults(k, "resolvConf"), name)
	case k.LocalResolver.File != nil:
		finding.Severity, finding.Message = Warning, fmt.Sprintf("resolvConf is %s, whose only name server is on the host's loopback, which pods cannot reach.", name)
		finding.Fix = "Point resolvConf at a file that lists the upstream name servers."
		p.Report(finding)
		return
	default:
		return
	}
	finding.Fix, finding.Edits = fmt.Sprintf("Set resolvConf: %s.", right), setField(k, "resolvConf", right)
	p.Report(finding)
}
