package node

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/controlplane"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/parse"
	"github.com/kgen-project/kgen/core/internal/paste"
	"github.com/kgen-project/kgen/core/internal/service"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/stable"
	"github.com/kgen-project/kgen/core/internal/target"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// A sorter tells loose files and the parts of pastes apart by their content.
type sorter struct {
	*loader
	units, envFiles []*source.File
	conf, script    *source.File
	commands        []*source.File
	configs         []*tree.Doc
	dumps, pods     []*tree.Doc
	// unsure is the first syntax error in something that may not be a node's file at all.
	unsure *source.Error
	// depth counts the manifests around the file that is being sorted.
	depth int
	// sole has the files of which a node has one, by what they are.
	sole map[string]*source.File
	// readers are the targets that have files of their own, and claimed has those files.
	readers []*target.Target
	claimed map[*target.Target][]*source.File
	// likely has the readers that the choices, or the inputs as a whole, point to.
	likely map[*target.Target]bool
}

// recognise sorts the inputs, and puts the kubelets' inputs together.
func (l *loader) recognise() {
	s := &sorter{loader: l, sole: map[string]*source.File{}}
	l.looseUnits = map[string][]*source.File{}
	// A guide or a cloud-config beside the files repeats them.
	var copies []*source.File
	for _, file := range l.sources.inputs() {
		switch {
		case strings.Contains(file.Name, catalog.BackupSuffix) && len(l.sources.loose) > 1:
			l.notUsed(file, "it is a backup, and was given with other files", false)
		case !l.admit(file):
		case strings.HasSuffix(file.Name, ".md") || strings.HasPrefix(file.Text, "#cloud-config"):
			copies = append(copies, file)
		default:
			s.sortInput(file)
		}
	}
	for _, file := range copies {
		switch {
		case len(l.Kinds) == 0:
			s.sortInput(file)
		case isGuide(file) || s.repeatsInputs(file):
			l.fault(Fault{Kind: Companion, At: file.Span(0, 0)})
		default:
			l.notUsed(file, "beside other files, it is taken for another copy of the node's", false)
		}
	}
	// The file that imports the others comes first.
	stable.Sort(l.ContainerdDocs, func(a, b *tree.Doc) int { return containerdRank(a) - containerdRank(b) })
	stable.Sort(l.CRIODocs, func(a, b *tree.Doc) int { return compareNames(a.Span.File, b.Span.File, "crio.conf") })
	stable.Sort(l.looseRegistries, func(a, b *tree.Doc) int { return compareNames(a.Span.File, b.Span.File, "registries.conf") })
	if s.crictlInfo != nil && len(l.ContainerdDocs) > 0 {
		l.notUsed(s.crictlInfo.Span.File, "containerd's own files were given too", false)
	}
	s.readStaticPods(s.pods)
	s.readLooseDaemons()
	s.readClaimed()
	s.assemble()
}

// IsSnippet reports whether a loose containerd document looks like a part of a file: it has no name and no version line.
func IsSnippet(doc *tree.Doc) bool {
	return len(doc.Root.Entries) == 1 && doc.Root.Get("plugins") != nil && !strings.HasSuffix(baseName(doc.Span.File), ".toml")
}

func containerdRank(doc *tree.Doc) int {
	switch {
	case baseName(doc.Span.File) == "config.toml":
		return 0
	case len(doc.Root.ItemsAt("imports")) > 0:
		return 1
	}
	return 2
}

// baseName returns the name that a file has on the node, as far as that is known.
func baseName(file *source.File) string {
	return path.Base(strings.ReplaceAll(cmp.Or(file.Path, file.Name), `\`, "/"))
}

// compareNames orders drop-ins by name, after the main file.
func compareNames(a, b *source.File, main string) int {
	key := func(file *source.File) string {
		if name := baseName(file); strings.HasSuffix(name, ".conf") && name != main {
			return name
		}
		return ""
	}
	return strings.Compare(key(a), key(b))
}

func (s *sorter) sortInput(file *source.File) {
	s.account(Fault{At: file.Span(0, 0)}, func() {
		if at := strings.IndexByte(file.Text, 0); at >= 0 {
			const cause = "it has NUL bytes, as a binary file or UTF-16 without a byte order mark does"
			s.unsure = &source.Error{Span: file.Span(at, at), Cause: cause}
		} else if !s.takeHostFile(file) && (path.Ext(file.Name) != ".tmpl" || !s.claim(file)) {
			s.sortParts(file)
		}
	})
}

func (s *sorter) sortParts(file *source.File) {
	parts, ok := paste.Split(file, s.messagesIn(file))
	if s.listed += len(parts); !ok || s.listed > MaxFiles {
		s.stop(file.Span(0, 0), fmt.Sprintf("the input holds more than %d files", MaxFiles))
		return
	}
	for _, part := range s.readLog(file, parts) {
		if s.takeHostFile(part.File) {
			continue
		}
		if len(parts) == 1 || part.MayBeWrapping {
			s.sortPart(part)
		} else {
			s.account(Fault{At: part.File.All().Trim(), Path: cmp.Or(part.File.Path, "This part")}, func() { s.sortPart(part) })
		}
	}
}

func (s *sorter) sortPart(part paste.Part) {
	if part.Dialect != paste.Log && s.claim(part.File) {
		return
	}
	switch file := part.File; part.Dialect {
	case paste.YAML, paste.JSON:
		s.sortData(file, part.Dialect)
	case paste.TOML:
		s.sortTOML(file)
	case paste.Unit:
		s.sortUnit(file)
	case paste.Env:
		s.sortEnv(file)
	case paste.Change:
		s.notUsed(file, "the command changes one of the node's files, and kgen runs nothing", strings.Contains(file.Text, "kubelet"))
	case paste.Log, paste.Mixed:
	case paste.Script:
		if strings.Contains(file.Text, "kubelet") {
			s.useAs("OpenRC script", file, ShellFile)
			s.script = file
		}
	default:
		args := kubelet.ParseArgs(s.Release, service.FromCommand(file.All()).Args)
		if len(args) == 1 && slices.Contains([]string{"version", "help", "h"}, args[0].Name) {
			return
		}
		if !strings.HasPrefix(file.Text, "-") ||
			slices.ContainsFunc(args, func(arg *kubelet.Arg) bool { return arg.Flag != nil || isFormerFlag(arg.Name) }) {
			s.use(file, ShellFile)
			s.commands = append(s.commands, file)
		}
	}
}

func (s *sorter) sortUnit(file *source.File) {
	for _, unit := range [...]string{"containerd.service", "crio.service", "docker.service", shimUnit} {
		if baseName(file) == unit || strings.HasSuffix(path.Dir(file.Path), "/"+unit+".d") && path.Ext(file.Path) == ".conf" {
			s.use(file, UnitFile)
			s.looseUnits[unit] = append(s.looseUnits[unit], file)
			return
		}
	}
	for _, runtime := range allRuntimes {
		if unit := service.FromSystemd(service.Unit{Program: runtime.Program(), Files: []*source.File{file}, Partial: true}); unit.Command.File != nil && !unit.Wrapped {
			s.useAs("command for "+runtime.Program(), file, UnitFile)
			s.runtimeArgs[runtime] = unit.Args
			return
		}
	}
	if strings.Contains(strings.ToLower(file.Text+file.Path), "kubelet") {
		s.use(file, UnitFile)
		s.units = append(s.units, file)
	}
}

func (s *sorter) sortEnv(file *source.File) {
	switch text := strings.ToLower(file.Text); {
	case strings.Contains(text, "command_args") || strings.HasSuffix(file.Path, "/conf.d/kubelet"):
		s.useAs("conf.d file", file, ShellFile)
		s.conf = file
	case strings.Contains(text, "kubelet") || strings.Contains(baseName(file), "kubelet"):
		s.use(file, EnvFile)
		s.envFiles = append(s.envFiles, file)
	}
}

func (s *sorter) sortTOML(file *source.File) {
	switch name := cmp.Or(file.Path, file.Name); {
	case strings.HasSuffix(name, cri.HostsFileName) || strings.Contains(file.Text, "[host.") && !strings.Contains(file.Text, "[plugins"):
		s.LooseHosts = append(s.LooseHosts, s.read(file, ContainerdFile, tree.TOML)...)
	case strings.Contains(name, "registries.conf") || containsAny(file.Text, "[[registry]]", "unqualified-search-registries") && !strings.Contains(file.Text, "[crio"):
		s.looseRegistries = append(s.looseRegistries, s.read(file, CRIOFile, tree.TOML)...)
	case strings.Contains(file.Text, "[crio") || strings.Contains(name, "crio") || containsAny(file.Text, "cgroup_manager", "conmon_cgroup"):
		s.CRIODocs = append(s.CRIODocs, s.read(file, CRIOFile, tree.TOML)...)
	case containsAny(file.Text, "[plugins", "plugins.", "disabled_plugins", "containerd", "SystemdCgroup") || strings.Contains(name, "containerd") ||
		strings.HasPrefix(strings.TrimSpace(file.Text), "version") && strings.Count(file.Text, "=") <= 2:
		s.ContainerdDocs = append(s.ContainerdDocs, s.read(file, ContainerdFile, tree.TOML)...)
	}
}

// sortData sorts the documents of a YAML or JSON file.
func (s *sorter) sortData(file *source.File, dialect paste.Dialect) {
	if dialect == paste.JSON && (strings.Contains(baseName(file), "daemon") || looksLikeDocker(file.Text)) {
		if docs := s.read(file, DockerFile, tree.JSON); docs != nil {
			s.useAs("daemon.json", file, DockerFile)
			s.DockerDoc = docs[0]
		}
		return
	}
	docs, err := s.parse(file, tree.YAML)
	switch {
	case err != nil && isNamedAsManifest(file):
		s.refuse(file, ManifestFile, tree.YAML, err)
	case err != nil && containsAny(file.Text, kubeadm.Group, "nodeRegistration"):
		s.refuse(file, KubeadmFile, tree.YAML, err)
	case err != nil && (s.mentionsKubelet(file.Text) || containsAny(strings.ToLower(baseName(file)), "kubelet", "config.yaml") || parse.IsLimit(err)):
		s.refuse(file, KubeletFile, tree.YAML, err)
	case err != nil:
		s.unsure = cmp.Or(s.unsure, &source.Error{Span: errorSpan(file, err), Cause: err.Error()})
	case slices.ContainsFunc(docs, kubeadm.IsDoc):
		s.use(file, KubeadmFile)
		s.Kubeadm = append(s.Kubeadm, kubeadm.Read(file, docs))
	case kubeadm.IsPatchName(baseName(file)) && len(docs) > 0:
		s.use(file, KubeadmFile)
		s.patches = append(s.patches, docs...)
	default:
		for _, doc := range docs {
			if len(docs) == 1 {
				s.sortDoc(doc)
			} else if doc.Root.Kind != tree.Null {
				s.account(Fault{At: doc.Root.Span, Path: "This document"}, func() { s.sortDoc(doc) })
			}
		}
	}
}

func looksLikeDocker(text string) bool {
	return !containsAny(text, `"apiVersion"`, `"kubeletconfig"`, `"runtimeType"`) && containsAny(text,
		`"exec-opt`, "native.cgroupdriver", `"log-driver"`, `"storage-driver"`, `"registry-mirrors"`, `"insecure-registries"`, `"data-root"`, `"default-runtime"`, `"live-restore"`)
}

func (s *sorter) sortDoc(doc *tree.Doc) {
	file, root := doc.Span.File, doc.Root
	kind := root.Get("kind").Text()
	if plan, files := kubeadm.ReadClusterAPI(doc); plan != nil {
		s.sortClusterAPI(plan, files)
		return
	}
	switch fragment := kubeadm.ReadFragment(doc); {
	case controlplane.FromPod(doc) != nil:
		s.use(file, ManifestFile)
		s.pods = append(s.pods, doc)
	case root.Get("kubeletconfig") != nil:
		s.use(file, KubeletFile)
		s.dumps = append(s.dumps, kubeadm.Within(doc, "kubeletconfig"))
	case kind == "ConfigMap" || kind == "" && root.Get("data", "kubelet") != nil:
		s.sortConfigMap(root)
	case strings.HasSuffix(kind, "List") && root.Get("items") != nil:
		for _, item := range root.Get("items").Items {
			s.account(Fault{At: item.Span, Path: "This item"}, func() { s.sortConfigMap(item) })
		}
	case root.Get("config", "containerd") != nil:
		s.useAs("crictl info", file, ContainerdFile)
		s.crictlInfo = doc
	case root.Get("write_files") != nil:
		s.sortFiles(root.Get("write_files"))
	case fragment != nil:
		s.use(file, KubeadmFile)
		s.Kubeadm = append(s.Kubeadm, fragment)
	case baseName(file) == path.Base(catalog.InstanceConfigPath) && len(s.sources.loose) > 1:
		s.useAs("instance-config.yaml", file, KubeletFile)
		s.InstanceConfig = doc
	case s.isKubeletConfig(root):
		s.use(file, KubeletFile)
		s.configs = append(s.configs, doc)
	}
}
