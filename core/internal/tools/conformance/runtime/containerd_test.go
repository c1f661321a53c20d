//go:build conformance

package runtime_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/containerd"
	"github.com/kgen-project/kgen/core/internal/tools/need"
)

const runtimeChoices = "cni-bin-dir=/opt/cni/bin|cni-bin-dir=/usr/lib/cni image-repository=registry.test:5000/k8s"

// intent is what a containerd file is meant to set.
type intent struct {
	systemd       bool
	pause, cniDir string
}

// misread returns the ways in which a release takes a file otherwise than intended.
func misread(t *testing.T, version, config string, want intent) []string {
	t.Helper()
	need.Program(t, "unshare", "install util-linux")
	dump, err := containerd.DumpFiles(version, map[string]string{catalog.ContainerdPath: config})
	if err != nil {
		t.Fatal(err)
	}
	if dump.Refused {
		return []string{"refused: " + dump.Stderr}
	}
	faults := dump.UnknownKeys()
	// From 2.1 the list counts only while the older key is empty.
	cniDir, _ := dump.Runtime("cni", "bin_dir").(string)
	if dirs, _ := dump.Runtime("cni", "bin_dirs").([]any); len(dirs) > 0 {
		cniDir = strings.TrimSpace(fmt.Sprint(append([]any{cniDir + " "}, dirs...)...))
	}
	if got := (intent{dump.SystemdCgroup("runc"), dump.SandboxImage(), cniDir}); got != want {
		faults = append(faults, fmt.Sprintf("it has %+v, want %+v", got, want))
	}
	handler := dump.Runtime("containerd", "default_runtime_name")
	if kind := dump.Runtime("containerd", "runtimes", "runc", "runtime_type"); handler != "runc" || kind != "io.containerd.runc.v2" {
		faults = append(faults, fmt.Sprintf("the default handler is %v, and runc's type is %v", handler, kind))
	}
	return faults
}

// meantFor reports whether a file that was written for one version must suit another. It must suit
// every later one, except that 2.0's has a key, bin_dir, that its schema loses by 2.4.
func meantFor(writtenFor, reader catalog.Version) bool {
	if writtenFor.AtLeast(2, 0) && !writtenFor.AtLeast(2, 1) {
		return reader == writtenFor
	}
	return !reader.Before(writtenFor)
}

func TestContainerdReadsEveryGeneratedFile(t *testing.T) {
	versions := "runtime=containerd"
	for _, release := range catalog.Containerds() {
		versions += "|runtime=containerd runtime-version=" + release.String()
	}
	all := bundles(t, everyRelease(), versions, "cgroup-driver=systemd|cgroup-driver=cgroupfs", runtimeChoices,
		"|gpu=nvidia data-dir=/data|registry-mirror=docker.io=https://a.test gpu=nvidia|registry-insecure=a.test data-dir=/data")

	for _, version := range containerd.Versions() {
		t.Run(version, func(t *testing.T) {
			reader, _ := catalog.ParseVersion(version)
			seen := memory{}
			for _, b := range all {
				config := b.file(t, "containerd-config.toml").Content
				want := intent{b.choice("cgroup-driver") == "systemd", b.pauseImage(t), b.choice("cni-bin-dir")}
				writtenFor, _ := catalog.ParseVersion(b.choice("runtime-version"))
				if !meantFor(writtenFor, reader) || !seen.isNew(config, fmt.Sprint(want)) {
					continue
				}
				for _, fault := range misread(t, version, config, want) {
					t.Errorf("%s: %s", b.Command, fault)
				}
			}
			if len(seen) == 0 {
				t.Error("no file was meant for this release")
			}
			t.Logf("%d distinct files", len(seen))
		})
	}
}

func TestContainerdCheckSeesAWrongFile(t *testing.T) {
	b := bundles(t, "kubernetes=1.34 runtime=containerd image-repository=registry.test")[0]
	config := b.file(t, "containerd-config.toml").Content
	want := intent{systemd: true, pause: b.pauseImage(t), cniDir: "/opt/cni/bin"}
	for _, version := range containerd.Versions() {
		for _, damage := range [][2]string{{"SystemdCgroup", "SystemdCgroups"}, {"sandbox_image", "pause_image"}, {"grpc.v1.cri", "grpc.v1.cry"}} {
			if len(misread(t, version, strings.ReplaceAll(config, damage[0], damage[1]), want)) == 0 {
				t.Errorf("containerd %s: %s for %s went unnoticed", version, damage[1], damage[0])
			}
		}
	}
}
