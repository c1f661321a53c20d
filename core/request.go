package core

import (
	"io/fs"

	"github.com/kgen-project/kgen/core/internal/node"
)

// A Request names the node to check, explain or migrate. It holds Root or Inputs.
type Request struct {
	Choices Choices
	// Root is the node's file system. It resolves symbolic links by itself.
	Root fs.FS
	// Inputs are loose files and pastes, recognised by their content.
	Inputs []Input
	// Skipped is what the caller was given as well, and did not open. Each becomes a warning.
	Skipped []Skipped
	// Host is what the caller learned from the machine. Choices win over it.
	Host Host
	// Fix lists rules whose fixes Migrate applies although they change behaviour.
	Fix []string
}

// An Input is one file or paste, in any encoding that people save.
type Input struct {
	Name    string
	Content []byte
}

// Skipped is a file or a folder that was not opened.
type Skipped struct {
	Name string
	// Reason is a clause, such as "it is a named pipe".
	Reason string
}

// IsConfigName reports whether a slash-separated name, within a folder of loose files, is that of a file to give as an [Input].
// With a slash at its end, it reports whether a folder holds more files of the same node.
// It is false wherever [IsSecretName] is true.
func IsConfigName(name string) bool { return node.IsConfigName(name) }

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
