//go:build boot

package vm

import (
	"crypto/sha256"
	_ "embed"
	"fmt"

	"github.com/kgen-project/kgen/core/internal/tools/cache"
)

//go:embed build-image.sh
var buildImage string

// Image returns the folder with the guest's root.img, vmlinuz and busybox. It is built on
// first use, as root, and again whenever the script changes.
func Image() (string, error) {
	recipe := sha256.Sum256([]byte(buildImage))
	return cache.Dir(fmt.Sprintf("boot/image-%x", recipe[:4]), func(dir string) error {
		return cache.Run(dir, "sh", "-c", buildImage)
	})
}
