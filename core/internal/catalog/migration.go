package catalog

// HasCNIBinDirs reports whether cni.bin_dirs, a list, takes the place of bin_dir.
// Read in containerd plugins/cri/runtime/plugin.go at v2.0.0 and v2.1.0.
func (c Containerd) HasCNIBinDirs() bool { return c.AtLeast(2, 1) }
