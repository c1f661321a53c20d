// Package filetx changes several files so that all of them change, or none, and can take that back.
//
// A write first notes its steps in a journal. It then stages each new file, and a spare of each old one,
// under hidden names, and renames the new files into place. Whenever it is cut short, [Writer.Recover]
// puts the spares back. The record that [Writer.Undo] reads is one more of the files, and an undo is one more write.
package filetx

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"syscall"
)

// A Change writes or removes one file. Its paths are absolute, and their folders hold no symbolic link.
type Change struct {
	Path    string
	Content []byte
	// Remove takes away the file or link at Path, and never what a link leads to.
	Remove bool
	// Like is the file whose mode, owner and extended attributes the new one takes: by default the one that it replaces.
	Like string
	// Mode is for a file that is like no other.
	Mode fs.FileMode
	// Private takes every permission from all but the owner.
	Private bool
	// Backup is where to keep the present file. An older backup there gets a number.
	Backup string
	// Staging is the folder for the hidden files, if a program might read them beside Path.
	Staging string
}

// A Writer is the only one that changes a place's files, until it is closed.
type Writer struct {
	place           Place
	unlock, waiting func()
	// read is what the files held that the changes were worked out from.
	read map[string]state
	// do runs every action that changes the disk, so that a test can fail each in turn.
	do func(action func() error) error
}

// Open takes the place's lock. If another writer has it, Open calls waiting and waits.
func Open(place Place, waiting func()) (*Writer, error) {
	unlock, err := lock(place.locks, nil, waiting)
	if err != nil {
		return nil, fmt.Errorf("cannot lock the files: %w", err)
	}
	do := func(action func() error) error { return action() }
	return &Writer{place: place, unlock: unlock, waiting: waiting, read: map[string]state{}, do: do}, nil
}

// Close releases the lock, as the end of the process does.
func (w *Writer) Close() { w.unlock() }

// WillRead notes what a file holds. If that changes before the write, nothing is written.
func (w *Writer) WillRead(path string) {
	if _, known := w.read[path]; !known {
		if found, err := stateOf(path); err == nil { // Its reader reports any failure.
			w.read[path] = found
		}
	}
}

// Apply makes the changes in their order, after the backups. If one fails, it puts back all that it had changed.
func (w *Writer) Apply(changes []Change) error {
	steps, err := plan(changes)
	if err != nil || len(steps) == 0 {
		return unchanged(err)
	}
	return w.run(&journal{Steps: steps, Made: missingFolders(steps)}, w.place.homeFor(steps))
}

// ApplyUndoably is [Writer.Apply] with a record for [Writer.Undo]. Each file that it replaces needs a backup.
func (w *Writer) ApplyUndoably(changes []Change) error {
	steps, err := plan(changes)
	if err != nil || len(steps) == 0 {
		return unchanged(err)
	}
	home := w.place.homeFor(steps)
	history, err := w.place.readRecord(home)
	if err != nil {
		return unchanged(err)
	}
	made := missingFolders(append(steps, step{Path: filepath.Join(home, recordName), Staging: home}))
	last, err := w.place.recordStep(home, append(history, journal{Steps: steps, Made: made}))
	if err != nil {
		return unchanged(err)
	}
	return w.run(&journal{Steps: append(steps, last), Made: made}, home)
}

func unchanged(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w; no file was changed", err)
}

// cannotWrite names the user's file, since the path in the error may be a hidden one.
func cannotWrite(path string, err error) error {
	if errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	if errors.Is(err, syscall.EXDEV) {
		err = errors.New("its folder is a mount point, and a half-written file must not lie in it")
	}
	return fmt.Errorf("cannot write %s: %w", printable(path), err)
}
