package kind

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/quote"
	"github.com/kgen-project/kgen/core/internal/render"
	"github.com/kgen-project/kgen/core/internal/target"
)

// files returns one cluster file with a node for each member. Its error is a *choice.Error.
func files(members []target.Member) ([]render.File, error) {
	n := members[0].Node
	if err := refuseDifferences(members); err != nil {
		return nil, err
	}
	// Every node gets the first one's kubelet file, so only what all share can go there.
	shared := n.Settings.Chosen().Where(func(s desired.Setting) bool {
		return s.Field != "registerWithTaints" && !slices.ContainsFunc(members, func(m target.Member) bool { return !reflect.DeepEqual(m.Settings.Value(s.Field), s.Value) })
	})
	text := render.Header(n) + target.Comment("kind takes the proxy from its environment:", n.ProxyVariables("")) +
		"kind: Cluster\napiVersion: " + group + "/v1alpha4\n" + networking(n) + patches(n, shared) + "\nnodes:\n"
	hasControlPlane := n.Role == choice.ControlPlane
	if !hasControlPlane {
		node := append(edit.Pairs{{Key: "role", Value: "control-plane"}}, mounts(n)...)
		text += render.Indent(edit.RenderIndented([]any{node}), "  ")
	}
	for i, member := range members {
		node, err := nodeOf(member, shared, i == 0 && hasControlPlane)
		if err != nil {
			return nil, err
		}
		text += guide.If(member.Name != "", "  # "+member.Name+"\n") + render.Indent(edit.RenderIndented([]any{node}), "  ")
	}
	all := []render.File{{Name: fileName, Apply: render.Create, IsChecked: true, Content: text, Note: "The cluster. Give it to kind create cluster with --config."}}
	for _, file := range n.Files {
		hosts := render.ChoiceFile(file)
		hosts.Path, hosts.Note = "", strings.Replace(file.Note, "Create it.", "The cluster file mounts it into each node, so keep it beside that.", 1)
		all = append(all, hosts)
	}
	return append(all, guide.If(len(members) == 1, []render.File{target.Picture(n, "kind")})...), nil
}

// refuseDifferences refuses pools that differ in what a cluster file says once.
func refuseDifferences(members []target.Member) error {
	for _, m := range members {
		if m.Kubernetes != members[0].Kubernetes {
			return choice.Refuse("kubernetes installer", "kgen's kind cluster has one image for all nodes.", "Give every pool the same release.")
		}
		for _, name := range strings.Fields("registry-mirror registry-ca registry-insecure http-proxy no-proxy") {
			if !slices.Equal(m.All(name), members[0].All(name)) {
				return choice.Refuse(name+" installer", "kind gives all nodes the same containerd settings and proxy.", "Give "+name+" at the top of the file.")
			}
		}
	}
	return nil
}

func networking(n *desired.Node) string {
	var keys edit.Pairs
	add := func(key, value string) {
		keys = append(keys, guide.If(value != "", edit.Pairs{{Key: key, Value: value}})...)
	}
	add("ipFamily", cmp.Or(guide.If(n.DualStack(), "dual"), guide.If(n.IPv6First(), "ipv6")))
	add("serviceSubnet", guide.If(n.ServiceCIDR != n.Installer.ServiceCIDR(), n.ServiceCIDR))
	add("podSubnet", n.PodCIDR)
	add("kubeProxyMode", n.Get("kube-proxy"))
	return guide.If(keys != nil, "\n"+render.Entry("networking", keys))
}

// patches returns those for the whole cluster. They name no version, since kind skips a patch of another than it uses.
func patches(n *desired.Node, shared desired.Settings) (text string) {
	var blocks []any
	if len(shared) > 0 {
		blocks = append(blocks, edit.Block("kind: "+kubelet.Kind+"\n"+render.Explained(shared)))
	}
	cluster := guide.If(n.ClusterDomain != choice.DefaultClusterDomain, render.Entry("networking", desired.Object{"dnsDomain": n.ClusterDomain}))
	if n.Has("cert-san") {
		// Before 0.32, this list replaces kind's own.
		cluster += render.Entry("apiServer", desired.Object{"certSANs": append([]string{"localhost", "127.0.0.1", "::1"}, n.All("cert-san")...)})
	}
	if cluster != "" {
		blocks = append(blocks, edit.Block("kind: "+kubeadm.Cluster+"\n"+cluster))
	}
	if blocks != nil {
		text = "\n" + render.Entry("kubeadmConfigPatches", blocks)
	}
	if n.Registries != nil {
		table := cri.TableName(cri.Place(catalog.PortableSchema, "registry")...)
		text += "\n# kind's containerd file has schema 2, whichever containerd reads it.\n" +
			render.Entry("containerdConfigPatches", []any{edit.Block(table + "\n  config_path = " + quote.Double(cri.ContainerdHostsDir) + "\n")})
	}
	return text
}

// mounts returns the entry that gives a node the registries' files, if there are any.
func mounts(n *desired.Node) edit.Pairs {
	var all []edit.Pairs
	add := func(from, to string) {
		all = append(all, edit.Pairs{{Key: "hostPath", Value: from}, {Key: "containerPath", Value: to}, {Key: "readOnly", Value: true}})
	}
	for _, file := range n.Files {
		add("./"+file.Name, file.Path)
	}
	var cas []string
	for _, text := range n.All("registry-ca") {
		if _, file, _ := strings.Cut(text, "="); !slices.Contains(cas, file) {
			cas = append(cas, file)
			add(file, file)
		}
	}
	return guide.If(all != nil, edit.Pairs{{Key: "extraMounts", Value: all}})
}

// nodeOf gives a node the settings that not all share as flags, the one thing in which kind's kubelets can differ.
func nodeOf(m target.Member, shared desired.Settings, isFirst bool) (edit.Pairs, error) {
	flags, rest := target.AsFlags(m.Kubernetes, m.Settings.Chosen().Where(func(s desired.Setting) bool { return shared.Find(s.Field) == nil }))
	// kubeadm writes the flags into a file that systemd splits at spaces.
	if len(rest) > 0 || slices.ContainsFunc(flags, func(flag desired.Flag) bool { return strings.ContainsAny(flag.Value, " \t\n\"'\\$") }) {
		field := "one of its settings"
		if len(rest) > 0 {
			field = rest[0].Field
		}
		return nil, choice.Refuse("installer set", "kind gives every node the first one's kubelet file, and no flag can give "+cmp.Or(m.Name, "one node")+" "+field+".",
			"Give all pools the same value.")
	}
	node := edit.Pairs{{Key: "role", Value: cmp.Or(guide.If(m.Role == choice.Worker, "worker"), "control-plane")}}
	for _, flag := range m.Flags {
		if flag.Name != "node-labels" {
			flags = append(flags, flag)
			continue
		}
		labels := desired.Object{}
		for label := range strings.SplitSeq(flag.Value, ",") {
			key, value, _ := strings.Cut(label, "=")
			labels[key] = value
		}
		node = append(node, edit.Pair{Key: "labels", Value: labels})
	}
	if len(flags) > 0 {
		// The map is the one form that suits every release: kind turns it into a list where kubeadm needs that.
		patch := "kind: " + cmp.Or(guide.If(isFirst, kubeadm.Init), kubeadm.Join) + "\n" + render.Section("nodeRegistration", render.ExtraArgs(flags, false))
		node = append(node, edit.Pair{Key: "kubeadmConfigPatches", Value: []any{edit.Block(patch)}})
	}
	return append(node, mounts(m.Node)...), nil
}
