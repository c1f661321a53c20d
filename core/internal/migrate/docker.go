package migrate

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/quote"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// carryOver gives the new runtime what Docker and dockershim were told, and lists what it cannot.
func (m *migrator) carryOver(old *node.Node, k *node.Kubelet) {
	if m.newRuntime == choice.Docker {
		m.noteForCRIDockerd(k)
	} else {
		m.prepareRuntimeFile()
		m.carryFlags(k)
	}
	if old.DockerDoc == nil {
		return
	}
	for _, entry := range old.DockerDoc.Root.Entries {
		switch {
		case entry.Key == "log-opts":
			m.carryLogRotation(entry.Value)
		case m.newRuntime == choice.Docker || entry.Key == "exec-opts":
		case entry.Key == "registry-mirrors" && m.carryMirrors(entry):
		default:
			m.note(m.describe(ruleDockershim, entry.KeySpan, entry.Key+": "+edit.Inline(entry.Value)+" no longer reaches pods", m.counterpart(entry.Key)))
		}
	}
}

// counterpart says where the new runtime has a setting of daemon.json.
func (m *migrator) counterpart(key string) string {
	containerd, crio := "", ""
	switch key {
	case "data-root", "graph":
		containerd = "Images are pulled again, into /var/lib/containerd. If that disk is too small, first set root in config.toml to a new folder beside Docker's."
		crio = "Images are pulled again, into /var/lib/containers. If that disk is too small, first set graphroot in /etc/containers/storage.conf to a new folder beside Docker's."
	case "insecure-registries", "registry-mirrors":
		containerd, crio = "Give each registry a hosts.toml under /etc/containerd/certs.d.", "Give each registry an entry in /etc/containers/registries.conf.d."
	case "runtimes", "default-runtime":
		containerd, crio = "Add a handler under containerd.runtimes in config.toml, with the kubelet's cgroup driver.", "Add a handler under crio.runtime.runtimes."
	case "proxies":
		containerd, crio = "Set HTTPS_PROXY and NO_PROXY in containerd's service.", "Set HTTPS_PROXY and NO_PROXY in CRI-O's service."
	}
	if m.newRuntime == choice.CRIO {
		containerd = crio
	}
	return cmp.Or(containerd, "Only Docker reads daemon.json.")
}

const crioDropIn = cri.CRIODir + "/20-from-dockershim.conf"

func (m *migrator) prepareRuntimeFile() {
	const reason = "The node's runtime needs settings of its own."
	switch {
	case m.newRuntime == choice.CRIO:
		m.apply(Change{Rule: ruleDockershim, Summary: "Create " + crioDropIn, Reason: reason}, edit.CreateFile(crioDropIn, "[crio.runtime]\nconmon_cgroup = \"pod\"\n"))
	case len(m.node.ContainerdDocs) == 0:
		m.apply(Change{Rule: ruleDockershim, Summary: "Create " + catalog.ContainerdPath, Reason: reason}, edit.CreateFile(catalog.ContainerdPath, "version = 2\n"))
	default:
		// Docker's packages ship a file of schema 1, whose table names containerd 2 does not read.
		if cri.SchemaOf(m.node.ContainerdDocs[0]) < catalog.PortableSchema {
			m.convertContainerd()
		}
	}
}

// runtimeSetting returns a setting of the new runtime, by its path for containerd and for CRI-O.
func (m *migrator) runtimeSetting(containerd, crio string) (setting cri.Setting, ok bool) {
	if len(m.node.Runtimes) == 0 || len(m.node.Runtimes[0].Docs) == 0 {
		return setting, false
	}
	runtime := m.node.Runtimes[0]
	if runtime.Containerd != nil {
		return runtime.Containerd.Get(strings.Split(containerd, ".")...), true
	}
	setting.Keys = strings.Split(crio, ".")
	for _, doc := range runtime.Docs {
		if setting.Node = doc.Root.Get(setting.Keys...); setting.Node != nil || doc.Span.File.Path == crioDropIn {
			setting.Doc = doc
		}
	}
	return setting, setting.Doc != nil
}

func (m *migrator) carryFlags(k *node.Kubelet) {
	for _, names := range [][3]string{
		{"pod-infra-container-image", "sandbox_image", "crio.image.pause_image"},
		{"cni-bin-dir", "cni.bin_dir", "crio.network.plugin_dirs"},
		{"cni-conf-dir", "cni.conf_dir", "crio.network.network_dir"},
	} {
		setting, ok := m.runtimeSetting(names[1], names[2])
		arg := k.Flag(names[0])
		text, at := arg.Text(), source.Span{}
		if arg != nil {
			at = arg.Span
		} else if names[0] == "cni-bin-dir" && setting.Written() {
			text, at = choice.DefaultCNIBinDir, setting.At // Where dockershim looked, whatever the package says.
		}
		if !ok || text == "" || setting.Text() == text || !setting.Written() && (text == choice.DefaultCNIBinDir || text == "/etc/cni/net.d") {
			continue
		}
		var value any = text
		if strings.HasSuffix(setting.Keys[len(setting.Keys)-1], "dirs") {
			value = strings.Split(text, ",")
		}
		m.apply(m.describe(ruleDockershim, at, "Set "+cri.TableName(setting.Keys[:len(setting.Keys)-1]...)+" "+setting.Keys[len(setting.Keys)-1]+" = "+quote.Double(text),
			"It is what dockershim used, as --"+names[0]+". It is the runtime's setting now."), setting.Set(value)...)
	}
	if plugin := k.Flag("network-plugin"); plugin.Text() == "kubenet" {
		m.note(m.describe(ruleDockershim, plugin.Span, "Install a CNI network add-on first", "kubenet was a part of dockershim, and no other runtime has it."))
	}
}

// carryLogRotation hands Docker's log limits to the kubelet, which rotates the logs of a CRI runtime.
func (m *migrator) carryLogRotation(options *tree.Node) {
	const reason = "Docker rotated container logs by daemon.json. Over the CRI the kubelet does."
	for index, k := range m.node.Kubelets {
		if k.Superseded || k.Inputs.Config == nil {
			continue
		}
		size := strings.ToUpper(options.Get("max-size").Text())
		if number := strings.TrimRight(size, "KMG"); len(number) == len(size)-1 && !k.Setting("containerLogMaxSize").Written() {
			if _, err := strconv.ParseUint(number, 10, 32); err == nil {
				m.setField(index, ruleDockershim, "containerLogMaxSize", size+"i", reason)
			}
		}
		if files, err := strconv.Atoi(options.Get("max-file").Text()); err == nil && files > 1 && !k.Setting("containerLogMaxFiles").Written() {
			m.setField(index, ruleDockershim, "containerLogMaxFiles", files, reason)
		}
	}
}

// carryMirrors writes Docker Hub's mirrors where the new runtime looks for them.
func (m *migrator) carryMirrors(entry tree.Entry) bool {
	if len(entry.Value.Items) == 0 {
		return true
	}
	file, text := "/etc/containers/registries.conf.d/50-docker-mirrors.conf", "[[registry]]\nprefix = \"docker.io\"\nlocation = \"registry-1.docker.io\"\n"
	if m.newRuntime == choice.Containerd {
		folder, ok := m.hostsFolder(entry.KeySpan)
		if !ok {
			return false
		}
		file, text = folder+"/docker.io/hosts.toml", "server = \"https://registry-1.docker.io\"\n"
	}
	seen := map[string]bool{}
	for _, mirror := range entry.Value.Items {
		address := strings.TrimSuffix(mirror.Text(), "/")
		if seen[address] {
			continue
		}
		seen[address] = true
		if location, plain := strings.CutPrefix(strings.TrimPrefix(address, "https://"), "http://"); m.newRuntime == choice.CRIO {
			text += fmt.Sprintf("\n[[registry.mirror]]\nlocation = %s\ninsecure = %t\n", quote.Double(location), plain)
		} else {
			text += "\n[host." + quote.Double(address) + "]\n  capabilities = [\"pull\", \"resolve\"]\n"
		}
	}
	// The rules do not read this file, so it joins the result without being loaded.
	next := state{sources: m.sources, node: m.node, current: map[string]*source.File{}}
	maps.Copy(next.current, m.current)
	return m.create(&next, file, text) == nil && m.adopt(next, m.describe(ruleDockershim, entry.KeySpan,
		"Carry registry-mirrors "+edit.Inline(entry.Value)+" over to "+file, "Only Docker reads daemon.json.")) == nil
}

// hostsFolder returns the folder of containerd's hosts.toml files, which it sets if need be.
func (m *migrator) hostsFolder(at source.Span) (string, bool) {
	const usual = "/etc/containerd/certs.d"
	setting, ok := m.runtimeSetting("registry.config_path", "")
	if folder, _, _ := strings.Cut(setting.Text(), ":"); !ok || folder != "" {
		return folder, ok
	}
	// containerd refuses config_path beside the older tables.
	if containerd := m.node.Runtimes[0].Containerd; len(containerd.Keys("registry", "mirrors"))+len(containerd.Keys("registry", "configs")) > 0 {
		return "", false
	}
	return usual, m.apply(m.describe(ruleDockershim, at, "Set registry.config_path = "+quote.Double(usual), "containerd looks for mirrors there."), setting.Set(usual)...)
}
