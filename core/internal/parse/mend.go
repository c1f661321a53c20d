package parse

import (
	"errors"
	"reflect"
	"strings"

	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// Mend returns edits after which a span parses, or nil if its syntax errors have
// no plain cure. It mends tabs that indent YAML, trailing and missing commas in
// JSON, and the quotes and spaces that word processors put in.
func Mend(span source.Span, format tree.Format) []source.Edit {
	var edits []source.Edit
	var meaning []any
	// A tab has no set width. The cure is plain if all widths that parse agree.
	for _, tab := range []string{"  ", "    ", "        "} {
		text, values := mendWith(span.Text(), format, tab)
		switch {
		case values == nil || text == span.Text():
		case edits == nil:
			edits, meaning = []source.Edit{{Span: span, Text: text}}, values
		case !reflect.DeepEqual(meaning, values):
			return nil
		}
	}
	return edits
}

// mendWith cures one faulty line after another. The values are nil if it fails.
func mendWith(text string, format tree.Format, tab string) (string, []any) {
	const mostFaults, mostBytes = 50, 64 << 10
	for tries := 0; tries < mostFaults && len(text) <= mostBytes; tries++ {
		values, err := valuesOf(text, format)
		var fault *source.Error
		if !errors.As(err, &fault) {
			return text, values
		}
		cured := cure(text, fault, tab)
		if cured == text {
			break
		}
		text = cured
	}
	return text, nil
}

func valuesOf(text string, format tree.Format) ([]any, error) {
	docs, err := All(format, (&source.File{Text: text}).All())
	var values []any
	for _, doc := range docs {
		values = append(values, doc.Root.Value())
	}
	return values, err
}

func cure(text string, fault *source.Error, tab string) string {
	at := fault.Span.Start
	switch {
	case strings.HasPrefix(fault.Cause, trailingComma):
		return text[:at] + text[at+1:]
	case fault.Cause == missingComma:
		return text[:at] + "," + text[at:]
	case fault.Cause == tabIndent:
		return expandIndents(text, tab)
	}
	start, end := lineAround(text, at)
	plain := strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'", "\u00a0", " ", "\ufeff", "", "\u200b", "")
	return text[:start] + plain.Replace(text[start:end]) + text[end:]
}

func expandIndents(text, tab string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, " \t")
		out.WriteString(strings.ReplaceAll(line[:len(line)-len(content)], "\t", tab))
		out.WriteString(content)
	}
	return out.String()
}

// The causes that have a cure.
const (
	tabIndent     = "a tab indents this line, and YAML allows only spaces"
	trailingComma = "a trailing comma stands before "
	missingComma  = "a comma is missing after this value"
)
