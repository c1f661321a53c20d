package k3s

import (
	"net/url"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/render"
	"github.com/kgen-project/kgen/core/internal/target"
)

func (f flavour) adapt(n *desired.Node) {
	// k3s lets the kubelet run beside swap, so writing failSwapOn could stop a node that has some.
	target.LeaveToDistribution(n, thresholds(), "failSwapOn", "clusterDomain")
	if signals, _ := n.Settings.Value("evictionHard").(desired.Object); signals["memory.available"] == nil {
		n.Cause = ""
		n.Set(desired.ForCluster, "evictionHard", desired.Object{"memory.available": "100Mi"},
			"The thresholds of "+f.name+" have none for memory, so the kubelet's usual one is added.")
	}
	n.Files = slices.DeleteFunc(n.Files, func(file desired.File) bool { return file.Service != "" })
	for _, n.Cause = range []string{"registry-mirror", "registry-ca", "registry-insecure"} {
		if n.Has(n.Cause) {
			n.AddFile(desired.File{
				Name: string(f.installer) + "-registries.yaml", Path: f.etcDir() + "/registries.yaml", Content: registries(n.Registries),
				Note: "Where images are pulled from. Create it; if the node has one, merge the two.",
			})
			break
		}
	}
	if variables := n.ProxyVariables(""); variables != nil {
		// The install script of k3s writes k3s.service.env anew at each run. The services read these files too.
		file := desired.File{
			Name: string(f.installer) + "-proxy.env", Path: "/etc/default/" + n.KubeletService(), Appends: true, Content: strings.Join(variables, "\n") + "\n",
			Note: "The proxy. Append it to that file. NO_PROXY must cover every node's address; " + f.name + " adds the cluster's ranges.",
		}
		if n.Cause = "http-proxy"; n.Init == choice.OpenRC {
			file.Path, file.Content = "/etc/conf.d/"+n.KubeletService(), "export '"+strings.Join(variables, "'\nexport '")+"'\n"
		}
		n.AddFile(file)
	}
}

// registries writes registries.yaml. The registry's own server is the last resort by itself.
func registries(all cri.Registries) string {
	mirrors, configs := desired.Object{}, desired.Object{}
	for _, registry := range all.Sorted() {
		var endpoints []string
		for _, endpoint := range registry.Endpoints {
			address, _ := url.Parse(endpoint.URL) // The choice has read it.
			if !registry.IsOwnServer(address.Host) || address.Scheme == "http" {
				endpoints = append(endpoints, cri.ShortURL(endpoint.URL))
			}
			if endpoint.CAs != nil {
				configs[address.Host] = desired.Object{"tls": desired.Object{"ca_file": endpoint.CAs[0]}}
			} else if endpoint.SkipVerify {
				configs[address.Host] = desired.Object{"tls": desired.Object{"insecure_skip_verify": true}}
			}
		}
		if endpoints != nil {
			mirrors[registry.Host] = desired.Object{"endpoint": endpoints}
		}
	}
	return guide.If(len(mirrors) > 0, render.Entry("mirrors", mirrors)) + guide.If(len(configs) > 0, render.Entry("configs", configs))
}

// keys collects the entries of a config drop-in, each under its reason.
type keys struct{ desired.Settings }

func (k *keys) add(isDue bool, name string, value any, reason string) {
	if isDue {
		k.Settings = append(k.Settings, desired.Setting{Field: name, Value: value, Reason: reason})
	}
}

func (f flavour) files(n *desired.Node) ([]render.File, error) {
	own := f.defaults(n.Kubernetes, n.Init, f.dataDir())
	// Taints have a key of their own, which adds to the node's.
	settings := n.Settings.Chosen().Where(func(s desired.Setting) bool {
		return s.Field != "registerWithTaints" || slices.ContainsFunc(n.Wants, func(w desired.Want) bool { return w.Keys[0] == s.Field && w.Cause == "set" })
	})
	needsFlag := func(s desired.Setting) bool { return n.Kubernetes < withDropIns || own.GivesAsFlag(s.Field) }
	flags, fields := target.AsFlags(n.Kubernetes, settings.Where(needsFlag))
	fields = append(fields, settings.Where(func(s desired.Setting) bool { return !needsFlag(s) })...)

	var files []render.File
	kubeletFile := render.File{
		Name: string(f.installer) + "-kubelet.conf", Path: f.dataDir() + dropInDir + "/90-kgen.conf", Apply: render.Create, IsChecked: true,
		Content: render.Header(n) + render.KubeletDocument(fields), Note: "The kubelet's settings, as a drop-in over the defaults of " + f.name + ". Create it.",
	}
	if n.Kubernetes < withDropIns && len(fields) > 0 {
		kubeletFile.Path = f.etcDir() + "/kgen-kubelet.conf"
		kubeletFile.Note = "The kubelet's settings that have no flag. Create it. It takes the place of any file that the node's kubelet-arg names with config."
		flags = append(flags, desired.Flag{Name: "config", Value: kubeletFile.Path})
	}
	var args []string
	for _, flag := range append(flags, n.Flags...) {
		if !strings.HasPrefix(flag.Cause, "node-") {
			args = append(args, flag.Name+"="+flag.Value)
		}
	}
	config, forServers := f.configKeys(n)
	config.add(args != nil, "kubelet-arg+", args, "The kubelet's flags"+guide.If(n.Kubernetes < withDropIns, ": before "+withDropIns.String()+", it takes no drop-ins")+".")
	if comment := target.Comment("The servers must have these:", forServers); len(config.Settings) > 0 || comment != "" {
		files = append(files, render.File{
			Name: string(f.installer) + "-config.yaml", Path: f.configPath() + ".d/90-kgen.yaml", Apply: render.Create, IsChecked: true,
			Content: render.Header(n) + "# A key that ends in + adds to the list in config.yaml.\n" + comment + render.Explained(config.Settings),
			Note:    "The settings of " + f.name + ", as a drop-in. Create it; config.yaml stays as it is.",
		})
	}
	files = append(files, guide.If(len(fields) > 0, []render.File{kubeletFile})...)
	// k3s loads the kernel's modules and turns forwarding on by itself.
	host := slices.DeleteFunc(render.KernelFiles(n), func(file render.File) bool {
		return file.Name == render.ModulesName || file.Name == render.SysctlName && len(n.Sysctls) == 0
	})
	return slices.Concat(files, host, []render.File{target.Picture(n, f.name)}), nil
}

// configKeys returns the node's own keys, and for an agent the lines that its servers need.
func (f flavour) configKeys(n *desired.Node) (config keys, forServers []string) {
	const fixed = "It cannot change once the cluster exists, and every server must have the same."
	endpoint, mode := &url.URL{Host: n.Get("control-plane-endpoint")}, n.Get("kube-proxy")
	names := append(guide.If(endpoint.Host != "", []string{endpoint.Hostname()}), n.All("cert-san")...)
	isOwnRange := n.ServiceCIDR == n.Installer.ServiceCIDR()
	config.add(!isOwnRange, "service-cidr", n.ServiceCIDR, fixed)
	config.add(!isOwnRange, "cluster-dns", kubelet.DNSAddress(n.ServiceCIDR), "The tenth address of the service range.")
	config.add(n.PodCIDR != "", "cluster-cidr", n.PodCIDR, fixed)
	config.add(n.ClusterDomain != choice.DefaultClusterDomain, "cluster-domain", n.ClusterDomain, fixed)
	config.add(len(names) > 0, "tls-san+", names, "More names for the API server's certificate.")
	config.add(mode == "none", "disable-kube-proxy", true, "The network add-on routes Services.")
	if n.Role == choice.Worker {
		for _, key := range config.Settings {
			forServers = append(forServers, key.Field+": "+edit.Inline(key.Value))
		}
		config = keys{}
	}
	if endpoint.Host != "" && f.installer == choice.RKE2 {
		endpoint.Host = strings.TrimSuffix(endpoint.Host, endpoint.Port()) + "9345"
	}
	config.add(endpoint.Host != "" && n.Role != choice.ControlPlane, "server", "https://"+endpoint.Host,
		"Where the node joins."+guide.If(f.installer == choice.RKE2, " The load balancer must pass this port on too."))
	// On a server that exists, this would move its data from SQLite to etcd.
	config.add(endpoint.Host != "" && n.Role == choice.ControlPlane && n.From == 0 && f.installer == choice.K3s, "cluster-init", true, "Use etcd, so that more servers can join.")
	config.add(mode != "" && mode != "none", "kube-proxy-arg+", []string{"proxy-mode=" + mode}, "How Services are routed.")
	config.add(n.Has("node-name"), "node-name", n.Get("node-name"), "It cannot change once the node has joined.")
	config.add(n.Has("node-ip"), "node-ip", n.Get("node-ip"), "The address by which the cluster reaches the node.")
	for _, flag := range n.Flags {
		config.add(flag.Cause == "node-label", "node-label+", strings.Split(flag.Value, ","), "The Node gets these when it first registers.")
	}
	config.add(n.Has("node-taint"), "node-taint+", n.All("node-taint"), "The Node has these from its first moment.")
	return config, forServers
}
