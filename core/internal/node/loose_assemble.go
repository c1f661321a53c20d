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
	"github.com/kgen-project/kgen/core/internal/tree"
)

// assemble gives each config file the flags and drop-ins that came with it.
func (s *sorter) assemble() {
	services := s.services()
	s.Service = services[0]
	var configs, dropIns []*tree.Doc
	dir := s.flag("config-dir")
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
	slices.SortStableFunc(dropIns, func(a, b *tree.Doc) int { return compareNames(a.Span.File, b.Span.File, "") })
	for _, svc := range services {
		in := kubelet.Inputs{Args: svc.Args, WholeCommand: svc.Whole, DropIns: dropIns}
		if len(configs) == 0 && len(in.Args)+len(dropIns) > 0 {
			s.running = append(s.running, in)
		}
		for _, config := range configs {
			// What is pasted beside a command is taken to be what the command reads.
			in.Config, in.WholeCommand = config, svc.Whole && namesConfig(svc.Args)
			in.Fragment = config.Root.Get("kind") == nil && config.Root.Get("apiVersion") == nil || config.Span.File.Wrapping != nil && config.Root.Get("apiVersion") == nil
			s.running = append(s.running, in)
		}
	}
	for _, dump := range s.dumps {
		s.running = append(s.running, kubelet.Inputs{Config: dump, Fragment: true, Dump: true})
	}
}

// services returns the service that the files amount to, and one for each pasted command. There is always one.
func (s *sorter) services() []*service.Service {
	find := func(pattern string) []*source.File {
		for _, file := range s.envFiles {
			if file.Path == pattern || pattern == catalog.KubeadmFlagsPath && strings.Contains(file.Text, "KUBELET_KUBEADM_ARGS=") {
				return []*source.File{file}
			}
		}
		return nil
	}
	var services []*service.Service
	switch {
	case s.conf != nil || s.script != nil:
		s.Facts.Init = cmp.Or(s.Facts.Init, choice.OpenRC)
		svc := service.FromOpenRC(s.conf, s.script, find)
		services = append(services, svc)
		for _, file := range slices.Concat(s.units, s.envFiles) {
			if !slices.ContainsFunc(svc.Variables, func(v *service.Variable) bool { return v.Span.File == file }) {
				s.notUsed(file, "OpenRC's files were given too, and they do not read it", true)
			}
		}
	case len(s.units)+len(s.envFiles) > 0 || len(s.commands) == 0:
		if len(s.units) > 0 {
			s.Facts.Init = cmp.Or(s.Facts.Init, choice.Systemd)
		}
		slices.SortStableFunc(s.units, func(a, b *source.File) int { return compareNames(a, b, "") })
		svc := service.FromSystemd(service.Unit{Files: s.units, Find: find, Assumed: s.envFiles, Partial: true})
		// The packaged unit has no flags: they come from a drop-in, which may not have been given.
		svc.Whole = svc.Whole && len(svc.Args) > 0
		services = append(services, svc)
	}
	for i, command := range s.commands {
		if s.bytes += 16 * len(command.Text); i >= 20 || s.bytes > 2*MaxTotalSize {
			s.stop(command.Span(0, 0), "the input holds more than 20 command lines, or very long ones")
			break
		}
		services = append(services, service.FromCommand(command.All()))
	}
	if len(services) == 0 {
		return []*service.Service{{}}
	}
	return services
}
