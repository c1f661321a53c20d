package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyAnEarlierBuildIsReplaced(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new", "dist")
	for _, engine := range []string{"assets/engine-1/kgen.wasm", "assets/engine-2/kgen.wasm"} {
		if err := checkReplaceable(folder); err != nil {
			t.Fatal(err)
		}
		if err := replaceFolder(folder, map[string][]byte{engine: nil}); err != nil {
			t.Fatal(err)
		}
		if found, _ := fs.Glob(os.DirFS(filepath.Dir(folder)), "*/*/*/*"); len(found) != 1 || found[0] != "dist/"+engine {
			t.Errorf("found %q, want only %s", found, engine)
		}
	}
	if err := checkReplaceable(filepath.Dir(folder)); err == nil {
		t.Error("a folder with other things in it would be replaced")
	}
}
