// Package cri works out what a container runtime's files amount to: containerd's, CRI-O's or Docker's.
package cri

import (
	"path"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// Where CRI-O reads its settings.
const (
	CRIOPath = "/etc/crio/crio.conf"
	CRIODir  = "/etc/crio/crio.conf.d"
)

// A Runtime is one version's reading of a runtime's files.
type Runtime struct {
	Name choice.Runtime
	// Docs are its files, in the order of reading. There may be none.
	Docs []*tree.Doc
	// Handlers are those that run containers with runc or its like, the default one first.
	Handlers []Handler
	// ReportsDriver is true if it tells a kubelet that asks the first handler's cgroup driver.
	ReportsDriver bool
	Socket        Setting
	SandboxImage  Setting

	// One of these is set, unless the runtime is known from "crictl info".
	Containerd *Containerd
	CRIO       *Conmon
	Docker     *Docker
}

// A Handler is one way of running containers.
type Handler struct {
	// Name is empty where the runtime has one driver for all.
	Name string
	// Driver is empty if it is unknown or misspelt.
	Driver choice.Driver
	// Setting decides the driver.
	Setting Setting
	// Spell returns the line that chooses a driver, and says where it goes.
	Spell func(choice.Driver) string
	// Switch returns the edits that choose a driver. It is nil where there is nothing to edit.
	Switch func(choice.Driver) []edit.Op
}

// A Setting is a value in a runtime's file, or its default.
type Setting struct {
	// Name is the key as people know it.
	Name string
	// Node is nil for a default.
	Node    *tree.Node
	Default string
	// Doc and Keys say where the value is, or where it would go. At is its key, or the nearest table.
	Doc  *tree.Doc
	Keys []string
	At   source.Span
}

// Written reports whether a file gives the value.
func (s Setting) Written() bool { return s.Node != nil }

// Text returns a string's value, or the default.
func (s Setting) Text() string {
	if s.Node == nil {
		return s.Default
	}
	return s.Node.Text()
}

// True reports whether the value is the boolean true.
func (s Setting) True() bool { return s.Node != nil && s.Node.Scalar == true }

// Set returns the edits that give the setting a value; none if there is no file.
func (s Setting) Set(value any) []edit.Op {
	if s.Doc == nil {
		return nil
	}
	return []edit.Op{edit.Set(s.Doc, value, s.Keys...)}
}

// settingAt returns the setting at a path of one document, whether or not it is written there.
func settingAt(doc *tree.Doc, keys ...string) Setting {
	setting := Setting{Name: keys[len(keys)-1], Doc: doc, Keys: keys}
	if doc == nil {
		return setting
	}
	setting.At = doc.Span.Slice(0, 0)
	node := doc.Root
	for _, key := range keys {
		entry := node.Entry(key)
		if entry == nil {
			return setting
		}
		node, setting.At = entry.Value, entry.KeySpan
	}
	setting.Node = node
	return setting
}

// lastSetting returns the setting from the last document that has it, or else its place in the last one.
func lastSetting(docs []*tree.Doc, keys ...string) Setting {
	for i := len(docs) - 1; i >= 0; i-- {
		if docs[i].Root.Get(keys...) != nil {
			return settingAt(docs[i], keys...)
		}
	}
	if len(docs) == 0 {
		return settingAt(nil, keys...)
	}
	return settingAt(docs[len(docs)-1], keys...)
}

// Walk visits every key below a node, parents first. The visitor must not keep the path.
func Walk(node *tree.Node, keys []string, visit func(keys []string, entry *tree.Entry)) {
	if node == nil {
		return
	}
	for i := range node.Entries {
		below := append(keys, node.Entries[i].Key)
		visit(below, &node.Entries[i])
		Walk(node.Entries[i].Value, below, visit)
	}
}

// TableName writes a TOML table's keys as its header has them.
func TableName(keys ...string) string {
	quoted := make([]string, len(keys))
	for i, key := range keys {
		quoted[i] = edit.TOMLKey(key)
	}
	return "[" + strings.Join(quoted, ".") + "]"
}

// SocketPath returns the file that an endpoint names, with /var/run as /run.
func SocketPath(endpoint string) string {
	socket := path.Clean("/" + strings.TrimPrefix(endpoint, "unix://"))
	if rest, linked := strings.CutPrefix(socket, "/var/run/"); linked {
		return "/run/" + rest
	}
	return socket
}

// Owner returns the runtime that an endpoint is named after, or "".
func Owner(endpoint string) choice.Runtime {
	switch name := path.Base(endpoint); {
	case strings.Contains(name, "containerd"):
		return choice.Containerd
	case strings.Contains(name, "crio"):
		return choice.CRIO
	case strings.Contains(name, "docker"):
		return choice.Docker
	}
	return ""
}

// Endpoint returns where a runtime usually serves the CRI.
func Endpoint(runtime choice.Runtime) string {
	switch runtime {
	case choice.CRIO:
		return catalog.CRIOEndpoint
	case choice.Docker:
		return catalog.CRIDockerdEndpoint
	default:
		return catalog.ContainerdEndpoint
	}
}

// Title returns a runtime's name as it is written in a sentence.
func Title(runtime choice.Runtime) string {
	switch runtime {
	case choice.CRIO:
		return "CRI-O"
	case choice.Docker:
		return "Docker"
	default:
		return string(runtime)
	}
}

// ParseDriver returns the driver with a name, or "" if there is none.
func ParseDriver(name string) choice.Driver {
	if driver := choice.Driver(name); driver == choice.DriverSystemd || driver == choice.DriverCgroupfs {
		return driver
	}
	return ""
}

// FlagValues returns the values of a daemon's flag, written as "--a=b" or "--a b", each with its words.
func FlagValues(args []source.Word, names ...string) (values []string, words [][]source.Word) {
	for i, arg := range args {
		for _, name := range names {
			if value, joined := strings.CutPrefix(arg.Text, name+"="); joined {
				values, words = append(values, value), append(words, args[i:i+1])
			} else if arg.Text == name && i+1 < len(args) {
				values, words = append(values, args[i+1].Text), append(words, args[i:i+2])
			}
		}
	}
	return values, words
}

// flagSetting returns a setting that a daemon's flag gives.
func flagSetting(name, value string, words []source.Word) Setting {
	return Setting{Name: name, Node: &tree.Node{Kind: tree.String, Scalar: value}, At: words[0].Span}
}
