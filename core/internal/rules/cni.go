package rules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

const cniFiles = "/etc/cni/net.d and the runtime's config file"

// pluginsOf returns the "type" of each plugin in a network's file, and of each one's address manager.
func pluginsOf(network node.HostDoc) (types []*tree.Node) {
	if network.Doc == nil {
		return nil
	}
	plugins := []*tree.Node{network.Root}
	if path.Ext(cmp.Or(network.File.Path, network.File.Name)) == ".conflist" {
		plugins = network.Root.ItemsAt("plugins")
	}
	for _, plugin := range plugins {
		for _, name := range []*tree.Node{plugin.Get("type"), plugin.Get("ipam", "type")} {
			if name.Text() != "" {
				types = append(types, name)
			}
		}
	}
	return types
}

// networks returns the files in the runtime's folder that it may take. Only containerd does not go past one that is invalid.
func (p *Pass) networks() []node.HostDoc {
	dir := cri.CNIConfDir
	if len(p.Runtimes) > 0 {
		dir = p.Runtimes[0].CNI().ConfDir
	}
	return slices.DeleteFunc(slices.Clone(p.Networks[dir]), func(network node.HostDoc) bool {
		return p.Facts.Runtime != "" && p.Facts.Runtime != choice.Containerd && pluginsOf(network) == nil
	})
}

// network returns the file that wins. Its File is nil if there is none.
func (p *Pass) network() node.HostDoc {
	if networks := p.networks(); len(networks) > 0 {
		return networks[0]
	}
	return node.HostDoc{}
}

func (p *Pass) usesPlugin(names ...string) bool {
	return slices.ContainsFunc(pluginsOf(p.network()), func(plugin *tree.Node) bool { return slices.Contains(names, plugin.Text()) })
}

var cniNetwork = Rule{
	ID: "cni-network", Title: "The runtime has no pod network, or takes the wrong one", Severity: Error,
	Fix: "Install a network add-on, and move every other file out of /etc/cni/net.d.",
	Messages: Messages{
		Failures: []string{"failed to load CNI config list file {name}", "failed to load CNI config file {name}", "network type not found in {name}", "incompatible CNI versions"},
		Symptoms: []string{"cni plugin not initialized", "Has your network provider started?", "cni config uninitialized"},
		EndedBy:  []string{"node status as it just became ready", `event="NodeReady"`, "Updated default CNI network name", "RunPodSandbox for ... returns sandbox id"},
		Files:    cniFiles,
	},
	Check: func(p *Pass) {
		networks := p.networks()
		if len(networks) == 0 {
			p.checkNoNetwork()
			return
		}
		first := networks[0]
		name, plugins := fileName(first.File), pluginsOf(first)
		finding := Finding{At: first.File.Span(0, 0), Fix: "Mend " + name + ", or move it out of the folder."}
		switch {
		case first.Error != nil:
			finding.At, finding.Message = first.Error.Span, fmt.Sprintf("%s is the first network, and does not parse: %s. containerd tries no other.", name, first.Error.Cause)
		case plugins == nil:
			finding.Message = name + " is the first network, and names no plugin. A list of plugins needs the ending .conflist, and a single one .conf."
		case len(plugins) == 1 && plugins[0].Text() == "loopback" && p.Facts.Runtime != choice.CRIO:
			finding.At, finding.Message = plugins[0].Span, name+" is the first network, and has only loopback, so pods get no address."
			finding.Fix = "Move " + name + " out of the folder."
		default:
			p.checkHiddenNetworks(networks)
			return
		}
		p.Report(finding)
	},
}

// doesWithoutCNI reports whether Docker's pods are known to get their network in another way.
func doesWithoutCNI(docker *cri.Docker) bool {
	return docker.NetworkPlugin.Value != nil && docker.NetworkPlugin.Text() != "cni"
}

func (p *Pass) checkNoNetwork() {
	if len(p.Runtimes) == 0 || len(p.Active()) == 0 || p.Docker != nil && doesWithoutCNI(p.Docker.Docker) {
		return
	}
	switch cni, usual := p.Runtimes[0].CNI(), p.Networks[cri.CNIConfDir]; {
	case len(usual) > 0 && cni.ConfDir != cri.CNIConfDir:
		p.Report(Finding{
			At: cni.Conf.At, Related: []Related{{usual[0].File.Span(0, 0), "the network is here"}}, Edits: cni.Conf.Set(cri.CNIConfDir),
			Message: fmt.Sprintf("%s is %s, which holds no network, so the node stays NotReady.", cni.Conf.Name, brief(cni.ConfDir)),
			Fix:     fmt.Sprintf("Set %s to %s.", cni.Conf.Name, cri.CNIConfDir),
		})
	case p.Facts.Live && !p.Facts.ChoicesAreMet:
		p.Report(Finding{
			At: (&source.File{Name: cni.ConfDir[1:]}).Span(0, 0), Severity: Warning,
			Message: brief(cni.ConfDir) + " holds no network, so the node is NotReady.", Fix: "Install a network add-on. If there is one, see why its pod does not run here.",
		})
	}
}

// checkHiddenNetworks reports an add-on's file that another hides. Multus and Cilium put theirs first on purpose.
func (p *Pass) checkHiddenNetworks(networks []node.HostDoc) {
	first := networks[0]
	kind := pluginsOf(first)[0]
	for _, other := range networks[1:] {
		plugins := pluginsOf(other)
		if plugins == nil || slices.Contains([]string{kind.Text(), "loopback", "bridge"}, plugins[0].Text()) || strings.HasPrefix(kind.Text(), "multus") || kind.Text() == "cilium-cni" {
			continue
		}
		finding := Finding{
			At: kind.Span, Severity: Warning, Related: []Related{{plugins[0].Span, "this network is not used"}},
			Message: fmt.Sprintf("%s sorts before %s, so pods get %s and not %s.", fileName(first.File), fileName(other.File), brief(kind.Text()), brief(plugins[0].Text())),
			Fix:     "Move the file that is not wanted out of the folder, and create the node's pods anew.",
		}
		if kind.Text() == "bridge" {
			finding.Severity, finding.Message = Error, finding.Message+" A plain bridge reaches no other node."
		}
		p.Report(finding)
		return
	}
}

var cniPluginMissing = Rule{
	ID: "cni-plugin-missing", Title: "A network plugin is not in the runtime's folder", Severity: Error,
	Fix:      "Point the runtime at the folder that holds the plugins, or install the CNI plugins.",
	Messages: Messages{Failures: []string{"failed to find plugin {name} in path"}, CausedBy: []*Rule{&containerdCNIDir}, Files: cniFiles},
	Check: eachRuntime(func(p *Pass, r *cri.Runtime) {
		plugins, cni := pluginsOf(p.network()), r.CNI()
		if plugins == nil || r.Docker != nil && doesWithoutCNI(r.Docker) {
			return
		}
		needed := textsOf(plugins, (*tree.Node).Text)
		if r.Containerd != nil && !r.Containerd.Get("cni", "use_internal_loopback").True() {
			needed = append(needed, "loopback")
		}
		missing := p.pluginsNotIn(needed, cni.BinDirs...)
		if len(missing) == 0 {
			return
		}
		finding := Finding{At: plugins[0].Span, Message: fmt.Sprintf("%s needs %s, and the runtime finds no such plugin in %s. So no pod starts.",
			fileName(p.network().File), brief(listWords(missing, "and")), brief(listWords(cni.BinDirs, "or")))}
		for _, dir := range []string{choice.DefaultCNIBinDir, "/usr/lib/cni", "/usr/libexec/cni"} {
			if len(p.pluginsNotIn(missing, dir)) == 0 {
				p.Report(p.pointAtPlugins(finding, r, dir, len(p.pluginsNotIn(needed, dir)) == 0))
				return
			}
		}
		// A copy of a node may have been made without its programs.
		if finding.Fix = "Install the CNI plugins there, or see why the add-on's pod has not."; p.Facts.Live || slices.ContainsFunc(cni.BinDirs, p.Exists) {
			p.Report(finding)
		}
	}),
}

func (p *Pass) pluginsNotIn(plugins []string, dirs ...string) []string {
	var present []string
	for _, dir := range dirs {
		present = append(present, p.Names(dir)...)
	}
	return slices.Compact(slices.DeleteFunc(slices.Clone(plugins), func(name string) bool { return slices.Contains(present, name) }))
}

// pointAtPlugins completes a finding whose missing plugins are in another folder, which may hold the others too.
func (p *Pass) pointAtPlugins(finding Finding, r *cri.Runtime, dir string, holdsAll bool) Finding {
	bin := r.CNI().Bin
	if bin.Written() {
		finding.At, finding.Related = bin.At, []Related{{finding.At, "the network is here"}}
	}
	switch isList := bin.Name == "bin_dirs" || bin.Name == "plugin_dirs"; {
	case isList:
		finding.Fix, finding.Edits = fmt.Sprintf("Add %s to %s.", dir, bin.Name), bin.Set(append(r.CNI().BinDirs, dir))
	case holdsAll:
		finding.Fix, finding.Edits = fmt.Sprintf("Set %s to %s, which holds them all.", bin.Name, dir), bin.Set(dir)
	default:
		finding.Fix = fmt.Sprintf("Link the plugins of both folders into %s, and set %s to that.", dir, bin.Name)
	}
	return finding
}
