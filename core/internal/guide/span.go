package guide

import (
	"strconv"
	"strings"
	"unicode"
)

// A Span is a run of text in one style.
type Span struct {
	Text         string
	Code, Strong bool
	Link         string
}

// Spans reads the markup of a block's text: `code`, **strong**, [text](address), and a backslash before a plain mark.
func Spans(text string) []Span {
	var spans []Span
	strong := false
	add := func(span Span) {
		span.Strong = strong
		if last := len(spans) - 1; last >= 0 && spans[last] == (Span{Text: spans[last].Text, Strong: strong}) && !span.Code && span.Link == "" {
			spans[last].Text += span.Text
		} else {
			spans = append(spans, span)
		}
	}
	for text != "" {
		var content, address string
		switch rest := strings.TrimLeft(text, "`"); {
		case rest != text:
			mark := text[:len(text)-len(rest)]
			if content, text, _ = strings.Cut(rest, mark); mark != "`" {
				content = strings.TrimSuffix(strings.TrimPrefix(content, " "), " ")
			}
			add(Span{Text: content, Code: true})
		case strings.HasPrefix(text, "**"):
			strong, text = !strong, text[2:]
		case text[0] == '[':
			content, text, _ = strings.Cut(text[1:], "](")
			address, text, _ = strings.Cut(text, ")")
			add(Span{Text: content, Link: address})
		default:
			text = strings.TrimPrefix(text, `\`)
			end := len(text)
			if at := strings.IndexAny(text[min(1, end):], "`*[\\"); at >= 0 {
				end = at + 1
			}
			add(Span{Text: text[:end]})
			text = text[end:]
		}
	}
	return spans
}

// Code returns text as inline code.
func Code(text string) string {
	text = oneLine(text)
	mark := ticks("`", text)
	if mark != "`" {
		text = " " + text + " "
	}
	return mark + text + mark
}

// Codes returns texts as inline code, with commas between.
func Codes(texts []string) string {
	codes := make([]string, len(texts))
	for i, text := range texts {
		codes[i] = Code(text)
	}
	return strings.Join(codes, ", ")
}

// oneLine returns a text without line ends, and with escapes for what a terminal would act on when it shows the guide.
func oneLine(text string) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(text, "\n", " ") {
		if r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// ticks lengthens a run of backticks until the text has none as long.
func ticks(mark, text string) string {
	for strings.Contains(text, mark) {
		mark += "`"
	}
	return mark
}

// Escape returns text that Markdown shows as it is, on one line.
func Escape(text string) string {
	var out strings.Builder
	for _, r := range oneLine(text) {
		if strings.ContainsRune("\\`*_[]<>|#&~", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// Cell returns text for a table: as code, unless it holds the mark that ends a cell.
func Cell(text string) string {
	if strings.Contains(text, "|") {
		return Escape(text)
	}
	return Code(text)
}
