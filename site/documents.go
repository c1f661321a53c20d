package site

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
)

// A document is a Markdown file of the checkout that becomes a page.
type document struct {
	link
	markdown
	file    string
	section string
}

const readme = "README.md"

// loadDocuments reads the README, the manual and the explainers.
func (b *builder) loadDocuments() error {
	shelves := []struct{ pattern, address, section string }{
		{readme, "manual/", manualSection},
		{"docs/*.md", "manual/", manualSection},
		{"docs/explainers/*.md", "reference/explainers/", referenceSection},
	}
	for _, shelf := range shelves {
		files, _ := fs.Glob(b.sources, shelf.pattern) // The patterns are well formed.
		for _, file := range files {
			source, err := fs.ReadFile(b.sources, file)
			if err != nil {
				return err
			}
			doc := &document{markdown: parseMarkdown(source), file: file, section: shelf.section}
			doc.Address = shelf.address
			if file != readme {
				doc.Address += strings.TrimSuffix(path.Base(file), ".md") + "/"
			}
			doc.describe()
			b.documents = append(b.documents, doc)
		}
	}
	if len(b.documents) == 0 || b.documents[0].file != readme {
		return fmt.Errorf("%s is missing, and the manual starts with it", readme)
	}
	b.orderDocuments()
	return nil
}

// describe takes the title from the first heading, and the summary from the first sentence.
func (d *document) describe() {
	d.nameHeadings()
	d.Title = path.Base(d.file)
	if headings := nodesOf[*ast.Heading](d.root); len(headings) > 0 {
		d.Title = d.plainText(headings[0])
	}
	if d.file == readme {
		d.Title = "Overview"
	}
	if paragraphs := nodesOf[*ast.Paragraph](d.root); len(paragraphs) > 0 {
		d.Summary = firstSentence(d.plainText(paragraphs[0]))
	}
}

func firstSentence(text string) string {
	if sentence, _, found := strings.Cut(text, ". "); found {
		return sentence + "."
	}
	return text
}

// orderDocuments follows the README's table of pages. Pages that it lacks come last.
func (b *builder) orderDocuments() {
	overview := string(b.documents[0].source)
	// As an unsigned number, the -1 of a missing page is the largest.
	slices.SortStableFunc(b.documents[1:], func(x, y *document) int {
		return cmp.Compare(uint(strings.LastIndex(overview, x.file)), uint(strings.LastIndex(overview, y.file)))
	})
}

func (b *builder) documentLinks(section string) []link {
	var links []link
	for _, doc := range b.documents {
		if doc.section == section {
			links = append(links, doc.link)
		}
	}
	return links
}

func (b *builder) addDocuments() error {
	menus := map[string][]linkGroup{
		manualSection:    {{"Manual", b.documentLinks(manualSection)}},
		referenceSection: b.referenceMenu(),
	}
	for _, doc := range b.documents {
		b.indexDocument(doc)
		b.redirectLinks(doc)
		b.publishImages(doc)
		doc.labelCells()
		body, err := doc.html()
		if err != nil {
			return fmt.Errorf("%s: %w", doc.file, err)
		}
		p := page{
			Address: doc.Address, Title: doc.Title, Description: doc.Summary, Section: doc.section,
			Template: "document", Data: body, Menu: menus[doc.section],
		}
		for _, heading := range nodesOf[*ast.Heading](doc.root) {
			if heading.Level == 2 {
				p.Outline = append(p.Outline, link{Title: doc.plainText(heading), Address: anchorOf(heading)})
			}
		}
		if err := b.addPage(p); err != nil {
			return err
		}
	}
	return nil
}

// localFile returns the file of the checkout that a link names, if it names one.
func (d *document) localFile(destination []byte) (file, fragment string, ok bool) {
	target, err := url.Parse(string(destination))
	if err != nil || target.Scheme != "" || target.Path == "" {
		return "", "", false
	}
	if target.Fragment != "" {
		fragment = "#" + target.Fragment
	}
	return path.Join(path.Dir(d.file), target.Path), fragment, true
}

// redirectLinks points links between docs at their pages. A link to source code,
// which the site does not hold, becomes its text.
func (b *builder) redirectLinks(doc *document) {
	for _, node := range nodesOf[*ast.Link](doc.root) {
		file, fragment, ok := doc.localFile(node.Destination)
		if !ok {
			continue
		}
		if address, found := b.addressOf(file); found {
			node.Destination = []byte(rootOf(doc.Address) + address + fragment)
			continue
		}
		if _, err := fs.Stat(b.sources, file); errors.Is(err, fs.ErrNotExist) {
			b.warn("%s links to %s, which does not exist", doc.file, file)
		}
		unwrap(node)
	}
}

func (b *builder) addressOf(file string) (string, bool) {
	for _, doc := range b.documents {
		if doc.file == file {
			return doc.Address, true
		}
	}
	address, found := map[string]string{"docs": "manual/", "docs/explainers": "reference/#explainers"}[file]
	return address, found
}

// publishImages copies a document's pictures. One from another host becomes its description.
func (b *builder) publishImages(doc *document) {
	for _, node := range nodesOf[*ast.Image](doc.root) {
		file, _, _ := doc.localFile(node.Destination)
		content, err := fs.ReadFile(b.sources, file)
		if err != nil {
			b.warn("%s shows %s, which is not in the checkout", doc.file, node.Destination)
			unwrap(node)
			continue
		}
		name := path.Base(file)
		node.Destination = []byte(rootOf(doc.Address) + b.addHashed("image", map[string][]byte{name: content}) + name)
	}
}

// unwrap replaces a node with its children.
func unwrap(node ast.Node) {
	parent := node.Parent()
	for node.HasChildren() {
		parent.InsertBefore(parent, node, node.FirstChild())
	}
	parent.RemoveChild(parent, node)
}
