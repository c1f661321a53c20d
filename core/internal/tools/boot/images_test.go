//go:build boot

package boot

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"
)

// saveImage writes a container image of executable files as `docker save` does, which containerd
// imports too. The image sleeps.
func saveImage(t *testing.T, path string, names []string, files map[string][]byte) {
	t.Helper()
	layer := archive(t, files)
	config, err := json.Marshal(map[string]any{
		"architecture": "amd64",
		"os":           "linux",
		"config": map[string]any{
			"Entrypoint": []string{"/busybox", "sh", "-c", "trap exit TERM; /busybox sleep 2147483647 & wait", "--"},
		},
		"rootfs": map[string]any{"type": "layers", "diff_ids": []string{fmt.Sprintf("sha256:%x", sha256.Sum256(layer))}},
	})
	must(t, err)
	manifest, err := json.Marshal([]any{map[string]any{"Config": "config.json", "RepoTags": names, "Layers": []string{"layer.tar"}}})
	must(t, err)
	saved := archive(t, map[string][]byte{"manifest.json": manifest, "config.json": config, "layer.tar": layer})
	must(t, os.WriteFile(path, saved, 0o644))
}

func archive(t *testing.T, files map[string][]byte) []byte {
	t.Helper()
	var out bytes.Buffer
	writer := tar.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		must(t, writer.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(files[name]))}))
		_, err := writer.Write(files[name])
		must(t, err)
	}
	must(t, writer.Close())
	return out.Bytes()
}
