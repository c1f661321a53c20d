package parse

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// TOML reads a TOML document. Dates and times are read as strings.
func TOML(span source.Span) (*tree.Doc, error) {
	if err := countTokens(span, ",=[{."); err != nil {
		return nil, err
	}
	root := &tree.Node{Kind: tree.Map, Span: span.Slice(0, 0)}
	r := tomlReader{
		span: span, text: span.Text(), table: root,
		doc:      &tree.Doc{Format: tree.TOML, Root: root, Span: span},
		children: map[tomlKey]*tree.Node{}, madeBy: map[*tree.Node]maker{},
	}
	r.parser.Reset([]byte(r.text))
	for r.parser.NextExpression() {
		if err := r.statement(r.parser.Expression()); err != nil {
			return nil, err
		}
	}
	if err := r.parser.Error(); err != nil {
		return nil, r.syntaxError(err)
	}
	return r.doc, nil
}

// A maker is the way that a table came to be, which decides who may add to it.
type maker int

const (
	byValue maker = iota
	byHeader
	byLongerHeader
	byDottedKey
	byArrayHeader
)

type tomlKey struct {
	table *tree.Node
	key   string
}

type tomlReader struct {
	parser   unstable.Parser
	span     source.Span
	text     string
	doc      *tree.Doc
	children map[tomlKey]*tree.Node
	madeBy   map[*tree.Node]maker
	// table is the one that the last header opened, at path.
	table *tree.Node
	path  []string
}

func (r *tomlReader) statement(expression *unstable.Node) error {
	keys := r.keys(expression)
	statement := tree.Statement{}
	for _, key := range keys {
		statement.Keys = append(statement.Keys, key.KeySpan)
	}
	if expression.Kind == unstable.KeyValue {
		value, err := r.assign(r.table, expression, len(r.path))
		if err != nil {
			return err
		}
		statement.Path, statement.Value = slices.Clone(r.path), value
		for _, key := range keys {
			statement.Path = append(statement.Path, key.Key)
		}
		statement.Span = r.span.File.Span(keys[0].KeySpan.Start, value.Span.End)
	} else {
		statement.Span = r.headerSpan(keys, expression.Kind == unstable.ArrayTable)
		if err := r.open(keys, statement.Span, expression.Kind == unstable.ArrayTable); err != nil {
			return err
		}
		statement.Path = r.path
	}
	r.doc.Statements = append(r.doc.Statements, statement)
	return nil
}

// keys returns the parts of a dotted key, as entries without values.
func (r *tomlReader) keys(expression *unstable.Node) []tree.Entry {
	var keys []tree.Entry
	for parts := expression.Key(); parts.Next(); {
		part := parts.Node()
		span := r.span.Slice(int(part.Raw.Offset), int(part.Raw.Offset+part.Raw.Length))
		keys = append(keys, tree.Entry{Key: string(part.Data), KeySpan: span})
	}
	return keys
}

func (r *tomlReader) headerSpan(keys []tree.Entry, array bool) source.Span {
	start := strings.LastIndexByte(r.text[:keys[0].KeySpan.Start-r.span.Start], '[')
	end := SkipFiller(r.text, keys[len(keys)-1].KeySpan.End-r.span.Start, "") + 1
	if array {
		return r.span.Slice(start-1, end+1)
	}
	return r.span.Slice(start, end)
}

func (r *tomlReader) add(table *tree.Node, key tree.Entry, value *tree.Node, how maker) *tree.Node {
	key.Value = value
	table.Entries = append(table.Entries, key)
	r.children[tomlKey{table, key.Key}], r.madeBy[value] = value, how
	return value
}

// open makes the table that a header names the current one.
func (r *tomlReader) open(keys []tree.Entry, header source.Span, array bool) error {
	if len(keys) > maxDepth {
		return tooDeep(header, 0)
	}
	r.table, r.path = r.doc.Root, nil
	for i, key := range keys {
		last, next := i == len(keys)-1, r.children[tomlKey{r.table, key.Key}]
		switch {
		case next == nil && last && array:
			next = r.add(r.table, key, &tree.Node{Kind: tree.List, Span: header}, byArrayHeader)
		case next == nil:
			next = r.add(r.table, key, &tree.Node{Kind: tree.Map, Span: header}, byLongerHeader)
		}
		how := r.madeBy[next]
		switch {
		case how == byValue, last && array && how != byArrayHeader, last && !array && how != byLongerHeader:
			return repeated(header, "the table "+header.Text(), next)
		case last && array:
			next.Items = append(next.Items, &tree.Node{Kind: tree.Map, Span: header})
		case last:
			r.madeBy[next], next.Span = byHeader, header
		}
		r.table, r.path = next, append(r.path, key.Key)
		if how == byArrayHeader {
			r.table, r.path = next.Items[len(next.Items)-1], append(r.path, strconv.Itoa(len(next.Items)-1))
		}
	}
	return nil
}

func repeated(at source.Span, what string, first *tree.Node) error {
	return fail(at, 0, fmt.Sprintf("%s is already defined on line %d, and TOML allows it once", what, first.Span.Line()))
}

func (r *tomlReader) assign(table *tree.Node, expression *unstable.Node, depth int) (*tree.Node, error) {
	keys := r.keys(expression)
	last := keys[len(keys)-1]
	for i, key := range keys {
		next := r.children[tomlKey{table, key.Key}]
		switch {
		case next != nil && (i == len(keys)-1 || r.madeBy[next] != byDottedKey):
			return nil, repeated(key.KeySpan, "the key "+key.KeySpan.Text(), next)
		case next != nil:
			table = next
		case i < len(keys)-1:
			table = r.add(table, key, &tree.Node{Kind: tree.Map, Span: key.KeySpan}, byDottedKey)
		}
	}
	start := SkipFiller(r.text, last.KeySpan.End-r.span.Start, "=")
	value, err := r.value(expression.Value(), start, depth+len(keys))
	if err != nil {
		return nil, err
	}
	return r.add(table, last, value, byValue), nil
}

func (r *tomlReader) value(from *unstable.Node, start, depth int) (*tree.Node, error) {
	if depth > maxDepth {
		return nil, tooDeep(r.span, start)
	}
	if from.Kind == unstable.Array || from.Kind == unstable.InlineTable {
		return r.collection(from, start, depth)
	}
	text := string(from.Data)
	node := &tree.Node{Kind: tree.String, Scalar: text, Span: r.span.Slice(start, start+len(text))}
	var err error
	switch from.Kind {
	case unstable.String:
		node.Span = r.span.Slice(start, start+int(from.Raw.Length))
	case unstable.Bool:
		node.Kind, node.Scalar = tree.Bool, text == "true"
	case unstable.Integer:
		node.Kind = tree.Int
		node.Scalar, err = strconv.ParseInt(text, 0, 64)
	case unstable.Float:
		node.Kind, node.Scalar = tree.Float, math.NaN()
		if !strings.HasSuffix(text, "nan") {
			node.Scalar, err = strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
		}
	}
	if err != nil {
		return nil, fail(node.Span, 0, text+" is not a number that TOML can hold")
	}
	return node, nil
}

func (r *tomlReader) collection(from *unstable.Node, start, depth int) (*tree.Node, error) {
	node, end := &tree.Node{Kind: tree.Map, Inline: true}, start+1
	if from.Kind == unstable.Array {
		node.Kind = tree.List
	}
	for children := from.Children(); children.Next(); {
		var child *tree.Node
		var err error
		if node.Kind == tree.List {
			child, err = r.value(children.Node(), SkipFiller(r.text, end, ","), depth+1)
			node.Items = append(node.Items, child)
		} else {
			child, err = r.assign(node, children.Node(), depth)
		}
		if err != nil {
			return nil, err
		}
		end = child.Span.End - r.span.Start
	}
	node.Span = r.span.Slice(start, SkipFiller(r.text, end, ",")+1)
	return node, nil
}

func (r *tomlReader) syntaxError(err error) error {
	var syntax *unstable.ParserError
	if !errors.As(err, &syntax) {
		return fail(r.span, 0, err.Error())
	}
	// The highlight is a slice of the parser's data, so their capacities give its offset.
	at := min(max(cap(r.parser.Data())-cap(syntax.Highlight), 0), len(r.text))
	if strings.Contains(syntax.Message, "nest") {
		return tooDeep(r.span, at)
	}
	start, end := lineAround(r.text, at)
	line := r.text[start:end]
	if offset, cause := pasteDamage(line); cause != "" {
		return fail(r.span, start+offset, cause)
	}
	key, value, assigns := strings.Cut(line, "=")
	value = strings.TrimSpace(value)
	switch lower := strings.ToLower(value); {
	case !assigns && strings.Contains(key, ": "):
		return fail(r.span, at, "TOML separates a key from its value with =, not with a colon")
	case lower != value && (lower == "true" || lower == "false"):
		return fail(r.span, at, "TOML writes "+lower+" in lower case")
	case assigns && value != "" && (value[0] == '/' || lower[0] >= 'a' && lower[0] <= 'z') && !strings.ContainsAny(value, `"'= `):
		return fail(r.span, at, "a TOML string needs quotes")
	}
	return fail(r.span, at, syntax.Message)
}
