package source

import (
	"strings"
	"unicode/utf8"
)

// An excerpt shows at most this many bytes on either side of its place. A /configz dump is one line.
const excerptReach = 400

// Excerpt returns the line that the span starts on, with secrets masked.
// It reports false if the line was too long to show from its start.
func (s Span) Excerpt() (line string, fromStart bool) {
	if s.File == nil {
		return "", true
	}
	s = s.outermost()
	text := s.File.Text
	_, lineStart := s.File.lineAt(s.Start)
	// A secret is found before the line is cut out, since its name may be on another line.
	around := max(0, s.Start-secretReach)
	secrets := findSecrets(text[around:min(len(text), s.Start+4*excerptReach)])
	from := max(lineStart, s.Start-4*excerptReach)
	line, _, _ = strings.Cut(text[from:min(len(text), s.Start+4*excerptReach)], "\n")
	at := len(hide(text[from:s.Start], from-around, secrets))
	line = hide(strings.TrimRight(line, "\r"), from-around, secrets)
	if end := at + excerptReach; end < len(line) {
		line = line[:runeStart(line, end)] + "..."
	}
	if at <= excerptReach && from == lineStart {
		return line, true
	}
	return "..." + line[runeStart(line, min(max(at-excerptReach/10, 0), len(line))):], false
}

func runeStart(text string, at int) int {
	for at > 0 && at < len(text) && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}
