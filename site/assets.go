package site

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// addHashed publishes files in a folder named for their content, and returns the folder.
// Scripts can so import each other by their plain names, and still be cached for ever.
func (b *builder) addHashed(kind string, files map[string][]byte) string {
	folder := fmt.Sprintf("assets/%s-%s/", kind, fingerprint(files))
	for name, content := range files {
		b.Files[folder+name] = content
	}
	return folder
}

// addJSON publishes a value as a hashed file, and returns its path.
func (b *builder) addJSON(kind string, value any) (string, error) {
	var content strings.Builder
	encoder := json.NewEncoder(&content)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return "", err
	}
	name := kind + ".json"
	return b.addHashed(kind, map[string][]byte{name: []byte(content.String())}) + name, nil
}

func fingerprint(files map[string][]byte) string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(hash, "%s %x\n", name, sha256.Sum256(files[name]))
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:6])
}

// integrityOf returns a hash in the form that browsers check.
func integrityOf(content []byte) string {
	sum := sha256.Sum256(content)
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

// addAppAssets publishes the scripts as they are, the style sheets joined into one, and the icon.
func (b *builder) addAppAssets() error {
	files := map[string][]byte{}
	err := fs.WalkDir(b.sources, "site/js", func(name string, _ fs.DirEntry, err error) error {
		if err == nil && path.Ext(name) == ".js" && name != serviceWorkerSource {
			files[strings.TrimPrefix(name, "site/js/")], err = fs.ReadFile(b.sources, name)
		}
		return err
	})
	if err != nil {
		return err
	}
	sheets, _ := fs.Glob(b.sources, "site/css/*.css") // The pattern is well formed.
	for _, name := range sheets {
		sheet, err := fs.ReadFile(b.sources, name)
		if err != nil {
			return err
		}
		files["site.css"] = append(files["site.css"], sheet...)
	}
	files["site.css"] = append(files["site.css"], hopStyles()...)
	if files["favicon.svg"], err = fs.ReadFile(b.sources, "site/favicon.svg"); err != nil {
		return err
	}
	b.appFolder = b.addHashed("app", files)
	return nil
}

var importLine = regexp.MustCompile(`(?m)^import [^"]*"(.+)";`)

// importsOf lists all that some scripts import, so that a page can fetch it in one round.
func (b *builder) importsOf(scripts []string) []string {
	all := slices.Clone(scripts)
	for i := 0; i < len(all); i++ {
		for _, match := range importLine.FindAllSubmatch(b.Files[b.appFolder+all[i]], -1) {
			if imported := path.Join(path.Dir(all[i]), string(match[1])); !slices.Contains(all, imported) {
				all = append(all, imported)
			}
		}
	}
	return all[len(scripts):]
}
