package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/host"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/source"
)

// A kernelValue is a parameter that the node needs to have one value.
type kernelValue struct {
	name, wanted string
	// live and boot are what the running kernel has and what the next boot gives. Either may be unknown.
	live, boot host.Assignment
}

func (p *Pass) kernelValue(name, wanted string) kernelValue {
	return kernelValue{name, wanted, p.LiveSysctls[name], p.Sysctls.Get(name)}
}

func (v kernelValue) isWrongNow() bool    { return v.live.Value != "" && v.live.Value != v.wanted }
func (v kernelValue) isWrongAtBoot() bool { return v.boot.Value != "" && v.boot.Value != v.wanted }

// wrongValue returns the finding for a parameter that is wrong now or at boot. so says what follows.
func (p *Pass) wrongValue(v kernelValue, so string) Finding {
	if !v.isWrongAtBoot() {
		finding := Finding{At: v.live.At, Message: fmt.Sprintf("%s is %s, so %s.", v.name, brief(v.live.Value), so), Related: []Related{{v.boot.At, "it is set at boot here"}}}
		if finding.Fix = "Run sysctl --system, and find what changed it."; v.boot.Value == "" {
			finding.Fix = fmt.Sprintf("Put %s = %s in a file under /etc/sysctl.d, and run sysctl --system.", v.name, v.wanted)
		}
		return finding
	}
	finding := Finding{
		At: v.boot.At, Message: fmt.Sprintf("%s sets %s to %s at boot, so %s.", fileName(v.boot.At.File), v.name, brief(v.boot.Value), so),
		Fix: fmt.Sprintf("Set it to %s here, and run sysctl --system.", v.wanted),
	}
	if v.live.Value == v.wanted {
		finding.Severity = Warning
		finding.Message = fmt.Sprintf("%s is %s now, but %s sets it to %s. After a reboot, %s.", v.name, v.wanted, fileName(v.boot.At.File), brief(v.boot.Value), so)
	}
	for _, earlier := range p.Sysctls.History(v.name) {
		if earlier.Value == v.wanted {
			finding.Related = []Related{{earlier.At, "this is read earlier, and loses"}}
		}
	}
	// A package's file is not to be edited, and a hardening baseline may have wanted the value.
	if strings.HasPrefix(v.boot.At.File.Path, "/etc/") && !strings.Contains(v.boot.Key, "*") {
		finding.Edits, finding.Activate, finding.NeedsConsent = []edit.Op{edit.Replace(v.boot.At, v.name+" = "+v.wanted)}, "sysctl -w "+v.name+"="+v.wanted, true
	} else {
		finding.Fix = fmt.Sprintf("Put %s = %s in a file under /etc/sysctl.d whose name sorts later, and run sysctl --system.", v.name, v.wanted)
	}
	return finding
}

var ipForwarding = Rule{
	ID: "ip-forwarding", Title: "The kernel does not forward packets", Severity: Error,
	Fix:      "Set net.ipv4.ip_forward = 1 in the file under /etc/sysctl.d that is read last, and run sysctl --system.",
	Messages: Messages{Refusals: []string{"ip_forward contents are not set to 1"}, Files: sysctlFiles},
	Check: func(p *Pass) {
		// Docker turns forwarding on when it starts.
		switch v, isDocker := p.kernelValue(host.IPForward, "1"), p.Facts.Runtime == choice.Docker; {
		case p.Setup != nil && !v.isWrongNow():
			// k3s and RKE2 turn it on when they start.
		case v.isWrongNow() && len(p.Active()) > 0, v.isWrongAtBoot() && !isDocker:
			p.Report(p.wrongValue(v, "pods cannot reach other nodes, and kubeadm refuses the host"))
		case v.live.Value == v.wanted && v.boot.Value == "" && !isDocker && len(p.Active()) > 0:
			p.Report(Finding{At: v.live.At, Severity: Warning, Message: v.name + " is 1 now, but no file sets it. After a reboot it is 0, unless the network add-on sets it."})
		}
	},
}

var bridgeFilter = Rule{
	ID: "bridge-netfilter", Title: "Traffic on a bridge does not pass through iptables", Severity: Error,
	Fix: "List br_netfilter in a file under /etc/modules-load.d, set " + host.BridgeFilter + " = 1 under /etc/sysctl.d, and reboot or load both.",
	Messages: Messages{
		Refusals: []string{"bridge-nf-call-iptables does not exist", "bridge-nf-call-iptables contents are not set to 1"},
		Failures: []string{"Failed to check br_netfilter"}, Files: sysctlFiles,
	},
	Check: func(p *Pass) {
		v, usesBridge := p.kernelValue(host.BridgeFilter, "1"), p.usesPlugin("flannel", "bridge")
		const so = "pods on a bridge cannot reach Services on their own node"
		isListed := host.LoadsModule(p.ModuleFiles, "br_netfilter")
		isAbsent := p.Facts.Live && v.live.Value == "" && p.LiveSysctls[host.IPForward].Value != ""
		// A module that is built into the kernel has no such file.
		isModule := p.Facts.Live && p.Exists("/sys/module/br_netfilter/initstate") || !p.Facts.Live && p.IsRoot
		finding := Finding{At: v.boot.At}
		switch isWanted := v.boot.Value == v.wanted; {
		case p.Setup != nil:
			return // k3s and RKE2 load the module, and set this, at each start.
		case (v.isWrongNow() || v.isWrongAtBoot()) && usesBridge:
			finding = p.wrongValue(v, so)
		case isAbsent && usesBridge:
			finding.At, finding.Message = p.network().File.Span(0, 0), "The module br_netfilter is not loaded, so "+so+"."
		case isWanted && !isListed && (isModule || isAbsent) && p.Facts.Runtime != choice.Docker:
			finding.Severity, finding.Message = Warning, "No file in modules-load.d names br_netfilter, so after a reboot "+v.name+" does not exist, and this line does nothing."
			finding.Fix, finding.ChangesBehaviour = "List br_netfilter in /etc/modules-load.d/br_netfilter.conf.", true
			finding.Edits, finding.Activate = []edit.Op{edit.CreateFile("/etc/modules-load.d/br_netfilter.conf", "br_netfilter\n")}, "modprobe br_netfilter"
		default:
			return
		}
		p.Report(finding)
	},
}

var kernelDefaults = Rule{
	ID: "kernel-defaults", Title: "protectKernelDefaults is on, and the kernel lacks the values that it wants", Severity: Error,
	Fix:      "Set vm.overcommit_memory = 1, kernel.panic = 10 and kernel.panic_on_oops = 1 in a file under /etc/sysctl.d, and run sysctl --system.",
	Messages: Messages{Refusals: []string{"invalid kernel flag"}, Files: "the kubelet's config file, " + sysctlFiles},
	Check: eachActive(func(p *Pass, k *node.Kubelet) {
		if !k.Bool("protectKernelDefaults") {
			return
		}
		// A copy of a node may have been made without its sysctl files.
		hasFiles := p.Facts.Live || p.Exists("/etc/sysctl.d")
		var unset []string
		finding := Finding{At: k.Anchor("protectKernelDefaults"), Severity: Warning}
		for _, sysctl := range catalog.ProtectedSysctls() {
			switch v := p.kernelValue(sysctl[0], sysctl[1]); {
			case v.isWrongAtBoot() || v.isWrongNow() && v.boot.Value != "":
				wrong := p.wrongValue(v, "the kubelet exits under protectKernelDefaults")
				wrong.Related, wrong.Fatal = append(wrong.Related, Related{finding.At, "protectKernelDefaults is on"}), wrong.Severity != Warning
				p.Report(wrong)
			case v.isWrongNow():
				finding.Severity, finding.Fatal, unset = Error, true, append(unset, v.name+" = "+v.wanted)
			case v.boot.Value == "" && hasFiles && slices.Contains([]string{"vm.overcommit_memory", "kernel.panic", "kernel.panic_on_oops"}, v.name):
				unset = append(unset, v.name+" = "+v.wanted)
			}
		}
		finding.Message = "protectKernelDefaults is on, and no sysctl file has " + listWords(unset, "or") + ". "
		switch {
		case unset == nil:
			return
		case finding.Fatal:
			finding.Message += "The kubelet exits."
		default:
			finding.Message += "After a reboot the kubelet exits, unless something else sets them."
		}
		finding.Fix = "Put those lines in a file under /etc/sysctl.d, and run sysctl --system."
		p.Report(finding)
	}),
}

var hostFileIgnored = Rule{
	ID: "host-file-ignored", Title: "A file of the host's is not read at boot", Severity: Warning,
	Fix: "Move the line to a file under /etc/sysctl.d whose name ends in .conf.",
	Check: func(p *Pass) {
		for _, a := range p.UnappliedSysctls {
			if (a.Key == host.IPForward || a.Key == host.BridgeFilter) && p.Sysctls.Get(a.Key).Value != a.Value {
				p.Report(Finding{At: a.At, Message: fmt.Sprintf("Nothing reads %s at boot, so this line does not set %s.", fileName(a.At.File), a.Key)})
			}
		}
		for _, file := range p.Consulted {
			if p.IsRoot && file.Encoding > source.UTF8BOM {
				p.Report(Finding{At: file.Span(0, 0), Message: fileName(file) + " is saved as UTF-16, which the host's programs do not read.", Fix: "Save it as UTF-8."})
			}
		}
	},
}
