package kubeadm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/guide"
	format "github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/parse"
	"github.com/kgen-project/kgen/core/internal/render"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/target"
)

const (
	configName = "kubeadm-config.yaml"
	configPath = "/etc/kubernetes/" + configName
)

// Stand-ins for what only a running cluster knows. They are valid, so that kubeadm can check the file.
const (
	exampleAPIServer = "control-plane.invalid:6443"
	exampleToken     = "abcdef.0123456789abcdef"
	exampleCAHash    = "sha256:0000000000000000000000000000000000000000000000000000000000000000"
	exampleKey       = "0000000000000000000000000000000000000000000000000000000000000000"
)

// ownFiles returns kubeadm's file and, where kubeadm applies one, the node's patch.
func ownFiles(n *desired.Node) ([]render.File, error) {
	routes := routesOf(n)
	api := "apiVersion: " + n.Kubernetes.KubeadmAPI().APIVersion() + "\n"
	config := render.File{Name: configName, Path: configPath, Apply: render.Create, IsChecked: true}
	if n.Role != choice.ControlPlane {
		config.Note = "The input of kubeadm join --config. Create it, and fill in the cluster's address, token and CA hash."
		config.Content = render.Header(n) +
			"# There is no KubeletConfiguration here: kubeadm join ignores one, and takes the cluster's.\n" +
			target.Comment("The first control plane node decides these for the cluster:", target.LeftToTheCluster(n)) +
			api + "kind: JoinConfiguration\n" + discovery(n) + registration(n, routes)
	} else {
		config.Note = "The input of kubeadm init --config. Create it. Its KubeletConfiguration becomes that of every node that joins."
		config.Content = render.Header(n) + target.Comment("These are for the nodes that join:", forJoin(n)) +
			api + "kind: InitConfiguration\n" + apiEndpoint(n) + registration(n, routes) +
			"---\n" + api + "kind: ClusterConfiguration\n" + cluster(n) +
			"---\n# For every node of the cluster. What is particular to this one stays out.\n" + render.KubeletDocument(routes.Document)
		if slices.ContainsFunc(n.Kubeadm, func(value desired.Assignment) bool { return value.Kind == format.Proxy }) {
			config.Content += "---\napiVersion: " + format.ProxyAPIVersion + "\nkind: " + format.Proxy + "\n"
		}
	}
	err := assign(&config, n.Kubeadm)
	if len(routes.Patch) == 0 {
		return []render.File{config}, err
	}
	return []render.File{config, {
		Name: catalog.PatchName, Path: catalog.PatchesDir + "/" + catalog.PatchName, Apply: render.Create, IsChecked: true,
		Note: "This node's own settings, which kubeadm applies over the cluster's. Create it, and pass --patches to every join and upgrade.",
		Content: render.ShortHeader + "# This node's own settings. They override the cluster's only when kubeadm is asked:\n" +
			"# pass --patches " + catalog.PatchesDir + " to every join and upgrade.\n" + render.KubeletDocument(routes.Patch),
	}}, err
}

func forJoin(n *desired.Node) []string {
	return slices.DeleteFunc(slices.Clone(n.All("set-kubeadm")), func(text string) bool { return !strings.HasPrefix(text, format.Join) })
}

// assign puts the choices' values into the documents that a file has, as apply does on a node.
func assign(config *render.File, values []desired.Assignment) error {
	for _, value := range values {
		file := &source.File{Name: config.Name, Text: config.Content}
		docs, err := parse.YAML(file.All())
		if err != nil {
			return err
		}
		ops, _ := format.Read(file, docs).Assign(value.Kind, value.Keys, value.Value)
		outcome, err := edit.Apply(ops...)
		if err != nil {
			return choice.Refuse(value.Cause, value.Kind+"."+strings.Join(value.Keys, ".")+" cannot be written: "+err.Error()+".", "Set the value that holds it whole.")
		}
		config.Content = cmp.Or(outcome.Texts[file], config.Content)
	}
	return nil
}

func discovery(n *desired.Node) string {
	text := `discovery:
  # Replace ` + cmp.Or(guide.If(n.Has("control-plane-endpoint"), "the token and the hash"), "these three") + ` with what "kubeadm token create --print-join-command" prints.
  bootstrapToken:
    apiServerEndpoint: ` + exampleAPIServer + `
    token: ` + exampleToken + `
    caCertHashes:
      - ` + exampleCAHash + "\n"
	if n.Role == choice.ControlPlaneJoin {
		text += "controlPlane:\n  # Replace this with what \"kubeadm init phase upload-certs --upload-certs\" prints.\n" +
			render.Indent(render.Entry("certificateKey", exampleKey)+apiEndpoint(n), "  ")
	}
	return text
}

func apiEndpoint(n *desired.Node) string {
	if !n.IPv6First() {
		return ""
	}
	return "localAPIEndpoint:\n  # The API server's address must be of the first service range's family.\n  advertiseAddress: \"::\"\n"
}

func registration(n *desired.Node, routes routes) string {
	body := "# The runtime's socket. kubeadm passes it on to the kubelet.\n" + render.Entry("criSocket", n.Endpoint)
	if checks := n.IgnoredPreflightErrors(); checks != nil {
		body += "# The host has swap or cgroup v1 on purpose, and this kubeadm would stop at it.\n" +
			"ignorePreflightErrors:\n  - " + strings.Join(checks, "\n  - ") + "\n"
	}
	if len(routes.Flags) > 0 && !n.Kubernetes.HasKubeletPatches() {
		body += "# Flags, because kubeadm before 1.25 has no other way to give one node its own settings.\n"
	}
	body += render.ExtraArgs(routes.Flags, n.Kubernetes.KubeadmAPI().ExtraArgsAreList())
	for _, setting := range routes.Unrouted {
		body += "# No flag can carry " + setting.Field + ": the guide adds it once kubeadm has written the kubelet's file.\n"
	}
	text := "nodeRegistration:\n" + render.Indent(body, "  ")
	if routes.NeedsPatch {
		text += "patches:\n  # Holds this node's own kubelet settings.\n  directory: " + catalog.PatchesDir + "\n"
	}
	return text
}

func cluster(n *desired.Node) string {
	text := "# The newest patch release.\nkubernetesVersion: stable-" + n.Kubernetes.String() + "\n"
	if n.ImageRepository != "" {
		text += "# The mirror that holds the control plane's images.\n" + render.Entry("imageRepository", n.ImageRepository)
	}
	if n.KubeadmGates != nil {
		text += "# Dual stack is off by default in this release.\n" + render.Entry("featureGates", n.KubeadmGates)
	}
	networking := map[string]any{"serviceSubnet": n.ServiceCIDR, "dnsDomain": n.ClusterDomain}
	if n.PodCIDR != "" {
		networking["podSubnet"] = n.PodCIDR
	}
	return text + "# These cannot easily change once the cluster exists.\n" + render.Entry("networking", networking)
}
