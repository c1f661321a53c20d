package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kgen-project/kgen/cmd/kgen/internal/host"
	"github.com/kgen-project/kgen/cmd/kgen/internal/nodefs"
	"github.com/kgen-project/kgen/core"
)

// A node is where one node's files are: under a folder, or loose.
type node struct {
	folder string
	// isRoot is set by --root. Any other folder may turn out to hold loose files.
	isRoot bool
	files  []string
}

func (n node) name() string {
	if n.folder != "" {
		return n.folder
	}
	return strings.Join(n.files, " ")
}

// nodeFlags are the flags of every command that reads a node.
type nodeFlags struct {
	root    string
	choices *choiceFlags
}

func addNodeFlags(command *cobra.Command) *nodeFlags {
	flags := &nodeFlags{}
	command.Flags().StringVar(&flags.root, "root", "", "read the node whose file system is at `DIR`; / also reads this machine's facts")
	flags.choices = addChoiceFlags(command)
	return flags
}

// read returns the choices, and the nodes that the command line names.
func (f *nodeFlags) read(paths []string) (core.Choices, []node, error) {
	switch {
	case f.root != "" && len(paths) > 0:
		return nil, nil, fmt.Errorf("give --root or paths, not both (%q is a path)", paths[0])
	case f.root == "" && len(paths) == 0:
		return nil, nil, errors.New("name a node: --root / for this machine, or files, folders, or - for standard input")
	}
	choices, err := f.choices.read(nil)
	if f.root != "" {
		return choices, []node{{folder: f.root, isRoot: true}}, err
	}
	return choices, sortIntoNodes(paths), err
}

// sortIntoNodes makes a node of each folder. Files together are one node,
// unless several are /configz dumps: then they are a fleet, with a node in each.
func sortIntoNodes(paths []string) []node {
	var nodes []node
	var files []string
	dumps, seen := 0, map[string]bool{}
	for _, path := range paths {
		// Two patterns may match one path.
		if seen[filepath.Clean(path)] {
			continue
		}
		seen[filepath.Clean(path)] = true
		info, err := os.Stat(path)
		if path != "-" && err == nil && info.IsDir() {
			nodes = append(nodes, node{folder: path})
			continue
		}
		nodes, files = append(nodes, node{files: []string{path}}), append(files, path)
		// A pipe can be read only once.
		if dumps < 2 && err == nil && info.Mode().IsRegular() && isConfigzDump(path) {
			dumps++
		}
	}
	if dumps >= 2 || len(files) == 0 {
		return nodes
	}
	return append(slices.DeleteFunc(nodes, func(n node) bool { return n.folder == "" }), node{files: files})
}

func isConfigzDump(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 512))
	// Without its zero bytes, UTF-16 from PowerShell reads the same.
	return bytes.Contains(bytes.ReplaceAll(head, []byte{0}, nil), []byte(`"kubeletconfig"`))
}

// settled returns the node with a folder of loose files, such as generate's output, turned into those files.
func (n node) settled() node {
	if n.folder == "" || n.isRoot {
		return n
	}
	entries, _ := os.ReadDir(n.folder) // Reading it as a root reports the failure.
	var files []string
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == "etc", name == "var", name == "usr", name == "lib":
			return n
		case entry.Type().IsRegular() && isConfigName(name):
			files = append(files, filepath.Join(n.folder, name))
		}
	}
	if files == nil {
		return n
	}
	return node{files: files}
}

// isConfigName goes by the name alone, so that keys and kubeconfigs (admin.conf) are never opened.
func isConfigName(name string) bool {
	switch filepath.Ext(name) {
	case ".yaml", ".yml", ".json", ".toml", ".env", ".service":
		return !strings.Contains(strings.ToLower(name), "kubeconfig")
	case ".conf":
		return strings.HasPrefix(name, "crio") || name[0] >= '0' && name[0] <= '9'
	default:
		return false
	}
}

// request opens a settled node.
func (n node) request(choices core.Choices) (core.Request, error) {
	request := core.Request{Choices: choices}
	if n.folder != "" {
		root, err := nodefs.Open(n.folder)
		if err != nil {
			return request, err
		}
		request.Root = root
		if root.IsMachine() {
			request.Host = host.Probe(os.DirFS("/"))
		}
	}
	for _, path := range n.files {
		content, err := readInput(path)
		if err != nil {
			return request, err
		}
		request.Inputs = append(request.Inputs, core.Input{Name: path, Content: content})
	}
	return request, nil
}

// readInput reads a file, or standard input for "-".
func readInput(path string) ([]byte, error) {
	// One byte past the core's limit is enough for it to refuse the file.
	const enough = 4<<20 + 1
	from := os.Stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("cannot open %s: %w", path, nodefs.Cause(err))
		}
		defer file.Close()
		from = file
	}
	content, err := io.ReadAll(io.LimitReader(from, enough))
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, nodefs.Cause(err))
	}
	return content, nil
}
