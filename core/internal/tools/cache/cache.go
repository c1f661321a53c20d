// Package cache keeps what the tests download or build, under ~/.cache/kgen.
package cache

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Path returns where the named entry lives, whether or not it is there.
func Path(name string) (string, error) {
	root, err := os.UserCacheDir()
	return filepath.Join(root, "kgen", name), err
}

// Dir returns the named folder. If it is missing, build fills an empty one, which takes
// the name only once it is whole: a failed or concurrent build leaves no half entry.
func Dir(name string, build func(dir string) error) (string, error) {
	defer Lock(name)()
	dir, err := Path(name)
	if err != nil || exists(dir) {
		return dir, err
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return "", err
	}
	work, err := os.MkdirTemp(filepath.Dir(dir), ".building-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	if err := os.Chmod(work, 0o755); err != nil {
		return "", err
	}
	if err := build(work); err != nil {
		return "", fmt.Errorf("building %s: %w", name, err)
	}
	if err := os.Rename(work, dir); err != nil && !exists(dir) {
		return "", err
	}
	return dir, nil
}

var locks sync.Map

// Lock keeps parallel tests from building the same thing twice. It returns the function that unlocks.
func Lock(name string) (unlock func()) {
	entry, _ := locks.LoadOrStore(name, new(sync.Mutex))
	mutex := entry.(*sync.Mutex)
	mutex.Lock()
	return mutex.Unlock
}

// Run runs one step of a build in dir. Its error carries what the command printed.
func Run(dir string, command ...string) error {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, out)
	}
	return nil
}

// Compile builds Go programs, given as package@version, into bin, from a scratch module.
func Compile(bin, tags string, packages ...string) error {
	scratch, err := os.MkdirTemp("", "kgen-module-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := Run(scratch, "go", "mod", "init", "scratch"); err != nil {
		return err
	}
	if err := Run(scratch, append([]string{"go", "get", "-tool"}, packages...)...); err != nil {
		return err
	}
	return BuildTools(scratch, bin, "-tags", tags, "-ldflags", "-s -w")
}

// BuildTools builds the tools of the module in dir into bin. These are large, so it spends memory to save time.
func BuildTools(dir, bin string, flags ...string) error {
	build := []string{"env", "CGO_ENABLED=0", "GOGC=400", "GOMEMLIMIT=2GiB", "go", "build", "-gcflags=all=-dwarf=false", "-o", bin + "/"}
	return Run(dir, slices.Concat(build, flags, []string{"tool"})...)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
