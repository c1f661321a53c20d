package filetx

import (
	"fmt"
	"os"
	"slices"
)

// A Recovery says what became of an interrupted write.
type Recovery struct {
	// Undo is true if the write was an undo.
	Undo bool
	// Finished is true if the write stands, and false if it was rolled back.
	Finished bool
}

// Recover ends each write that was interrupted. It comes before anything is read.
func (w *Writer) Recover() ([]Recovery, error) {
	var recovered []Recovery
	for _, folder := range w.place.journalFolders() {
		j, found := journal{}, phaseIn(folder)
		if found == "" {
			continue
		}
		// A draft has changed nothing, so it only needs to go.
		writes, err := w.place.decode(journalPath(folder, found))
		if err == nil {
			j = writes[0]
		} else if found != drafting && found != draftingUndo {
			return recovered, err
		}
		j.folder, j.phase = folder, found
		if err := w.conclude(&j); err != nil {
			return recovered, fmt.Errorf("cannot recover from an interrupted write: %w", err)
		}
		recovered = append(recovered, Recovery{Undo: j.Undo || found == draftingUndo, Finished: found == done})
	}
	return recovered, nil
}

// conclude rolls back a write that is not done, and removes what was hidden. It can be cut short and run again.
func (w *Writer) conclude(j *journal) error {
	if err := w.sync(j.folder); err != nil {
		return err
	}
	if j.phase == replacing {
		if err := w.rollBack(j); err != nil {
			return err
		}
	}
	for i := range j.Steps {
		staged, spare := j.hidden(i)
		if err := w.remove(staged, spare); err != nil {
			return err
		}
	}
	unwanted := j.Made
	if j.phase == done {
		unwanted = j.Emptied
	}
	for _, folder := range slices.Backward(unwanted) {
		if entries, err := os.ReadDir(folder); err == nil && len(entries) == 0 {
			if err := w.remove(folder); err != nil {
				return err
			}
		}
	}
	if err := w.sync(j.folders()...); err != nil {
		return err
	}
	if err := w.remove(journalPath(j.folder, j.phase)); err != nil {
		return err
	}
	_ = w.sync(j.folder) // A journal that comes back has nothing left to do.
	return nil
}

func (w *Writer) rollBack(j *journal) error {
	var taken []int
	for i, s := range slices.Backward(j.Steps) {
		if staged, spare := j.hidden(i); exists(staged) || s.Before != absent && !exists(spare) {
			continue // The step was not taken, or has been taken back.
		}
		if found, err := stateOf(s.Path); err != nil || found != s.After && found != absent {
			return fmt.Errorf("%s has changed since; move it away, and run kgen again to get the earlier file back", printable(s.Path))
		}
		taken = append(taken, i)
	}
	for _, i := range taken {
		var err error
		s := j.Steps[i]
		if staged, spare := j.hidden(i); s.Before != absent {
			err = w.rename(spare, s.Path)
		} else if exists(s.Path) {
			err = w.rename(s.Path, staged)
		}
		if err != nil {
			return cannotWrite(s.Path, err)
		}
	}
	return w.enter(j, staging)
}

func (w *Writer) remove(paths ...string) error {
	for _, path := range paths {
		if exists(path) {
			if err := w.do(func() error { return os.Remove(path) }); err != nil {
				return err
			}
		}
	}
	return nil
}
