package site

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"
)

const serviceWorkerSource = "site/js/workers/offline.js"

// addOfflineSupport packs every file without a hashed address into one that has,
// and writes the service worker that saves the pack and the other assets.
func (b *builder) addOfflineSupport() error {
	pages := map[string]string{}
	for name, content := range b.Files {
		if !strings.HasPrefix(name, "assets/") {
			pages[name] = string(content)
		}
	}
	pack, err := b.addJSON("pages", pages)
	if err != nil {
		return err
	}
	integrity := map[string]string{}
	for name, content := range b.Files {
		if strings.HasPrefix(name, "assets/") {
			integrity[name] = integrityOf(content)
		}
	}
	deploy, err := json.Marshal(map[string]any{"id": fingerprint(b.Files), "pack": pack, "files": integrity})
	if err != nil {
		return err
	}
	source, err := fs.ReadFile(b.sources, serviceWorkerSource)
	if err != nil {
		return err
	}
	b.Files["sw.js"] = fmt.Appendf(nil, "const DEPLOY = %s;\n\n%s", deploy, source)
	return nil
}
