package catalog

import "cmp"

// A KubeadmAPI is a version of kubeadm's configuration format. Later ones sort higher as strings.
type KubeadmAPI string

// The versions of kubeadm's format.
const (
	V1Alpha1 KubeadmAPI = "v1alpha1"
	V1Alpha2 KubeadmAPI = "v1alpha2"
	V1Alpha3 KubeadmAPI = "v1alpha3"
	V1Beta1  KubeadmAPI = "v1beta1"
	V1Beta2  KubeadmAPI = "v1beta2"
	V1Beta3  KubeadmAPI = "v1beta3"
	V1Beta4  KubeadmAPI = "v1beta4"
)

// KubeadmAPIs returns every version of the format, oldest first.
func KubeadmAPIs() []KubeadmAPI {
	return []KubeadmAPI{V1Alpha1, V1Alpha2, V1Alpha3, V1Beta1, V1Beta2, V1Beta3, V1Beta4}
}

// APIVersion returns the value of a document's apiVersion key.
func (a KubeadmAPI) APIVersion() string { return "kubeadm.k8s.io/" + string(a) }

// ExtraArgsAreList reports whether extra arguments are a list of name and value, not a map. Measured.
func (a KubeadmAPI) ExtraArgsAreList() bool { return a >= V1Beta4 }

// EmbedsKubeletConfig reports whether kubelet settings go under kubeletConfiguration.baseConfig,
// not in a document of their own. Read in k/k cmd/kubeadm/app/apis/kubeadm.
func (a KubeadmAPI) EmbedsKubeletConfig() bool { return a <= V1Alpha2 }

// HasPatchesField reports whether Init- and JoinConfiguration take patches.directory. Measured.
func (a KubeadmAPI) HasPatchesField() bool { return a >= V1Beta3 }

// Span returns the first and last release whose init and join take the version, and the first that
// warns about it, or 0. Measured from 1.17; read in k/k cmd/kubeadm/app/util/config/common.go.
func (a KubeadmAPI) Span() (first, deprecated, last Release) {
	switch a {
	case V1Alpha1:
		return OldestSource, 0, 11
	case V1Alpha2:
		return 11, 0, 12
	case V1Alpha3:
		return 12, 0, 13
	case V1Beta1:
		return 13, 17, 21
	case V1Beta2:
		return 15, 24, 26
	case V1Beta3:
		return 22, 31, 36
	case V1Beta4:
		return 31, 0, Newest
	}
	return 0, 0, 0
}

// KubeadmAPI returns the version of the format that the release's kubeadm writes.
func (r Release) KubeadmAPI() KubeadmAPI {
	newest := V1Alpha1
	for _, api := range KubeadmAPIs() {
		if r.KubeadmReads(api) {
			newest = api
		}
	}
	return newest
}

// KubeadmReads reports whether init and join take the version.
func (r Release) KubeadmReads(api KubeadmAPI) bool {
	first, _, last := api.Span()
	return first <= r && r <= last
}

// KubeadmDeprecates reports whether kubeadm reads the version with a warning.
func (r Release) KubeadmDeprecates(api KubeadmAPI) bool {
	_, deprecated, last := api.Span()
	return deprecated != 0 && deprecated <= r && r <= last
}

// HasKubeadmValidate reports whether "kubeadm config validate" exists. Read in k/k #118013; measured.
func (r Release) HasKubeadmValidate() bool { return r >= 28 }

// HasKubeletPatches reports whether kubeadm applies the patch target kubeletconfiguration.
// 1.22 to 1.24 take the patch and ignore it. Measured.
func (r Release) HasKubeletPatches() bool { return r >= 25 }

// HasInstanceConfig reports whether kubeadm by default keeps the runtime's endpoint in
// instance-config.yaml, not in a flag. Measured.
func (r Release) HasInstanceConfig() bool { return r >= 34 }

// NeedsInstanceConfig reports whether kubeadm fails without that file. Read in k/k #138645.
func (r Release) NeedsInstanceConfig() bool { return r >= 37 }

// KubeadmDetectsDockerDriver reports whether kubeadm gives the kubelet Docker's cgroup driver. Measured.
func (r Release) KubeadmDetectsDockerDriver() bool { return r <= 21 }

// KubeadmInitDefaultsToSystemd reports whether init fills an unset cgroupDriver with systemd. Measured.
func (r Release) KubeadmInitDefaultsToSystemd() bool { return r >= 21 }

// KubeadmDefaultsToSystemd reports whether every command does, upgrade included. Read in k/k #99471.
func (r Release) KubeadmDefaultsToSystemd() bool { return r >= 22 }

// KubeadmWritesResolverFlag reports whether systemd-resolved's file goes in --resolv-conf, which beats
// the user's resolvConf. Later releases fill the field if it is unset. Measured; 1.19 read in k/k #90394.
func (r Release) KubeadmWritesResolverFlag() bool { return r <= 18 }

// KubeadmSharesResolver reports whether init stores the first node's systemd-resolved path in the
// cluster's ConfigMap. Read in k/k #90394 and CHANGELOG-1.38.md.
func (r Release) KubeadmSharesResolver() bool { return r >= 19 && r <= 37 }

// SwapFailsPreflight reports whether swap is an error in kubeadm's preflight, not a warning. Measured.
func (r Release) SwapFailsPreflight() bool { return r <= 22 }

// CgroupV1FailsPreflight reports whether kubeadm's SystemVerification check fails on cgroup v1.
// Read in k/k CHANGELOG-1.35.md.
func (r Release) CgroupV1FailsPreflight() bool { return r >= 35 }

// KubeadmWarnsOfOldRuntime reports whether preflight warns about a runtime that does not report
// its cgroup driver. Read in k/k #134906.
func (r Release) KubeadmWarnsOfOldRuntime() bool { return r >= 35 }

// KubeletConfigMap returns the name of the ConfigMap in kube-system that holds the kubelet's settings.
// Read in k/k CHANGELOG-1.24.md.
func (r Release) KubeletConfigMap() string {
	if r >= 24 {
		return "kubelet-config"
	}
	return "kubelet-config-" + r.String()
}

// ImageRepository returns kubeadm's default image repository, as of the release's first patches. Measured.
func (r Release) ImageRepository() string {
	if r >= 25 {
		return CurrentImageRepository
	}
	return LegacyImageRepository
}

// The repositories of Kubernetes' own images.
const (
	CurrentImageRepository = "registry.k8s.io"
	LegacyImageRepository  = "k8s.gcr.io"
)

// PauseTag returns the tag of kubeadm's pause image. Measured; 1.26 to 1.28 read in kubernetes/minikube
// constants_kubeadm_images.go, 1.11 in kubernetes-sigs/kubespray #3246. 1.38 is taken to be as 1.37.
func (r Release) PauseTag() string {
	switch {
	case r >= 36:
		return "3.10.2"
	case r >= 34:
		return "3.10.1"
	case r >= 31:
		return "3.10"
	case r >= 26:
		return "3.9"
	case r >= 21:
		return [...]string{"3.4.1", "3.5", "3.6", "3.7", "3.8"}[r-21]
	case r >= 18:
		return "3.2"
	}
	return "3.1"
}

// PauseImage returns the pause image in a repository, or in the release's own if that is empty.
func (r Release) PauseImage(repository string) string {
	return cmp.Or(repository, r.ImageRepository()) + "/pause:" + r.PauseTag()
}
