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
	around, secrets := s.secretsAround()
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

// secretsAround returns the secrets near a span, and the offset that they count from.
func (s Span) secretsAround() (offset int, secrets []extent) {
	offset = max(0, s.Start-secretReach)
	return offset, findSecrets(s.File.Text[offset:min(len(s.File.Text), s.Start+4*excerptReach)])
}

// Mask is [Mask] for a message about the span. It also hides the span's own secrets, which a message may quote without their names.
func (s Span) Mask(message string) string {
	message = Mask(message)
	if s.File == nil {
		return message
	}
	s = s.outermost()
	_, lineStart := s.File.lineAt(s.Start)
	rest, _, _ := strings.Cut(s.File.Text[min(len(s.File.Text), s.End):min(len(s.File.Text), s.End+excerptReach)], "\n")
	offset, secrets := s.secretsAround()
	for _, secret := range secrets {
		if start, end := offset+secret.start, offset+secret.end; end > lineStart && start <= s.End+len(rest) {
			for line := range strings.Lines(s.File.Text[start:end]) {
				message = hideQuotes(message, strings.TrimSpace(line))
			}
		}
	}
	return message
}

// hideQuotes masks a secret in a message, also where the message cuts it short. A few letters could be any word's, and stay.
func hideQuotes(message, secret string) string {
	const shortest, telling = 4, 12
	if len(secret) < shortest {
		return message
	}
	head := secret[:runeStart(secret, min(len(secret), telling))]
	parts := strings.Split(message, head)
	for i := 1; i < len(parts); i++ {
		tail, same := secret[len(head):], 0
		for same < min(len(tail), len(parts[i])) && tail[same] == parts[i][same] {
			same++
		}
		parts[i] = parts[i][runeStart(parts[i], same):]
	}
	return strings.Join(parts, masked)
}

func runeStart(text string, at int) int {
	for at > 0 && at < len(text) && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}
