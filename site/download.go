package site

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

const (
	downloadFolder = "download/"
	checksumsName  = "SHA256SUMS"
)

// A download is one archive of the CLI.
type download struct {
	Name, Platform, Size, Checksum string
}

var platformNames = strings.NewReplacer("linux-", "Linux, ", "darwin-", "macOS, ", "windows-", "Windows, ", ".tar.gz", "", ".zip", "")

// readArchives returns the CLI's archives among those that a list of checksums names, and publishes them.
func (b *builder) readArchives() ([]download, error) {
	if b.archives == nil {
		return nil, nil
	}
	sums, err := fs.ReadFile(b.archives, checksumsName)
	if err != nil {
		return nil, fmt.Errorf("the archives: %w", err)
	}
	var downloads []download
	for line := range strings.Lines(string(sums)) {
		checksum, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		if strings.HasSuffix(name, "-site.tar.gz") {
			continue
		}
		content, err := fs.ReadFile(b.archives, name)
		if err != nil {
			return nil, fmt.Errorf("the archives: %w", err)
		}
		words := strings.Split(name, "-")
		if fmt.Sprintf("%x", sha256.Sum256(content)) != checksum || len(words) < 3 {
			return nil, fmt.Errorf("%s is not the archive that %s names", name, checksumsName)
		}
		platform := platformNames.Replace(strings.Join(words[len(words)-2:], "-"))
		downloads = append(downloads, download{name, platform, fmt.Sprintf("%.1f MB", float64(len(content))/1e6), checksum})
		b.onlineOnly[downloadFolder+name] = content
		b.onlineOnly[downloadFolder+checksumsName] = append(b.onlineOnly[downloadFolder+checksumsName], line...)
	}
	// By the names that people know, which puts Linux first.
	slices.SortFunc(downloads, func(x, y download) int {
		return strings.Compare(strings.ToLower(x.Platform), strings.ToLower(y.Platform))
	})
	return downloads, nil
}

func (b *builder) addDownloads() error {
	downloads, err := b.readArchives()
	if err != nil {
		return err
	}
	const title = "Get the kgen command"
	const description = "One program, with nothing else to install. It works offline, gives the same bytes as this page, and can also edit a node in place."
	b.addToIndex("manual", title, downloadFolder, "Download and install.", description)
	return b.addPage(page{Address: downloadFolder, Template: "download", Section: downloadSection, Title: title, Description: description, Data: downloads})
}
