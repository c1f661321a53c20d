// Package quote keeps text as text in the languages that kgen writes.
package quote

import (
	"fmt"
	"strings"
	"unicode"
)

func alphanumericOr(text, marks string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(marks, r)
	})
}

// Shell returns one word of POSIX sh, in single quotes unless it needs none.
func Shell(text string) string {
	if alphanumericOr(text, "_-+=.,/:@%") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Heredoc returns the redirection and the lines that feed content to a command, unexpanded.
func Heredoc(content string) string {
	end := "EOF"
	for strings.Contains(content, end) {
		end += "_"
	}
	return "<<'" + end + "'\n" + strings.TrimSuffix(content, "\n") + "\n" + end
}

// Double returns a string in double quotes that JSON, TOML and YAML all read alike.
func Double(text string) string {
	var out strings.Builder
	out.WriteByte('"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out.WriteString(`\` + string(r))
		case r == '\n':
			out.WriteString(`\n`)
		case !unicode.IsPrint(r) && r <= 0xffff:
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String() + `"`
}

// YAML returns a scalar that YAML 1.1 and 1.2 both read as this string, bare where that is certain.
func YAML(text string) string {
	if !alphanumericOr(text, "_-./:%+") || strings.HasSuffix(text, ":") {
		return Double(text)
	}
	switch strings.ToLower(text) {
	case "y", "n", "yes", "no", "on", "off", "true", "false", "null":
		return Double(text)
	}
	first := rune(text[0])
	if unicode.IsLetter(first) || first == '/' || unicode.IsDigit(first) && !numeric(text) {
		return text
	}
	return Double(text)
}

// numeric reports whether YAML might take a text that starts with a digit for a number or a date.
func numeric(text string) bool {
	if strings.ContainsAny(text, "/%") || strings.Count(text, ".") > 1 {
		return false
	}
	return strings.Trim(strings.ToLower(text), "0123456789abcdefxotz_+-.:") == ""
}
