// Package service works out the kubelet's command line from what starts it: a systemd unit,
// an OpenRC script, environment files or a pasted command. Nothing is executed.
package service

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/stable"
)

// MaxText bounds the bytes of a service's files and of their variables' expansions, together.
const MaxText = 256 << 10

// KubeadmVariable holds the flags that kubeadm gives the kubelet.
const KubeadmVariable = "KUBELET_KUBEADM_ARGS"

const (
	// fileCost is counted against MaxText for looking a file up, so that many empty ones reach it too.
	fileCost  = 1024
	maxFaults = 100
)

// A Service is how the kubelet is started.
type Service struct {
	// Args is the command line without the program. A word that depends on something unknown is left out.
	Args []source.Word
	// Unknown are the words that were left out, each with the part of its text that is known.
	Unknown []source.Word
	// Whole is true when Args is known to be all of the command line.
	Whole bool
	// Command is where the command line is put together. It is nowhere if that was not seen.
	Command source.Span
	// Wrapped is true when another program starts the kubelet, and may add to its command line.
	Wrapped bool
	// Wrapper is that program, unless it is a shell whose script is in the command line.
	Wrapper string
	// Binary is the program as the command names it, if that was seen and is no wrapper.
	Binary string
	// Dir is the working directory, if one is set.
	Dir string
	// Variables are all assignments, in the order in which they take effect.
	Variables []*Variable
	Faults    []Fault

	program     string
	environment map[string]*Variable
	// partial is true when a variable may be set in a file that was not seen.
	partial bool
	spent   int
}

// A Variable is one assignment.
type Variable struct {
	Name string
	// Span runs from the name to the end of the value.
	Span source.Span
	// Value is the value as written.
	Value  source.Span
	Syntax source.Syntax
	// Used is true when a command names the variable while it has this value.
	Used bool
	// Conditional is true when a script makes the assignment only in some cases.
	Conditional bool
	// Unsets is true for a name in UnsetEnvironment=, which has no value.
	Unsets bool
	// HiddenBy is the assignment that replaced this one.
	HiddenBy *Variable

	value text
}

// Text returns the value without its quoting.
func (v *Variable) Text() string { return v.value.String() }

// IsKnown reports whether Text is all of the value. A specifier such as %H, or a command's output, is missing from it.
func (v *Variable) IsKnown() bool {
	return !slices.ContainsFunc(v.value, func(c char) bool { return c.mark == unknown })
}

// Words returns the value as systemd splits it.
func (v *Variable) Words() []source.Word {
	words, _ := split(v.value, false)
	args, _ := known(words)
	return args
}

// HoldsFlags reports whether the value starts like a command line.
func (v *Variable) HoldsFlags() bool {
	return strings.HasPrefix(strings.TrimLeft(v.value.String(), " \t\r\n\"'"), "-")
}

// FaultKind is a way in which an init system does not do what a file seems to say.
type FaultKind int

// The faults.
const (
	// StrayFlag is a line of flags that nothing joins to the line before, which is Other.
	StrayFlag FaultKind = iota
	// OutsideSection is a setting that is not under [Service].
	OutsideSection
	// MiscasedKey is the key of a setting, Other, in the wrong letter case. Name is the right one.
	MiscasedKey
	// UnquotedValue is the flags after the first in the assignment Other, which lacks quotes.
	UnquotedValue
	// ExportWord is "export " in an environment file. Other is a later line of that file for the same variable, Name.
	ExportWord
	// OpenQuote is a quote that is never closed.
	OpenQuote
	// SecondCommand is an ExecStart that does not first clear Other.
	SecondCommand
	// JoinedFlags is ${Name} where the variable, Other, holds several arguments.
	JoinedFlags
	// MissingFile is a required EnvironmentFile, Name, that is not there.
	MissingFile
	// Redirection is an argument with a "<" that OpenRC's shell acts on.
	Redirection
	// BadEscape is a backslash that systemd does not know in the line Other. It drops the assignment, Name, and those after it.
	BadEscape
	// BadSpecifier is a % that systemd does not know in the line Other. It drops the assignment, Name, or refuses the command.
	BadSpecifier
	// NotConf is a runtime's drop-in whose name does not end in .conf.
	NotConf
	// TooLong is text past MaxText.
	TooLong
)

// A Fault is one place where that happens.
type Fault struct {
	Kind      FaultKind
	At, Other source.Span
	Name      string
}

// A Finder returns the files that a path or a pattern names.
type Finder func(pattern string) []*source.File

// Lookup returns the assignment that is in force for a variable, or nil.
func (s *Service) Lookup(name string) *Variable { return s.environment[name] }

func (s *Service) assign(v *Variable) {
	if s.environment == nil {
		s.environment = map[string]*Variable{}
	}
	if old := s.environment[v.Name]; old != nil {
		old.HiddenBy = v
	}
	s.environment[v.Name] = v
	s.Variables = append(s.Variables, v)
}

func (s *Service) fault(fault Fault) {
	if len(s.Faults) < maxFaults || fault.Kind == TooLong {
		s.Faults = append(s.Faults, fault)
	}
}

// afford counts text against MaxText, and reports whether there is room for it.
func (s *Service) afford(size int, at source.Span) bool {
	if s.spent <= MaxText && s.spent+size > MaxText {
		s.fault(Fault{Kind: TooLong, At: at})
	}
	s.spent = min(s.spent+size, MaxText+1)
	return s.spent <= MaxText
}

// setCommand finds the kubelet in a command, and keeps the words after it.
func (s *Service) setCommand(words []word) {
	at := s.programIndex(words)
	if at < 0 {
		if s.Wrapped = true; len(words) > 0 {
			s.Wrapper = words[0].value.String()
		}
		return
	}
	if program := words[at].value.String(); path.Base(program) != s.programName() {
		s.Wrapped, s.Wrapper = true, program
	} else {
		s.Binary = program
	}
	s.Args, s.Unknown = known(words[at+1:])
	s.Whole = !s.Wrapped && len(s.Args) == len(words)-at-1 && s.spent <= MaxText
}

func (s *Service) programName() string { return cmp.Or(s.program, "kubelet") }

func (s *Service) programIndex(words []word) int {
	for i, w := range words {
		name := w.value.String()
		isValue := i > 0 && takesValue(words[i-1].value.String())
		if path.Base(name) == s.programName() && !isValue && !strings.Contains(name, "=") && !strings.Contains(name, ":") {
			return i
		}
	}
	if len(words) > 0 && strings.Contains(path.Base(words[0].value.String()), s.programName()) {
		return 0
	}
	return -1
}

func takesValue(arg string) bool {
	return strings.HasPrefix(arg, "-") && arg != "--" && !strings.Contains(arg, "=")
}

// assumeCommand stands in for a command that was not seen: it passes every variable that holds flags.
func (s *Service) assumeCommand() {
	// kubeadm's unit names these last, in this order.
	last := []string{KubeadmVariable, "KUBELET_EXTRA_ARGS"}
	variables := slices.Clone(s.Variables)
	stable.Sort(variables, func(a, b *Variable) int { return slices.Index(last, a.Name) - slices.Index(last, b.Name) })
	for _, v := range variables {
		if v.HiddenBy == nil && v.HoldsFlags() {
			v.Used = true
			words, _ := split(v.value, false)
			args, unknown := known(words)
			s.Args, s.Unknown = append(s.Args, args...), append(s.Unknown, unknown...)
		}
	}
}

// FromCommand reads a pasted command, or a line of ps. It may be flags alone.
func FromCommand(span source.Span) *Service { return FromCommandOf("", span) }

// FromCommandOf is [FromCommand] for another program than the kubelet.
func FromCommandOf(program string, span source.Span) *Service {
	s := &Service{Command: span.Trim(), partial: true, program: program}
	if !s.afford(len(span.Text()), span) {
		return s
	}
	if at := strings.Index(span.Text(), WindowsKubelet); at >= 0 && program == "" {
		s.Binary, s.Args = WindowsKubelet, windowsWords(span.Slice(at+len(WindowsKubelet), len(span.Text())))
		return s
	}
	words, _ := split(joinLines(textOf(s.Command, source.SyntaxShell)), false)
	for i, w := range words {
		arg := w.value.String()
		// A terminal marks a line that it cut short.
		cut := strings.HasSuffix(arg, "...") || strings.HasSuffix(arg, "…") || strings.HasSuffix(arg, ">")
		if cut || strings.Contains(arg, "$") {
			words[i].value = append(w.value, char{mark: unknown})
		}
		if arg == "|" || arg == "&" || arg == "&&" || arg == ";" || strings.HasPrefix(strings.TrimLeft(arg, "12&"), ">") {
			words = words[:i]
			break
		}
	}
	if len(words) > 0 && strings.HasPrefix(words[0].value.String(), "-") {
		s.Args, s.Unknown = known(words)
	} else {
		s.setCommand(words)
	}
	return s
}

// valueOf returns a variable's value, after a mark that stands for the reference to it.
func (s *Service) valueOf(name string, reference text) text {
	v := s.Lookup(name)
	switch {
	case v == nil && !s.partial:
		return text{reference.as(0, expanded)}
	case v == nil || !s.afford(len(v.value), v.Span):
		return text{reference.as(0, unknown)}
	}
	v.Used = true
	return append(text{reference.as(0, expanded)}, v.value...)
}
