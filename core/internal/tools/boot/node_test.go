//go:build boot

package boot

import (
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/boot/cluster"
	"github.com/kgen-project/kgen/core/internal/tools/boot/sandbox"
	"github.com/kgen-project/kgen/core/internal/tools/boot/vm"
	"github.com/kgen-project/kgen/core/internal/tools/need"
)

const (
	nodeName = "node"
	// cgroupV1 is the kernel argument that makes systemd mount cgroup v1.
	cgroupV1 = "systemd.unified_cgroup_hierarchy=0"
	// patience is the deadline of any one command or wait. Most take seconds on an idle machine.
	patience = 12 * time.Minute
)

// A machine is what a guest is before anyone has set it up.
type machine struct {
	// init is "systemd" or "openrc".
	init string
	// kernel holds further kernel arguments.
	kernel string
	swap   bool
	// releases are those that can be installed. The cluster starts at the first.
	releases []catalog.Release
	// containerd is the release that gets installed in place of Debian's, if any.
	containerd string
	// long marks the machine of a test that takes about twice as long as most.
	long bool
	// cpus is one unless it is set.
	cpus int
	// ports are further ones that the sandbox can reach, and stage adds to the folder that becomes /tools.
	ports []int
	stage func(tools string) error
}

// A node is a booted machine, with the cluster that it can reach.
type node struct {
	machine
	t       *testing.T
	guest   *vm.Guest
	box     *sandbox.Sandbox
	cluster *cluster.Cluster
	// logs is kept if the test fails.
	logs    string
	started time.Time
	// variables are the values that a guide asks its reader to set.
	variables map[string]string
	// stops are the files and flags at which the guide that is being followed has stopped.
	stops []string
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// boot starts a machine, and returns once its init system is up.
func boot(t *testing.T, m machine) *node {
	t.Helper()
	need.Root(t)
	need.Program(t, "qemu-system-x86_64", "install qemu-system-x86")
	need.Program(t, "mmdebstrap", "install mmdebstrap")
	need.Program(t, "mkfs.ext4", "install e2fsprogs")
	need.Program(t, "micromamba", "install micromamba")
	tools := t.TempDir()
	awaitTurn(t, m.long, func() error { return stageTools(m, tools) })

	n := &node{machine: m, t: t, started: time.Now(), variables: map[string]string{"NODE": nodeName}}
	var err error
	n.logs, err = os.MkdirTemp("", "kgen-boot-"+filepath.Base(t.Name())+"-")
	must(t, err)
	t.Cleanup(n.keepLogsOnFailure)
	n.box, err = sandbox.New(t.TempDir())
	must(t, err)
	t.Cleanup(n.box.Close)
	must(t, vm.Connect(t.Context(), n.box))
	n.cluster, err = cluster.New(n.box, m.releases[0], n.logs)
	must(t, err)
	t.Cleanup(n.cluster.Stop)

	config := vm.Config{Dir: n.logs, Tools: tools, Kernel: m.kernel, Ports: []int{10250}, FirstBoot: "sh -e /tools/offline/first-boot\nsh -e /tools/" + m.init + "/first-boot\n"}
	config.CPUs, config.Ports = m.cpus, append(config.Ports, m.ports...)
	if m.swap {
		config.FirstBoot += "sh -e /tools/add-swap\n"
	}
	n.guest, err = vm.Start(n.deadline(), n.box, config)
	must(t, err)
	t.Cleanup(n.stop)
	n.awaitInit()
	return n
}

// then runs a subtest on the node as the ones before have left it, so one that is cut short ends the test.
func (n *node) then(name string, test func(t *testing.T)) {
	parent := n.t
	cutShort := false
	parent.Run(name, func(t *testing.T) {
		n.t, cutShort = t, true
		defer func() { n.t = parent }()
		n.note("=== %s", name)
		test(t)
		cutShort = false
	})
	if cutShort {
		parent.FailNow()
	}
}

func (n *node) deadline() context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	n.t.Cleanup(cancel)
	return ctx
}

func (n *node) awaitInit() {
	n.t.Helper()
	if n.init == "openrc" {
		n.await(`[ "$(rc-status --runlevel)" = default ] && ! pidof openrc`)
	} else {
		n.await("systemctl is-system-running --wait || systemctl is-active multi-user.target")
	}
}

// note adds to transcript.log, which tells all that was done to the guest.
func (n *node) note(format string, args ...any) {
	transcript, err := os.OpenFile(filepath.Join(n.logs, "transcript.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	must(n.t, err)
	defer transcript.Close()
	fmt.Fprintf(transcript, "--- %4.0fs %s\n", time.Since(n.started).Seconds(), fmt.Sprintf(format, args...))
}

// try runs a script in the guest. Its error holds the script and its output.
func (n *node) try(script string) (string, error) {
	n.note("$ %.3000s", script)
	output, err := n.guest.Run(n.deadline(), script)
	n.note("%v\n%s", err, output)
	if err != nil {
		err = fmt.Errorf("%w from:\n%s\nwhich printed:\n%s", err, script, output)
	}
	return strings.TrimSpace(output), err
}

// run runs a script that must succeed, and returns its output.
func (n *node) run(script string) string {
	n.t.Helper()
	output, err := n.try(script)
	must(n.t, err)
	return output
}

// await repeats a script until it succeeds.
func (n *node) await(script string) {
	n.t.Helper()
	n.eventually(func() error {
		_, err := n.try(script)
		return err
	})
}

func (n *node) eventually(condition func() error) {
	n.t.Helper()
	deadline := time.Now().Add(patience)
	for pause := time.Second; ; pause = min(pause+time.Second, 5*time.Second) {
		err := condition()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			n.t.Fatalf("still after %v: %v", patience, err)
		}
		time.Sleep(pause)
	}
}

// expect fails the test unless a script prints exactly this.
func (n *node) expect(script, want string) {
	n.t.Helper()
	if got := n.run(script); got != want {
		n.t.Errorf("%s\nprints %q, want %q", script, got, want)
	}
}

// write creates or replaces a file in the guest.
func (n *node) write(path, content string) {
	n.t.Helper()
	n.note("write %s\n%s", path, content)
	_, err := n.guest.Run(n.deadline(), fmt.Sprintf("mkdir -p '%s'; base64 -d > '%s' <<END\n%s\nEND",
		filepath.Dir(path), path, base64.StdEncoding.EncodeToString([]byte(content))))
	must(n.t, err)
}

func (n *node) reboot(script string) {
	n.t.Helper()
	n.note("$ %s", script)
	must(n.t, n.guest.Reboot(n.deadline(), script))
	n.awaitInit()
}

func (n *node) kubectl(input string, args ...string) (string, error) {
	return n.cluster.Kubectl(n.deadline(), input, args...)
}

func (n *node) stop() {
	defer n.guest.Stop()
	if !n.t.Failed() {
		return
	}
	log, _ := n.guest.Run(n.deadline(), "journalctl --no-pager || tail -n 5000 /var/log/*.log")
	objects, _ := n.kubectl("", "describe", "nodes,pods", "--all-namespaces")
	must(n.t, os.WriteFile(filepath.Join(n.logs, "guest.log"), []byte(log), 0o644))
	must(n.t, os.WriteFile(filepath.Join(n.logs, "cluster.log"), []byte(objects), 0o644))
}

func (n *node) keepLogsOnFailure() {
	n.t.Logf("the guest ran for %v", time.Since(n.started).Round(time.Second))
	if n.t.Failed() {
		n.t.Logf("the guest's logs are in %s", n.logs)
	} else {
		must(n.t, os.RemoveAll(n.logs))
	}
}
