package containerd

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A Daemon is a run of containerd with a root folder, a network and processes of its own.
type Daemon struct {
	Version string
	// Files are the node's, by absolute path, and Environment is that of containerd's service.
	Files       map[string]string
	Environment []string
	// Mocks are all that its network holds.
	Mocks []*Mock
}

// Pull starts the daemon, and asks its CRI for each image as a kubelet would.
// It returns the daemon's answer for each image that it did not pull. It takes root.
func (d Daemon) Pull(ctx context.Context, images ...string) (failures map[string]string, err error) {
	bin, err := Install(d.Version)
	if err != nil {
		return nil, err
	}
	root, err := os.MkdirTemp("", "kgen-containerd-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(root)
	if err := d.furnish(root); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	done := make(chan error)
	go func() {
		// The thread is never unlocked, so no other goroutine ever runs in its network.
		runtime.LockOSThread()
		var err error
		failures, err = d.pullInNewNetwork(ctx, bin, root, images)
		done <- err
	}()
	err = <-done
	return failures, err
}

func (d Daemon) furnish(root string) error {
	files := map[string]string{"/etc/hosts": "", "/etc/nsswitch.conf": "hosts: files\n", "/dev/null": "", "/tmp/.keep": ""}
	maps.Copy(files, d.Files)
	for _, mock := range d.Mocks {
		name, _ := mock.address()
		files["/etc/hosts"] += mockAddress(d.Mocks, mock) + " " + name + "\n"
	}
	return writeFiles(root, files)
}

const enterRoot = `cd "$1" && mkdir -p usr proc sys containerd && rm -rf lib && ln -s usr/lib usr/lib64 . &&
mount --bind -o ro /usr usr && mount --bind -o ro "$2" containerd && mount --bind /dev/null dev/null && mount -t proc proc proc &&
exec /usr/sbin/chroot . /containerd/containerd`

func (d Daemon) pullInNewNetwork(ctx context.Context, bin, root string, images []string) (map[string]string, error) {
	if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
		return nil, fmt.Errorf("making a network namespace: %w", err)
	}
	if output, err := exec.CommandContext(ctx, "ip", "link", "set", "lo", "up").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("ip link: %w: %s", err, output)
	}
	for _, mock := range d.Mocks {
		server, err := mock.serve(mockAddress(d.Mocks, mock))
		if err != nil {
			return nil, err
		}
		defer server.Close()
	}
	var log bytes.Buffer
	cmd := exec.CommandContext(ctx, "unshare", "--map-root-user", "--mount", "--pid", "--kill-child", "sh", "-c", enterRoot, "sh", root, bin)
	cmd.Env, cmd.Stdout, cmd.Stderr = append([]string{"PATH=/usr/bin"}, d.Environment...), &log, &log
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		_ = cmd.Wait() // The log says why, if it ends early.
		cancel()
	}()
	failures, err := pullAll(ctx, filepath.Join(root, "run/containerd/containerd.sock"), images)
	_ = cmd.Process.Kill()
	if <-ctx.Done(); err != nil {
		return nil, fmt.Errorf("containerd %s: %w\n%s", d.Version, err, &log)
	}
	return failures, nil
}

func pullAll(ctx context.Context, socket string, images []string) (map[string]string, error) {
	transport := &http.Transport{Protocols: new(http.Protocols), DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}
	transport.Protocols.SetUnencryptedHTTP2(true)
	defer transport.CloseIdleConnections()
	failures := map[string]string{}
	for _, image := range images {
		failure, err := pull(ctx, transport, image)
		for ; err != nil || failure == "server is not initialized yet"; failure, err = pull(ctx, transport, image) {
			if ctx.Err() != nil {
				return nil, errors.Join(err, ctx.Err())
			}
			time.Sleep(50 * time.Millisecond)
		}
		if failure != "" {
			failures[image] = failure
		}
	}
	return failures, nil
}

// pull makes one gRPC call. Its request holds only the image's name, as field 1 of field 1.
func pull(ctx context.Context, transport http.RoundTripper, image string) (failure string, err error) {
	message := []byte(image)
	for range 2 {
		message = append(binary.AppendUvarint([]byte{1<<3 | 2}, uint64(len(message))), message...)
	}
	body := bytes.NewReader(append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(message))), message...))
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://containerd/runtime.v1.ImageService/PullImage", body)
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/grpc")
	response, err := transport.RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err != nil {
		return "", err
	}
	maps.Copy(response.Header, response.Trailer)
	if status := response.Header.Get("Grpc-Status"); status != "0" && response.Header.Get("Grpc-Message") == "" {
		return "status " + status, nil
	}
	return url.PathUnescape(response.Header.Get("Grpc-Message"))
}
