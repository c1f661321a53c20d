// Package node is the model of one node: what is known of its host, and what its files say.
package node

import (
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/controlplane"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/distribution"
	"github.com/kgen-project/kgen/core/internal/journal"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/service"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// Facts are what is known of a node beside its files. A zero field is unknown.
type Facts struct {
	choice.Values
	// SwapFromHost is true when Swap says only whether the host has swap, not who is meant to get it.
	SwapFromHost bool
	// Live is true when the root is a running machine's, so that a file which is not there does not exist.
	Live bool
	// ChoicesAreMet is true when the files were written or edited for the choices.
	ChoicesAreMet bool
	// Installed is the release of the kubelet in PackageDatabase. Both are set only if that decided a release which was not given.
	Installed, PackageDatabase string
	// DumpedBy is the release of the kubelet that served the node's /configz dump.
	DumpedBy catalog.Release
	// RuntimeIsRunning is true when the cluster says that the kubelet talks to Runtime.
	RuntimeIsRunning bool
	// IsWindows is true when the cluster says so.
	IsWindows bool
}

// A Node is everything that the rules look at.
type Node struct {
	Release catalog.Release
	// ReleaseShown is where the files name the release, if none was given.
	ReleaseShown source.Span
	// Given are the facts that the node was loaded with. Facts has the gaps filled that the files fill.
	Given, Facts Facts
	// IsRoot is true if the files are as they are on the node, and false for loose files and pastes.
	IsRoot bool
	// Files are those that configure the node, as they were given.
	Files []*source.File
	// Consulted are files that were read only to learn about the host.
	Consulted []*source.File
	// Kinds says what each file, or part of one, is.
	Kinds  map[*source.File]Kind
	Faults []Fault

	// Service is how the kubelet is started. It is never nil.
	Service *service.Service
	// Kubelets has one for each kubelet that the files describe.
	Kubelets []*Kubelet
	Kubeadm  []*kubeadm.File
	// Setups are what the files of installers such as k3s amount to. Setup is the one that describes this node, or nil.
	Setups []*distribution.Setup
	Setup  *distribution.Setup
	// ControlPlane has the command lines in static pods and in kubeadm's extraArgs.
	ControlPlane []*controlplane.Command
	// StrayPods are the files among the static pods that are copies, or are named as such.
	StrayPods []StaticPod
	// InstanceConfig is kubeadm's note of the node's runtime endpoint, or nil.
	InstanceConfig *tree.Doc

	// Runtimes are readings of the runtime in use: one for each version that it may be.
	// There are none if the runtime is unknown, or if its files do not parse.
	Runtimes []*cri.Runtime
	// LooseHosts are the hosts.toml files that were given by name or pasted.
	LooseHosts []*tree.Doc
	// ContainerdDocs (the main file first), CRIODocs and DockerDoc are the runtimes' files, in use or not.
	ContainerdDocs, CRIODocs []*tree.Doc
	DockerDoc                *tree.Doc
	// Docker is the reading of Docker's files while the node's runtime is Docker, or a kubelet still uses it. Otherwise it is nil.
	Docker *cri.Runtime

	Host
	// Logs are what is kept of each log that was given.
	Logs []*journal.Log

	sources *Sources
	// looseHostFiles are the loose files that are the host's, such as a sysctl file, by path.
	looseHostFiles map[string]*source.File
	// daemons are the runtimes' services.
	daemons map[choice.Runtime]*service.Service
}

// Exists reports whether the node is known to have a file at a path, whether or not it was read.
func (n *Node) Exists(nodePath string) bool {
	return n.sources.exists(nodePath) || slices.ContainsFunc(n.sources.inputs(), func(file *source.File) bool { return file.Path == nodePath })
}

// Open returns a file of the root that the model does not hold, or nil.
func (n *Node) Open(nodePath string) (*source.File, error) { return n.sources.Open(nodePath) }

// HostName returns the name in the root's /etc/hostname as the kubelet would use it, or "".
func (n *Node) HostName() string {
	if file, _ := n.Open("/etc/hostname"); file != nil {
		return strings.ToLower(strings.TrimSpace(file.Text))
	}
	return ""
}

// RuntimeService returns how the runtime in use is started, or nil if that was not read.
func (n *Node) RuntimeService() *service.Service { return n.daemons[n.Facts.Runtime] }

// Names lists a folder of the root as far as it can be read, or the loose files whose names put them there.
func (n *Node) Names(dir string) []string {
	names, _, _ := n.sources.list(dir)
	for _, file := range n.sources.inputs() {
		if folder, name := path.Split("/" + file.Name); strings.HasSuffix(folder, dir+"/") {
			names = append(names, name)
		}
	}
	return names
}

// Link returns the place of a symbolic link of the root's, or nowhere if the path is none.
func (n *Node) Link(nodePath string) source.Span {
	if !n.sources.isLink(nodePath) {
		return source.Span{}
	}
	return placeOf(nameOf(nodePath))
}

// MountEntry returns the line of /etc/fstab that mounts something at a folder, or nowhere.
func (n *Node) MountEntry(dir string) source.Span {
	for _, file := range n.Consulted {
		if file.Path != catalog.FstabPath {
			continue
		}
		for line := range file.All().Lines() {
			if fields := strings.Fields(line.Text()); len(fields) > 1 && fields[0][0] != '#' && path.Clean(fields[1]) == dir {
				return line.Trim()
			}
		}
	}
	return source.Span{}
}

// Active returns the kubelets that run, or will run, on this host and beside this runtime.
func (n *Node) Active() []*Kubelet {
	return slices.DeleteFunc(slices.Clone(n.Kubelets), func(k *Kubelet) bool { return k.Superseded })
}

// Kind is what a file is for.
type Kind int

// The kinds of file.
const (
	KubeletFile Kind = iota + 1
	KubeadmFile
	UnitFile
	EnvFile
	ShellFile
	ContainerdFile
	CRIOFile
	DockerFile
	ManifestFile
	// InstallerFile is one of a Setup's.
	InstallerFile
)

// KubeadmFlags returns the variable in which the kubelet's service gets kubeadm's flags, or nil.
func (n *Node) KubeadmFlags() *service.Variable { return n.Service.Lookup(service.KubeadmVariable) }
