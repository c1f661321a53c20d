// Package kubelet reads a kubelet's files and flags, and merges them, as the real one does.
package kubelet

import (
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// Inputs are what one kubelet is started with.
type Inputs struct {
	// Config is the KubeletConfiguration, or nil if none was found.
	Config *tree.Doc
	// Patches are kubeadm's, applied to Config before the kubelet sees it.
	Patches []*tree.Doc
	// DropIns are the files of --config-dir, in the kubelet's order.
	DropIns []*tree.Doc
	// Args is the command line without the program's name.
	Args []source.Word
	// WholeCommand is true when Args is known to be all of the command line.
	WholeCommand bool
	// ViaKubeadm is true when kubeadm fills in Config's unset fields first.
	ViaKubeadm bool
}
