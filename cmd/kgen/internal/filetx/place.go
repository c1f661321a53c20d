package filetx

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	securejoin "github.com/cyphar/filepath-securejoin"
)

// A Place says where a set of files has its lock, its journal and its record.
type Place struct {
	// root holds every file. It is empty for loose files.
	root string
	// homes are the folders that may hold a record.
	homes []string
	locks []string
}

// Under returns the place of the files under a root, whose record is in the folder of the given name.
func Under(root, home string) (Place, error) {
	root, err := RealPath(root)
	if err != nil {
		return Place{}, err
	}
	home, err = securejoin.SecureJoin(root, home)
	return Place{root: root, homes: []string{home}, locks: []string{root}}, err
}

// Among returns the place of loose files, whose record is in one of their folders. The others are only locked.
func Among(folders []string, others ...string) Place {
	homes := slices.Compact(slices.Sorted(slices.Values(folders)))
	return Place{homes: homes, locks: slices.Concat(homes, others)}
}

// RealPath returns an absolute path without symbolic links. Its end need not exist, but a broken link is an error.
func RealPath(path string) (string, error) {
	if !filepath.IsAbs(path) {
		here, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = here + string(filepath.Separator) + path // Join would drop a link that ".." follows.
	}
	resolved, err := filepath.EvalSymlinks(path)
	if path = filepath.Clean(path); err == nil || exists(path) || filepath.Dir(path) == path {
		return resolved, err
	}
	folder, err := RealPath(filepath.Dir(path))
	return filepath.Join(folder, filepath.Base(path)), err
}

// homeFor keeps to one record, so that writes are undone in order. The first goes into a folder that is written to anyway.
func (p Place) homeFor(steps []step) string {
	if home := p.newestHome(); exists(filepath.Join(home, recordName)) {
		return home
	}
	for _, home := range p.homes {
		if slices.ContainsFunc(steps, func(s step) bool { return s.Staging == home }) {
			return home
		}
	}
	return p.homes[0]
}

// journalFolders lists where a journal may be. It is written before any folder is made, so it may be above its home.
func (p Place) journalFolders() []string {
	folders := slices.Clone(p.homes)
	for folder := folders[0]; p.root != "" && folder != p.root; {
		folder = filepath.Dir(folder)
		folders = append(folders, folder)
	}
	return folders
}

// Journal returns the path of the journal of a write that has begun and not ended, or "".
func (p Place) Journal() string {
	for _, folder := range p.journalFolders() {
		if found := phaseIn(folder); found != "" {
			return journalPath(folder, found)
		}
	}
	return ""
}

// store returns a path as a file in the folder keeps it: relative, so that a copy of the files works too.
// Its escapes let JSON hold a name that is not UTF-8.
func (p Place) store(folder, path string) string {
	if p.root != "" {
		folder = p.root
	}
	if relative, err := filepath.Rel(folder, path); err == nil {
		path = relative
	}
	return strings.TrimSuffix(strconv.Quote(filepath.ToSlash(path))[1:], `"`)
}

// load is the reverse of store. A path never leads out of a root, whoever wrote it down.
func (p Place) load(folder, stored string) (string, error) {
	path, err := strconv.Unquote(`"` + stored + `"`)
	switch path = filepath.FromSlash(path); {
	case err != nil || path == "" || p.root != "" && !filepath.IsLocal(path):
		return "", fmt.Errorf("%q is not one of the node's paths", stored)
	case p.root != "":
		parent, err := securejoin.SecureJoin(p.root, filepath.Dir(path))
		return filepath.Join(parent, filepath.Base(path)), err
	case filepath.IsAbs(path):
		return path, nil
	}
	return filepath.Join(folder, path), nil
}

// loadFolder also follows a link at the end of the path.
func (p Place) loadFolder(folder, stored string) (string, error) {
	path, err := p.load(folder, stored)
	if err != nil || p.root == "" {
		return path, err
	}
	return securejoin.SecureJoin(p.root, strings.TrimPrefix(path, p.root))
}

// checkAuthor refuses another user's file among loose ones, since nothing bounds the paths that it names.
func (p Place) checkAuthor(path string) error {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errNotRegular
	case p.root == "" && !isOwn(info):
		return errors.New("it belongs to another user")
	}
	return nil
}

// printable keeps a name on one line of a message.
func printable(path string) string {
	if strings.ContainsFunc(path, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(path)
	}
	return path
}
