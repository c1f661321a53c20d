package node

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/distribution"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/service"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/stable"
	"github.com/kgen-project/kgen/core/internal/target"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// readers returns the targets that have files of their own, the likely ones first.
func readers(isLikely func(*target.Target) bool) []*target.Target {
	var likely, others []*target.Target
	for _, t := range plan.Targets() {
		if t.Reader != nil && isLikely(t) {
			likely = append(likely, t)
		} else if t.Reader != nil {
			others = append(others, t)
		}
	}
	return append(likely, others...)
}

func (l *loader) isChosen(t *target.Target) bool { return t.Value == string(l.Given.Installer) }

// discoverDistribution reads a root as that of a distribution, and reports whether it is one.
// A kubelet with files of its own comes first, unless the distribution was named.
func (l *loader) discoverDistribution() bool {
	for _, t := range readers(l.isChosen) {
		at := slices.IndexFunc(t.Reader.Marks, l.sources.exists)
		switch {
		case at < 0:
		case !l.isChosen(t) && (l.Given.Installer != "" || slices.ContainsFunc(append(usualConfigs(), catalog.KubeadmFlagsPath), l.sources.exists)):
			l.notOpened(t.Reader.Marks[at], "it is for "+t.Label+", and the node has another kubelet; --installer "+t.Value+" reads it", source.Span{})
		default:
			l.readSetup(t, nil, nil)
			return true
		}
	}
	return false
}

// claim gives a loose file to the target whose own it is, and reports whether there is one.
func (s *sorter) claim(file *source.File) bool {
	if s.depth > 0 {
		return false
	}
	isLikely := func(t *target.Target) bool {
		return s.isChosen(t) || s.Given.Installer == "" && slices.ContainsFunc(s.sources.inputs(), func(input *source.File) bool {
			return choice.Installer(t.Value).HostsKubelet() && (strings.Contains(input.Name, t.Value) || strings.Contains(input.Text[:min(len(input.Text), 4096)], t.Value))
		})
	}
	if s.readers == nil {
		s.readers, s.claimed, s.likely = readers(isLikely), map[*target.Target][]*source.File{}, map[*target.Target]bool{}
		for _, t := range s.readers {
			s.likely[t] = isLikely(t)
		}
	}
	for _, t := range s.readers {
		if !t.Reader.Claims(file, s.likely[t]) {
			continue
		}
		// A kubelet's file is sorted as any other, and the reader asks for it. The entry, even if empty, makes the reader run.
		if strings.Contains("\n"+file.Text, "\nkind: "+kubelet.Kind) {
			s.claimed[t] = slices.Clone(s.claimed[t])
			return false
		}
		s.use(file, InstallerFile)
		s.claimed[t] = append(s.claimed[t], file)
		return true
	}
	return false
}

// readClaimed runs the readers of the files that were claimed.
func (s *sorter) readClaimed() {
	if len(s.claimed) == 0 {
		return
	}
	// A bundle's picture of the settings is no second kubelet.
	s.configs = slices.DeleteFunc(s.configs, func(doc *tree.Doc) bool {
		isPicture := isGenerated(doc.Span.File) && baseName(doc.Span.File) == "kubelet-config.yaml"
		if isPicture {
			s.fault(Fault{Kind: Companion, At: doc.Span.Slice(0, 0)})
		}
		return isPicture
	})
	for _, t := range s.readers {
		if files, isClaimed := s.claimed[t]; isClaimed {
			s.readSetup(t, files, &s.configs)
		}
	}
}

func (l *loader) readSetup(t *target.Target, loose []*source.File, configs *[]*tree.Doc) {
	setup := &distribution.Setup{Name: t.Label, Facts: l.Facts.Values, Loose: loose}
	setup.Facts.Installer, setup.Files = choice.Installer(t.Value), &setupFiles{l, setup, configs}
	t.Reader.Read(setup)
	l.Setups = append(l.Setups, setup)
}

// settleSetups lets the first setup describe the node, unless the files hold another kubelet. The runtime is then its own.
func (l *loader) settleSetups() {
	hasOther := len(l.Kubeadm)+len(l.patches) > 0 || slices.ContainsFunc(l.running, func(in kubelet.Inputs) bool { return !in.Dump })
	if len(l.Setups) == 0 || hasOther && l.Given.Installer != l.Setups[0].Facts.Installer {
		return
	}
	l.Setup = l.Setups[0]
	shown := l.Setup.Facts
	l.Facts.Installer, l.Facts.Role, l.Facts.Runtime, l.Facts.Init = cmp.Or(l.Facts.Installer, shown.Installer), shown.Role, shown.Runtime, shown.Init
	for _, doc := range slices.Concat(l.ContainerdDocs, l.CRIODocs, []*tree.Doc{l.DockerDoc}) {
		if doc != nil {
			l.notUsed(doc.Span.File, l.Setup.Name+" writes the runtime's file itself", false)
		}
	}
	l.ContainerdDocs, l.CRIODocs, l.DockerDoc, l.crictlInfo = nil, nil, nil, nil
}

// setupFiles is a reader's way to the node.
type setupFiles struct {
	*loader
	setup *distribution.Setup
	// configs are the loose kubelet files that nothing has taken yet. It is nil on a root.
	configs *[]*tree.Doc
}

func (f *setupFiles) Open(nodePath string) *source.File {
	if !f.IsRoot || nodePath == "" {
		return nil
	}
	file := f.open(nodePath)
	if file != nil {
		f.use(file, InstallerFile)
	}
	return file
}

func (f *setupFiles) List(dir string) []string {
	paths, _ := f.walk(dir, 1, nil)
	return slices.DeleteFunc(paths, func(nodePath string) bool {
		return IsBackup(nodePath) && !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(nodePath))
	})
}

func (f *setupFiles) Parse(file *source.File, format tree.Format) []*tree.Doc {
	return f.read(file, InstallerFile, format)
}

func (f *setupFiles) Unit(name, program string, loose []*source.File) *service.Service {
	unit := service.Unit{Program: program, Files: loose, Partial: !f.IsRoot}
	if f.IsRoot {
		unit.Files, _ = f.unitFiles(name + ".service")
		unit.Find = func(pattern string) []*source.File { return f.finder(EnvFile)(strings.ReplaceAll(pattern, "%N", name)) }
	}
	if len(unit.Files) > 0 {
		f.setup.Facts.Init = cmp.Or(f.setup.Facts.Init, choice.Systemd)
	} else if script := f.Open("/etc/init.d/" + name); script != nil {
		f.setup.Facts.Init = cmp.Or(f.setup.Facts.Init, choice.OpenRC)
		return service.FromOpenRC(nil, script, func(string) []*source.File { return nil })
	}
	return service.FromSystemd(unit)
}

func (f *setupFiles) KubeletFile(nodePath string, namedAt source.Span) *tree.Doc {
	if f.IsRoot {
		if file := f.open(nodePath); file != nil {
			return f.readKubeletFile(file)
		}
		if !f.sources.exists(nodePath) {
			f.fault(Fault{Kind: MissingConfig, At: namedAt, Path: nodePath})
		}
		return nil
	}
	at := slices.IndexFunc(*f.configs, func(doc *tree.Doc) bool { return baseName(doc.Span.File) == path.Base(nodePath) })
	if at < 0 && len(*f.configs) != 1 {
		f.Skip(namedAt, nodePath, "it was not given", true)
		return nil
	}
	doc := (*f.configs)[max(at, 0)]
	*f.configs = slices.DeleteFunc(*f.configs, func(other *tree.Doc) bool { return other == doc })
	return doc
}

func (f *setupFiles) DropIns(dir string) (docs []*tree.Doc) {
	if f.IsRoot {
		paths, _ := f.walk(dir, maxDepth, nil)
		return f.readDropIns(paths, source.Span{})
	}
	*f.configs = slices.DeleteFunc(*f.configs, func(doc *tree.Doc) bool {
		file := doc.Span.File
		isInFolder := strings.HasPrefix(file.Path, path.Clean(dir)+"/") || file.Path == ""
		if isInFolder && (path.Ext(baseName(file)) == ".conf" || file.Wrapping != nil && file.Path == "") {
			docs = append(docs, doc)
			return true
		}
		return false
	})
	stable.Sort(docs, func(a, b *tree.Doc) int { return compareNames(a.Span.File, b.Span.File, "") })
	return docs
}

func (f *setupFiles) Skip(at source.Span, what, cause string, hidesSettings bool) {
	f.fault(Fault{Kind: NotOpened, At: cmp.Or(at, placeOf(nameOf(what))), Path: what, Cause: cause, HidesSettings: hidesSettings})
}

func (f *setupFiles) ReleaseBy(version *tree.Node) catalog.Release {
	f.versions = append(f.versions, version)
	f.chooseRelease()
	return f.Release
}
