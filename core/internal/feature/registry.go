package feature

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/parse"
	"github.com/kgen-project/kgen/core/internal/quote"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

const registryLogins = "A pod's imagePullSecrets, or the kubelet's /var/lib/kubelet/config.json, hold a registry's login."

func readRegistry(text string) (string, bool) {
	host := strings.ToLower(strings.TrimSpace(text))
	if slices.Contains([]string{"index.docker.io", "registry-1.docker.io"}, host) {
		host = cri.DockerHub
	}
	return host, isHostPort(host)
}

var registryMirror = Feature{
	Choice: choice.Choice{
		Name: "registry-mirror", Label: "Mirrors", Group: choice.GroupImages, Kind: choice.List, Example: "docker.io=https://harbor.example.test",
		Help: "A server to try before a registry, as registry=URL. The URL may have a path. Repeat it for more.",
		Read: func(text string) (string, string) {
			const wayOut = "Write registry=URL, such as docker.io=https://harbor.example.test/v2/hub."
			name, mirror, _ := strings.Cut(text, "=")
			address, fault := readURL(strings.TrimSpace(mirror), wayOut, registryLogins)
			if host, ok := readRegistry(name); ok && fault == "" {
				return host + "=" + address.String(), ""
			}
			return "", cmp.Or(fault, wayOut)
		},
	},
	Limits: func(v choice.Values) (found []*choice.Error) {
		for _, text := range v.All("registry-mirror") {
			host, mirror, _ := strings.Cut(text, "=")
			found = append(found, refuseIf(v.Runtime == choice.Docker && (host != cri.DockerHub || !strings.HasSuffix(cri.MirrorURL(mirror), "/v2")),
				"registry-mirror runtime", "Docker mirrors only docker.io, and only from a server's root.", "Choose runtime containerd or cri-o.")...)
		}
		return found
	},
	Add: addRegistries,
}

var registryCA = Feature{
	Choice: choice.Choice{
		Name: "registry-ca", Label: "Private CAs", Group: choice.GroupImages, Kind: choice.List, Example: "harbor.example.test=/etc/ssl/corp.pem",
		Help: "The CA of a registry or a mirror, as host=file on the node. Repeat it for more.",
		Read: func(text string) (string, string) {
			name, file, _ := strings.Cut(text, "=")
			host, ok := readRegistry(name)
			file, fault := readFolder(strings.TrimSpace(file))
			return host + "=" + file, textUnless(ok && fault == "", "Write host=absolute path, such as harbor.example.test=/etc/ssl/corp.pem.")
		},
	},
	Add: func(n *desired.Node) error {
		var tests, copies, removals []string
		for host, file := range pairs(n.Values, "registry-ca") {
			folder := map[choice.Runtime]string{choice.CRIO: cri.CRIOCertsDir, choice.Docker: cri.DockerCertsDir}[n.Runtime]
			copied := quote.Shell(folder + "/" + host + "/kgen.crt")
			tests, copies, removals = append(tests, "test -s "+file), append(copies, "install -D -m 644 "+file+" "+copied), append(removals, copied)
		}
		if tests != nil {
			n.Tests = append(n.Tests, desired.Test{Name: "ca", Command: strings.Join(tests, " && "), Advice: "Put each CA's certificate on the node, in PEM."})
		}
		if tests != nil && n.Runtime != choice.Containerd {
			n.AddTask(desired.Task{
				Stage: desired.OnHost, Title: "Install the registries' CAs", Text: n.Runtime.Title() + " looks for a CA in a folder named after its host.",
				Commands: strings.Join(copies, " && "), Rollback: "rm -f " + strings.Join(removals, " "),
			})
		}
		return addRegistries(n)
	},
}

var registryInsecure = Feature{
	Choice: choice.Choice{
		Name: "registry-insecure", Label: "Insecure registries", Group: choice.GroupImages, Kind: choice.List, Example: "old.example.test:5000",
		Help: "A registry that is used without a trusted certificate, or over plain HTTP. Repeat it for more.",
		Read: func(text string) (string, string) {
			host, ok := readRegistry(strings.TrimPrefix(strings.TrimSpace(text), "http://"))
			return host, textUnless(ok, "Write a host with an optional port, such as old.example.test:5000.")
		},
	},
	Add: addRegistries,
}

// addRegistries describes the registries once, for the first of the three choices that is given: each bears on the others.
func addRegistries(n *desired.Node) error {
	if n.Registries != nil || !n.Has(n.Cause) {
		return nil
	}
	n.Registries = cri.ChosenRegistries(n.All("registry-mirror"), maps.Collect(pairs(n.Values, "registry-ca")), n.All("registry-insecure"))
	wantRegistries(n)
	switch n.Runtime {
	case choice.Containerd:
		if n.RuntimeVersion.Known() && !n.RuntimeVersion.AtLeast(1, 5) {
			return choice.Refuse(n.Cause+" runtime-version", "containerd reads hosts.toml files only from 1.5.", "Use a later containerd.")
		}
		n.SetRuntime(desired.CRIPlugin, "registry.config_path", cri.ContainerdHostsDir, "Each registry has a folder here, with a hosts.toml.")
		for _, registry := range n.Registries.Sorted() {
			n.AddFile(desired.File{
				Name: "hosts-" + inFileName(registry.Host) + ".toml",
				Path: path.Join(cri.ContainerdHostsDir, registry.Host, cri.HostsFileName), Content: cri.HostsFile(registry), Service: "containerd",
				Note: "Where containerd pulls the images of " + registry.Host + " from. Create it.",
			})
		}
	case choice.CRIO:
		for _, registry := range n.Registries.Sorted() {
			if text, name := cri.RegistriesConf(registry), inFileName(registry.Host)+".conf"; text != "" {
				n.AddFile(desired.File{
					Name: "registry-" + name, Path: cri.CRIORegistriesDir + "/90-kgen-" + name, Content: text, Service: "crio",
					Note: "Where CRI-O pulls the images of " + registry.Host + " from. Create it.",
				})
			}
		}
	default:
		addDockersRegistries(n)
	}
	n.AddTask(desired.Task{
		Stage: desired.InCluster, Title: "Give pods their registry logins",
		Text: "Skip this if the registries need none. kgen's files never hold a login. Make a Secret with `kubectl create secret docker-registry`, " +
			"and name it in `imagePullSecrets`. For all pods of the node, put a Docker `config.json` in `" + n.ChosenRootDir() + "`, with mode 600." +
			textUnless(n.Runtime != choice.CRIO, " CRI-O gives those to no mirror: a mirror's login goes into the file that its `global_auth_file` names."),
	})
	return nil
}

func wantRegistries(n *desired.Node) {
	settings := n.Registries.Effective()
	if n.Runtime == choice.CRIO {
		// Its file cannot tell plain HTTP from unverified TLS, so it is read back.
		var docs []*tree.Doc
		for _, registry := range n.Registries.Sorted() {
			doc, _ := parse.TOML((&source.File{Text: cri.RegistriesConf(registry)}).All()) // It is kgen's own.
			docs = append(docs, doc)
		}
		settings = cri.ReadCRIORegistries(docs, nil).Effective()
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		want := desired.Want{Cause: "registry-insecure", Keys: []string{name}, Value: settings[name].Value}
		want.Accepts = func(value any) bool {
			return withoutPort.Replace(fmt.Sprint(value)) == withoutPort.Replace(fmt.Sprint(want.Value))
		}
		isMirrored := func(mirror string) bool {
			host, _, _ := strings.Cut(mirror, "=")
			return name == cri.RegistryPrefix+host+".endpoints"
		}
		if strings.HasSuffix(name, ".ca") {
			want.Cause = "registry-ca"
		} else if slices.ContainsFunc(n.All("registry-mirror"), isMirrored) || !n.Has(want.Cause) {
			want.Cause = "registry-mirror"
		}
		// Only containerd's files name a CA. The others find a copy of it in a folder.
		if n.Runtime == choice.Containerd || want.Cause != "registry-ca" {
			n.RuntimeWants = append(n.RuntimeWants, want)
		}
	}
}

// withoutPort drops HTTPS's own port from a printed list of addresses.
var withoutPort = strings.NewReplacer(":443 ", " ", ":443]", "]", ":443/", "/")

func inFileName(host string) string {
	return strings.NewReplacer(":", "-", "[", "", "]", "").Replace(host)
}

func addDockersRegistries(n *desired.Node) {
	var mirrors []string
	insecure := slices.Clone(n.All("registry-insecure"))
	for _, text := range n.All("registry-mirror") {
		_, mirror, _ := strings.Cut(text, "=")
		mirrors = append(mirrors, strings.TrimSuffix(mirror, "/v2"))
	}
	if mirrors != nil {
		n.SetRuntime("", "registry-mirrors", mirrors, "Docker tries these before docker.io.")
	}
	if insecure != nil {
		n.SetRuntime("", "insecure-registries", insecure, "Docker does not verify these.")
	}
}
