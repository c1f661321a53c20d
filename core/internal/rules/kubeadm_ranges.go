package rules

import (
	"cmp"
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/kubeadm"
)

// ranges returns serviceSubnet or podSubnet, and reports what kubeadm refuses in it.
func (p *Pass) ranges(doc *kubeadm.Doc, key, fallback string) []netip.Prefix {
	path := "networking." + key
	text := cmp.Or(doc.Text(path), fallback)
	if text == "" || kubeadm.IsPlaceholder(text) {
		return nil
	}
	report := func(severity Severity, problem, fix string) {
		p.reportPath(doc, path, severity, fmt.Sprintf("is %.80q, ", text)+problem, fix)
	}
	var ranges []netip.Prefix
	for _, part := range strings.Split(text, ",") {
		prefix, ok := kubeadm.ParseRange(part)
		if !ok || len(ranges) == 2 || len(ranges) == 1 && ranges[0].Addr().Is4() == prefix.Addr().Is4() {
			report(Error, "which kubeadm refuses", "Write a range such as 10.244.0.0/16, or one of each IP family with a comma and no space.")
			return nil
		}
		ranges = append(ranges, prefix)
	}
	if len(ranges) == 2 && !p.kubeadmHasDualStack(doc) && p.Release.KubeadmValuesMeasured() {
		report(Error, "and kubeadm takes two ranges only with the gate IPv6DualStack", "Set IPv6DualStack: true in featureGates, or give one range.")
	}
	if len(ranges) == 1 && p.kubeadmHasDualStack(doc) && p.Release.KubeadmNeedsBothFamilies() {
		report(Error, "and with the gate IPv6DualStack kubeadm wants two ranges", "Give one range of each IP family.")
	}
	for _, prefix := range ranges {
		// kubeadm wants room for the tenth address, and the allocators count to 2^20 addresses and 2^16 nodes.
		const fewestBits, mostServiceBits, mostNodeBits = 4, 20, 16
		width := prefix.Addr().BitLen()
		shortest, longest, why := 2, width-fewestBits, "a size that kubeadm refuses"
		perNode, flag := p.nodeMask(doc, prefix)
		switch {
		case !p.Release.KubeadmChecksRangeSizes():
		case key == "serviceSubnet":
			shortest = width - mostServiceBits
		case perNode < 0:
			report(Error, "and kubeadm refuses the controller manager's "+flag, "Give "+flag+" a number, such as 24.")
		case perNode > 0:
			shortest, longest = max(perNode-mostNodeBits, shortest), min(perNode, longest)
			why = fmt.Sprintf("which kubeadm cannot share out as a /%d for each node", perNode)
		}
		switch bits := prefix.Bits(); {
		case bits < shortest || bits > longest:
			report(Error, why, fmt.Sprintf("Give a prefix length from /%d to /%d.", shortest, longest))
		case key == "podSubnet" && bits == p.sharedOutAs(doc, prefix):
			report(Warning, "which has room for one node: a second gets no pod range", "Give a larger range, such as 10.244.0.0/16.")
		}
	}
	return ranges
}

func (p *Pass) kubeadmHasDualStack(doc *kubeadm.Doc) bool {
	decides, isOn := p.Release.KubeadmDualStackGate()
	if given, isBool := doc.Get("featureGates.IPv6DualStack").Value().(bool); isBool {
		isOn = given
	}
	return isOn || !decides
}

// nodeMask returns the prefix length of a node's range as kubeadm sees it, and the flag that sets it.
// The length is 0 if kubeadm does not compare it or a template gives it, and -1 if it is no number.
func (p *Pass) nodeMask(doc *kubeadm.Doc, pods netip.Prefix) (bits int, flag string) {
	bits, flag = 24, "node-cidr-mask-size-ipv4"
	if pods.Addr().Is6() {
		bits, flag = 64, "node-cidr-mask-size-ipv6"
	}
	if !p.kubeadmHasDualStack(doc) {
		flag = "node-cidr-mask-size"
	}
	text, allocates := doc.Arg("controllerManager", flag), doc.Arg("controllerManager", "allocate-node-cidrs")
	if kubeadm.IsPlaceholder(text+allocates+doc.Text("controllerManager.extraArgs")) ||
		allocates == "false" && p.Release.KubeadmHeedsAllocateNodeCIDRs() {
		return 0, flag
	}
	if given, err := strconv.Atoi(text); err == nil && given > 0 {
		bits = given
	} else if text != "" {
		bits = -1
	}
	return bits, flag
}

// sharedOutAs returns the prefix length that the controller manager gives a node, or -1. Unlike kubeadm, it also reads the flag with no family.
func (p *Pass) sharedOutAs(doc *kubeadm.Doc, pods netip.Prefix) int {
	bits, _ := p.nodeMask(doc, pods)
	if text := doc.Arg("controllerManager", "node-cidr-mask-size"); text != "" {
		bits, _ = strconv.Atoi(text)
	}
	if bits == 0 || doc.Arg("controllerManager", "allocate-node-cidrs") == "false" {
		return -1
	}
	return bits
}
