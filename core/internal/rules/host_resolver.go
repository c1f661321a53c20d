package rules

import (
	"fmt"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/node"
)

var resolverUnusable = Rule{
	ID: "resolver-unusable", Title: "resolvConf does not suit the host's resolver", Severity: Error,
	Why: "Pods get the name servers in resolvConf. systemd-resolved's stub at 127.0.0.53 is the pod itself from inside one, so CoreDNS loops and crashes; " +
		"and on a host without systemd-resolved its file does not exist, so no pod starts.",
	Fix:    "Set resolvConf: " + catalog.ResolvedConfPath + " with systemd-resolved, and /etc/resolv.conf without it.",
	Log:    "plugin/loop: Loop (127.0.0.1:55953 -> :53) detected for zone \".\"",
	Source: "kubernetes/kubeadm#273 and #3034; not measured",
	Check: eachActive(func(p *Pass, k *node.Kubelet) {
		if !knows(k, "resolvConf") {
			return
		}
		name := k.Text("resolvConf")
		finding := Finding{At: k.Anchor("resolvConf"), Related: []Related{{k.LocalResolver, "the only name server is on the loopback"}}}
		right := catalog.ResolvedConfPath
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
	}),
}
