package catalog

import "slices"

// IsDockershimFlag reports whether a flag has an effect only with dockershim. Read in the help of the 1.21 and 1.23 kubelets.
func IsDockershimFlag(name string) bool {
	return slices.Contains([]string{
		"network-plugin", "network-plugin-mtu", "cni-bin-dir", "cni-conf-dir", "cni-cache-dir",
		"docker-endpoint", "image-pull-progress-deadline",
	}, name)
}

// IdentifiesNode reports whether a field's value would be wrong on any other node.
func IdentifiesNode(field string) bool {
	return slices.Contains([]string{
		"providerID", "address", "podCIDR", "tlsCertFile", "tlsPrivateKeyFile", "registerWithTaints",
		"containerRuntimeEndpoint", "imageServiceEndpoint",
	}, field)
}
