package convert

import (
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/parse"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

func effective(t *testing.T, version catalog.Containerd, texts ...string) map[string]cri.Value {
	t.Helper()
	var docs []*tree.Doc
	for _, text := range texts {
		doc, err := parse.TOML((&source.File{Text: text}).All())
		if err != nil {
			t.Fatal(err)
		}
		docs = append(docs, doc)
	}
	return cri.ReadContainerd(version, docs, false).Effective()
}

func containerdOf(text string) catalog.Containerd {
	version, _ := catalog.ParseVersion(text)
	return catalog.Containerd{Version: version}
}

// Each file goes up to the newest schema and down again. At each step, whatever is not in Dropped keeps its name and value.
func TestConversionKeepsEffectiveSettings(t *testing.T) {
	readers := map[catalog.Schema]string{1: "1.7", 2: "1.7", 3: "2.2", 4: "2.4"}
	for name, schema := range map[string]catalog.Schema{"nvidia-schema1": 1, "default-1.6": 2, "default-2.0": 3, "default-2.4": 4} {
		text := read(t, name+".toml")
		for _, to := range []catalog.Schema{2, 3, 4, 3, 2, 3} {
			if to != schema+1 && to != schema-1 {
				continue
			}
			result, err := Containerd(&source.File{Text: text}, containerdOf(readers[to]))
			if err != nil {
				t.Fatal(name, to, err)
			}
			// A migration reads the old file with the new containerd, and a person compares with the old one.
			for _, reader := range []string{readers[schema], readers[max(schema, to)]} {
				before, after := effective(t, containerdOf(reader), text), effective(t, containerdOf(readers[to]), result.Text)
				if len(before) < 5 {
					t.Errorf("%s in schema %d has only %d settings", name, schema, len(before))
				}
				for _, setting := range slices.Sorted(maps.Keys(before)) {
					was := before[setting]
					isDropped := slices.ContainsFunc(result.Dropped, func(keys []string) bool { return slices.Equal(keys, was.Keys) })
					if !isDropped && was.At.File != nil && !reflect.DeepEqual(was.Value, after[setting].Value) {
						t.Errorf("%s, schema %d to %d: %s was %v, and is %v", name, schema, to, setting, was.Value, after[setting].Value)
					}
				}
			}
			text, schema = result.Text, to
		}
	}
}

func TestEffectiveSettingsDoNotDependOnTheLayout(t *testing.T) {
	want := map[string]any{
		"runtime.cgroupDriver": "cgroupfs", "runtime.sandboxImage": "pause:1", "runtime.dataRoot": "/data",
		"containerd.cni.bin_dir": []any{"/cni"}, "containerd.grpc.address": "/run/c.sock",
		"containerd.disabled_plugins":                                       []any{"io.containerd.snapshotter.v1.zfs"},
		"containerd.plugins.io.containerd.monitor.v1.cgroups.no_prometheus": true,
	}
	const newest = "version = 4\nroot = '/data'\ndisabled_plugins = ['io.containerd.snapshotter.v1.zfs']\n" +
		"plugins.'io.containerd.server.v1.grpc'.address = '/run/c.sock'\n" +
		"plugins.'io.containerd.monitor.task.v1.cgroups'.no_prometheus = true\n"
	const split = "plugins.'io.containerd.cri.v1.images'.pinned_images.sandbox = 'pause:1'\n" +
		"plugins.'io.containerd.cri.v1.runtime'.cni.bin_dirs = ['/cni']\n"
	for _, test := range []struct {
		version string
		files   []string
	}{
		{"1.6", []string{"root = '/data'\ndisabled_plugins = ['zfs']\ngrpc.address = '/run/c.sock'\nplugins.cgroups.no_prometheus = true\n" +
			"plugins.cri = {sandbox_image = 'pause:1', cni.bin_dir = '/cni'}\nplugins.'io.containerd.grpc.v1.cri'.ignored = 1\n"}},
		{"2.4", []string{newest + split}},
		{"2.4", []string{newest + "plugins.'io.containerd.cri.v1.images'.pinned_images.sandbox = 'old'\n", "version = 3\nroot = ''\n" + split}},
	} {
		got := map[string]any{}
		for name, value := range effective(t, containerdOf(test.version), test.files...) {
			got[name] = value.Value
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%q\ngives %v", test.files, got)
		}
	}
}
