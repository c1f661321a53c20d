//go:build boot

package boot

import (
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/boot/cluster"
	"github.com/kgen-project/kgen/core/internal/tools/boot/vm"
	"github.com/kgen-project/kgen/core/internal/tools/cache"
	"github.com/kgen-project/kgen/core/internal/tools/containerd"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

const (
	module = "github.com/kgen-project/kgen"
	// repository holds every image of a guest. No other name can be pulled, so a pod runs
	// only if the pause image that kgen names has reached the runtime.
	repository    = "registry.test"
	workloadImage = repository + "/workload:1"
	bridgePrefix  = "10.244.0."
)

// stageTools gets what a machine needs, and fills the folder that becomes its /tools.
func stageTools(m machine, tools string) error {
	if err := os.CopyFS(tools, os.DirFS("testdata/guest")); err != nil {
		return err
	}
	var group errgroup.Group
	group.Go(func() error { return stageKgen(tools) })
	group.Go(func() error { return stageImages(m, filepath.Join(tools, "images")) })
	for _, release := range m.releases {
		group.Go(func() error { return stageRelease(release, filepath.Join(tools, "kubernetes", release.String())) })
	}
	if m.containerd != "" {
		group.Go(func() error { return stageContainerd(m.containerd, filepath.Join(tools, "containerd")) })
	}
	if err := group.Wait(); err != nil || m.stage == nil {
		return err
	}
	return m.stage(tools)
}

func stageKgen(dir string) error {
	defer cache.Lock("kgen")() // The first build fills Go's cache for the others.
	return cache.Run(".", "env", "CGO_ENABLED=0", "go", "build", "-o", dir, module+"/cmd/kgen")
}

func stageImages(m machine, dir string) error {
	image, err := vm.Image()
	if err != nil {
		return err
	}
	busybox, err := os.ReadFile(filepath.Join(image, "busybox"))
	if err != nil {
		return err
	}
	names := []string{workloadImage}
	for _, release := range m.releases {
		names = append(names, release.PauseImage(repository))
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "pause.tar"), sleepingImage(names, busybox), 0o644)
}

func stageRelease(release catalog.Release, dir string) error {
	if err := install(release); err != nil {
		return err
	}
	unlock := cache.Lock(downloads)
	server, err := cluster.Programs(release)
	unlock()
	if err != nil {
		return err
	}
	return copyInto(dir, harness.Binary(release, "kubelet"), harness.Binary(release, "kubeadm"), filepath.Join(server, "kubectl"))
}

// downloads names the lock on micromamba, whose runs share one cache.
const downloads = "micromamba"

func install(release catalog.Release) error {
	lock := downloads
	if !harness.Packaged(release) {
		lock = release.String()
	}
	defer cache.Lock(lock)()
	if harness.Installed(release) {
		return nil
	}
	return cache.Run(".", "go", "run", module+"/core/internal/tools/install", release.String())
}

func stageContainerd(version, dir string) error {
	bin, err := containerd.Install(version)
	if err != nil {
		return err
	}
	return copyInto(dir, bin+"/.")
}

func copyInto(dir string, sources ...string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return cache.Run(dir, append([]string{"cp", "-RL", "--target-directory=."}, sources...)...)
}
