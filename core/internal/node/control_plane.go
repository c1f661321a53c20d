package node

import (
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/controlplane"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/stable"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// A StaticPod is a file that the kubelet runs a pod from.
type StaticPod struct {
	// Name is the pod's namespace and name.
	Name string
	File *source.File
	// Original is the other file that defines the same pod, if this one is taken for its copy.
	Original *source.File
}

// isSetAside reports whether the file's name says that it was not meant to be run.
func (p StaticPod) isSetAside() bool {
	name := baseName(p.File)
	return IsBackup(name) || strings.Contains(name, ".yaml") && !strings.HasSuffix(name, ".yaml")
}

// staticPodPath returns the folder or file of static pods, and whether the kubelet is known to go without one.
func (l *loader) staticPodPath() (nodePath string, isUnused bool) {
	if flag := l.flag("pod-manifest-path"); flag.Text() != "" {
		return l.absolute(flag.Value), false
	}
	if len(l.running) == 0 {
		return catalog.ManifestsDir, false
	}
	in := l.running[0]
	nodePath, isUnused = catalog.ManifestsDir, in.Config != nil && in.WholeCommand
	for _, doc := range append([]*tree.Doc{in.Config}, in.DropIns...) {
		if doc == nil {
			continue
		}
		if named := doc.Root.Get("staticPodPath").Text(); named != "" {
			if nodePath, isUnused = named, false; named[0] != '/' {
				nodePath = path.Dir(doc.Span.File.Path) + "/" + named
			}
		}
	}
	return path.Clean(nodePath), isUnused
}

// discoverStaticPods reads what the kubelet does: every file in the folder whose name does not start with a dot.
func (l *loader) discoverStaticPods() {
	dir, isUnused := l.staticPodPath()
	paths, isFolder := l.walk(dir, 1, nil)
	if !isFolder && l.sources.exists(dir) {
		paths = []string{dir}
	}
	var docs []*tree.Doc
	for _, nodePath := range paths {
		if strings.HasPrefix(path.Base(nodePath), ".") || isUnused && IsBackup(nodePath) {
			continue
		}
		file := l.openIfAble(nodePath)
		if file == nil || l.Kinds[file] != 0 {
			continue
		}
		switch parsed, err := l.parse(file, tree.YAML); {
		case err != nil && isNamedAsManifest(file):
			l.refuse(file, ManifestFile, tree.YAML, err)
		case err == nil && len(parsed) > 0:
			docs = append(docs, parsed[0])
		}
	}
	if l.readStaticPods(docs); l.Facts.Kubernetes == 0 && len(l.ControlPlane) == 0 && !l.broken[ManifestFile] {
		l.discoverRelease()
	}
}

func isNamedAsManifest(file *source.File) bool {
	stem, isYAML := strings.CutSuffix(baseName(file), ".yaml")
	return isYAML && controlplane.IsComponent(stem)
}

// readStaticPods takes the commands from the pods, but for those in a copy of another file in the same folder.
func (l *loader) readStaticPods(docs []*tree.Doc) {
	// The original has the plainer name.
	stable.Sort(docs, func(a, b *tree.Doc) int { return copyRank(a.Span.File) - copyRank(b.Span.File) })
	originals := map[string]*source.File{}
	for _, doc := range docs {
		pod := StaticPod{Name: controlplane.PodName(doc), File: doc.Span.File}
		// Loose files may be several nodes', or be kept anywhere, unless their names show the kubelet's folder.
		if folder := path.Dir(pod.File.Name); pod.Name != "" && (l.IsRoot || path.Base(folder) == "manifests") {
			if pod.Original = originals[folder+"/"+pod.Name]; pod.Original == nil {
				originals[folder+"/"+pod.Name] = pod.File
			}
			if pod.Original != nil || pod.isSetAside() {
				l.use(pod.File, ManifestFile)
				l.StrayPods = append(l.StrayPods, pod)
				continue
			}
		}
		if pod.isSetAside() && len(docs) > 1 {
			l.notUsed(pod.File, "it is a backup, and was given with other manifests", false)
			continue
		}
		for _, command := range controlplane.FromPod(doc) {
			l.use(pod.File, ManifestFile)
			l.addCommand(command)
			// Unlike a kubeadm file, the image follows every upgrade.
			if command.Program == catalog.APIServer {
				l.versions = append(l.versions, command.Version)
			}
			if command.IsOpaque {
				const cause = "its command does not start the program itself, so its arguments are not checked"
				l.fault(Fault{Kind: NotOpened, At: doc.Root.Span, Path: "The command line of " + string(command.Program), Cause: cause})
			}
		}
	}
}

func copyRank(file *source.File) int {
	if (StaticPod{File: file}).isSetAside() {
		return MaxFileSize
	}
	return len(baseName(file))
}

func (l *loader) addCommand(command *controlplane.Command) {
	if len(command.Words) > controlplane.MaxWords {
		l.fault(Fault{Kind: PastLimit, At: command.Words[0].Span, Cause: "a program has more than 500 arguments"})
	} else {
		l.ControlPlane = append(l.ControlPlane, command)
	}
}

func (l *loader) readExtraArgs() {
	var docs []*kubeadm.Doc
	for _, file := range l.Kubeadm {
		docs = append(docs, file.Docs...)
	}
	for _, setup := range l.Setups {
		docs = append(docs, setup.Kubeadm...)
	}
	for _, doc := range docs {
		for _, command := range controlplane.FromKubeadm(doc) {
			l.addCommand(command)
		}
	}
}

// ManifestArg returns the last use of a flag in the manifest of a program, or nil. With several manifests for it, that is nil too.
func (n *Node) ManifestArg(program catalog.Component, name string) (arg *controlplane.Arg) {
	seen := false
	for _, command := range n.ControlPlane {
		if command.IsManifest && command.Program == program {
			if seen {
				return nil
			}
			seen, arg = true, controlplane.Last(command.Args(n.Release), name)
		}
	}
	return arg
}

// IsManifest reports whether the file of that name is a static pod's.
func (n *Node) IsManifest(name string) bool {
	return slices.ContainsFunc(n.Files, func(file *source.File) bool { return file.Name == name && n.Kinds[file] == ManifestFile })
}
