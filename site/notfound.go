package site

import (
	"bytes"
	"html/template"
	"io/fs"
	"strings"
)

// addNotFound writes 404.html. Hosts show it at any depth and the site may be under any path,
// so no address leads from it to the assets. It holds its own styles and script instead.
func (b *builder) addNotFound() error {
	style, err := b.inline("site/not-found/page.css")
	if err != nil {
		return err
	}
	script, err := b.inline("site/not-found/page.js")
	if err != nil {
		return err
	}
	var out bytes.Buffer
	err = b.templates.ExecuteTemplate(&out, "not-found", map[string]any{
		"Policy": b.policy, "Style": template.CSS(style), "Script": template.JS(script), "Landmark": b.appFolder + "favicon.svg",
	})
	b.Files["404.html"] = out.Bytes()
	return err
}

// inline reads a file to put inside a page, which the Content-Security-Policy must allow by its hash.
func (b *builder) inline(name string) ([]byte, error) {
	content, err := fs.ReadFile(b.sources, name)
	if err != nil {
		return nil, err
	}
	content = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")) // As browsers do before they hash it.
	if hash := integrityOf(content); !strings.Contains(b.policy, hash) {
		b.warn("%s has changed, so the Content-Security-Policy in netlify.toml needs its new hash, '%s'", name, hash)
	}
	return content, nil
}
