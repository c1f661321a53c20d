//go:build conformance && linux

// Package live holds kgen's reading of running nodes to real kubelets, a real API server and the real kubectl.
package live

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/boot/cluster"
	"github.com/kgen-project/kgen/core/internal/tools/boot/sandbox"
	"github.com/kgen-project/kgen/core/internal/tools/cache"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
	"github.com/kgen-project/kgen/core/internal/tools/need"
)

const (
	header     = fixture.KubeletHeader
	apiAddress = "192.0.2.1"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A testCluster is a control plane in a sandbox, which reaches nothing else, with kgen and kubectl beside it.
type testCluster struct {
	*cluster.Cluster
	t       *testing.T
	ctx     context.Context
	box     *sandbox.Sandbox
	release catalog.Release
	// path is the PATH of the user's commands.
	path  string
	nodes int
}

func startCluster(t *testing.T, release catalog.Release) *testCluster {
	ip := need.Program(t, "ip", "apt-get install iproute2")
	need.Program(t, "micromamba", "see https://mamba.readthedocs.io")
	programs, err := cluster.Programs(release)
	must(t, err)
	bin := t.TempDir()
	must(t, cache.Run("", "go", "build", "-o", filepath.Join(bin, "kgen"), "github.com/kgen-project/kgen/cmd/kgen"))
	must(t, os.Symlink("kgen", filepath.Join(bin, "kubectl-kgen")))

	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	t.Cleanup(cancel)
	c := &testCluster{t: t, ctx: ctx, release: release, path: bin + ":" + programs}
	c.box, err = sandbox.New(t.TempDir())
	must(t, err)
	t.Cleanup(c.box.Close)
	for _, command := range []string{"link set lo up", "address add " + apiAddress + "/24 dev lo", "route add default via " + apiAddress} {
		_, err = c.box.Run(ctx, "", append([]string{ip}, strings.Fields(command)...)...)
		must(t, err)
	}
	c.Cluster, err = cluster.New(c.box, release, t.TempDir())
	must(t, err)
	t.Cleanup(c.Stop)
	must(t, c.Start(ctx, fmt.Sprintf(`apiVersion: %[1]s
kind: InitConfiguration
localAPIEndpoint: {advertiseAddress: %[2]s}
nodeRegistration: {criSocket: %[3]q}
---
apiVersion: %[1]s
kind: ClusterConfiguration
kubernetesVersion: %[4]s
encryptionAlgorithm: ECDSA-P256
`, release.KubeadmAPI().APIVersion(), apiAddress, catalog.ContainerdEndpoint, release.Binary())))
	return c
}

func (c *testCluster) read(name string) string {
	content, err := os.ReadFile(c.box.Path(name))
	must(c.t, err)
	return string(content)
}

// write makes a file in the sandbox, and returns its name.
func (c *testCluster) write(name, content string) string {
	must(c.t, os.WriteFile(c.box.Path(name), []byte(content), 0o600))
	return name
}

func (c *testCluster) admin(command string) {
	_, err := c.Kubectl(c.ctx, "", strings.Fields(command)...)
	must(c.t, err)
}

// kubeconfigOf returns the text of a kubeconfig for a new user.
func (c *testCluster) kubeconfigOf(user string, more ...string) string {
	text, err := c.Kubeadm(c.ctx, append([]string{"kubeconfig", "user", "--config=/etc/kubeadm-config.yaml", "--client-name=" + user}, more...)...)
	must(c.t, err)
	return text
}

// grant gives a user a new role, and waits until the user can do something that the role allows.
func (c *testCluster) grant(user, role, rule, allowed string) {
	c.admin("create clusterrole " + role + " " + rule)
	c.admin("create clusterrolebinding " + role + " --clusterrole=" + role + " --user=" + user)
	c.await("auth can-i --as="+user+" "+allowed, true)
}

// await repeats an administrator's command until it succeeds, or until it fails.
func (c *testCluster) await(command string, succeeds bool) {
	for {
		if _, err := c.Kubectl(c.ctx, "", strings.Fields(command)...); (err == nil) == succeeds {
			return
		}
		must(c.t, c.ctx.Err())
		time.Sleep(100 * time.Millisecond)
	}
}

// join starts a real kubelet, and waits for its Node.
func (c *testCluster) join(name, runtime, config string) (stop func()) {
	network, err := c.box.Network()
	must(c.t, err)
	defer network.Close()
	c.nodes++
	const ca = "/etc/kubernetes/pki/ca.crt"
	address := fmt.Sprint("192.0.2.", 10+c.nodes)
	if !strings.Contains(config, "clientCAFile") {
		config += "authentication: {x509: {clientCAFile: " + ca + "}}\n"
	}
	stop, err = harness.Member{
		Kubelet: harness.Kubelet{
			Release: c.release, Host: harness.Host{Files: map[string]string{ca: c.read(ca)}},
			Config: header + "address: " + address + "\nhealthzPort: 0\n" + config,
			Args:   []string{"--hostname-override=" + name, "--node-ip=" + address},
		},
		Network: network, Runtime: runtime, Kubeconfig: c.kubeconfigOf("system:node:"+name, "--org=system:nodes"),
	}.Start(c.ctx)
	must(c.t, err)
	c.t.Cleanup(stop)
	c.admin("wait --for=create --timeout=2m node/" + name)
	return stop
}

// An answer is what a command printed, and its exit status.
type answer struct {
	stdout, stderr string
	status         int
}

// run runs a user's command in the sandbox, with the administrator's kubeconfig unless it names another.
func (c *testCluster) run(t *testing.T, command string) answer {
	t.Helper()
	const stderr = "/run/stderr"
	stdout, err := c.box.Run(c.ctx, "", "/bin/sh", "-c", fmt.Sprintf("export PATH=%q KUBECONFIG=%s; %s 2>%s", c.path, cluster.AdminConfig, command, stderr))
	got := answer{stdout: stdout, stderr: c.read(stderr)}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got.status = exit.ExitCode()
	} else {
		must(t, err)
	}
	t.Logf("$ %s\n%.3000s%s[exit status %d]", command, got.stdout, got.stderr, got.status)
	return got
}
