package core

// A LiveNode is what a cluster's Node object says of one node. An empty field is unknown.
type LiveNode struct {
	Name string
	// Kubernetes is the kubelet's release, such as "1.34".
	Kubernetes string
	// Runtime, RuntimeVersion, Role, CPUs and Memory are spelt as those choices are.
	Runtime, RuntimeVersion, Role, CPUs, Memory string
	// Addresses are the node's internal ones.
	Addresses []string
	// Labels are key=value, and Taints key=value:Effect or key:Effect.
	Labels, Taints []string
}
