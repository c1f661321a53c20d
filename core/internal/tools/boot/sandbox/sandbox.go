//go:build boot || (conformance && linux)

// Package sandbox runs programs in network, mount and UTS namespaces of their own. They share a
// loopback and reach nothing else, and their /etc, /run and /var/lib are folders of the test's.
package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

// Hostname is the sandbox's host name.
const Hostname = "control-plane"

// A Sandbox is one thread in new namespaces. Whatever it starts ends with it.
type Sandbox struct {
	dir  string
	jobs chan func()
}

// New makes a sandbox that keeps its files in dir. It takes root.
func New(dir string) (*Sandbox, error) {
	s := &Sandbox{dir: dir, jobs: make(chan func())}
	go func() {
		// The thread is never unlocked, so no other goroutine ever runs in its namespaces.
		runtime.LockOSThread()
		for job := range s.jobs {
			job()
		}
	}()
	if err := s.do(s.enter); err != nil {
		s.Close()
		return nil, fmt.Errorf("making the sandbox: %w", err)
	}
	return s, nil
}

func (s *Sandbox) enter() error {
	if err := syscall.Unshare(syscall.CLONE_NEWNET | syscall.CLONE_NEWNS | syscall.CLONE_NEWUTS); err != nil {
		return err
	}
	if err := syscall.Mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE, ""); err != nil {
		return err
	}
	for _, dir := range []string{"/etc", "/run", "/var/lib"} {
		if err := os.MkdirAll(s.Path(dir), 0o755); err != nil {
			return err
		}
		if err := syscall.Mount(s.Path(dir), dir, "", syscall.MS_BIND, ""); err != nil {
			return err
		}
	}
	return syscall.Sethostname([]byte(Hostname))
}

func (s *Sandbox) do(job func() error) error {
	result := make(chan error)
	s.jobs <- func() { result <- job() }
	return <-result
}

// Path returns where a file under the sandbox's /etc, /run or /var/lib is seen from outside.
func (s *Sandbox) Path(name string) string { return filepath.Join(s.dir, name) }

// Close ends the sandbox.
func (s *Sandbox) Close() { close(s.jobs) }

// Dial connects to a TCP port in the sandbox.
func (s *Sandbox) Dial(ctx context.Context, address string) (conn net.Conn, err error) {
	err = s.do(func() error {
		conn, err = new(net.Dialer).DialContext(ctx, "tcp", address)
		return err
	})
	return conn, err
}

// Network opens the sandbox's network namespace, for another thread to join.
func (s *Sandbox) Network() (namespace *os.File, err error) {
	err = s.do(func() error {
		namespace, err = os.Open("/proc/thread-self/ns/net")
		return err
	})
	return namespace, err
}

// Listen opens a TCP port in the sandbox.
func (s *Sandbox) Listen(address string) (listener net.Listener, err error) {
	err = s.do(func() error {
		listener, err = net.Listen("tcp", address)
		return err
	})
	return listener, err
}

func (s *Sandbox) start(cmd *exec.Cmd) error {
	cmd.Env = []string{"HOME=/run"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return s.do(cmd.Start)
}

// Run runs a program to its end and returns its standard output.
func (s *Sandbox) Run(ctx context.Context, input string, command ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	err := s.start(cmd)
	if err == nil {
		err = cmd.Wait()
	}
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, &stderr)
	}
	return stdout.String(), err
}

// A Daemon is a program that runs until it is stopped.
type Daemon struct {
	process *os.Process
	exited  chan struct{}
}

// Start starts a program, and appends what it prints to a log file.
func (s *Sandbox) Start(log string, command ...string) (*Daemon, error) {
	out, err := os.OpenFile(log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	defer out.Close()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = out, out
	if err := s.start(cmd); err != nil {
		return nil, err
	}
	d := &Daemon{process: cmd.Process, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // The log says why it ended.
		close(d.exited)
	}()
	return d, nil
}

// Exited reports whether the program has ended.
func (d *Daemon) Exited() bool {
	select {
	case <-d.exited:
		return true
	default:
		return false
	}
}

// Stop kills the program and waits for its end.
func (d *Daemon) Stop() {
	_ = d.process.Kill() // It fails only if the program has ended already.
	<-d.exited
}
