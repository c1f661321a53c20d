package node

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/kgen-project/kgen/core/internal/source"
)

// A Skipped is a file or a folder that was given with loose files, and not opened.
type Skipped struct {
	Name string
	// Reason is a clause, such as "it is a named pipe".
	Reason string
}

// HasUnreadKubeletFile reports whether something that was not read may change the kubelet's settings.
func (n *Node) HasUnreadKubeletFile() bool {
	return slices.ContainsFunc(n.Faults, func(fault Fault) bool {
		return fault.HidesSettings || fault.Kind == PastLimit || fault.Kind == BadSyntax && n.Kinds[fault.At.File] == KubeletFile
	})
}

// notOpened records, once, that something at a path of the root was not read. namedAt may be nowhere.
func (l *loader) notOpened(nodePath, reason string, namedAt source.Span) {
	name := nameOf(nodePath)
	if !l.reported[name] {
		l.reported[name] = true
		if namedAt.File == nil {
			namedAt = placeOf(name)
		}
		l.fault(Fault{Kind: NotOpened, At: namedAt, Path: "/" + name, Cause: reason, HidesSettings: l.seeksKubelet})
	}
}

// failed is notOpened for an error of the root's.
func (l *loader) failed(err error) {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		l.notOpened(failure.Path, failure.Err.Error(), source.Span{})
	}
}

// placeOf returns a place for findings about a file whose text is unknown.
func placeOf(name string) source.Span { return (&source.File{Name: name}).Span(0, 0) }

// notUsed records that a file was recognised, and has no part in the node.
func (l *loader) notUsed(file *source.File, reason string, hidesSettings bool) {
	l.fault(Fault{Kind: NotUsed, At: file.All().Trim(), Cause: reason, HidesSettings: hidesSettings})
}
