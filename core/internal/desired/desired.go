// Package desired describes what a node should be. Features fill a [Node] in; a target renders it, or it is applied to a node's files.
package desired

import (
	"maps"
	"slices"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
)

// The kubelet's credentials.
const (
	ClientCAPath            = "/etc/kubernetes/pki/ca.crt"
	kubeconfigPath          = "/etc/kubernetes/kubelet.conf"
	BootstrapKubeconfigPath = "/etc/kubernetes/bootstrap-kubelet.conf"
)

// A Node is one node, as the choices describe it.
type Node struct {
	// Values have their defaults filled in.
	choice.Values
	// Given names the choices that a person made.
	Given []string
	// Command generates this node's files. Choices are its flags alone, for another command.
	Command, Choices string
	// Settings are the fields of the kubelet's file, in the order in which they are written.
	Settings Settings
	// Flags are the kubelet's flags that have no field.
	Flags []Flag
	// Wants are the same fields value by value, for a node that has others of its own.
	Wants []Want

	// Endpoint is the runtime's socket, as kubeadm's criSocket spells it.
	Endpoint                  string
	PauseImage, ClusterDomain string
	// KubeadmGates are the gates that kubeadm itself needs.
	KubeadmGates map[string]any
	// ReservedCgroup is the cgroup that enforces the reservation, or empty.
	ReservedCgroup string
	Modules        []string
	Sysctls        []Sysctl
	// Kubeadm and RuntimeValues go into those programs' files, beside what every node has there.
	Kubeadm, RuntimeValues []Assignment
	// RuntimeWants are what all of the runtime's files must amount to. Each one's key is the name of an effective setting.
	RuntimeWants []Want
	// Registries have other endpoints or trust than the runtime's own.
	Registries cri.Registries
	// NoProxy lists what does not go through the proxy.
	NoProxy string
	Files   []File
	Tasks   []Task
	Tests   []Test
	// HugePages are bytes of memory that other pods cannot use.
	HugePages int64
	// Resources is nil unless the node's size is given.
	Resources *Resources
	CloudInit bool

	// Cause is the choice whose feature is adding to the node.
	Cause string
}

// A Flag is one kubelet flag.
type Flag struct {
	Name, Value string
	// Standard flags are those that an installer passes by itself.
	Standard bool
	// Adds is true for a list of key=value, of which a node keeps its other keys.
	Adds bool
	// IsFinal is true if a node that has joined cannot change it.
	IsFinal bool
	Cause   string
}

func (f Flag) String() string { return "--" + f.Name + "=" + f.Value }

// A Sysctl is one kernel parameter. Only the first of a group has a Reason.
type Sysctl struct{ Name, Value, Reason, Cause string }

// A Want is one value that a choice asks of the kubelet.
type Want struct {
	Cause string
	Keys  []string
	// Value is nil if the setting must not be written.
	Value  any
	Reason string
	// Accepts, if set, reports whether a node's own value will do as well.
	Accepts func(value any) bool
	// Merge, if set, returns the value for a node that has one of its own.
	Merge func(own any) any
}

// Object is a map of settings.
type Object = map[string]any

// Set adds a setting that the choice asks for. A map is merged into one that is there.
func (n *Node) Set(scope Scope, field string, value any, reason string) {
	n.Settings = n.Settings.with(Setting{Field: field, Value: value, Reason: reason, Scope: scope})
	n.wantLeaves([]string{field}, value, reason)
}

// Assume adds a setting that kubeadm arrives at by itself. It is asked of a node only if a choice sets it too.
func (n *Node) Assume(scope Scope, field string, value any, reason string) {
	n.Settings = n.Settings.with(Setting{Field: field, Value: value, Reason: reason, Scope: scope, Standard: true})
}

// Unset asks that a node does not write a setting.
func (n *Node) Unset(reason string, keys ...string) { n.Want(Want{Keys: keys, Reason: reason}) }

// Want asks for a value, in place of any earlier want at or below its keys. Below an earlier one, it becomes a part of that.
func (n *Node) Want(want Want) {
	want.Cause = n.Cause
	isWithin := func(outer, inner []string) bool {
		return len(outer) <= len(inner) && slices.Equal(outer, inner[:len(outer)])
	}
	n.Wants = slices.DeleteFunc(n.Wants, func(earlier Want) bool {
		if isWithin(earlier.Keys, want.Keys) && earlier.Accepts == nil {
			want.Keys, want.Value = earlier.Keys, With(earlier.Value, want.Keys[len(earlier.Keys):], want.Value)
		}
		return isWithin(want.Keys, earlier.Keys)
	})
	n.Wants = append(n.Wants, want)
}

// Accept lets a node keep its own value at some keys, if that passes a test.
func (n *Node) Accept(test func(value any) bool, keys ...string) {
	n.WantAt(keys...).Accepts = test
}

// WantAt returns the want that has just been added at some keys.
func (n *Node) WantAt(keys ...string) *Want {
	return &n.Wants[slices.IndexFunc(n.Wants, func(want Want) bool { return slices.Equal(want.Keys, keys) })]
}

func (n *Node) wantLeaves(keys []string, value any, reason string) {
	entries, isMap := value.(Object)
	if !isMap {
		n.Want(Want{Keys: keys, Value: value, Reason: reason})
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		n.wantLeaves(append(slices.Clip(keys), key), entries[key], reason)
	}
}

// SetGate adds a feature gate of the kubelet's.
func (n *Node) SetGate(name string, on bool, reason string) {
	n.Set(ForCluster, "featureGates", Object{name: on}, reason)
}

// AddFlag adds a flag that has no field.
func (n *Node) AddFlag(flag Flag) {
	flag.Cause = n.Cause
	n.Flags = append(n.Flags, flag)
}

// AddSysctls adds kernel parameters, given as names and values in turn.
func (n *Node) AddSysctls(reason string, pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		n.Sysctls, reason = append(n.Sysctls, Sysctl{pair[0], pair[1], reason, n.Cause}), ""
	}
}

// IsForNode reports whether a field's value would be wrong on another node.
func (n *Node) IsForNode(field string) bool {
	setting := n.Settings.Find(field)
	return setting != nil && setting.Scope == ForNode
}

// OwnFlags returns the flags that an installer must be told.
func (n *Node) OwnFlags() []Flag {
	return slices.DeleteFunc(slices.Clone(n.Flags), func(flag Flag) bool { return flag.Standard })
}

// CredentialFlags returns the flags that lead any kubelet to its file and its cluster.
func CredentialFlags() []Flag {
	return []Flag{
		{Name: "config", Value: catalog.KubeletConfigPath}, {Name: "kubeconfig", Value: kubeconfigPath},
		{Name: "bootstrap-kubeconfig", Value: BootstrapKubeconfigPath},
	}
}

// ContainerdSchema returns the schema of containerd's file: the given version's own, or else the one that all read.
func (n *Node) ContainerdSchema() catalog.Schema {
	if !n.RuntimeVersion.Known() {
		return catalog.PortableSchema
	}
	return catalog.Containerd{Version: n.RuntimeVersion}.Schema()
}
