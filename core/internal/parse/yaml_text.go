package parse

import (
	"strings"
	"unicode/utf8"

	"github.com/kgen-project/kgen/core/internal/source"
)

// yamlText turns the library's lines and columns into offsets, and finds where
// values end, which the library does not say.
type yamlText struct {
	span source.Span
	text string
	// padding restores the first line's indentation when the span starts within a line.
	padding string
	lines   []int
	// The last position looked up, so that a long line is walked once.
	line, column, at int
}

func newYAMLText(span source.Span) *yamlText {
	if strings.HasPrefix(span.Text(), "\ufeff") {
		span.Start += len("\ufeff")
	}
	t := &yamlText{span: span, text: span.Text(), lines: []int{0}}
	before := span.File.Text[:span.Start]
	if indent := before[strings.LastIndexByte(before, '\n')+1:]; strings.Trim(indent, " -") == "" {
		t.padding = strings.Repeat(" ", len(indent))
	}
	for at, r := range t.text {
		if isBreak(r) && !strings.HasPrefix(t.text[at:], "\r\n") {
			t.lines = append(t.lines, at+utf8.RuneLen(r))
		}
	}
	return t
}

func isBreak(r rune) bool {
	return r == '\n' || r == '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029'
}

func isSpace(r rune) bool { return r == ' ' || r == '\t' || isBreak(r) }

// offset returns the place of a line and a column, both from 1; columns count characters.
func (t *yamlText) offset(line, column int) int {
	if line > len(t.lines) {
		return len(t.text)
	}
	if line <= 1 {
		line, column = 1, column-len(t.padding)
	}
	if line != t.line || column < t.column {
		t.line, t.column, t.at = line, 1, t.lines[line-1]
	}
	for ; t.column < column && t.at < len(t.text); t.column++ {
		_, size := utf8.DecodeRuneInString(t.text[t.at:])
		t.at += size
	}
	return t.at
}

// afterProperties skips a node's anchor and tag. It returns where they end and where the content starts.
func (t *yamlText) afterProperties(at int, count int) (end, content int) {
	end = at
	for ; count > 0 && at < len(t.text) && (t.text[at] == '&' || t.text[at] == '!'); count-- {
		stops := " \t\r\n"
		if t.text[at] == '&' {
			stops += ",]}:?"
		}
		for at < len(t.text) && strings.IndexByte(stops, t.text[at]) < 0 {
			at++
		}
		end, at = at, SkipFiller(t.text, at, "")
	}
	return end, at
}

func (t *yamlText) singleQuotedEnd(start int) int {
	for at := start + 1; at < len(t.text); at++ {
		if t.text[at] != '\'' {
			continue
		}
		if !strings.HasPrefix(t.text[at:], "''") {
			return at + 1
		}
		at++
	}
	return len(t.text)
}

func (t *yamlText) blockEnd(start int, value string) int {
	header := min(start+1, len(t.text))
	for header < len(t.text) && strings.IndexByte("+-123456789", t.text[header]) >= 0 {
		header++
	}
	if strings.TrimFunc(value, isSpace) == "" {
		return header
	}
	_, lineEnd := lineAround(t.text, header)
	end := t.plainEnd(lineEnd, value)
	// Spaces at the end of the last line belong to the value.
	return len(t.text) - len(strings.TrimLeft(t.text[end:], " \t"))
}

// plainEnd relies on unquoted text differing from its value in white space alone.
func (t *yamlText) plainEnd(start int, value string) int {
	left := 0
	for _, r := range value {
		if !isSpace(r) {
			left++
		}
	}
	at := start
	for left > 0 && at < len(t.text) {
		r, size := utf8.DecodeRuneInString(t.text[at:])
		if at += size; !isSpace(r) {
			left--
		}
	}
	return at
}
