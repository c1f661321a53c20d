//go:build boot

package boot

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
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
	if m.controlPlane {
		saveControlPlane(t, filepath.Join(images, "control-plane.tar"), m.releases[0], busybox)
	}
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

// saveControlPlane writes one image under every name that kubeadm init asks for. It holds the real
// control plane and etcd. kube-proxy and CoreDNS, which no test needs, only sleep.
func saveControlPlane(t *testing.T, path string, release catalog.Release, busybox []byte) {
	t.Helper()
	listed, ok, err := harness.Output(t.Context(), release, "kubeadm", "config", "images", "list",
		"--kubernetes-version="+release.Binary(), "--image-repository="+repository)
	if err != nil || !ok {
		t.Fatalf("listing kubeadm's images: %v\n%s", err, listed)
	}
	var names []string
	for _, name := range strings.Fields(listed) {
		if strings.HasPrefix(name, repository+"/") && name != release.PauseImage(repository) {
			names = append(names, name)
		}
	}

	// The packaged etcd is too old for kubeadm's flags and probes.
	etcd, err := cache.Dir("boot/etcd-3.6", func(dir string) error { return cache.Compile(dir, "", "go.etcd.io/etcd/server/v3@v3.6.17") })
	must(t, err)
	server, err := cluster.Programs(release)
	must(t, err)
	files := map[string][]byte{
		"busybox":                  busybox,
		"usr/local/bin/etcd":       read(t, filepath.Join(etcd, "server")),
		"usr/local/bin/kube-proxy": []byte("#!/busybox sh\nexec /busybox sleep 2147483647\n"),
	}
	for _, program := range []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler"} {
		files["usr/local/bin/"+program] = read(t, filepath.Join(server, program))
		// ldd fails on a static program, which needs no library.
		libraries, _ := exec.Command("ldd", filepath.Join(server, program)).Output()
		for _, library := range regexp.MustCompile(`/\S+`).FindAllString(string(libraries), -1) {
			files[library[1:]] = read(t, library)
		}
	}
	saveImage(t, path, names, files)
}
