package edit

import (
	"strings"

	"github.com/kgen-project/kgen/core/internal/parse"
)

// lines is a file's text, seen as lines.
type lines string

// start returns the offset at which the line that holds an offset begins.
func (l lines) start(at int) int { return strings.LastIndexByte(string(l[:at]), '\n') + 1 }

// end returns the offset of the line end after an offset.
func (l lines) end(at int) int {
	if length := strings.IndexAny(string(l[at:]), "\r\n"); length >= 0 {
		return at + length
	}
	return len(l)
}

// next returns the offset at which the following line begins.
func (l lines) next(at int) int {
	if length := strings.IndexByte(string(l[at:]), '\n'); length >= 0 {
		return at + length + 1
	}
	return len(l)
}

func (l lines) indent(at int) string {
	line := string(l[l.start(at):l.end(at)])
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// leads reports whether only white space stands before an offset on its line.
func (l lines) leads(at int) bool { return isBlank(string(l[l.start(at):at])) }

// column returns the spaces that line up with an offset.
func (l lines) column(at int) string { return strings.Repeat(" ", at-l.start(at)) }

func (l lines) eol() string {
	if at := strings.IndexByte(string(l), '\n'); at > 0 && l[at-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// skip returns the next offset that is no white space or comment.
func (l lines) skip(at int) int { return parse.SkipFiller(string(l), at, "") }

// commentsAbove returns the start of the comment lines right above the line that holds an offset.
func (l lines) commentsAbove(at int) int {
	indent := l.indent(at)
	for at = l.start(at); at > 0 && strings.HasPrefix(string(l[l.start(at-1):at]), indent+"#"); {
		at = l.start(at - 1)
	}
	return at
}

// join returns whole lines with the file's line ends.
func (l lines) join(indent string, texts []string) string {
	var out strings.Builder
	for _, text := range texts {
		if text != "" {
			out.WriteString(indent)
		}
		out.WriteString(text + l.eol())
	}
	return out.String()
}

// below returns the splice that puts lines under the one that holds an offset.
func (l lines) below(at int, indent string, texts []string) splice {
	text := l.join(indent, texts)
	if at = l.end(at); l.start(at) == len(l) {
		return splice{at, at, text}
	}
	return splice{at, at, l.eol() + strings.TrimSuffix(text, l.eol())}
}

// above returns the splice that puts lines over the one that holds an offset.
func (l lines) above(at int, indent string, texts []string) splice {
	return splice{l.start(at), l.start(at), l.join(indent, texts)}
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func indented(indent string, texts []string) []string {
	out := make([]string, len(texts))
	for i, text := range texts {
		if text != "" {
			out[i] = indent + text
		}
	}
	return out
}
