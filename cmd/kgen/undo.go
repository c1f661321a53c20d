package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kgen-project/kgen/cmd/kgen/internal/filetx"
	"github.com/kgen-project/kgen/cmd/kgen/internal/report"
)

type undoCommand struct {
	*console
	root   string
	format *formatFlag
}

// An undoneFile is one row of undo's result. Its action is "restored" or "removed".
type undoneFile struct {
	Name   string `json:"name"`
	Action string `json:"action"`
}

func newUndoCommand(console *console) *cobra.Command {
	u := &undoCommand{console: console}
	command := &cobra.Command{
		Use:   "undo (--root DIR | PATH...)",
		Short: "Take back the last apply or migrate --write",
		Long: `Take back the last apply or migrate --write, whole: restore each file that it edited or removed,
and remove those that it made. Name the node as you did for that write. It restarts nothing.
If any of the files has changed since, it changes none. Run it again for the write before.

Exit status: 0 if the write was taken back, 2 if it was not or there is none.`,
		Example: `  sudo kgen undo --root /
  kgen undo kubeadm.yaml`,
		RunE: func(_ *cobra.Command, paths []string) error { return u.run(paths) },
	}
	command.Flags().StringVar(&u.root, "root", "", "the node whose file system is at `DIR`")
	_ = command.MarkFlagDirname("root") // The flag exists.
	u.format = addFormatFlag(command)
	return command
}

func (u *undoCommand) run(paths []string) error {
	target, err := u.node(paths)
	if err != nil {
		return err
	}
	given := target.files
	target = target.settled()
	place, err := target.place()
	if err != nil {
		return err
	}
	writer, recovered, err := u.startWriting(place)
	if err != nil {
		return err
	}
	defer writer.Close()
	// A write that was rolled back, or an undo that was finished, is all that was asked for.
	if slices.ContainsFunc(recovered, func(r filetx.Recovery) bool { return r.Undo == r.Finished }) {
		return u.print(target, nil)
	}
	var named []string
	for _, path := range given {
		link, file := namedAndTarget(path)
		named = append(named, link, file)
	}
	undone, err := writer.Undo(named, guideName)
	if errors.Is(err, filetx.ErrNothingToUndo) && len(given) > 0 {
		return fmt.Errorf("%w beside these files.\nIt lies beside only one file of a write, so name all that you named then, or the same --root", err)
	}
	if changed, ok := errors.AsType[*filetx.ChangedError](err); ok {
		return refuseUndo(target, changed.Paths)
	}
	if err != nil {
		return err
	}
	return u.print(target, undone)
}

func (u *undoCommand) node(paths []string) (node, error) {
	switch {
	case (u.root == "") == (len(paths) == 0):
		return node{}, errors.New("name the node as you did for the write: either --root DIR, or its files")
	case u.root != "":
		return node{folder: u.root, isRoot: true}, nil
	case slices.Contains(paths, "-"):
		return node{}, errors.New("standard input was never written to; name the file")
	}
	nodes := sortIntoNodes(paths)
	if len(nodes) > 1 {
		return node{}, errors.New("undo takes one node at a time, and each folder is a node")
	}
	return nodes[0], nil
}

func refuseUndo(target node, changed []string) error {
	var list strings.Builder
	for _, path := range changed {
		fmt.Fprintf(&list, "\n  %s", report.Visible(target.shown(path)))
		if !exists(path) {
			list.WriteString(" (gone)")
		}
	}
	return fmt.Errorf("nothing was undone, because the content or permissions of these files have changed since the write:%s\n"+
		"Put them back as the write left them, or restore the .kgen-backup files by hand", &list)
}

func (u *undoCommand) print(target node, undone []filetx.Undone) error {
	files, rows := []undoneFile{}, [][]string(nil)
	for _, file := range undone {
		row := undoneFile{target.shown(file.Path), "restored"}
		if file.Removed {
			row.Action = "removed"
		}
		files, rows = append(files, undoneFile{filepath.ToSlash(row.Name), row.Action}), append(rows, []string{row.Name, row.Action})
	}
	if u.format.name == formatJSON {
		return u.json(map[string]any{"files": files})
	}
	if len(rows) > 0 {
		u.results.Table([]string{"FILE", "ACTION"}, rows)
		u.say("\nTook back the last write, and restarted nothing. Restart what you restarted after it.")
	}
	return nil
}
