package service

import (
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/source"
)

// A Unit is what is known of a service.
type Unit struct {
	// Program is the daemon that it starts; empty for the kubelet.
	Program string
	// Files are the unit and its drop-ins, in systemd's order.
	Files []*source.File
	// Find returns an EnvironmentFile. It may be nil.
	Find Finder
	// Assumed are the environment files to read as well if Files hold no command, or are Partial.
	Assumed []*source.File
	// Partial is true for loose files and pastes: what Find lacks may still exist, and so may [Service].
	Partial bool
}

// A setting is one key and value of a unit, with its lines joined.
type setting struct {
	key   string
	line  source.Span
	value text
}

// FromSystemd reads a unit by the rules of systemd.service(5), systemd.exec(5) and systemd.syntax(7).
func FromSystemd(unit Unit) *Service {
	s := &Service{program: unit.Program}
	lists := map[string][]setting{}
	for _, file := range unit.Files {
		for _, set := range s.readUnit(file, unit.Partial) {
			if len(set.value) == 0 {
				delete(lists, set.key)
			} else {
				lists[set.key] = append(lists[set.key], set)
			}
		}
	}
	for _, set := range lists["WorkingDirectory"] {
		s.Dir = strings.TrimPrefix(set.value.String(), "-")
	}
	for _, set := range lists["Environment"] {
		s.readEnvironment(set)
	}
	read := s.readEnvFiles(unit, lists["EnvironmentFile"])
	commands := lists["ExecStart"]
	for _, file := range unit.Assumed {
		if (len(commands) == 0 || unit.Partial) && !slices.Contains(read, file) {
			s.readEnvFile(file)
		}
	}
	for _, set := range lists["UnsetEnvironment"] {
		s.unset(set)
	}
	if len(commands) == 0 {
		s.assumeCommand()
		return s
	}
	if last := len(commands) - 1; last > 0 {
		s.fault(Fault{Kind: SecondCommand, At: commands[last].line, Other: commands[last-1].line})
	}
	s.readCommand(commands[len(commands)-1])
	for _, set := range slices.Concat(lists["ExecStartPre"], lists["ExecStartPost"]) {
		for name := range strings.FieldsFuncSeq(set.value.String(), func(r rune) bool { return r > 127 || !isNameByte(byte(r)) }) {
			if v := s.Lookup(name); v != nil {
				v.Used = true
			}
		}
	}
	return s
}

func (s *Service) readEnvFiles(unit Unit, settings []setting) (read []*source.File) {
	for _, set := range settings {
		pattern, optional := strings.CutPrefix(set.value.String(), "-")
		var files []*source.File
		if unit.Find != nil && s.afford(fileCost, set.line) {
			files = unit.Find(pattern)
		}
		for _, file := range files {
			s.readEnvFile(file)
		}
		read = append(read, files...)
		if len(files) > 0 {
			continue
		}
		// What is under /run is made at boot, so that no copy has it.
		transient := strings.HasPrefix(pattern, "/run/") || strings.HasPrefix(pattern, "/var/run/") || strings.Contains(pattern, "%")
		s.partial = s.partial || !optional || transient
		if !optional && !unit.Partial && !transient {
			s.fault(Fault{Kind: MissingFile, At: set.line, Name: pattern})
		}
	}
	s.partial = s.partial || unit.Partial
	return read
}

// readUnit returns a file's settings under [Service].
func (s *Service) readUnit(file *source.File, fragment bool) []setting {
	if !s.afford(len(file.Text), file.All()) {
		return nil
	}
	var settings []setting
	var previous source.Span
	section := ""
	if fragment && path.Ext(file.Path) == "" && !strings.Contains(file.Text, "[Service]") {
		section = "[Service]"
	}
	for _, t := range logicalLines(file) {
		line, content := t.span(), t.String()
		key, _, assigns := strings.Cut(content, "=")
		name := strings.TrimSpace(key)
		switch proper := properKey(name); {
		case content[0] == '[':
			section = content
		case content[0] == '-' || content[0] == '$':
			s.fault(Fault{Kind: StrayFlag, At: line, Other: previous})
		case !assigns || proper == "":
		case section != "[Service]":
			s.fault(Fault{Kind: OutsideSection, At: line, Name: section})
		case proper != name:
			s.fault(Fault{Kind: MiscasedKey, At: line.Slice(0, len(name)), Other: line, Name: proper})
		default:
			value := trim(t[len(key)+1:])
			value.claim(t[0].in, value.span())
			settings = append(settings, setting{name, line, value})
		}
		previous = line
	}
	return settings
}

// properKey returns the spelling of a key that bears on the command line, or "".
func properKey(name string) string {
	for _, key := range [...]string{"ExecStart", "ExecStartPre", "ExecStartPost", "Environment", "EnvironmentFile", "UnsetEnvironment", "WorkingDirectory"} {
		if strings.EqualFold(name, key) {
			return key
		}
	}
	return ""
}

// logicalLines joins continued lines, and leaves out blank lines and comments.
func logicalLines(file *source.File) []text {
	all := textOf(file.All(), source.SyntaxUnitExec)
	var lines []text
	var current text
	flush := func() {
		if current = trim(current); len(current) > 0 {
			lines = append(lines, current)
		}
		current = nil
	}
	for line := range file.All().Lines() {
		if trimmed := line.Trim().Text(); strings.HasPrefix(trimmed, "#") || strings.HasPrefix(trimmed, ";") {
			continue
		}
		content := strings.TrimRight(line.Text(), "\r\n")
		current = append(current, all[line.Start:line.Start+len(content)]...)
		if backslashes := len(content) - len(strings.TrimRight(content, `\`)); backslashes%2 == 1 {
			current[len(current)-1].b = ' '
		} else {
			flush()
		}
	}
	flush()
	return lines
}

// specifiers are the letters that systemd replaces after a %. Measured on 252; D came later, and was read in systemd.unit(5).
const specifiers = "aAbBcCdDEfgGhHiIjJlLmMnNopPqrRsStTuUvVwWyY"

// words splits a setting's value and replaces its specifiers, such as %H. It leaves out the assignments that systemd drops.
func (s *Service) words(set setting) (kept []word) {
	words, open := split(set.value, true)
	if open != nil {
		s.fault(Fault{Kind: OpenQuote, At: open.span()})
		words = words[:len(words)-1]
	}
	isCommand := set.key == "ExecStart"
	for _, w := range words {
		name, _, _ := strings.Cut(w.value.String(), "=")
		if isCommand || !isName(name) {
			name = ""
		}
		// A command keeps an unknown escape as it is.
		if w.badEscape != nil && !isCommand {
			s.fault(Fault{Kind: BadEscape, At: w.badEscape.span(), Other: set.line, Name: name})
			break
		}
		value, bad := replaceSpecifiers(w.value)
		if w.value = value; w.raw.String() == `\;` {
			w.value = w.value[1:]
		}
		if bad != nil {
			s.fault(Fault{Kind: BadSpecifier, At: bad.span(), Other: set.line, Name: name})
		}
		if bad == nil || isCommand {
			kept = append(kept, w)
		}
	}
	return kept
}

// replaceSpecifiers also returns the first one that systemd does not know.
func replaceSpecifiers(t text) (value, bad text) {
	for i := 0; i < len(t); i++ {
		switch next := t.at(i + 1); {
		case t[i].b == '%' && next == '%':
			value = append(value, t[i:i+2].as('%', 0))
			i++
		case t[i].b == '%' && isNameByte(next) && next != '_':
			if bad == nil && strings.IndexByte(specifiers, next) < 0 {
				bad = t[i : i+2]
			}
			value = append(value, t[i:i+2].as(0, unknown))
			i++
		default:
			value = append(value, t[i])
		}
	}
	return value, bad
}

// unset takes variables out, by name or by name and value. That comes last, wherever the line stands.
func (s *Service) unset(set setting) {
	for _, w := range s.words(set) {
		name, value, hasValue := strings.Cut(w.value.String(), "=")
		if v := s.Lookup(name); v != nil && (!hasValue || v.Text() == value) {
			s.assign(&Variable{Name: name, Span: w.raw.span(), Unsets: true})
		}
	}
}

func (s *Service) readEnvironment(set setting) {
	set.value[0].in.syntax = source.SyntaxUnitEnv
	words := s.words(set)
	var last *Variable
	for i, w := range words {
		equals := w.value.index(0, '=')
		if equals > 0 && isName(w.value[:equals].String()) {
			last = &Variable{Name: w.value[:equals].String(), Span: w.raw.span(), Syntax: source.SyntaxUnitEnv, value: w.value[equals+1:]}
			last.Value = last.Span.File.Span(int(w.value[equals].end), last.Span.End)
			last.value.claim(set.value[0].in, last.Span)
			s.assign(last)
		} else if last != nil && last.HoldsFlags() {
			s.fault(Fault{Kind: UnquotedValue, At: words[i].raw.span().Through(set.line), Other: last.Span, Name: last.Name})
			last = nil
		}
	}
}

func (s *Service) readCommand(set setting) {
	s.Command = set.line
	words := s.words(set)
	if len(words) == 0 {
		return
	}
	program := words[0].value.String()
	prefixes := program[:len(program)-len(strings.TrimLeft(program, "@-:+!"))]
	if strings.Contains(prefixes, "@") && len(words) > 1 {
		words = slices.Delete(words, 1, 2)
	}
	if shell := path.Base(program); (shell == "sh" || shell == "bash") && len(words) > 2 && strings.HasSuffix(words[1].value.String(), "c") {
		s.runScript(words[2].value)
		return
	}
	command := []word{words[0]}
	for _, w := range words[1:] {
		if strings.Contains(prefixes, ":") {
			command = append(command, w)
		} else if w.raw.String() != `\` { // Left by a space after a backslash, which StrayFlag reports.
			command = append(command, s.expand(w)...)
		}
	}
	s.setCommand(command)
}

// expand replaces $NAME, which must be a whole word and is split, and ${NAME}, which is never split.
func (s *Service) expand(w word) []word {
	if name, named := strings.CutPrefix(w.value.String(), "$"); named && isName(name) {
		words, _ := split(s.valueOf(name, w.raw), false)
		return words
	}
	var value text
	for i := 0; i < len(w.value); i++ {
		if w.value[i].b != '$' || w.value.at(i+1) != '$' && w.value.at(i+1) != '{' {
			value = append(value, w.value[i])
			continue
		}
		if w.value.at(i+1) == '$' {
			value, i = append(value, w.value[i]), i+1
			continue
		}
		end := w.value.index(i, '}')
		if end < 0 {
			value = append(value, w.value[i:]...)
			break
		}
		name, reference := w.value[i+2:end].String(), w.value[i:end+1]
		if v := s.Lookup(name); v != nil && len(reference) == len(w.value) && s.afford(len(v.value), v.Span) && v.HoldsFlags() {
			if words, _ := split(v.value, false); len(words) > 1 {
				s.fault(Fault{Kind: JoinedFlags, At: reference.span(), Other: v.Span, Name: name})
				v.Used = true
				return words
			}
		}
		value, i = append(value, s.valueOf(name, reference)...), end
	}
	return []word{{raw: w.raw, value: value}}
}
