package source

import (
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Quoting is how a script holds the text that it writes to a file.
type Quoting struct {
	// Expands is true in an unquoted here-document, and between double quotes.
	Expands bool
	// Quote is the mark around a string; 0 for a here-document.
	Quote byte
	// StripsTabs is true for a here-document that starts with "<<-".
	StripsTabs bool
}

// A shellText relates what the shell writes to the script's own text.
type shellText struct {
	Quoting
	written string
	// offsets has the place in the script of each byte that is written, and of the end.
	offsets []int32
	// expansions has what each stand-in stands for.
	expansions map[string]string
}

// ShellPart returns the file that the shell writes from a script's text: without escapes, and with a
// stand-in for each expansion. Text that an edit adds to it is escaped, so that it is written as it is.
func ShellPart(script *File, quoting Quoting) *File {
	if quoting == (Quoting{}) {
		return script
	}
	shell := quoting.read(script.Text)
	return &File{Name: script.Name, Path: script.Path, Text: shell.written, Wrapping: &Wrapping{Span: script.All(), shell: shell}}
}

// escapable returns the characters that lose a backslash before them.
func (q Quoting) escapable() string {
	switch {
	case !q.Expands:
		return ""
	case q.Quote == '"':
		return "$`\\\""
	}
	return "$`\\"
}

func (q Quoting) read(script string) *shellText {
	t := &shellText{Quoting: q, expansions: map[string]string{}}
	var written strings.Builder
	startsLine := true
	for at := 0; at < len(script); {
		rest := script[at:]
		text, size := rest[:1], 1
		switch {
		case q.StripsTabs && startsLine && text == "\t":
			at++
			continue
		case q.Quote == '\'' && strings.HasPrefix(rest, `'\''`):
			size = len(`'\''`)
		case !q.Expands:
		case strings.HasPrefix(rest, "\\\n") || strings.HasPrefix(rest, "\\\r\n"):
			text, size = "", strings.IndexByte(rest, '\n')+1
		case text == `\` && len(rest) > 1 && strings.Contains(q.escapable(), rest[1:2]):
			text, size = rest[1:2], 2
		case expansionSize(rest) > 0:
			size = expansionSize(rest)
			text = standIn(rest[:size])
			t.expansions[text] = rest[:size]
		}
		written.WriteString(text)
		for range len(text) {
			t.offsets = append(t.offsets, int32(at))
		}
		at, startsLine = at+size, text == "\n"
	}
	t.written, t.offsets = written.String(), append(t.offsets, int32(len(script)))
	return t
}

// expansionSize returns the length of the expansion that a text starts with, or 0.
func expansionSize(text string) int {
	switch {
	case text[0] == '`':
		return 1 + closedBy(text[1:], 0, '`')
	case text[0] != '$' || len(text) == 1:
		return 0
	case text[1] == '(':
		return 2 + closedBy(text[2:], '(', ')')
	case text[1] == '{':
		return 2 + closedBy(text[2:], '{', '}')
	case strings.Contains("0123456789@*#?$!-", text[1:2]):
		return 2
	}
	rest := strings.TrimLeftFunc(text[1:], func(r rune) bool { return r == '_' || r >= '0' && r <= '9' || r|0x20 >= 'a' && r|0x20 <= 'z' })
	if len(rest) == len(text)-1 {
		return 0
	}
	return len(text) - len(rest)
}

// closedBy returns the offset after the closer that ends an expansion, or the text's length.
func closedBy(text string, opener, closer byte) int {
	var quote byte
	for at, depth := 0, 1; at < len(text); at++ {
		switch b := text[at]; {
		case b == '\\' && quote != '\'':
			at++
		case quote != 0:
			if b == quote {
				quote = 0
			}
		case b == '"' && closer != '`', b == '\'' && closer == ')':
			quote = b
		case b == opener:
			depth++
		case b == closer:
			if depth--; depth == 0 {
				return at + 1
			}
		}
	}
	return len(text)
}

// wrap returns the script's text for an edited file. Words that stay keep their spelling and their line breaks.
func (t *shellText) wrap(script, edited string) string {
	old, words := splitWords(t.written), splitWords(edited)
	starts := make([]int32, len(old)+1)
	for i, at := 0, 0; i < len(old); i++ {
		at += len(old[i])
		starts[i+1] = t.offsets[at]
	}
	var out strings.Builder
	kept := 0
	for _, change := range lcs.DiffLines(old, words) {
		out.WriteString(script[starts[kept]:starts[change.Start]])
		out.WriteString(t.escape(strings.Join(words[change.ReplStart:change.ReplEnd], "")))
		kept = change.End
	}
	out.WriteString(script[starts[kept]:])
	// A backslash that stayed may have come to stand before a line end.
	if t.read(out.String()).written != edited {
		return t.escape(edited)
	}
	return out.String()
}

// splitWords divides a text into line ends, and words with the blanks before them.
func splitWords(text string) []string {
	var words []string
	for text != "" {
		size := len(text) - len(strings.TrimLeft(text, " \t"))
		if end := strings.IndexAny(text[size:], " \t\n"); end < 0 {
			size = len(text)
		} else {
			size = max(size+end, 1)
		}
		words, text = append(words, text[:size]), text[size:]
	}
	return words
}

// escape returns what makes the shell write a text.
func (t *shellText) escape(text string) string {
	var out strings.Builder
	plain := func(text string) {
		for i := range len(text) {
			if strings.Contains(t.escapable(), text[i:i+1]) {
				out.WriteByte('\\')
			} else if text[i] == '\'' && t.Quote == '\'' {
				out.WriteString(`'\'`)
			}
			out.WriteByte(text[i])
		}
	}
	at := 0
	for _, found := range (&File{Text: text}).All().expansions() {
		if expansion, isOwn := t.expansions[found.Text()]; isOwn {
			plain(text[at:found.Start])
			out.WriteString(expansion)
			at = found.End
		}
	}
	plain(text[at:])
	return out.String()
}

// inScript returns the place in the script that the start of a shell part's span was written from.
func (s Span) inScript() Span {
	wrapping := s.File.Wrapping
	at := int(wrapping.shell.offsets[s.Start])
	return wrapping.Span.Slice(at, at)
}
