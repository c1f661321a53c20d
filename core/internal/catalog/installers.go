package catalog

// The Kubespray releases that its variables' names were read from. 2.27 is the first with one set of
// reservations for every role.
const (
	OldestKubespray = "2.27"
	NewestKubespray = "2.31"
)

// Kubesprays returns those of them that install the release; with ipv6, only those that have ipv4_stack and ipv6_stack.
// Read in kubernetes-sigs/kubespray at each tag: kubelet_checksums and kube_version_min_required.
func (r Release) Kubesprays(ipv6 bool) []string {
	var found []string
	for i, kubespray := range []string{OldestKubespray, "2.28", "2.29", "2.30", NewestKubespray} {
		if newest := Release(31 + i); newest-2 <= r && r <= newest && (!ipv6 || kubespray != OldestKubespray) {
			found = append(found, kubespray)
		}
	}
	return found
}

// SuitsKubespray reports whether one of [Release.Kubesprays] installs the release, or a later Kubespray may.
func (r Release) SuitsKubespray(ipv6 bool) bool {
	return r >= First(func(r Release) bool { return r.Kubesprays(ipv6) != nil })
}

// ClusterAPIVersion returns the version of Cluster API's own types. v1beta2 came with Cluster API 1.11, which
// manages clusters from 1.28. Read in kubernetes-sigs/cluster-api docs/book/src/reference/versions.md.
func (r Release) ClusterAPIVersion() string {
	if r >= 28 {
		return "v1beta2"
	}
	return "v1beta1"
}
