package main

import (
	"cmp"
	"errors"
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
const guideOnNode = "var/lib/kgen/" + guideName

// writeInPlace applies a migration to the node's own files: all of it, or none.
func (m *migrateCommand) writeInPlace(target node, result *core.Result) error {
	if !m.force {
		if err := checkOneHop(result.Choices); err != nil {
			return err
		}
	}
	var edits, guides []filetx.Change
	for _, file := range result.Files {
		if file.Apply == "keep" {
			continue
		}
		change, err := target.changeFor(file)
		if err != nil {
			return fmt.Errorf("cannot write %s: %w; no file was changed", file.Name, nodefs.Cause(err))
		}
		if file.Apply == "" {
			guides = append(guides, change)
		} else {
			edits = append(edits, change)
		}
	}
	if len(edits) == 0 {
		m.say("The files need no change, so nothing was written. -o DIR writes the guide.")
		return nil
	}
	if err := filetx.Apply(append(edits, guides...)); err != nil {
		return err
	}
	var rows [][]string
	for _, edit := range edits {
		rows = append(rows, []string{edit.Path, cmp.Or(edit.Backup, "(new)")})
	}
	m.remarks.Table([]string{"CHANGED", "BACKUP"}, rows)
	for _, guide := range guides {
		m.say("\nChanged %s and restarted nothing. Next, follow %s.", report.Count(len(edits), "file"), guide.Path)
	}
	switch chosen(result.Choices, "installer") {
	case "kubespray":
		m.say("Warning: Kubespray will overwrite these files on its next run. Make the same changes in its inventory.")
	case "cluster-api":
		m.say("Warning: Cluster API replaces machines from their templates, so these edits will be lost. Make the same changes in the templates.")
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
	name := file.Name
	if file.Apply == "" && n.folder != "" {
		name = guideOnNode
	}
	var err error
	if change.Path, err = n.resolve(name, !change.Remove); err != nil {
		return change, err
	}
	if file.RenamedFrom != "" {
		if change.Like, err = n.stat(file.RenamedFrom); err != nil {
			return change, err
		}
	}
	if _, err := os.Lstat(change.Path); errors.Is(err, fs.ErrNotExist) {
		return change, nil
	}
	// What is new to the core may still replace something here: an earlier guide, or a file that was not read.
	backup := cmp.Or(file.Backup, name+".kgen-backup")
	if n.folder == "" {
		change.Backup = filepath.Join(filepath.Dir(change.Path), filepath.Base(backup))
		return change, nil
	}
	change.Backup, err = n.resolve(backup, false)
	return change, err
}

func (n node) stat(name string) (fs.FileInfo, error) {
	path, err := n.resolve(name, true)
	if err != nil {
		return nil, err
	}
	return os.Stat(path)
}

// resolve returns the path of a name in a result. A linked file is edited where the link leads, so the link stays.
func (n node) resolve(name string, followLink bool) (string, error) {
	if n.folder == "" {
		at := slices.IndexFunc(n.files, func(path string) bool { return filepath.Base(path) == name })
		switch {
		case at < 0:
			return name, nil // A new file goes into the current folder.
		case followLink:
			return filepath.EvalSymlinks(n.files[at])
		default:
			return n.files[at], nil
		}
	}
	root, err := nodefs.Open(n.folder)
	if err != nil {
		return "", err
	}
	if followLink {
		return root.Resolve(name)
	}
	folder, err := root.Resolve(filepath.ToSlash(filepath.Dir(name)))
	return filepath.Join(folder, filepath.Base(name)), err
}
