//go:build boot

package boot

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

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

// stageTools gets what a machine needs, and returns the folder that becomes its /tools.
func stageTools(t *testing.T, m machine) string {
	t.Helper()
	tools := t.TempDir()
	// On a fresh machine, the image is built while the programs are fetched.
	var building sync.WaitGroup
	defer building.Wait()
	var image string
	var imageErr error
	building.Go(func() { image, imageErr = vm.Image() })

	must(t, os.CopyFS(tools, os.DirFS("testdata/guest")))
	must(t, cache.Run(".", "env", "CGO_ENABLED=0", "go", "build", "-o", tools, module+"/cmd/kgen"))
	pause := []string{workloadImage}
	for _, release := range m.releases {
		must(t, install(release))
		server, err := cluster.Programs(release)
		must(t, err)
		copyInto(t, filepath.Join(tools, "kubernetes", release.String()),
			harness.Binary(release, "kubelet"), harness.Binary(release, "kubeadm"), filepath.Join(server, "kubectl"))
		pause = append(pause, release.PauseImage(repository))
	}
	if m.containerd != "" {
		bin, err := containerd.Install(m.containerd)
		must(t, err)
		copyInto(t, filepath.Join(tools, "containerd"), bin+"/.")
	}

	building.Wait()
	must(t, imageErr)
	images := filepath.Join(tools, "images")
	must(t, os.Mkdir(images, 0o755))
	busybox := read(t, filepath.Join(image, "busybox"))
	saveImage(t, filepath.Join(images, "pause.tar"), pause, map[string][]byte{"busybox": busybox})
	return tools
}

func install(release catalog.Release) error {
	defer cache.Lock(harness.Dir(release))()
	if harness.Installed(release) {
		return nil
	}
	return cache.Run(".", "go", "run", module+"/core/internal/tools/install", release.String())
}

func copyInto(t *testing.T, dir string, sources ...string) {
	t.Helper()
	must(t, os.MkdirAll(dir, 0o755))
	must(t, cache.Run(dir, append([]string{"cp", "-RL", "--target-directory=."}, sources...)...))
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return content
}
