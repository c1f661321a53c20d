// Package nodefs shows a folder as a node's whole file system.
package nodefs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	securejoin "github.com/cyphar/filepath-securejoin"
)

// Root is a node's file system. Symbolic links resolve inside it, absolute ones too.
type Root struct{ dir string }

// At returns the file system under dir, which need not exist yet.
func At(dir string) (*Root, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(absolute); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file, where a folder is needed", dir)
	}
	return &Root{dir: absolute}, nil
}

// Open returns the file system under an existing dir.
func Open(dir string) (*Root, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", dir, Cause(err))
	}
	return At(dir)
}

// IsMachine reports whether this is the running machine's own file system.
func (r *Root) IsMachine() bool {
	resolved, err := filepath.EvalSymlinks(r.dir)
	return err == nil && resolved == "/"
}

// Resolve returns the path on this machine that a name under the root leads to. It need not exist.
func (r *Root) Resolve(name string) (string, error) {
	if !fs.ValidPath(name) {
		return "", fs.ErrInvalid
	}
	return securejoin.SecureJoin(r.dir, filepath.FromSlash(name))
}

var errSpecial = errors.New("not a regular file or folder")

// Open implements [fs.FS].
func (r *Root) Open(name string) (fs.File, error) {
	path, _, err := r.locate(name)
	if err == nil {
		var file *os.File
		if file, err = os.Open(path); err == nil {
			return file, nil
		}
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: Cause(err)}
}

// Stat implements [fs.StatFS], so that a file can be looked at without being opened.
func (r *Root) Stat(name string) (fs.FileInfo, error) {
	_, info, err := r.locate(name)
	if err != nil {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: Cause(err)}
	}
	return info, nil
}

// Lstat implements [fs.ReadLinkFS], so that a link which leads nowhere can be told from nothing.
func (r *Root) Lstat(name string) (fs.FileInfo, error) {
	if name == "." {
		return r.Stat(name)
	}
	link, err := r.ResolveFolder(name)
	if err != nil {
		return nil, err
	}
	return os.Lstat(link)
}

// ReadLink implements [fs.ReadLinkFS].
func (r *Root) ReadLink(name string) (string, error) {
	link, err := r.ResolveFolder(name)
	if err != nil {
		return "", err
	}
	return os.Readlink(link)
}

// ResolveFolder is Resolve for all but a name's last element.
func (r *Root) ResolveFolder(name string) (string, error) {
	if !fs.ValidPath(name) {
		return "", fs.ErrInvalid
	}
	folder, err := r.Resolve(filepath.ToSlash(filepath.Dir(name)))
	return filepath.Join(folder, filepath.Base(name)), err
}

// locate refuses pipes and devices, whose reading may never end.
func (r *Root) locate(name string) (string, fs.FileInfo, error) {
	path, err := r.Resolve(name)
	if err != nil {
		return "", nil, err
	}
	// A link to /dev/null masks a systemd drop-in, and a copy of a node has no /dev.
	masked := path == filepath.Join(r.dir, "dev", "null")
	if masked {
		path = os.DevNull
	}
	info, err := os.Stat(path)
	if err == nil && !masked && !info.IsDir() && !info.Mode().IsRegular() {
		err = errSpecial
	}
	return path, info, err
}

// Cause strips the operation and path from a file error, for a message that names the file itself.
func Cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
