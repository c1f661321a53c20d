package cri

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/quote"
)

// MoveToHosts returns the edits that put config.toml's mirrors and tls tables, and any further registries, into hosts.toml files.
// All go together, since containerd refuses config_path beside those tables. No file is replaced: the error says what is in the way.
func (c *Containerd) MoveToHosts(further ...Registry) ([]edit.Op, error) {
	if err := c.checkInline(); err != nil {
		return nil, err
	}
	wanted := c.inline(true)
	for _, registry := range further {
		if _, isInline := wanted[registry.Host]; isInline {
			return nil, fmt.Errorf("config.toml has other settings for %s", registry.Host)
		}
		wanted[registry.Host] = registry
	}
	var ops []edit.Op
	dirs := c.HostDirs()
	if c.ConfigPath().Text() == "" {
		if !c.readsHostDirs() || len(c.HostFolders[DockerCertsDir]) == 0 {
			dirs = dirs[:1]
		}
		ops = c.ConfigPath().Set(strings.Join(dirs, ":"))
	}
	if len(dirs) == 0 || len(c.Docs) == 0 {
		return nil, errors.New("there is no config_path to put a hosts.toml under")
	}
	present := c.RegistriesIn(dirs)
	for _, registry := range present.Sorted() {
		// Setting config_path brings every folder under it into use. That is accepted only with further registries,
		// which go to a containerd that serves no pods yet.
		if _, isWanted := wanted[registry.Host]; !isWanted && len(further) == 0 && len(ops) > 0 && !c.readsHostDirs() {
			return nil, fmt.Errorf("config_path would also bring %s into use", registry.folder)
		}
	}
	for _, registry := range wanted.Sorted() {
		if present.Serve(registry) {
			continue
		}
		op, err := createHostsFile(registry, present, dirs[0])
		if err != nil {
			return nil, err
		}
		ops = append(ops, op)
	}
	return append(ops, c.deleteInline()...), nil
}

// checkInline refuses what no hosts.toml can say.
func (c *Containerd) checkInline() error {
	if max(len(c.Keys("registry", "mirrors")), len(c.Keys("registry", "configs"))) > maxRegistries {
		return fmt.Errorf("there are more than %d registries", maxRegistries)
	}
	unknown := func(known []string, path ...string) error {
		for _, key := range c.Keys(path...) {
			if setting := c.Get(append(path, key)...); !slices.Contains(known, key) || setting.Node.HasExpansion() {
				return fmt.Errorf("%s of %s has no counterpart in a hosts.toml", key, path[2])
			}
		}
		return nil
	}
	for _, host := range c.InlineHosts("mirrors") {
		if err := unknown([]string{"endpoint"}, "registry", "mirrors", host); err != nil {
			return err
		}
		list := c.Get("registry", "mirrors", host, "endpoint").Node
		if list != nil && (list.Scalar != nil || len(list.Items) > maxRegistries) {
			return fmt.Errorf("the endpoint of %s is no list of up to %d URLs", host, maxRegistries)
		}
	}
	for _, host := range c.InlineHosts("configs") {
		keys := []string{"ca_file", "cert_file", "key_file", "insecure_skip_verify"}
		if err := unknown(keys, "registry", "configs", host, "tls"); err != nil {
			return err
		}
		switch tls := c.InlineTLS(host); {
		case !tls.IsZero() && (host == DockerHub || !IsHostName(host)):
			return fmt.Errorf("no server has the name %s, so no containerd ever used its tls table", host)
		case len(tls.Clients) > 0 && slices.Contains(tls.Clients[0][:], ""):
			return fmt.Errorf("%s has only one of cert_file and key_file", host)
		}
	}
	return nil
}

func (c *Containerd) deleteInline() []edit.Op {
	paths := [][]string{{"registry", "mirrors"}}
	for _, host := range c.InlineHosts("configs") {
		paths = append(paths, []string{"registry", "configs", host, "tls"})
	}
	var ops []edit.Op
	for _, table := range c.live {
		for _, path := range paths {
			keys := Place(table.names(), path...)
			if node := table.Doc.Root.Get(keys...); keys[1] == table.Name && node != nil && (len(path) > 2 || len(node.Entries) > 0) {
				ops = append(ops, edit.Delete(table.Doc, keys...))
			}
		}
	}
	return ops
}

func createHostsFile(registry Registry, present Registries, dir string) (edit.Op, error) {
	if !IsHostName(registry.Host) {
		return edit.Op{}, fmt.Errorf("%s is no host name", registry.Host)
	}
	for _, endpoint := range registry.Endpoints {
		if endpoint.URL != "" && hostOf(endpoint.URL) == "" {
			return edit.Op{}, fmt.Errorf("%s is no URL", endpoint.URL)
		}
	}
	folder := path.Join(dir, registry.Host)
	switch old, exists := present[registry.Host]; {
	case old.hasFile:
		return edit.Op{}, fmt.Errorf("%s/%s is there already, with other settings", old.folder, HostsFileName)
	case !exists && present[anyRegistry].folder != "":
		return edit.Op{}, fmt.Errorf("a folder for %s would hide %s from it", registry.Host, present[anyRegistry].folder)
	case exists:
		// A hosts.toml ends the search for certificates by their names, so it must list them.
		registry = registry.with(old.Endpoints[0].TLS)
		if path.Dir(old.folder) == dir {
			folder = old.folder
		}
	}
	return edit.CreateFile(path.Join(folder, HostsFileName), HostsFile(registry)), nil
}

// with returns the registry with more certificates for its own server.
func (r Registry) with(more TLS) Registry {
	r.Endpoints = slices.Clone(r.Endpoints)
	for i := range r.Endpoints {
		if e := &r.Endpoints[i]; e.URL == defaultURL(r.Host) {
			e.CAs, e.Clients = slices.Compact(slices.Concat(e.CAs, more.CAs)), slices.Compact(slices.Concat(e.Clients, more.Clients))
		}
	}
	return r
}

// HostsFile writes a hosts.toml. containerd tries its host tables in order, and then the server.
func HostsFile(registry Registry) string {
	last := len(registry.Endpoints) - 1
	var sections []string
	if server := registry.Endpoints[last]; server.URL != "" {
		sections = append(sections, "server = "+quote.Double(ShortURL(server.URL))+"\n"+endpointKeys(server, ""))
	}
	for _, mirror := range registry.Endpoints[:last] {
		header := TableName("host", ShortURL(mirror.URL))
		sections = append(sections, header+"\n  capabilities = [\"pull\", \"resolve\"]\n"+endpointKeys(mirror, "  "))
	}
	if last == 0 {
		sections = append(sections, "# containerd 1.6 skips a file without this table.\n[host]\n")
	}
	return strings.Join(sections, "\n")
}

func endpointKeys(endpoint RegistryEndpoint, indent string) string {
	var cas, clients []string
	for _, ca := range endpoint.CAs {
		cas = append(cas, quote.Double(ca))
	}
	for _, pair := range endpoint.Clients {
		clients = append(clients, "["+quote.Double(pair[0])+", "+quote.Double(cmp.Or(pair[1], pair[0]))+"]")
	}
	var text strings.Builder
	put := func(isSet bool, key, value string) {
		if isSet {
			text.WriteString(indent + key + " = " + value + "\n")
		}
	}
	put(!strings.HasSuffix(endpoint.URL, apiRoot), "override_path", "true")
	put(len(cas) == 1, "ca", strings.Join(cas, ""))
	put(len(cas) > 1, "ca", "["+strings.Join(cas, ", ")+"]")
	put(len(clients) > 0, "client", "["+strings.Join(clients, ", ")+"]")
	put(endpoint.SkipVerify, "skip_verify", "true")
	return text.String()
}
