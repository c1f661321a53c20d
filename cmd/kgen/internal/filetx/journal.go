package filetx

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
)

// A journal describes one write.
type journal struct {
	// ID keeps the hidden files of two writes apart.
	ID    string `json:"id,omitempty"`
	Undo  bool   `json:"undo,omitempty"`
	Steps []step `json:"steps"`
	// Made lists the folders that the write makes, and Emptied those that it removes if they are empty.
	Made    []string `json:"made,omitempty"`
	Emptied []string `json:"emptied,omitempty"`

	folder string
	phase  phase
}

// A phase ends the name of the journal's file, so that one rename starts the next.
type phase string

const (
	drafting     phase = "draft"      // The journal may be incomplete, and nothing else is written.
	draftingUndo phase = "undo-draft" // The same, for an undo.
	staging      phase = "staging"    // Every file is as it was.
	replacing    phase = "replacing"  // Every hidden file is complete, and some may have taken their places.
	done         phase = "done"       // Every file is new.
)

func journalPath(folder string, p phase) string {
	return filepath.Join(folder, ".kgen-journal."+string(p))
}

func phaseIn(folder string) phase {
	for _, p := range []phase{drafting, draftingUndo, staging, replacing, done} {
		if exists(journalPath(folder, p)) {
			return p
		}
	}
	return ""
}

// hidden names a step's new file and the spare of its old one. No program that goes by a name's ending reads them.
func (j *journal) hidden(i int) (staged, spare string) {
	name := filepath.Join(j.Steps[i].Staging, fmt.Sprintf(".kgen-%s-%d", j.ID, i))
	return name + ".new.tmp", name + ".old.tmp"
}

// run carries out a write, whose journal goes into home or the nearest folder above that outlasts the write.
func (w *Writer) run(j *journal, home string) error {
	if w.place.root != "" {
		// A writer of loose files locks only their folders.
		unlock, err := lock(slices.DeleteFunc(j.folders(), isAbsent), w.place.locks, w.waiting)
		if err != nil {
			return unchanged(fmt.Errorf("cannot lock the files: %w", err))
		}
		defer unlock()
	}
	for _, s := range j.Steps {
		if isShelter(s.Staging) {
			j.Emptied = append(j.Emptied, s.Staging)
		}
	}

	// A write takes moments, so it is better finished than left to the next run.
	held := make(chan os.Signal, 1)
	signal.Notify(held, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(held)

	j.ID, j.folder = rand.Text()[:8], home
	for j.folder != w.place.root && w.place.root != "" && (!exists(j.folder) || slices.Contains(j.Emptied, j.folder)) {
		j.folder = filepath.Dir(j.folder)
	}
	err := w.advance(j)
	switch cleanupErr := w.conclude(j); {
	case cleanupErr == nil && j.phase != done:
		return unchanged(err)
	case cleanupErr == nil:
		return nil
	case j.phase == done:
		return fmt.Errorf("every file was written, but hidden ones are left for the next run to remove: %w", cleanupErr)
	default:
		return fmt.Errorf("%w; the rollback failed too, and the next run tries it again: %w", err, cleanupErr)
	}
}

func (w *Writer) advance(j *journal) error {
	if j.phase = drafting; j.Undo {
		j.phase = draftingUndo
	}
	draft := Change{Content: w.place.encode(j.folder, []journal{*j}), Mode: 0o600}
	if err := w.do(func() error { return create(journalPath(j.folder, j.phase), draft) }); err != nil {
		return cannotWrite(j.folder, err)
	}
	if err := w.enter(j, staging); err != nil {
		return err
	}
	for _, folder := range j.Made {
		if err := w.do(func() error { return os.Mkdir(folder, folderMode(folder)) }); err != nil {
			return cannotWrite(folder, err)
		}
	}
	for i, s := range j.Steps {
		if err := w.do(func() error { return s.stage(j.hidden(i)) }); err != nil {
			return cannotWrite(s.Path, err)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(w.read)) {
		// A folder that was looked for in vain may be one that this write has just made.
		if err := expect(path, w.read[path]); err != nil && !slices.Contains(j.Made, path) {
			return err
		}
	}
	if err := w.enter(j, replacing); err != nil {
		return err
	}
	for i, s := range j.Steps {
		from, spare := j.hidden(i)
		to := s.Path
		if s.After == absent {
			from, to = s.Path, spare
		}
		if err := expect(s.Path, s.Before); err != nil {
			return err
		}
		if err := w.rename(from, to); err != nil {
			return cannotWrite(s.Path, err)
		}
	}
	return w.enter(j, done)
}

func expect(path string, want state) error {
	if found, err := stateOf(path); err != nil || found != want {
		return fmt.Errorf("%s changed while kgen was at work", printable(path))
	}
	return nil
}

// enter starts a phase once the last one is safe on the disk.
func (w *Writer) enter(j *journal, next phase) error {
	err := w.sync(j.folders()...)
	if err == nil {
		err = w.do(func() error { return os.Rename(journalPath(j.folder, j.phase), journalPath(j.folder, next)) })
	}
	if err == nil {
		j.phase, err = next, w.sync(j.folder)
	}
	if err != nil {
		return cannotWrite(j.folder, err)
	}
	return nil
}

// rename waits for the disk, so that a power cut keeps the steps in their order.
func (w *Writer) rename(from, to string) error {
	if err := w.do(func() error { return os.Rename(from, to) }); err != nil {
		return err
	}
	return w.sync(filepath.Dir(from), filepath.Dir(to))
}

func (w *Writer) sync(folders ...string) error {
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		if err := w.do(func() error { return syncFolder(folder) }); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// folders returns every folder whose entries the write changes.
func (j *journal) folders() []string {
	var folders []string
	if j.folder != "" {
		folders = append(folders, j.folder)
	}
	for _, s := range j.Steps {
		folders = append(folders, filepath.Dir(s.Path), s.Staging)
	}
	for _, folder := range slices.Concat(j.Made, j.Emptied) {
		folders = append(folders, filepath.Dir(folder))
	}
	return folders
}
