//go:build conformance && linux

package migrate

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/tools/containerd"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
	"github.com/kgen-project/kgen/core/internal/tools/need"
)

// registries are mocks that each want something else of a node. Every one has an image that no other has.
type registries struct {
	server, client *containerd.Certificate
	mocks          []*containerd.Mock
}

func newRegistries(t *testing.T) registries {
	t.Helper()
	need.Root(t)
	need.Program(t, "ip", "install iproute2")
	certificate := func(names ...string) *containerd.Certificate {
		c, err := containerd.NewCertificate(names...)
		if err != nil {
			t.Fatal(err)
		}
		return c
	}
	server, client := certificate("ca.test", "client.test", "cache.test", "stranger.test"), certificate("node")
	return registries{server, client, []*containerd.Mock{
		{Host: "ca.test", Repository: "/v2/ca", Certificate: server, Login: "robot:made-up"},
		{Host: "client.test:8443", Repository: "/v2/client", Certificate: server, Client: client},
		{Host: "skip.test", Repository: "/v2/skip", Certificate: certificate("another.test")},
		{Host: "plain.test:5000", Repository: "/v2/plain"},
		{Host: "cache.test", Repository: "/v2/hub/library/cached", Certificate: server},
		{Host: "stranger.test", Repository: "/v2/stranger", Certificate: server},
	}}
}

// pulled returns those of the images that a containerd pulls on a node.
func (r registries) pulled(t *testing.T, version string, f files, environment []string, images ...string) []string {
	t.Helper()
	failures, err := containerd.Daemon{Version: version, Files: f, Environment: environment, Mocks: r.mocks}.Pull(t.Context(), images...)
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(slices.Clone(images), func(image string) bool { return failures[image] != "" })
}

func (r registries) node(tables ...string) files {
	config := "version = 2\n[plugins.'io.containerd.grpc.v1.cri'.registry]\n" + strings.Join(tables, "\n") + "\n"
	return files{
		catalog.ContainerdPath: config, "/etc/ca.pem": r.server.PEM, "/etc/node.pem": r.client.PEM, "/etc/node.key": r.client.KeyPEM,
	}
}

func inlineSettings() []string {
	return []string{
		"configs.'ca.test'.tls.ca_file = '/etc/ca.pem'",
		"configs.'ca.test'.auth = {username = 'robot', password = 'made-up'}",
		"configs.'client.test:8443'.tls = {ca_file = '/etc/ca.pem', cert_file = '/etc/node.pem', key_file = '/etc/node.key'}",
		"configs.'skip.test'.tls.insecure_skip_verify = true",
		"configs.'cache.test'.tls.ca_file = '/etc/ca.pem'",
		"mirrors.'docker.io'.endpoint = ['https://gone.test', 'https://cache.test/v2/hub']",
		"mirrors.'plain.test:5000'.endpoint = ['http://plain.test:5000']",
		"mirrors.'*'.endpoint = ['skip.test']",
	}
}

func inlineImages() []string {
	return []string{
		"ca.test/ca:1", "client.test:8443/client:1", "skip.test/skip:1", "plain.test:5000/plain:1", "docker.io/library/cached:1",
		"any.test/skip:1", "ca.test/skip:1", "stranger.test/stranger:1",
	}
}

// The first node has every setting, and the others a seeded part. What did not pull before must not pull afterwards either.
func TestRegistriesPullTheSameFromHostsFiles(t *testing.T) {
	r, images := newRegistries(t), inlineImages()
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 1))
		before := r.node(slices.DeleteFunc(inlineSettings(), func(string) bool { return seed > 0 && random.IntN(3) == 0 })...)
		want := r.pulled(t, containerd.Packaged, before, nil, images...)
		if seed == 0 && !slices.Equal(want, images[:len(images)-1]) {
			t.Fatalf("with every setting, the old file pulls only %q", want)
		}
		for _, version := range containerd.Versions() {
			choices := []string{"runtime=containerd", "runtime-version=" + version}
			after := before
			if strings.HasPrefix(version, "1.") {
				// The files for 2.0 must suit 1.x too, once they are back in its schema.
				after, _ = after.migrated(t, 30, 30, "runtime=containerd", "runtime-version=2.0")
			}
			after, result := after.migrated(t, 30, 30, choices...)
			got := r.pulled(t, version, after, nil, images...)
			if !slices.Equal(got, want) || fixture.Errors(result) != nil || strings.Contains(after[catalog.ContainerdPath], "tls") {
				t.Errorf("seed %d on %s: pulls %q, want %q; errors %q\n%s", seed, version, got, want, fixture.Errors(result), result.Diff)
			}
		}
	}
}

func TestCheckReportsJustTheRegistrySettingsThatFail(t *testing.T) {
	r := newRegistries(t)
	inFolder := func(configPath string) files {
		f := r.node("config_path = '" + configPath + "'")
		f["/etc/docker/certs.d/stranger.test/ca.crt"] = r.server.PEM
		return f
	}
	for name, before := range map[string]files{
		"a tls table": r.node("configs.'stranger.test'.tls.ca_file = '/etc/ca.pem'"),
		"one folder":  inFolder("/etc/docker/certs.d"),
		"two folders": inFolder("/etc/containerd/certs.d:/etc/docker/certs.d"),
	} {
		for _, version := range containerd.Versions() {
			pulls := func(f files) bool { return len(r.pulled(t, version, f, nil, "stranger.test/stranger:1")) == 1 }
			result, err := core.Check(core.Request{Root: fixture.Root(before), Choices: core.Choices{
				"kubernetes": {"1.30"}, "runtime": {"containerd"}, "runtime-version": {version},
			}})
			if err != nil {
				t.Fatal(err)
			}
			if works := pulls(before); works != (fixture.Errors(result) == nil) {
				t.Errorf("%s on %s: pulls is %t, and the errors are %q", name, version, works, fixture.Errors(result))
			}
			if after, result := before.migrated(t, 30, 30, "runtime=containerd", "runtime-version="+version); !pulls(after) {
				t.Errorf("%s on %s does not pull after\n%s", name, version, result.Diff)
			}
		}
	}
}

// No Docker runs here: what its files mean was read in its source.
func TestContainerdPullsWhatDockerWasSetUpFor(t *testing.T) {
	r := newRegistries(t)
	r.mocks[0].Login, r.mocks[4].Repository = "", "/v2/library/cached"
	r.mocks = append(r.mocks, &containerd.Mock{Host: "proxy.test:3128", Repository: "/v2/far", ProxyLogin: "robot:made@up"})
	before := files{
		"/etc/systemd/system/kubelet.service": "[Service]\nExecStart=/usr/bin/kubelet --network-plugin=cni\n",
		"/etc/systemd/system/docker.service.d/proxy.conf": "[Service]\n" +
			"Environment=HTTP_PROXY=http://robot:made%%40up@proxy.test:3128 NO_PROXY=plain.test,skip.test\n",
		catalog.ContainerdPath: "disabled_plugins = [\"cri\"]\n",
		catalog.DockerPath: `{"registry-mirrors": ["https://cache.test/"],
			"insecure-registries": ["skip.test", "plain.test:5000", "far.test"],
			"default-runtime": "nvidia", "runtimes": {"nvidia": {"path": "/usr/bin/nvidia-container-runtime"}}}`,
		"/etc/docker/certs.d/ca.test/ca.crt":               r.server.PEM,
		"/etc/docker/certs.d/cache.test/corp.crt":          r.server.PEM,
		"/etc/docker/certs.d/client.test:8443/ca.crt":      r.server.PEM,
		"/etc/docker/certs.d/client.test:8443/client.cert": r.client.PEM,
		"/etc/docker/certs.d/client.test:8443/client.key":  r.client.KeyPEM,
	}
	want := append(inlineImages()[:5], "far.test/far:1")
	for _, version := range containerd.Versions() {
		after, result := before.migrated(t, 23, 24, "runtime=containerd", "runtime-version="+version)
		got := r.pulled(t, version, after, after.environment(t), append(slices.Clone(want), "stranger.test/stranger:1")...)
		if !slices.Equal(got, want) {
			t.Errorf("%s pulls %q, want %q\n%s", version, got, want, result.Diff)
		}
		config := maps.Clone(after)
		maps.DeleteFunc(config, func(name, _ string) bool { return name != catalog.ContainerdPath })
		is := dump(t, version, config)
		handler, _ := is.Runtime("containerd", "default_runtime_name").(string)
		program := is.Runtime("containerd", "runtimes", handler, "options", "BinaryName")
		if program != "/usr/bin/nvidia-container-runtime" {
			t.Errorf("%s runs pods with the handler %s and the program %v", version, handler, program)
		}
	}
}

// environment returns the variables of containerd's service, as kgen reads its unit.
func (f files) environment(t *testing.T) (variables []string) {
	t.Helper()
	facts := node.Facts{Values: choice.Values{Kubernetes: 24, Runtime: choice.Containerd}}
	n, err := node.Load(node.NewSources(fixture.Root(f), nil), facts)
	if err != nil {
		t.Fatal(err)
	}
	for _, variable := range n.Runtimes[0].Environment {
		variables = append(variables, fmt.Sprint(variable.Name, "=", variable.Text()))
	}
	return variables
}
