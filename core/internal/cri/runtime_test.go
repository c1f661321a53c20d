package cri

import (
	"testing"

	"github.com/kgen-project/kgen/core/internal/parse"
	"github.com/kgen-project/kgen/core/internal/source"
)

func TestTableNameReadsBack(t *testing.T) {
	for _, key := range []string{"runc", "docker.io", "localhost:5000", "*", "kata+qemu", "é", `a"b`, `a\b`, ""} {
		header := TableName("runtimes", key)
		doc, err := parse.TOML((&source.File{Text: header}).All())
		if err != nil || doc.Root.Get("runtimes", key) == nil {
			t.Errorf("%q is written as %s: %v", key, header, err)
		}
	}
}
