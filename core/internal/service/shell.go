package service

import (
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/source"
)

// FromOpenRC reads conf.d/kubelet and then init.d/kubelet, either of which may be nil.
// Without the script it does what Alpine's does: it adds kubeadm's flags to command_args.
func FromOpenRC(conf, script *source.File, find Finder) *Service {
	s := &Service{partial: script == nil}
	sh := &shell{Service: s, find: find}
	sh.runFile(conf)
	sh.runFile(script)
	if v := s.Lookup("command"); v != nil && path.Base(v.Text()) == s.programName() {
		s.Binary = v.Text()
	}
	var line text
	if v := s.Lookup("command_args"); v != nil {
		v.Used, s.Command, line = true, v.Span, slices.Clip(v.value)
	}
	if script == nil {
		if s.Lookup(KubeadmVariable) == nil {
			sh.source(catalog.KubeadmFlagsPath)
		}
		for _, v := range s.Variables {
			if v.HiddenBy == nil && !v.Used && v.HoldsFlags() && strings.HasPrefix(strings.ToUpper(v.Name), "KUBELET") {
				v.Used, line = true, append(append(line, char{b: ' '}), v.value...)
			}
		}
	}
	// OpenRC passes command_args to eval, so quotes in it count, and so does "<".
	words, _ := split(line, false)
	for _, w := range words {
		if at := w.raw.index(0, '<'); at > 0 && !strings.ContainsAny(w.raw[:at].String(), `"'\`) {
			s.fault(Fault{Kind: Redirection, At: w.raw.span()})
		}
	}
	s.Args, s.Unknown = known(words)
	s.Whole = script != nil && s.Command.File != nil && len(s.Args) == len(words) && s.spent <= MaxText
	return s
}

// runScript reads the script of "sh -c".
func (s *Service) runScript(script text) {
	s.partial = true // The script may set variables in any way.
	last := ""
	sh := &shell{Service: s, onCommand: func(words []word) {
		if len(words) > 0 {
			last = words[0].value.String()
		}
		if last == "exec" && len(words) > 1 {
			last = words[1].value.String()
		}
		if s.programIndex(words) >= 0 && len(words) > 1 && strings.HasPrefix(words[len(words)-1].value.String(), "-") {
			s.setCommand(words)
		}
	}}
	sh.run(script)
	s.Whole, s.Wrapped = false, true
	if len(s.Args)+len(s.Unknown) == 0 && path.Base(last) != s.programName() {
		s.Wrapper = last
	}
}

// A shell follows assignments and "." commands. It takes every branch, and skips functions.
type shell struct {
	*Service
	find      Finder
	onCommand func([]word)
	sourced   []*source.File
	depth     int
}

func (sh *shell) runFile(file *source.File) {
	if file != nil && !slices.Contains(sh.sourced, file) && sh.afford(len(file.Text)+fileCost, file.All()) {
		sh.sourced = append(sh.sourced, file)
		sh.run(textOf(file.All(), source.SyntaxShell))
	}
}

func (sh *shell) source(name string) {
	if sh.find != nil && sh.afford(fileCost, source.Span{}) {
		for _, file := range sh.find(name) {
			sh.runFile(file)
		}
	}
}

func (sh *shell) run(t text) {
	var command []word
	var branches branches
	for i := 0; i <= len(t); {
		switch b := t.at(i); {
		case i == len(t) || strings.IndexByte("\n;&|", b) >= 0:
			sh.runCommand(command, branches.enter(command, b == '&' || b == '|'))
			command, i = nil, i+1
		case isSpace(b):
			i++
		case t.continuation(i) > 0:
			i += t.continuation(i)
		case b == '#':
			for i < len(t) && t[i].b != '\n' {
				i++
			}
		default:
			w, end := sh.word(t, i)
			if strings.HasSuffix(w.raw.String(), "()") {
				end += closing(t[end:], '{', '}')
			} else {
				command = append(command, w)
			}
			i = end
		}
	}
}

// branches follows the conditions around the commands of one script.
type branches struct {
	open int
	// chained is true after && or ||.
	chained bool
}

// enter takes the next command, and reports whether it runs only in some cases. chains is true if & or | follows it.
func (b *branches) enter(command []word, chains bool) bool {
	for _, w := range command {
		keyword := w.raw.String()
		switch keyword {
		case "if", "case", "for", "while", "until", "{":
			b.open++
		case "fi", "esac", "done", "}":
			b.open = max(b.open-1, 0)
		}
		if keyword != "then" && keyword != "else" && keyword != "do" {
			break
		}
	}
	isConditional := b.open > 0 || b.chained
	b.chained = chains || b.chained && len(command) == 0
	return isConditional
}

func (sh *shell) runCommand(words []word, isConditional bool) {
	for len(words) > 0 && slices.Contains([]string{"then", "else", "do", "export", "readonly", "exec"}, words[0].raw.String()) {
		words = words[1:]
	}
	var assigned *Variable
	for ; len(words) > 0; words = words[1:] {
		name, _, assigns := strings.Cut(words[0].raw.String(), "=")
		if !assigns || !isName(name) || len(words[0].value) <= len(name) {
			break
		}
		assigned = sh.assignWord(name, words[0].raw, words[0].value[len(name)+1:])
		assigned.Conditional = isConditional
	}
	if len(words) == 0 {
		return
	}
	switch first := words[0].value.String(); {
	case assigned != nil && assigned.HoldsFlags():
		at := words[0].raw.span().Through(words[len(words)-1].raw.span())
		sh.fault(Fault{Kind: UnquotedValue, At: at, Other: assigned.Span, Name: assigned.Name})
	case (first == "." || first == "source") && len(words) > 1:
		sh.source(words[1].value.String())
	case sh.onCommand != nil:
		var fields []word
		for _, w := range words {
			if w.raw[0].b == '$' {
				parts, _ := split(w.value, false)
				fields = append(fields, parts...)
			} else {
				fields = append(fields, w)
			}
		}
		sh.onCommand(fields)
	}
}

func (sh *shell) assignWord(name string, raw, value text) *Variable {
	v := &Variable{Name: name, Span: raw.span(), Syntax: source.SyntaxShell, value: value}
	v.Value = v.Span.File.Span(min(v.Span.Start+len(name)+1, v.Span.End), v.Span.End)
	v.value.claim(raw[0].in, v.Value)
	sh.assign(v)
	return v
}

// word reads the word at start, without its quotes and with its variables expanded.
func (sh *shell) word(t text, start int) (w word, end int) {
	var quote text
	i := start
	for ; i < len(t) && (quote != nil || !isSpace(t[i].b) && strings.IndexByte(";&|", t[i].b) < 0); i++ {
		switch b := t[i].b; {
		case quote != nil && b == quote[0].b:
			quote = nil
		case quote != nil && quote[0].b == '\'':
			w.value = append(w.value, t[i])
		case quote == nil && (b == '"' || b == '\''):
			quote = t[i : i+1]
		case t.continuation(i) > 0:
			i += t.continuation(i) - 1
		case b == '\\' && i+1 < len(t) && (quote == nil || strings.IndexByte("\"\\`$", t[i+1].b) >= 0):
			w.value = append(w.value, t[i:i+2].as(t[i+1].b, 0))
			i++
		case b == '$' || b == '`':
			value, size := sh.substitute(t[i:])
			w.value, i = append(w.value, value...), i+size-1
		default:
			w.value = append(w.value, t[i])
		}
	}
	if quote != nil {
		sh.fault(Fault{Kind: OpenQuote, At: quote.span()})
	}
	w.raw = t[start:i]
	return w, i
}

// substitute returns what the "$" or backquote at the start of t stands for, and how long that is.
func (sh *shell) substitute(t text) (value text, size int) {
	switch {
	case t[0].b == '`':
		if size = t.index(1, '`') + 1; size == 0 {
			size = len(t)
		}
		return text{t[:size].as(0, unknown)}, size
	case t.at(1) == '(':
		size = closing(t, '(', ')')
		return text{t[:size].as(0, unknown)}, size
	case t.at(1) == '{':
		size = closing(t, '{', '}')
		return sh.parameter(t[:size]), size
	}
	for size = 1; isNameByte(t.at(size)); {
		size++
	}
	if size == 1 {
		return t[:1], 1
	}
	return sh.valueOf(t[1:size].String(), t[:size]), size
}

// closing returns the offset after the bracket that closes the first one.
func closing(t text, opener, closer byte) int {
	depth := 0
	for i, c := range t {
		switch c.b {
		case opener:
			depth++
		case closer:
			if depth--; depth <= 0 {
				return i + 1
			}
		}
	}
	return len(t)
}

// parameter expands ${NAME}, ${NAME:-default} and ${NAME:=default}.
func (sh *shell) parameter(t text) text {
	at := 2
	for isNameByte(t.at(at)) {
		at++
	}
	name := t[2:at].String()
	if t.at(at) == '}' {
		return sh.valueOf(name, t)
	}
	if t.at(at) == ':' {
		at++
	}
	operator := t.at(at)
	if operator != '-' && operator != '=' || sh.depth > 8 || at+1 >= len(t) {
		return text{t.as(0, unknown)}
	}
	if v := sh.Lookup(name); v != nil && v.value.String() != "" {
		return sh.valueOf(name, t)
	}
	sh.depth++
	defer func() { sh.depth-- }()
	var value text
	for rest, i := t[at+1:len(t)-1], 0; i < len(rest); {
		w, end := sh.word(rest, i)
		if end == i {
			w.value, end = rest[i:i+1], i+1
		}
		value, i = append(value, w.value...), end
	}
	if operator == '=' && isName(name) {
		sh.assignWord(name, t[2:len(t)-1], slices.Clone(value))
	}
	return append(text{t.as(0, expanded)}, value...)
}
