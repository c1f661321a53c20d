//go:build conformance

package migrate

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/containerd"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
	"github.com/kgen-project/kgen/core/internal/tools/need"
)

func TestContainerdReadsWhatApplyMakesOfAVendorsFile(t *testing.T) {
	need.Root(t)
	gpu := containerdNodes(t)
	for name, before := range map[string]files{
		"Debian":               {catalog.ContainerdPath: "version = 2\n[plugins.\"io.containerd.grpc.v1.cri\".cni]\n  bin_dir = \"/usr/lib/cni\"\n"},
		"Docker":               {catalog.ContainerdPath: "# A licence.\ndisabled_plugins = [\"cri\"]\n#root = \"/var/lib/containerd\"\n"},
		"Docker, over lines":   {catalog.ContainerdPath: "disabled_plugins = [\n  \"cri\",\n]\n"},
		"NVIDIA":               gpu["schema2"],
		"NVIDIA, as an import": gpu["import"],
	} {
		for _, version := range containerd.Versions() {
			for _, driver := range []string{"systemd", "cgroupfs"} {
				choices := core.Choices{"kubernetes": {"1.34"}, "cgroup-driver": {driver}, "image-repository": {"example.com/k8s"}}
				result, err := core.Apply(core.Request{Choices: choices, Root: fixture.Root(before)})
				if err != nil {
					t.Fatalf("%s: %v", name, err)
				}
				after := maps.Clone(before)
				for _, file := range result.Files {
					if strings.HasPrefix(file.Path, "/etc/containerd/") {
						after[file.Path] = file.Content
					}
				}
				is, isSystemd := dump(t, version, after), driver == "systemd"
				got := essentials(is)
				if is.Refused || strings.Contains(fmt.Sprint(is.Get("disabled_plugins")), "cri") || got["cni"] != "/opt/cni/bin" || got["pause"] != "example.com/k8s/pause:3.10.1" ||
					is.SystemdCgroup("runc") != isSystemd || strings.HasPrefix(name, "NVIDIA") && (is.SystemdCgroup("nvidia") != isSystemd || got["binary"] == nil) {
					t.Errorf("%s with %s on %s: %v, %s\n%s", name, driver, version, got, is.Stderr, after)
				}
			}
		}
	}
}

func TestContainerdPullsAndRunsAsTheChoicesSay(t *testing.T) {
	r := newRegistries(t)
	images := []string{"docker.io/library/cached:1", "skip.test/skip:1", "plain.test:5000/plain:1", "stranger.test/stranger:1"}
	for _, version := range containerd.Versions() {
		choices := core.Choices{
			"kubernetes": {"1.34"}, "gpu": {"nvidia"}, "registry-insecure": {"skip.test", "plain.test:5000"}, "registry-ca": {"cache.test=/etc/ca.pem"},
			"registry-mirror": {"docker.io=https://gone.test", "docker.io=https://cache.test/hub"}, "data-dir": {"/var/data"},
		}
		for name, before := range map[string]files{
			"blank": {}, "native": {}, "Docker's": {catalog.ContainerdPath: "disabled_plugins = [\"cri\"]\n"},
			"inline mirrors": r.node("mirrors.'quay.io'.endpoint = ['https://gone.test']"),
		} {
			if delete(choices, "runtime-version"); name == "native" {
				choices["runtime-version"] = []string{version}
			}
			result, err := core.Apply(core.Request{Choices: choices, Root: fixture.Root(before)})
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			after := files{"/etc/ca.pem": r.server.PEM}
			for _, file := range result.Files {
				if strings.HasPrefix(file.Path, "/etc/containerd/") {
					after[file.Path] = file.Content
				}
			}
			if got := r.pulled(t, version, after, nil, images...); !slices.Equal(got, images[:3]) {
				t.Errorf("%s on %s pulls %q from\n%s", name, version, got, after)
			}
			is := dump(t, version, after)
			if got := essentials(is); got["root"] != "/var/data/containerd" || got["binary"] != "/usr/bin/nvidia-container-runtime" || !is.SystemdCgroup("nvidia") {
				t.Errorf("%s on %s: %v", name, version, got)
			}
		}
	}
}
