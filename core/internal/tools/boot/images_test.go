//go:build boot

package boot

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/kgen-project/kgen/core"
)

// sleepingImage returns a container image as `docker save` writes it, which containerd imports too.
func sleepingImage(names []string, busybox []byte) []byte {
	layer := archive(map[string][]byte{"busybox": busybox})
	// Maps of strings always encode.
	config, _ := json.Marshal(map[string]any{
		"architecture": "amd64",
		"os":           "linux",
		"config": map[string]any{
			"Entrypoint": []string{"/busybox", "sh", "-c", "trap exit TERM; /busybox sleep 2147483647 & wait", "--"},
		},
		"rootfs": map[string]any{"type": "layers", "diff_ids": []string{fmt.Sprintf("sha256:%x", sha256.Sum256(layer))}},
	})
	manifest, _ := json.Marshal([]any{map[string]any{"Config": "config.json", "RepoTags": names, "Layers": []string{"layer.tar"}}})
	return archive(map[string][]byte{"manifest.json": manifest, "config.json": config, "layer.tar": layer})
}

// archive returns a tar archive of executable files.
func archive(contents map[string][]byte) []byte {
	var files []core.File
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		files = append(files, core.File{Name: name, Encoded: contents[name], Executable: true})
	}
	return core.Archive(files, false)
}
