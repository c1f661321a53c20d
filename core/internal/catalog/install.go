package catalog

// HasPackages reports whether pkgs.k8s.io has the release. The repositories that held older ones are shut down.
func (r Release) HasPackages() bool { return r >= 24 }

// HasProportionalSwap reports whether LimitedSwap gives a Burstable container a share of the swap.
// Before, it only lets a container's memory and swap together reach its memory limit.
func (r Release) HasProportionalSwap() bool { return r >= 28 }

// HasBinDirs reports whether the CNI table takes the list bin_dirs, which deprecates bin_dir.
func (c Containerd) HasBinDirs() bool { return c.AtLeast(2, 1) }

// HasUpgradeNode reports whether "kubeadm upgrade node" is one command for every kind of node.
func (r Release) HasUpgradeNode() bool { return r >= 15 }

// EtcdctlDefaultsToV3 reports whether kubeadm installs etcd 3.4 or later, whose etcdctl needs no ETCDCTL_API.
func (r Release) EtcdctlDefaultsToV3() bool { return r >= 17 }

// KubectlHasClientDryRun reports whether --dry-run takes "client", not a boolean.
func (r Release) KubectlHasClientDryRun() bool { return r >= 18 }

// KubectlNamesEmptyDir reports whether drain calls its flag --delete-emptydir-data, not --delete-local-data.
func (r Release) KubectlNamesEmptyDir() bool { return r >= 20 }
