// Package node is the model of one node: what is known of its host, and what its files say.
package node

import (
	"slices"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/kubelet"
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
	// InstanceConfig is kubeadm's note of the node's runtime endpoint, or nil.
	InstanceConfig *tree.Doc

	// Runtimes are readings of the runtime in use: one for each version that it may be.
	// There are none if the runtime is unknown, or if its files do not parse.
	Runtimes []*cri.Runtime
	// ContainerdDocs (the main file first), CRIODocs and DockerDoc are the runtimes' files, in use or not.
	ContainerdDocs, CRIODocs []*tree.Doc
	DockerDoc                *tree.Doc

	// SwapEntry is the line of /etc/fstab that turns swap on.
	SwapEntry source.Span

	sources *Sources
}

// Exists reports whether the node is known to have a file at a path, whether or not it was read.
func (n *Node) Exists(nodePath string) bool {
	return n.sources.exists(nodePath) || slices.ContainsFunc(n.sources.inputs(), func(file *source.File) bool { return file.Path == nodePath })
}

// A Kubelet is one kubelet's merged settings.
type Kubelet struct {
	*kubelet.Settings
	// Plan is the kubeadm file that would set this kubelet up; nil for the one that the node runs.
	Plan *kubeadm.File
	// PlanDoc is the document of Plan with the flags. It may be nil.
	PlanDoc *kubeadm.Doc
	// Superseded is true for a plan on a node that has its kubelet's own config file.
	Superseded bool
	// LocalResolver is the line of the kubelet's resolvConf file that names a loopback server,
	// if the file names no other kind.
	LocalResolver source.Span
	// ResolverSeen is true if that file was read.
	ResolverSeen bool
}

// Active returns the kubelets that run, or will run, on this host and beside this runtime.
func (n *Node) Active() []*Kubelet {
	return slices.DeleteFunc(slices.Clone(n.Kubelets), func(k *Kubelet) bool { return k.Superseded })
}

// Anchor returns the place to show for a setting: where it is written, or else the top of the kubelet's files.
func (k *Kubelet) Anchor(path string) source.Span {
	if setting := k.Setting(path); setting != nil && setting.Kind != kubelet.FromRuntime && setting.Span.File != nil {
		return setting.Span
	}
	switch in := k.Inputs; {
	case in.Config != nil && in.Config.Root != nil:
		if kind := in.Config.Root.Entry("kind"); kind != nil {
			return kind.KeySpan
		}
		return in.Config.Root.Span
	case k.PlanDoc != nil:
		return k.PlanDoc.At()
	case len(in.Args) > 0:
		return in.Args[0].Span
	case len(in.Patches) > 0:
		return in.Patches[0].Span
	}
	return source.Span{}
}

// UsesDockershim reports whether the kubelet is known to talk to Docker by itself.
func (k *Kubelet) UsesDockershim() bool {
	if !k.Release.HasDockershim() {
		return false
	}
	if flag := k.Flag("container-runtime"); flag != nil {
		return flag.Value == "docker"
	}
	if k.Plan != nil {
		return k.Inputs.Kubeadm.CRISocket != "" && cri.SocketPath(k.Inputs.Kubeadm.CRISocket) == cri.SocketPath(catalog.DockershimSocket)
	}
	// kubeadm writes --container-runtime=remote to its own file, or not at all.
	return k.Inputs.WholeCommand || slices.ContainsFunc(k.Inputs.Args, func(arg source.Word) bool {
		return arg.Span.File != nil && arg.Span.File.Path == service.KubeadmFlagsPath
	})
}

// Endpoint returns the runtime endpoint that the kubelet is given, and where. It is empty if none is written.
func (k *Kubelet) Endpoint() (string, source.Span) {
	if flag := k.Flag("container-runtime-endpoint"); flag.Text() != "" {
		return flag.Value, flag.Span
	}
	if socket := k.Inputs.Kubeadm; socket.CRISocket != "" {
		return socket.CRISocket, socket.CRISocketSpan
	}
	if setting := k.Setting("containerRuntimeEndpoint"); setting.Written() {
		return setting.Text(), setting.Span
	}
	return "", source.Span{}
}

// AsksForDriver reports whether the kubelet takes the cgroup driver from a runtime that reports one.
func (k *Kubelet) AsksForDriver() bool {
	const gate = "KubeletCgroupDriverFromCRI"
	if k.Release.Gate(gate) == nil {
		return k.Release.TakesDriverFromCRI()
	}
	return k.Gate(gate)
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
)

// FaultKind is a way in which a file fails to be read.
type FaultKind int

// The faults.
const (
	// BadSyntax is a file that its program cannot parse. Cause says why.
	BadSyntax FaultKind = iota
	// PastLimit is input that kgen will not read. Cause names the limit.
	PastLimit
	// Unreadable is a file, Path, that may be kubeadm's but could not be opened.
	Unreadable
	// Unrecognised is a loose file that holds nothing of a node's.
	Unrecognised
	// ExtraDocument is a document after the first in a kubelet's file.
	ExtraDocument
	// MissingConfig is a --config that names no file. Other is a likely one.
	MissingConfig
	// ConfigIsKubeconfig is a --config that names a kubeconfig.
	ConfigIsKubeconfig
	// UnreadConfig is a kubelet config file that no --config names.
	UnreadConfig
	// MissingDropInDir is a --config-dir that names no folder.
	MissingDropInDir
	// SkippedDropIn is a file in --config-dir that does not end in .conf.
	SkippedDropIn
	// UnreadDropIn is a drop-in of a kubelet that has no --config-dir.
	UnreadDropIn
	// SkippedUnitDropIn is a file in kubelet.service.d that does not end in .conf.
	SkippedUnitDropIn
	// UnreadEnvFile is a file of flags that the service does not read. Words are the flags.
	UnreadEnvFile
	// MisnamedPatch is a kubelet patch that kubeadm skips for its name.
	MisnamedPatch
	// MissingPatchDir is a patches.directory that names no folder.
	MissingPatchDir
	// MissingImport is an import of containerd's that names no file.
	MissingImport
	// UnimportedFile is a file in containerd's conf.d that nothing imports.
	UnimportedFile
)

// A Fault is a file that is not read as its writer meant.
type Fault struct {
	Kind FaultKind
	// At is the file or the reference to it, and Other the second place involved.
	At, Other source.Span
	Path      string
	Cause     string
	Format    tree.Format
	// Words are the flag that names the file, or the flags that the file holds.
	Words []source.Word
}
