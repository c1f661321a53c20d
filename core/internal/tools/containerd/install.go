// Package containerd gets real containerd binaries and asks them what a configuration means.
// The daemon runs only in namespaces of its own.
package containerd

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/kgen-project/kgen/core/internal/tools/cache"
)

// Packaged is the release that Debian 12 ships. The others are compiled, in minutes each.
const Packaged = "1.6"

// Versions returns the releases to test: only the packaged one, unless KGEN_RELEASES is "all".
func Versions() []string {
	if os.Getenv("KGEN_RELEASES") != "all" {
		return []string{Packaged}
	}
	return []string{Packaged, "1.7", "2.0", "2.4"}
}

// commands lists what is compiled for each release. 2.4 also runs pods in a guest.
var commands = map[string][]string{
	"1.7": {"github.com/containerd/containerd/cmd/containerd@v1.7.32"},
	"2.0": {"github.com/containerd/containerd/v2/cmd/containerd@v2.0.14"},
	"2.2": {"github.com/containerd/containerd/v2/cmd/containerd@v2.2.10"},
	"2.3": {"github.com/containerd/containerd/v2/cmd/containerd@v2.3.4"},
	"2.4": {
		"github.com/containerd/containerd/v2/cmd/containerd@v2.4.2",
		"github.com/containerd/containerd/v2/cmd/containerd-shim-runc-v2@v2.4.2",
		"github.com/containerd/containerd/v2/cmd/ctr@v2.4.2",
	},
}

// Install returns the folder with a release's programs, getting them if they are not cached.
func Install(version string) (string, error) {
	return cache.Dir(filepath.Join("containerd", version), func(bin string) error {
		if version == Packaged {
			return unpack(bin)
		}
		packages, ok := commands[version]
		if !ok {
			return fmt.Errorf("no known way to get containerd %s", version)
		}
		return cache.Compile(bin, "no_btrfs", packages...)
	})
}

// unpack takes the program out of Debian's package. Installing it would start the service.
func unpack(bin string) error {
	scratch := filepath.Join(bin, "scratch")
	if err := os.Mkdir(scratch, 0o755); err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := cache.Run(scratch, "apt-get", "download", "containerd"); err != nil {
		return err
	}
	debs, _ := filepath.Glob(filepath.Join(scratch, "containerd_"+Packaged+".*.deb"))
	if len(debs) != 1 {
		return fmt.Errorf("this system's containerd package is not %s, as Debian 12's is", Packaged)
	}
	if err := cache.Run(scratch, "dpkg-deb", "--extract", debs[0], "tree"); err != nil {
		return err
	}
	return cache.Run(scratch, "mv", "tree/usr/bin/containerd", bin)
}
