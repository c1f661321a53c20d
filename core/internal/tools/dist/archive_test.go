package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io/fs"
	"testing"
)

var members = []member{{"kgen", 0o755, []byte("binary")}}

func TestTarHoldsNothingOfTheMachine(t *testing.T) {
	data, err := tarGzip.pack("top", members)
	if err != nil {
		t.Fatal(err)
	}
	compressed, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	header, err := tar.NewReader(compressed).Next()
	if err != nil {
		t.Fatal(err)
	}
	if header.Name != "top/kgen" || header.Mode != 0o755 || !header.ModTime.Equal(fixedTime) || header.Uid != 0 || !compressed.ModTime.IsZero() {
		t.Errorf("got %+v", header)
	}
}

func TestZipHoldsNothingOfTheMachine(t *testing.T) {
	data, err := zipped.pack("top", members)
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	content, err := fs.ReadFile(archive, "top/kgen")
	if err != nil || string(content) != "binary" || !archive.File[0].Modified.Equal(fixedTime) {
		t.Errorf("got %q, %v, %+v", content, err, archive.File[0])
	}
}
