package cri

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// Where CRI-O finds registries' settings. It reads DockerCertsDir too; read in containers/image docker/docker_client.go.
const (
	CRIORegistriesPath = "/etc/containers/registries.conf"
	CRIORegistriesDir  = "/etc/containers/registries.conf.d"
	CRIOCertsDir       = "/etc/containers/certs.d"
)

// ReadCRIORegistries merges registries.conf with its drop-ins, and the certificates' folders; each weakest first.
func ReadCRIORegistries(docs []*tree.Doc, folders []HostFolder) Registries {
	trusted := tlsPolicy{certificates: map[string]TLS{}}
	trusted.addFolders(folders)
	registries := trusted.registries()
	for _, doc := range docs {
		for _, table := range itemsOf(doc.Root.Get("registry")) {
			prefix := cmp.Or(table.Get("prefix").Text(), table.Get("location").Text())
			registry := Registry{Host: prefix, From: Value{At: table.Span, Doc: doc}, hasFile: true}
			for _, server := range append(itemsOf(table.Get("mirror")), table) {
				location, policy := serverOf(cmp.Or(server.Get("location").Text(), prefix)), trusted
				if isTrue(server.Get("insecure")) {
					policy.insecure = map[string]Value{hostOf("https://" + location): registry.From}
				}
				// A path in a location is a project, below the root of the server's API.
				host, project, _ := strings.Cut(location, "/")
				for _, endpoint := range policy.endpoints(host) {
					endpoint.URL = strings.TrimSuffix(endpoint.URL+"/"+project, "/")
					registry.add(endpoint)
				}
			}
			registries[prefix] = registry
		}
	}
	return registries
}

// AddCRIORegistry returns the edit that gives CRI-O one of Docker's registries, unless it has other settings for that host.
func AddCRIORegistry(present Registries, registry Registry) ([]edit.Op, error) {
	if old := present[registry.Host]; old.hasFile {
		return nil, fmt.Errorf("%s has other settings for %s", old.From.At.Name(), registry.Host)
	}
	var mirrors []Location
	own := Location{Address: serverOf(registry.Host)}
	for _, endpoint := range registry.Endpoints {
		scheme, host, urlPath := splitURL(endpoint.URL)
		switch isPlain := scheme == "http://" || endpoint.SkipVerify; {
		case host == "" || urlPath != apiRoot || !IsHostName(registry.Host):
			return nil, fmt.Errorf("registries.conf cannot name %s", endpoint.URL)
		case host == own.Address:
			own.IsInsecure = own.IsInsecure || isPlain
		default:
			mirrors = append(mirrors, Location{host, isPlain})
		}
	}
	if !own.IsInsecure && mirrors == nil {
		return nil, fmt.Errorf("%s/%s hides Docker's folder", CRIOCertsDir, registry.Host)
	}
	name := "50-docker-mirrors.conf"
	if own.IsInsecure {
		name = "50-docker-" + strings.ReplaceAll(registry.Host, ":", "-") + ".conf"
	}
	return []edit.Op{edit.CreateFile(CRIORegistriesDir+"/"+name, registryTable(registry.Host, own, mirrors))}, nil
}
