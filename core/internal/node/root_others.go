package node

import (
	"cmp"
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/service"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// MaxImports bounds the files that containerd's config.toml imports.
const MaxImports = 200

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// mayBeKubeadm reports whether a file under /etc/kubernetes is worth opening. Most there are credentials.
func mayBeKubeadm(nodePath string) bool {
	name := strings.ToLower(path.Base(nodePath))
	if IsBackup(name) || containsAny(name, "admin", "secret", "token", "encrypt", "cred", "key", "cloud", "azure", "webhook", "discovery", "images") {
		return false
	}
	return strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml") ||
		containsAny(name, "kubeadm", "init", "join", "kubeletconfiguration", "cluster-config", "clusterconfig")
}

func (l *loader) discoverKubeadm() {
	paths, _ := l.walk("/etc/kubernetes", 3, func(dir string) bool {
		return IsBackup(dir) || containsAny(dir, "pki", "ssl", "cert", "manifests", "tmp", "addons", "secret", "token", "backup", "static-pod")
	})
	paths = slices.DeleteFunc(paths, func(nodePath string) bool { return !mayBeKubeadm(nodePath) })
	// Those of kind, minikube, Cluster API and Kubespray's like.
	paths = append(paths, "/kind/kubeadm.conf", "/var/tmp/minikube/kubeadm.yaml", "/run/kubeadm/kubeadm.yaml",
		"/run/kubeadm/kubeadm-join-config.yaml", "/etc/kubeadm/kubeadm.yaml", "/etc/kubeadm/kubeadm-config.yaml", "/etc/kubeadm.yaml", "/etc/kubeadm.conf")
	var others []*source.File
	for _, nodePath := range paths {
		file := l.openIfAble(nodePath)
		if file == nil || l.Kinds[file] != 0 {
			continue
		}
		docs, err := []*tree.Doc(nil), error(nil)
		if containsAny(file.Text, kubeadm.Group, kubeadm.Init, kubeadm.Cluster, kubeadm.Join) {
			docs, err = l.parse(file, tree.YAML)
		}
		switch {
		case err != nil && strings.Contains(file.Text, kubeadm.Group) && !strings.HasPrefix(file.Text, "#!"):
			l.refuse(file, KubeadmFile, tree.YAML, err)
		case slices.ContainsFunc(docs, kubeadm.IsDoc):
			l.use(file, KubeadmFile)
			l.Kubeadm = append(l.Kubeadm, kubeadm.Read(file, docs))
		default:
			others = append(others, file)
		}
	}
	for _, file := range l.Kubeadm {
		l.discoverPatches(file)
	}
	for _, file := range others {
		if l.Kinds[file] == 0 && kubeadm.IsPatchName(path.Base(file.Path)) {
			l.patches = append(l.patches, l.read(file, KubeadmFile, tree.YAML)...)
		} else if l.Kinds[file] == 0 && len(l.running) == 0 && strings.Contains(file.Text, "kind: KubeletConfiguration") {
			l.running = append(l.running, kubelet.Inputs{Config: l.readKubeletFile(file)})
		}
	}
	if l.Facts.Kubernetes == 0 {
		l.discoverRelease()
	}
}

// openIfAble opens a file that the node may do without.
func (l *loader) openIfAble(nodePath string) *source.File {
	before := l.err
	file := l.open(nodePath)
	if l.err != nil && before == nil {
		l.fault(Fault{Kind: Unreadable, Path: nodePath, Cause: l.err.Error()})
		l.err = nil
	}
	return file
}

func (l *loader) discoverPatches(file *kubeadm.File) {
	var seen []string
	for _, doc := range file.Docs {
		named := doc.PatchDir()
		dir := named.Text()
		if dir == "" || slices.Contains(seen, dir) {
			continue
		}
		seen = append(seen, dir)
		if !path.IsAbs(dir) {
			// kubeadm is most often run where its file is.
			dir = path.Join(path.Dir(file.Source.Path), dir)
		}
		paths, exists := l.walk(dir, 1, nil)
		if !exists && path.IsAbs(named.Text()) {
			l.fault(Fault{Kind: MissingPatchDir, At: named.Span, Path: dir})
		}
		for _, nodePath := range paths {
			name := path.Base(nodePath)
			if IsBackup(name) || !strings.Contains(strings.ToLower(name), "kubelet") {
				continue
			}
			switch patch := l.open(nodePath); {
			case patch == nil:
			case kubeadm.IsPatchName(name):
				file.Patches = append(file.Patches, l.read(patch, KubeadmFile, tree.YAML)...)
			case l.Kinds[patch] == 0 && l.mentionsKubelet(patch.Text):
				l.use(patch, KubeadmFile)
				l.fault(Fault{Kind: MisnamedPatch, At: patch.Span(0, 0), Other: named.Span})
			}
		}
	}
}

// discoverRelease reads the API server's image tag, which unlike a kubeadm file follows every upgrade.
func (l *loader) discoverRelease() {
	const image = "/kube-apiserver:v"
	file := l.consult("/etc/kubernetes/manifests/kube-apiserver.yaml")
	if file == nil {
		return
	}
	if at := strings.Index(file.Text, image); at >= 0 {
		start := at + len(image)
		end := len(file.Text) - len(strings.TrimLeft(file.Text[start:], "0123456789."))
		l.versions = append(l.versions, &tree.Node{Kind: tree.String, Scalar: file.Text[start:end], Span: file.Span(start, end)})
	}
}

// consult opens a file that tells about the host. One that cannot be read tells nothing.
func (l *loader) consult(nodePath string) *source.File {
	if l.isSecret(nodePath) {
		return nil
	}
	file, _ := l.sources.open(nodePath)
	if file == nil || len(file.Text) > MaxFileSize {
		return nil
	}
	if !slices.Contains(l.Consulted, file) {
		l.Consulted = append(l.Consulted, file)
	}
	return file
}

func (l *loader) discoverRuntimes() {
	l.discoverContainerd(l.daemonFile(choice.Containerd, "containerd", cri.ContainerdPath, "--config", "-c"))

	paths, _ := l.walk(cri.CRIODir, maxDepth, nil)
	for _, nodePath := range slices.Insert(paths, 0, l.daemonFile(choice.CRIO, "crio", cri.CRIOPath, "--config", "-c")) {
		if file := l.open(nodePath); file != nil {
			l.CRIODocs = append(l.CRIODocs, l.read(file, CRIOFile, tree.TOML)...)
		}
	}

	switch file := l.open(l.daemonFile(choice.Docker, "dockerd", cri.DockerPath, "--config-file")); {
	case file == nil:
	case strings.TrimSpace(file.Text) == "":
		l.use(file, DockerFile)
	default:
		if docs := l.read(file, DockerFile, tree.JSON); docs != nil {
			l.DockerDoc = docs[0]
		}
	}
}

// daemonFile reads a runtime's unit for its flags, and returns the path of the file that the daemon reads.
func (l *loader) daemonFile(runtime choice.Runtime, program, usual string, flags ...string) string {
	unit := program + ".service"
	if runtime == choice.Docker {
		unit = "docker.service"
	}
	units, _ := l.unitFiles(unit)
	args := service.FromSystemd(service.Unit{Program: program, Files: units, Find: l.finder(EnvFile)}).Args
	l.runtimeArgs[runtime] = args
	if values, _ := cri.FlagValues(args, flags...); len(values) > 0 && values[len(values)-1] != "" {
		return values[len(values)-1]
	}
	return usual
}

// discoverContainerd reads a file and then its imports, breadth first and each once, as containerd does.
func (l *loader) discoverContainerd(main string) {
	queue := []string{path.Clean(main)}
	for i := 0; i < len(queue); i++ {
		file := l.open(queue[i])
		if file == nil {
			continue
		}
		for _, doc := range l.read(file, ContainerdFile, tree.TOML) {
			l.ContainerdDocs = append(l.ContainerdDocs, doc)
			queue = l.addImports(queue, doc)
		}
	}
	paths, _ := l.walk(path.Join(path.Dir(main), "conf.d"), 1, nil)
	for _, nodePath := range paths {
		if !strings.HasSuffix(nodePath, ".toml") || slices.Contains(queue, nodePath) || l.broken[ContainerdFile] {
			continue
		}
		if file := l.open(nodePath); file != nil && strings.Contains(file.Text, "=") {
			l.use(file, ContainerdFile)
			l.fault(Fault{Kind: UnimportedFile, At: file.Span(0, 0), Path: nodePath})
		}
	}
}

func (l *loader) addImports(queue []string, doc *tree.Doc) []string {
	imports := cmp.Or(doc.Root.Get("imports"), &tree.Node{})
	for n, item := range imports.Items {
		pattern := path.Clean(item.Text())
		if !path.IsAbs(pattern) {
			pattern = path.Join(path.Dir(doc.Span.File.Path), pattern)
		}
		if !strings.Contains(pattern, "*") && !l.sources.exists(pattern) {
			l.fault(Fault{Kind: MissingImport, At: item.Span, Path: pattern})
		}
		for _, nodePath := range l.glob(pattern) {
			if len(queue) <= MaxImports+1 && !slices.Contains(queue, nodePath) {
				queue = append(queue, nodePath)
			}
		}
		if len(queue) > MaxImports+1 || n >= MaxImports {
			l.stop(item.Span, fmt.Sprintf("containerd's files have more than %d imports", MaxImports))
			break
		}
	}
	return queue
}

// readHost learns what the root's other files say about swap and name servers.
func (l *loader) readHost() {
	if fstab := l.consult("/etc/fstab"); fstab != nil {
		for line := range fstab.All().Lines() {
			fields := strings.Fields(line.Text())
			if len(fields) > 3 && fields[0][0] != '#' && fields[2] == "swap" && !strings.Contains(fields[3], "noauto") {
				l.SwapEntry = line.Trim()
			}
		}
	}
	for _, k := range l.Active() {
		// The setting is the user's, so only a file with the usual kind of name is opened.
		if name := k.Text("resolvConf"); k.Complete() && k.Plan == nil && strings.Contains(path.Base(name), "resolv") {
			file := l.consult(name)
			k.LocalResolver, k.ResolverSeen = onlyLocalResolver(file), file != nil
		}
	}
}

func onlyLocalResolver(file *source.File) source.Span {
	var local source.Span
	if file == nil {
		return local
	}
	for line := range file.All().Lines() {
		if fields := strings.Fields(line.Text()); len(fields) > 1 && fields[0] == "nameserver" {
			if address, err := netip.ParseAddr(fields[1]); err != nil || !address.IsLoopback() {
				return source.Span{}
			}
			local = line.Trim()
		}
	}
	return local
}
