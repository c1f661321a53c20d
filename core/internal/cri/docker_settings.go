package cri

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/source"
)

// How Docker reads its settings was read in moby/moby 20.10 and 24.0: cmd/dockerd and registry.

// DockerDataRoot is where Docker keeps images unless it is told otherwise.
const DockerDataRoot = "/var/lib/docker"

// dockerFlags returns dockerd's flags for a key of daemon.json.
func dockerFlags(key string) []string {
	switch key {
	case "insecure-registries":
		return []string{"--insecure-registry"}
	case "registry-mirrors", "log-opts", "default-ulimits":
		return []string{"--" + strings.TrimSuffix(key, "s")}
	case "runtimes":
		return []string{"--add-runtime"}
	case "graph", "storage-driver":
		return []string{"--" + key, "-" + key[:1]}
	}
	return []string{"--" + key}
}

// Values returns what daemon.json and the flags give a setting: a list's items one by one.
func (d *Docker) Values(keys ...string) []Value {
	var values []Value
	setting := settingAt(d.Doc, keys...)
	for _, item := range oneOrMany(setting.Node) {
		value := setting.as(item.Value())
		if item != setting.Node {
			value.At = item.Span
		}
		values = append(values, value)
	}
	key := keys[len(keys)-1]
	if key == "selinux-enabled" || key == "no-new-privileges" {
		for _, arg := range d.Args {
			if arg.Text == "--"+key || arg.Text == "--"+key+"=true" {
				values = append(values, Value{Value: true, At: arg.Span})
			}
		}
		return values
	}
	texts, words := FlagValues(d.Args, dockerFlags(key)...)
	for i, text := range texts[:min(len(texts), maxRegistries)] {
		values = append(values, Value{Value: text, At: words[i][0].Span})
	}
	return values
}

// Get returns a setting that has one value, or the zero Value.
func (d *Docker) Get(keys ...string) Value {
	if values := d.Values(keys...); len(values) > 0 {
		return values[len(values)-1]
	}
	return Value{}
}

// Text returns the value if it is a string.
func (v Value) Text() string {
	text, _ := v.Value.(string)
	return text
}

// LogOption returns one of log-opts, or "".
func (d *Docker) LogOption(name string) string {
	text := settingAt(d.Doc, "log-opts", name).Text()
	for _, option := range d.Values("log-opts") {
		if value, isIt := strings.CutPrefix(option.Text(), name+"="); isIt {
			text = value
		}
	}
	return text
}

// dataRoot returns data-root, under its old name too.
func (d *Docker) dataRoot() Value {
	if root := d.Get("data-root"); root.Text() != "" {
		return root
	}
	return d.Get("graph")
}

// A DockerRuntime is a program that Docker can run containers with, in place of runc.
type DockerRuntime struct {
	Name string
	Path Value
	// IsPlain is false if it has arguments, or a shim of its own.
	IsPlain bool
}

// Runtimes returns those that were added to Docker, but for runc under the names that packages give it.
func (d *Docker) Runtimes() []DockerRuntime {
	var runtimes []DockerRuntime
	for _, entry := range settingAt(d.Doc, "runtimes").Node.EntriesAt() {
		program := settingAt(d.Doc, "runtimes", entry.Key, "path")
		isPlain := program.Text() != "" && len(itemsOf(entry.Value.Get("runtimeArgs"))) == 0
		runtime := DockerRuntime{entry.Key, program.as(program.Text()), isPlain}
		runtime.Path.At = cmp.Or(runtime.Path.At, entry.KeySpan)
		if runtimes = append(runtimes, runtime); len(runtimes) > MaxHandlers {
			break
		}
	}
	for _, flag := range d.Values("runtimes") {
		if name, program, isPair := strings.Cut(flag.Text(), "="); isPair {
			runtimes = append(runtimes, DockerRuntime{name, Value{Value: program, At: flag.At}, true})
		}
	}
	return slices.DeleteFunc(runtimes, func(r DockerRuntime) bool { return isDockersRunc(r.Name) })
}

// DefaultRuntime returns default-runtime, or the zero Value if that is runc.
func (d *Docker) DefaultRuntime() Value {
	if chosen := d.Get("default-runtime"); chosen.Text() != "" && !isDockersRunc(chosen.Text()) {
		return chosen
	}
	return Value{}
}

func isDockersRunc(name string) bool { return name == "runc" || name == "docker-runc" || isRunc(name) }

// InsecureHost returns an item of insecure-registries without the scheme, which Docker drops.
func InsecureHost(item Value) string {
	_, host, hasScheme := strings.Cut(item.Text(), "://")
	if !hasScheme {
		return item.Text()
	}
	return host
}

func (d *Docker) registries() Registries {
	policy := tlsPolicy{certificates: map[string]TLS{}, insecure: map[string]Value{}}
	policy.addFolders(d.CertFolders)
	for _, item := range d.Values("insecure-registries") {
		if host := InsecureHost(item); IsHostName(host) {
			policy.insecure[host] = item
		}
	}
	// Docker always verifies Docker Hub, by the system's CAs.
	delete(policy.certificates, DockerHub)
	delete(policy.insecure, DockerHub)
	registries := policy.registries()
	if mirrors := d.Values("registry-mirrors"); len(mirrors) > 0 {
		hub := Registry{Host: DockerHub, From: mirrors[0]}
		for _, mirror := range mirrors {
			hub.add(policy.endpoint(withAPIRoot(mirror.Text())))
		}
		hub.add(RegistryEndpoint{URL: defaultURL(DockerHub)})
		registries[DockerHub] = hub
	}
	return registries
}

// A tlsPolicy is how Docker and CRI-O trust servers: each by its own name, whichever registry it serves.
type tlsPolicy struct {
	certificates map[string]TLS
	insecure     map[string]Value
}

func (p tlsPolicy) addFolders(folders []HostFolder) {
	for _, folder := range folders {
		if tls := folder.certificates(); !tls.IsZero() && IsHostName(path.Base(folder.Path)) {
			p.certificates[path.Base(folder.Path)] = tls
		}
	}
}

func (p tlsPolicy) endpoint(address string) RegistryEndpoint {
	scheme, host, _ := splitURL(address)
	switch from, isInsecure := p.insecure[host]; {
	case scheme != "https://":
		return RegistryEndpoint{URL: address}
	case isInsecure:
		return RegistryEndpoint{address, TLS{SkipVerify: true, From: from}}
	}
	return RegistryEndpoint{address, p.certificates[host]}
}

// endpoints returns the tries for a host with an optional path. An insecure one is tried over plain HTTP too.
func (p tlsPolicy) endpoints(location string) []RegistryEndpoint {
	first := p.endpoint(withAPIRoot(location))
	if !first.SkipVerify {
		return []RegistryEndpoint{first}
	}
	return []RegistryEndpoint{first, {URL: withAPIRoot("http://" + location)}}
}

// registries returns each server that the policy names as a registry of its own.
func (p tlsPolicy) registries() Registries {
	registries := Registries{}
	for host, tls := range p.certificates {
		registries[host] = Registry{Host: host, Endpoints: p.endpoints(host), From: tls.From}
	}
	for host, from := range p.insecure {
		registries[host] = Registry{Host: host, Endpoints: p.endpoints(host), From: from}
	}
	return registries
}

// A Variable is one of a daemon's environment. Its Value is nil if the files do not tell all of it.
type Variable struct {
	Name string
	Value
}

// PullVariables returns the variables by which a runtime reaches registries: its proxy, and the CAs that it trusts.
// The proxy's also count in lower case, and are given by their upper-case names.
func PullVariables(lookUp func(name string) (value any, at source.Span)) []Variable {
	var variables []Variable
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR"} {
		value, at := lookUp(name)
		if (at.File == nil || value == "") && strings.HasSuffix(name, "_PROXY") {
			value, at = lookUp(strings.ToLower(name))
		}
		if at.File != nil && value != "" {
			variables = append(variables, Variable{name, Value{Value: value, At: at}})
		}
	}
	return variables
}

// Variable returns what dockerd puts in the place of a variable of its environment, or the zero Value.
func (d *Docker) Variable(name string) Value {
	if key, isProxy := strings.CutSuffix(strings.ToLower(name), "_proxy"); isProxy {
		return d.Get("proxies", key+"-proxy")
	}
	return Value{}
}
