package feature

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/kubelet"
)

var nodeName = Feature{
	Choice: choice.Choice{
		Name: "node-name", Label: "Name", Group: choice.GroupNode, Kind: choice.Text, Example: "gpu-1",
		Help:      "The Node's name, if it is not the host name. It cannot change once the node has joined.",
		NamesNode: true,
		Read: func(text string) (string, string) {
			name, fault := readDomain(text)
			return name, textUnless(fault == "", "Write a name of letters, digits, dashes and dots, such as gpu-1.")
		},
	},
	Add: func(n *desired.Node) error {
		if name := n.Get("node-name"); name != "" {
			n.AddFlag(desired.Flag{Name: "hostname-override", Value: name, Standard: true, IsFinal: true})
			n.SetKubeadm(kubeadm.Init, "nodeRegistration.name", name)
			n.SetKubeadm(kubeadm.Join, "nodeRegistration.name", name)
		}
		return nil
	},
}

var nodeIP = Feature{
	Choice: choice.Choice{
		Name: "node-ip", Label: "IP address", Group: choice.GroupNode, Kind: choice.Text, Example: "192.0.2.21",
		Help:      "The address by which the cluster reaches the node; for dual stack, two with a comma.",
		NamesNode: true,
		Read: func(text string) (string, string) {
			const wayOut = "Write one of the node's addresses, or an IPv4 and an IPv6 address with a comma."
			var texts []string
			for part := range strings.SplitSeq(text, ",") {
				address, err := netip.ParseAddr(strings.TrimSpace(part))
				if err != nil || !address.IsGlobalUnicast() || address.Zone() != "" {
					return "", wayOut
				}
				texts = append(texts, address.Unmap().String())
			}
			return strings.Join(texts, ","), textUnless(len(texts) == 1 || len(texts) == 2 && isIPv6(texts[0]) != isIPv6(texts[1]), wayOut)
		},
	},
	Conflicts: func(v choice.Values) []*choice.Error {
		if !v.Has("node-ip") {
			return nil
		}
		addresses := strings.Split(v.Get("node-ip"), ",")
		found := slices.Concat(
			refuseIf(len(addresses) > 1 && !v.Kubernetes.TakesTwoNodeIPs(), "node-ip kubernetes",
				"A kubelet takes two addresses only from Kubernetes "+first(catalog.Release.TakesTwoNodeIPs)+".", "Give one address."),
			refuseIf(v.Role != choice.Worker && isIPv6(addresses[0]) != v.IPv6First(), "node-ip service-cidr role",
				"The API server's address "+addresses[0]+" is not of the family of the first service range.", "Give both the same family first."))
		for _, name := range []string{"service-cidr", "pod-cidr"} {
			for _, inside := range choice.Ranges(map[string]string{"service-cidr": v.ServiceCIDR, "pod-cidr": v.PodCIDR}[name]) {
				found = append(found, refuseIf(slices.ContainsFunc(addresses, func(a string) bool { return inside.Contains(netip.MustParseAddr(a)) }),
					"node-ip "+name, "The node's address lies in "+inside.String()+", which is the cluster's own.", "Give another "+name+".")...)
			}
		}
		return found
	},
	Add: func(n *desired.Node) error {
		if !n.Has("node-ip") {
			return nil
		}
		addresses := strings.Split(n.Get("node-ip"), ",")
		n.AddFlag(desired.Flag{Name: "node-ip", Value: n.Get("node-ip")})
		if n.Role != choice.Worker {
			n.SetKubeadm(kubeadm.Init, "localAPIEndpoint.advertiseAddress", addresses[0])
		}
		if n.Role == choice.ControlPlaneJoin {
			n.SetKubeadm(kubeadm.Join, "controlPlane.localAPIEndpoint.advertiseAddress", addresses[0])
		}
		for i, address := range addresses {
			addresses[i] = "ip address | grep -qF ' " + address + "/'"
		}
		n.Tests = append(n.Tests, desired.Test{
			Name: "address", Command: strings.Join(addresses, " && "), Advice: "The kubelet reports only an address that one of the host's interfaces has.",
		})
		return nil
	},
}

func isIPv6(address string) bool { return strings.Contains(address, ":") }

// A kubelet gives its Node labels and taints only when it creates it.
const onlyAtFirst = "The kubelet sets these only when it first registers, so a Node that exists needs this."

var nodeLabel = Feature{
	Choice: choice.Choice{
		Name: "node-label", Label: "Labels", Group: choice.GroupNode, Kind: choice.List, Example: "pool=gpu",
		Help: "A label of the Node, as key=value. Repeat it for more.",
		Read: func(text string) (string, string) {
			key, value, _ := strings.Cut(strings.TrimSpace(text), "=")
			return key + "=" + value, textUnless(kubelet.IsLabelKey(key) && kubelet.IsLabelValue(value),
				"Write one key=value, each of up to 63 letters, digits and - _ . The key may have a DNS name and a slash in front.")
		},
	},
	Add: func(n *desired.Node) error {
		var own, byAdmin []string
		for key, value := range pairs(n.Values, "node-label") {
			if !kubelet.IsReservedLabel(key) {
				own = append(own, key+"="+value)
			}
			if kubelet.IsReservedLabel(key) || n.From != 0 {
				byAdmin = append(byAdmin, key+"="+value)
			}
		}
		if own != nil {
			n.AddFlag(desired.Flag{Name: "node-labels", Value: strings.Join(own, ","), Adds: true})
		}
		if byAdmin != nil {
			n.AddTask(desired.Task{
				Stage: desired.InCluster, Title: "Label the node", Text: cmp.Or(textUnless(n.From == 0, onlyAtFirst), "A kubelet may not give its own node these labels."),
				Commands: `kubectl label --overwrite node "${NODE:?}" ` + strings.Join(byAdmin, " "),
			})
		}
		return nil
	},
}

var nodeTaint = Feature{
	Choice: choice.Choice{
		Name: "node-taint", Label: "Taints", Group: choice.GroupNode, Kind: choice.List, Example: "gpu=true:NoSchedule",
		Help: "A taint of the Node, as key=value:Effect. Repeat it for more.",
		Read: func(text string) (string, string) {
			key, value, effect := splitTaint(strings.TrimSpace(text))
			return key + textUnless(value == "", "="+value) + ":" + effect, textUnless(effect != "" && kubelet.CheckTaint(key, value, effect) == nil,
				"Write one key=value:Effect or key:Effect, where the effect is NoSchedule, PreferNoSchedule or NoExecute.")
		},
	},
	Add: func(n *desired.Node) error {
		var taints []any
		var texts []string
		for _, text := range slices.Backward(n.All("node-taint")) {
			key, value, effect := splitTaint(text)
			taint := desired.Object{"key": key, "effect": effect}
			if value != "" {
				taint["value"] = value
			}
			if !slices.ContainsFunc(taints, isTaintLike(taint)) {
				taints, texts = slices.Insert(taints, 0, any(taint)), slices.Insert(texts, 0, text)
			}
		}
		switch {
		case taints == nil:
			return nil
		case n.Kubernetes.HasField("registerWithTaints"):
			n.Set(desired.ForNode, "registerWithTaints", taints, "The Node has these from its first moment.")
			n.WantAt("registerWithTaints").Merge = func(own any) any { return withTaints(own, taints) }
		default:
			n.AddFlag(desired.Flag{Name: "register-with-taints", Value: strings.Join(texts, ","), Adds: true})
		}
		if n.From != 0 {
			n.AddTask(desired.Task{
				Stage: desired.InCluster, Title: "Taint the node", Text: onlyAtFirst + " `NoExecute` evicts each pod that does not tolerate it.",
				Commands: `kubectl taint --overwrite node "${NODE:?}" ` + strings.Join(texts, " "),
			})
		}
		return nil
	},
}

func splitTaint(text string) (key, value, effect string) {
	pair, effect, _ := strings.Cut(text, ":")
	key, value, _ = strings.Cut(pair, "=")
	return key, value, effect
}

// isTaintLike tests for the same key and effect, which a Node can have only once.
func isTaintLike(taint any) func(any) bool {
	return func(other any) bool {
		a, _ := taint.(desired.Object)
		b, _ := other.(desired.Object)
		return a["key"] == b["key"] && a["effect"] == b["effect"]
	}
}

func withTaints(own any, added []any) []any {
	all, _ := own.([]any)
	all = slices.Clone(all)
	for _, taint := range added {
		if at := slices.IndexFunc(all, isTaintLike(taint)); at >= 0 {
			all[at] = taint
		} else {
			all = append(all, taint)
		}
	}
	return all
}
