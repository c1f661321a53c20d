package node

import (
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// mayBeKubeadm reports whether a file under /etc/kubernetes is worth opening. Most there are credentials.
func mayBeKubeadm(nodePath string) bool {
	name := strings.ToLower(path.Base(nodePath))
	if IsBackup(name) || containsAny(name, "admin", "secret", "token", "encrypt", "cred", "key", "cloud", "azure", "webhook", "discovery", "images") {
		return false
	}
	return strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml") ||
		containsAny(name, "kubeadm", "init", "join", "kubeletconfiguration", "cluster-config", "clusterconfig")
}

func isNamedAsKubeadmFile(nodePath string) bool {
	name := path.Base(nodePath)
	return slices.Contains([]string{"kubeadm", "kubeadm-config", "kubeadm-init", "kubeadm-join"}, strings.TrimSuffix(name, path.Ext(name))) &&
		(path.Ext(name) == ".yaml" || path.Ext(name) == ".yml")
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
		isBroken := err != nil && strings.Contains(file.Text, kubeadm.Group) && !strings.HasPrefix(file.Text, "#!")
		isParked := SaysParked(path.Base(nodePath)) || SaysParked(path.Base(path.Dir(nodePath)))
		switch {
		case isParked && (isBroken || slices.ContainsFunc(docs, kubeadm.IsDoc)):
			l.use(file, KubeadmFile)
			l.fault(Fault{Kind: ParkedFile, At: file.Span(0, 0)})
		case isBroken:
			l.refuse(file, KubeadmFile, tree.YAML, err)
		case slices.ContainsFunc(docs, kubeadm.IsDoc):
			l.use(file, KubeadmFile)
			l.Kubeadm = append(l.Kubeadm, kubeadm.Read(file, docs))
		default:
			others = append(others, file)
		}
	}
	l.seeksKubelet = true
	for _, file := range l.Kubeadm {
		l.discoverPatches(file)
	}
	l.seeksKubelet = false
	for _, file := range others {
		if l.Kinds[file] == 0 && kubeadm.IsPatchName(path.Base(file.Path)) {
			l.patches = append(l.patches, l.read(file, KubeadmFile, tree.YAML)...)
		} else if l.Kinds[file] == 0 && len(l.running) == 0 && strings.Contains(file.Text, "kind: "+kubelet.Kind) {
			l.running = append(l.running, kubelet.Inputs{Config: l.readKubeletFile(file)})
		} else if l.Kinds[file] == 0 && isNamedAsKubeadmFile(file.Path) && strings.TrimSpace(file.Text) != "" {
			l.notOpened(file.Path, "it is named as kubeadm's file, and holds no document of kubeadm's", file.All().Trim())
		}
	}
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
		} else if !exists {
			l.notOpened(dir, "there is no such folder, and kubeadm takes a relative path from where it is run", named.Span)
		}
		for _, nodePath := range paths {
			name := path.Base(nodePath)
			if IsBackup(name) && !kubeadm.IsPatchName(name) || !strings.Contains(strings.ToLower(name), "kubelet") {
				continue
			}
			switch patch := l.open(nodePath); {
			case patch == nil:
			case kubeadm.IsPatchName(name):
				file.Patches = append(file.Patches, l.read(patch, KubeadmFile, tree.YAML)...)
			case l.Kinds[patch] == 0 && l.mentionsKubelet(patch.Text):
				l.use(patch, KubeadmFile)
				l.skipped(Fault{Kind: MisnamedPatch, At: patch.Span(0, 0), Other: named.Span}, ".yaml")
			}
		}
	}
}

// discoverRelease reads the API server's image tag from a manifest that gave no command line.
func (l *loader) discoverRelease() {
	const image = "/kube-apiserver:v"
	file := l.consult(catalog.ManifestsDir + "/kube-apiserver.yaml")
	if file == nil {
		return
	}
	if at := strings.Index(file.Text, image); at >= 0 {
		start := at + len(image)
		end := len(file.Text) - len(strings.TrimLeft(file.Text[start:], "0123456789."))
		l.versions = append(l.versions, &tree.Node{Kind: tree.String, Scalar: file.Text[start:end], Span: file.Span(start, end)})
	}
}
