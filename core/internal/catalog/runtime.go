package catalog

// Unless a comment says otherwise, containerd's facts were read in containerd/containerd at its release
// tags: RELEASES.md, docs/cri/config.md and the server's config.go.

// The runtimes' usual endpoints.
const (
	ContainerdEndpoint = "unix:///run/containerd/containerd.sock"
	CRIOEndpoint       = "unix:///var/run/crio/crio.sock"
	// CRIDockerdEndpoint was read in Mirantis/cri-dockerd packaging/systemd/cri-docker.socket.
	CRIDockerdEndpoint = "unix:///run/cri-dockerd.sock"
	DockershimSocket   = "/var/run/dockershim.sock"
)

// RuncType is the runtime_type of a runc handler.
const RuncType = "io.containerd.runc.v2"

// A Schema is the version line of containerd's config.toml. A file without one has schema 1.
type Schema int

// The schemas that matter by name.
const (
	// PortableSchema is the one that every containerd from 1.3 reads. Measured on 1.6 to 2.4.
	PortableSchema Schema = 2
	NewestSchema   Schema = 4
)

// RuntimePlugin returns the key under "plugins" that holds containerd.runtimes and cni.
func (s Schema) RuntimePlugin() string {
	if s >= 3 {
		return "io.containerd.cri.v1.runtime"
	}
	return s.CRIPlugin()
}

// ImagesPlugin returns the key under "plugins" that holds the sandbox image and the registry settings.
func (s Schema) ImagesPlugin() string {
	if s >= 3 {
		return "io.containerd.cri.v1.images"
	}
	return s.CRIPlugin()
}

// CRIPlugin returns the CRI service's key under "plugins", and its name in disabled_plugins.
func (s Schema) CRIPlugin() string {
	if s >= 2 {
		return "io.containerd.grpc.v1.cri"
	}
	return "cri"
}

// RuntimesTable returns the keys of the table that holds a table for each handler.
func (s Schema) RuntimesTable() []string {
	return []string{"plugins", s.RuntimePlugin(), "containerd", "runtimes"}
}

// CNITable returns the keys of the table that holds bin_dir and conf_dir.
func (s Schema) CNITable() []string { return []string{"plugins", s.RuntimePlugin(), "cni"} }

// SandboxImageKey returns the keys of the sandbox image's setting.
func (s Schema) SandboxImageKey() []string {
	if s >= 3 {
		return []string{"plugins", s.ImagesPlugin(), "pinned_images", "sandbox"}
	}
	return []string{"plugins", s.ImagesPlugin(), "sandbox_image"}
}

// OldestContainerd returns the first containerd that reads the schema.
func (s Schema) OldestContainerd() Containerd {
	switch {
	case s >= 4:
		return containerd(2, 3)
	case s == 3:
		return containerd(2, 0)
	case s == 2:
		return containerd(1, 3)
	}
	return containerd(1, 0)
}

// Containerd is a version of containerd. Ask Known before asking what it can do.
type Containerd struct{ Version }

func containerd(major, minor int) Containerd { return Containerd{Version{major, minor, AnyPatch}} }

// Containerds returns the minors that the catalog describes, oldest first.
func Containerds() []Containerd {
	return []Containerd{
		containerd(1, 3), containerd(1, 4), containerd(1, 5), containerd(1, 6), containerd(1, 7),
		containerd(2, 0), containerd(2, 1), containerd(2, 2), containerd(2, 3), containerd(2, 4),
	}
}

// Schema returns the highest schema that it reads, which is its native one. Measured on 1.6, 1.7, 2.0 and 2.4.
func (c Containerd) Schema() Schema {
	schema := NewestSchema
	for schema > 1 && c.Before(schema.OldestContainerd().Version) {
		schema--
	}
	return schema
}

// ReportsDriver reports whether it tells the kubelet its cgroup driver: that of the default runc handler.
func (c Containerd) ReportsDriver() bool { return c.AtLeast(2, 0) }

// MergesImportsPerKey reports whether an import adds to a plugin's table. Before, it replaces the whole
// table. Measured on 1.6 and 2.4.
func (c Containerd) MergesImportsPerKey() bool { return c.AtLeast(2, 0) }

// MigratesEachImport reports whether each file is migrated by its own schema. 2.0 to 2.2 migrate once,
// after merging, by the last file's.
func (c Containerd) MigratesEachImport() bool { return c.AtLeast(2, 3) }

// RefusesNewerImport reports whether an import with a higher schema than the main file's version line is fatal.
// Measured on 2.3.4; the patch that ends it was read. A 2.3 of no known patch may be one that refuses.
func (c Containerd) RefusesNewerImport() bool {
	return c.Major == 2 && c.Minor == 3 && c.Patch < 5
}

// ResolvesGlobsBesideFile reports whether a relative glob in imports starts at the importing file.
// Before 1.6.29 and 1.7.16 it starts at the working directory.
func (c Containerd) ResolvesGlobsBesideFile() bool {
	if c.AtLeast(1, 7) {
		return !c.Before(Version{1, 7, 16})
	}
	return !c.Before(Version{1, 6, 29})
}

// IgnoresLegacySystemdCgroup reports whether systemd_cgroup is ignored. On 1.x it stops the CRI plugin
// unless the runtime is io.containerd.runtime.v1.linux. Measured on 2.4.
func (c Containerd) IgnoresLegacySystemdCgroup() bool { return c.AtLeast(2, 0) }

// RunsContainerd reports whether the release's kubelet and that containerd share a version of the CRI.
func (r Release) RunsContainerd(c Containerd) bool {
	if r.NeedsCRIv1() {
		return c.AtLeast(1, 6)
	}
	// containerd 2 dropped CRI v1alpha2, and the kubelet first speaks v1 in 1.23.
	return r >= 23 || !c.AtLeast(2, 0)
}

// RecommendedContainerd returns, for each line that containerd recommends with the release, its first
// suitable version; oldest first. It is empty where containerd's table was not seen to have a row.
func (r Release) RecommendedContainerd() []Version {
	switch {
	case r > 36 || r < 20:
		return nil
	case r == 36:
		return []Version{{2, 2, 0}, {2, 3, 0}}
	case r == 35:
		return []Version{{1, 7, 28}, {2, 1, 5}, {2, 2, 0}}
	case r == 34:
		return []Version{{1, 6, 39}, {1, 7, 28}, {2, 0, 6}, {2, 1, 3}}
	case r == 33:
		return []Version{{1, 6, 36}, {1, 7, 24}, {2, 0, 4}, {2, 1, 0}}
	case r == 32:
		return []Version{{1, 6, 36}, {1, 7, 24}, {2, 0, 1}, {2, 1, 0}}
	case r >= 26:
		return []Version{{1, 6, 15}, {1, 7, 0}}
	}
	return []Version{{1, 5, 0}}
}

// CRIO is a version of CRI-O. Its facts were read in cri-o/cri-o pkg/config/config.go and
// server/runtime_config.go; none was measured.
type CRIO struct{ Version }

// CRIO returns the CRI-O that goes with the release: their minors match.
func (r Release) CRIO() CRIO { return CRIO{Version{1, int(r), AnyPatch}} }

// DefaultsToSystemd reports whether cgroup_manager defaults to systemd, not cgroupfs.
func (c CRIO) DefaultsToSystemd() bool { return c.AtLeast(1, 18) }

// ChecksConmonCgroup reports whether cgroupfs with a conmon_cgroup other than "pod" or "" is fatal.
func (c CRIO) ChecksConmonCgroup() bool { return c.AtLeast(1, 19) }

// ClearsConmonCgroup reports whether cgroupfs drops system.slice by itself, whether that is the default or is written.
func (c CRIO) ClearsConmonCgroup() bool { return c.AtLeast(1, 33) }

// HasMonitorCgroup reports whether each runtime has monitor_cgroup. conmon_cgroup still overrides it.
func (c CRIO) HasMonitorCgroup() bool { return c.AtLeast(1, 24) }

// ReportsDriver reports whether it tells the kubelet its cgroup driver.
func (c CRIO) ReportsDriver() bool { return c.AtLeast(1, 28) }

// CRIDockerd is a version of cri-dockerd.
type CRIDockerd struct{ Version }

// ReportsDriver reports whether it tells the kubelet Docker's cgroup driver.
// Read in Mirantis/cri-dockerd core/docker_service.go.
func (c CRIDockerd) ReportsDriver() bool { return !c.Before(Version{0, 3, 17}) }
