package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"time"
)

type member struct {
	name string
	mode fs.FileMode
	data []byte
}

// An archiveFormat packs members under one top folder. The same members always give the same bytes.
type archiveFormat struct {
	extension string
	pack      func(folder string, members []member) ([]byte, error)
}

var (
	tarGzip = archiveFormat{".tar.gz", packTarGzip}
	zipped  = archiveFormat{".zip", packZip}

	fixedTime = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
)

func packTarGzip(folder string, members []member) ([]byte, error) {
	var out bytes.Buffer
	compressor := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressor)
	for _, m := range members {
		header := &tar.Header{Name: folder + "/" + m.name, Mode: int64(m.mode), Size: int64(len(m.data)), ModTime: fixedTime}
		if err := archive.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(m.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), compressor.Close())
	return out.Bytes(), err
}

func packZip(folder string, members []member) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, m := range members {
		header := &zip.FileHeader{Name: folder + "/" + m.name, Method: zip.Deflate, Modified: fixedTime}
		header.SetMode(m.mode)
		file, err := archive.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := file.Write(m.data); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}

// membersUnder returns a folder's files in name order.
func membersUnder(folder string) ([]member, error) {
	var members []member
	root := os.DirFS(folder)
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(root, name)
		members = append(members, member{name, 0o644, data})
		return err
	})
	return members, err
}
