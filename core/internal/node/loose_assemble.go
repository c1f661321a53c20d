package node

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/service"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/stable"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// assemble gives each config file the flags and drop-ins that came with it.
func (s *sorter) assemble() {
	installed, commands := s.installedService(), s.pastedCommands()
	s.Service = cmp.Or(append([]*service.Service{installed}, commands...)...)
	if s.Service == nil {
		s.Service = &service.Service{}
	}
	for _, command := range commands {
		s.assembleCommand(command, installed)
	}
	if installed != nil || len(commands) == 0 {
		// A command line shows what runs. The service shows only what would, after a restart.
		configs, dropIns := s.splitDropIns(s.Service.Args)
		inputs := withEach(configs, kubelet.Inputs{Args: s.Service.Args, WholeCommand: s.Service.Whole, DropIns: dropIns})
		if len(commands) > 0 {
			s.superseded = append(s.superseded, inputs...)
		} else {
			s.running = append(s.running, inputs...)
		}
	}
	// A dump shows more than flags without their config file do, so it comes before those.
	at := len(s.running)
	if len(s.configs) == 0 {
		at = 0
	}
	for i, dump := range s.dumps {
		s.running = slices.Insert(s.running, at+i, kubelet.Inputs{Config: dump, Fragment: true, Dump: true})
	}
}

// splitDropIns tells the config files from the drop-ins, for one command line.
func (s *sorter) splitDropIns(args []source.Word) (configs, dropIns []*tree.Doc) {
	dir := s.lastFlag(args, "config-dir")
	for _, doc := range s.configs {
		file := doc.Span.File
		inDir := dir.Text() != "" && strings.HasPrefix(file.Path, path.Clean(dir.Value)+"/")
		switch isConf := strings.HasSuffix(baseName(file), ".conf"); {
		case inDir && !isConf:
			s.skipped(Fault{Kind: SkippedDropIn, At: file.Span(0, 0), Other: dir.Span}, ".conf")
		case inDir || isConf && len(s.configs) > 1 && baseName(file) != "kubelet.conf":
			dropIns = append(dropIns, doc)
		default:
			configs = append(configs, doc)
		}
	}
	stable.Sort(dropIns, func(a, b *tree.Doc) int { return compareNames(a.Span.File, b.Span.File, "") })
	return configs, dropIns
}

// lastFlag returns the last use of a flag among some words, or nil.
func (l *loader) lastFlag(args []source.Word, name string) *kubelet.Arg {
	return kubelet.LastUse(kubelet.ParseArgs(l.Release, args), name)
}

// withEach returns a kubelet's inputs once with each config file, or as they are if there is none.
func withEach(configs []*tree.Doc, in kubelet.Inputs) (all []kubelet.Inputs) {
	if len(configs) == 0 && (len(in.Args)+len(in.DropIns) > 0 || in.WholeCommand) {
		return []kubelet.Inputs{in}
	}
	// A unit without --config may have a drop-in that was not given.
	in.WholeCommand = in.WholeCommand && namesConfig(in.Args)
	for _, config := range configs {
		in.Config = config
		in.Fragment = config.Root.Get("apiVersion") == nil && (config.Root.Get("kind") == nil || config.Span.File.Wrapping != nil)
		all = append(all, in)
	}
	return all
}

// installedService returns the service that the units, scripts and environment files amount to, or nil.
func (s *sorter) installedService() *service.Service {
	find := func(pattern string) []*source.File {
		for _, file := range s.envFiles {
			if file.Path == pattern || pattern == catalog.KubeadmFlagsPath && strings.Contains(file.Text, service.KubeadmVariable+"=") {
				return []*source.File{file}
			}
		}
		return nil
	}
	switch {
	case s.conf != nil || s.script != nil:
		s.Facts.Init = cmp.Or(s.Facts.Init, choice.OpenRC)
		svc := service.FromOpenRC(s.conf, s.script, find)
		for _, file := range slices.Concat(s.units, s.envFiles) {
			if !slices.ContainsFunc(svc.Variables, func(v *service.Variable) bool { return v.Span.File == file }) {
				s.notUsed(file, "OpenRC's files were given too, and they do not read it", true)
			}
		}
		return svc
	case len(s.units)+len(s.envFiles) > 0:
		if len(s.units) > 0 {
			s.Facts.Init = cmp.Or(s.Facts.Init, choice.Systemd)
		}
		stable.Sort(s.units, func(a, b *source.File) int { return compareNames(a, b, "") })
		svc := service.FromSystemd(service.Unit{Files: s.units, Find: find, Assumed: s.envFiles, Partial: true})
		// The packaged unit has no flags: they come from a drop-in, which may not have been given.
		svc.Whole = svc.Whole && len(svc.Args) > 0
		return svc
	}
	return nil
}

// readLooseDaemons reads the runtimes' services from the units that were given under their own names.
func (s *sorter) readLooseDaemons() {
	s.daemons = map[choice.Runtime]*service.Service{}
	for _, runtime := range allRuntimes {
		if daemon := s.looseDaemon(unitOf(runtime), runtime.Program()); daemon != nil {
			s.daemons[runtime], s.runtimeArgs[runtime] = daemon, daemon.Args
		}
	}
}

// looseDaemon returns the service that a unit's loose files amount to, or nil.
func (l *loader) looseDaemon(unit, program string) *service.Service {
	files := l.looseUnits[unit]
	if files == nil {
		return nil
	}
	stable.Sort(files, func(a, b *source.File) int { return compareNames(a, b, "") })
	return service.FromSystemd(service.Unit{Program: program, Files: files, Partial: true})
}
