// Package archive takes a node elsewhere: it writes what kgen reads into one file, and opens such files.
package archive

import (
	"errors"
	"fmt"
	"io/fs"
	"testing/fstest"

	"github.com/kgen-project/kgen/core/internal/host"
	"github.com/kgen-project/kgen/core/internal/journal"
	"github.com/kgen-project/kgen/core/internal/node"
)

// The layout of a collected archive. formatVersion is raised when an older kgen would misread it.
const (
	formatVersion = 1
	manifestName  = "kgen-collect.json"
	rootFolder    = "root/"
	logFolder     = "logs/"
)

// A manifest is the first member of a collected archive.
type manifest struct {
	Version  int        `json:"version"`
	Host     host.Facts `json:"host"`
	Contents []Item     `json:"contents"`
}

// An Item is a file of the archive, by its name there.
type Item struct {
	Name string `json:"name"`
	Kept Kept   `json:"kept"`
}

// Kept says how much of a file an archive has.
type Kept string

// The ways to keep a file.
const (
	Whole          Kept = "whole"
	WithoutSecrets Kept = "without-secrets"
	NameOnly       Kept = "name-only"
)

// A Node is what an archive holds: a root, or loose files.
type Node struct {
	Root   fs.FS
	Inputs []node.Input
	Logs   []*journal.Log
	Host   host.Facts
	// IsPartial is true if the root may lack files that the node has.
	IsPartial bool
	// Redacted names the root's files whose secrets were replaced.
	Redacted []string
	// Unread counts the members that are neither a node's files nor its logs.
	Unread int
}

// maxMembers bounds an archive's entries, as [node.MaxTotalSize] bounds the files among them.
const maxMembers = 50 * node.MaxFiles

// A builder gathers a root in memory.
type builder struct {
	Node
	files          fstest.MapFS
	members, bytes int
}

// notCollected marks a file of which only the name is known.
type notCollected struct{}

var errNotCollected = errors.New("the archive has only its name")

// count adds a member and the size of what is kept of it, and fails past a limit.
func (b *builder) count(size int) error {
	b.members, b.bytes = b.members+1, b.bytes+size
	switch {
	case b.members > maxMembers:
		return fmt.Errorf("it has more than %d entries", maxMembers)
	case b.bytes > node.MaxTotalSize:
		return fmt.Errorf("the node's files in it are larger than %d MiB together", node.MaxTotalSize>>20)
	}
	return nil
}

func (b *builder) put(name string, file *fstest.MapFile) {
	if b.files == nil {
		b.files = fstest.MapFS{}
		b.Root = memoryRoot{b.files}
	}
	b.files[name] = file
}
