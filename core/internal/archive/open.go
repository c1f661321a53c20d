package archive

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/kgen-project/kgen/core/internal/journal"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/source"
)

const (
	gzipMagic = "\x1f\x8b"
	// maxUnpacked bounds the bytes that are unpacked, kept or not.
	maxUnpacked = 2 << 30
	maxLogs     = 50
)

// Is reports whether some bytes are the start of an archive, or of the paste that [Command] prints.
func Is(head []byte) bool {
	const reach = 16 << 10 // The command itself may come first.
	return bytes.HasPrefix(head, []byte(gzipMagic)) || pasteStart(source.Decode("", "", head[:min(len(head), reach)]).Text) >= 0
}

// Open reads an archive as a stream: a collected one, that of EKS's log collector, or a node's folders in a tar.gz.
func Open(content io.Reader, matcher *journal.Matcher) (Node, error) {
	buffered := bufio.NewReader(content)
	if magic, _ := buffered.Peek(len(gzipMagic)); string(magic) != gzipMagic {
		return openPaste(buffered, matcher)
	}
	unpacked, err := gzip.NewReader(buffered)
	if err != nil {
		return Node{}, err
	}
	limited := &io.LimitedReader{R: unpacked, N: maxUnpacked}
	o := opener{members: tar.NewReader(limited), matcher: matcher}
	for err == nil {
		var header *tar.Header
		if header, err = o.members.Next(); err == nil {
			err = o.read(header)
		}
	}
	if errors.Is(err, io.EOF) {
		_, err = io.Copy(io.Discard, limited) // The checksum is at the end.
	}
	switch {
	case limited.N <= 0:
		return Node{}, fmt.Errorf("it unpacks to more than %d GiB", maxUnpacked>>30)
	case err != nil && o.builder.members == 0:
		return Node{}, errors.New("it is compressed, and holds no tar archive; for a log or a single file, use zcat")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return Node{}, errors.New("it is cut short")
	}
	return o.Node, err
}

type opener struct {
	builder
	members *tar.Reader
	matcher *journal.Matcher
	// kept is the manifest's list. It is nil for an archive that kgen did not write.
	kept map[string]Kept
}

func (o *opener) read(header *tar.Header) error {
	if err := o.count(0); err != nil {
		return err
	}
	name := path.Clean("/" + header.Name)[1:]
	inRoot, isCollected := strings.CutPrefix(name, rootFolder)
	top, _, _ := strings.Cut(name, "/")
	switch {
	case name == manifestName:
		return o.readManifest()
	case o.kept != nil && isCollected:
		return o.readFile(inRoot, header, o.kept[name])
	case o.kept != nil && strings.HasPrefix(name, logFolder) && header.Typeflag == tar.TypeReg:
		return o.readLog(strings.TrimPrefix(name, logFolder))
	case o.kept == nil && slices.Contains([]string{"etc", "var", "usr", "lib", "opt", "run"}, top):
		if node.IsSecretName(path.Base(name)) || header.Size > node.MaxFileSize/16 && !node.IsConfigName(name) {
			return o.readFile(name, header, NameOnly)
		}
		return o.readFile(name, header, Whole)
	case header.Typeflag == tar.TypeReg:
		return o.readFromEKS(name)
	}
	return nil
}

// content returns the present member, cut one byte past what kgen reads of a file.
func (o *opener) content() ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(o.members, node.MaxFileSize+1))
	if err != nil {
		return nil, err
	}
	return content, o.count(len(content))
}

func (o *opener) readManifest() error {
	content, err := o.content()
	if err != nil {
		return err
	}
	var index manifest
	if err := json.Unmarshal(content, &index); index.Version > formatVersion {
		return fmt.Errorf("it has format %d, and this kgen reads only up to %d; get a newer one", index.Version, formatVersion)
	} else if err != nil {
		return fmt.Errorf("%s cannot be read: %w", manifestName, err)
	}
	o.Host, o.kept = index.Host, map[string]Kept{}
	for _, item := range index.Contents {
		o.kept[item.Name] = item.Kept
	}
	return nil
}

func (o *opener) readFile(name string, header *tar.Header, kept Kept) (err error) {
	file := &fstest.MapFile{Mode: 0o644}
	switch {
	case header.Typeflag == tar.TypeDir:
		file.Mode = fs.ModeDir | 0o755
	case header.Typeflag == tar.TypeSymlink:
		file.Mode, file.Data = fs.ModeSymlink, []byte(header.Linkname)
		if header.Linkname == "/dev/null" {
			o.put("dev/null", &fstest.MapFile{}) // That is how systemd masks a file.
		}
	case header.Typeflag != tar.TypeReg || kept == NameOnly:
		file.Sys = notCollected{}
	default:
		if file.Data, err = o.content(); kept == WithoutSecrets {
			o.Redacted = append(o.Redacted, name)
		}
	}
	o.put(name, file)
	return err
}

func (o *opener) readLog(name string) error {
	if len(o.Logs) >= maxLogs {
		return fmt.Errorf("it has more than %d logs", maxLogs)
	}
	log, err := o.matcher.Read(name, o.members)
	o.Logs = append(o.Logs, log)
	return err
}
