package node

import (
	"fmt"

	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// FaultKind is a way in which a file fails to be read.
type FaultKind int

// The faults.
const (
	// BadSyntax is a file that its program cannot parse. Cause says why.
	BadSyntax FaultKind = iota
	// PastLimit is input that kgen will not read. Cause names the limit.
	PastLimit
	// NotOpened is a file or a folder, Path, that kgen was given or led to. Cause says why.
	NotOpened
	// Unrecognised is a loose file, or the piece of one that Path describes, that holds nothing of a node's.
	Unrecognised
	// NotUsed is a loose file that could not be made a part of the node. Cause says why.
	NotUsed
	// Companion is a file that kgen wrote, and that holds nothing more to check.
	Companion
	// ExtraDocument is a document after the first in a kubelet's file.
	ExtraDocument
	// MissingConfig is a --config that names no file. Other is a likely one.
	MissingConfig
	// ConfigIsKubeconfig is a --config that names a kubeconfig.
	ConfigIsKubeconfig
	// ConfigIsFolder is a --config that names a folder. Other is a likely file.
	ConfigIsFolder
	// UnreadConfig is a kubelet config file that no --config names.
	UnreadConfig
	// MissingDropInDir is a --config-dir that names no folder.
	MissingDropInDir
	// LinkedDropInDir is a --config-dir that names a link to a folder, which the kubelet does not follow.
	LinkedDropInDir
	// SkippedDropIn is a file in --config-dir that does not end in .conf.
	SkippedDropIn
	// ParkedFile is a drop-in, a patch or a kubeadm file that is skipped for its name, which looks deliberate.
	ParkedFile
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
	// HidesSettings is true if the kubelet may run with other settings than the files that were read say.
	HidesSettings bool
}

// IsUnparsed reports whether nothing is known of the file's content.
func (f Fault) IsUnparsed() bool { return f.Kind == BadSyntax || f.Kind == PastLimit }

// RequireParsed returns an error for the first file that is unparsed, since the node's settings are then unknown.
func (n *Node) RequireParsed() error {
	for _, fault := range n.Faults {
		if fault.IsUnparsed() {
			return fmt.Errorf("%s:%d: %s, so its settings are unknown; kgen check says more", fault.At.Name(), fault.At.Line(), fault.Cause)
		}
	}
	return nil
}
