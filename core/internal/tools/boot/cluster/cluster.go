//go:build boot || (conformance && linux)

// Package cluster runs a control plane in a sandbox, for a guest to join.
//
// The real kubeadm makes its certificates, command lines, ConfigMaps and bootstrap token. Only
// the pods are left out: its programs run natively, at a fraction of the cost of emulating them.
package cluster

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/boot/sandbox"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

const (
	// AdminConfig is the administrator's kubeconfig, in the sandbox as on any control plane.
	AdminConfig   = "/etc/kubernetes/admin.conf"
	kubeadmConfig = "/etc/kubeadm-config.yaml"
)

// A Cluster is etcd, an API server and a controller manager. Pods name their node themselves.
type Cluster struct {
	box     *sandbox.Sandbox
	logs    string
	release catalog.Release
	bin     string
	daemons []*sandbox.Daemon
}

// New returns a cluster that is not yet started. Kubectl works once AdminConfig leads to a server.
func New(box *sandbox.Sandbox, release catalog.Release, logs string) (*Cluster, error) {
	bin, err := Programs(release)
	return &Cluster{box: box, logs: logs, release: release, bin: bin}, err
}

// Start brings up the control plane that a kubeadm file describes.
func (c *Cluster) Start(ctx context.Context, config string) error {
	if err := c.phases(ctx, config, "certs all", "kubeconfig all", "control-plane all"); err != nil {
		return err
	}
	const pki = "/etc/kubernetes/pki/etcd/"
	if err := c.start("etcd", "--data-dir=/var/lib/etcd", "--unsafe-no-fsync",
		"--listen-client-urls=https://127.0.0.1:2379", "--advertise-client-urls=https://127.0.0.1:2379",
		"--listen-peer-urls=http://127.0.0.1:2380",
		"--cert-file="+pki+"server.crt", "--key-file="+pki+"server.key"); err != nil {
		return err
	}
	if err := c.startManifest("kube-apiserver"); err != nil {
		return err
	}
	if err := c.awaitReady(ctx); err != nil {
		return err
	}
	// The election would only add a way to fail on a busy machine.
	if err := c.startManifest("kube-controller-manager", "--leader-elect=false"); err != nil {
		return err
	}
	return c.upload(ctx, config)
}

// Upgrade starts the control plane again at another release, with the data that it has.
func (c *Cluster) Upgrade(ctx context.Context, release catalog.Release, config string) (err error) {
	c.Stop()
	c.release = release
	if c.bin, err = Programs(release); err != nil {
		return err
	}
	return c.Start(ctx, config)
}

// upload stores a kubeadm file in the cluster, as kubeadm does at init and at each upgrade.
func (c *Cluster) upload(ctx context.Context, config string) error {
	if err := c.phases(ctx, config, "bootstrap-token"); err != nil {
		return err
	}
	// kubeadm annotates its own Node, which no kubelet has made.
	self := fmt.Sprintf(`{"apiVersion": "v1", "kind": "Node",
		"metadata": {"name": %[1]q, "labels": {"kubernetes.io/hostname": %[1]q}}}`, sandbox.Hostname)
	if _, err := c.Kubectl(ctx, self, "apply", "--validate=false", "-f", "-"); err != nil {
		return err
	}
	if err := c.phases(ctx, config, "upload-config all"); err != nil {
		return err
	}
	_, err := c.Kubectl(ctx, "", "delete", "node", sandbox.Hostname)
	return err
}

func (c *Cluster) phases(ctx context.Context, config string, phases ...string) error {
	if err := os.WriteFile(c.box.Path(kubeadmConfig), []byte(config), 0o644); err != nil {
		return err
	}
	for _, phase := range phases {
		args := append([]string{"init", "phase", "--config=" + kubeadmConfig}, strings.Fields(phase)...)
		if _, err := c.Kubeadm(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) start(program string, args ...string) error {
	daemon, err := c.box.Start(filepath.Join(c.logs, program+".log"), append([]string{filepath.Join(c.bin, program)}, args...)...)
	if err == nil {
		c.daemons = append(c.daemons, daemon)
	}
	return err
}

// startManifest runs the command line of the static pod that kubeadm wrote.
func (c *Cluster) startManifest(program string, extra ...string) error {
	manifest, err := os.ReadFile(c.box.Path("/etc/kubernetes/manifests/" + program + ".yaml"))
	if err != nil {
		return err
	}
	command, err := harness.ManifestCommand(manifest)
	if err != nil {
		return err
	}
	return c.start(program, append(command[1:], extra...)...)
}

func (c *Cluster) awaitReady(ctx context.Context) error {
	for {
		_, err := c.Kubectl(ctx, "", "get", "--raw", "/readyz")
		if err == nil || ctx.Err() != nil || slices.ContainsFunc(c.daemons, (*sandbox.Daemon).Exited) {
			return err
		}
		time.Sleep(time.Second)
	}
}

// Kubeadm runs kubeadm on the control plane.
func (c *Cluster) Kubeadm(ctx context.Context, args ...string) (string, error) {
	return c.box.Run(ctx, "", append([]string{harness.Binary(c.release, "kubeadm")}, args...)...)
}

// Kubectl runs kubectl as the administrator.
func (c *Cluster) Kubectl(ctx context.Context, input string, args ...string) (string, error) {
	kubectl := []string{filepath.Join(c.bin, "kubectl"), "--kubeconfig=" + AdminConfig, "--request-timeout=2m"}
	return c.box.Run(ctx, input, append(kubectl, args...)...)
}

// Stop ends the control plane.
func (c *Cluster) Stop() {
	for _, daemon := range c.daemons {
		daemon.Stop()
	}
	c.daemons = nil
}
