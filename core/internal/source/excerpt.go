package source

import (
	"regexp"
	"strings"
	"sync"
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
	// A secret is masked before the line is cut, since a cut can part it from its name.
	from := max(lineStart, s.Start-4*excerptReach)
	line, _, _ = strings.Cut(text[from:min(len(text), s.Start+4*excerptReach)], "\n")
	at := len(Mask(text[from:s.Start]))
	line = Mask(strings.TrimRight(line, "\r"))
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

const masked = "****"

// Each pattern's first group is kept, and the rest of its match is the secret.
var secretPatterns = sync.OnceValue(func() []*regexp.Regexp {
	const (
		name  = `(?:\b(?:[\w.-]*(?:token|password|passwd|secret|certificate-?key|key-data|access[_-]?key|api[_-]?key)|auth|authorization|manifest-url-header))`
		value = `(?:\\"(?:[^\\]|\\[^"])+|"(?:[^"\\]|\\.)+|'[^']+|[^\s"'{\[\\]+(?: +[\w+/=.]{8,}[\w+/=.-]*)?)`
	)
	return []*regexp.Regexp{
		regexp.MustCompile(`(?i)(` + name + `\\?["']?\s*[:=]\s*(?:\[\s*)?)` + value),
		regexp.MustCompile(`(?i)(--[\w-]*(?:token|password|certificate-key|manifest-url-header) +)` + value),
		regexp.MustCompile(`(\b(?:Bearer|Basic) +)[\w+/=.-]{8,}`),
		regexp.MustCompile(`(://[^\s/:@]+:)[^\s/]+@`),
		regexp.MustCompile(`(\b[a-z0-9]{6}\.)[a-z0-9]{16}\b`),
	}
})

// Mask hides tokens, passwords and keys in a line of text.
func Mask(line string) string {
	if !mayHoldSecret(line) {
		return line
	}
	for _, pattern := range secretPatterns() {
		line = pattern.ReplaceAllStringFunc(line, func(match string) string {
			kept := pattern.FindStringSubmatch(match)[1]
			secret := match[len(kept):]
			switch {
			case secret == "true" || secret == "false" || strings.HasPrefix(secret, "true,") || strings.HasPrefix(secret, "false,"):
				return match // A feature gate.
			case strings.HasSuffix(secret, "@") && strings.HasPrefix(kept, "://"):
				return kept + masked + "@"
			}
			return kept + secret[:len(secret)-len(strings.TrimLeft(secret, `\"'`))] + masked
		})
	}
	return line
}

// Secrets returns what Mask hides in each line of a text.
func Secrets(text string) []string {
	var secrets []string
	for line := range strings.Lines(text) {
		if !mayHoldSecret(line) {
			continue
		}
		for _, pattern := range secretPatterns() {
			for _, match := range pattern.FindAllStringSubmatch(line, -1) {
				if Mask(match[0]) != match[0] {
					secrets = append(secrets, strings.Trim(match[0][len(match[1]):], "\\\"'@\r\n"))
				}
			}
		}
	}
	return secrets
}

// mayHoldSecret spares most lines, and most runs, the cost of the patterns.
func mayHoldSecret(line string) bool {
	line = strings.ToLower(line)
	for _, hint := range [...]string{"token", "passw", "secret", "key", "auth", "header", "bearer", "basic", "@"} {
		if strings.Contains(line, hint) {
			return true
		}
	}
	// A bootstrap token ends in a dot and 16 letters or digits.
	for word := range strings.SplitSeq(line, ".") {
		if len(word)-len(strings.TrimLeft(word, "abcdefghijklmnopqrstuvwxyz0123456789")) == 16 {
			return true
		}
	}
	return false
}
