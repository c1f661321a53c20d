package node

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/service"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// Where kubeadm keeps a node's kubelet files.
const (
	KubeadmConfigPath  = "/var/lib/kubelet/config.yaml"
	InstanceConfigPath = "/var/lib/kubelet/instance-config.yaml"
)

// maxDepth bounds how deep a folder is searched, which also ends a loop of links.
const maxDepth = 8

// usualConfigs are where installers put the kubelet's config file.
func usualConfigs() []string {
	return []string{
		"/etc/kubernetes/kubelet-config.yaml", KubeadmConfigPath, "/var/lib/kubelet/kubelet-config.yaml",
		"/etc/kubernetes/kubelet/config.json", "/etc/kubernetes/kubelet/kubelet-config.json", "/etc/kubernetes/kubelet/config.yaml",
		"/etc/kubernetes/kubelet.yaml", "/etc/kubernetes/kubelet-config.json", "/etc/default/kubeletconfig.json", "/home/kubernetes/kubelet-config.yaml",
		"/var/lib/kubelet/kubelet.conf.yaml", "/var/lib/kubelet/config.yml", "/var/lib/kubelet/config.json",
	}
}

func usualEnvFiles() []string {
	return []string{
		service.KubeadmFlagsPath, "/etc/default/kubelet", "/etc/sysconfig/kubelet", "/etc/kubernetes/kubelet.env", "/etc/eks/kubelet/environment",
	}
}

// discover follows the kubelet's service to its files, and looks in the usual places.
func (l *loader) discover() {
	l.discoverService()
	l.discoverKubelet()
	l.discoverKubeadm()
	l.discoverRuntimes()
}

// open returns the file at a path, or nil if it is absent, secret or past a limit.
func (l *loader) open(nodePath string) *source.File {
	if l.full || l.isSecret(nodePath) {
		return nil
	}
	file, err := l.sources.open(nodePath)
	if err != nil && l.err == nil {
		l.err = fmt.Errorf("cannot read %s: %w", nodePath, err)
	}
	if file == nil || !l.admit(file) {
		return nil
	}
	return file
}

// isSecret reports whether a path is that of a key or a kubeconfig, which are never opened.
func (l *loader) isSecret(nodePath string) bool {
	nodePath = "/" + nameOf(nodePath)
	name := strings.ToLower(path.Base(nodePath))
	switch {
	case slices.Contains([]string{".key", ".pem", ".crt", ".p12", ".pfx", ".kubeconfig"}, path.Ext(name)):
		return true
	case strings.Contains(name, "kubeconfig") || strings.Contains(name, "kubecfg") || strings.Contains(nodePath, "/.kube/") || strings.Contains(nodePath, "/.ssh/"):
		return true
	case path.Dir(nodePath) == "/etc/kubernetes" && name == "kubelet.conf":
		// OpenShift has its config file here, and names another kubeconfig.
		kubeconfig := l.flag("kubeconfig")
		return kubeconfig == nil || kubeconfig.Value == nodePath
	case path.Dir(nodePath) == "/etc/kubernetes" &&
		slices.Contains([]string{"admin.conf", "super-admin.conf", "bootstrap-kubelet.conf", "controller-manager.conf", "scheduler.conf"}, name):
		return true
	}
	return nodePath == l.flag("kubeconfig").Text() || nodePath == l.flag("bootstrap-kubeconfig").Text()
}

// flag returns the last use of a flag on the service's command line, or nil.
func (l *loader) flag(name string) *kubelet.Arg {
	if l.parsedFor != l.Service {
		l.parsedFor, l.flags = l.Service, map[string]*kubelet.Arg{}
		for _, arg := range kubelet.ParseArgs(l.Release, l.Service.Args) {
			l.flags[arg.Name] = arg
		}
	}
	return l.flags[name]
}

// IsBackup reports whether a name is one that editors and tools give to a copy that is not meant to be read.
func IsBackup(name string) bool {
	name = strings.ToLower(path.Base(name))
	for _, mark := range [...]string{".kgen-backup", ".bak", ".backup", ".orig", ".old", ".dpkg-", ".rpm", ".ucf-", ".disabled", ".save", ".sw", ".example", ".sample", ".tmp", "readme"} {
		if strings.Contains(name, mark) {
			return true
		}
	}
	return strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~") || strings.HasSuffix(name, ".off") || strings.HasSuffix(name, ".md")
}

// glob returns the paths that a pattern matches. Only its last element may hold wildcards.
func (l *loader) glob(pattern string) []string {
	dir, name := path.Split(pattern)
	if !strings.ContainsAny(name, "*?[") {
		return []string{pattern}
	}
	var paths []string
	names, _ := l.sources.list(dir)
	for _, candidate := range names {
		if matches, _ := path.Match(name, candidate); matches {
			paths = append(paths, dir+candidate)
		}
	}
	return paths
}

// walk returns the files under a folder in lexical order, but for the folders that skip names.
func (l *loader) walk(dir string, depth int, skip func(name string) bool) (paths []string, exists bool) {
	names, exists := l.sources.list(dir)
	for _, name := range names {
		if l.listed++; l.listed > 20*MaxFiles {
			l.stop(source.Span{}, fmt.Sprintf("%s and the other folders hold more than %d entries", dir, 20*MaxFiles))
			break
		}
		if folder, isFolder := strings.CutSuffix(name, "/"); !isFolder {
			paths = append(paths, path.Join(dir, name))
		} else if depth > 1 && (skip == nil || !skip(folder)) {
			below, _ := l.walk(path.Join(dir, folder), depth-1, skip)
			paths = append(paths, below...)
		}
	}
	return paths, exists
}

// finder returns a service.Finder that records what it finds as files of a kind.
func (l *loader) finder(kind Kind) service.Finder {
	return func(pattern string) []*source.File {
		var files []*source.File
		for _, nodePath := range l.glob(pattern) {
			if file := l.open(nodePath); file != nil {
				l.use(file, kind)
				files = append(files, file)
			}
		}
		return files
	}
}

// unitFiles returns a unit and its drop-ins in systemd's order, and the files among those that systemd skips.
func (l *loader) unitFiles(unit string) (files []*source.File, skipped []string) {
	dirs := []string{"/etc/systemd/system/", "/run/systemd/system/", "/usr/local/lib/systemd/system/", "/usr/lib/systemd/system/", "/lib/systemd/system/"}
	dropIns := map[string]string{}
	for _, dir := range dirs {
		if len(files) == 0 {
			files = l.finder(UnitFile)(dir + unit)
		}
		paths, _ := l.walk(dir+unit+".d", 1, nil)
		for _, nodePath := range paths {
			if name := path.Base(nodePath); strings.HasSuffix(name, ".conf") && name[0] != '.' {
				// Of drop-ins with one name, the first folder's hides the others.
				dropIns[name] = cmp.Or(dropIns[name], nodePath)
			} else if !IsBackup(name) {
				skipped = append(skipped, nodePath)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(dropIns)) {
		if file := l.open(dropIns[name]); file != nil {
			l.use(file, UnitFile)
			files = append(files, file)
		}
	}
	return files, skipped
}

func (l *loader) discoverService() {
	var units []*source.File
	var skipped []string
	if l.Facts.Init != choice.OpenRC {
		units, skipped = l.unitFiles("kubelet.service")
	}
	if len(units) == 0 && l.discoverOpenRC() {
		return
	}
	if l.Facts.Init == choice.OpenRC {
		units, skipped = l.unitFiles("kubelet.service")
	}
	if len(units) > 0 {
		l.Facts.Init = cmp.Or(l.Facts.Init, choice.Systemd)
	}
	var usual []*source.File
	for _, nodePath := range usualEnvFiles() {
		if file := l.open(nodePath); file != nil {
			usual = append(usual, file)
		}
	}
	l.Service = service.FromSystemd(service.Unit{Files: units, Find: l.finder(EnvFile), Assumed: usual})
	for _, file := range usual {
		if l.Kinds[file] == 0 && l.Service.Command.File != nil {
			l.fault(Fault{Kind: UnreadEnvFile, At: file.Span(0, 0), Other: l.Service.Command, Words: service.FromEnvFiles(file).Args})
		}
		l.use(file, EnvFile)
	}
	for _, nodePath := range skipped {
		if file := l.open(nodePath); file != nil && strings.Contains(file.Text, "[Service]") {
			l.use(file, UnitFile)
			l.fault(Fault{Kind: SkippedUnitDropIn, At: file.Span(0, 0)})
		}
	}
}

func (l *loader) discoverOpenRC() bool {
	conf, script := l.open("/etc/conf.d/kubelet"), l.open("/etc/init.d/kubelet")
	if script != nil && !strings.Contains(script.Text, "openrc-run") {
		script = nil
	}
	if conf == nil && script == nil {
		return false
	}
	for _, file := range []*source.File{script, conf} {
		if file != nil {
			l.use(file, ShellFile)
		}
	}
	l.Facts.Init = cmp.Or(l.Facts.Init, choice.OpenRC)
	l.Service = service.FromOpenRC(conf, script, l.finder(ShellFile))
	return true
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
		paths, exists := l.walk(l.absolute(flag.Value), maxDepth, nil)
		if !exists {
			l.fault(Fault{Kind: MissingDropInDir, At: flag.Span, Path: l.absolute(flag.Value), Words: flag.Words})
		}
		in.DropIns = l.readDropIns(paths, flag.Span)
	} else if flag == nil {
		in.DropIns = l.usualDropIns(in.Config)
	}
	if in.Config != nil || len(in.DropIns)+len(in.Args) > 0 || l.Service.Command.File != nil {
		l.running = append(l.running, in)
	}
	if file := l.open(InstanceConfigPath); file != nil {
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
	if flag.Text() != "" && l.sources.exists(l.absolute(flag.Value)) {
		return l.open(l.absolute(flag.Value))
	}
	var usual *source.File
	for _, nodePath := range usualConfigs() {
		if usual == nil {
			usual = l.open(nodePath)
		}
	}
	switch {
	case flag.Text() != "":
		fault := Fault{Kind: MissingConfig, At: flag.Span, Path: l.absolute(flag.Value), Words: flag.Words}
		if usual != nil {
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

func (l *loader) readDropIns(paths []string, flag source.Span) []*tree.Doc {
	var docs []*tree.Doc
	for _, nodePath := range paths {
		if !strings.HasSuffix(nodePath, ".conf") && IsBackup(nodePath) {
			continue
		}
		switch file := l.open(nodePath); {
		case file == nil:
		case strings.HasSuffix(nodePath, ".conf"):
			if doc := l.readKubeletFile(file); doc != nil {
				docs = append(docs, doc)
			}
		case l.Kinds[file] == 0 && l.mentionsKubelet(file.Text):
			l.use(file, KubeletFile)
			l.fault(Fault{Kind: SkippedDropIn, At: file.Span(0, 0), Other: flag})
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
