package catalog

// NewestKubespray is the Kubespray release that its variables' names were read from.
const NewestKubespray = "2.31"

// Kubesprays returns the releases of Kubespray that install the release and take kgen's variables: those
// from 2.27, which has one set of reservations for every role. It is empty for a release that is too old for
// them, or too new. Read in kubernetes-sigs/kubespray at each tag: kubelet_checksums and kube_version_min_required.
func (r Release) Kubesprays() []string {
	var found []string
	for i, kubespray := range []string{"2.27", "2.28", "2.29", "2.30", NewestKubespray} {
		if newest := Release(31 + i); newest-2 <= r && r <= newest {
			found = append(found, kubespray)
		}
	}
	return found
}

// SuitsKubespray reports whether the release is recent enough for [Release.Kubesprays].
func (r Release) SuitsKubespray() bool { return r >= 29 }

// KubesprayHasIPStacks reports whether a Kubespray with ipv4_stack and ipv6_stack, 2.28 or later, installs the release.
func (r Release) KubesprayHasIPStacks() bool { return r >= 30 }

// ClusterAPIVersion returns the version of Cluster API's own types. v1beta2 came with Cluster API 1.11, which
// manages clusters from 1.28. Read in kubernetes-sigs/cluster-api docs/book/src/reference/versions.md.
func (r Release) ClusterAPIVersion() string {
	if r >= 28 {
		return "v1beta2"
	}
	return "v1beta1"
}
