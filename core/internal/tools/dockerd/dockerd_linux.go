// Package dockerd asks Debian's dockerd what it makes of a daemon.json.
package dockerd

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/kgen-project/kgen/core/internal/tools/cache"
)

// Version is the release that Debian 12 ships.
const Version = "20.10"

// Run starts dockerd as nobody, in namespaces of its own, with a file on its standard input. Once it has read that, it stops for want of root.
func Run(config string, args ...string) (output string, isAccepted bool, err error) {
	folder, err := cache.Dir("dockerd", func(folder string) error {
		// Installing the package would start the service.
		return cache.Run(folder, "sh", "-c", "apt-get download docker.io && dpkg-deb --extract docker.io_"+Version+".*.deb tree && mv tree/usr/sbin/dockerd . && rm -r tree *.deb")
	})
	if err != nil {
		return "", false, err
	}
	// The cache may be closed to that user, so it gets the program as an open file.
	program, err := os.Open(filepath.Join(folder, "dockerd"))
	if err != nil {
		return "", false, err
	}
	defer program.Close()
	const script = `mount -t tmpfs tmpfs /run && cat >/run/daemon.json && chmod 644 /run/daemon.json &&
		exec setpriv --reuid 65534 --regid 65534 --clear-groups /dev/fd/3 --config-file /run/daemon.json "$@"`
	cmd := exec.Command("unshare", append([]string{"--mount", "--net", "--pid", "--fork", "--mount-proc", "sh", "-c", script, "sh"}, args...)...)
	cmd.Stdin, cmd.ExtraFiles, cmd.Env = strings.NewReader(config), []*os.File{program}, []string{"PATH=/usr/bin:/bin"}
	printed, _ := cmd.CombinedOutput() // It always fails.
	return string(printed), strings.Contains(string(printed), "needs to be started with root"), nil
}
