package feature

import (
	"net/netip"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/kubelet"
)

var controlPlaneEndpoint = Feature{
	Choice: choice.Choice{
		Name: "control-plane-endpoint", Label: "Endpoint", Group: choice.GroupCluster, Kind: choice.Text, Example: "lb.example.test:6443",
		Help:          "The load balancer in front of the API servers. A cluster needs it for more than one control plane node.",
		IsClusterWide: choice.AnyValue,
		Read: func(text string) (string, string) {
			endpoint := strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(text, "https://"), "/"))
			if address, err := netip.ParseAddr(strings.Trim(endpoint, "[]")); err == nil {
				endpoint = netip.AddrPortFrom(address, 6443).String()
			} else if !strings.Contains(endpoint, ":") {
				endpoint += ":6443"
			}
			return endpoint, textUnless(isHostPort(endpoint) && !strings.HasSuffix(endpoint, ":0"), "Write a host and a port, such as lb.example.test:6443.")
		},
	},
	Add: func(n *desired.Node) error {
		if endpoint := n.Get("control-plane-endpoint"); endpoint != "" {
			n.SetKubeadm(kubeadm.Cluster, "controlPlaneEndpoint", endpoint)
			n.SetKubeadm(kubeadm.Join, "discovery.bootstrapToken.apiServerEndpoint", endpoint)
		}
		return nil
	},
}

var certSAN = Feature{
	Choice: choice.Choice{
		Name: "cert-san", Label: "Certificate names", Group: choice.GroupCluster, Kind: choice.List, Example: "192.0.2.5",
		Help:          "Another name or address by which clients reach the API server. Repeat it for more.",
		IsClusterWide: choice.AnyValue,
		Read: func(text string) (string, string) {
			text = strings.ToLower(strings.TrimSpace(text))
			address, err := netip.ParseAddr(text)
			return text, textUnless(err == nil && address.Zone() == "" || kubelet.IsDomain(strings.TrimPrefix(text, "*.")),
				"Write one DNS name or IP address, with no port.")
		},
	},
	Add: func(n *desired.Node) error {
		if n.Has("cert-san") {
			n.SetKubeadm(kubeadm.Cluster, "apiServer.certSANs", n.All("cert-san"))
		}
		return nil
	},
}

var kubeProxy = Feature{
	Choice: choice.Choice{
		Name: "kube-proxy", Label: "kube-proxy", Group: choice.GroupCluster, Kind: choice.Select, Help: "How Services are routed.",
		IsClusterWide: choice.AnyValue,
		Options: []choice.Option{
			{Value: choice.Auto, Label: "Automatic", Help: "The installer's default."},
			{Value: "iptables", Label: "iptables"}, {Value: "nftables", Label: "nftables"}, {Value: "ipvs", Label: "IPVS"},
			{Value: "none", Label: "None", Help: "The network add-on does it, as Cilium can.", Spellings: "off disabled cilium"},
		},
	},
	Conflicts: func(v choice.Values) []*choice.Error {
		return refuseIf(v.Get("kube-proxy") == "nftables" && !v.Kubernetes.HasNFTablesProxy(), "kube-proxy kubernetes",
			"kube-proxy has nftables without a gate only from Kubernetes "+first(catalog.Release.HasNFTablesProxy)+".", "Choose iptables or ipvs, or a later release.")
	},
	Add: func(n *desired.Node) error {
		switch mode := n.Get("kube-proxy"); mode {
		case "":
		case "none":
			// An older kubeadm takes this only as a flag, which the guide gives it.
			if n.Kubernetes.KubeadmAPI().HasSkipPhases() {
				n.SetKubeadm(kubeadm.Init, "skipPhases", []string{kubeadm.ProxyPhase})
			}
		case "ipvs":
			n.Modules = append(n.Modules, "ip_vs", "ip_vs_rr", "ip_vs_wrr", "ip_vs_sh", "nf_conntrack")
			fallthrough
		default:
			n.SetKubeadm(kubeadm.Proxy, "mode", mode)
		}
		return nil
	},
}
