//go:build conformance

package runtime_test

import (
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

// crioConfig holds the keys that kgen may write. CRI-O is not run: these names and types were read
// in its pkg/config/config.go (internal/lib/config before that) at v1.17.0 to v1.36.0, and in
// docs/crio.conf.5.md. Read them there again before adding one.
type crioConfig struct {
	CRIO struct {
		Runtime struct {
			CgroupManager string `toml:"cgroup_manager"`
			ConmonCgroup  string `toml:"conmon_cgroup"`
		} `toml:"runtime"`
		Image struct {
			PauseImage string `toml:"pause_image"`
		} `toml:"image"`
		Network struct {
			PluginDirs []string `toml:"plugin_dirs"`
		} `toml:"network"`
	} `toml:"crio"`
}

func TestCRIOFilesFitItsSource(t *testing.T) {
	for _, b := range bundles(t, everyRelease(), "runtime=cri-o", "cgroup-driver=systemd|cgroup-driver=cgroupfs", runtimeChoices) {
		file := b.file(t, "crio-config.conf")
		var config crioConfig
		if err := toml.NewDecoder(strings.NewReader(file.Content)).DisallowUnknownFields().Decode(&config); err != nil {
			t.Fatalf("%s: %v", b.Command, err)
		}
		crio := config.CRIO
		for _, c := range []struct{ what, got, want string }{
			{"the folder", file.Path[:strings.LastIndex(file.Path, "/")], "/etc/crio/crio.conf.d"},
			{"cgroup_manager", crio.Runtime.CgroupManager, b.choice("cgroup-driver")},
			// The one value that TranslateMonitorFieldsForHandler takes under both managers.
			{"conmon_cgroup", crio.Runtime.ConmonCgroup, "pod"},
			{"pause_image", crio.Image.PauseImage, b.pauseImage(t)},
			{"plugin_dirs", strings.Join(crio.Network.PluginDirs, " "), b.choice("cni-bin-dir")},
		} {
			if c.got != c.want {
				t.Errorf("%s: %s is %q, want %q", b.Command, c.what, c.got, c.want)
			}
		}
	}
}
