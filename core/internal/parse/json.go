package parse

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// JSON reads one JSON value. Repeated keys are kept.
func JSON(span source.Span) (*tree.Doc, error) {
	if err := countTokens(span, ",:[{"); err != nil {
		return nil, err
	}
	text := span.Text()
	var syntax *json.SyntaxError
	if errors.As(json.Unmarshal([]byte(text), new(json.RawMessage)), &syntax) {
		return nil, jsonError(span, syntax)
	}
	reader := jsonReader{span: span, text: text}
	root, err := reader.value(0)
	if err != nil {
		return nil, err
	}
	return &tree.Doc{Format: tree.JSON, Root: root, Span: span}, nil
}

// A jsonReader walks text that is known to be valid JSON.
type jsonReader struct {
	span source.Span
	text string
	at   int
}

func (r *jsonReader) peek() byte {
	r.at = SkipFiller(r.text, r.at, ",:")
	return r.text[r.at]
}

func (r *jsonReader) value(depth int) (*tree.Node, error) {
	first := r.peek()
	if depth > maxDepth {
		return nil, tooDeep(r.span, r.at)
	}
	start, node := r.at, &tree.Node{}
	switch first {
	case '{', '[':
		if err := r.collection(node, depth); err != nil {
			return nil, err
		}
	case '"':
		node.Kind, node.Scalar = tree.String, r.quoted()
	default:
		for r.at < len(r.text) && !strings.ContainsRune(",]} \t\r\n", rune(r.text[r.at])) {
			r.at++
		}
		node.Kind, node.Scalar = jsonLiteral(r.text[start:r.at])
	}
	node.Span = r.span.Slice(start, r.at)
	return node, nil
}

func (r *jsonReader) collection(node *tree.Node, depth int) error {
	node.Kind, node.Inline = tree.List, true
	if r.text[r.at] == '{' {
		node.Kind = tree.Map
	}
	for r.at++; r.peek() != '}' && r.peek() != ']'; {
		var entry tree.Entry
		if node.Kind == tree.Map {
			start := r.at
			entry.Key = r.quoted()
			entry.KeySpan = r.span.Slice(start, r.at)
		}
		var err error
		if entry.Value, err = r.value(depth + 1); err != nil {
			return err
		}
		if node.Kind == tree.Map {
			node.Entries = append(node.Entries, entry)
		} else {
			node.Items = append(node.Items, entry.Value)
		}
	}
	r.at++
	return nil
}

func (r *jsonReader) quoted() string {
	start := r.at
	r.at = doubleQuotedEnd(r.text, start)
	var text string
	_ = json.Unmarshal([]byte(r.text[start:r.at]), &text) // the whole text is valid
	return text
}

// doubleQuotedEnd returns the offset after the string that opens at start.
func doubleQuotedEnd(text string, start int) int {
	for at := start + 1; at < len(text); at++ {
		switch text[at] {
		case '\\':
			at++
		case '"':
			return at + 1
		}
	}
	return len(text)
}

func jsonLiteral(text string) (tree.Kind, any) {
	switch text {
	case "null":
		return tree.Null, nil
	case "true", "false":
		return tree.Bool, text == "true"
	}
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return tree.Int, whole
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		number = 1e308 // out of every field's range, and still printable as JSON
	}
	return tree.Float, number
}

func jsonError(span source.Span, syntax *json.SyntaxError) error {
	text, message := span.Text(), syntax.Error()
	at := max(int(syntax.Offset)-1, 0)
	before := strings.TrimRight(text[:at], " \t\r\n")
	switch {
	case strings.TrimSpace(text) == "":
		return fail(span, 0, "the file is empty, which is not valid JSON; the least is {}")
	case strings.Contains(message, "exceeded max depth"):
		return tooDeep(span, at)
	case strings.Contains(message, "unexpected end"):
		return fail(span, len(strings.TrimRight(text, " \t\r\n")), "the JSON ends early: a closing brace, bracket or quote is missing")
	}
	if offset, cause := pasteDamage(text[at:min(at+3, len(text))]); cause != "" {
		return fail(span, at+offset, cause)
	}
	switch c := text[at]; {
	case strings.Contains(message, "string literal") && (c == '\n' || c == '\r'):
		return fail(span, at, "a string is not closed on its line")
	case strings.Contains(message, "string escape"):
		return fail(span, at, `a backslash in a JSON string must be written \\`)
	case (c == '}' || c == ']') && strings.HasSuffix(before, ","):
		return fail(span, len(before)-1, trailingComma+string(c)+", which JSON does not allow")
	case c == '#' || c == '/':
		return fail(span, at, "JSON does not allow comments")
	case c == '\'':
		return fail(span, at, "JSON needs double quotes, not single ones")
	case strings.Contains(message, "after top-level value"):
		return fail(span, at, "more text follows the end of the JSON value")
	case c == '"' && (strings.Contains(message, "after object key:value") || strings.Contains(message, "after array")):
		return fail(span, len(before), missingComma)
	case strings.Contains(message, "beginning of object key"):
		return fail(span, at, "a JSON key must be in double quotes")
	}
	return fail(span, at, message)
}
