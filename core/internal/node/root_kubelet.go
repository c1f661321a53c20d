package node

import (
	"path"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// usualConfigs are where installers put the kubelet's config file.
func usualConfigs() []string {
	return []string{
		"/etc/kubernetes/kubelet-config.yaml", catalog.KubeletConfigPath, "/var/lib/kubelet/kubelet-config.yaml",
		"/etc/kubernetes/kubelet/config.json", "/etc/kubernetes/kubelet/kubelet-config.json", "/etc/kubernetes/kubelet/config.yaml",
		"/etc/kubernetes/kubelet.yaml", "/etc/kubernetes/kubelet-config.json", "/etc/default/kubeletconfig.json", "/home/kubernetes/kubelet-config.yaml",
		"/var/lib/kubelet/kubelet.conf.yaml", "/var/lib/kubelet/config.yml", "/var/lib/kubelet/config.json",
	}
}

// absolute returns the path that the kubelet finds for a flag's value.
func (l *loader) absolute(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join("/", l.Service.Dir, name)
}

func (l *loader) discoverKubelet() {
	in := kubelet.Inputs{Args: l.Service.Args, WholeCommand: l.Service.Whole}
	if file := l.configFile(); file != nil {
		in.Config = l.readKubeletFile(file)
		// With no flag at all, what is missing is the drop-in that names the file.
		in.WholeCommand = in.WholeCommand && l.flag("config") != nil
	}
	if flag := l.flag("config-dir"); flag.Text() != "" && flag.Fault == kubelet.ArgOK {
		in.DropIns = l.readDropIns(l.dropInPaths(flag), flag.Span)
	} else if flag == nil {
		in.DropIns = l.usualDropIns(in.Config)
	}
	if in.Config != nil || len(in.DropIns)+len(in.Args) > 0 || l.Service.Command.File != nil {
		l.running = append(l.running, in)
	}
	if file := l.open(catalog.InstanceConfigPath); file != nil {
		l.InstanceConfig = l.readKubeletFile(file)
	}
}

// configFile returns the kubelet's config file, or nil.
func (l *loader) configFile() *source.File {
	flag := l.flag("config")
	if flag.Text() != "" && l.isSecret(l.absolute(flag.Value)) {
		l.fault(Fault{Kind: ConfigIsKubeconfig, At: flag.Span, Path: flag.Value, Words: flag.Words})
		return nil
	}
	named := l.absolute(flag.Text())
	isFolder := flag.Text() != "" && l.sources.isFolder(named)
	if flag.Text() != "" && !isFolder {
		if file := l.open(named); file != nil || l.sources.exists(named) {
			return file
		}
	}
	var usual *source.File
	for _, nodePath := range usualConfigs() {
		if usual == nil {
			usual = l.open(nodePath)
		} else if flag == nil && !l.Service.Whole && l.sources.exists(nodePath) {
			l.notOpened(nodePath, "no --config was seen, and kgen took "+usual.Path+" for the config file", source.Span{})
		}
	}
	switch {
	case flag.Text() != "":
		fault := Fault{Kind: MissingConfig, At: flag.Span, Path: named, Words: flag.Words}
		if isFolder {
			fault.Kind = ConfigIsFolder
		}
		// A link that leads nowhere in a copy may well lead somewhere on the node.
		if usual != nil && !l.HasUnreadKubeletFile() {
			fault.Other = usual.Span(0, 0)
		}
		l.fault(fault)
	case usual != nil && l.Service.Whole:
		l.use(usual, KubeletFile)
		l.fault(Fault{Kind: UnreadConfig, At: l.Service.Command, Other: usual.Span(0, 0), Path: usual.Path})
		if len(l.Service.Args) > 0 {
			return nil
		}
	}
	return usual
}

// dropInPaths returns the files that the kubelet comes upon in --config-dir.
func (l *loader) dropInPaths(flag *kubelet.Arg) []string {
	dir := l.absolute(flag.Value)
	paths, exists := l.walk(dir, maxDepth, nil)
	switch {
	case len(paths) > 0 && l.sources.isLink(dir) && !strings.HasSuffix(flag.Value, "/") && !strings.HasSuffix(flag.Value, "/."):
		l.fault(Fault{Kind: LinkedDropInDir, At: flag.Span, Path: dir})
		return nil
	case !exists && l.sources.exists(dir):
		// The kubelet walks a file as it does a folder that holds only that file.
		return []string{dir}
	case !exists:
		l.fault(Fault{Kind: MissingDropInDir, At: flag.Span, Path: dir, Words: flag.Words})
	}
	return paths
}

func (l *loader) readDropIns(paths []string, flag source.Span) []*tree.Doc {
	var docs []*tree.Doc
	for _, nodePath := range paths {
		if !strings.HasSuffix(nodePath, ".conf") && IsBackup(nodePath) {
			continue
		}
		open := l.openIfAble
		if strings.HasSuffix(nodePath, ".conf") {
			open = l.open
		}
		switch file := open(nodePath); {
		case file == nil:
		case strings.HasSuffix(nodePath, ".conf"):
			if doc := l.readKubeletFile(file); doc != nil {
				docs = append(docs, doc)
			}
		case l.Kinds[file] == 0 && l.mentionsKubelet(file.Text):
			l.use(file, KubeletFile)
			l.skipped(Fault{Kind: SkippedDropIn, At: file.Span(0, 0), Other: flag}, ".conf")
		}
	}
	return docs
}

// usualDropIns returns the drop-ins of a kubelet whose --config-dir was not seen.
func (l *loader) usualDropIns(config *tree.Doc) []*tree.Doc {
	dirs := []string{"/etc/kubernetes/kubelet.conf.d", "/var/lib/kubelet/kubelet.conf.d", "/etc/kubelet.conf.d"}
	if config != nil {
		dirs = append(dirs, config.Span.File.Path+".d")
	}
	for _, dir := range dirs {
		paths, _ := l.walk(dir, maxDepth, nil)
		if len(paths) == 0 {
			continue
		}
		docs := l.readDropIns(paths, source.Span{})
		if len(docs) == 0 || !l.Service.Whole && l.Release.HasDropInDir() {
			return docs
		}
		l.fault(Fault{Kind: UnreadDropIn, At: docs[0].Root.Span, Other: l.Service.Command, Path: dir})
		return nil
	}
	return nil
}
