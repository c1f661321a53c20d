package catalog

// HasNFTablesProxy reports whether kube-proxy's nftables mode is on without a gate. Read in the gate NFTablesProxyMode.
func (r Release) HasNFTablesProxy() bool { return r >= 31 }

// HasSeveralPageSizes reports whether a node may have huge pages of more than one size. The gate HugePageStorageMediumSize is on from then.
func (r Release) HasSeveralPageSizes() bool { return r >= 19 }

// RuntimeClassAPI returns the newest version of RuntimeClass. The gate RuntimeClass became stable in 1.20.
func (r Release) RuntimeClassAPI() string {
	if r >= 20 {
		return "node.k8s.io/v1"
	}
	return "node.k8s.io/v1beta1"
}

// HasSkipPhases reports whether Init- and JoinConfiguration take skipPhases. It is in kubeadm's own types.
func (a KubeadmAPI) HasSkipPhases() bool { return a >= V1Beta3 }

// HasCRIOPackages reports whether CRI-O's own repository has the release. Read in cri-o/packaging, README.md.
func (r Release) HasCRIOPackages() bool { return r >= 28 }

// MayLagBy returns by how many minors the release's kubelet may be older than an API server. Read in kubernetes/website, version-skew-policy.md.
func (r Release) MayLagBy() Release {
	if r >= 25 {
		return 3
	}
	return 2
}
