package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/cmd/kgen/internal/filetx"
	"github.com/kgen-project/kgen/cmd/kgen/internal/nodefs"
	"github.com/kgen-project/kgen/cmd/kgen/internal/report"
	"github.com/kgen-project/kgen/core"
)

const guideName = "migration-guide.md"

// writeFolder writes files into a folder by name, or at their node paths: all of them, or none.
func (c *console) writeFolder(folder string, files []core.File, tree, force bool) error {
	writer, err := c.lockFolder(folder)
	if err != nil {
		return err
	}
	defer writer.Close()
	var changes []filetx.Change
	var rows [][]string
	var differing, folders []string
	for _, file := range files {
		name := file.Name
		if tree && file.Path != "" {
			name = strings.TrimPrefix(file.Folder+file.Path, "/")
		}
		shown := report.Visible(filepath.Join(folder, name))
		path, err := outputPath(folder, name)
		if err != nil {
			return fmt.Errorf("cannot write %s: %w; no file was changed", shown, nodefs.Cause(err))
		}
		if file.Folder == "" {
			rows = append(rows, []string{shown, file.Apply, file.Path})
		} else {
			folders = append(folders, file.Folder)
		}
		writer.WillRead(path)
		if hasContent(path, file.Bytes()) {
			continue
		}
		if exists(path) {
			differing = append(differing, shown)
		}
		changes = append(changes, filetx.Change{
			Path: path, Content: file.Bytes(), Mode: newFileMode(file), Private: file.Private, Staging: stagingIn(folder, path),
		})
	}
	if len(differing) > 0 && !force {
		return fmt.Errorf("nothing was written, because these files exist and differ:\n  %s\n"+
			"Choose another folder, or add --force to replace them", strings.Join(differing, "\n  "))
	}
	if err := writer.Apply(changes); err != nil {
		return err
	}
	if folders == nil {
		c.remarks.Table([]string{"FILE", "APPLY", "ON THE NODE"}, rows)
	} else {
		c.say("%s has a folder for each of: %s.", folder, report.SomeOf(slices.Compact(folders)))
	}
	if tree {
		c.say("A guide's commands take the files of -o without --tree.")
	}
	c.say("\nWrote %s. Next, follow %s.", report.Count(len(changes), "file"), filepath.Join(folder, guideName))
	return nil
}

func (c *console) lockFolder(folder string) (*filetx.Writer, error) {
	if _, err := nodefs.At(folder); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return nil, fmt.Errorf("cannot write %s: %w; no file was changed", folder, nodefs.Cause(err))
	}
	place, err := filetx.Under(folder, ".")
	if err != nil {
		return nil, err
	}
	writer, _, err := c.startWriting(place)
	return writer, err
}

// stagingIn keeps hidden files inside the output folder, which is all that its journal can name.
func stagingIn(folder, path string) string {
	if root, err := filetx.RealPath(folder); err == nil && !filetx.Contains(root, stagingFor(path)) {
		return root
	}
	return stagingFor(path)
}

func hasContent(path string, content []byte) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false // To read a pipe may never end.
	}
	present, err := os.ReadFile(path)
	return err == nil && bytes.Equal(present, content)
}

// outputPath follows the symbolic links of a name, as long as they lead to something in the folder.
// In a node's tree, an absolute link starts from the folder.
func outputPath(folder, name string) (string, error) {
	top, err := filetx.RealPath(folder)
	if err != nil {
		return "", err
	}
	root, err := nodefs.At(top)
	if err != nil {
		return "", err
	}
	if !fs.ValidPath(name) {
		return "", fs.ErrInvalid
	}
	at := top
	for part := range strings.SplitSeq(name, "/") {
		at = filepath.Join(at, part)
		link, err := os.Readlink(at)
		if err != nil {
			continue
		}
		if target, err := filepath.EvalSymlinks(at); err == nil && filetx.Contains(top, target) {
			at = target
			continue
		}
		relative, _ := filepath.Rel(top, at) // It is under the top.
		target, err := root.Resolve(filepath.ToSlash(relative))
		if err != nil || !exists(target) || !filepath.IsAbs(link) || !strings.Contains(name, "/") {
			return "", errors.New("the symbolic link " + report.Visible(filepath.Join(folder, relative)) + " leads to nothing in that folder")
		}
		at = target
	}
	return at, nil
}

func newFileMode(file core.File) os.FileMode {
	switch {
	case file.Executable:
		return 0o755
	case file.Apply == "edit", file.Apply == "keep", file.RenamedFrom != "":
		return 0o600 // A copy of a user's file may hold a token.
	default:
		return 0o644
	}
}
