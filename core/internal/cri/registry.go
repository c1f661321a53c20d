package cri

import (
	"cmp"
	"maps"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// DockerHub is the registry of an image whose name has none.
const DockerHub = "docker.io"

const (
	dockerHubServer = "registry-1.docker.io"
	// anyRegistry is the host of the settings for registries that have none of their own.
	anyRegistry = "_default"
	apiRoot     = "/v2"
	// maxRegistries bounds the registries, and the mirrors of each, that are looked at.
	maxRegistries = 200
)

// A Registry says where the images of one host name come from, in terms that all runtimes share.
type Registry struct {
	Host string
	// Endpoints are tried in order. The last is usually the registry itself.
	Endpoints []RegistryEndpoint
	// From is where the endpoints are written. It has no Value.
	From Value

	// folder is the host's own under containerd's config_path.
	// hasFile is true if that holds a hosts.toml or, for CRI-O, if registries.conf has a table for the host.
	folder  string
	hasFile bool
}

// IsOwnServer reports whether a server's host is the registry's own, and so no mirror.
func (r Registry) IsOwnServer(host string) bool { return host == serverOf(r.Host) }

// A RegistryEndpoint is one server.
type RegistryEndpoint struct {
	// URL is the root of its API. It is empty for whichever registry an image names.
	URL string
	TLS
}

// TLS is how a server is trusted, and how the node proves itself. Its files are named and never opened.
type TLS struct {
	CAs []string
	// Clients are pairs of a certificate and its key, which is empty if the first file holds both.
	Clients    [][2]string
	SkipVerify bool
	From       Value
}

// IsZero reports whether the system's trust is all that counts.
func (t TLS) IsZero() bool { return len(t.CAs)+len(t.Clients) == 0 && !t.SkipVerify }

// Registries holds those that have settings, by host.
type Registries map[string]Registry

// Sorted returns them in the order of their hosts.
func (r Registries) Sorted() []Registry {
	var sorted []Registry
	for _, host := range slices.Sorted(maps.Keys(r)) {
		sorted = append(sorted, r[host])
	}
	return sorted
}

// Serve reports whether each endpoint of a registry is here too, and would accept the same connections.
func (r Registries) Serve(want Registry) bool {
	for _, wanted := range want.Endpoints {
		if !slices.ContainsFunc(r[want.Host].Endpoints, func(e RegistryEndpoint) bool {
			trusts := e.SkipVerify || !wanted.SkipVerify && holdsAll(e.CAs, wanted.CAs)
			return e.URL == wanted.URL && trusts && holdsAll(e.Clients, wanted.Clients)
		}) {
			return false
		}
	}
	return true
}

func holdsAll[T comparable](list, wanted []T) bool {
	return !slices.ContainsFunc(wanted, func(item T) bool { return !slices.Contains(list, item) })
}

// add appends endpoints, but for any that is there: a second try of a server changes nothing.
func (r *Registry) add(endpoints ...RegistryEndpoint) {
	for _, endpoint := range endpoints {
		if !slices.ContainsFunc(r.Endpoints, func(e RegistryEndpoint) bool { return e.URL == endpoint.URL }) {
			r.Endpoints = append(r.Endpoints, endpoint)
		}
	}
}

// serverOf returns the host that serves a registry's name.
func serverOf(host string) string {
	if host == DockerHub {
		return dockerHubServer
	}
	return host
}

// defaultURL returns where containerd pulls from without any setting.
func defaultURL(host string) string {
	if host == anyRegistry {
		return ""
	}
	return defaultScheme(host) + serverOf(host) + apiRoot
}

func defaultScheme(host string) string {
	name := (&url.URL{Host: host}).Hostname()
	if address, _ := netip.ParseAddr(name); name == "localhost" || address.IsLoopback() {
		return "http://"
	}
	return "https://"
}

// splitURL returns an address's scheme with its "://", its host and its path. All are empty if it is no URL.
// containerd ignores a user and password in it, and so they are dropped.
func splitURL(address string) (scheme, host, urlPath string) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return "", "", ""
	}
	if urlPath = parsed.EscapedPath(); urlPath != "" {
		urlPath = path.Clean(urlPath)
	}
	return parsed.Scheme + "://", parsed.Host, urlPath
}

func hostOf(address string) string {
	_, host, _ := splitURL(address)
	return host
}

// withAPIRoot returns the root of the API under an address, which is HTTPS unless it says otherwise.
func withAPIRoot(address string) string {
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	scheme, host, urlPath := splitURL(address)
	if host == "" {
		return address
	}
	return scheme + host + strings.TrimSuffix(strings.TrimSuffix(urlPath, "/"), apiRoot) + apiRoot
}

// ShortURL returns an API's root as people write it.
func ShortURL(address string) string {
	if scheme, host, urlPath := splitURL(address); urlPath == apiRoot {
		return scheme + host
	}
	return address
}

// IsHostName reports whether a text can be the registry in an image's name, and so is safe as a folder's name.
func IsHostName(text string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_:[]"
	return text != "" && len(text) < 240 && text[0] != '.' && strings.Trim(text, allowed) == "" && hostOf("https://"+text) == text
}

// A HostFolder is one host's folder in a certs.d.
type HostFolder struct {
	Path string
	// Names are those of its files.
	Names []string
	// Doc is its hosts.toml; nil if that is absent, empty or could not be read.
	Doc *tree.Doc
}

// certificates returns what a folder in Docker's layout holds: CAs end in .crt, and clients in .cert and .key.
func (f HostFolder) certificates() TLS {
	var tls TLS
	for _, name := range f.Names {
		file := path.Join(f.Path, name)
		switch stem := strings.TrimSuffix(name, ".cert"); {
		case strings.HasSuffix(name, ".crt"):
			tls.CAs = append(tls.CAs, file)
		case stem == name:
			continue
		case slices.Contains(f.Names, stem+".key"):
			tls.Clients = append(tls.Clients, [2]string{file, path.Join(f.Path, stem+".key")})
		default:
			tls.Clients = append(tls.Clients, [2]string{file, ""})
		}
		tls.From.At = cmp.Or(tls.From.At, (&source.File{Name: file[1:], Path: file}).Span(0, 0))
	}
	return tls
}

// Effective returns the registries' part of [Runtime.Effective].
// Each setting is named after its registry, and a mirror's TLS settings after the mirror's host too.
func (r Registries) Effective() map[string]Value {
	values := map[string]Value{}
	put := func(name string, from Value, list []any) {
		if from.Value = list; len(list) > 0 {
			values[name] = from
		}
	}
	for host, registry := range r {
		var urls []any
		for _, endpoint := range registry.Endpoints {
			urls = append(urls, cmp.Or(ShortURL(endpoint.URL), "the image's registry"))
			prefix := RegistryPrefix + host + "."
			if server := hostOf(endpoint.URL); server != "" && server != serverOf(host) {
				prefix += "via." + server + "."
			}
			var cas, clients []any
			for _, ca := range endpoint.CAs {
				cas = append(cas, ca)
			}
			for _, pair := range endpoint.Clients {
				clients = append(clients, pair[0], cmp.Or(pair[1], pair[0]))
			}
			put(prefix+"ca", endpoint.From, cas)
			put(prefix+"client", endpoint.From, clients)
			if skip := endpoint.From; endpoint.SkipVerify {
				skip.Value = true
				values[prefix+"skipVerify"] = skip
			}
		}
		if len(urls) != 1 || registry.Endpoints[0].URL != defaultURL(host) {
			put(RegistryPrefix+host+".endpoints", registry.From, urls)
		}
	}
	return values
}

// itemsOf returns a list's items, up to the limit on registries.
func itemsOf(node *tree.Node) []*tree.Node {
	items := node.ItemsAt()
	return items[:min(len(items), maxRegistries)]
}

func isTrue(node *tree.Node) bool { return node != nil && node.Scalar == true }
