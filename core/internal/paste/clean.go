package paste

import (
	"strings"
	"unicode/utf8"

	"github.com/kgen-project/kgen/core/internal/source"
)

func clean(span source.Span, path string, dialect Dialect) *source.File {
	part := source.Part(span, path)
	part.Text = commentGaps(Straighten(part.Text), dialect)
	if part.Text == span.File.Text && path == span.File.Path {
		return span.File
	}
	return part
}

// commentGaps makes a comment of each "..." that stands for lines left out. At YAML's margin, that ends a document.
func commentGaps(text string, dialect Dialect) string {
	if dialect != YAML && dialect != TOML || !strings.Contains(text, "...") {
		return text
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "..." && (dialect == TOML || line[0] != '.') {
			line = strings.Replace(line, "...", "# ...", 1)
		}
		out.WriteString(line)
	}
	return out.String()
}

// Straighten undoes a word processor's quotes, spaces and dashes, outside comments.
// Curly quotes within straight ones stay.
func Straighten(text string) string {
	if !containsAny(text, "“", "”", "„", "‘", "’", "\u00a0", "\u200b", "–", "—") {
		return text
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		straightenLine(&out, line)
	}
	return out.String()
}

func straightenLine(out *strings.Builder, line string) {
	var quote rune
	curly, before := false, ' '
	for i, r := range line {
		plain := r
		switch r {
		case '“', '”', '„':
			plain = '"'
		case '‘', '’':
			plain = '\''
		case '\u00a0':
			plain = ' '
		}
		switch {
		case quote == 0 && r == '#' && (before == ' ' || before == '\t'):
			out.WriteString(line[i:])
			return
		case quote == 0 && (plain == '"' || plain == '\''):
			quote, curly = plain, plain != r
		case quote != 0 && !curly && r != quote && plain != ' ':
			plain = r
		case plain == quote && before != '\\':
			quote = 0
		}
		isDash := (r == '–' || r == '—') && strings.ContainsRune(` "'=`, before) && startsLower(line[i+len("–"):])
		switch {
		case isDash:
			out.WriteString("--")
		case r == '\ufffd': // Bytes that are not UTF-8 stay as they are.
			_, size := utf8.DecodeRuneInString(line[i:])
			out.WriteString(line[i : i+size])
		case r != '\u200b':
			out.WriteRune(plain)
		}
		before = plain
	}
}
