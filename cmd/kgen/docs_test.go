//go:build unix

package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Status 1 is a finding, which an example may well show.
const refuseWrongUsage = `set -e
kgen() { command kgen "$@" || [ $? = 1 ] || { echo "failed: kgen $*" >>"$FAILURES"; }; }
`

func TestCommandsInTheDocsRun(t *testing.T) {
	repository, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	pages := []string{"README.md"}
	for _, pattern := range []string{"docs/*.md", "docs/*/*.md"} {
		found, _ := fs.Glob(os.DirFS(repository), pattern)
		pages = append(pages, found...)
	}
	blocks := 0
	for _, page := range pages {
		text, err := os.ReadFile(filepath.Join(repository, page))
		if err != nil {
			t.Fatal(err)
		}
		// A page's blocks share a folder, as they would for someone who follows it.
		folder := t.TempDir()
		if err := os.Symlink(filepath.Join(repository, "testdata"), filepath.Join(folder, "testdata")); err != nil {
			t.Fatal(err)
		}
		for _, block := range regexp.MustCompile("(?ms)^```sh\n(.*?)^```").FindAllStringSubmatch(string(text), -1) {
			if strings.Contains("\n"+block[1], "\nkgen ") {
				blocks++
				runBlock(t, page, folder, block[1])
			}
		}
	}
	if blocks == 0 {
		t.Error("found no commands in the docs")
	}
}

func runBlock(t *testing.T, page, folder, block string) {
	failures := filepath.Join(t.TempDir(), "failures")
	var stderr strings.Builder
	shell := exec.Command("sh", "-c", refuseWrongUsage+block)
	shell.Dir, shell.Env, shell.Stderr = folder, append(os.Environ(), "FAILURES="+failures), &stderr
	err := shell.Run()
	if failed, _ := os.ReadFile(failures); err != nil || len(failed) > 0 {
		t.Errorf("%s: %v\n%s%s%s", page, err, block, failed, &stderr)
	}
}
