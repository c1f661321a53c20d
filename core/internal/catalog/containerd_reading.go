package catalog

// How containerd reads its files. Measured with "containerd config dump" on 1.6, 1.7, 2.0, 2.2, 2.3 and 2.4;
// 2.1 is taken to be as 2.0.

// SplitsCRIPlugin reports whether the CRI's settings belong to a runtime and an images plugin.
func (c Containerd) SplitsCRIPlugin() bool { return c.AtLeast(2, 0) }

// KeepsBuiltInHandler reports whether the built-in runc handler survives a file that declares handlers.
// On 1.x the file's handlers replace it, runtime_type and all.
func (c Containerd) KeepsBuiltInHandler() bool { return c.AtLeast(2, 0) }

// RefusesNewerSchema reports whether a version line above its own is fatal. 1.6 reads the file as schema 2.
func (c Containerd) RefusesNewerSchema() bool { return c.AtLeast(1, 7) }

// RefusesShortPluginKeys reports whether a table such as plugins.cri is fatal from schema 2. On 2.x it is ignored.
func (c Containerd) RefusesShortPluginKeys() bool { return !c.AtLeast(2, 0) }

// RefusesMissingImport reports whether an import that names no file, and is no pattern, is fatal.
func (c Containerd) RefusesMissingImport() bool { return !c.AtLeast(2, 0) }

// RefusesByteOrderMark reports whether a UTF-8 byte order mark is a syntax error.
func (c Containerd) RefusesByteOrderMark() bool { return c.AtLeast(2, 0) }

// IgnoresCNIBinDir reports whether bin_dirs has replaced bin_dir in the runtime plugin's table. Measured on 2.4.
func (c Containerd) IgnoresCNIBinDir() bool { return c.AtLeast(2, 4) }

// LegacyRuntimeType is the only runtime_type that systemd_cgroup applies to.
const LegacyRuntimeType = "io.containerd.runtime.v1.linux"

// HasRuntimeType reports whether it still ships a runc shim. Read in containerd's RELEASES.md.
func (c Containerd) HasRuntimeType(name string) bool {
	return !c.AtLeast(2, 0) || name != LegacyRuntimeType && name != "io.containerd.runc.v1"
}

// LikelyContainerds returns a containerd of each behaviour that a node may run, given the release
// and its file's schema. containerd's RELEASES.md recommends 2.x from Kubernetes 1.30.
func (r Release) LikelyContainerds(schema Schema) []Containerd {
	var likely []Containerd
	if schema <= PortableSchema {
		likely = append(likely, containerd(1, 7))
	}
	if schema <= PortableSchema && r < 30 {
		return likely
	}
	if schema < NewestSchema {
		likely = append(likely, containerd(2, 2))
	}
	return append(likely, containerd(2, 4))
}

// Family names the versions that read files as this one does.
func (c Containerd) Family() string {
	switch {
	case c.MigratesEachImport():
		return "2.3 or later"
	case c.SplitsCRIPlugin():
		return "2.0 to 2.2"
	}
	return "1.x"
}

// How containerd finds a registry's settings. Measured by pulls on 1.6, 1.7, 2.0 and 2.4;
// the minors between were read in internal/cri/server/images and plugins/cri/images.

// ReadsInlineTLS reports whether registry.configs.*.tls counts. containerd 2 pulls without it.
func (c Containerd) ReadsInlineTLS() bool { return !c.AtLeast(2, 0) }

// HasDefaultHostsPath reports whether an empty config_path, without mirrors, stands for containerd's and Docker's certs.d.
func (c Containerd) HasDefaultHostsPath() bool { return c.AtLeast(2, 2) }

// SetsHostsPathBesideMirrors reports whether that default is filled in beside mirrors too, which stops the CRI plugin. Read, not measured.
func (c Containerd) SetsHostsPathBesideMirrors() bool {
	return c.HasDefaultHostsPath() && c.Before(Version{2, 2, 2})
}

// PullsByTransferService reports whether images go through the transfer service unless a setting rules it out.
// That service takes all of config_path, colons included, for the name of one folder.
func (c Containerd) PullsByTransferService() bool { return c.AtLeast(2, 1) }
