package catalog

import (
	_ "embed"
	"slices"
	"strings"
)

// A Component is a program of the control plane.
type Component string

// The programs whose arguments kgen knows.
const (
	APIServer         Component = "kube-apiserver"
	ControllerManager Component = "kube-controller-manager"
	Scheduler         Component = "kube-scheduler"
)

// Components returns the programs in the order of the tables' columns.
func Components() []Component { return []Component{APIServer, ControllerManager, Scheduler} }

var (
	//go:embed data/control-plane-flags.tsv
	componentFlagTable table
	//go:embed data/control-plane-gates.tsv
	componentGateTable table
	//go:embed data/control-plane-plugins.tsv
	pluginTable table
)

// ControlPlaneMeasured reports whether the release's flags, gates and admission plugins were taken from its
// own control plane. Those of the others were read in sources, and may have gaps.
func (r Release) ControlPlaneMeasured() bool { return r.Verified() && r <= 34 }

func (c Component) column(r row) (column string) {
	for range slices.Index(Components(), c) + 1 {
		column = r.next()
	}
	return column
}

func (c Component) lookUp(t table, r Release, name string) string {
	for row := range t.named(name).in(r) {
		return c.column(row)
	}
	return ""
}

// FlagType returns the type of a flag's value as the program's help names it, or "" if it has no such flag.
func (c Component) FlagType(r Release, name string) string {
	return c.lookUp(componentFlagTable, r, name)
}

// Flags returns the names of the program's flags, hidden ones included, sorted.
func (c Component) Flags(r Release) (names []string) {
	for row := range componentFlagTable.in(r) {
		if c.column(row) != "" {
			names = append(names, row.name)
		}
	}
	return names
}

// Gate returns the program's gate of that name, or nil. With few exceptions it is the kubelet's.
func (c Component) Gate(r Release, name string) *Gate {
	switch difference := c.lookUp(componentGateTable, r, name); difference {
	case "":
		return r.Gate(name)
	case "unknown":
		return nil
	default:
		return &Gate{Name: name, Default: difference == "true"}
	}
}

// AdmissionPlugins returns the names of the API server's admission plugins, sorted.
func (r Release) AdmissionPlugins() (names []string) {
	for row := range pluginTable.in(r) {
		names = append(names, row.name)
	}
	return names
}

// HasAdmissionPlugin reports whether the API server has the plugin.
func (r Release) HasAdmissionPlugin(name string) bool {
	for range pluginTable.named(name).in(r) {
		return true
	}
	return false
}

// GatesNameComponents reports whether a gate may be written as kube:NAME. Measured.
func (r Release) GatesNameComponents() bool { return r >= 31 }

// TakesEmptyAddress reports whether a flag for an IP address may be given an empty value. Measured.
func (r Release) TakesEmptyAddress() bool { return r >= 34 }

// ControlPlaneTakesUnderscores reports whether underscores in a flag's name count as dashes. Measured.
func (r Release) ControlPlaneTakesUnderscores() bool { return r >= 23 }

// ControlPlaneRefusesWords reports whether a word that belongs to no flag stops the program. Measured; 1.18 ignores it.
func (r Release) ControlPlaneRefusesWords() bool { return r >= 20 }

// OIDCFlagsNeedIssuer reports whether any --oidc flag needs the issuer and the client, as those two always need each other. Measured; 1.25 does not.
func (r Release) OIDCFlagsNeedIssuer() bool { return r >= 29 }

// LogOptionsNeedGate reports whether the --log-json and --log-text flags need the gate LoggingAlphaOptions. Measured.
func (r Release) LogOptionsNeedGate() bool { return r >= 25 }

// RefusesInsecurePort reports whether --port and --insecure-port take only zero, for as long as they exist. Measured.
func (c Component) RefusesInsecurePort(r Release) bool {
	return c == APIServer && r >= 20 || c == ControllerManager && r >= 22 || r >= 23
}

// KubeadmAdds reports whether the release's kubeadm itself gives a manifest an argument that a later release refuses.
// The upgrade drops it again. Measured from 1.17, and assumed before. IPv6DualStack is copied from kubeadm's own gates.
func (r Release) KubeadmAdds(argument string) bool {
	switch argument {
	case "--insecure-port=0":
		return r <= 21
	case "--port=0":
		return r <= 22
	case "--address=127.0.0.1", "--disable-admission-plugins=PersistentVolumeLabel":
		return r < 17
	}
	return r <= 23 && strings.HasPrefix(argument, "--feature-gates=IPv6DualStack=") && !strings.Contains(argument, ",")
}

// FlagSuccessor returns the flag that does the job of a removed one with the same value, or "".
// Read in the programs' help and notices of deprecation, and in the release notes of 1.28.
func FlagSuccessor(name string) string {
	switch name {
	case "experimental-cluster-signing-duration", "experimental-encryption-provider-config":
		return strings.TrimPrefix(name, "experimental-")
	case "concurrent_rc_syncs":
		return "concurrent-rc-syncs"
	case "service-account-api-audiences":
		return "api-audiences"
	case "lock-object-name", "lock-object-namespace":
		return "leader-elect-resource" + strings.TrimPrefix(name, "lock-object")
	case "enable-inflight-quota-handler":
		return "enable-priority-and-fairness"
	}
	return ""
}

// An UnservedAPI is a group and version, with the kinds that a release stops serving in it.
type UnservedAPI struct{ Version, Kinds string }

// unservedAPIs has lines of a release, a version and its kinds, if not all. Up to 1.32 they were read in kubernetes/website
// deprecation-guide.md. The later ones, read in the lifecycle markers of kubernetes/api, were off by default.
const unservedAPIs = `16 extensions/v1beta1 DaemonSet, Deployment, ReplicaSet, NetworkPolicy, PodSecurityPolicy
16 apps/v1beta1
16 apps/v1beta2
22 admissionregistration.k8s.io/v1beta1
22 apiextensions.k8s.io/v1beta1
22 apiregistration.k8s.io/v1beta1
22 authentication.k8s.io/v1beta1
22 authorization.k8s.io/v1beta1
22 certificates.k8s.io/v1beta1
22 coordination.k8s.io/v1beta1
22 extensions/v1beta1 Ingress
22 networking.k8s.io/v1beta1 Ingress, IngressClass
22 rbac.authorization.k8s.io/v1beta1
22 scheduling.k8s.io/v1beta1
22 storage.k8s.io/v1beta1 CSIDriver, CSINode, StorageClass, VolumeAttachment
25 autoscaling/v2beta1
25 batch/v1beta1 CronJob
25 discovery.k8s.io/v1beta1
25 events.k8s.io/v1beta1
25 node.k8s.io/v1beta1
25 policy/v1beta1 PodDisruptionBudget, PodSecurityPolicy
26 autoscaling/v2beta2
26 flowcontrol.apiserver.k8s.io/v1beta1
27 storage.k8s.io/v1beta1 CSIStorageCapacity
29 flowcontrol.apiserver.k8s.io/v1beta2
32 flowcontrol.apiserver.k8s.io/v1beta3
33 authentication.k8s.io/v1beta1 SelfSubjectReview
34 admissionregistration.k8s.io/v1beta1 ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding
37 networking.k8s.io/v1beta1 IPAddress, ServiceCIDR
37 storage.k8s.io/v1beta1 VolumeAttributesClass
38 resource.k8s.io/v1beta1`

// UnservedAPIs returns the beta APIs that the release is the first not to serve.
func (r Release) UnservedAPIs() (apis []UnservedAPI) {
	for line := range strings.SplitSeq(unservedAPIs, "\n") {
		if minor, rest, _ := strings.Cut(line, " "); parseMinor(minor) == r {
			version, kinds, _ := strings.Cut(rest, " ")
			apis = append(apis, UnservedAPI{version, kinds})
		}
	}
	return apis
}

// CountsDeprecatedAPIs reports whether the API server has the metric apiserver_requested_deprecated_apis. Read in the same guide.
func (r Release) CountsDeprecatedAPIs() bool { return r >= 19 }
