package harness

import (
	"context"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/kgen-project/kgen/core/internal/catalog"
)

const (
	nobody   = 65534
	hostname = "node1"
	// deadline is far above a run's fraction of a second, for the sake of loaded machines.
	deadline = 3 * time.Minute
	// enterFailed is the exit status of a process that could not enter its jail.
	enterFailed = 125

	swapsFile = "/harness/swaps"
	// mockBin holds mock programs, ahead of the real binaries on PATH.
	mockBin = "/harness/bin"
)

// A Host is the machine that a binary is shown.
type Host struct {
	// Swap shows a swap file in use.
	Swap bool
	// CgroupV1 shows cgroup v1. Releases that cannot run on v2 get it anyway.
	CgroupV1 bool
	// Files are further files, by absolute path. Those that start with "#!" are executable.
	Files map[string]string
}

// A jail is usable only on the goroutine that inJail gives it to, whose thread is in its namespaces.
type jail struct {
	root    string
	release catalog.Release
	host    Host
	sealed  bool
	// programs holds its bin folder, if that is not the release's own.
	programs string
	// morePath ends the PATH of its programs.
	morePath string
	// runtime is the name and version that the mock runtime reports, if not its own.
	runtime string
	// err is the first failure in furnishing the jail. start returns it.
	err     error
	cleanup []func()
}

func (j *jail) check(err error) {
	if j.err == nil {
		j.err = err
	}
}

func (j *jail) path(name string) string { return filepath.Join(j.root, filepath.Clean("/"+name)) }

func (j *jail) mkdir(name string) { j.check(os.MkdirAll(j.path(name), 0o755)) }

func (j *jail) write(name, content string) {
	mode := fs.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	j.mkdir(filepath.Dir(name))
	j.check(os.WriteFile(j.path(name), []byte(content), mode))
}

func (j *jail) exists(name string) bool {
	_, err := os.Lstat(j.path(name))
	return err == nil
}

// furnish writes the least that the binaries expect of a machine.
func (j *jail) furnish() {
	for dir := range strings.FieldsSeq("usr proc sys tmp k8s run/systemd/system var/lib/kubelet var/log") {
		j.mkdir(dir)
	}
	for link, target := range map[string]string{"bin": "usr/bin", "lib": "usr/lib", "lib64": "usr/lib64", "var/run": "../run"} {
		j.check(os.Symlink(target, j.path(link)))
	}
	for file := range strings.FieldsSeq("dev/null dev/urandom dev/kmsg etc/resolv.conf run/systemd/resolve/resolv.conf") {
		j.write(file, "")
	}
	j.write("/etc/hosts", "127.0.0.1 localhost "+hostname+"\n")
	j.write("/etc/machine-id", strings.Repeat("0", 32))
	j.write("/etc/passwd", "root:x:0:0::/:/bin/sh\nnobody:x:65534:65534::/:/bin/sh\n")
	j.write("/etc/group", "root:x:0:\n")
	swaps := "Filename Type Size Used Priority\n"
	if j.host.Swap {
		swaps += "/swapfile file 1048572 0 -2\n"
	}
	j.write(swapsFile, swaps)
	for name, content := range j.host.Files {
		j.write(name, content)
	}
}

// listenUnix makes a socket in the jail.
func (j *jail) listenUnix(name string) (net.Listener, error) {
	j.mkdir(filepath.Dir(name))
	return net.Listen("unix", j.path(name))
}

// start runs one of the release's binaries, or a program by its path. It ends with the jail at the latest.
func (j *jail) start(ctx context.Context, program string, args ...string) (*process, error) {
	if !j.sealed {
		j.seal()
		j.sealed = true
	}
	if j.err != nil {
		return nil, fmt.Errorf("building the jail: %w", j.err)
	}
	if !filepath.IsAbs(program) {
		program = "/k8s/bin/" + program
	}
	ctx, cancel := context.WithTimeout(ctx, deadline)
	p := &process{cmd: j.command(ctx, program, args), done: make(chan struct{}), wrote: make(chan struct{}, 1)}
	// One thread and no garbage collection save a third of a short run's CPU time.
	p.cmd.Env = []string{"PATH=" + mockBin + ":/k8s/bin" + j.morePath, "HOME=/tmp", "GOMAXPROCS=1", "GOGC=2000"}
	p.cmd.Stdout, p.cmd.Stderr = p, p
	if err := p.cmd.Start(); err != nil {
		cancel()
		return nil, err
	}
	go func() {
		_ = p.cmd.Wait() // status reads the outcome.
		close(p.done)
	}()
	j.cleanup = append(j.cleanup, func() { cancel(); <-p.done })
	return p, nil
}

// run runs a binary to its end, and returns its output and whether it succeeded.
func (j *jail) run(ctx context.Context, program string, args ...string) (output string, ok bool, err error) {
	p, err := j.start(ctx, program, args...)
	if err != nil {
		return "", false, err
	}
	code, err := p.status()
	return p.log(), code == 0, err
}

// Output runs a release's "kubelet" or "kubeadm" in a bare jail with exactly these arguments.
// It returns what the program printed, and whether it succeeded.
func Output(ctx context.Context, r catalog.Release, program string, args ...string) (output string, ok bool, err error) {
	type answer struct {
		Output string
		OK     bool
	}
	result, err := remembered(r, append([]string{program}, args...), func() (*answer, error) {
		var a answer
		return &a, inJail(r, Host{}, func(j *jail) (err error) {
			a.Output, a.OK, err = j.run(ctx, program, args...)
			return err
		})
	})
	if err != nil {
		return "", false, err
	}
	return result.Output, result.OK, nil
}

// Shell runs a script in a jail, as nobody, and returns what it printed and whether it succeeded.
// Each of the mocks is a program's name and a line of shell that stands in for it.
func Shell(ctx context.Context, r catalog.Release, host Host, mocks map[string]string, script string) (output string, ok bool, err error) {
	err = inJail(r, host, func(j *jail) (err error) {
		j.morePath = ":/usr/bin"
		for name, body := range mocks {
			j.write(mockBin+"/"+name, "#!/bin/sh\n"+body+"\n")
		}
		output, ok, err = j.run(ctx, "/bin/sh", "-c", script)
		return err
	})
	return output, ok, err
}
