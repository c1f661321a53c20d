// Package parse reads YAML, JSON and TOML into trees with exact byte spans.
//
// A value means what it means to the program that reads the file on a node.
// Every error is a *source.Error, or wraps one.
package parse

import (
	"errors"
	"fmt"
	"strings"

	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// Limits on one input. They keep a parse under 256 MB, and are far above real use.
const (
	// maxTokens bounds the separators (commas, colons, brackets), counted before parsing.
	maxTokens = 100_000
	// maxDepth bounds how deeply lists, maps and tables nest.
	maxDepth = 100
	// maxAliased bounds the values that YAML aliases repeat, and maxAliasedBytes their text.
	maxAliased      = 50_000
	maxAliasedBytes = 4 << 20
)

// As reads a span that holds one document of a known format.
// YAML with nothing but comments gives a nil Root.
func As(format tree.Format, span source.Span) (*tree.Doc, error) {
	switch format {
	case tree.JSON:
		return JSON(span)
	case tree.TOML:
		return TOML(span)
	}
	docs, err := yamlStream(span)
	switch {
	case err != nil:
		return nil, err
	case len(docs) == 0:
		return &tree.Doc{Format: tree.YAML, Span: span}, nil
	case len(docs) > 1:
		return nil, fail(docs[1].Span, 0, "a second document begins here, where one is expected")
	}
	docs[0].Span = span
	return docs[0], nil
}

// All reads every document of a span: a YAML stream's, or the one of JSON or TOML.
func All(format tree.Format, span source.Span) ([]*tree.Doc, error) {
	if format == tree.YAML {
		return YAML(span)
	}
	doc, err := As(format, span)
	if err != nil {
		return nil, err
	}
	return []*tree.Doc{doc}, nil
}

type limitError struct{ fault *source.Error }

func (e limitError) Error() string { return e.fault.Cause }
func (e limitError) Unwrap() error { return e.fault }

// IsLimit reports whether an error is one of kgen's limits rather than bad syntax.
func IsLimit(err error) bool { return errors.As(err, new(limitError)) }

// fail returns an error at an offset within a span.
func fail(span source.Span, offset int, cause string) *source.Error {
	at := min(span.Start+max(offset, 0), span.End)
	return &source.Error{Span: span.File.Span(at, at), Cause: cause}
}

func overLimit(span source.Span, offset, limit int, what string) error {
	return limitError{fail(span, offset, fmt.Sprintf("the file passes kgen's limit of %d %s", limit, what))}
}

func tooDeep(span source.Span, offset int) error {
	return overLimit(span, offset, maxDepth, "levels of nesting")
}

// countTokens refuses text that could hold too many values. Every value but the
// first needs a separator, so counting those is enough, and takes no memory.
func countTokens(span source.Span, separators string) error {
	text, count := span.Text(), 0
	for i := range len(text) {
		if strings.IndexByte(separators, text[i]) < 0 {
			continue
		}
		if text[i] == '-' && i+1 < len(text) && text[i+1] > ' ' && text[i+1] < 0x80 {
			continue // a dash within a word
		}
		if count++; count > maxTokens {
			return overLimit(span, i, maxTokens, "tokens")
		}
	}
	return nil
}

// SkipFiller returns the next offset that is no white space, comment or one of also.
func SkipFiller(text string, at int, also string) int {
	for at < len(text) {
		switch c := text[at]; {
		case c == '#':
			for at < len(text) && text[at] != '\n' && text[at] != '\r' {
				at++
			}
		case c <= ' ' || strings.IndexByte(also, c) >= 0:
			at++
		default:
			return at
		}
	}
	return len(text)
}

// lineAround returns the offsets of the line that holds an offset, without its line end.
func lineAround(text string, at int) (start, end int) {
	at = min(at, len(text))
	start = strings.LastIndexByte(text[:at], '\n') + 1
	if length := strings.IndexAny(text[at:], "\r\n"); length >= 0 {
		return start, at + length
	}
	return start, len(text)
}

// pasteDamage names a character in a line that word processors and web pages put in.
func pasteDamage(line string) (offset int, cause string) {
	for i, r := range line {
		switch r {
		case '“', '”', '‘', '’':
			return i, fmt.Sprintf("the curly quote %c is no quote to the parser; use a straight one", r)
		case '\u00a0':
			return i, "a non-breaking space (U+00A0) stands where a plain space is needed"
		case '\ufeff':
			return i, "a byte order mark (U+FEFF) stands in the text; save the file as UTF-8 without one"
		case '\u200b':
			return i, "a zero-width space (U+200B) stands in the text"
		}
	}
	return 0, ""
}
