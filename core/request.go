package core

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/archive"
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/source"
)

// A Request names the node to check, explain or migrate. It holds Root or Inputs.
type Request struct {
	Choices Choices
	// Root is the node's file system. It resolves symbolic links by itself.
	Root fs.FS
	// Inputs are loose files and pastes, recognised by their content.
	Inputs []Input
	// Logs are read beside either. A log may also be among the Inputs, or in a paste with files.
	Logs []Log
	// Skipped is what the caller was given as well, and did not open. Each becomes a warning.
	Skipped []Skipped
	// Host is what the caller learned from the machine. Choices win over it.
	Host Host
	// Live is the node's object in its cluster, or nil. Inputs then holds its /configz dump.
	Live *LiveNode
	// Fix lists rules whose fixes Migrate applies although they change behaviour.
	Fix []string

	// packed is the archive that the node came in, or nil.
	packed *archive.Node
}

// An Input is one file or paste, in any encoding that people save.
type Input struct {
	Name    string
	Content []byte
}

func (in Input) internal() node.Input { return node.Input{Name: in.Name, Content: in.Content} }

// Text returns the content as text, decoded by its byte order mark.
func (in Input) Text() string { return source.Decode(in.Name, "", in.Content).Text }

// IsDump reports whether the input is a kubelet's /configz dump, of which each is a node of its own. Its first 512 bytes are enough.
func (in Input) IsDump() bool { return strings.Contains(in.Text(), `"kubeletconfig"`) }

// Skipped is a file or a folder that was not opened.
type Skipped struct {
	Name string
	// Reason is a clause, such as "it is a named pipe".
	Reason string
}

// IsNodeRoot reports whether a folder is a node's file system, to give as [Request.Root]. Any other may hold loose files.
func IsNodeRoot(folder fs.FS) bool {
	return slices.ContainsFunc([]string{"etc", "var", "usr", "lib"}, func(name string) bool {
		_, err := fs.Lstat(folder, name)
		return err == nil
	})
}

// IsConfigName reports whether a slash-separated name, within a folder of loose files, is that of a file to give as an [Input].
// With a slash at its end, it reports whether a folder holds more files of the same node.
// It is false wherever [IsSecretName] is true.
func IsConfigName(name string) bool { return node.IsConfigName(name) }

// IsAsideName reports whether such a name is plainly no part of a node: kgen's own, a repository's, or hidden.
func IsAsideName(name string) bool {
	base := strings.ToLower(path.Base(name))
	return base[0] == '.' && !IsConfigName(name) || strings.Contains("/"+name, "/.git/") || strings.Contains(base, catalog.BackupSuffix) ||
		base == guide.Name || strings.HasPrefix(base, "readme") || strings.HasPrefix(base, "license")
}

// IsSecretName reports whether a file's own name is that of a key, a certificate or a kubeconfig, which kgen never opens.
func IsSecretName(name string) bool { return node.IsSecretName(name) }

// Host holds facts about a running machine. An empty field is unknown.
type Host struct {
	Swap     string `json:"swap,omitempty"`     // "on" or "off"
	Cgroup   string `json:"cgroup,omitempty"`   // "v1" or "v2"
	Init     string `json:"init,omitempty"`     // "systemd" or "openrc"
	Resolver string `json:"resolver,omitempty"` // "systemd-resolved" or "plain"
	CPUs     string `json:"cpus,omitempty"`     // a quantity, such as "16"
	Memory   string `json:"memory,omitempty"`   // a quantity, such as "65842180Ki"
}
