// Package kubeadm is the target for a node that kubeadm sets up.
package kubeadm

import (
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/guide"
	format "github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/quote"
	"github.com/kgen-project/kgen/core/internal/render"
	"github.com/kgen-project/kgen/core/internal/target"
	"github.com/kgen-project/kgen/core/internal/target/cloudinit"
)

// Target writes kubeadm's file and the node's patch.
var Target = target.Target{
	Option: choice.Option{Value: string(choice.Kubeadm), Label: "kubeadm"},
	Files: func(n *desired.Node) ([]render.File, error) {
		own, err := ownFiles(n)
		view := render.KubeletConfig(n)
		// The first node's document and patch hold every setting, so the rules need not read a second copy.
		// Only a value from "set" may be one that kubeadm changes, which would hide it from them.
		view.IsChecked = n.Role != choice.ControlPlane || !n.Kubernetes.HasKubeletPatches() || n.Has("set")
		files := slices.Concat([]render.File{view}, own, render.RuntimeFiles(n), render.ServiceFiles(n), render.KernelFiles(n), render.Manifests(n))
		return cloudinit.Add(n, files, installer), err
	},
	Guide: func(b guide.Bundle) guide.Guide { return b.ForNode(installer(b)) },
}

func installer(b guide.Bundle) guide.Installer {
	routes := routesOf(b.Node)
	start := initCluster(b)
	if b.Role != choice.ControlPlane {
		start = join(b, routes)
	}
	start.Verify = guide.Join(guide.Test(b.Healthy()), b.KubeletLog())
	steps := guide.Installer{
		Programs: []string{"kubelet", "kubeadm", "kubectl"}, Files: []string{configName, catalog.PatchName}, Setup: kubeletService(b),
		Start: []guide.Step{start, addUnrouted(b, routes)}, Reset: "kubeadm reset --force --cri-socket " + quote.Shell(b.Node.Endpoint),
	}
	if b.From == 0 {
		return steps
	}
	// The driver has a step of its own, since it must not change for nodes that are not ready for it.
	shared := routes.Document.Chosen().Where(func(s desired.Setting) bool { return s.Field != "cgroupDriver" })
	cluster := b.ChangeCluster("Change the cluster's settings",
		"Do this once for the cluster. Every node takes these at its next upgrade, so they must suit them all.", "cluster-changes", render.Bare(shared))
	steps.Cluster = []guide.Step{guide.If(len(shared) > 0, cluster), compareCluster(b)}
	steps.Settings = []guide.Step{mergeSettings(b, routes), guide.If(len(routes.Patch) > 0, b.KeepSettings(render.Bare(routes.Patch)))}
	return steps
}

// kubeletService does what the package would, for a release that has none.
func kubeletService(b guide.Bundle) string {
	environment := "EnvironmentFile=-" + catalog.KubeadmFlagsPath + "\nEnvironmentFile=-/etc/default/kubelet\n"
	arguments := render.JoinFlags(desired.CredentialFlags(), " \\\n  ") + " \\\n  $KUBELET_KUBEADM_ARGS $KUBELET_EXTRA_ARGS"
	return guide.If(b.Init == choice.Systemd && !b.Kubernetes.HasPackages(), guide.Lines(
		"systemctl cat kubelet >/dev/null 2>&1 || cat >/etc/systemd/system/kubelet.service "+quote.Heredoc(render.SystemdKubelet(b.Services(), environment, arguments)),
		"systemctl daemon-reload", "mkdir -p "+catalog.ManifestsDir))
}

// compareCluster covers what only a new cluster takes from kubeadm's file.
func compareCluster(b guide.Bundle) guide.Step {
	values := target.LeftToTheCluster(b.Node)
	return guide.If(values != nil, guide.Step{
		Title: "Compare the control plane's settings",
		Do: guide.Join(guide.P("A cluster that exists does not take these from a file. If its own differ, change them as",
			"[kubeadm's manual](https://kubernetes.io/docs/tasks/administer-cluster/kubeadm/kubeadm-reconfigure/) says.", guide.WithKubectl),
			guide.Fence("yaml", guide.Lines(values...)), guide.Sh("kubectl -n kube-system get configmap kubeadm-config kube-proxy --ignore-not-found -o yaml")),
	})
}

func patchNote(b guide.Bundle) string {
	return guide.If(b.Kubernetes.HasKubeletPatches(), "Give `--patches "+catalog.PatchesDir+"` to every later upgrade of this node, or it loses its own settings.")
}

func initCluster(b guide.Bundle) guide.Step {
	endpoint, options := b.Get("control-plane-endpoint"), ""
	more := "For more than one control plane node, first choose `--control-plane-endpoint`: it is hard to add later."
	if endpoint != "" {
		options = " --upload-certs"
		more = "The load balancer at " + guide.Code(endpoint) + " must already pass TCP on to this node's port 6443. " +
			"For each further control plane node, generate files with `--role control-plane-join`."
	}
	if b.Get("kube-proxy") == "none" && !b.Kubernetes.KubeadmAPI().HasSkipPhases() {
		options += " --skip-phases=" + format.ProxyPhase
	}
	return guide.Step{
		Title: "Create the cluster",
		Do: guide.Join(guide.P(more, b.AddressNote(), patchNote(b),
			"For each worker, generate files with `--role worker`: kubeadm's own join command would leave out that node's settings."),
			guide.Sh(b.Enable("kubelet"), "kubeadm init --config "+configPath+options, "export KUBECONFIG=/etc/kubernetes/admin.conf")),
	}
}

func join(b guide.Bundle, routes routes) guide.Step {
	values := "On a control plane node, `kubeadm token create --print-join-command` prints an address, a token and a hash."
	if b.Role == choice.ControlPlaneJoin {
		values += " `kubeadm init phase upload-certs --upload-certs` prints a key, which lasts two hours. The cluster must have been created with an endpoint."
	}
	step := guide.Step{Title: "Join the cluster"}
	hasOwnValues := b.Role == choice.ControlPlaneJoin || b.Has("node-name") || b.Has("set-kubeadm")
	// Only the file can carry flags, and kubeadm refuses a token on the command line beside it.
	if hasOwnValues || len(routes.Flags) > 0 || !b.Kubernetes.HasKubeletPatches() {
		step.Do = guide.Join(guide.P(values, "On this node, open", guide.Code(configPath), "in an editor, and put them in place of the examples.", b.AddressNote(), patchNote(b)),
			guide.Sh(b.Enable("kubelet"), guide.All("chmod 600 "+configPath, "kubeadm join --config "+configPath)))
		return step
	}
	checks := b.IgnoredPreflightErrors()
	step.Do = guide.Join(guide.P(values, "On this node, set `API_SERVER`, `TOKEN` and `CA_HASH` to them, the hash with its `sha256:`.", b.AddressNote(), patchNote(b)),
		guide.Sh(b.Enable("kubelet"), `kubeadm join "${API_SERVER:?}" --patches `+catalog.PatchesDir+` \
  --token "${TOKEN:?}" --discovery-token-ca-cert-hash "${CA_HASH:?}" \
  --cri-socket `+quote.Shell(b.Node.Endpoint)+guide.If(checks != nil, " --ignore-preflight-errors="+strings.Join(checks, ","))))
	return step
}

// addUnrouted covers the settings that an old kubeadm has no way to bring to one node.
func addUnrouted(b guide.Bundle, routes routes) guide.Step {
	return guide.If(len(routes.Unrouted) > 0, guide.Step{
		Title: "Add the settings that kubeadm cannot carry",
		Do: guide.Join(guide.P("This kubeadm has no patch for one node, and no flag can carry these. So merge them into the file that it wrote.",
			"Each upgrade undoes this: repeat it then, or put them in the ConfigMap", guide.Code(b.Kubernetes.KubeletConfigMap()), "if they suit every node."),
			guide.Sh(b.MergeIntoKubelet("remaining", render.Bare(routes.Unrouted)), b.Restart("kubelet"))),
		Verify: guide.Test(b.Healthy()),
	})
}

func mergeSettings(b guide.Bundle, routes routes) guide.Step {
	const name = "kubelet"
	overriding := b.OverridingFlags()
	// The node keeps its own labels and taints, which kubectl adds to, and all that cannot change.
	routes.Flags = slices.DeleteFunc(routes.Flags, func(flag desired.Flag) bool { return flag.Adds || flag.IsFinal })
	final := slices.DeleteFunc(slices.Clone(b.Node.Flags), func(flag desired.Flag) bool { return !flag.IsFinal })
	var unrouted []string
	hasFields := slices.ContainsFunc(routes.Flags, func(flag desired.Flag) bool { return b.Kubernetes.Flag(flag.Name).Field != "" })
	for _, flag := range routes.Flags {
		overriding = append(overriding, flag.Name)
	}
	for _, setting := range routes.Unrouted {
		unrouted = append(unrouted, setting.Field)
	}
	return guide.Step{
		Title: "Merge the kubelet's settings",
		Do: guide.Join(guide.Sh(b.MergeIntoKubelet(name, render.Bare(b.Node.Settings.Chosen()))),
			guide.P("A flag would override the file, so take out the flags for these settings.",
				guide.If(hasFields, "Only flags outlast an upgrade by this kubeadm, so this node's own settings become new ones."),
				guide.If(len(final) > 0, "These cannot change on a node that has joined, so it must have them already: "+guide.Code(render.JoinFlags(final, " "))+"."),
				guide.If(unrouted != nil, "No flag can carry "+guide.Codes(unrouted)+": repeat this step after each upgrade.")),
			guide.Sh(guide.All(b.Keep(name, catalog.KubeadmFlagsPath), guide.ChangeFlags(slices.Compact(slices.Sorted(slices.Values(overriding))), routes.Flags...)))),
		Rollback: guide.Sh(b.Restore(name)),
	}
}
