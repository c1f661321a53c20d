package site

import (
	"fmt"
	"html"
	"html/template"
	"strings"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// markdown is a parsed document, which may be changed before it is rendered.
type markdown struct {
	source []byte
	root   ast.Node
}

var converter = goldmark.New(
	// The Content-Security-Policy forbids the style attribute that aligns cells by default.
	goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
	goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(scrollers{}, 1))),
)

func parseMarkdown(source []byte) markdown {
	return markdown{source, converter.Parser().Parse(text.NewReader(source))}
}

func (m markdown) html() (template.HTML, error) {
	var out strings.Builder
	err := converter.Renderer().Render(&out, m.source, m.root)
	return template.HTML(out.String()), err
}

// nodesOf returns the nodes of one type under a root, in the order of the text.
func nodesOf[Node ast.Node](root ast.Node) []Node {
	var found []Node
	if node, ok := root.(Node); ok {
		found = append(found, node)
	}
	for child := root.FirstChild(); child != nil; child = child.NextSibling() {
		found = append(found, nodesOf[Node](child)...)
	}
	return found
}

// plainText returns a node's words, without markup.
func (m markdown) plainText(node ast.Node) string {
	var out strings.Builder
	var write func(ast.Node)
	write = func(node ast.Node) {
		switch node := node.(type) {
		case *ast.Text:
			out.Write(node.Value(m.source))
			if node.SoftLineBreak() {
				out.WriteByte(' ')
			}
		case *ast.FencedCodeBlock:
			out.Write(node.Lines().Value(m.source))
		}
		for child := node.FirstChild(); child != nil; child = child.NextSibling() {
			write(child)
		}
		if node.Type() == ast.TypeBlock {
			out.WriteByte(' ')
		}
	}
	write(node)
	return strings.Join(strings.Fields(out.String()), " ")
}

// nameHeadings gives each heading the anchor that GitHub would, so that links between docs work in both places.
func (m markdown) nameHeadings() {
	// The page's frame has an element of this name.
	uses := map[string]int{"content": 1}
	for _, heading := range nodesOf[*ast.Heading](m.root) {
		base := slug(m.plainText(heading))
		id := base
		if uses[base] > 0 {
			id = fmt.Sprintf("%s-%d", base, uses[base])
		}
		uses[base]++
		heading.SetAttributeString("id", id)
	}
}

// labelCells gives each cell its column's heading, for screens too narrow to show a table as one.
func (m markdown) labelCells() {
	for _, table := range nodesOf[*tables.Table](m.root) {
		headings := nodesOf[*tables.TableCell](table.FirstChild())
		for _, row := range nodesOf[*tables.TableRow](table) {
			for column, cell := range nodesOf[*tables.TableCell](row) {
				cell.SetAttributeString("data-heading", m.plainText(headings[column]))
			}
		}
	}
}

func anchorOf(heading *ast.Heading) string {
	id, _ := heading.AttributeString("id")
	return fmt.Sprint("#", id)
}

func slug(title string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}, title)
}

// scrollers renders the blocks that can be wider than the page, so that the keyboard can scroll them.
type scrollers struct{}

func (scrollers) RegisterFuncs(registry renderer.NodeRendererFuncRegisterer) {
	registry.Register(ast.KindFencedCodeBlock, renderCode)
	registry.Register(ast.KindCodeBlock, renderCode)
	registry.Register(tables.KindTable, renderTable)
}

func renderCode(out util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	var language []byte
	if fenced, ok := node.(*ast.FencedCodeBlock); ok {
		language = fenced.Language(source)
	}
	_, err := fmt.Fprintf(out, `<div class="snippet"><pre tabindex="0"><code data-language="%s">%s</code></pre></div>`+"\n",
		html.EscapeString(string(language)), html.EscapeString(string(node.Lines().Value(source))))
	return ast.WalkSkipChildren, err
}

func renderTable(out util.BufWriter, _ []byte, _ ast.Node, entering bool) (ast.WalkStatus, error) {
	tags := "</table></div>\n"
	if entering {
		tags = `<div class="table-scroll" tabindex="0"><table>`
	}
	_, err := out.WriteString(tags)
	return ast.WalkContinue, err
}
