package node

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// hostPathOf returns the path of a loose file if it is one of the host's, and otherwise "".
func hostPathOf(file *source.File) string {
	switch name := baseName(file); {
	case containsAny(file.Path, "/sysctl.d/", "/modules-load.d/", "/logind.conf.d/", "/zram-generator.conf", "/cni/net.d/", "credential-provider"),
		slices.Contains([]string{catalog.FstabPath, "/etc/modules", sysctlConf}, file.Path), strings.HasSuffix(file.Path, "/resolv.conf"):
		return file.Path
	case strings.HasSuffix(name, "_manager_state"):
		return cmp.Or(file.Path, catalog.KubeletDir+"/"+name)
	case path.Ext(name) == ".conflist":
		return cri.CNIConfDir + "/" + name
	case name == "crictl.yaml" || name == "fstab" || name == "resolv.conf" || name == "sysctl.conf":
		return "/etc/" + name
	}
	return ""
}

// takeHostFile keeps a loose file for readHost if it is one of the host's, and reports whether it is.
func (s *sorter) takeHostFile(file *source.File) bool {
	nodePath := hostPathOf(file)
	if nodePath == "" {
		return false
	}
	if s.looseHostFiles == nil {
		s.looseHostFiles = map[string]*source.File{}
	}
	if earlier := s.looseHostFiles[nodePath]; earlier != nil {
		s.notUsed(earlier, "a node has one "+nodePath+", and a later one was given", false)
	}
	// A paste may be indented or quoted.
	if plain := source.Part(file.All(), file.Path); plain.Text != file.Text {
		file = plain
	}
	s.looseHostFiles[nodePath] = file
	s.uses++
	return true
}

// consult opens a file that tells about the host, or returns nil.
func (l *loader) consult(nodePath string) *source.File {
	file := l.looseHostFiles[nodePath]
	if l.IsRoot && nodePath != "" && !l.full && !l.isSecret(nodePath) {
		var err error
		// A copy of a node has no /run, into which resolv.conf often links.
		if file, err = l.sources.Open(nodePath); !errors.Is(err, errBrokenLink) {
			l.failed(err)
		}
	}
	if file == nil || l.IsRoot && !l.admit(file) {
		return nil
	}
	if !slices.Contains(l.Consulted, file) {
		l.Consulted = append(l.Consulted, file)
	}
	return file
}

// consultAll is consult for some paths, and leaves out those that are absent.
func (l *loader) consultAll(paths ...string) (files []*source.File) {
	for _, nodePath := range paths {
		if file := l.consult(nodePath); file != nil {
			files = append(files, file)
		}
	}
	return files
}

// consultDoc is consult for YAML or JSON. Its File is nil if there is none.
func (l *loader) consultDoc(nodePath string, format tree.Format) HostDoc {
	file := l.consult(nodePath)
	if file == nil {
		return HostDoc{}
	}
	switch docs, err := l.parse(file, format); {
	case err != nil:
		return HostDoc{File: file, Error: &source.Error{Span: errorSpan(file, err), Cause: strings.TrimSuffix(err.Error(), ".")}}
	case len(docs) == 0:
		return HostDoc{File: file, Doc: emptyDoc(file)}
	default:
		return HostDoc{File: file, Doc: docs[0]}
	}
}

// hostNames lists a folder of the root, or the loose files of the host's that belong there.
func (l *loader) hostNames(dir string) []string {
	names, _ := l.list(dir)
	for _, nodePath := range slices.Sorted(maps.Keys(l.looseHostFiles)) {
		if path.Dir(nodePath) == dir {
			names = append(names, path.Base(nodePath))
		}
	}
	return names
}

// withExtensions returns the paths of a folder's files that have one of some extensions, in order.
func (l *loader) withExtensions(dir string, extensions ...string) (paths []string) {
	for _, name := range l.hostNames(dir) {
		if slices.Contains(extensions, path.Ext(name)) {
			paths = append(paths, path.Join(dir, name))
		}
	}
	return paths
}

// dropIns returns the .conf files of a folder under each of some bases, by name. Of files with one name, the first base's hides the others.
func (l *loader) dropIns(folder string, bases []string) (files []*source.File) {
	paths := map[string]string{}
	for _, base := range bases {
		for _, nodePath := range l.withExtensions(base+folder, ".conf") {
			paths[path.Base(nodePath)] = cmp.Or(paths[path.Base(nodePath)], nodePath)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		if name[0] != '.' {
			files = append(files, l.consultAll(paths[name])...)
		}
	}
	return files
}
