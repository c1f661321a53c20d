package filetx

import (
	"errors"
	"maps"
	"os"
	"time"
)

// stage does all that needs space, before the first file changes.
func (s step) stage(staged, spare string) error {
	if s.After == absent {
		return nil // The file itself becomes the spare.
	}
	if s.Before != absent {
		if err := clone(s.Path, spare); err != nil {
			return err
		}
	}
	if s.source == "" {
		return create(staged, s.change)
	}
	if err := clone(s.source, staged); err != nil || s.Copy || s.Before == absent {
		return err
	}
	// A relabelling since the write goes by names, so the backup's label may not suit the file.
	return copyLabel(s.Path, staged)
}

// clone gives a file a second name, which keeps everything about it. Where it cannot, it makes a copy.
func clone(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return cloneLink(from, to, info)
	}
	if os.Link(from, to) == nil {
		return nil
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := create(to, Change{Content: content, Like: from}); err != nil {
		return err
	}
	return os.Chtimes(to, time.Time{}, info.ModTime())
}

// cloneLink keeps a link as a link. In a copy of a node, its target is no path on this machine.
func cloneLink(from, to string, info os.FileInfo) error {
	target, err := os.Readlink(from)
	if err != nil {
		return err
	}
	if err := os.Symlink(target, to); err != nil {
		return err
	}
	return copyOwner(to, info)
}

// create writes a new file, which nobody else can read until it has all of its permissions.
func create(path string, change Change) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() {
		if closeErr := file.Close(); err == nil {
			err = closeErr
		}
	}()
	if _, err := file.Write(change.Content); err != nil {
		return err
	}
	mode := change.Mode
	if change.Like != "" {
		like, err := os.Stat(change.Like)
		if err != nil {
			return err
		}
		if err := copyOwner(path, like); err != nil {
			return err
		}
		if err := copyAttributes(change.Like, path, !change.Private); err != nil {
			return err
		}
		mode = like.Mode()
	}
	if change.Private {
		mode &^= 0o077
	}
	if err := file.Chmod(mode); err != nil {
		return err
	}
	return file.Sync()
}

const selinuxLabel = "security.selinux"

func sameAttributes(a, b string) bool {
	infoA, errA := os.Lstat(a)
	infoB, errB := os.Lstat(b)
	ofA, listErrA := attributesOf(a)
	ofB, listErrB := attributesOf(b)
	delete(ofA, selinuxLabel)
	delete(ofB, selinuxLabel)
	return errors.Join(errA, errB, listErrA, listErrB) == nil &&
		infoA.Mode() == infoB.Mode() && sameOwner(infoA, infoB) && maps.Equal(ofA, ofB)
}
