// Package plan decides what a node is given, before any file is written.
// Each installer's renderer reads the same Plan.
package plan

import (
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
)

// The kubelet's credentials.
const (
	ClientCAPath            = "/etc/kubernetes/pki/ca.crt"
	KubeconfigPath          = "/etc/kubernetes/kubelet.conf"
	BootstrapKubeconfigPath = "/etc/kubernetes/bootstrap-kubelet.conf"
)

// A Plan is one node, decided.
type Plan struct {
	// Values have their defaults filled in, and CgroupDriver is the driver of both kubelet and runtime.
	choice.Values
	// Given are the choices as a person made them, for the command and the link.
	Given choice.Values

	// Settings are the fields of the file that the kubelet reads, in the order in which they are written.
	Settings Settings
	// Endpoint is the runtime's socket, as kubeadm's criSocket spells it.
	Endpoint   string
	PauseImage string
	// Reserved is the cgroup that enforces the reservation, or empty.
	Reserved string
	Modules  []string
	Sysctls  []Sysctl
	// Resources is nil unless the node's size is given.
	Resources *Resources
}

// New plans a node. Its error is a *choice.Error.
func New(given choice.Values) (*Plan, error) {
	p := &Plan{Values: given.WithDefaults(), Given: given}
	overrides, err := readOverrides(p.Kubernetes, p.Set)
	if err != nil {
		return nil, err
	}
	p.Endpoint = Endpoint(p.Runtime, p.Kubernetes)
	if err := p.follow(overrides); err != nil {
		return nil, err
	}
	if conflicts := Conflicts(p.Values); len(conflicts) > 0 {
		return nil, conflicts[0]
	}
	p.CgroupDriver = p.Driver()
	p.PauseImage = p.Kubernetes.PauseImage(p.ImageRepository)
	p.decideKubelet()
	for _, o := range overrides {
		p.override(o)
	}
	p.decideKernel()
	if err := p.divide(); err != nil {
		return nil, err
	}
	return p, nil
}

// Endpoint returns a runtime's usual socket under a release.
func Endpoint(runtime choice.Runtime, r catalog.Release) string {
	switch {
	case runtime == choice.CRIO:
		return catalog.CRIOEndpoint
	case runtime != choice.Docker:
		return catalog.ContainerdEndpoint
	case r.HasDockershim():
		return catalog.DockershimSocket
	}
	return catalog.CRIDockerdEndpoint
}

// UsesDockershim reports whether the kubelet talks to Docker by itself.
func (p *Plan) UsesDockershim() bool {
	return p.Runtime == choice.Docker && p.Kubernetes.HasDockershim()
}

// UsesCRIDockerd reports whether cri-dockerd stands between the kubelet and Docker.
func (p *Plan) UsesCRIDockerd() bool { return p.Runtime == choice.Docker && !p.UsesDockershim() }

// ContainerdSchema returns the schema of containerd's file: the given version's own, or else the one that all read.
func (p *Plan) ContainerdSchema() catalog.Schema {
	if !p.RuntimeVersion.Known() {
		return catalog.PortableSchema
	}
	return catalog.Containerd{Version: p.RuntimeVersion}.Schema()
}

// IPv6First reports whether the cluster's primary family is IPv6.
func (p *Plan) IPv6First() bool { return choice.Ranges(p.ServiceCIDR)[0].Addr().Is6() }

// DualStack reports whether services or pods have a range of each family.
func (p *Plan) DualStack() bool {
	return len(choice.Ranges(p.ServiceCIDR)) > 1 || len(choice.Ranges(p.PodCIDR)) > 1
}

// DualStackGate returns the gate that kubeadm and the kubelet need for the chosen ranges, or "".
func (p *Plan) DualStackGate() string {
	if !p.DualStack() {
		return ""
	}
	if gate := p.Kubernetes.Gate("IPv6DualStack"); gate != nil && !gate.Default {
		return gate.Name
	}
	return ""
}

// IgnoredPreflightErrors returns the checks of kubeadm that these choices fail on purpose.
func IgnoredPreflightErrors(r catalog.Release, swap choice.Swap, cgroup choice.Cgroup) []string {
	var checks []string
	if swap.OnHost() && r.SwapFailsPreflight() {
		checks = append(checks, "Swap")
	}
	if cgroup == choice.CgroupV1 && r.CgroupV1FailsPreflight() {
		checks = append(checks, "SystemVerification")
	}
	return checks
}
