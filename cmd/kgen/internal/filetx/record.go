package filetx

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/cmd/kgen/internal/nodefs"
)

const (
	recordName    = ".kgen-undo"
	formatVersion = 1
)

// stored is the format of a journal, which has one write, and of a record, which has the newest last.
type stored struct {
	Version int       `json:"version"`
	Writes  []journal `json:"writes"`
}

func (p Place) encode(folder string, writes []journal) []byte {
	store := func(path string) string { return p.store(folder, path) }
	file := stored{Version: formatVersion}
	for _, write := range writes {
		file.Writes = append(file.Writes, write.withPaths(store, store))
	}
	data, _ := json.MarshalIndent(file, "", "  ") // It holds only strings, numbers and booleans.
	return append(data, '\n')
}

func (p Place) decode(path string) ([]journal, error) {
	var data []byte
	err := p.checkAuthor(path)
	if err == nil {
		data, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", printable(path), nodefs.Cause(err))
	}
	var file stored
	if err = json.Unmarshal(data, &file); file.Version > formatVersion {
		return nil, fmt.Errorf("%s is from a newer kgen (format %d); use that release", printable(path), file.Version)
	}
	if err == nil && (file.Version < 1 || len(file.Writes) == 0 || slices.ContainsFunc(file.Writes, journal.isIncomplete)) {
		err = errors.New("a part is missing")
	}
	with := func(load func(folder, stored string) (string, error)) func(string) string {
		return func(stored string) string {
			loaded, loadErr := load(filepath.Dir(path), stored)
			if err == nil {
				err = loadErr
			}
			return loaded
		}
	}
	for i, write := range file.Writes {
		file.Writes[i] = write.withPaths(with(p.load), with(p.loadFolder))
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged (%w); compare the files with their .kgen-backup copies, then remove it", printable(path), err)
	}
	return file.Writes, nil
}

func (j journal) isIncomplete() bool {
	return len(j.Steps) == 0 || strings.ContainsAny(j.ID, `/\`) ||
		slices.ContainsFunc(j.Steps, func(s step) bool { return s.Before == absent && s.After == absent })
}

// withPaths returns a copy of the journal with every path converted.
func (j journal) withPaths(entry, folder func(string) string) journal {
	j.Steps, j.Made, j.Emptied = slices.Clone(j.Steps), slices.Clone(j.Made), slices.Clone(j.Emptied)
	for i := range j.Steps {
		s := &j.Steps[i]
		if s.Path, s.Staging = entry(s.Path), folder(s.Staging); s.Backup != "" {
			s.Backup = entry(s.Backup)
		}
	}
	for _, folders := range [][]string{j.Made, j.Emptied} {
		for i := range folders {
			folders[i] = entry(folders[i])
		}
	}
	return j
}

// readRecord returns the writes that can be undone, the newest last.
func (p Place) readRecord(home string) ([]journal, error) {
	writes, err := p.decode(filepath.Join(home, recordName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return writes, err
}

// recordStep returns the step that leaves these writes on record. Only its owner may read the digests.
func (p Place) recordStep(home string, writes []journal) (step, error) {
	change := Change{Path: filepath.Join(home, recordName), Content: p.encode(home, writes), Mode: 0o600, Private: true}
	change.Remove = len(writes) == 0
	s, err := stepFor(change)
	if err != nil {
		return s, cannotWrite(change.Path, err)
	}
	return s, nil
}
