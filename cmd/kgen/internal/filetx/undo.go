package filetx

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// ErrNothingToUndo means that no write is on record.
var ErrNothingToUndo = errors.New("nothing to undo: no write is on record")

// A ChangedError lists the files that are no longer as a write left them.
type ChangedError struct{ Paths []string }

func (e *ChangedError) Error() string {
	return "changed since the write: " + strings.Join(e.Paths, ", ")
}

// An Undone is a file that an undo restored or removed.
type Undone struct {
	Path    string
	Removed bool
}

// Undo takes back the last write on record. If paths are given, the write must have changed one of them.
// The user may have deleted a file that the write made, and any file whose name starts with one of dispensable,
// such as the guide and its backups.
func (w *Writer) Undo(paths []string, dispensable ...string) ([]Undone, error) {
	home := w.place.newestHome()
	history, err := w.place.readRecord(home)
	if err != nil {
		return nil, err
	}
	if len(history) == 0 {
		return nil, ErrNothingToUndo
	}
	last := history[len(history)-1]
	if len(paths) > 0 && !slices.ContainsFunc(last.Steps, func(s step) bool { return slices.Contains(paths, s.Path) }) {
		return nil, fmt.Errorf("the last write in %s changed none of these files; name that folder to undo it", printable(home))
	}
	var steps []step
	var undone []Undone
	var changed []string
	for _, s := range slices.Backward(last.Steps) {
		if s.Before != absent && !slices.ContainsFunc(last.Steps, func(b step) bool { return b.Path == s.Backup && b.After == s.Before }) {
			return nil, fmt.Errorf("%s is damaged: it has no backup of %s", printable(filepath.Join(home, recordName)), printable(s.Path))
		}
		mayBeGone := slices.ContainsFunc(dispensable, func(name string) bool { return strings.HasPrefix(filepath.Base(s.Path), name) })
		if mayBeGone && isAbsent(s.Backup) {
			s.Before = absent
		}
		if isAbsent(s.Path) && (mayBeGone || s.Before == absent && !s.Copy) {
			s.After = absent
		}
		if s.Before == absent && s.After == absent {
			continue
		}
		if s.hasChanged() {
			changed = append(changed, s.Path)
		}
		if !s.Copy {
			undone = append(undone, Undone{Path: s.Path, Removed: s.Before == absent})
		}
		steps = append(steps, step{Path: s.Path, Before: s.After, After: s.Before, Staging: s.Staging, source: s.Backup})
	}
	if len(changed) > 0 {
		return nil, &ChangedError{changed}
	}
	record, err := w.place.recordStep(home, history[:len(history)-1])
	if err != nil {
		return nil, unchanged(err)
	}
	steps = append(steps, record)
	return undone, w.run(&journal{Undo: true, Steps: steps, Made: missingFolders(steps), Emptied: last.Made}, home)
}

// hasChanged compares an edited file's permissions with its backup's, which holds in a copy of the node too.
func (s step) hasChanged() bool {
	if expect(s.Path, s.After) != nil {
		return true
	}
	return !s.Copy && !s.NewMode && s.Before != absent && s.After != absent && exists(s.Backup) && !sameAttributes(s.Path, s.Backup)
}

func (p Place) newestHome() string {
	home, newest := p.homes[0], time.Time{}
	for _, folder := range p.homes {
		if info, err := os.Lstat(filepath.Join(folder, recordName)); err == nil && info.ModTime().After(newest) {
			home, newest = folder, info.ModTime()
		}
	}
	return home
}
