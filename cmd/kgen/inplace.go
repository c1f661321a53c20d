package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/kgen-project/kgen/cmd/kgen/internal/filetx"
	"github.com/kgen-project/kgen/cmd/kgen/internal/nodefs"
	"github.com/kgen-project/kgen/cmd/kgen/internal/report"
	"github.com/kgen-project/kgen/core"
)

// guideOnNode is where --write keeps the guide, which cannot be made again once the files have changed.
const guideOnNode = stateFolder + "/" + guideName

// lock makes this the only writer of a node. It comes before the node is read.
func (m *migrateCommand) lock(target node) error {
	place, err := target.settled().place()
	if err == nil {
		m.writer, _, err = m.startWriting(place)
	}
	if err != nil {
		return err
	}
	for _, path := range target.settled().files {
		_, file := namedAndTarget(path)
		m.writer.WillRead(file)
	}
	return nil
}

// A watchedRoot tells a writer of each file that is read, so that it can refuse one that changes.
type watchedRoot struct {
	*nodefs.Root
	writer *filetx.Writer
}

func (w watchedRoot) Open(name string) (fs.File, error) {
	if path, err := w.Resolve(name); err == nil {
		w.writer.WillRead(path)
	}
	return w.Root.Open(name)
}

// writeInPlace applies a migration to the node's own files: all of it, or none.
func (m *migrateCommand) writeInPlace(target node, result *core.Result) error {
	var edits, guides []filetx.Change
	var warnings []string
	for _, file := range slices.SortedStableFunc(slices.Values(result.Files), func(a, b core.File) int { return a.Order - b.Order }) {
		if file.Apply == "keep" {
			continue
		}
		change, err := target.changeFor(file)
		if err != nil {
			return fmt.Errorf("cannot write %s: %w; no file was changed", report.Visible(file.Name), nodefs.Cause(err))
		}
		if file.Apply == "" {
			guides = append(guides, change)
			continue
		}
		edits = append(edits, change)
		if file.GainsSecret {
			warnings = append(warnings, target.shown(change.Path)+" now holds a secret, so only its owner may read it.")
		}
		if file.Apply == "edit" && filetx.HasOtherNames(change.Path) {
			warnings = append(warnings, target.shown(change.Path)+" had other hard links, which keep the old content.")
		}
	}
	if len(edits) == 0 {
		why := "The files need no change"
		if slices.ContainsFunc(result.Actions, func(action core.Change) bool { return action.Rule == "not-migrated" }) {
			why = "Some files could not be migrated and no other needs a change"
		} else if slices.ContainsFunc(result.Findings, isError) {
			why = "Errors are left and kgen has no edit that it can make alone"
		}
		m.say("%s, so nothing was written. -o DIR writes the guide.", why)
		return nil
	}
	if err := m.writer.ApplyUndoably(append(edits, guides...)); err != nil {
		return err
	}
	var rows [][]string
	for _, edit := range edits {
		rows = append(rows, []string{target.shown(edit.Path), cmp.Or(target.shown(edit.Backup), "(new)")})
	}
	m.remarks.Table([]string{"CHANGED", "BACKUP"}, rows)
	for _, guide := range guides {
		m.say("\nChanged %s and restarted nothing; kgen undo takes that back. Next, follow %s.",
			report.Count(len(edits), "file"), target.shown(guide.Path))
	}
	for _, warning := range warnings {
		m.say("Warning: %s", warning)
	}
	return nil
}

// checkOneHop keeps the files of a far release from lying under a kubelet that cannot read them.
func checkOneHop(choices core.Choices) error {
	var from, to int
	if _, err := fmt.Sscanf(chosen(choices, "from")+" "+chosen(choices, "kubernetes"), "1.%d 1.%d", &from, &to); err != nil {
		return fmt.Errorf("--write needs --from, the release that the node runs now: %w", err)
	}
	if to > from+1 {
		return fmt.Errorf("nothing was written: --write goes one minor at a time, as an upgrade does, and 1.%d to 1.%d is %d.\n"+
			"Use --kubernetes 1.%d now, or -o DIR to see the whole way, or --force to write it all", from, to, to-from, from+1)
	}
	return nil
}

func (n node) changeFor(file core.File) (filetx.Change, error) {
	change := filetx.Change{Content: file.Bytes(), Remove: file.Apply == "remove", Mode: newFileMode(file)}
	change.Private = file.GainsSecret || file.Private && file.Apply != "edit" && file.RenamedFrom == ""
	name := file.Name
	if file.Apply == "" && n.folder != "" {
		name = guideOnNode
	}
	var err error
	if change.Path, err = n.resolve(name, !change.Remove); err != nil {
		return change, err
	}
	if file.Apply == "" {
		change.Path = filepath.Join(unreadFolder(change.Path), filepath.Base(change.Path))
	}
	change.Staging = stagingFor(change.Path)
	if n.isAmongDropIns(file, change.Path) && change.Staging == filepath.Dir(change.Path) {
		change.Staging = filetx.FolderForCopies(change.Path, filepath.Dir(change.Staging))
	}
	if file.RenamedFrom != "" {
		if change.Like, err = n.resolve(file.RenamedFrom, true); err != nil {
			return change, err
		}
		// A linked file may have been out of others' reach by its folder alone.
		change.Private = filetx.FolderForCopies(change.Like, filepath.Dir(change.Path)) != filepath.Dir(change.Path)
	}
	if !exists(change.Path) {
		return change, nil
	}
	// What is new to the core may still replace something here: an earlier guide, or a file that was not read.
	backup := backupPath(change.Path)
	if n.folder != "" {
		backup, err = n.resolve(cmp.Or(file.Backup, core.BackupName(name)), false)
	} else if file.Backup != "" && unreadFolder(change.Path) == filepath.Dir(change.Path) {
		backup = filepath.Join(filepath.Dir(backup), filepath.Base(file.Backup))
	}
	change.Backup = filepath.Join(filetx.FolderForCopies(change.Path, filepath.Dir(backup)), filepath.Base(backup))
	return change, err
}

// isAmongDropIns reports whether a file really lies in a folder of which a program reads every file.
// The real path alone does not tell: the folder may be linked, or be one that containerd imports.
func (n node) isAmongDropIns(file core.File, realPath string) bool {
	if n.folder == "" || filepath.Dir(cmp.Or(file.Backup, core.BackupName(file.Name))) == filepath.Dir(file.Name) {
		return false
	}
	named, err := n.resolve(file.Name, false)
	return err == nil && filepath.Dir(named) == filepath.Dir(realPath)
}

// resolve returns the real path of a name in a result. A linked file is edited where the link leads, so the link stays.
func (n node) resolve(name string, followLink bool) (string, error) {
	if n.folder == "" {
		// A new file goes into the current folder.
		if at := slices.IndexFunc(n.files, func(path string) bool { return filepath.Base(path) == name }); at >= 0 {
			name = n.files[at]
		}
		if followLink {
			return filetx.RealPath(name)
		}
		named, _ := namedAndTarget(name)
		return named, nil
	}
	root, err := realRoot(n.folder)
	if err != nil {
		return "", err
	}
	if followLink {
		return root.Resolve(name)
	}
	return root.ResolveFolder(name)
}

// realRoot returns a file system whose paths hold no link, even if the folder's own does.
func realRoot(folder string) (*nodefs.Root, error) {
	path, err := filetx.RealPath(folder)
	if err != nil {
		return nil, err
	}
	return nodefs.At(path)
}

// isPrivate reports whether a file of the node is one that not every user may read.
func (n node) isPrivate(name string) bool {
	path, err := n.resolve(name, true)
	if err != nil {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode()&0o044 != 0o044
}
