//go:build unix

package filetx

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func snapshot(t *testing.T, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			found[name] = "folder"
			return err
		}
		if target, err := os.Readlink(filepath.Join(dir, name)); err == nil {
			found[name] = "link to " + target
			return nil
		}
		info, _ := entry.Info()
		data, err := os.ReadFile(filepath.Join(dir, name))
		found[name] = fmt.Sprintf("%o %d %s", info.Mode(), info.Sys().(*syscall.Stat_t).Uid, data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func owner() int {
	if os.Getuid() == 0 {
		return 1234
	}
	return os.Getuid()
}

func write(t *testing.T, path, text string, mode fs.FileMode) {
	t.Helper()
	if err := errors.Join(os.WriteFile(path, []byte(text), mode), os.Chmod(path, mode), os.Chown(path, owner(), -1)); err != nil {
		t.Fatal(err)
	}
}

func link(t *testing.T, path string) {
	t.Helper()
	if err := os.Symlink("/only/on/the/node", path); err != nil {
		t.Fatal(err)
	}
}

func TestApplyKeepsBackupsModesAndOwners(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/edited", "old", 0o640)
	write(t, dir+"/edited.bak", "older", 0o600)
	write(t, dir+"/removed", "gone", 0o600)
	link(t, dir+"/link")
	err := Apply([]Change{
		{Path: dir + "/link", Remove: true, Backup: dir + "/link.bak"},
		{Path: dir + "/edited", Content: []byte("new"), Mode: 0o644, Backup: dir + "/edited.bak"},
		{Path: dir + "/removed", Remove: true, Backup: dir + "/removed.bak"},
		{Path: dir + "/sub/created", Content: []byte("script"), Mode: 0o755},
	})
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{
		".": "folder", "sub": "folder",
		"edited":       fmt.Sprintf("640 %d new", owner()),
		"edited.bak":   fmt.Sprintf("640 %d old", owner()),
		"edited.bak.2": fmt.Sprintf("600 %d older", owner()),
		"removed.bak":  fmt.Sprintf("600 %d gone", owner()),
		"link.bak":     "link to /only/on/the/node",
		"sub/created":  fmt.Sprintf("755 %d script", os.Getuid()),
	}
	if diff := cmp.Diff(want, snapshot(t, dir)); diff != "" {
		t.Error(diff)
	}
}

func randomChanges(t *testing.T, dir string, random *rand.Rand) []Change {
	changes := make([]Change, 1+random.IntN(4))
	for i := range changes {
		change := Change{Path: fmt.Sprintf("%s/%d", dir, i), Content: []byte("new"), Mode: 0o644}
		if random.IntN(4) == 0 {
			change.Path = fmt.Sprintf("%s/new/deep/%d", dir, i)
		} else {
			if change.Remove = random.IntN(3) == 0; change.Remove && random.IntN(2) == 0 {
				link(t, change.Path)
			} else {
				write(t, change.Path, fmt.Sprint("old ", i), 0o600|fs.FileMode(random.IntN(0o100)))
			}
			change.Backup = []string{"", change.Path + ".bak", fmt.Sprintf("%s/backups/%d", dir, i)}[random.IntN(3)]
			if random.IntN(2) == 0 {
				write(t, change.Path+".bak", "older", 0o644)
			}
		}
		changes[i] = change
	}
	return changes
}

func TestAFailureAtAnyStepLeavesTheOriginalsWhole(t *testing.T) {
	for seed := range uint64(12) {
		dir := t.TempDir()
		changes := randomChanges(t, dir, rand.New(rand.NewPCG(seed, 0)))
		before := snapshot(t, dir)
		for failing := 1; ; failing++ {
			steps := 0
			err := (&transaction{step: func(action func() error) error {
				if steps++; steps == failing {
					return syscall.ENOSPC
				}
				return action()
			}}).apply(changes)
			if steps < failing {
				if err != nil || cmp.Equal(before, snapshot(t, dir)) {
					t.Fatalf("seed %d: without a failure, got %v and no change", seed, err)
				}
				break
			}
			if !errors.Is(err, syscall.ENOSPC) {
				t.Fatalf("seed %d, step %d: got %v", seed, failing, err)
			}
			if diff := cmp.Diff(before, snapshot(t, dir)); diff != "" {
				t.Fatalf("seed %d, step %d:\n%s", seed, failing, diff)
			}
		}
	}
}
