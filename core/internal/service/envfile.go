package service

import (
	"strings"

	"github.com/kgen-project/kgen/core/internal/source"
)

// FromEnvFiles reads environment files whose unit was not seen.
func FromEnvFiles(files ...*source.File) *Service {
	return FromSystemd(Unit{Assumed: files})
}

// readEnvFile follows systemd's parser (src/basic/env-file.c), which is not a shell:
// it expands nothing, and a "#" starts a comment only at the start of a line.
func (s *Service) readEnvFile(file *source.File) {
	if !s.afford(len(file.Text), file.All()) {
		return
	}
	t := textOf(file.All(), source.SyntaxEnvFile)
	var previous source.Span
	// exports has, by name, the fault of the last "export" line.
	exports := map[string]int{}
	for i := 0; i < len(t); {
		if isSpace(t[i].b) {
			i++
			continue
		}
		lineEnd := t.index(i, '\n')
		if lineEnd < 0 {
			lineEnd = len(t)
		}
		line := file.Span(i, lineEnd).Trim()
		key, _, assigns := strings.Cut(line.Text(), "=")
		if t[i].b == '-' {
			s.fault(Fault{Kind: StrayFlag, At: line, Other: previous})
		}
		if !assigns || t[i].b == '#' || t[i].b == ';' || t[i].b == '-' {
			i = lineEnd
			continue
		}
		v := &Variable{Name: strings.TrimSpace(key), Syntax: source.SyntaxEnvFile}
		valueStart, end := i+len(key)+1, 0
		v.value, end = s.envValue(t, valueStart)
		v.Value = file.Span(valueStart, end).Trim()
		v.Span = file.Span(i, v.Value.End)
		v.value.claim(t[i].in, v.Value)
		name, exported := strings.CutPrefix(v.Name, "export ")
		name = strings.TrimSpace(name)
		if at, found := exports[name]; found && at < len(s.Faults) {
			s.Faults[at].Other = v.Span
		}
		delete(exports, name)
		if exported && v.HoldsFlags() {
			exports[name] = len(s.Faults)
			s.fault(Fault{Kind: ExportWord, At: file.Span(i, i+len("export ")), Name: name})
		} else if isName(v.Name) {
			s.assign(v)
		}
		previous, i = v.Span, end
	}
}

// envValue reads the value that starts at i, and returns it with the offset of its line's end.
func (s *Service) envValue(t text, i int) (value text, end int) {
	// Quotes count only at the start of a value and after other quotes.
	for ; i < len(t) && t[i].b != '\n'; i++ {
		if b := t[i].b; b == '"' || b == '\'' {
			open := i
			if value, i = envQuoted(value, t, i); i == len(t) {
				if strings.Contains(strings.TrimSpace(t[open:].String()), "\n") {
					s.fault(Fault{Kind: OpenQuote, At: t[open : open+1].span()})
				}
				return value, i
			}
		} else if !isSpace(b) {
			break
		}
	}
	kept := len(value)
	for ; i < len(t) && t[i].b != '\n'; i++ {
		if size := t.continuation(i); size > 0 {
			kept, i = len(value), i+size-1
		} else if t[i].b == '\\' && i+1 < len(t) {
			value = append(value, t[i:i+2].as(t[i+1].b, 0))
			kept, i = len(value), i+1
		} else if value = append(value, t[i]); !isSpace(t[i].b) {
			kept = len(value)
		}
	}
	return value[:kept], i
}

// envQuoted appends the string whose quote is at i, and returns the offset of the closing quote.
func envQuoted(value, t text, i int) (text, int) {
	quote := t[i].b
	for i++; i < len(t) && t[i].b != quote; i++ {
		size := t.continuation(i)
		switch {
		case quote == '"' && size > 0:
			i += size - 1
		case quote == '"' && t[i].b == '\\' && strings.IndexByte("\"\\`$", t.at(i+1)) >= 0:
			value = append(value, t[i:i+2].as(t[i+1].b, 0))
			i++
		default:
			value = append(value, t[i])
		}
	}
	return value, i
}
