//go:build conformance

package migrate

import (
	"fmt"
	"maps"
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
