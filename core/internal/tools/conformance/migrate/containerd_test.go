//go:build conformance

package migrate

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/containerd"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
	"github.com/kgen-project/kgen/core/internal/tools/need"
)

const withImport = `version = 2
imports = ["/etc/containerd/conf.d/*.toml"]
oom_score = -999
`

// containerdNodes returns a node of each schema, one with an import, and each version's default, by name.
func containerdNodes(t *testing.T) map[string]files {
	t.Helper()
	nodes := map[string]files{}
	for _, schema := range []string{"schema1", "schema2", "schema3", "schema4"} {
		content, err := os.ReadFile("../../../convert/testdata/nvidia-" + schema + ".toml")
		if err != nil {
			t.Fatal(err)
		}
		nodes[schema] = files{catalog.ContainerdPath: string(content)}
	}
	_, tables, _ := strings.Cut(nodes["schema2"][catalog.ContainerdPath], "[plugins]\n")
	nodes["import"] = files{catalog.ContainerdPath: withImport, "/etc/containerd/conf.d/gpu.toml": "version = 2\n" + tables}
	for _, version := range containerd.Versions() {
		defaults, err := containerd.DefaultConfig(version)
		if err != nil {
			t.Fatal(err)
		}
		nodes["default of "+version] = files{catalog.ContainerdPath: strings.ReplaceAll(defaults, "SystemdCgroup = false", "SystemdCgroup = true")}
	}
	return nodes
}

func dump(t *testing.T, version string, f files) *containerd.Dump {
	t.Helper()
	result, err := containerd.DumpFiles(version, f)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// essentials are the settings that must mean the same to every version.
func essentials(d *containerd.Dump) map[string]any {
	folder := d.Runtime("cni", "bin_dir")
	if folders, _ := d.Runtime("cni", "bin_dirs").([]any); len(folders) > 0 && (folder == nil || folder == "") {
		folder = folders[0]
	}
	snapshotter := d.Images("snapshotter")
	if snapshotter == nil {
		snapshotter = d.Runtime("containerd", "snapshotter")
	}
	return map[string]any{
		"runc": d.SystemdCgroup("runc"), "nvidia": d.SystemdCgroup("nvidia"), "binary": d.Runtime("containerd", "runtimes", "nvidia", "options", "BinaryName"),
		"pause": d.SandboxImage(), "mirror": d.Images("registry", "mirrors", "docker.io", "endpoint"), "cni": folder,
		"log line": d.Runtime("max_container_log_line_size"), "snapshotter": snapshotter, "root": d.Get("root"),
	}
}

func TestContainerdReadsTheSameSettings(t *testing.T) {
	need.Root(t)
	nodes, compared := containerdNodes(t), 0
	want := essentials(dump(t, containerd.Packaged, nodes["schema2"]))
	for name, before := range nodes {
		for _, version := range containerd.Versions() {
			after, result := before.migrated(t, 30, 30, "runtime=containerd", "runtime-version="+version)
			is := dump(t, version, after)
			if compared++; is.Refused || fixture.Errors(result) != nil {
				t.Errorf("%s for %s: %s; errors %q", name, version, is.Stderr, fixture.Errors(result))
				continue
			}
			if diff := cmp.Diff(want, essentials(is)); strings.HasPrefix(name, "schema") && (diff != "" || is.UnknownKeys() != nil) {
				t.Errorf("%s for %s: unknown keys %q; (-want +got):\n%s", name, version, is.UnknownKeys(), diff)
			}
			// Where this version can read the old file too, all of its CRI settings must agree.
			target, _ := catalog.ParseVersion(version)
			if schema := schemaIn(before); schema > (catalog.Containerd{Version: target}).Schema() || schema == 1 {
				continue
			}
			was := dump(t, version, before)
			// The CNI folder has two spellings, and is among the essentials.
			sameFolder := cmpopts.IgnoreMapEntries(func(key string, _ any) bool { return strings.HasPrefix(key, "bin_dir") })
			if diff := cmp.Diff([]any{was.Runtime(), was.Images()}, []any{is.Runtime(), is.Images()}, sameFolder); diff != "" && !was.Refused {
				t.Errorf("%s for %s (-before +after):\n%s", name, version, diff)
			}
		}
	}
	t.Logf("%d pairs of files and versions compared", compared)
}

func schemaIn(f files) catalog.Schema {
	for schema := catalog.PortableSchema; schema <= catalog.NewestSchema; schema++ {
		if strings.Contains("\n"+f[catalog.ContainerdPath], "\nversion = "+strconv.Itoa(int(schema))) {
			return schema
		}
	}
	return 1
}
