package catalog

import (
	_ "embed"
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

// column returns the program's cell in a row of a table with a column for each.
func (c Component) column(r row) string {
	if c != APIServer {
		r.next()
	}
	if c == Scheduler {
		r.next()
	}
	return r.next()
}

// cells returns the names in a release's rows that have a cell for the program, and the last of those cells.
func (c Component) cells(t table, r Release) (names []string, cell string) {
	for row := range t.in(r) {
		if c.column(row) != "" {
			names, cell = append(names, row.name), c.column(row)
		}
	}
	return names, cell
}

// FlagType returns the type of a flag's value as the program's help names it, or "" if it has no such flag.
func (c Component) FlagType(r Release, name string) string {
	_, cell := c.cells(componentFlagTable.named(name), r)
	return cell
}

// Flags returns the names of the program's flags, hidden ones included, sorted.
func (c Component) Flags(r Release) []string {
	names, _ := c.cells(componentFlagTable, r)
	return names
}

// Gate returns the program's gate of that name, or nil. With few exceptions it is the kubelet's.
func (c Component) Gate(r Release, name string) *Gate {
	switch _, difference := c.cells(componentGateTable.named(name), r); difference {
	case "":
		return r.Gate(name)
	case "unknown":
		return nil
	default:
		return &Gate{Name: name, Default: difference == "true"}
	}
}

// AdmissionPlugins returns the names of the API server's admission plugins, sorted.
func (r Release) AdmissionPlugins() []string {
	names, _ := APIServer.cells(pluginTable, r)
	return names
}

// HasAdmissionPlugin reports whether the API server has the plugin.
func (r Release) HasAdmissionPlugin(name string) bool {
	_, cell := APIServer.cells(pluginTable.named(name), r)
	return cell != ""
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
func FlagSuccessor(name string) string { return Lookup(flagSuccessors, name) }

const flagSuccessors = `
concurrent_rc_syncs concurrent-rc-syncs
enable-inflight-quota-handler enable-priority-and-fairness
experimental-cluster-signing-duration cluster-signing-duration
experimental-encryption-provider-config encryption-provider-config
lock-object-name leader-elect-resource-name
lock-object-namespace leader-elect-resource-namespace
service-account-api-audiences api-audiences`

// Lookup returns the rest of the line that starts with a key and a space, or "". The lines start with a line end.
// As text, a table takes a fraction of the room in the WebAssembly engine that a switch or a map does.
func Lookup(lines, key string) string {
	_, rest, _ := strings.Cut(lines, "\n"+key+" ")
	rest, _, _ = strings.Cut(rest, "\n")
	return rest
}

// unservedAPIs has a line for a release, with each version and its kinds, if not all. Up to 1.32 they were read in
// kubernetes/website deprecation-guide.md. The later ones, read in the lifecycle markers of kubernetes/api, were off by default.
const unservedAPIs = "\n16 extensions/v1beta1 (DaemonSet, Deployment, ReplicaSet, NetworkPolicy, PodSecurityPolicy);apps/v1beta1;apps/v1beta2" +
	"\n22 admissionregistration.k8s.io/v1beta1;apiextensions.k8s.io/v1beta1;apiregistration.k8s.io/v1beta1;" +
	"authentication.k8s.io/v1beta1;authorization.k8s.io/v1beta1;certificates.k8s.io/v1beta1;coordination.k8s.io/v1beta1;" +
	"extensions/v1beta1 (Ingress);networking.k8s.io/v1beta1 (Ingress, IngressClass);rbac.authorization.k8s.io/v1beta1;" +
	"scheduling.k8s.io/v1beta1;storage.k8s.io/v1beta1 (CSIDriver, CSINode, StorageClass, VolumeAttachment)" +
	"\n25 autoscaling/v2beta1;batch/v1beta1 (CronJob);discovery.k8s.io/v1beta1;events.k8s.io/v1beta1;node.k8s.io/v1beta1;" +
	"policy/v1beta1 (PodDisruptionBudget, PodSecurityPolicy)" +
	"\n26 autoscaling/v2beta2;flowcontrol.apiserver.k8s.io/v1beta1" +
	"\n27 storage.k8s.io/v1beta1 (CSIStorageCapacity)" +
	"\n29 flowcontrol.apiserver.k8s.io/v1beta2" +
	"\n32 flowcontrol.apiserver.k8s.io/v1beta3" +
	"\n33 authentication.k8s.io/v1beta1 (SelfSubjectReview)" +
	"\n34 admissionregistration.k8s.io/v1beta1 (ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding)" +
	"\n37 networking.k8s.io/v1beta1 (IPAddress, ServiceCIDR);storage.k8s.io/v1beta1 (VolumeAttributesClass)" +
	"\n38 resource.k8s.io/v1beta1"

// UnservedAPIs returns the beta APIs that the release is the first not to serve, between semicolons.
func (r Release) UnservedAPIs() string { return Lookup(unservedAPIs, r.String()[2:]) }

// CountsDeprecatedAPIs reports whether the API server has the metric apiserver_requested_deprecated_apis. Read in the same guide.
func (r Release) CountsDeprecatedAPIs() bool { return r >= 19 }
