package parse

import (
	"errors"
	"io"
	"slices"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// YAML reads a stream as the kubelet's decoder does: YAML 1.1, or JSON if the
// text starts with a brace. Empty documents are left out. With an error, which
// is the first one, it still returns the documents that are whole.
func YAML(span source.Span) ([]*tree.Doc, error) {
	// kubeadm takes JSON documents with "---" between them.
	if text := span.Text(); !strings.HasPrefix(strings.TrimSpace(text), "{") || strings.Contains(text, "\n---") {
		return yamlStream(span)
	}
	return All(tree.JSON, span)
}

// BlockContent returns the lines of a block scalar ("|"), to be parsed in place.
// It returns the zero Span for any other node.
func BlockContent(node *tree.Node) source.Span {
	if node == nil || node.Kind != tree.String || !strings.HasPrefix(node.Span.Text(), "|") {
		return source.Span{}
	}
	header, _, _ := strings.Cut(node.Span.Text(), "\n")
	return node.Span.File.Span(min(node.Span.Start+len(header)+1, node.Span.End), node.Span.End)
}

func yamlStream(span source.Span) ([]*tree.Doc, error) {
	if err := countTokens(span, ",:[{-?"); err != nil {
		return nil, err
	}
	var docs []*tree.Doc
	var first error
	var aliased weight
	for _, part := range splitDocuments(span) {
		root, err := yamlDocument(part, &aliased)
		switch {
		case IsLimit(err):
			return nil, err
		case err != nil && first == nil:
			first = err
		case err == nil && root != nil && root.Kind != tree.Null:
			docs = append(docs, &tree.Doc{Format: tree.YAML, Root: root, Span: part})
		}
	}
	return docs, first
}

// splitDocuments cuts a stream before each "---" that follows a document.
// Comments and directives above the first one stay with it.
func splitDocuments(span source.Span) []source.Span {
	var parts []source.Span
	start, at, begun := 0, 0, false
	for line := range strings.Lines(span.Text()) {
		marker := strings.HasPrefix(line, "---") && (len(line) == 3 || line[3] <= ' ')
		if marker && begun {
			parts, start = append(parts, span.Slice(start, at)), at
		}
		content := strings.TrimLeft(line, " \t\r\n\ufeff")
		begun = begun || content != "" && content[0] != '#' && content[0] != '%'
		at += len(line)
	}
	return append(parts, span.Slice(start, at))
}

// countOpenBrackets refuses nesting that the library would recurse into until a browser's stack ends.
// It does not know strings from structure, so its bound is far above maxDepth.
func countOpenBrackets(span source.Span) error {
	open := 0
	for i, char := range span.Text() {
		switch char {
		case '[', '{':
			if open++; open > 20*maxDepth {
				return tooDeep(span, i)
			}
		case ']', '}':
			open = max(open-1, 0)
		}
	}
	return nil
}

func yamlDocument(span source.Span, aliased *weight) (*tree.Node, error) {
	if err := countOpenBrackets(span); err != nil {
		return nil, err
	}
	text := newYAMLText(span)
	document, err := decodeYAML(text.padding + text.text)
	if err != nil {
		return nil, yamlError(text, err)
	}
	if document == nil {
		return nil, tabAmongComments(span, nil)
	}
	builder := yamlBuilder{yamlText: text, aliased: aliased, anchors: map[*yaml.Node]anchor{}}
	root, err := builder.node(document.Content[0], 0)
	if err != nil {
		return nil, err
	}
	return root, tabAmongComments(span, root)
}

// tabAmongComments finds a tab that leads a line below a comment. The library passes over
// it, but the kubelet's decoder does not, unless it is within a value.
func tabAmongComments(span source.Span, root *tree.Node) error {
	const mostSuspects = 100
	at, afterComment, suspects := 0, false, 0
	for line := range strings.Lines(span.Text()) {
		content := strings.TrimLeft(line, " \t")
		if tab := strings.IndexByte(line[:len(line)-len(content)], '\t'); tab >= 0 && afterComment && suspects < mostSuspects {
			if suspects++; !isWithinValue(root, span.Start+at+tab) {
				return fail(span, at+tab, tabIndent)
			}
		}
		afterComment = strings.HasPrefix(content, "#") || afterComment && strings.TrimSpace(content) == ""
		at += len(line)
	}
	return nil
}

// isWithinValue reports whether an offset is inside a scalar, or inside brackets or braces.
func isWithinValue(node *tree.Node, offset int) bool {
	if node == nil || offset < node.Span.Start {
		return false
	}
	if node.Kind == tree.String || node.Inline || node.Alias {
		return offset < node.Span.End
	}
	return slices.ContainsFunc(node.Items, func(item *tree.Node) bool { return isWithinValue(item, offset) }) ||
		slices.ContainsFunc(node.Entries, func(entry tree.Entry) bool { return !entry.Merged && isWithinValue(entry.Value, offset) })
}

var errTrailing = errors.New("text after the document")

// decodeYAML returns the document node, or nil if the text holds none.
func decodeYAML(text string) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var document yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF) {
		return nil, errTrailing
	}
	return &document, nil
}

// yamlError puts the library's error at the line that causes it, in plain words.
func yamlError(text *yamlText, err error) error {
	message, line := strings.TrimPrefix(err.Error(), "yaml: "), 1
	if where, rest, ok := strings.Cut(message, ": "); ok && strings.HasPrefix(where, "line ") {
		line, _ = strconv.Atoi(where[len("line "):])
		message = rest
	}
	if strings.Contains(message, "exceeded max depth") {
		return tooDeep(text.span, 0)
	}
	for at, r := range text.text {
		if r == '\ufffd' && !strings.HasPrefix(text.text[at:], "\ufffd") {
			return fail(text.span, at, "this line is not UTF-8, but perhaps Windows-1252 or Latin-1; save the file as UTF-8")
		}
	}
	start, end := lineAround(text.text, text.offset(firstBadLine(text, err, line), 1))
	written := text.text[start:end]
	content := strings.TrimLeft(written, " \t")
	indent := written[:len(written)-len(content)]
	if tab := strings.IndexByte(indent, '\t'); tab >= 0 {
		return fail(text.span, start+tab, tabIndent)
	}
	if offset, cause := pasteDamage(written); cause != "" {
		return fail(text.span, start+offset, cause)
	}
	return fail(text.span, start+len(indent), plainCause(message, content))
}

// firstBadLine finds the shortest run of lines that gives the same error, since
// the library often names the line where the enclosing map began.
func firstBadLine(text *yamlText, err error, named int) int {
	const mostBytes = 256 << 10
	if len(text.text) > mostBytes {
		return named
	}
	return 1 + sort.Search(len(text.lines)-1, func(i int) bool {
		_, again := decodeYAML(text.padding + text.text[:text.lines[i+1]])
		return again != nil && again.Error() == err.Error()
	})
}

func plainCause(message, line string) string {
	has := func(part string) bool { return strings.Contains(message, part) }
	switch {
	case message == errTrailing.Error():
		return "this line is outside the document above it, so it would never be read; check the indentation"
	case has("mapping values are not allowed"):
		return `a key stands where a value is expected: check this line's indentation and the colon above it, or quote a value that holds ": "`
	case has("could not find expected ':'"):
		return `a key needs a colon and a space after it, as in "key: value"`
	case has("did not find expected key"), has("did not find expected '-' indicator"), has("sequence entries are not allowed"):
		return "this line does not line up with the keys or list items above it, or has text after a closing quote"
	case has("unexpected end of stream"), has("unexpected document indicator"):
		return "a quote is opened and never closed"
	case has("did not find expected ',' or"):
		return "a comma, or a closing bracket or brace, is missing"
	case has("cannot start any token") && strings.Contains(line, "\t"):
		return "a tab stands where YAML allows only spaces"
	case has("cannot start any token"):
		return "a value that starts with @, ` or % needs quotes"
	case has("unknown escape"):
		return `a backslash within double quotes must be written \\`
	case has("unknown anchor"):
		return message + "; a value that starts with * needs quotes"
	}
	return message
}
