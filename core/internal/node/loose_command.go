package node

import (
	"path"
	"slices"

	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/service"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// pastedCommands returns a service for each command line.
func (s *sorter) pastedCommands() (commands []*service.Service) {
	for i, command := range s.commands {
		if s.bytes += 16 * len(command.Text); i >= 20 || s.bytes > 2*MaxTotalSize {
			s.stop(command.Span(0, 0), "the input holds more than 20 command lines, or very long ones")
			break
		}
		commands = append(commands, service.FromCommand(command.All()))
	}
	return commands
}

// assembleCommand adds the kubelet that a command line shows. A whole one reads only the files that it names.
func (s *sorter) assembleCommand(command, installed *service.Service) {
	in := kubelet.Inputs{Args: command.Args, WholeCommand: command.Whole}
	if !command.Whole && installed != nil {
		in.Args = append(s.flagsLacking(command.Args, installed.Args), command.Args...)
	}
	configs, dropIns := s.splitDropIns(in.Args)
	named := s.lastFlag(in.Args, "config").Text()
	if len(dropIns) > 0 && command.Whole && s.lastFlag(in.Args, "config-dir").Text() == "" {
		folder := ""
		if first := dropIns[0].Span.File.Path; path.IsAbs(first) {
			folder = path.Dir(first)
		}
		s.fault(Fault{Kind: UnreadDropIn, At: dropIns[0].Root.Span, Other: command.Command, Path: folder, HidesSettings: true})
		s.superseded = append(s.superseded, withEach(configs, kubelet.Inputs{DropIns: dropIns})...)
		dropIns = nil
	}
	isNamed := func(config *tree.Doc) bool { return named != "" && config.Span.File.Path == path.Clean(named) }
	var read []*tree.Doc
	for _, config := range configs {
		switch file := config.Span.File; {
		case named == "" && command.Whole:
			s.fault(Fault{Kind: UnreadConfig, At: command.Command, Other: config.Root.Span, Path: file.Path, HidesSettings: true})
		case isNamed(config) || !slices.ContainsFunc(configs, isNamed):
			if path.IsAbs(named) && path.IsAbs(file.Path) && !isNamed(config) {
				cause := "it was not given, and kgen took " + file.Path + " for it"
				s.fault(Fault{Kind: NotOpened, At: s.lastFlag(in.Args, "config").Span, Path: named, Cause: cause, HidesSettings: true})
			}
			read = append(read, config)
			continue
		}
		// The file is still checked, as the kubelet would read it.
		s.superseded = append(s.superseded, withEach([]*tree.Doc{config}, kubelet.Inputs{DropIns: dropIns})...)
	}
	in.DropIns = dropIns
	s.running = append(s.running, withEach(read, in)...)
}

// flagsLacking returns the words of a service's flags that a part of a command line does not have.
func (s *sorter) flagsLacking(part, installed []source.Word) (words []source.Word) {
	shown := map[string]bool{}
	for _, arg := range kubelet.ParseArgs(s.Release, part) {
		shown[arg.Name] = true
	}
	for _, arg := range kubelet.ParseArgs(s.Release, installed) {
		if !shown[arg.Name] {
			words = append(words, arg.Words...)
		}
	}
	return words
}
