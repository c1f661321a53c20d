package kind

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/distribution"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/suggest"
	"github.com/kgen-project/kgen/core/internal/target"
	"github.com/kgen-project/kgen/core/internal/tree"
)

const patchKeys = `kubeadmConfigPatches[] kubeadmConfigPatchesJSON6902[]{group version kind patch}`

var schema = distribution.Schema{IsStrict: true, Keys: patchKeys + ` kind apiVersion name featureGates{*:bool} runtimeConfig{*}
	containerdConfigPatches[] containerdConfigPatchesJSON6902[]
	networking{ipFamily apiServerPort:int apiServerAddress podSubnet serviceSubnet disableDefaultCNI kubeProxyMode dnsSearch[]}
	nodes[]{role image labels{*} ` + patchKeys + `
		extraMounts[]{containerPath hostPath readOnly selinuxRelabel propagation} extraPortMappings[]{containerPort:int hostPort:int listenAddress protocol}}`}

// A cluster is one cluster file.
type cluster struct {
	*distribution.Setup
	doc     *tree.Doc
	release catalog.Release
}

func read(s *distribution.Setup) {
	s.Facts.Runtime, s.Facts.Init = cmp.Or(s.Facts.Runtime, choice.Containerd), cmp.Or(s.Facts.Init, choice.Systemd)
	for _, file := range s.Loose {
		docs := s.Parse(file, tree.YAML)
		if len(docs) > 1 {
			s.Note(distribution.Note{Kind: distribution.Ignored, At: distribution.Top(docs[1]), Message: "kind reads only a file's first document.", Fix: "Remove this one."})
		}
		if len(docs) > 0 {
			(&cluster{Setup: s, doc: docs[0]}).read()
		}
	}
}

func (c *cluster) read() {
	root := c.doc.Root
	c.CheckKeys(c.doc, schema)
	c.checkValue(root.Get("kind"), "Cluster")
	c.checkValue(root.Get("apiVersion"), group+"/v1alpha4")
	c.checkValue(root.Get("networking", "ipFamily"), "ipv4", "ipv6", "dual")
	c.checkValue(root.Get("networking", "kubeProxyMode"), "iptables", "ipvs", "nftables", "none")
	nodes := root.ItemsAt("nodes")
	if len(nodes) == 0 {
		nodes = []*tree.Node{nil}
	}
	first := max(0, slices.IndexFunc(nodes, func(node *tree.Node) bool { return node.Get("role").Text() != "worker" }))
	var version *tree.Node
	if image := nodes[first].Get("image"); image != nil {
		name, _, _ := strings.Cut(image.Text(), "@")
		version = distribution.Version(name[strings.LastIndexByte(name, ':')+1:], image.Span)
	}
	c.release = c.ReleaseBy(version)
	c.readContainerd()

	common := c.patches(root)
	own := make([][]*tree.Doc, len(nodes))
	for i, node := range nodes {
		c.checkValue(node.Get("role"), "control-plane", "worker")
		own[i] = c.patches(node)
		c.noteWrongNode(own[i], i == first, len(nodes))
	}
	base := c.kubelet(ofKind(slices.Concat(common, own[first]), kubelet.Kind))
	c.Kubelets = append(c.Kubelets, c.withFlags(base, nodes[first], ofKind(slices.Concat(common, own[first]), kubeadm.Init)))
	hasPlain := false
	for i, node := range nodes {
		// Nodes with nothing of their own have the same kubelet.
		isPlain := len(own[i]) == 0 && node.Get("labels") == nil
		if i != first && (!isPlain || !hasPlain) {
			c.Kubelets, hasPlain = append(c.Kubelets, c.withFlags(base, node, ofKind(slices.Concat(common, own[i]), kubeadm.Join))), hasPlain || isPlain
		}
	}
}

func (c *cluster) checkValue(value *tree.Node, allowed ...string) {
	if text := value.Text(); text != "" && !slices.Contains(allowed, text) && !distribution.IsTemplate(text) && !strings.HasPrefix(text, "$") {
		c.Note(distribution.Note{
			Kind: distribution.Refused, At: value.Span, Message: fmt.Sprintf("kind does not take %.80s here.", text) + suggest.Hint(text, allowed),
			Fix: "Write " + strings.Join(allowed, " or ") + ".",
		})
	}
}

func ofKind(patches []*tree.Doc, kind string) []*tree.Doc {
	return slices.DeleteFunc(slices.Clone(patches), func(doc *tree.Doc) bool { return doc.Root.Get("kind").Text() != kind })
}

// patches returns the merge patches of the cluster or a node that kind applies.
func (c *cluster) patches(owner *tree.Node) (applied []*tree.Doc) {
	for _, text := range owner.ItemsAt("kubeadmConfigPatches") {
		for _, doc := range c.Embedded(text, tree.YAML) {
			if c.isApplied(doc) {
				applied = append(applied, doc)
			}
		}
	}
	for _, doc := range ofKind(applied, kubeadm.Cluster) {
		c.Kubeadm = append(c.Kubeadm, &kubeadm.Doc{Doc: doc, Kind: kubeadm.Cluster, Body: doc.Root})
	}
	for _, patch := range owner.ItemsAt("kubeadmConfigPatchesJSON6902") {
		if kind := patch.Get("kind").Text(); kind != kubeadm.Cluster && kind != kubeadm.Proxy {
			c.Skip(patch.Span, "This patch", "kgen follows only kind's merge patches", true)
		}
	}
	return applied
}

// isApplied notes a patch that matches none of kind's documents, which kind skips without a word.
func (c *cluster) isApplied(doc *tree.Doc) bool {
	kind, version := doc.Root.Get("kind").Text(), doc.Root.Entry("apiVersion")
	kinds := []string{kubelet.Kind, kubeadm.Init, kubeadm.Join, kubeadm.Cluster, kubeadm.Proxy}
	api := kubeadm.Group + cmp.Or(guide.If(c.release >= 36, "v1beta4"), guide.If(c.release >= 23, "v1beta3"), "v1beta2")
	api = cmp.Or(map[string]string{kubelet.Kind: kubelet.APIVersion, kubeadm.Proxy: kubeadm.ProxyAPIVersion}[kind], api)
	note := distribution.Note{Kind: distribution.Ignored, At: distribution.Top(doc)}
	switch {
	case !slices.Contains(kinds, kind):
		note.Message = fmt.Sprintf("kind has no document of the kind %.80q, so it skips this patch.", kind) + suggest.Hint(kind, kinds)
		note.Fix = "Start it with one of the kinds " + strings.Join(kinds, ", ") + "."
	case version != nil && version.Value.Text() != api:
		note.At, note.Message = version.KeySpan, "For "+c.release.String()+", kind writes "+api+", so it skips this patch."
		note.Fix, note.Edits = "Remove apiVersion: a patch without one suits every release.", []edit.Op{edit.Delete(doc, "apiVersion")}
		// The file names no release, or it may be meant for several.
		note.IsUnsure = c.Facts.Kubernetes == 0 && c.doc.Root.Get("nodes", "0", "image") == nil && strings.HasPrefix(version.Value.Text(), kubeadm.Group)
	case version != nil && c.release >= 36 && doc.Root.EntriesAt("nodeRegistration", "kubeletExtraArgs") != nil:
		note.At, note.Message = version.KeySpan, "Under this apiVersion, kind drops a kubeletExtraArgs that is a map."
		note.Fix, note.Edits = "Remove apiVersion, and kind converts the map.", []edit.Op{edit.Delete(doc, "apiVersion")}
	default:
		return true
	}
	c.Note(note)
	return false
}

// noteWrongNode notes a node's patches that do not stay on that node, or never reach it.
func (c *cluster) noteWrongNode(patches []*tree.Doc, isFirst bool, nodes int) {
	for _, doc := range patches {
		note := distribution.Note{Kind: distribution.Ignored, At: distribution.Top(doc)}
		switch kind := doc.Root.Get("kind").Text(); {
		case kind == kubelet.Kind && isFirst && nodes > 1:
			note.Kind, note.Message = distribution.Surprise, "kind gives every node the first one's kubelet settings, so this patch is for all of them."
			note.Fix = "Move it to the cluster's kubeadmConfigPatches. For this node alone, use kubeletExtraArgs in an InitConfiguration."
		case kind == kubelet.Kind && !isFirst:
			note.Message = "kind gives every node the first one's kubelet settings, so this patch has no effect."
			note.Fix = "For this node alone, use kubeletExtraArgs in a JoinConfiguration."
		case kind == kubeadm.Init && !isFirst:
			note.Message, note.Fix = "Only the first control plane node runs kubeadm init, so this patch has no effect.", "Make it a JoinConfiguration."
		case kind == kubeadm.Join && isFirst:
			note.Message, note.Fix = "The first control plane node does not join, so this patch has no effect.", "Make it an InitConfiguration."
		default:
			continue
		}
		c.Note(note)
	}
}

// kubelet returns what all nodes share.
func (c *cluster) kubelet(patches []*tree.Doc) kubelet.Inputs {
	network := c.doc.Root.Get("networking")
	isIPv6 := network.Get("ipFamily").Text() == "ipv6"
	own := &kubelet.Distribution{
		Name: "kind", At: distribution.Top(c.doc), IsLocal: true, FieldsGoIn: "a KubeletConfiguration patch, if all nodes can have it",
		Config: target.LocalDefaults() + "cgroupRoot: /kubelet\ncgroupDriver: " + cmp.Or(guide.If(c.release < withSystemd, "cgroupfs"), "systemd") + "\n" +
			guide.If(isIPv6, "address: '::'\nhealthzBindAddress: '::'\n"),
		NewPlace: func(fields any) []edit.Op {
			return []edit.Op{edit.Append(c.doc, edit.Block("kind: "+kubelet.Kind+"\n"+edit.Render(fields)), "kubeadmConfigPatches")}
		},
	}
	if len(patches) > 0 {
		own.Place = patches[len(patches)-1]
	}
	if gates := c.doc.Root.Entry("featureGates"); gates != nil && gates.Value.Kind == tree.Map {
		view := c.doc.View()
		view.Root, view.Place = &tree.Node{Kind: tree.Map, Entries: []tree.Entry{*gates}, Span: gates.KeySpan}, slices.Clone[[]string]
		patches = append([]*tree.Doc{view}, patches...)
	}
	in := kubelet.Inputs{Distribution: own, Patches: patches, ViaKubeadm: true, WholeCommand: true}
	in.Kubeadm.ServiceSubnet = cmp.Or(network.Get("serviceSubnet").Text(), guide.If(isIPv6, "fd00:10:96::/112"))
	for _, doc := range c.Kubeadm {
		in.Kubeadm.DNSDomain = cmp.Or(doc.Body.Get("networking", "dnsDomain").Text(), in.Kubeadm.DNSDomain)
	}
	return in
}

// withFlags adds one node's labels, and the flags of its patches.
func (c *cluster) withFlags(in kubelet.Inputs, node *tree.Node, patches []*tree.Doc) kubelet.Inputs {
	for _, doc := range patches {
		added := (&kubeadm.File{}).Inputs(&kubeadm.Doc{Doc: doc, Kind: kubeadm.Join, Body: doc.Root}).Args
		// Patches merge by name.
		in.Args = append(slices.DeleteFunc(slices.Clone(in.Args), func(earlier source.Word) bool {
			name, _, _ := strings.Cut(earlier.Text, "=")
			return slices.ContainsFunc(added, func(word source.Word) bool { return strings.HasPrefix(word.Text, name+"=") })
		}), added...)
	}
	labels := node.Entry("labels")
	if labels != nil && kubelet.LastUse(kubelet.ParseArgs(c.release, in.Args), "node-labels") != nil {
		c.Note(distribution.Note{
			Kind: distribution.Ignored, At: labels.KeySpan, Message: "A patch sets node-labels, which takes the place of these labels.", Fix: "Give all labels in one of the two.",
		})
		return in
	}
	for _, label := range node.EntriesAt("labels") {
		text := "--node-labels=" + label.Key + "=" + kubelet.FlagText("", cmp.Or(label.Value.Scalar, ""))
		in.Args = append(in.Args, source.Word{Text: text, Span: label.KeySpan, Syntax: source.SyntaxDerived})
	}
	return in
}

func (c *cluster) readContainerd() {
	for _, text := range c.doc.Root.ItemsAt("containerdConfigPatches") {
		for _, doc := range c.Embedded(text, tree.TOML) {
			if version := doc.Root.Entry("version"); version != nil && version.Value.Scalar != int64(catalog.PortableSchema) {
				c.Note(distribution.Note{
					Kind: distribution.Ignored, At: version.KeySpan, Fix: "Write the patch with the tables of version 2, and no version line.",
					Message: "kind's containerd file has version 2, even with containerd 2, and from 0.32 kind skips a patch of another version.",
				})
				continue
			}
			c.Containerd = append(c.Containerd, doc)
		}
	}
	for _, patch := range c.doc.Root.ItemsAt("containerdConfigPatchesJSON6902") {
		c.Skip(patch.Span, "This patch", "kgen follows only kind's merge patches", false)
	}
}
