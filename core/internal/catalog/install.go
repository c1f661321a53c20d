package catalog

// HasPackages reports whether pkgs.k8s.io has the release. The repositories that held older ones are shut down.
// Read in kubernetes/release #3485; that 1.24 is the oldest there is not verified.
func (r Release) HasPackages() bool { return r >= 24 }

// HasProportionalSwap reports whether LimitedSwap gives a Burstable container a share of the swap.
// Before, it only lets a container's memory and swap together reach its memory limit. From the same release,
// no pod gets swap on cgroup v1. Read in k/website, the blog post on swap's beta in 1.28.
func (r Release) HasProportionalSwap() bool { return r >= 28 }

// HasBinDirs reports whether the CNI table takes the list bin_dirs, which deprecates bin_dir.
// Measured on 2.0 and 2.4; that 2.1 is the first is not verified.
func (c Containerd) HasBinDirs() bool { return c.AtLeast(2, 1) }

// HasUpgradeNode reports whether "kubeadm upgrade node" is one command for every kind of node. Read in k/k #78408.
func (r Release) HasUpgradeNode() bool { return r >= 15 }

// EtcdctlDefaultsToV3 reports whether kubeadm installs etcd 3.4 or later, whose etcdctl needs no ETCDCTL_API.
// Measured from 1.17; earlier releases are given the variable, which is harmless.
func (r Release) EtcdctlDefaultsToV3() bool { return r >= 17 }

// KubectlHasClientDryRun reports whether --dry-run takes "client", not a boolean. Measured on 1.17 and 1.18.
func (r Release) KubectlHasClientDryRun() bool { return r >= 18 }

// KubectlNamesEmptyDir reports whether drain calls its flag --delete-emptydir-data, not --delete-local-data.
// Measured on 1.18 and 1.20.
func (r Release) KubectlNamesEmptyDir() bool { return r >= 20 }
