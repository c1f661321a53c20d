//go:build unix

package nodefs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestLinksResolveInsideTheRoot(t *testing.T) {
	outer := t.TempDir()
	dir := filepath.Join(outer, "node")
	must(t, os.MkdirAll(filepath.Join(dir, "data"), 0o755))
	must(t, os.WriteFile(filepath.Join(dir, "data/config"), []byte("inside"), 0o644))
	must(t, os.WriteFile(filepath.Join(outer, "outside"), []byte("outside"), 0o644))
	for name, target := range map[string]string{
		"absolute": "/data/config", "relative": "data/config", "folder": "/data", "climbing": "../../data/config",
		"masked": "/dev/null", "escape": "../outside", "host": filepath.Join(outer, "outside"), "loop": "/loop",
	} {
		must(t, os.Symlink(target, filepath.Join(dir, name)))
	}
	must(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o644))
	root, err := Open(dir)
	must(t, err)

	for name, want := range map[string]string{
		"absolute": "inside", "relative": "inside", "folder/config": "inside", "climbing": "inside", "masked": "",
	} {
		if got, err := fs.ReadFile(root, name); err != nil || string(got) != want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}
	for name, want := range map[string]error{
		"escape": fs.ErrNotExist, "host": fs.ErrNotExist, "../outside": fs.ErrInvalid, "loop": syscall.ELOOP, "pipe": errSpecial,
	} {
		if _, err := fs.ReadFile(root, name); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", name, err, want)
		}
	}
	if root.IsMachine() {
		t.Error("a folder is taken for the machine")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
