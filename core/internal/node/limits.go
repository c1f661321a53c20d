package node

import (
	"fmt"

	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// The limits on what is read for one node, and on what its files amount to.
const (
	MaxFileSize  = 4 << 20
	MaxTotalSize = 16 << 20
	MaxFiles     = 1000
	maxKubelets  = 200
	maxValues    = 300_000
	// maxImports bounds the files that containerd's config.toml imports.
	maxImports = 200
)

// admit counts a file against the limits, and reports whether it may be read.
func (l *loader) admit(file *source.File) bool {
	if allowed, seen := l.admitted[file]; seen || l.full {
		return allowed
	}
	l.bytes += len(file.Text)
	switch {
	case len(file.Text) > MaxFileSize:
		l.fault(Fault{Kind: PastLimit, At: file.Span(0, 0), Cause: fmt.Sprintf("the file is larger than %d MiB", MaxFileSize>>20)})
		l.admitted[file] = false
	case len(l.admitted) >= MaxFiles:
		l.stop(file.Span(0, 0), fmt.Sprintf("the node has more than %d files", MaxFiles))
	case l.bytes > MaxTotalSize:
		l.stop(file.Span(0, 0), fmt.Sprintf("the node's files are larger than %d MiB together", MaxTotalSize>>20))
	default:
		l.admitted[file] = true
	}
	return l.admitted[file]
}

// stop ends the reading of files at a limit on the whole node.
func (l *loader) stop(at source.Span, cause string) {
	if !l.full {
		l.full = true
		l.fault(Fault{Kind: PastLimit, At: at, Cause: cause})
	}
}

func (l *loader) count(node *tree.Node) {
	if l.values++; node == nil || l.values > maxValues {
		return
	}
	for _, item := range node.Items {
		l.count(item)
	}
	for _, entry := range node.Entries {
		l.count(entry.Value)
	}
}
