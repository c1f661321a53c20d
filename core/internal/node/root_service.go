package node

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/service"
	"github.com/kgen-project/kgen/core/internal/source"
)

func usualEnvFiles() []string {
	return []string{
		catalog.KubeadmFlagsPath, "/etc/default/kubelet", "/etc/sysconfig/kubelet", "/etc/kubernetes/kubelet.env", "/etc/eks/kubelet/environment",
	}
}

// finder returns a service.Finder that records what it finds as files of a kind.
func (l *loader) finder(kind Kind) service.Finder {
	return func(pattern string) []*source.File {
		if kind == EnvFile && strings.Contains(pattern, "%") {
			l.notOpened(pattern, "systemd fills in a part of its path", source.Span{})
			return nil
		}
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
	// The search path of systemd.unit(5), strongest first.
	dirs := []string{
		"/etc/systemd/system.control/", "/run/systemd/system.control/", "/run/systemd/transient/", "/run/systemd/generator.early/",
		"/etc/systemd/system/", "/etc/systemd/system.attached/", "/run/systemd/system/", "/run/systemd/system.attached/",
		"/run/systemd/generator/", "/usr/local/lib/systemd/system/", "/usr/lib/systemd/system/", "/lib/systemd/system/",
		"/run/systemd/generator.late/",
	}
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
	shared := map[string]bool{}
	if len(files)+len(dropIns) > 0 {
		for _, nodePath := range l.sharedDropIns(unit) {
			if name := path.Base(nodePath); dropIns[name] == "" {
				dropIns[name], shared[name] = nodePath, true
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(dropIns)) {
		// Most drop-ins for all services are about something else.
		if file := l.open(dropIns[name]); file != nil && (!shared[name] || containsAny(file.Text, "Environment", "ExecStart")) {
			l.use(file, UnitFile)
			files = append(files, file)
		}
	}
	return files, skipped
}

// sharedDropIns returns those for all units with the name's prefix, and then those for all services.
func (l *loader) sharedDropIns(unit string) (found []string) {
	folders := []string{"service.d"}
	if prefix, _, hasDash := strings.Cut(unit, "-"); hasDash {
		folders = []string{prefix + "-.service.d", "service.d"}
	}
	for _, folder := range folders {
		for _, dir := range []string{"/etc/systemd/system/", "/run/systemd/system/", "/usr/lib/systemd/system/", "/lib/systemd/system/"} {
			paths, _ := l.walk(dir+folder, 1, nil)
			found = append(found, slices.DeleteFunc(paths, func(name string) bool { return path.Ext(name) != ".conf" || path.Base(name)[0] == '.' })...)
		}
	}
	return found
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
		if file := l.openIfAble(nodePath); file != nil && strings.Contains(file.Text, "[Service]") {
			l.use(file, UnitFile)
			l.skipped(Fault{Kind: SkippedUnitDropIn, At: file.Span(0, 0)}, ".conf")
		}
	}
}

// checkCommandSeen records what keeps the kubelet's command line, or the files that it names, from being known.
func (l *loader) checkCommandSeen() {
	svc := l.Service
	if l.HasUnreadKubeletFile() {
		svc.Whole = false
	}
	if svc.Wrapper != "" {
		l.fault(Fault{Kind: NotOpened, At: svc.Command, Path: svc.Wrapper, Cause: "it is a program, and may add flags"})
	}
	for _, arg := range l.UnknownFlags() {
		if arg.Name == "config" || arg.Name == "config-dir" {
			what := "What --" + arg.Name + " names"
			l.fault(Fault{Kind: NotOpened, At: arg.Span, Path: what, Cause: "its path is filled in later", HidesSettings: true})
		}
	}
}

func (l *loader) discoverOpenRC() bool {
	conf, script := l.open("/etc/conf.d/kubelet"), l.open("/etc/init.d/kubelet")
	if script != nil && !strings.Contains(script.Text, "openrc-run") {
		l.notUsed(script, "it is no OpenRC script, and kgen runs nothing", true)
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
