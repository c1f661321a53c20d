package cri

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/tree"
)

// The usual folders of registries' settings, and the name of containerd's file for each host.
const (
	ContainerdHostsDir = "/etc/containerd/certs.d"
	DockerCertsDir     = "/etc/docker/certs.d"
	HostsFileName      = "hosts.toml"
)

// ConfigPath returns registry.config_path, which lists the folders of the hosts.toml files.
func (c *Containerd) ConfigPath() Setting { return c.Get("registry", "config_path") }

// HostDirs returns the folders that config_path lists, or else the usual ones.
func (c *Containerd) HostDirs() []string {
	var dirs []string
	for dir := range strings.SplitSeq(cmp.Or(c.ConfigPath().Text(), ContainerdHostsDir+":"+DockerCertsDir), ":") {
		if dir != "" && len(dirs) < maxRegistries {
			dirs = append(dirs, path.Clean("/"+dir))
		}
	}
	return dirs
}

// MisreadsConfigPath reports whether config_path lists several folders, and pulls look for one folder of that whole name.
func (c *Containerd) MisreadsConfigPath() bool {
	return strings.Contains(c.ConfigPath().Text(), ":") && c.usesTransferService()
}

// usesTransferService follows containerd's CheckLocalImagePullConfigs.
func (c *Containerd) usesTransferService() bool {
	local, downloads := c.Get("use_local_image_pull"), c.Get("max_concurrent_downloads")
	annotations := c.Get("containerd", "disable_snapshot_annotations")
	switch {
	case !c.Version.PullsByTransferService(), local.True() && local.Keys[1] == splitNames.ImagesPlugin():
	case downloads.Written() && downloads.Node.Scalar != int64(3), annotations.Written() && !annotations.True():
	case c.Get("containerd", "discard_unpacked_layers").True(), c.Get("image_pull_with_sync_fs").True():
	default:
		return len(c.Keys("registry", "mirrors"))+len(c.Keys("registry", "configs"))+len(c.Keys("registry", "auths")) == 0
	}
	return false
}

// readsHostDirs reports whether pulls look in HostDirs.
func (c *Containerd) readsHostDirs() bool {
	if c.ConfigPath().Text() != "" {
		return !c.MisreadsConfigPath()
	}
	return c.Version.HasDefaultHostsPath() && len(c.Keys("registry", "mirrors")) == 0 && !c.usesTransferService()
}

// registries returns the settings that this version pulls by.
func (c *Containerd) registries() Registries {
	registries := c.inline(c.Version.ReadsInlineTLS())
	if c.readsHostDirs() {
		maps.Copy(registries, c.RegistriesIn(c.HostDirs()))
	}
	return registries
}

// InlineTLS returns the tls table of a host under registry.configs.
func (c *Containerd) InlineTLS(host string) TLS {
	get := func(key string) Setting { return c.Get("registry", "configs", host, "tls", key) }
	// A relative path starts at the daemon's working directory, which is the root.
	file := func(key string) string { return strings.TrimSuffix(path.Clean("/"+get(key).Text()), "/") }
	table := c.Get("registry", "configs", host, "tls")
	if !table.Written() {
		return TLS{}
	}
	tls := TLS{SkipVerify: get("insecure_skip_verify").True(), From: table.as(nil)}
	if ca := file("ca_file"); ca != "" {
		tls.CAs = []string{ca}
	}
	if client := [2]string{file("cert_file"), file("key_file")}; client != [2]string{} {
		tls.Clients = [][2]string{client}
	}
	return tls
}

// InlineHosts returns the keys of registry.mirrors or registry.configs, up to a limit.
func (c *Containerd) InlineHosts(table string) []string {
	hosts := c.Keys("registry", table)
	return hosts[:min(len(hosts), maxRegistries)]
}

// inline returns the registries that config.toml itself describes. There a tls table goes by the server's name, not the registry's.
func (c *Containerd) inline(withTLS bool) Registries {
	mirrored, secured := c.InlineHosts("mirrors"), map[string]TLS{}
	hosts := slices.Clone(mirrored)
	for _, server := range c.InlineHosts("configs") {
		if tls := c.InlineTLS(server); withTLS && !tls.IsZero() && server != DockerHub && IsHostName(server) {
			if secured[server] = tls; server == dockerHubServer {
				server = DockerHub
			}
			hosts = append(hosts, server)
		}
	}
	registries := Registries{}
	for _, host := range hosts {
		list := c.Get("registry", "mirrors", host, "endpoint")
		if !slices.Contains(mirrored, host) {
			list = c.Get("registry", "mirrors", "*", "endpoint")
		}
		if host == "*" {
			host = anyRegistry
		}
		registry, listsItself := Registry{Host: host, From: list.as(nil)}, false
		for _, item := range itemsOf(list.Node) {
			address := inlineURL(item.Text())
			registry.add(RegistryEndpoint{address, secured[hostOf(address)]})
			listsItself = listsItself || hostOf(address) == host
		}
		if !listsItself {
			registry.add(RegistryEndpoint{defaultURL(host), secured[serverOf(host)]})
		}
		registries[host] = registry
	}
	return registries
}

// inlineURL returns the API's root for an endpoint of registry.mirrors: its own path, if it has one.
func inlineURL(endpoint string) string {
	address := endpoint
	if !strings.Contains(address, "://") {
		address = defaultScheme(hostOf("https://"+address)) + address
	}
	scheme, host, urlPath := splitURL(address)
	if host == "" {
		return address
	}
	return scheme + host + cmp.Or(urlPath, apiRoot)
}

// RegistriesIn returns what containerd would find in some of HostDirs. The first folder for a host hides later ones,
// and so does a _default.
func (c *Containerd) RegistriesIn(dirs []string) Registries {
	registries := Registries{}
	for _, dir := range dirs {
		found := Registries{}
		// "host_5000_" sorts after "host:5000", and so wins, as it does in containerd.
		for _, folder := range c.HostFolders[dir] {
			registry := folder.registry()
			found[registry.Host] = registry
		}
		maps.Copy(found, registries)
		if registries = found; found[anyRegistry].Host != "" {
			break
		}
	}
	return registries
}

// registry reads a host's folder as containerd does: by its hosts.toml, or else by its certificates' names.
func (f HostFolder) registry() Registry {
	host := path.Base(f.Path)
	if name, isEscaped := strings.CutSuffix(host, "_"); isEscaped && strings.LastIndex(name, "_") > 0 {
		at := strings.LastIndex(name, "_")
		host = name[:at] + ":" + name[at+1:]
	}
	registry := Registry{Host: host, folder: f.Path, hasFile: slices.Contains(f.Names, HostsFileName)}
	if f.Doc == nil {
		registry.add(RegistryEndpoint{defaultURL(host), f.certificates()})
		return registry
	}
	registry.From = Value{At: f.Doc.Span.Slice(0, 0), Doc: f.Doc}
	mirrors := f.Doc.Root.EntriesAt("host")
	if len(mirrors) > 0 {
		registry.From.At = mirrors[0].KeySpan
	}
	for _, entry := range mirrors[:min(len(mirrors), maxRegistries)] {
		// A host that may only be pushed to, or asked for digests, is no mirror.
		if can := entry.Value.ItemsAt("capabilities"); len(can) == 0 || slices.ContainsFunc(can, func(c *tree.Node) bool { return strings.EqualFold(c.Text(), "pull") }) {
			registry.add(f.endpoint(entry.Key, entry.Value, registry))
		}
	}
	registry.add(f.endpoint(f.Doc.Root.Get("server").Text(), f.Doc.Root, registry))
	return registry
}

func (f HostFolder) endpoint(address string, table *tree.Node, registry Registry) RegistryEndpoint {
	endpoint := RegistryEndpoint{withAPIRoot(address), TLS{SkipVerify: isTrue(table.Get("skip_verify")), From: registry.From}}
	if entry := cmp.Or(table.Entry("skip_verify"), table.Entry("ca")); entry != nil {
		endpoint.From.At = entry.KeySpan
	}
	if address == "" {
		endpoint.URL = defaultURL(registry.Host)
	} else if scheme, host, urlPath := splitURL(address); host != "" && isTrue(table.Get("override_path")) {
		endpoint.URL = scheme + host + cmp.Or(urlPath, "/")
	}
	file := func(node *tree.Node) string {
		if node.Text() == "" || path.IsAbs(node.Text()) {
			return node.Text()
		}
		return path.Join(f.Path, node.Text())
	}
	for _, ca := range oneOrMany(table.Get("ca")) {
		endpoint.CAs = append(endpoint.CAs, file(ca))
	}
	for _, client := range oneOrMany(table.Get("client")) {
		endpoint.Clients = append(endpoint.Clients, [2]string{cmp.Or(file(client), file(client.Get("0"))), file(client.Get("1"))})
	}
	return endpoint
}

func oneOrMany(node *tree.Node) []*tree.Node {
	if node != nil && node.Kind != tree.List {
		return []*tree.Node{node}
	}
	return itemsOf(node)
}
