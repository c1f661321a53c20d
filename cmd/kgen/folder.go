package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/kgen-project/kgen/cmd/kgen/internal/filetx"
	"github.com/kgen-project/kgen/cmd/kgen/internal/nodefs"
	"github.com/kgen-project/kgen/cmd/kgen/internal/report"
	"github.com/kgen-project/kgen/core"
)

const guideName = "migration-guide.md"

// writeFolder writes files into a folder by name, or at their node paths: all of them, or none.
func (c *console) writeFolder(folder string, files []core.File, tree, force bool) error {
	root, err := nodefs.At(folder)
	if err != nil {
		return err
	}
	var changes []filetx.Change
	var rows [][]string
	var differing []string
	for _, file := range files {
		name := file.Name
		if tree && file.Path != "" {
			name = strings.TrimPrefix(file.Path, "/")
		}
		shown := filepath.Join(folder, name)
		path, err := root.Resolve(name)
		if err != nil {
			return fmt.Errorf("cannot write %s: %w; no file was changed", shown, nodefs.Cause(err))
		}
		rows = append(rows, []string{shown, file.Apply, file.Path})
		present, err := fs.ReadFile(root, name)
		if err == nil && bytes.Equal(present, file.Bytes()) {
			continue
		}
		if !errors.Is(err, fs.ErrNotExist) {
			differing = append(differing, shown)
		}
		changes = append(changes, filetx.Change{Path: path, Content: file.Bytes(), Mode: newFileMode(file)})
	}
	if len(differing) > 0 && !force {
		return fmt.Errorf("nothing was written, because these files exist and differ:\n  %s\nChoose another folder, or add --force to replace them", strings.Join(differing, "\n  "))
	}
	if err := filetx.Apply(changes); err != nil {
		return err
	}
	c.remarks.Table([]string{"FILE", "APPLY", "ON THE NODE"}, rows)
	c.say("\nWrote %s. Next, follow %s.", report.Count(len(changes), "file"), filepath.Join(folder, guideName))
	return nil
}

func newFileMode(file core.File) os.FileMode {
	switch {
	case file.Executable:
		return 0o755
	case file.Apply == "edit", file.Apply == "keep":
		return 0o600 // A copy of a user's file may hold a token.
	default:
		return 0o644
	}
}
