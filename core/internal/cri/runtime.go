// Package cri works out what a container runtime's files amount to: containerd's, CRI-O's or Docker's.
package cri

import (
	"path"
	"slices"
	"strings"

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
	// Environment has the variables of its service that bear on pulls.
	Environment []Variable
	// CRIORegistries are set for CRI-O, which has them in other files than its own.
	CRIORegistries Registries
	RegistriesConf []*tree.Doc
	// Args are the flags of its service.
	Args []source.Word

	// One of these is set, unless the runtime is known from "crictl info".
	Containerd *Containerd
	CRIO       *Conmon
	Docker     *Docker
}

// Registries returns those that the runtime has settings for.
func (r *Runtime) Registries() Registries {
	switch {
	case r.Containerd != nil:
		return r.Containerd.registries()
	case r.Docker != nil:
		return r.Docker.registries()
	}
	return r.CRIORegistries
}

// HasHandler reports whether containerd or CRI-O has a handler of a name, of whatever type.
func (r *Runtime) HasHandler(name string) bool {
	if r.Containerd != nil {
		return slices.Contains(r.Containerd.HandlerNames(), name)
	}
	return lastSetting(r.Docs, "crio", "runtime", "runtimes", name).Written()
}

// DefaultHandler returns the setting of containerd or CRI-O that names the handler for pods without a RuntimeClass.
func (r *Runtime) DefaultHandler() Setting {
	if r.Containerd != nil {
		return r.Containerd.DefaultHandler()
	}
	return lastSetting(r.Docs, "crio", "runtime", "default_runtime")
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

// Walk visits every key below a node, parents first. The visitor must not keep the path.
func Walk(node *tree.Node, keys []string, visit func(keys []string, entry *tree.Entry)) {
	for i := range node.EntriesAt() {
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

// ParseDriver returns the driver with a name, or "" if there is none.
func ParseDriver(name string) choice.Driver {
	if driver := choice.Driver(name); driver == choice.DriverSystemd || driver == choice.DriverCgroupfs {
		return driver
	}
	return ""
}
