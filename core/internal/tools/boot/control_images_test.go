//go:build boot && cluster

package boot

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/boot/cluster"
	"github.com/kgen-project/kgen/core/internal/tools/boot/vm"
	"github.com/kgen-project/kgen/core/internal/tools/cache"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

// etcdVersion is compiled, since the packaged 3.4 lacks the flags and the health checks in kubeadm's manifest.
const etcdVersion = "v3.6.5"

// etcdPrograms returns the folder with etcd and etcdctl.
func etcdPrograms() (string, error) {
	return cache.Dir("boot/etcd-"+etcdVersion, func(dir string) error {
		if err := cache.Compile(dir, "", "go.etcd.io/etcd/server/v3@"+etcdVersion, "go.etcd.io/etcd/etcdctl/v3@"+etcdVersion); err != nil {
			return err
		}
		return os.Rename(filepath.Join(dir, "server"), filepath.Join(dir, "etcd"))
	})
}

// idle stands in for kube-proxy, CoreDNS and pause. kubeadm tests a cluster with `pause -v`, which must end.
const idle = "#!/usr/local/bin/busybox sh\n[ \"$1\" != -v ] || exit 0\ntrap exit TERM\nbusybox sleep 2147483647 &\nwait\n"

// stageControlPlane writes every image that kubeadm asks for at these releases, for the guest's containerd to import.
func stageControlPlane(releases []catalog.Release, dir string) error {
	etcd, err := etcdPrograms()
	if err != nil {
		return err
	}
	guest, err := vm.Image()
	if err != nil {
		return err
	}
	names := map[string][]string{} // By the image's main program.
	for _, release := range releases {
		server, err := cluster.Programs(release)
		if err != nil {
			return err
		}
		list, err := exec.Command(harness.Binary(release, "kubeadm"), "config", "images", "list",
			"--kubernetes-version", release.Binary(), "--image-repository", repository).Output()
		if err != nil {
			return fmt.Errorf("listing the images of %s: %w", release, err)
		}
		for name := range strings.FieldsSeq(string(list)) {
			program, _, _ := strings.Cut(filepath.Base(name), ":")
			switch program {
			case "etcd":
				program = filepath.Join(etcd, program)
			case "kube-apiserver", "kube-controller-manager", "kube-scheduler":
				program = filepath.Join(server, program)
			default:
				program = filepath.Join(guest, "busybox")
			}
			names[program] = append(names[program], name)
		}
	}
	for program, tags := range names {
		programs := []string{program}
		if filepath.Base(program) == "etcd" {
			programs = append(programs, filepath.Join(etcd, "etcdctl"))
		}
		// These sort after pause.tar, so their pause is the one that stays.
		path := filepath.Join(dir, "real-"+filepath.Base(tags[0])+".tar")
		if err := writeImage(strings.ReplaceAll(path, ":", "-"), tags, programs); err != nil {
			return err
		}
	}
	return nil
}

// writeImage writes an image with these programs on its PATH, as `docker save` would.
func writeImage(path string, names, programs []string) (err error) {
	const bin = "usr/local/bin/"
	files := map[string][]byte{bin + "kube-proxy": []byte(idle)}
	// conda-forge's programs need no library, but they do need the loader.
	const loader = "lib64/ld-linux-x86-64.so.2"
	if files[loader], err = os.ReadFile("/" + loader); err != nil {
		return err
	}
	for _, program := range programs {
		if files[bin+filepath.Base(program)], err = os.ReadFile(program); err != nil {
			return err
		}
	}
	layer := archive(files)
	config := fmt.Appendf(nil, `{"architecture": "amd64", "os": "linux", "rootfs": {"type": "layers", "diff_ids": [%q]},
		"config": {"Env": ["PATH=/%s"], "Entrypoint": ["kube-proxy"]}}`, digest(layer), bin)
	manifest, err := json.Marshal([]any{map[string]any{"Config": "config.json", "RepoTags": names, "Layers": []string{"layer.tar"}}})
	if err != nil {
		return err
	}
	return os.WriteFile(path, archive(map[string][]byte{"manifest.json": manifest, "config.json": config, "layer.tar": layer}), 0o644)
}
