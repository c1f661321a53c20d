// Package harness asks real kubelets and kubeadms what they make of a configuration.
//
// Each run gets a jail: new mount, network, PID, IPC and UTS namespaces, a root in memory, and the
// user nobody. It sees the machine's /usr and /sys read-only, and no network but its own loopback.
// Building the jail takes Linux and root. Runs are independent, so tests may be parallel.
//
// No pod runs, so a driver mismatch, reservations above capacity and a missing reserved cgroup all pass.
package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/cache"
	"github.com/kgen-project/kgen/core/internal/tools/need"
)

// newestPackaged is the newest release that conda-forge has. Later ones are compiled.
const newestPackaged catalog.Release = 34

// Packaged reports whether a release's binaries can be downloaded, which takes seconds.
func Packaged(r catalog.Release) bool { return r.Verified() && r <= newestPackaged }

// Toolchain returns the value of GOTOOLCHAIN for compiling a release.
func Toolchain(r catalog.Release) string {
	if r >= 38 {
		return "go1.27.3"
	}
	return "local"
}

// Dir returns the folder that holds a release's bin folder: under $K8S_ROOT, or the user's cache.
func Dir(r catalog.Release) string {
	root := os.Getenv("K8S_ROOT")
	if root == "" {
		root, _ = cache.Path("k8s") // Without a home, the path is relative and nothing is found.
	}
	return filepath.Join(root, r.String())
}

// Binary returns the path of a release's "kubelet" or "kubeadm".
func Binary(r catalog.Release, program string) string { return filepath.Join(Dir(r), "bin", program) }

// Installed reports whether both of a release's binaries are there.
func Installed(r catalog.Release) bool {
	for _, program := range []string{"kubelet", "kubeadm"} {
		if _, err := os.Stat(Binary(r, program)); err != nil {
			return false
		}
	}
	return true
}

// Select reads a choice of releases: "packaged", "all", or minors between commas or spaces.
// The empty choice is "packaged".
func Select(choice string) ([]catalog.Release, error) {
	words := strings.Fields(strings.ReplaceAll(choice, ",", " "))
	if len(words) == 0 {
		words = []string{"packaged"}
	}
	var releases []catalog.Release
	for _, word := range words {
		if word == "all" || word == "packaged" {
			releases = append(releases, slices.DeleteFunc(catalog.Releases(), func(r catalog.Release) bool {
				return !r.Verified() || word == "packaged" && !Packaged(r)
			})...)
			continue
		}
		r, err := catalog.ParseRelease(word)
		if err != nil {
			return nil, err
		}
		if !r.Verified() {
			return nil, fmt.Errorf("there is no known way to get a binary of %s", r)
		}
		releases = append(releases, r)
	}
	slices.Sort(releases)
	return slices.Compact(releases), nil
}

// Full reports whether KGEN_RELEASES is "all", which also asks for tests at their full size.
func Full() bool { return os.Getenv("KGEN_RELEASES") == "all" }

// Releases returns the releases that KGEN_RELEASES chooses, oldest first; if some are wanted, only those
// of them. It skips the test if that leaves none, and ends it if this machine cannot run one.
func Releases(t testing.TB, wanted ...catalog.Release) []catalog.Release {
	t.Helper()
	releases, err := Select(os.Getenv("KGEN_RELEASES"))
	if err != nil {
		t.Fatalf("KGEN_RELEASES: %v", err)
	}
	if len(wanted) > 0 {
		releases = slices.DeleteFunc(releases, func(r catalog.Release) bool { return !slices.Contains(wanted, r) })
	}
	if len(releases) == 0 {
		t.Skipf("skipped: KGEN_RELEASES chooses none of %v", wanted)
	}
	for _, r := range releases {
		needRelease(t, r)
	}
	return releases
}

// needRelease ends the test unless this machine can run the release's binaries.
func needRelease(t testing.TB, r catalog.Release) {
	t.Helper()
	if runtime.GOOS != "linux" {
		need.Missing(t, "Linux", "run it on a Linux machine")
	}
	need.Root(t)
	if !Installed(r) {
		need.Missing(t, "Kubernetes "+r.String(), "go run ./core/internal/tools/install "+r.String())
	}
}
