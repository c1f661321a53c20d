package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/kgen-project/kgen/core/internal/catalog"
)

const (
	// enterName is the name under which this program runs itself, to finish the jail from inside.
	enterName = "kgen-harness-enter"
	cgroupDir = "/sys/fs/cgroup"
)

// Only a process inside a PID namespace can mount its /proc, and Go runs no code between fork and exec.
// This is an init so that it runs before any test's main.
func init() {
	if len(os.Args) > 2 && os.Args[0] == enterName {
		fmt.Fprintln(os.Stderr, "entering the jail:", enter(os.Args[1], os.Args[2:]))
		os.Exit(enterFailed)
	}
}

// enter replaces this process with the jailed program. It returns only on failure.
func enter(root string, argv []string) error {
	runtime.LockOSThread()
	for _, step := range []func() error{
		func() error { return unix.Mount("proc", root+"/proc", "proc", unix.MS_RDONLY, "") },
		func() error { return bindReadOnly(root+swapsFile, root+"/proc/swaps") },
		func() error { return unix.Chroot(root) },
		func() error { return unix.Chdir("/") },
		func() error { return syscall.Setgroups(nil) },
		func() error { return syscall.Setgid(nobody) },
		func() error { return syscall.Setuid(nobody) },
		func() error { return unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) },
		func() error { return unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return unix.Exec(argv[0], argv, os.Environ())
}

func (j *jail) command(ctx context.Context, program string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/proc/self/exe")
	cmd.Args = append([]string{enterName, j.root, program}, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWPID | unix.CLONE_NEWNS}
	return cmd
}

// inJail calls use on a thread in new namespaces. The thread is never unlocked, so it ends with the
// call and takes the namespaces and their mounts along.
func inJail(r catalog.Release, host Host, use func(*jail) error) error {
	if !Installed(r) {
		return fmt.Errorf("the binaries of %s are not installed: see go run ./core/internal/tools/install", r)
	}
	result := make(chan error)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() != os.Getpid() {
			result <- useNewJail(r, host, use)
			return
		}
		// The main thread cannot end. Holding it makes the next goroutine take another.
		err := inJail(r, host, use)
		runtime.UnlockOSThread()
		result <- err
	}()
	return <-result
}

func useNewJail(r catalog.Release, host Host, use func(*jail) error) error {
	if err := unix.Unshare(unix.CLONE_NEWNS | unix.CLONE_NEWNET | unix.CLONE_NEWIPC | unix.CLONE_NEWUTS); err != nil {
		return fmt.Errorf("making namespaces, which takes root: %w", err)
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("hiding the jail's mounts from the machine: %w", err)
	}
	root, err := os.MkdirTemp("", "kgen-jail-")
	if err != nil {
		return err
	}
	defer os.Remove(root)
	if err := unix.Mount("tmpfs", root, "tmpfs", 0, ""); err != nil {
		return fmt.Errorf("mounting the jail's root: %w", err)
	}
	j := &jail{root: root, release: r, host: host}
	// The kubelet wants its folder on a shared mount.
	j.check(unix.Mount("", root, "", unix.MS_SHARED, ""))
	j.check(unix.Sethostname([]byte(hostname)))
	j.check(loopbackUp())
	j.furnish()
	err = use(j)
	for _, cleanup := range slices.Backward(j.cleanup) {
		cleanup()
	}
	return errors.Join(err, unix.Unmount(root, unix.MNT_DETACH))
}

func bindReadOnly(source, target string) error {
	if err := unix.Mount(source, target, "", unix.MS_BIND, ""); err != nil {
		return fmt.Errorf("binding %s: %w", source, err)
	}
	return unix.Mount("", target, "", unix.MS_BIND|unix.MS_REMOUNT|unix.MS_RDONLY, "")
}

// seal gives the jail's files to nobody, and then shows it the machine's, read-only.
func (j *jail) seal() {
	j.check(filepath.WalkDir(j.root, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Lchown(path, nobody, nobody))
	}))
	for _, path := range []string{"/usr", "/sys", "/dev/null", "/dev/urandom"} {
		j.check(bindReadOnly(path, j.path(path)))
	}
	j.check(bindReadOnly(cmp.Or(j.programs, Dir(j.release)), j.path("/k8s")))
	if j.host.CgroupV1 || !j.release.RunsOnCgroupV2() {
		j.check(unix.Mount("tmpfs", j.path(cgroupDir), "tmpfs", 0, ""))
		for _, path := range j.cgroupMounts("cgroup") {
			j.mkdir(path)
			j.check(bindReadOnly(path, j.path(path)))
		}
	} else if paths := j.cgroupMounts("cgroup2"); len(paths) > 0 {
		j.check(bindReadOnly(paths[0], j.path(cgroupDir)))
	}
}

// cgroupMounts returns the machine's hierarchies of one type. Mounting new ones would change the machine.
func (j *jail) cgroupMounts(kind string) []string {
	mounts, err := os.ReadFile("/proc/self/mounts")
	j.check(err)
	var paths []string
	for line := range strings.Lines(string(mounts)) {
		if columns := strings.Fields(line); len(columns) > 2 && columns[2] == kind && strings.HasPrefix(columns[1], cgroupDir) {
			paths = append(paths, columns[1])
		}
	}
	if len(paths) == 0 {
		j.check(fmt.Errorf("this machine has no %s mount to show: boot it with the hybrid cgroup layout", kind))
	}
	return paths
}
