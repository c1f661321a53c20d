package core

import "github.com/kgen-project/kgen/core/internal/catalog"

// A Version is one Kubernetes release that kgen knows. Every one can be checked and migrated from.
type Version struct {
	// Release is the minor, such as "1.34".
	Release string `json:"release"`
	// Target is true if files can be generated for it, and a node migrated to it.
	Target bool `json:"target"`
	// Default is true for the release that is chosen when none is given.
	Default bool `json:"default"`
	// Binary is the version of the real kubelet and kubeadm that verified it, or empty if there was none.
	Binary string `json:"binary,omitempty"`
	// Evidence says in a phrase what kgen's knowledge of it rests on.
	Evidence string `json:"evidence"`
	// KubeadmAPI is the version of the configuration format that its kubeadm writes.
	KubeadmAPI string `json:"kubeadmAPI"`
}

// Versions returns the releases that kgen knows, oldest first.
func Versions() []Version {
	return convert(catalog.Releases(), func(r catalog.Release) Version {
		return Version{
			Release:    r.String(),
			Target:     r >= catalog.OldestTarget,
			Default:    r == catalog.NewestVerified,
			Binary:     r.Binary(),
			Evidence:   evidence(r),
			KubeadmAPI: string(r.KubeadmAPI()),
		}
	})
}

func evidence(r catalog.Release) string {
	switch {
	case r.Verified() && r > catalog.NewestVerified:
		return "verified by the release candidate " + r.Binary() + " of the kubelet and kubeadm"
	case r.Verified():
		return "verified by a real kubelet and kubeadm " + r.Binary()
	case r < catalog.OldestTarget:
		return "not run: read from source, and in part inferred from " + catalog.OldestTarget.String()
	}
	return "not run: read from source, between verified releases"
}
