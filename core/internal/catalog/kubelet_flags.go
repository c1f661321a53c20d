package catalog

import "slices"

// DockershimFlags returns the flags that have an effect only with dockershim, and that cri-dockerd has taken over.
// Read in the help of the 1.21 and 1.23 kubelets.
func DockershimFlags() []string {
	return []string{
		"network-plugin", "network-plugin-mtu", "cni-bin-dir", "cni-conf-dir", "cni-cache-dir",
		"docker-endpoint", "image-pull-progress-deadline",
	}
}

// IsDockershimFlag reports whether a flag is one of [DockershimFlags].
func IsDockershimFlag(name string) bool { return slices.Contains(DockershimFlags(), name) }

// IdentifiesNode reports whether a field's value would be wrong on any other node.
func IdentifiesNode(field string) bool {
	return slices.Contains([]string{
		"providerID", "address", "podCIDR", "tlsCertFile", "tlsPrivateKeyFile", "registerWithTaints",
		"containerRuntimeEndpoint", "imageServiceEndpoint",
	}, field)
}
