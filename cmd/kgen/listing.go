package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/kgen-project/kgen/cmd/kgen/internal/nodefs"
	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/internal/skip"
)

// maxLevels is how far below a named folder kgen looks, as in fleet/pool/node.
const maxLevels = 2

// A listing sorts every entry of a folder. Names alone decide, so that keys and kubeconfigs are never opened.
type listing struct {
	// isRoot is true for a node's file system.
	isRoot bool
	files  []string
	// folders may be other nodes.
	folders []string
	skipped []core.Skipped
	// targets has the real path of each file, which may have several names.
	targets map[string]bool
}

func listFolder(folder string) *listing {
	l := &listing{isRoot: isRoot(folder), targets: map[string]bool{}}
	l.add(folder, "", 0)
	return l
}

func isRoot(folder string) bool { return core.IsNodeRoot(os.DirFS(folder)) }

func (l *listing) skip(name, reason string) {
	l.skipped = append(l.skipped, core.Skipped{Name: name, Reason: reason})
}

// add sorts the entries of a folder, whose own name within the listed one is prefix.
func (l *listing) add(folder, prefix string, level int) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		l.skip(folder, nodefs.Cause(err).Error())
	}
	for _, entry := range entries {
		name, full := prefix+entry.Name(), filepath.Join(folder, entry.Name())
		if core.IsAsideName(name) || l.isRoot && !core.IsConfigName(name) {
			continue
		}
		switch info, err := os.Stat(full); {
		case l.isRoot:
			l.skip(full, skip.AtTopOfRoot)
		case errors.Is(err, fs.ErrNotExist):
			l.skip(full, "it is a link to something that is not there")
		case err != nil:
			l.skip(full, nodefs.Cause(err).Error())
		case !info.IsDir() && !info.Mode().IsRegular():
			l.skip(full, "it is not a regular file")
		case !info.IsDir():
			l.addFile(full, name)
		case core.IsConfigName(name+"/") && level < maxLevels && !isRoot(full):
			l.add(full, name+"/", level+1)
		default:
			l.folders = append(l.folders, full)
		}
	}
}

func (l *listing) addFile(full, name string) {
	target, err := filepath.EvalSymlinks(full)
	switch {
	case err != nil:
		l.skip(full, nodefs.Cause(err).Error())
	case !core.IsConfigName(name):
		l.skip(full, skip.UnusualName)
	case core.IsSecretName(filepath.Base(target)):
		l.skip(full, "it links to "+filepath.Base(target)+", which may be a key or a kubeconfig")
	case !l.targets[target]:
		l.targets[target], l.files = true, append(l.files, full)
	}
}

// asNode returns the one node that a listed folder is.
func (l *listing) asNode(folder string) node {
	for _, other := range l.folders {
		if entries, err := os.ReadDir(other); err != nil {
			l.skip(other, nodefs.Cause(err).Error())
		} else if len(entries) > 0 {
			l.skip(other, "it is a folder, and was not taken for a part of this node")
		}
	}
	if len(l.files) == 0 {
		return node{folder: folder, isRoot: true, skipped: l.skipped}
	}
	return node{files: l.files, skipped: l.skipped, label: folder}
}

// withFleets replaces each folder by the nodes that it holds.
func withFleets(named []node) []node {
	var nodes []node
	for _, n := range named {
		if n.folder == "" || n.isRoot {
			nodes = append(nodes, n)
		} else if found := nodesIn(n.folder, 0); len(found) > 0 {
			nodes = append(nodes, found...)
		} else {
			nodes = append(nodes, n) // Reading it says why it is no node.
		}
	}
	return nodes
}

// nodesIn returns a folder's nodes: its node folders, each of its several dumps, and its other files together.
func nodesIn(folder string, level int) []node {
	l := listFolder(folder)
	if l.isRoot {
		return []node{l.asNode(folder)}
	}
	var nodes []node
	var dumps, others []string
	for _, file := range l.files {
		if isConfigzDump(file) {
			dumps = append(dumps, file)
		} else {
			others = append(others, file)
		}
	}
	// Beside a dump, JSON that holds nothing is a dump that failed.
	others = slices.DeleteFunc(others, func(file string) bool {
		hasFailed := len(dumps) > 0 && filepath.Ext(file) == ".json" && node{files: []string{file}}.holdsNothing()
		if hasFailed {
			dumps = append(dumps, file)
		}
		return hasFailed
	})
	if len(dumps) > 1 {
		l.files = others
		for _, dump := range dumps {
			nodes = append(nodes, node{files: []string{dump}})
		}
	}
	l.folders = slices.DeleteFunc(l.folders, func(other string) bool {
		before := len(nodes)
		if level < maxLevels {
			nodes = append(nodes, nodesIn(other, level+1)...)
		}
		return len(nodes) > before
	})
	own := l.asNode(folder)
	if len(own.files) > 0 && (level == 0 && len(nodes) == 0 || !own.holdsNothing()) {
		return append(nodes, own)
	}
	// What belongs to no node is reported with the first.
	if len(nodes) > 0 {
		for _, file := range l.files {
			l.skip(file, "kgen found no kubelet, kubeadm or runtime settings in it")
		}
		nodes[0].skipped = append(nodes[0].skipped, l.skipped...)
	}
	return nodes
}

func (n node) holdsNothing() bool {
	return errors.Is(check.ask(n, nil).err, core.ErrNothingFound)
}
