//go:build conformance && linux

package packages_test

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/kgen-project/kgen/core/internal/tools/cache"
	"github.com/kgen-project/kgen/core/internal/tools/need"
)

//go:embed testdata/unpack.sh
var unpackScript string

const authorities = "/etc/ssl/certs/ca-certificates.crt"

// The main thread cannot end, so no test may move it into a node's namespaces.
func init() { runtime.LockOSThread() }

// A system is a package manager, as a Debian suite builds it.
type system struct{ name, suite, packages string }

func (s system) isApt() bool { return strings.HasPrefix(s.name, "apt") }

// root returns the system's files, which are downloaded on first use.
func (s system) root(t *testing.T) string {
	t.Helper()
	need.Program(t, "apt-get", "run this on Debian")
	recipe := sha256.Sum256([]byte(unpackScript + s.packages))
	dir, err := cache.Dir(fmt.Sprintf("packages/%s-%x", s.suite, recipe[:4]), func(dir string) error {
		return cache.Run(dir, append([]string{"sh", "-c", unpackScript, "unpack.sh", s.suite}, strings.Fields(s.packages)...)...)
	})
	must(t, err)
	return filepath.Join(dir, "root")
}

// A node is a throw-away copy of a system. Its network is a loopback with the site on it.
type node struct {
	system
	*site
	t   *testing.T
	dir string
}

// newNode moves the test's thread into new namespaces. It is never unlocked, so they end with the test.
func newNode(t *testing.T, s system) *node {
	t.Helper()
	lower, files, scratch := s.root(t), siteFiles(t), t.TempDir()
	runtime.LockOSThread()
	must(t, unix.Unshare(unix.CLONE_NEWNS|unix.CLONE_NEWNET))
	must(t, unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""))
	must(t, unix.Mount("tmpfs", scratch, "tmpfs", 0, ""))
	t.Cleanup(func() { must(t, unix.Unmount(scratch, unix.MNT_DETACH)) })
	must(t, cache.Run(scratch, "sh", "-ec", `ip link set lo up
		mkdir -m 755 upper work root
		mount -t overlay overlay -o "lowerdir=$0,upperdir=upper,workdir=work" root
		for device in null urandom; do touch root/dev/$device; mount --bind /dev/$device root/dev/$device; done`, lower))

	n := &node{system: s, site: serve(t, files), t: t, dir: filepath.Join(scratch, "root")}
	n.write("/etc/hosts", "127.0.0.1 localhost "+strings.Join(hosts, " ")+"\n")
	n.write(authorities, n.certificate)
	n.run("curl -fsS -o /etc/distribution.asc https://distribution.test/distribution.asc")
	if s.isApt() {
		n.write("/etc/apt/apt.conf.d/test", `Acquire::https::CAInfo "`+authorities+`"; Dpkg::Use-Pty "false";`+"\n")
		n.write("/etc/apt/sources.list", "deb [signed-by=/etc/distribution.asc] https://distribution.test/conntrack/deb/ /\n")
		n.write("/etc/apt/sources.list.d/distribution.sources",
			"Types: deb\nURIs: https://distribution.test/iptables/deb/\nSuites: /\nSigned-By: /etc/distribution.asc\n")
		return n
	}
	// Signature checks are off by default, so that the script must ask for them. Plugins are off, since distributions differ in them.
	n.write("/etc/dnf/dnf.conf", "[main]\ngpgcheck=0\nplugins=0\nskip_if_unavailable=0\n")
	n.write("/etc/dnf/vars/releasever", "1\n")
	for _, name := range []string{"conntrack", "iptables"} {
		n.write("/etc/yum.repos.d/"+name+".repo", "["+name+"]\nname="+name+"\ngpgcheck=1\nbaseurl=https://distribution.test/"+name+"/rpm/\n")
	}
	n.run("rpm --import /etc/distribution.asc")
	return n
}

func (n *node) write(path, content string) {
	n.t.Helper()
	must(n.t, os.MkdirAll(filepath.Dir(n.dir+path), 0o755))
	must(n.t, os.WriteFile(n.dir+path, []byte(content), 0o644))
}

// try runs commands as the node's root. Whatever they leave running ends with them.
func (n *node) try(commands string) (string, error) {
	cmd := exec.CommandContext(n.t.Context(), "unshare", "--pid", "--kill-child", "--mount-proc", "--root", n.dir, "--wd", "/root",
		"/bin/sh", "-ec", commands)
	cmd.Env = []string{"PATH=/usr/sbin:/usr/bin", "HOME=/root", "LC_ALL=C.UTF-8"}
	out, err := cmd.CombinedOutput()
	shown, _, _ := strings.Cut(commands, "<<")
	n.t.Logf("$ %s\n%s", shown, out)
	return string(out), err
}

func (n *node) run(commands string) string {
	n.t.Helper()
	out, err := n.try(commands)
	must(n.t, err)
	return out
}

// fails runs commands that must fail, and say one of the reasons.
func (n *node) fails(commands string, reasons ...string) {
	n.t.Helper()
	out, err := n.try(commands)
	for _, reason := range reasons {
		if err != nil && strings.Contains(out, reason) {
			return
		}
	}
	n.t.Fatalf("got the error %v, want a failure with one of %q", err, reasons)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
