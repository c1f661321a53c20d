package catalog

// HasPackages reports whether pkgs.k8s.io has the release. The repositories that held older ones are shut down.
// Read in kubernetes/release #3485, and in k/website, the blog post of 2023-08-15 that introduces pkgs.k8s.io.
func (r Release) HasPackages() bool { return r >= 24 }

// HasProportionalSwap reports whether LimitedSwap gives a Burstable container a share of the swap.
// Before, it only lets a container's memory and swap together reach its memory limit. From the same release,
// no pod gets swap on cgroup v1. Read in k/website, the blog post on swap's beta in 1.28.
func (r Release) HasProportionalSwap() bool { return r >= 28 }

// HasBinDirs reports whether the CNI table takes the list bin_dirs, which deprecates bin_dir.
// Measured on 2.0 and 2.4; read in containerd's internal/cri/config/config.go at v2.0.7 and v2.1.0.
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

// MayHaveOldSignatures reports whether the apt repository may be signed in the version 3 format, which Debian 13 refuses.
// Read in kubernetes/release#3869, which reports it for 1.30.
func (r Release) MayHaveOldSignatures() bool { return r <= 30 }
