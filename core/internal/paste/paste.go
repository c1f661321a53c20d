// Package paste takes the wrapping off what people paste: prompts, heredocs, Markdown fences,
// indentation and curly quotes. It divides a paste into the files that it holds.
package paste

import (
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/journal"
	"github.com/kgen-project/kgen/core/internal/source"
)

// maxParts bounds the pieces that one paste is divided into.
const maxParts = 1000

// A Part is one file of a paste. A clean file is its own only part.
type Part struct {
	File    *source.File
	Dialect Dialect
	// MayBeWrapping is true for what looks like a report's labels or a script's own variables, and not like a file.
	MayBeWrapping bool
}

// Split returns the parts that are in some dialect. It reports false past maxParts.
// isMessage knows lines of a log that have lost their headers. It may be nil.
func Split(file *source.File, isMessage func(line string) bool) ([]Part, bool) {
	s := &splitter{file: file, isMessage: isMessage, indent: source.CommonIndent(file.Text), path: file.Path}
	for line := range file.All().Lines() {
		if s.read(line); len(s.parts) > maxParts {
			return nil, false
		}
	}
	s.cut(len(file.Text), len(file.Text), "")
	return s.parts, true
}

// IsProcessList reports whether a file holds nothing but what ps, or the like, printed.
func IsProcessList(file *source.File) bool {
	parts, _ := Split(file, nil)
	return len(parts) > 0 && !slices.ContainsFunc(parts, func(part Part) bool { return !part.File.IsPrinted })
}

// A splitter walks the lines, and cuts wherever one is wrapping or starts another file.
type splitter struct {
	file      *source.File
	parts     []Part
	isMessage func(line string) bool
	// indent is that of the whole paste.
	indent string

	// The part that is being read.
	start   int
	path    string
	dialect Dialect
	hasKind bool
	// labelled is true if the part starts with a label, and so may be a report around a file.
	labelled bool
	previous string
	// quoting is set if a script writes the part.
	quoting source.Quoting
	// isPrinted is true if the part follows the columns of a list of processes.
	isPrinted bool

	// heredoc is the word that ends the current one.
	heredoc string
}

func (s *splitter) read(line source.Span) {
	raw := strings.TrimRight(strings.TrimPrefix(line.Text(), s.indent), " \t\r\n")
	text := strings.TrimLeft(raw, " \t\u00a0")
	previous := s.previous
	s.previous = text
	switch {
	case s.heredoc != "" && strings.TrimPrefix(text, "> ") == s.heredoc, isFence(text):
		// A name above a fence is for what the fence holds.
		path := ""
		if s.dialect == Unknown && s.heredoc == "" {
			path = s.path
		}
		s.heredoc = ""
		s.cut(line.Start, line.End, path)
	case s.heredoc != "":
		s.note(strings.TrimPrefix(text, "> "))
	case text == "" || strings.HasSuffix(previous, `\`) || (s.dialect == Script || s.dialect == Mixed) && !hasPrompt(text):
	case len(raw) > len(text) && s.hasKind:
		// A manifest may hold scripts and other files.
	case s.isLog(text, len(raw) == len(text)):
		if s.dialect != Log {
			s.cut(line.Start, line.Start, "")
			s.dialect, s.previous = Log, text
		}
	case s.dialect == Log && !endsLog(text, len(raw) == len(text), previous == ""):
	case s.readWrapping(line, text, len(raw) == len(text), previous == ""):
	default:
		s.readContent(line, text, len(raw) == len(text), previous)
	}
}

// isLog reports whether a line is a log's. Within a file, one that is indented or a comment is the file's own.
func (s *splitter) isLog(text string, atMargin bool) bool {
	isOutsideFile := s.dialect == Unknown || s.dialect == Log || s.dialect == Command || s.labelled
	if !atMargin && !isOutsideFile || text[0] == '#' || text[0] == ';' {
		return false
	}
	return journal.IsEntry(text) ||
		s.isMessage != nil && s.dialect != Log && opens(text) == Unknown && !hasPrompt(text) && !startsWithSetting(text) && s.isMessage(text)
}

// startsWithSetting reports whether a line is a command line, flags or a field. Messages quote those, so a pattern may match one.
func startsWithSetting(text string) bool {
	key, _, hasKey := strings.Cut(text, ":")
	isField := hasKey && key != strings.ToLower(key) && startsLower(key) && !strings.Contains(key, " ")
	return isField || strings.HasPrefix(text, "--") || kubeletCommand(text) >= 0
}

// endsLog reports whether a line after a log's is not the rest of that line. A log may quote a file, and then indents it.
func endsLog(text string, atMargin, afterBlank bool) bool {
	if isCommand := kubeletCommand(text) >= 0; isCommand || !atMargin && !afterBlank {
		return isCommand
	}
	return opens(text) != Unknown || hasPrompt(text) || heading(text) != "" ||
		afterBlank && dialectOf(text) != Unknown && !isLabel(text) && !isProse(text) && text[0] != '-'
}

// readWrapping cuts at a line that belongs to no file, and reports whether it was one.
func (s *splitter) readWrapping(line source.Span, text string, atMargin, afterBlank bool) bool {
	command, prompted := cutPrompt(text)
	start, end, quoting := echoed(line.Text())
	switch {
	case kubeletCommand(command) >= 0:
		return false
	case end > start && !strings.HasPrefix(command, "#"):
		s.cut(line.Start, line.Start+start, pathIn(command))
		s.dialect, s.quoting = Env, quoting
		s.cut(line.Start+end, line.End, "")
	case atMargin && strings.HasPrefix(text, "---") && strings.Trim(text, "-") == "" && !s.mayHoldDocuments():
		s.cut(line.Start, line.End, "")
	case startsHeredoc(command):
		s.cut(line.Start, line.End, pathIn(command))
		s.heredoc, s.quoting = heredoc(command)
	case changesNodeFile(command):
		s.cut(line.Start, line.Start, "")
		s.dialect = Change
		s.cut(line.End, line.End, "")
	case prompted, atMargin && isReader(command):
		s.cut(line.Start, line.End, pathIn(command))
	case atMargin && heading(text) != "" && (afterBlank || text[0] != '#' || s.dialect == JSON):
		s.cut(line.Start, line.End, heading(text))
	case atMargin && isProse(text) && (afterBlank || s.dialect == Unknown) && (s.dialect != Env || !startsLower(text)):
		s.cut(line.Start, line.End, pathIn(text))
	default:
		return false
	}
	return true
}

// mayHoldDocuments reports whether a "---" can be the part's own.
func (s *splitter) mayHoldDocuments() bool {
	return s.dialect == Unknown || s.dialect == YAML || s.dialect == JSON
}

// readContent cuts where one file runs into the next.
func (s *splitter) readContent(line source.Span, text string, atMargin bool, previous string) {
	if at := kubeletCommand(text); at >= 0 && s.dialect != Unit {
		s.cut(line.Start, line.Start+strings.Index(line.Text(), text)+at, "")
		s.dialect, s.isPrinted = Command, isProcessColumns(text[:at])
		return
	}
	next := opens(text)
	switch {
	case s.dialect == Log:
		s.cut(line.Start, line.Start, "")
	case atMargin && s.labelled && !s.hasKind && strings.HasPrefix(text, "apiVersion:") && strings.Trim(previous, "-") == "":
		s.dialect = Unknown
		s.cut(line.Start, line.Start, s.path)
	case s.dialect == Command && !strings.HasPrefix(text, "-"):
		s.cut(line.Start, line.Start, "")
	case atMargin && s.dialect == JSON && previous == "}" && next != Unknown:
		s.cut(line.Start, line.Start, "")
	case atMargin && next != Unknown && s.dialect != Unknown && next != s.dialect && (next != JSON || previous != "---"):
		s.cut(line.Start, line.Start, "")
	}
	s.note(text)
}

// note learns the part's dialect from its first line that shows one.
func (s *splitter) note(text string) {
	if s.dialect == Unknown {
		s.dialect = dialectOf(text)
		s.labelled = s.dialect == YAML && isLabel(text)
	}
	s.hasKind = s.hasKind || strings.HasPrefix(text, "kind:") || text == "write_files:"
}

// cut ends the current part at end, and starts one at next.
func (s *splitter) cut(end, next int, path string) {
	if s.dialect == Log {
		s.parts = append(s.parts, Part{File: source.Part(s.file.Span(s.start, end), ""), Dialect: Log})
	} else if s.dialect != Unknown && end > s.start {
		file := clean(s.file.Span(s.start, end), s.path, s.dialect)
		if s.isPrinted {
			file.IsPrinted = true // It is never the whole paste, which has the columns too.
		}
		s.parts = append(s.parts, Part{source.ShellPart(file, s.quoting), s.dialect, s.mayBeWrapping(file.Text)})
	}
	s.start, s.path, s.dialect, s.previous = next, path, Unknown, lastBackslash(s.previous)
	s.hasKind, s.labelled, s.isPrinted, s.quoting = false, false, false, source.Quoting{}
}

func (s *splitter) mayBeWrapping(text string) bool {
	switch {
	case containsAny(s.path, "/modules-load.d/", "/sysctl."):
		return true
	case s.path != "" && s.path != s.file.Path:
		return false
	case s.dialect == Command:
		return !strings.HasPrefix(text, "-")
	case s.dialect == Env || s.dialect == TOML:
		return !containsAny("\n"+text, "\n[", "=--", `="--`, "='--")
	}
	return s.labelled && !s.hasKind
}

func lastBackslash(line string) string {
	if strings.HasSuffix(line, `\`) {
		return `\`
	}
	return ""
}
