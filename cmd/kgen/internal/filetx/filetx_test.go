//go:build linux

package filetx

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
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

func open(t *testing.T, dir string) *Writer {
	t.Helper()
	place, err := Under(dir, "var/state")
	if err != nil {
		t.Fatal(err)
	}
	w, err := Open(place, func() { t.Error("the lock was taken") })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	return w
}

// tempDir is in memory, where a thousand writes need not wait for the disk.
func tempDir(t *testing.T) string {
	t.Helper()
	t.Setenv("TMPDIR", "/dev/shm")
	dir, err := RealPath(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestApplyKeepsBackupsModesAndOwners(t *testing.T) {
	dir := tempDir(t)
	write(t, dir+"/edited", "old", 0o640)
	write(t, dir+"/edited.bak", "older", 0o600)
	write(t, dir+"/removed", "gone", 0o600)
	link(t, dir+"/link")
	err := open(t, dir).Apply([]Change{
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
			change.Backup = []string{change.Path + ".bak", fmt.Sprintf("%s/backups/%d", dir, i)}[random.IntN(2)]
			if random.IntN(2) == 0 {
				write(t, change.Path+".bak", "older", 0o644)
			}
		}
		changes[i] = change
	}
	return changes
}

// failAt makes one action fail, or that one and all after it. It reports whether the action was reached.
func failAt(w *Writer, failing int, lasting bool, run func() error) (reached bool, err error) {
	actions, usual := 0, w.do
	defer func() { w.do = usual }()
	w.do = func(action func() error) error {
		if actions++; actions == failing || lasting && actions > failing {
			return syscall.ENOSPC
		}
		return action()
	}
	err = run()
	return actions >= failing, err
}

// failEachAction fails each action of run in turn. After recovery the files are all as they were, or all as run leaves them.
func failEachAction(t *testing.T, w *Writer, lasting bool, run, back func() error, from, to map[string]string) {
	for failing := 1; ; failing++ {
		reached, err := failAt(w, failing, lasting, run)
		recovered, recoverErr := w.Recover()
		if recoverErr != nil {
			t.Fatal(recoverErr)
		}
		finished, want := err == nil || len(recovered) > 0 && recovered[0].Finished, from
		if finished {
			want = to
		}
		if diff := cmp.Diff(want, snapshot(t, w.place.root)); diff != "" || err != nil && !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("action %d: %v\n%s", failing, err, diff)
		}
		if !reached {
			break
		}
		if finished {
			if err := back(); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestAFailureAtAnyStepLeavesAllOldOrAllNew(t *testing.T) {
	for seed := range uint64(6) {
		t.Log("seed", seed)
		dir := tempDir(t)
		changes := randomChanges(t, dir, rand.New(rand.NewPCG(seed, 0)))
		w, before := open(t, dir), snapshot(t, dir)
		apply := func() error { return w.ApplyUndoably(changes) }
		undo := func() error { _, err := w.Undo(nil); return err }
		if err := apply(); err != nil {
			t.Fatal(err)
		}
		after := snapshot(t, dir)
		// Each round tries an undo or a write, whichever is due, until one has run to its end.
		for _, lasting := range []bool{false, false, true, true} {
			from, to, run, back := after, before, undo, apply
			if cmp.Equal(before, snapshot(t, dir)) {
				from, to, run, back = before, after, apply, undo
			}
			failEachAction(t, w, lasting, run, back, from, to)
		}
	}
}

func TestAFileThatChangedSinceItWasReadStopsTheWrite(t *testing.T) {
	for _, name := range []string{"edited", "only-read", "absent"} {
		dir := tempDir(t)
		write(t, dir+"/edited", "old", 0o644)
		write(t, dir+"/only-read", "old", 0o644)
		w := open(t, dir)
		w.WillRead(dir + "/" + name)
		write(t, dir+"/"+name, "another's", 0o644)
		before := snapshot(t, dir)
		err := w.ApplyUndoably([]Change{{Path: dir + "/edited", Content: []byte("new"), Backup: dir + "/edited.bak"}})
		if err == nil || !strings.Contains(err.Error(), name+" changed while") || !cmp.Equal(before, snapshot(t, dir)) {
			t.Errorf("%s: got %v and %v", name, err, snapshot(t, dir))
		}
	}
}

func TestRecoveryKeepsAnEditMadeSinceTheInterruption(t *testing.T) {
	dir := tempDir(t)
	write(t, dir+"/file", "old", 0o644)
	w := open(t, dir)
	w.do = func(action func() error) error {
		if text, _ := os.ReadFile(dir + "/file"); string(text) == "new" {
			return syscall.EIO
		}
		return action()
	}
	if w.Apply([]Change{{Path: dir + "/file", Content: []byte("new")}}) == nil {
		t.Fatal("the write was not interrupted")
	}
	write(t, dir+"/file", "by hand", 0o644)
	before := snapshot(t, dir)
	if _, err := w.Recover(); err == nil || !strings.Contains(err.Error(), "has changed since") || !cmp.Equal(before, snapshot(t, dir)) {
		t.Fatalf("got %v and %v", err, snapshot(t, dir))
	}
	if err := os.Rename(dir+"/file", dir+"/mine"); err != nil {
		t.Fatal(err)
	}
	if _, err := w.Recover(); err != nil || !strings.HasSuffix(snapshot(t, dir)["file"], " old") {
		t.Errorf("with the file moved away, got %v and %v", err, snapshot(t, dir))
	}
}
