package node

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/service"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

func (l *loader) discoverRuntimes() {
	l.daemons = map[choice.Runtime]*service.Service{}
	l.discoverContainerd(l.daemonFile(choice.Containerd, catalog.ContainerdPath, "--config", "-c"))

	crioFile := l.daemonFile(choice.CRIO, cri.CRIOPath, "--config", "-c")
	crioDir := cmp.Or(cri.LastFlag(l.runtimeArgs[choice.CRIO], "--config-dir", "-d").Text(), cri.CRIODir)
	paths, _ := l.walk(crioDir, maxDepth, nil)
	for _, nodePath := range slices.Insert(paths, 0, crioFile) {
		if file := l.open(nodePath); file != nil {
			l.CRIODocs = append(l.CRIODocs, l.read(file, CRIOFile, tree.TOML)...)
		}
	}

	switch file := l.open(l.daemonFile(choice.Docker, catalog.DockerPath, "--config-file")); {
	case file == nil:
	case strings.TrimSpace(file.Text) == "":
		l.use(file, DockerFile)
	default:
		if docs := l.read(file, DockerFile, tree.JSON); docs != nil {
			l.DockerDoc = docs[0]
		}
	}
}

var allRuntimes = [...]choice.Runtime{choice.Docker, choice.CRIO, choice.Containerd}

// shimUnit starts cri-dockerd.
const shimUnit = "cri-docker.service"

func unitOf(runtime choice.Runtime) string {
	if runtime == choice.Docker {
		return "docker.service"
	}
	return runtime.Program() + ".service"
}

// daemonFile reads a runtime's unit for its flags, and returns the path of the file that the daemon reads.
func (l *loader) daemonFile(runtime choice.Runtime, usual string, flags ...string) string {
	unit := unitOf(runtime)
	units, skipped := l.unitFiles(unit)
	l.daemons[runtime] = l.readDaemon(runtime, unit, units)
	for _, nodePath := range skipped {
		if file := l.openIfAble(nodePath); file != nil && strings.Contains(file.Text, "[Service]") && !SaysParked(path.Base(nodePath)) {
			l.use(file, UnitFile)
			l.daemons[runtime].Faults = append(l.daemons[runtime].Faults, service.Fault{Kind: service.NotConf, At: file.Span(0, 0)})
		}
	}
	l.runtimeArgs[runtime] = l.daemons[runtime].Args
	named := cmp.Or(cri.LastFlag(l.runtimeArgs[runtime], flags...).Text(), usual)
	if named != usual && !l.sources.exists(named) {
		l.notOpened(named, unit+" names it, and it is not there", source.Span{})
	}
	return named
}

// readDaemon reads a runtime's service. Where a copy of the node lacks the unit, the files that packages name stand in for it.
func (l *loader) readDaemon(runtime choice.Runtime, unit string, files []*source.File) *service.Service {
	name := strings.TrimSuffix(unit, ".service")
	if l.Facts.Init == choice.OpenRC {
		if conf := l.finder(ShellFile)("/etc/conf.d/" + name); len(conf) > 0 {
			daemon := service.FromOpenRC(conf[0], nil, nil)
			if options := daemon.Lookup("DOCKER_OPTS"); options != nil {
				daemon.Args = options.Words()
			}
			return daemon
		}
	}
	known := service.Unit{Program: runtime.Program(), Files: files, Find: l.finder(EnvFile)}
	daemon := service.FromSystemd(known)
	if daemon.Command.File == nil && runtime == choice.Docker {
		known.Assumed = append(known.Find("/etc/default/docker"), known.Find("/etc/sysconfig/docker")...)
		daemon = service.FromSystemd(known)
	}
	return daemon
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
			fault := Fault{Kind: UnimportedFile, At: file.Span(0, 0), Path: nodePath}
			if IsBackup(nodePath) || SaysParked(path.Base(nodePath)) {
				fault.Kind = ParkedFile
			}
			l.fault(fault)
		}
	}
}

func (l *loader) addImports(queue []string, doc *tree.Doc) []string {
	for n, item := range doc.Root.ItemsAt("imports") {
		pattern := path.Clean(item.Text())
		if !path.IsAbs(pattern) {
			pattern = path.Join(path.Dir(doc.Span.File.Path), pattern)
		}
		if !strings.Contains(pattern, "*") && !l.sources.exists(pattern) {
			l.fault(Fault{Kind: MissingImport, At: item.Span, Path: pattern})
		}
		for _, nodePath := range l.glob(pattern) {
			if len(queue) <= maxImports+1 && !slices.Contains(queue, nodePath) {
				queue = append(queue, nodePath)
			}
		}
		if len(queue) > maxImports+1 || n >= maxImports {
			l.stop(item.Span, fmt.Sprintf("containerd's files have more than %d imports", maxImports))
			break
		}
	}
	return queue
}
