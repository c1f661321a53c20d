// Package node is the model of one node: what is known of its host, and what its files say.
package node

import (
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/service"
	"github.com/kgen-project/kgen/core/internal/source"
)

// Facts are what is known of a node beside its files. A zero field is unknown.
type Facts struct {
	choice.Values
	// SwapFromHost is true when Swap says only whether the host has swap, not who is meant to get it.
	SwapFromHost bool
}

// A Node is everything that the rules look at.
type Node struct {
	Release catalog.Release
	// Facts are those given, with the gaps filled that the files fill.
	Facts Facts
	// Files are those that were read, as they were given.
	Files []*source.File
	// Service is how the kubelet is started. It is never nil.
	Service *service.Service
	// Kubelets has one for each kubelet that the files describe.
	Kubelets []*Kubelet
}

// A Kubelet is one kubelet's merged settings.
type Kubelet struct {
	*kubelet.Settings
}
