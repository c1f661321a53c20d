package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kgen-project/kgen/cmd/kgen/internal/nodefs"
	"github.com/kgen-project/kgen/core"
)

// A node is where one node's files are: under a folder, or loose.
type node struct {
	folder string
	// isRoot is set by --root, and by settled. Any other folder may turn out to hold loose files.
	isRoot bool
	files  []string
	// label is the folder that the loose files were found in.
	label string
	// skipped is what was found beside the node's files, and is not opened.
	skipped []core.Skipped
	// logs are given with --log. Without any, readsOwnLogs has those of this machine read.
	logs         []string
	readsOwnLogs bool
	// live is set for a node of a running cluster. Its name is the label, and dump fetches its /configz.
	live *core.LiveNode
	dump func() (core.Input, error)
}

func (n node) name() string {
	return cmp.Or(n.folder, n.label, strings.Join(n.files, " "))
}

// nodeFlags are the flags of every command that reads a node.
type nodeFlags struct {
	root    string
	choices *choiceFlags
	cluster *clusterFlags
}

func addNodeFlags(command *cobra.Command) *nodeFlags {
	flags := &nodeFlags{}
	command.Flags().StringVar(&flags.root, "root", "", "read the node whose file system is at `DIR`; / also reads this machine's facts")
	flags.cluster = addClusterFlags(command)
	flags.choices = addChoiceFlags(command)
	return flags
}

// read returns the choices, and the nodes that the command line names.
func (f *nodeFlags) read(paths []string) (*selection, []node, error) {
	live, err := f.cluster.wanted(cmp.Or(append([]string{f.root}, paths...)...))
	switch {
	case err != nil:
		return nil, nil, err
	case f.root != "" && len(paths) > 0:
		return nil, nil, fmt.Errorf("give --root or paths, not both (%q is a path)", paths[0])
	case f.root == "" && len(paths) == 0 && f.cluster != nil && !live:
		return nil, nil, errors.New("name a node: --root / for this machine, or files, folders, - for standard input, or --cluster")
	case f.root == "" && len(paths) == 0 && !live:
		return nil, nil, errors.New("name a node: --root / for this machine, or files, folders, or - for standard input")
	}
	choices, err := f.choices.read(nil)
	if live && err == nil {
		nodes, err := f.cluster.nodes()
		return choices, nodes, err
	}
	if f.root != "" {
		return choices, []node{{folder: f.root, isRoot: true}}, err
	}
	return choices, sortIntoNodes(paths), err
}

// sortIntoNodes makes a node of each folder. Files together are one node,
// unless several are /configz dumps or archives: then they are a fleet, with a node in each.
func sortIntoNodes(paths []string) []node {
	var nodes []node
	var files []string
	dumps, seen := 0, map[string]bool{}
	hasOthers := slices.ContainsFunc(paths, func(path string) bool { return filepath.Base(path) != guideName })
	for _, path := range paths {
		// Two patterns may match one path, and one may match the guide beside a cluster's folders.
		if seen[filepath.Clean(path)] || hasOthers && filepath.Base(path) == guideName {
			continue
		}
		seen[filepath.Clean(path)] = true
		info, err := os.Stat(path)
		if path != "-" && err == nil && info.IsDir() {
			nodes = append(nodes, node{folder: path})
			continue
		}
		nodes, files = append(nodes, node{files: []string{path}}), append(files, path)
		if dumps < 2 && len(paths) > 1 && (isConfigzDump(path) || isArchive(path)) {
			dumps++
		}
	}
	if dumps >= 2 || len(files) == 0 {
		return nodes
	}
	return append(slices.DeleteFunc(nodes, func(n node) bool { return n.folder == "" }), node{files: files})
}

// settled returns the node with a folder of loose files, such as generate's output, turned into those files.
func (n node) settled() node {
	if n.folder == "" || n.isRoot {
		return n
	}
	listed := listFolder(n.folder).asNode(n.folder)
	listed.logs, listed.readsOwnLogs = n.logs, n.readsOwnLogs
	return listed
}

// request opens a settled node.
func (n node) request(choices core.Choices) (core.Request, error) {
	request := core.Request{Choices: choices, Live: n.live}
	if n.live != nil {
		dump, err := n.dump()
		request.Inputs = []core.Input{dump}
		return request, err
	}
	if n.folder != "" {
		root, err := nodefs.Open(n.folder)
		if err != nil {
			return request, err
		}
		request.Root = root
		if root.IsMachine() {
			request.Host = core.ProbeHost(os.DirFS("/"))
		}
	}
	for _, skipped := range n.skipped {
		// A root's names are relative to it.
		if name, err := filepath.Rel(n.folder, skipped.Name); err == nil && n.folder != "" {
			skipped.Name = name
		}
		skipped.Name = filepath.ToSlash(skipped.Name)
		request.Skipped = append(request.Skipped, skipped)
	}
	return n.withInputs(request)
}
