package catalog

import "strings"

// What kubeadm validates, by release. Each was measured unless it says otherwise. Where a check came between two
// measured releases, those between get the one that refuses less.

// KubeadmValuesMeasured reports whether kubeadm's checks of values were measured on this release or an earlier one.
func (r Release) KubeadmValuesMeasured() bool { return r >= 17 }

// KubeadmChecksRangeSizes reports whether it bounds the service range, and compares the pod range with a node's.
func (r Release) KubeadmChecksRangeSizes() bool { return r >= 20 }

// KubeadmDualStackGate reports whether the gate IPv6DualStack decides if two ranges are taken, and whether it is on by default.
func (r Release) KubeadmDualStackGate() (decides, byDefault bool) { return r <= 22, r >= 21 }

// KubeadmHeedsAllocateNodeCIDRs reports whether allocate-node-cidrs=false lifts the comparison with a node's range.
func (r Release) KubeadmHeedsAllocateNodeCIDRs() bool { return r >= 21 }

// KubeadmNeedsBothFamilies reports whether, with the gate IPv6DualStack, it refuses a single range.
func (r Release) KubeadmNeedsBothFamilies() bool { return r == 17 }

// KubeadmHasKubeDNS reports whether dns.type may be kube-dns.
func (r Release) KubeadmHasKubeDNS() bool { return r <= 20 }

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

// KubeadmLacks returns the paths of v1beta4 that only later releases know.
func (r Release) KubeadmLacks() []string {
	switch {
	case r <= 32:
		return strings.Fields("plan.etcdUpgrade etcd.external.httpEndpoints")
	case r <= 34:
		return strings.Fields("etcd.external.httpEndpoints")
	}
	return nil
}

// KubeadmNeedsEtcdEndpoints reports whether it refuses an external etcd with no endpoints.
func (r Release) KubeadmNeedsEtcdEndpoints() bool { return r >= 37 }

// KubeadmAlgorithms returns the values of encryptionAlgorithm, with spaces between them.
func (r Release) KubeadmAlgorithms() string {
	if r < 34 {
		return "RSA-2048 RSA-3072 RSA-4096 ECDSA-P256"
	}
	return "RSA-2048 RSA-3072 RSA-4096 ECDSA-P256 ECDSA-P384"
}

// kubeadmPhases has each command's phases, the hidden ones included, with the releases that have them.
// A name that starts with a slash belongs to the last one that does not, across rows: "certs /ca" is certs and certs/ca.
var kubeadmPhases = []struct {
	command     string
	first, last Release
	names       string
}{
	{"init", 0, Newest, "preflight certs /all /ca /apiserver /apiserver-kubelet-client /front-proxy-ca /front-proxy-client /etcd-ca /etcd-server " +
		"/etcd-peer /etcd-healthcheck-client /apiserver-etcd-client /sa kubelet-start control-plane /all /apiserver /controller-manager /scheduler " +
		"etcd /local wait-control-plane upload-config /all /kubeadm /kubelet upload-certs mark-control-plane bootstrap-token " +
		"addon /all /coredns /kube-proxy kubeconfig /all /admin /kubelet /controller-manager /scheduler kubelet-finalize /all"},
	{"init", 0, 31, "/experimental-cert-rotation"},
	{"init", 31, Newest, "/enable-client-cert-rotation"},
	{"init", 26, Newest, "kubeconfig/super-admin show-join-command"},
	{"join", 0, Newest, "preflight control-plane-prepare /all /download-certs /certs /kubeconfig /control-plane check-etcd kubelet-start " +
		"control-plane-join /all /mark-control-plane"},
	{"join", 0, 36, "/etcd"},
	{"join", 0, 30, "/update-status"},
	{"join", 30, Newest, "wait-control-plane"},
	{"join", 31, Newest, "etcd-join kubelet-wait-bootstrap"},
	{"reset", 0, Newest, "preflight remove-etcd-member cleanup-node"},
}

// KubeadmPhases returns the names that skipPhases takes for "init", "join" or "reset".
func (r Release) KubeadmPhases(command string) []string {
	var names, parent string
	for i := range kubeadmPhases {
		if row := &kubeadmPhases[i]; row.command == command && row.first <= r && r <= row.last {
			names += " " + row.names
		}
	}
	phases := strings.Fields(names)
	for i, name := range phases {
		if name[0] == '/' {
			phases[i] = parent + name
		} else {
			parent = name
		}
	}
	return phases
}
