package render

import (
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/plan"
)

// KubeadmConfigPath is where kubeadm's file goes on the node.
const KubeadmConfigPath = "/etc/kubernetes/" + KubeadmConfigName

// Stand-ins for what only a running cluster knows. They are valid, so that kubeadm can check the file.
const (
	ExampleAPIServer = "control-plane.invalid:6443"
	ExampleToken     = "abcdef.0123456789abcdef"
	ExampleCAHash    = "sha256:0000000000000000000000000000000000000000000000000000000000000000"
)

// KubeadmFiles returns kubeadm's file and, where kubeadm applies one, the node's patch.
func KubeadmFiles(p *plan.Plan) []File {
	routes := p.KubeadmRoutes()
	api := "apiVersion: " + p.Kubernetes.KubeadmAPI().APIVersion() + "\n"
	config := File{Name: KubeadmConfigName, Path: KubeadmConfigPath, Apply: Create}
	if p.Role == choice.Worker {
		config.Note = "The input of kubeadm join --config. Create it, and fill in the cluster's address, token and CA hash."
		config.Content = Header(p) +
			"# There is no KubeletConfiguration here: kubeadm join ignores one, and takes the cluster's.\n" +
			api + "kind: JoinConfiguration\n" + discovery() + registration(p, routes)
	} else {
		config.Note = "The input of kubeadm init --config. Create it. Its KubeletConfiguration becomes that of every node that joins."
		config.Content = Header(p) +
			api + "kind: InitConfiguration\n" + apiEndpoint(p) + registration(p, routes) +
			"---\n" + api + "kind: ClusterConfiguration\n" + cluster(p) +
			"---\n# For every node of the cluster. What is particular to this one stays out.\n" + KubeletDocument(routes.Document)
	}
	if len(routes.Patch) == 0 {
		return []File{config}
	}
	return []File{config, {
		Name: catalog.PatchName, Path: catalog.PatchesDir + "/" + catalog.PatchName, Apply: Create,
		Note: "This node's own settings, which kubeadm lays over the cluster's. Create it, and pass --patches to every join and upgrade.",
		Content: shortHeader + "# This node's own settings. kubeadm lays them over the cluster's only when asked to:\n" +
			"# pass --patches " + catalog.PatchesDir + " to every join and upgrade.\n" + KubeletDocument(routes.Patch),
	}}
}

func discovery() string {
	return `discovery:
  # Replace these three with what "kubeadm token create --print-join-command" prints.
  bootstrapToken:
    apiServerEndpoint: ` + ExampleAPIServer + `
    token: ` + ExampleToken + `
    caCertHashes:
      - ` + ExampleCAHash + "\n"
}

func apiEndpoint(p *plan.Plan) string {
	if !p.IPv6First() {
		return ""
	}
	return "localAPIEndpoint:\n  # The API server's address must be of the first service range's family.\n  advertiseAddress: \"::\"\n"
}

func registration(p *plan.Plan, routes plan.Routes) string {
	body := "# The runtime's socket. kubeadm passes it on to the kubelet.\n" + Entry("criSocket", p.Endpoint)
	if checks := plan.IgnoredPreflightErrors(p.Kubernetes, p.Swap, p.Cgroup); checks != nil {
		body += "# The host has swap or cgroup v1 on purpose, and this kubeadm would stop at it.\n" +
			"ignorePreflightErrors:\n  - " + strings.Join(checks, "\n  - ") + "\n"
	}
	if len(routes.Flags) > 0 {
		// Every release that needs flags here spells them as a map.
		body += "# Flags, because kubeadm before 1.25 has no other way to give one node its own settings.\nkubeletExtraArgs:\n"
		for _, flag := range routes.Flags {
			body += Indent(Entry(flag.Name, flag.Value), "  ")
		}
	}
	for _, setting := range routes.Stranded {
		body += "# No flag can carry " + setting.Field + ": the guide adds it once kubeadm has written the kubelet's file.\n"
	}
	text := "nodeRegistration:\n" + Indent(body, "  ")
	if routes.NeedsPatch {
		text += "patches:\n  # Holds this node's own kubelet settings.\n  directory: " + catalog.PatchesDir + "\n"
	}
	return text
}

func cluster(p *plan.Plan) string {
	text := "# The newest patch release. The guide pins it to the kubeadm that is installed.\nkubernetesVersion: stable-" + p.Kubernetes.String() + "\n"
	if p.ImageRepository != "" {
		text += "# The mirror that holds the control plane's images.\n" + Entry("imageRepository", p.ImageRepository)
	}
	if gate := p.DualStackGate(); gate != "" {
		text += "# Dual stack is off by default in this release.\n" + Entry("featureGates", map[string]any{gate: true})
	}
	networking := map[string]any{"serviceSubnet": p.ServiceCIDR, "dnsDomain": p.ClusterDomain}
	if p.PodCIDR != "" {
		networking["podSubnet"] = p.PodCIDR
	}
	return text + "# These cannot easily change once the cluster exists.\n" + Entry("networking", networking)
}
