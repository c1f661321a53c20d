package plan

import (
	"slices"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/sizing"
)

// A Setting is one top-level field of the KubeletConfiguration.
type Setting struct {
	Field string
	// Value is a bool, int64, float64, string, []any or map[string]any.
	Value any
	// Reason is one line. It is empty where the setting shares the reason of the one before.
	Reason string
	Scope  Scope
	// Standard settings are those that kubeadm arrives at by itself. An installer need not be told them.
	Standard bool
}

// Scope is whom a setting is for.
type Scope int

// The scopes.
const (
	// ForCluster suits every node.
	ForCluster Scope = iota
	// ForBoth suits every node, and this node keeps it whatever the cluster later says.
	ForBoth
	// ForNode would be wrong on another node.
	ForNode
)

// Settings are in the order in which they are written.
type Settings []Setting

// Value returns a field's value, or nil.
func (s Settings) Value(field string) any {
	if i := s.index(field); i >= 0 {
		return s[i].Value
	}
	return nil
}

func (s Settings) index(field string) int {
	return slices.IndexFunc(s, func(setting Setting) bool { return setting.Field == field })
}

// Where returns the settings that pass a test.
func (s Settings) Where(keep func(Setting) bool) Settings {
	var kept Settings
	for _, setting := range s {
		if keep(setting) {
			kept = append(kept, setting)
		}
	}
	return kept
}

// Chosen returns the settings that follow from the choices: all but the standard ones.
func (s Settings) Chosen() Settings {
	return s.Where(func(setting Setting) bool { return !setting.Standard })
}

type object = map[string]any

func (p *Plan) choose(scope Scope, field string, value any, reason string) {
	p.Settings = append(p.Settings, Setting{Field: field, Value: value, Reason: reason, Scope: scope})
}

// standard adds a setting that counts as chosen only if a choice has moved it from what kubeadm assumes.
func (p *Plan) standard(moved bool, field string, value any, reason string) {
	p.Settings = append(p.Settings, Setting{Field: field, Value: value, Reason: reason, Standard: !moved})
}

func (p *Plan) decideKubelet() {
	p.decideCgroups()
	p.decideSwap()
	p.decideReservation()
	p.decideDNS()
	p.decideAccess()
	if p.Harden {
		p.decideHardening()
	}
}

func (p *Plan) decideCgroups() {
	reason := "Must match the runtime's. systemd owns the cgroup tree, so both go through it."
	switch {
	case p.Init == choice.OpenRC:
		reason = "Must match the runtime's. OpenRC has no systemd to ask, so both write cgroups directly."
	case p.CgroupDriver == choice.DriverCgroupfs:
		reason = "Must match the runtime's. Written out, so that no upgrade of kubeadm turns it into systemd."
	}
	p.choose(ForBoth, "cgroupDriver", string(p.CgroupDriver), reason)
	if p.Cgroup == choice.CgroupV1 && p.Kubernetes.RefusesCgroupV1() {
		p.choose(ForCluster, "failCgroupV1", false, "This release refuses to start on cgroup v1 unless told otherwise.")
	}
	if p.Kubernetes.HasEndpointField() {
		p.Settings = append(p.Settings, Setting{
			Field: "containerRuntimeEndpoint", Value: p.Endpoint, Reason: "The runtime's socket.", Scope: ForNode, Standard: true,
		})
	}
}

func (p *Plan) decideSwap() {
	if !p.Swap.OnHost() {
		p.choose(ForCluster, "failSwapOn", true, "The host has no swap. If some appears, the kubelet refuses to start.")
	} else {
		p.choose(ForCluster, "failSwapOn", false, "The host has swap, and by default the kubelet exits when it sees any.")
	}
	behavior, reason := p.Swap.Behavior(), ""
	switch {
	case p.Swap == choice.SwapNodeOnly && p.Kubernetes.HasNoSwap():
		behavior, reason = catalog.NoSwap, "Only the host's own processes swap; pods are given none."
	case p.Swap == choice.SwapLimited && p.Kubernetes.HasProportionalSwap():
		reason = "Burstable pods get swap in proportion to their memory request; other pods get none."
	case p.Swap == choice.SwapLimited:
		reason = "A container's memory and swap together stay within its memory limit."
	case p.Swap == choice.SwapUnlimited:
		reason = "Pods may use all of the host's swap."
	case p.Swap == choice.SwapWorkload:
		reason = "Each pod says how much swap it wants."
	}
	if behavior != "" {
		p.choose(ForCluster, "memorySwap", object{"swapBehavior": behavior}, reason)
	}
	p.decideGates()
}

func (p *Plan) decideGates() {
	gates := object{}
	if p.Swap.ForPods() && p.Kubernetes.NeedsSwapGate() {
		gates["NodeSwap"] = true
	}
	if p.Swap == choice.SwapWorkload {
		gates[catalog.WorkloadControlledSwap] = true
	}
	if gate := p.DualStackGate(); gate != "" {
		gates[gate] = true
	}
	if len(gates) > 0 {
		p.choose(ForCluster, "featureGates", gates, "Off by default in this release, and needed for these choices.")
	}
}

func (p *Plan) decideReservation() {
	if p.Given.MaxPods != 0 && p.MaxPods != choice.DefaultMaxPods {
		p.choose(ForBoth, "maxPods", p.MaxPods, "The most pods that the node runs. Its pod range must have as many addresses.")
	}
	if p.Reserve == choice.ReserveNone {
		return
	}
	scope := ForNode
	if p.Reserve == choice.ReserveBaseline {
		scope = ForBoth
	}
	reservation := sizing.Reserve(p.Reserve, size(p.Values))
	p.choose(scope, reservation.Field(), reservation.Amounts(), reservation.Reason)
	if !p.EnforceReserved {
		return
	}
	name := "kube"
	if reservation.System {
		name = "system"
	}
	p.Reserved = name
	if p.Init == choice.Systemd {
		p.Reserved += ".slice"
	}
	p.choose(ForNode, "enforceNodeAllocatable", []any{"pods", name + "-reserved"},
		"Cap the daemons at their reservation, as pods are capped at Allocatable.")
	p.choose(ForNode, reservation.Field()+"Cgroup", "/"+p.Reserved, "The daemons' cgroup. It must exist before the kubelet starts.")
}

func (p *Plan) decideDNS() {
	p.standard(p.ServiceCIDR != choice.DefaultServiceCIDR, "clusterDNS", []any{kubelet.DNSAddress(p.ServiceCIDR)},
		"The cluster's DNS Service: the tenth address of the service range.")
	p.standard(p.ClusterDomain != choice.DefaultClusterDomain, "clusterDomain", p.ClusterDomain, "The DNS suffix of Services.")
	switch p.Resolver {
	case choice.Resolved:
		p.choose(ForNode, "resolvConf", catalog.ResolvedConfPath, "The real name servers: /etc/resolv.conf names a stub that pods cannot reach.")
	case choice.PlainResolver:
		p.choose(ForNode, "resolvConf", "/etc/resolv.conf", "This host has no systemd-resolved, whatever other nodes have.")
	}
}

func (p *Plan) decideAccess() {
	p.standard(false, "staticPodPath", "/etc/kubernetes/manifests", "Static pods, such as the control plane's, run from this folder.")
	p.standard(p.Harden, "authentication", object{
		"anonymous": object{"enabled": false},
		"webhook":   object{"enabled": true},
		"x509":      object{"clientCAFile": ClientCAPath},
	}, "Callers need a certificate from the cluster's CA, or a token that the API server accepts.")
	p.standard(p.Harden, "authorization", object{"mode": "Webhook"}, "The API server decides what a caller may do.")
	p.standard(p.Harden, "rotateCertificates", true, "Renew the client certificate before it expires.")
}

func (p *Plan) decideHardening() {
	harden := func(field string, value any, reason string) { p.choose(ForCluster, field, value, "CIS: "+reason) }
	harden("readOnlyPort", int64(0), "no port without authentication.")
	harden("streamingConnectionIdleTimeout", "5m", "close idle exec and port-forward sessions.")
	harden("protectKernelDefaults", true, "never change kernel parameters. The sysctl file sets those that the kubelet needs.")
	harden("makeIPTablesUtilChains", true, "let the kubelet keep its own firewall chains.")
	harden("podPidsLimit", int64(4096), "one pod cannot use up the node's process IDs.")
	if gate := p.Kubernetes.Gate("SeccompDefault"); p.Kubernetes.HasField("seccompDefault") && (gate == nil || gate.Default) {
		harden("seccompDefault", true, "pods that name no seccomp profile get the runtime's.")
	}
	harden("tlsMinVersion", "VersionTLS12", "no older TLS.")
	harden("tlsCipherSuites", []any{
		"TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256", "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
		"TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384", "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384",
		"TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305", "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305",
	}, "only ciphers with forward secrecy and authenticated encryption.")
}
