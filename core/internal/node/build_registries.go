package node

import (
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// readPullSettings gives the readings of one runtime what lies outside its own files: its environment and its registries' folders.
func (l *loader) readPullSettings(readings ...*cri.Runtime) {
	hostFolders := map[string][]cri.HostFolder{}
	for _, r := range readings {
		r.Args = l.runtimeArgs[r.Name]
		r.Environment = cri.PullVariables(func(name string) (any, source.Span) { return l.variable(r, name) })
		switch {
		case r.Docker != nil:
			r.Docker.CertFolders = l.listHostFolders(cri.DockerCertsDir)
		case r.Name == choice.CRIO:
			folders := append(l.listHostFolders(cri.DockerCertsDir), l.listHostFolders(cri.CRIOCertsDir)...)
			r.RegistriesConf = l.readRegistriesConf()
			r.CRIORegistries = cri.ReadCRIORegistries(r.RegistriesConf, folders)
		case r.Containerd != nil:
			r.Containerd.HostFolders = hostFolders
			for _, dir := range r.Containerd.HostDirs() {
				if _, isRead := hostFolders[dir]; !isRead {
					hostFolders[dir] = l.readHostFolders(dir, r.Containerd.ConfigPath().Text() != "")
				}
			}
		}
	}
}

// variable returns a variable of a runtime's process. The value is nil if it is not known.
func (l *loader) variable(r *cri.Runtime, name string) (any, source.Span) {
	if r.Docker != nil {
		if own := r.Docker.Variable(name); own.Text() != "" {
			return own.Value, own.At
		}
	}
	daemon := l.daemons[r.Name]
	if daemon == nil || daemon.Lookup(name) == nil {
		return nil, source.Span{}
	}
	variable := daemon.Lookup(name)
	if !variable.IsKnown() {
		return nil, variable.Span
	}
	return variable.Text(), variable.Span
}

// pathsUnder returns the files under a folder of the root, or the loose files that belong there.
func (l *loader) pathsUnder(dir string, depth int) []string {
	paths, _ := l.walk(dir, depth, nil)
	for _, file := range l.sources.inputs() {
		if strings.HasPrefix(file.Path, dir+"/") {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// listHostFolders returns the folders of a certs.d with their files' names. It opens none of those.
func (l *loader) listHostFolders(dir string) []cri.HostFolder {
	var folders []cri.HostFolder
	for _, nodePath := range l.pathsUnder(dir, 2) {
		parent, names := path.Dir(nodePath), []string{path.Base(nodePath)}
		if parent == dir {
			// Hosts that share their settings are often links to one folder.
			parent, names = nodePath, nil
			for _, linked := range l.pathsUnder(nodePath, 1) {
				names = append(names, path.Base(linked))
			}
		}
		if last := len(folders) - 1; last >= 0 && folders[last].Path == parent {
			folders[last].Names = append(folders[last].Names, names...)
		} else if len(names) > 0 {
			folders = append(folders, cri.HostFolder{Path: parent, Names: names})
		}
	}
	return folders
}

// readHostFolders reads each hosts.toml of a certs.d. Unless config_path names the folder, they only show what is in the way of new ones.
func (l *loader) readHostFolders(dir string, isNamed bool) []cri.HostFolder {
	folders := l.listHostFolders(dir)
	for i, folder := range folders {
		if slices.Contains(folder.Names, cri.HostsFileName) {
			folders[i].Doc = l.readHostsFile(path.Join(folder.Path, cri.HostsFileName), isNamed)
		}
	}
	return folders
}

// readHostsFile returns the hosts.toml at a path, or nil. A loose one has been read already.
func (l *loader) readHostsFile(nodePath string, isNamed bool) *tree.Doc {
	if !l.IsRoot {
		if at := slices.IndexFunc(l.LooseHosts, func(doc *tree.Doc) bool { return doc.Span.File.Path == nodePath }); at >= 0 {
			return l.LooseHosts[at]
		}
		return nil
	}
	var docs []*tree.Doc
	switch file := l.openIfAble(nodePath); {
	case file == nil || file.Text == "":
	case isNamed:
		docs = l.read(file, ContainerdFile, tree.TOML)
	default:
		l.Consulted = append(l.Consulted, file)
		docs, _ = l.parse(file, tree.TOML)
	}
	if len(docs) == 0 {
		return nil
	}
	return docs[0]
}

func (l *loader) readRegistriesConf() []*tree.Doc {
	if !l.IsRoot {
		return l.looseRegistries
	}
	var docs []*tree.Doc
	for _, nodePath := range slices.Insert(l.pathsUnder(cri.CRIORegistriesDir, 1), 0, cri.CRIORegistriesPath) {
		if !strings.HasSuffix(nodePath, ".conf") {
			continue
		}
		if file := l.openIfAble(nodePath); file != nil {
			docs = append(docs, l.read(file, CRIOFile, tree.TOML)...)
		}
	}
	return docs
}
