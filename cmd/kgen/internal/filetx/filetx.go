// Package filetx changes several files so that all of them change, or none.
package filetx

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// A Change writes or removes one file.
type Change struct {
	Path    string
	Content []byte
	// Remove takes away the file or link at Path, and never what a link leads to.
	Remove bool
	// Mode is for a new file. One that is replaced keeps its mode and owner.
	Mode fs.FileMode
	// Like is a file whose mode and owner a new one takes instead.
	Like fs.FileInfo
	// Backup is where to keep the present file. An older backup there gets a number.
	Backup string
}

// Apply makes the changes. If one fails, it puts back all that it had changed.
// Each file is replaced by a rename, so no reader sees half of it.
func Apply(changes []Change) error {
	return (&transaction{step: func(action func() error) error { return action() }}).apply(changes)
}

type transaction struct {
	// step runs every action that changes the disk, so that a test can fail each in turn.
	step func(action func() error) error
	undo []func() error
	// spares are second names of replaced files, needed only until all is done.
	spares []string
}

func (t *transaction) apply(changes []Change) error {
	// All that needs space happens before the first file changes.
	commits := make([]func() error, len(changes))
	for i, change := range changes {
		var err error
		if commits[i], err = t.prepare(change); err != nil {
			return t.rollBack(change, err)
		}
	}
	for i, commit := range commits {
		if err := commit(); err != nil {
			return t.rollBack(changes[i], err)
		}
	}
	for _, spare := range t.spares {
		_ = os.Remove(spare) // The changes stand even if a spare is left.
	}
	return nil
}

func (t *transaction) prepare(change Change) (commit func() error, err error) {
	path := change.Path
	if target, err := os.Readlink(path); err == nil && change.Remove {
		return t.prepareUnlink(change, target)
	}
	original, err := os.Stat(path)
	exists := err == nil
	switch {
	case !exists && (change.Remove || !errors.Is(err, fs.ErrNotExist)):
		return nil, err
	case exists && !original.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	}

	restore := func() error { return os.Remove(path) }
	if exists {
		spare, err := t.keepOriginal(change, original)
		if err != nil {
			return nil, err
		}
		restore = func() error { return os.Rename(spare, path) }
	}
	action := func() error { return os.Remove(path) }
	if !change.Remove {
		staged, err := t.stage(path, change.Content, change.Mode, cmp.Or(original, change.Like))
		if err != nil {
			return nil, err
		}
		action = func() error { return os.Rename(staged, path) }
	}
	return func() error { return t.do(action, restore) }, nil
}

// prepareUnlink keeps a link as a link. In a copy of a node, its target is no path on this machine.
func (t *transaction) prepareUnlink(change Change, target string) (commit func() error, err error) {
	link := func(path string) func() error { return func() error { return os.Symlink(target, path) } }
	unlink := func(path string) func() error { return func() error { return os.Remove(path) } }
	if change.Backup != "" {
		if err := t.vacate(change.Backup); err != nil {
			return nil, err
		}
		if err := t.do(link(change.Backup), unlink(change.Backup)); err != nil {
			return nil, err
		}
	}
	return func() error { return t.do(unlink(change.Path), link(change.Path)) }, nil
}

// keepOriginal writes the backup, and returns a spare copy from which to roll back.
func (t *transaction) keepOriginal(change Change, original fs.FileInfo) (spare string, err error) {
	content, err := os.ReadFile(change.Path)
	if err != nil {
		return "", err
	}
	if change.Backup != "" {
		if err := t.backUp(change.Backup, content, original); err != nil {
			return "", err
		}
	}
	if spare, err = t.stage(change.Path, content, 0, original); err != nil {
		return "", err
	}
	t.spares = append(t.spares, spare)
	return spare, os.Chtimes(spare, original.ModTime(), original.ModTime())
}

func (t *transaction) backUp(path string, content []byte, original fs.FileInfo) error {
	staged, err := t.stage(path, content, 0, original)
	if err != nil {
		return err
	}
	if err := t.vacate(path); err != nil {
		return err
	}
	return t.rename(staged, path)
}

// vacate makes a backup's path ready for it, by giving an older backup the first free number.
func (t *transaction) vacate(path string) error {
	if !taken(path) {
		return t.makeFolder(filepath.Dir(path))
	}
	number := 2
	for taken(path + "." + strconv.Itoa(number)) {
		number++
	}
	return t.rename(path, path+"."+strconv.Itoa(number))
}

// stage writes content to a new hidden file beside path, with the mode and owner of like if there is one.
func (t *transaction) stage(path string, content []byte, mode fs.FileMode, like fs.FileInfo) (string, error) {
	if err := t.makeFolder(filepath.Dir(path)); err != nil {
		return "", err
	}
	var file *os.File
	create := func() (err error) {
		file, err = os.CreateTemp(filepath.Dir(path), ".kgen-*")
		return err
	}
	discard := func() error {
		if err := os.Remove(file.Name()); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	if err := t.do(create, discard); err != nil {
		return "", err
	}
	err := t.step(func() error { return fill(file, content, mode, like) })
	return file.Name(), errors.Join(err, file.Close())
}

func fill(file *os.File, content []byte, mode fs.FileMode, like fs.FileInfo) error {
	if _, err := file.Write(content); err != nil {
		return err
	}
	if like != nil {
		mode = like.Mode()
		if err := copyOwner(file, like); err != nil {
			return err
		}
	}
	if err := file.Chmod(mode); err != nil {
		return err
	}
	return file.Sync()
}

func (t *transaction) makeFolder(dir string) error {
	if taken(dir) || filepath.Dir(dir) == dir {
		return nil
	}
	if err := t.makeFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	return t.do(func() error { return os.Mkdir(dir, 0o755) }, func() error { return os.Remove(dir) })
}

func (t *transaction) rename(from, to string) error {
	return t.do(func() error { return os.Rename(from, to) }, func() error { return os.Rename(to, from) })
}

func (t *transaction) do(action, undo func() error) error {
	if err := t.step(action); err != nil {
		return err
	}
	t.undo = append(t.undo, undo)
	return nil
}

func (t *transaction) rollBack(failed Change, cause error) error {
	if pathError, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = pathError.Err // Its path is a temporary name.
	}
	for _, undo := range slices.Backward(t.undo) {
		// Going on after a failure would discard the copies that are needed to recover.
		if err := undo(); err != nil {
			return fmt.Errorf("cannot write %s: %w; undoing the other changes failed too: %w", failed.Path, cause, err)
		}
	}
	return fmt.Errorf("cannot write %s: %w; no file was changed", failed.Path, cause)
}

func taken(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
