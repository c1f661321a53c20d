//go:build boot || (conformance && linux)

package cluster

import (
	"os"
	"path/filepath"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/cache"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

// Programs returns the folder with etcd, kubectl and the control plane's programs, from conda-forge.
// A release that is not packaged gets those of the newest one that is.
func Programs(release catalog.Release) (string, error) {
	if !harness.Packaged(release) {
		release = catalog.Last(harness.Packaged)
	}
	return cache.Dir("boot/server-"+release.String(), func(dir string) error {
		prefix := filepath.Join(dir, "prefix")
		defer os.RemoveAll(prefix)
		err := cache.Run(dir, "micromamba", "create", "--yes", "--prefix", prefix, "--channel", "conda-forge",
			"etcd", "kubernetes-server="+release.Binary(), "kubernetes-client="+release.Binary())
		if err != nil {
			return err
		}
		return cache.Run(filepath.Join(prefix, "bin"),
			"mv", "etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl", dir)
	})
}
