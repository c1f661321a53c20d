package node

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/source"
)

// maxDepth bounds how deep a folder is searched, which also ends a loop of links.
const maxDepth = 8

// discover follows the kubelet's service to its files, and looks in the usual places.
func (l *loader) discover() {
	l.discoverService()
	l.discoverKubelet()
	l.discoverKubeadm()
	l.discoverRuntimes()
	l.leaveParkedImports()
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

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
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
