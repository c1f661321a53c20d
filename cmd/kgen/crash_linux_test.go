package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
)

// strace counts each thread's calls apart, so the command stays on one.
func init() { runtime.LockOSThread() }

// needProgram is core's need.Program, which this package may not import.
func needProgram(t *testing.T, name, debianPackage string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil && os.Getenv("CI") == "true" {
		t.Fatalf("needs %s: install %s", name, debianPackage)
	} else if err != nil {
		t.Skipf("skipped: needs %s: install %s", name, debianPackage)
	}
}

// A sandbox is a folder in which the real command runs.
type sandbox struct {
	*testing.T
	dir string
}

func (s sandbox) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// newSandbox is in memory, where a thousand runs need not wait for the disk.
func newSandbox(t *testing.T) sandbox {
	dir, err := os.MkdirTemp("/dev/shm", "kgen-test-")
	s := sandbox{t, dir}
	s.must(err)
	t.Cleanup(func() { s.must(os.RemoveAll(dir)) })
	return s
}

func sandboxOf(t *testing.T, name string) sandbox {
	s := newSandbox(t)
	archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
	s.must(err)
	s.must(txtar.Write(archive, s.dir))
	return s
}

func (s sandbox) copy() sandbox {
	other := newSandbox(s.T)
	s.must(os.CopyFS(other.dir, os.DirFS(s.dir)))
	return other
}

// run returns a command's output. Its status is -1 if it was killed.
func (s sandbox) run(command string) (output string, status int) {
	return s.runWords(strings.Fields(command))
}

func (s sandbox) runWords(words []string) (output string, status int) {
	process := exec.Command(words[0], words[1:]...)
	process.Dir = s.dir
	data, err := process.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited && err != nil {
		s.Error(err)
	}
	return string(data), process.ProcessState.ExitCode()
}

func (s sandbox) succeed(command string) string {
	s.Helper()
	output, status := s.run(command)
	if status != 0 && status != exitFindings {
		s.Fatalf("%s: status %d\n%s", command, status, output)
	}
	return output
}

var writeID = regexp.MustCompile(`\b[A-Z2-7]{8}\b`)

// files returns every entry, without the random name of a write.
func (s sandbox) files() map[string]string {
	found := map[string]string{}
	s.must(fs.WalkDir(os.DirFS(s.dir), ".", func(name string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(filepath.Join(s.dir, name))
		found[writeID.ReplaceAllString(name, "ID")] = writeID.ReplaceAllString(string(data), "ID")
		return err
	}))
	return found
}

func (s sandbox) expect(when string, want map[string]string) {
	s.Helper()
	if diff := cmp.Diff(want, s.files()); diff != "" {
		s.Fatalf("%s:\n%s", when, diff)
	}
}

// A call is the nth system call of its name.
type call struct {
	name string
	nth  int
}

// onlyLooks matches calls before which a kill leaves what a kill before the next call leaves. They are most of them.
var onlyLooks = regexp.MustCompile(`^(\w*stat\w*|read\w*|getdents64|fcntl|epoll_ctl|close|l(list|get)xattr|fsync)\(|O_RDONLY`)

// calls lists a command's calls on files, from the one that makes or opens a journal to the last that names one.
// It leaves out those that only look, unless KGEN_EVERY_CALL is set.
func (s sandbox) calls(command string) []call {
	log := filepath.Join(s.TempDir(), "log")
	s.copy().succeed("strace -o " + log + " -e trace=%file,%desc -e signal=none " + command)
	data, err := os.ReadFile(log)
	s.must(err)
	var calls []call
	counts, last, begun := map[string]int{}, 0, false
	for line := range strings.Lines(string(data)) {
		name, _, _ := strings.Cut(line, "(")
		counts[name]++
		namesJournal := strings.Contains(line, ".kgen-journal") && !strings.Contains(name, "stat")
		begun = begun || namesJournal
		wanted := os.Getenv("KGEN_EVERY_CALL") != "" || !onlyLooks.MatchString(line)
		// The runtime maps memory and polls when it likes.
		if begun && wanted && name != "mmap" && !strings.HasPrefix(name, "epoll_p") && !strings.HasPrefix(line, "+++") {
			calls = append(calls, call{name, counts[name]})
		}
		if namesJournal {
			last = len(calls)
		}
	}
	if last == 0 {
		s.Fatalf("%s uses no journal:\n%s", command, data)
	}
	return calls[:min(last+1, len(calls))]
}

// killedStates kills a command at each call of its write, and returns each different state that this leaves.
func (s sandbox) killedStates(command string) []sandbox {
	var states []sandbox
	start, previous := s.files(), map[string]string(nil)
	killed := s.copy()
	calls := s.calls(command)
	for _, at := range calls {
		strace := fmt.Sprintf("strace -o /dev/null -e trace=%s -e inject=%[1]s:signal=KILL:when=%d ", at.name, at.nth)
		output, status := killed.run(strace + command)
		if status != -1 && status != 128+int(syscall.SIGKILL) {
			s.Fatalf("%s was not killed at %v: status %d\n%s", command, at, status, output)
		}
		files := killed.files()
		if !cmp.Equal(files, previous) {
			states, previous = append(states, killed), files
		} else if cmp.Equal(files, start) {
			continue
		} else {
			s.must(os.RemoveAll(killed.dir))
		}
		killed = s.copy()
	}
	s.Logf("%s: %d calls, %d states", command, len(calls), len(states))
	return states
}

func (s sandbox) hasJournal(phase string) bool {
	for name := range s.files() {
		if strings.Contains(name, ".kgen-journal."+phase) {
			return true
		}
	}
	return false
}

// A journey is a write to a node, with the node as it was before and as it is after.
type journey struct {
	start                       sandbox
	write, undo, check, explain string
	before, after               map[string]string
}

func newJourney(t *testing.T, node string) journey {
	j := journey{
		start: sandboxOf(t, "flags-in-two-files"), write: "kgen migrate --from 1.30 --kubernetes 1.31 --write " + node,
		undo: "kgen undo " + node, check: "kgen check --kubernetes 1.30 " + node, explain: "kgen explain --kubernetes 1.30 " + node,
	}
	finished := j.start.copy()
	finished.succeed(j.write)
	j.before, j.after = j.start.files(), finished.files()
	return j
}

var fiftyPods = regexp.MustCompile(`(?m)^maxPods +50 `)

// recovers holds a killed run to the promise: the node works as it lies, and both ways out lead to the right files.
func (j journey) recovers(killed sandbox) {
	killed.Helper()
	output, _ := killed.run(j.explain)
	if !fiftyPods.MatchString(output) || strings.Contains(output, "[interrupted-write]") != killed.hasJournal("") {
		killed.Fatalf("explain on %v:\n%s", killed.files(), output)
	}
	for name := range killed.files() {
		if strings.Contains(name, "crio.conf.d/") && !strings.HasSuffix(name, "/10-kgen.conf") {
			killed.Fatalf("CRI-O would read %s", name)
		}
	}
	again := killed.copy()
	again.succeed(j.write)
	again.expect("after the next write", j.after)
	undone := killed.copy()
	if output, status := undone.run(j.undo); status != 0 && !strings.Contains(output, "nothing to undo") {
		killed.Fatalf("undo: status %d\n%s", status, output)
	}
	undone.expect("after undo", j.before)
}

const (
	wholeNode  = "--root root"
	looseFiles = "root/etc/default/kubelet root/etc/crio/crio.conf.d/10-kgen.conf root/var/lib/kubelet/config.yaml"
)

func TestAWriteKilledAtEveryCallIsRecovered(t *testing.T) {
	needProgram(t, "strace", "strace")
	for name, node := range map[string]string{"root": wholeNode, "loose": looseFiles} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j := newJourney(t, node)
			states := j.start.killedStates(j.write)
			if len(states) < 20 {
				t.Fatalf("only %d states", len(states))
			}
			for _, killed := range states {
				j.recovers(killed)
			}

			// The most to roll back is where the last file has just been replaced.
			states = slices.DeleteFunc(states, func(s sandbox) bool { return !s.hasJournal("replacing") })
			deepest := states[len(states)-1]
			for _, command := range []string{j.check, strings.Replace(j.write, "--write", "", 1)} {
				if output, status := deepest.run(command); status != exitFindings || !strings.Contains(output, "[interrupted-write]") ||
					strings.Contains(output, ".tmp") {
					t.Errorf("%s: status %d\n%s", command, status, output)
				}
			}
			if node == wholeNode {
				for _, killed := range deepest.killedStates(j.undo) {
					j.recovers(killed)
				}
			}
		})
	}
}

func TestAnUndoKilledAtEveryCallIsRecovered(t *testing.T) {
	needProgram(t, "strace", "strace")
	t.Parallel()
	j := newJourney(t, wholeNode)
	j.start.succeed(j.write)
	for _, killed := range j.start.killedStates(j.undo) {
		j.recovers(killed)
	}
}

func TestRunsAtOnceLoseNothing(t *testing.T) {
	t.Parallel()
	settings := []string{"podsPerCore=7", "containerLogMaxFiles=9", "registryBurst=33", "eventBurst=44", "maxOpenFiles=5555"}
	for _, node := range []string{wholeNode, looseFiles} {
		s := sandboxOf(t, "flags-in-two-files")
		before := s.files()
		var runs sync.WaitGroup
		for _, setting := range settings {
			runs.Go(func() {
				if output, status := s.run("kgen migrate --from 1.30 --kubernetes 1.30 --write --set " + setting + " " + node); status != 0 {
					t.Errorf("%s: status %d\n%s", setting, status, output)
				}
			})
		}
		runs.Wait()
		config := s.files()["root/var/lib/kubelet/config.yaml"]
		for _, setting := range append(settings, "maxPods=50") {
			if !strings.Contains(config, strings.Replace(setting, "=", ": ", 1)) {
				t.Errorf("%s was lost:\n%s", setting, config)
			}
		}
		for range settings {
			s.succeed("kgen undo " + node)
		}
		s.expect("after an undo for each", before)
	}
}

func TestNothingIsStagedOrKeptInAFolderThatIsReadWhole(t *testing.T) {
	needProgram(t, "strace", "strace")
	for root, folder := range map[string]string{"imported": "opt/parts/", "linked": "data/crio/"} {
		s := sandboxOf(t, "drop-in-folders")
		s.must(os.MkdirAll(filepath.Join(s.dir, "linked/etc/crio"), 0o755))
		s.must(os.Symlink("/data/crio", filepath.Join(s.dir, "linked/etc/crio/crio.conf.d")))
		output := s.succeed("strace -o log -e trace=%file kgen migrate --from 1.30 --kubernetes 1.30 --write --root " + root)
		log := s.files()["log"]
		if !regexp.MustCompile(`renameat.*`+folder).MatchString(log) || regexp.MustCompile(folder+`[^"]*\.kgen-`).MatchString(log) {
			t.Errorf("%s:\n%s\n%s", root, output, log)
		}
	}
}
