package desired

import (
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
)

// An Assignment is one value in kubeadm's file, or in the runtime's.
type Assignment struct {
	// Kind is that of kubeadm's document. For containerd, it is [CRIPlugin] if Keys start below that plugin's table.
	Kind string
	Keys []string
	// Value, if it is a []string, adds to a list: a node keeps the items that it has.
	Value         any
	Reason, Cause string
}

// CRIPlugin marks a setting whose table depends on the schema of containerd's file.
const CRIPlugin = "cri"

// SetKubeadm adds a value to one of kubeadm's documents. The path has dots between its keys.
func (n *Node) SetKubeadm(kind, path string, value any) {
	n.Kubeadm = append(n.Kubeadm, Assignment{Kind: kind, Keys: strings.Split(path, "."), Value: value, Cause: n.Cause})
}

// SetRuntime adds a value to the runtime's file. The path has dots between its keys.
func (n *Node) SetRuntime(kind, path string, value any, reason string) {
	n.RuntimeValues = append(n.RuntimeValues, Assignment{kind, strings.Split(path, "."), value, reason, n.Cause})
}

// WantOfRuntime adds an effective setting of the runtime. Another value will do if accepts, which may be nil, says so.
func (n *Node) WantOfRuntime(name string, value any, accepts func(any) bool) {
	n.RuntimeWants = append(n.RuntimeWants, Want{Cause: n.Cause, Keys: []string{name}, Value: value, Accepts: accepts})
}

// A ClusterValue is a choice's value in kubeadm's ClusterConfiguration, with the one that kubeadm assumes there.
type ClusterValue struct{ Cause, Path, Value, Default string }

// ClusterValues returns those that every new cluster's file has, beside the assignments.
func (n *Node) ClusterValues() []ClusterValue {
	return []ClusterValue{
		{"service-cidr", "networking.serviceSubnet", n.ServiceCIDR, choice.DefaultServiceCIDR}, {"pod-cidr", "networking.podSubnet", n.PodCIDR, ""},
		{"cluster-domain", "networking.dnsDomain", n.ClusterDomain, choice.DefaultClusterDomain}, {"image-repository", "imageRepository", n.ImageRepository, ""},
	}
}

// ProxyVariables returns the proxy's variables as NAME=VALUE, or nil without a proxy.
// direct lists more addresses that go round it, each after a comma.
func (n *Node) ProxyVariables(direct string) []string {
	proxy := n.Get("http-proxy")
	if proxy == "" {
		return nil
	}
	return []string{"HTTP_PROXY=" + proxy, "HTTPS_PROXY=" + proxy, "NO_PROXY=" + n.NoProxy + direct}
}

// A File is one that a choice needs whole, beside the kubelet's and the runtime's.
type File struct {
	// Path is empty for a manifest, which goes into the cluster.
	Name, Path, Note, Content string
	// Appends is true for lines of shell that extend a package's file.
	Appends bool
	// Service is the one that must restart to read it, if any.
	Service, Cause string
}

// AddFile adds a file.
func (n *Node) AddFile(file File) {
	file.Cause = n.Cause
	n.Files = append(n.Files, file)
}

// Stage is when a task is due.
type Stage int

// The stages, in order.
const (
	// First comes before the host is tested, since it can change the answers.
	First Stage = iota
	// OnHost comes once the choice's files are in place, before the runtime starts.
	OnHost
	// InCluster needs the cluster's admin credentials, and a node that has joined.
	InCluster
)

// A Task is what a choice needs that no file can do. It becomes a step of the guide, and a to-do of apply.
type Task struct {
	Stage Stage
	// Text may have a guide's markup. Verify and Rollback are commands.
	Title, Text, Commands, Verify, Rollback string
	Cause                                   string
}

// AddTask adds a task.
func (n *Node) AddTask(task Task) {
	task.Cause = n.Cause
	n.Tasks = append(n.Tasks, task)
}

// A Test is a command that fails if the host lacks what a choice assumes.
type Test struct{ Name, Command, Advice string }
