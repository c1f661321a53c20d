package cri

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/quote"
)

// MirrorURL returns the root of a mirror's API. A path below the server's root is a project, whether or not it starts with /v2.
func MirrorURL(address string) string {
	scheme, host, urlPath := splitURL(address)
	if !strings.HasPrefix(urlPath+"/", apiRoot+"/") {
		urlPath = apiRoot + urlPath
	}
	return scheme + host + urlPath
}

// ChosenRegistries returns the registries that have a mirror, given as host=URL, a CA, or no trusted certificate.
func ChosenRegistries(mirrors []string, cas map[string]string, insecure []string) Registries {
	endpoint := func(address string) RegistryEndpoint {
		e, host := RegistryEndpoint{URL: address}, hostOf(address)
		if host == dockerHubServer {
			host = DockerHub
		}
		if isTLS := strings.HasPrefix(address, "https:"); isTLS && cas[host] != "" {
			e.CAs = []string{cas[host]}
		} else {
			e.SkipVerify = isTLS && slices.Contains(insecure, host)
		}
		return e
	}
	registries := Registries{}
	add := func(host string, addresses ...string) {
		registry := registries[host]
		registry.Host = host
		for _, address := range addresses {
			registry.add(endpoint(address))
		}
		registries[host] = registry
	}
	for _, text := range mirrors {
		host, mirror, _ := strings.Cut(text, "=")
		add(host, MirrorURL(mirror))
	}
	for _, host := range slices.Concat(slices.Collect(maps.Keys(registries)), slices.Collect(maps.Keys(cas)), insecure) {
		if add(host, "https://"+serverOf(host)+apiRoot); slices.Contains(insecure, host) {
			add(host, "http://"+serverOf(host)+apiRoot)
		}
	}
	return registries
}

// A Location is a registry or a mirror, as registries.conf names it.
type Location struct {
	Address    string
	IsInsecure bool
}

// ForCRIO returns the registry's own server and its mirrors.
func (r Registry) ForCRIO() (own Location, mirrors []Location) {
	own.Address = r.Host
	for _, endpoint := range r.Endpoints {
		scheme, host, urlPath := splitURL(endpoint.URL)
		server := Location{host + strings.TrimPrefix(urlPath, apiRoot), scheme == "http://" || endpoint.SkipVerify}
		if server.Address == serverOf(r.Host) {
			own.IsInsecure = own.IsInsecure || server.IsInsecure
		} else {
			mirrors = append(mirrors, server)
		}
	}
	return own, mirrors
}

// RegistriesConf writes a drop-in of registries.conf, or "" if the registry has only a CA.
func RegistriesConf(registry Registry) string {
	own, mirrors := registry.ForCRIO()
	if !own.IsInsecure && mirrors == nil {
		return ""
	}
	return registryTable(own.Address, own, mirrors)
}

// registryTable writes one [[registry]] of registries.conf.
func registryTable(prefix string, own Location, mirrors []Location) string {
	text := fmt.Sprintf("[[registry]]\nprefix = %s\nlocation = %s\n", quote.Double(prefix), quote.Double(own.Address))
	if own.IsInsecure {
		text += "insecure = true\n"
	}
	for _, mirror := range mirrors {
		text += fmt.Sprintf("\n[[registry.mirror]]\nlocation = %s\ninsecure = %t\n", quote.Double(mirror.Address), mirror.IsInsecure)
	}
	return text
}
