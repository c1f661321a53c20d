package boot

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/catalog"
)

// The page and `kgen versions` both print core.Versions, which may claim no more than the table.
func TestVersionsAgreeWithTheDocs(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/verification.md")
	if err != nil {
		t.Fatal(err)
	}
	level := map[string]string{}
	rows := regexp.MustCompile(`(?m)^\| (1\.\d+)(?:(?:,| to) (1\.\d+))? \| (Booted|Accepted|Read)`)
	for _, row := range rows.FindAllStringSubmatch(string(page), -1) {
		first, _ := catalog.ParseRelease(row[1])
		last, _ := catalog.ParseRelease(row[2])
		for _, release := range catalog.Between(first, max(first, last)) {
			level[release.String()] = row[3]
		}
	}
	for _, version := range core.Versions() {
		documented, listed := level[version.Release]
		if !listed || strings.HasPrefix(version.Evidence, "not run") != (documented == "Read") {
			t.Errorf("%s is %q, but the table says %q", version.Release, version.Evidence, documented)
		}
	}
}
