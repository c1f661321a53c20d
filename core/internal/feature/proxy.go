package feature

import (
	"cmp"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/quote"
)

// proxyLoginPath is the file that may override the proxy's address with one that has a login. Only root can read it.
const proxyLoginPath = "/etc/kubernetes/proxy.env"

var httpProxy = Feature{
	Choice: choice.Choice{
		Name: "http-proxy", Label: "Proxy", Group: choice.GroupImages, Kind: choice.Text, Example: "http://proxy.example.test:3128",
		Help: "The proxy for images and packages, without a login. The cluster's own addresses go round it.",
		Read: func(text string) (string, string) {
			const wayOut = "Write a URL with no path, such as http://proxy.example.test:3128."
			address, fault := readURL(text, wayOut, "The guide says how to put them in "+proxyLoginPath+".")
			if fault != "" || address.Path != "" {
				return "", cmp.Or(fault, wayOut)
			}
			return address.String(), ""
		},
	},
	Add: func(n *desired.Node) error {
		proxy := n.Get("http-proxy")
		if proxy == "" {
			return nil
		}
		n.NoProxy = directAddresses(n)
		wantProxy(n, proxy)
		// Only the first of Docker's services pulls.
		for _, service := range []string{n.Services()[0], "kubelet"} {
			n.AddFile(proxyFile(n.Init, service, n.ProxyVariables("")))
		}
		// On a node that exists, the list has what its files show, which need not include the API server.
		coversNodes := n.From == 0 && (strings.Contains(n.Get("no-proxy"), "/") || n.Has("control-plane-endpoint") && n.Role == choice.Worker)
		n.AddTask(desired.Task{
			Stage: desired.First, Title: "Use the proxy, but not for the cluster",
			Text: "Packages and kubeadm take it from the environment, so export it in each new shell. " +
				textUnless(coversNodes, "**`NO_PROXY` must cover the API server and every node, or the cluster's own traffic goes to the proxy.** "+
					"If it does not, give the nodes' address range with `--no-proxy`. ") +
				"If the proxy needs a login, add it to these addresses, and write them as `HTTP_PROXY=` and `HTTPS_PROXY=` lines into `" + proxyLoginPath +
				"`, with mode 600. kubeadm copies its own proxy variables into the control plane's manifests.",
			Commands: "export http_proxy=" + quote.Shell(proxy) + " https_proxy=" + quote.Shell(proxy) + "\nexport no_proxy=" + quote.Shell(n.NoProxy),
		})
		return nil
	},
}

// wantProxy lets a node add a login to the proxy, and more addresses that go round it.
func wantProxy(n *desired.Node, proxy string) {
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY"} {
		n.WantOfRuntime(cri.EnvironmentPrefix+name, proxy, func(value any) bool {
			address, err := url.Parse(fmt.Sprint(value))
			return err == nil && strings.EqualFold(address.Scheme+"://"+address.Host, proxy)
		})
	}
	n.WantOfRuntime(cri.EnvironmentPrefix+"NO_PROXY", n.NoProxy, func(value any) bool {
		own := strings.Split(strings.ReplaceAll(fmt.Sprint(value), " ", ""), ",")
		return !slices.ContainsFunc(strings.Split(n.NoProxy, ","), func(item string) bool { return !slices.Contains(own, item) })
	})
}

// directAddresses returns the value of NO_PROXY.
func directAddresses(n *desired.Node) string {
	endpoint := (&url.URL{Host: n.Get("control-plane-endpoint")}).Hostname()
	var direct []string
	for _, list := range []string{"localhost,127.0.0.1,::1", n.ServiceCIDR, n.PodCIDR, endpoint, n.Get("node-ip"), n.Get("node-name"), ".svc,." + n.ClusterDomain, n.Get("no-proxy")} {
		for item := range strings.SplitSeq(list, ",") {
			if item != "" && !slices.Contains(direct, item) {
				direct = append(direct, item)
			}
		}
	}
	return strings.Join(direct, ",")
}

func proxyFile(init choice.Init, service string, variables []string) desired.File {
	const login = "# A login for the proxy goes into this file, with mode 600. It overrides the lines above.\n"
	if init == choice.OpenRC {
		return desired.File{
			Name: service + "-proxy.confd", Path: "/etc/conf.d/" + service, Appends: true, Service: service,
			Note: "The proxy for " + service + ". Append it to that service's file.",
			Content: "# shellcheck shell=sh\nexport '" + strings.Join(variables, "'\nexport '") + "'\n" +
				login + "# shellcheck source=/dev/null\nif [ -r " + proxyLoginPath + " ]; then . " + proxyLoginPath + "; fi\n",
		}
	}
	return desired.File{
		Name: service + "-proxy.conf", Path: "/etc/systemd/system/" + service + ".service.d/90-kgen-proxy.conf", Service: service,
		Note:    "A drop-in that gives " + service + " the proxy. Create it.",
		Content: "[Service]\nEnvironment=\"" + strings.Join(variables, "\"\nEnvironment=\"") + "\"\n" + login + "EnvironmentFile=-" + proxyLoginPath + "\n",
	}
}

var noProxy = Feature{
	Choice: choice.Choice{
		Name: "no-proxy", Label: "No proxy for", Group: choice.GroupImages, Kind: choice.Text, Example: ".corp.example,10.0.0.0/8",
		Help: "More hosts, domains and ranges that go round the proxy, with commas between. Name the nodes' own range.",
		Read: func(text string) (string, string) {
			items := strings.Fields(strings.ReplaceAll(strings.ToLower(text), ",", " "))
			for i, item := range items {
				items[i] = strings.TrimPrefix(item, "*")
				_, rangeErr := netip.ParsePrefix(item)
				if _, err := netip.ParseAddr(item); !consistsOf(items[i], ".:/-[]") || err != nil && rangeErr != nil && !isHostPort(strings.TrimPrefix(items[i], ".")) {
					return "", "Write hosts, .domains and ranges with commas between, such as .corp.example,10.0.0.0/8."
				}
			}
			return strings.Join(items, ","), ""
		},
	},
	Limits: func(v choice.Values) []*choice.Error {
		return refuseIf(v.Has("no-proxy") && !v.Has("http-proxy"), "no-proxy", "no-proxy says nothing without a proxy.", "Give http-proxy too.")
	},
}
