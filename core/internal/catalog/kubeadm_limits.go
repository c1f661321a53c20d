package catalog

import "strings"

// What kubeadm validates, by release. Each was measured unless it says otherwise. Where a check came between two
// measured releases, those between get the one that refuses less.

// KubeadmValuesMeasured reports whether a binary of this release or an earlier one was asked about values.
func (r Release) KubeadmValuesMeasured() bool { return r >= 17 }

// KubeadmChecksRangeSizes reports whether it bounds the service range, and compares the pod range with a node's.
func (r Release) KubeadmChecksRangeSizes() bool { return r >= 20 }

// KubeadmDualStackGate reports whether the gate IPv6DualStack decides if two ranges are taken, and whether it is on by default.
func (r Release) KubeadmDualStackGate() (decides, byDefault bool) { return r <= 22, r >= 21 }

// KubeadmHeedsAllocateNodeCIDRs reports whether allocate-node-cidrs=false lifts the comparison with a node's range.
func (r Release) KubeadmHeedsAllocateNodeCIDRs() bool { return r >= 21 }

// KubeadmNeedsBothFamilies reports whether, with the gate IPv6DualStack, it refuses a single range.
func (r Release) KubeadmNeedsBothFamilies() bool { return r == 17 }

// KubeadmAddsSocketScheme reports whether it puts unix:// before any criSocket that lacks it. Earlier ones take only an absolute path so.
func (r Release) KubeadmAddsSocketScheme() bool { return r >= 24 }

// KubeadmChecksRepositories reports whether it validates each imageRepository.
func (r Release) KubeadmChecksRepositories() bool { return r >= 29 }

// KubeadmChecksArgNames reports whether it refuses an extra argument with no name.
func (r Release) KubeadmChecksArgNames() bool { return r >= 29 }

// KubeadmChecksCertificateKey reports whether it validates certificateKey when it reads the file.
func (r Release) KubeadmChecksCertificateKey() bool { return r >= 29 }

// KubeadmChecksPullPolicy reports whether it validates imagePullPolicy when it reads the file.
func (r Release) KubeadmChecksPullPolicy() bool { return r >= 30 }

// KubeadmIgnoresAllChecks reports whether a file's ignorePreflightErrors may be "all".
func (r Release) KubeadmIgnoresAllChecks() bool { return r >= 26 }

// KubeadmLacks returns the keys of v1beta4 that only later releases know.
func (r Release) KubeadmLacks() (keys [][]string) {
	if r <= 32 {
		keys = append(keys, []string{"plan", "etcdUpgrade"})
	}
	if r <= 34 {
		keys = append(keys, []string{"etcd", "external", "httpEndpoints"})
	}
	return keys
}

// KubeadmAlgorithms returns the values of encryptionAlgorithm.
func (r Release) KubeadmAlgorithms() []string {
	algorithms := []string{"RSA-2048", "RSA-3072", "RSA-4096", "ECDSA-P256", "ECDSA-P384"}
	if r < 34 {
		return algorithms[:4]
	}
	return algorithms
}

// KubeadmPhases returns the names that skipPhases takes for "init", "join" or "reset", the hidden ones included.
func (r Release) KubeadmPhases(command string) []string {
	names := "preflight remove-etcd-member cleanup-node"
	add := func(has bool, more string) {
		if has {
			names += " " + more
		}
	}
	switch command {
	case "init":
		names = "preflight certs /all /ca /apiserver /apiserver-kubelet-client /front-proxy-ca /front-proxy-client /etcd-ca /etcd-server /etcd-peer " +
			"/etcd-healthcheck-client /apiserver-etcd-client /sa kubelet-start control-plane /all /apiserver /controller-manager /scheduler etcd /local " +
			"wait-control-plane upload-config /all /kubeadm /kubelet upload-certs mark-control-plane bootstrap-token addon /all /coredns /kube-proxy " +
			"kubeconfig /all /admin /kubelet /controller-manager /scheduler"
		add(r >= 26, "/super-admin show-join-command")
		add(true, "kubelet-finalize /all")
		add(r <= 31, "/experimental-cert-rotation")
		add(r >= 31, "/enable-client-cert-rotation")
	case "join":
		names = "preflight control-plane-prepare /all /download-certs /certs /kubeconfig /control-plane check-etcd kubelet-start " +
			"control-plane-join /all /mark-control-plane /etcd"
		add(r <= 30, "/update-status")
		add(r >= 30, "wait-control-plane")
		add(r >= 31, "etcd-join kubelet-wait-bootstrap")
	}
	phases, parent := strings.Fields(names), ""
	for i, name := range phases {
		if name[0] == '/' {
			phases[i] = parent + name
		} else {
			parent = name
		}
	}
	return phases
}
