package kubespray

import (
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/render"
)

const hostFileName = "kubespray-host-vars.yaml"

// hostChoices are those that must stay out of the cluster's variables.
var hostChoices = []string{"node-name", "node-ip", "node-label", "node-taint"}

// refuseUnwritten refuses a choice that needs a file, or a value in one, for which no variable is written here.
func refuseUnwritten(n *desired.Node) error {
	written := slices.Concat(hostChoices, strings.Fields(`control-plane-endpoint cert-san kube-proxy
		registry-mirror registry-ca registry-insecure http-proxy data-dir`), guide.If(n.Runtime == choice.Containerd, []string{"gpu"}))
	var causes []string
	for _, value := range slices.Concat(n.Kubeadm, n.RuntimeValues) {
		causes = append(causes, value.Cause)
	}
	for _, file := range n.Files {
		causes = append(causes, file.Cause)
	}
	for _, task := range n.Tasks {
		causes = append(causes, task.Cause)
	}
	for _, cause := range causes {
		if !slices.Contains(written, cause) {
			return choice.Refuse(cause+" installer", "kgen has no Kubespray variable for "+cause+" with "+n.Runtime.Title()+".",
				"Leave it out, and prepare the hosts with a playbook of your own.")
		}
	}
	return nil
}

// hostFile returns the variables that describe one node, if any were chosen.
func hostFile(n *desired.Node) []render.File {
	v := &variables{node: n}
	if n.Has("node-name") {
		v.set("kube_override_hostname", n.Get("node-name"))
	}
	for address := range strings.FieldsFuncSeq(n.Get("node-ip"), func(r rune) bool { return r == ',' }) {
		v.set("ip"+guide.If(strings.Contains(address, ":"), "6"), address)
	}
	labels := desired.Object{}
	for _, label := range n.All("node-label") {
		key, value, _ := strings.Cut(label, "=")
		labels[key] = value
	}
	if len(labels) > 0 {
		v.set("node_labels", labels)
	}
	if n.Has("node-taint") {
		v.set("node_taints", n.All("node-taint"))
	}
	return guide.If(v.text.Len() > 0, []render.File{{
		Name: hostFileName, Apply: render.Create, Content: render.ShortHeader + v.text.String(),
		Note: "Variables for this node alone. Create it in the inventory, in the folder host_vars/ and the node's name.",
	}})
}

func (v *variables) controlPlane() {
	if endpoint := (&url.URL{Host: v.node.Get("control-plane-endpoint")}); endpoint.Host != "" {
		port, _ := strconv.Atoi(endpoint.Port())
		v.explain("The load balancer in front of the API servers. Kubespray does not set it up.")
		v.set("apiserver_loadbalancer_domain_name", endpoint.Hostname())
		balancer := desired.Object{"port": port}
		// The newest Kubespray needs an address. The oldest writes it into /etc/hosts, where a name will not do.
		if _, err := netip.ParseAddr(endpoint.Hostname()); err == nil || !slices.Contains(v.node.Kubernetes.Kubesprays(false), catalog.OldestKubespray) {
			balancer["address"] = endpoint.Hostname()
		}
		v.set("loadbalancer_apiserver", balancer)
	}
	if v.node.Has("cert-san") {
		v.explain("More names for the API server's certificate.")
		v.set("supplementary_addresses_in_ssl_keys", v.node.All("cert-san"))
	}
	if mode := v.node.Get("kube-proxy"); mode == "none" {
		v.explain("The network add-on routes Services.")
		v.set("kube_proxy_remove", true)
	} else if mode != "" {
		v.explain("How Services are routed." + guide.If(mode == "nftables", " Kubespray "+catalog.OldestKubespray+" does not know this mode."))
		v.set("kube_proxy_mode", mode)
	}
}

func (v *variables) runtimeExtras() {
	n := v.node
	if proxy := n.Get("http-proxy"); proxy != "" {
		v.explain("Kubespray adds its hosts to the exceptions. Hosts outside k8s_cluster, such as etcd's own, need these three too.")
		v.set("http_proxy", proxy)
		v.set("https_proxy", proxy)
		v.set("additional_no_proxy", n.NoProxy)
	}
	names := map[string]string{
		"root": "containerd_storage_dir", "crio.root": "crio_root", "data-root": "docker_daemon_graph",
		"registry-mirrors": "docker_registry_mirrors", "insecure-registries": "docker_insecure_registries",
	}
	for _, value := range n.RuntimeValues {
		if name := names[strings.Join(value.Keys, ".")]; name != "" {
			v.explain(value.Reason)
			v.set(name, value.Value)
		} else if value.Keys[len(value.Keys)-1] == "BinaryName" {
			v.explain(value.Reason)
			v.set("containerd_additional_runtimes", []any{desired.Object{
				"name": "nvidia", "type": catalog.RuncType, "engine": "", "root": "",
				"options": desired.Object{"BinaryName": value.Value, "SystemdCgroup": strconv.FormatBool(n.CgroupDriver == choice.DriverSystemd)},
			}})
		}
	}
	var registries []any
	for _, registry := range n.Registries.Sorted() {
		registries = append(registries, map[choice.Runtime]any{choice.Containerd: forContainerd(registry), choice.CRIO: forCRIO(registry)}[n.Runtime])
	}
	if name := map[choice.Runtime]string{choice.Containerd: "containerd_registries_mirrors", choice.CRIO: "crio_registries"}[n.Runtime]; name != "" && registries != nil {
		v.explain("Where images are pulled from, in order." +
			guide.If(n.Has("registry-ca") && n.Runtime == choice.Containerd, " Kubespray "+catalog.OldestKubespray+" ignores ca."))
		v.set(name, registries)
	}
}

// forContainerd lists the registry's own server among the mirrors too, since only those take a CA.
func forContainerd(registry cri.Registry) desired.Object {
	var mirrors []any
	for _, endpoint := range registry.Endpoints {
		mirror := desired.Object{"host": cri.ShortURL(endpoint.URL), "capabilities": []string{"pull", "resolve"}}
		if mirror["host"] == endpoint.URL {
			mirror["override_path"] = true
		}
		if endpoint.CAs != nil {
			mirror["ca"] = endpoint.CAs
		} else if endpoint.SkipVerify {
			mirror["skip_verify"] = true
		}
		mirrors = append(mirrors, mirror)
	}
	return desired.Object{"prefix": registry.Host, "mirrors": mirrors}
}

func forCRIO(registry cri.Registry) desired.Object {
	own, servers := registry.ForCRIO()
	mirrors := []any{}
	for _, server := range servers {
		mirrors = append(mirrors, desired.Object{"location": server.Address, "insecure": server.IsInsecure})
	}
	return desired.Object{"prefix": registry.Host, "location": own.Address, "insecure": own.IsInsecure, "unqualified": false, "mirrors": mirrors}
}
