package archive

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/kgen-project/kgen/core/internal/host"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/source"
)

// A Recorder is a node's file system that notes what is asked of it. So an archive has just what a reader needs.
type Recorder struct {
	root fs.FS
	// asked has each name that was looked at, and true for those that were opened.
	asked map[string]bool
}

// Record returns a recorder for a root.
func Record(root fs.FS) *Recorder { return &Recorder{root, map[string]bool{}} }

func (r *Recorder) note(name string) {
	if !r.asked[name] {
		r.asked[name] = false
	}
}

// Open implements [fs.FS].
func (r *Recorder) Open(name string) (fs.File, error) {
	r.asked[name] = true
	return r.root.Open(name)
}

// ReadDir implements [fs.ReadDirFS].
func (r *Recorder) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(r.root, name)
	r.note(name)
	for _, entry := range entries {
		r.note(path.Join(name, entry.Name()))
	}
	return entries, err
}

// Stat implements [fs.StatFS].
func (r *Recorder) Stat(name string) (fs.FileInfo, error) {
	r.note(name)
	return fs.Stat(r.root, name)
}

// Lstat implements [fs.ReadLinkFS].
func (r *Recorder) Lstat(name string) (fs.FileInfo, error) {
	r.note(name)
	return fs.Lstat(r.root, name)
}

// ReadLink implements [fs.ReadLinkFS].
func (r *Recorder) ReadLink(name string) (string, error) {
	r.note(name)
	return fs.ReadLink(r.root, name)
}

// A member is one entry of an archive that is being written.
type member struct {
	kind    byte
	content []byte
	link    string
	kept    Kept
}

// Write returns a tar.gz of what was asked for and of some logs, without their secrets, and the list of its files.
// It holds no date and no owner, so the same node always gives the same bytes.
func (r *Recorder) Write(facts host.Facts, logs []node.Input) ([]byte, []Item, error) {
	members := map[string]member{}
	for _, name := range slices.Sorted(maps.Keys(r.asked)) {
		if err := r.add(members, name); err != nil {
			return nil, nil, err
		}
	}
	for _, log := range logs {
		name := logFolder + path.Base(log.Name)
		if _, isTaken := members[name]; isTaken {
			return nil, nil, errors.New("two logs are named " + path.Base(log.Name) + "; rename one")
		}
		members[name] = withoutSecrets(log.Content)
	}
	names, index := slices.Sorted(maps.Keys(members)), manifest{Version: formatVersion, Host: facts}
	for _, name := range names {
		if members[name].kind == tar.TypeReg {
			index.Contents = append(index.Contents, Item{name, members[name].kept})
		}
	}
	list, _ := json.MarshalIndent(index, "", "  ") // It has only strings and numbers.
	members[manifestName] = member{kind: tar.TypeReg, content: append(list, '\n')}

	var out bytes.Buffer
	packed := gzip.NewWriter(&out)
	archive := tar.NewWriter(packed)
	for _, name := range slices.Insert(names, 0, manifestName) {
		m := members[name]
		header := &tar.Header{Typeflag: m.kind, Name: name, Linkname: m.link, Size: int64(len(m.content)), Mode: 0o600, ModTime: time.Unix(0, 0)}
		if m.kind == tar.TypeDir {
			header.Name, header.Mode = name+"/", 0o700
		}
		if err := archive.WriteHeader(header); err != nil {
			return nil, nil, err
		}
		_, _ = archive.Write(m.content) // A buffer takes every write.
	}
	err := errors.Join(archive.Close(), packed.Close())
	return out.Bytes(), index.Contents, err
}

// add puts what a name leads to among the members, with the links on the way.
func (r *Recorder) add(members map[string]member, name string) error {
	target, err := resolve(name, func(step string) (string, bool) {
		link, err := fs.ReadLink(r.root, step)
		if err == nil {
			members[rootFolder+step] = member{kind: tar.TypeSymlink, link: link}
		}
		return link, err == nil
	})
	info, absent := fs.Stat(r.root, name)
	switch _, isKnown := members[rootFolder+target]; {
	case err != nil || absent != nil || target == ".":
	case info.IsDir():
		members[rootFolder+target] = member{kind: tar.TypeDir}
	case r.asked[name]:
		content, err := r.content(name)
		members[rootFolder+target] = withoutSecrets(content)
		return err
	case !isKnown:
		members[rootFolder+target] = member{kind: tar.TypeReg, kept: NameOnly}
	}
	return nil
}

func (r *Recorder) content(name string) ([]byte, error) {
	if entry, isDatabase := node.PackageEntry(r.root, name); isDatabase {
		return []byte(entry), nil
	}
	file, err := r.root.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, node.MaxFileSize+1))
}

func withoutSecrets(content []byte) member {
	file := source.Decode("", "", content)
	if text := source.Redact(file.Text); text != file.Text {
		return member{kind: tar.TypeReg, content: file.Encode(text), kept: WithoutSecrets}
	}
	return member{kind: tar.TypeReg, content: content, kept: Whole}
}

// RecordOwnFiles asks for the files that only diff and migrate read: the host's name, and those that kgen writes for some choices.
func (r *Recorder) RecordOwnFiles() {
	r.asked["etc/hostname"] = true
	for _, dir := range []string{"etc/systemd/system", "etc/tmpfiles.d", "etc/rpi/swap.conf.d"} {
		entries, _ := fs.ReadDir(r.root, dir)
		for _, entry := range entries {
			if name := entry.Name(); strings.HasSuffix(name, ".slice") || strings.Contains(name, "kgen") {
				r.asked[path.Join(dir, name)] = true
			}
		}
	}
}
