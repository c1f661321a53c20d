package edit

import (
	"errors"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// The functions here lay out changes to TOML's headers and assignments.

// tableOf returns the path of the header that a statement is or stands under.
func tableOf(statement tree.Statement) []string {
	if statement.Value == nil {
		return statement.Path
	}
	return statement.Path[:len(statement.Path)-len(statement.Keys)]
}

// dotted writes a path as a key, in the kind of quotes that the file uses.
func (d *document) dotted(path []string) string {
	model := ""
	for _, statement := range d.Statements {
		if at := slices.IndexFunc(statement.Keys, func(key source.Span) bool { return strings.ContainsAny(key.Text(), `"'`) }); at >= 0 {
			model = statement.Keys[at].Text()
			break
		}
	}
	keys := make([]string, len(path))
	for i, key := range path {
		if keys[i] = keyText(key, tree.TOML); keys[i] != key {
			keys[i] = requote(model, key, keys[i])
		}
	}
	return strings.Join(keys, ".")
}

// keysFor returns every place where a path's last key is written.
func (d *document) keysFor(path []string) []source.Span {
	var spans []source.Span
	for _, statement := range d.Statements {
		if !hasPrefix(statement.Path, path) {
			continue
		}
		at := d.keyCount(path) - 1
		if statement.Value != nil {
			at = len(path) - 1 - len(tableOf(statement))
		}
		if at >= 0 {
			spans = append(spans, statement.Keys[at])
		}
	}
	return spans
}

// keyCount returns how many keys of a header a path takes: its indexes are not written.
func (d *document) keyCount(path []string) int {
	count := 0
	for i := range path {
		if d.Root.Get(path[:i]...).Kind == tree.Map {
			count++
		}
	}
	return count
}

func (d *document) removeStatements(path []string) []splice {
	var splices []splice
	for _, statement := range d.Statements {
		if !hasPrefix(statement.Path, path) {
			continue
		}
		s := d.removeLines(statement.Span.Start, statement.Span.End)
		if statement.Value == nil && s.text == "" && s.start > d.Span.Start && isBlank(string(d.text[d.text.start(s.start-1):s.start])) {
			s.start = d.text.start(s.start - 1) // The blank line that set the table apart.
		}
		splices = append(splices, s)
	}
	return splices
}

func (d *document) replaceTable(path []string, value *tree.Node) error {
	if len(path) == 0 {
		return errors.New("a TOML file cannot be replaced as a whole")
	}
	if err := d.deleteExactly(path); err != nil {
		return err
	}
	return d.set(path, value)
}

// addToTable sets a key that does not exist yet. A map becomes a table.
func (d *document) addToTable(path []string, value *tree.Node) error {
	if len(value.Entries) == 0 {
		return d.change(setting(path, value.Value()), d.placeKey(path, nil, " = "+inlineText(value, tree.TOML)))
	}
	for _, entry := range value.Entries {
		if err := d.set(append(slices.Clone(path), entry.Key), entry.Value); err != nil {
			return err
		}
	}
	return nil
}

// placeKey returns the splice that writes a new key, with comments above it and the rest of its line after it.
func (d *document) placeKey(path, comments []string, rest string) splice {
	table := path[:len(path)-1]
	for _, statement := range slices.Backward(d.Statements) {
		if slices.Equal(path, []string{"version"}) {
			break // It says how to read the rest, so it goes first.
		}
		under := tableOf(statement)
		// A table that dotted keys made can only be added to in the same way.
		byDots := statement.Value != nil && len(under) < len(table) && hasPrefix(statement.Path, table)
		if !byDots && !slices.Equal(under, table) {
			continue
		}
		indent := d.text.indent(statement.Span.Start)
		if statement.Value == nil {
			indent += d.keyStep()
		}
		return d.text.below(statement.Span.End, indent, append(comments, d.dotted(path[len(under):])+rest))
	}
	texts := append(comments, d.dotted(path[len(table):])+rest)
	if len(table) > 0 {
		return d.placeTable(table, append([]string{"[" + d.dotted(table) + "]"}, indented(d.keyStep(), texts)...))
	}
	if len(d.Statements) == 0 {
		return d.atEnd(texts)
	}
	return d.text.above(max(d.text.commentsAbove(d.Statements[0].Span.Start), d.Span.Start), "", append(texts, ""))
}

func (d *document) atEnd(texts []string) splice {
	return d.text.below(d.Span.Start+len(strings.TrimRight(d.Span.Text(), "\r\n")), "", texts)
}

// placeTable puts a new table before its subtables, or else after its nearest relatives.
func (d *document) placeTable(table, texts []string) splice {
	var after *tree.Statement
	shared, indent := 0, ""
	for i, statement := range d.Statements {
		under, common := tableOf(statement), 0
		for common < len(under) && common < len(table) && under[common] == table[common] {
			common++
		}
		if statement.Value == nil && common >= max(shared, 1) {
			indent = d.headerIndent(statement, len(table))
		}
		if common == len(table) {
			return d.text.above(d.text.commentsAbove(statement.Span.Start), indent, append(texts, ""))
		}
		if common >= shared {
			after, shared = &d.Statements[i], common
		}
	}
	if after == nil {
		return d.atEnd(texts)
	}
	return d.text.below(after.Span.End, indent, append([]string{""}, texts...))
}

// headerIndent returns the indentation for a header of some depth, going by a related one.
func (d *document) headerIndent(related tree.Statement, depth int) string {
	indent := d.text.indent(related.Span.Start)
	if levels := len(related.Path) - 1; levels > 0 && indent == strings.Repeat(d.keyStep(), levels) {
		return strings.Repeat(d.keyStep(), depth-1)
	}
	return indent
}

// keyStep returns how far the file indents a key from its header.
func (d *document) keyStep() string {
	for i := 1; i < len(d.Statements); i++ {
		if header, key := d.Statements[i-1], d.Statements[i]; header.Value == nil && key.Value != nil {
			return strings.TrimPrefix(d.text.indent(key.Span.Start), d.text.indent(header.Span.Start))
		}
	}
	return "  "
}

// moveInTOML moves an assignment as the line that it is, and a table by writing its headers anew.
func (d *document) moveInTOML(from, to []string) error {
	value := d.Root.Get(from...)
	var headers []splice
	for _, statement := range d.Statements {
		switch {
		case statement.Value == value:
			if d.moveAssignment(statement, to) == nil {
				return d.delete(from)
			}
		case statement.Value == nil && hasPrefix(statement.Path, from):
			last := statement.Keys[d.keyCount(from)-1]
			headers = append(headers, splice{statement.Keys[0].Start, last.End, d.dotted(to)})
		}
	}
	if d.change(moving(from, to, value.Value()), headers...) == nil {
		if parent := from[:len(from)-1]; !hasChildren(d.Root.Get(parent...)) {
			return d.delete(parent)
		}
		return nil
	}
	if err := d.set(to, value); err != nil {
		return err
	}
	return d.delete(from)
}

// moveAssignment copies an assignment to another path, and takes its comments there.
func (d *document) moveAssignment(statement tree.Statement, to []string) error {
	start, keyEnd := statement.Span.Start, statement.Keys[len(statement.Keys)-1].End
	above, end := max(d.text.commentsAbove(start), d.Span.Start), d.text.end(statement.Span.End)
	comments := dedent(string(d.text[above:d.text.start(start)]), d.text.indent(start))
	want := func(root any) any { return with(with(root, to, statement.Value.Value()), statement.Path, int64(0)) }
	return d.change(want, splice{above, d.text.start(start), ""}, splice{keyEnd, end, " = 0"},
		d.placeKey(to, comments, string(d.text[keyEnd:end])))
}
