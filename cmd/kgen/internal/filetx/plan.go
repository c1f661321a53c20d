package filetx

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// A state is a digest of what a file holds, or of where a link leads.
type state string

const absent state = ""

var errNotRegular = errors.New("it is not a regular file")

func stateOf(path string) (state, error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return absent, nil
	case err != nil:
		return absent, err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		return "link-" + stateOfContent([]byte(target)), err
	case !info.Mode().IsRegular():
		return absent, errNotRegular
	}
	file, err := os.Open(path)
	if err != nil {
		return absent, err
	}
	defer file.Close()
	digest := sha256.New()
	_, err = io.Copy(digest, file)
	return state(fmt.Sprintf("sha256:%x", digest.Sum(nil))), err
}

func stateOfContent(content []byte) state {
	return state(fmt.Sprintf("sha256:%x", sha256.Sum256(content)))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isAbsent(path string) bool { return !exists(path) }

// A step takes one path from one state to another, by one rename.
type step struct {
	Path    string `json:"path"`
	Before  state  `json:"before,omitempty"`
	After   state  `json:"after,omitempty"`
	Staging string `json:"staging"`
	// Backup is where another step keeps the file that this one replaces.
	Backup string `json:"backup,omitempty"`
	// Copy is true if the new file is a backup.
	Copy bool `json:"copy,omitempty"`
	// NewMode is true if the new file does not have the permissions of the one that it replaces.
	NewMode bool `json:"newMode,omitempty"`

	// The new file is the one at source, or else what change describes.
	source string
	change Change
}

// plan puts the steps that keep backups before those that replace the files.
func plan(changes []Change) ([]step, error) {
	var backups, steps []step
	for _, change := range changes {
		s, err := stepFor(change)
		if err != nil {
			return nil, cannotWrite(change.Path, err)
		}
		// Two links may lead to one file.
		if slices.ContainsFunc(steps, func(other step) bool { return other.Path == s.Path && other.After == s.After }) {
			continue
		}
		if s.Before != absent && change.Backup != "" {
			s.Backup = change.Backup
			kept, err := backUp(s)
			if err != nil {
				return nil, cannotWrite(change.Backup, err)
			}
			backups = append(backups, kept...)
		}
		steps = append(steps, s)
	}
	steps = append(backups, steps...)
	planned := map[string]bool{}
	for _, s := range steps {
		if planned[s.Path] {
			return nil, cannotWrite(s.Path, errors.New("two different files would go there"))
		}
		planned[s.Path] = true
	}
	return steps, nil
}

func stepFor(change Change) (step, error) {
	s := step{Path: change.Path, Staging: cmp.Or(change.Staging, filepath.Dir(change.Path)), change: change}
	var err error
	if s.Before, err = stateOf(s.Path); !change.Remove {
		s.After = stateOfContent(change.Content)
	} else if err == nil && s.Before == absent {
		err = fs.ErrNotExist
	}
	if s.Before != absent {
		s.change.Like = cmp.Or(change.Like, s.Path)
		s.NewMode = s.change.Like != s.Path || change.Private
	}
	return s, err
}

// backUp returns the steps that keep a file, and give an older backup the first free number.
func backUp(s step) ([]step, error) {
	folder := filepath.Dir(s.Backup)
	older, err := stateOf(s.Backup)
	backup := step{Path: s.Backup, Before: older, After: s.Before, Staging: folder, Copy: true, source: s.Path}
	if err != nil || older == absent {
		return []step{backup}, err
	}
	for number := 2; backup.Backup == "" || exists(backup.Backup); number++ {
		backup.Backup = s.Backup + "." + strconv.Itoa(number)
	}
	return []step{{Path: backup.Backup, After: older, Staging: folder, Copy: true, source: s.Backup}, backup}, nil
}

// missingFolders returns the folders that steps need, each after its parent.
func missingFolders(steps []step) []string {
	var missing []string
	for _, s := range steps {
		for _, folder := range []string{filepath.Dir(s.Path), s.Staging} {
			for ; !exists(folder) && filepath.Dir(folder) != folder; folder = filepath.Dir(folder) {
				missing = append(missing, folder)
			}
		}
	}
	slices.Sort(missing)
	return slices.Compact(missing)
}
