//go:build boot && cluster

package boot

import (
	"os"
	"path/filepath"
	"regexp"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/boot/cluster"
	"github.com/kgen-project/kgen/core/internal/tools/boot/sandbox"
	"github.com/kgen-project/kgen/core/internal/tools/boot/vm"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

var (
	printedJoin = regexp.MustCompile(`--token (\S+) --discovery-token-ca-cert-hash (\S+)`)
	printedKey  = regexp.MustCompile(`(?m)^[0-9a-f]{64}$`)
)

// joinBeside makes the sandbox a second control plane, by kubeadm's phases on the bundle's file.
// It has no kubelet, so its etcd and API server run natively, with the command lines of their manifests.
func (n *node) joinBeside(release catalog.Release, b bundle) {
	n.t.Helper()
	kubeadm := harness.Binary(release, "kubeadm")
	join := printedJoin.FindStringSubmatch(n.run("kubeadm token create --print-join-command"))
	key := printedKey.FindString(n.run("kubeadm init phase upload-certs --upload-certs"))
	if join == nil || key == "" {
		n.t.Fatal("the guide's commands do not print a token, a hash and a key")
	}
	file := n.run("cat " + b.dir + "/kubeadm-config.yaml")
	// These match the examples that the file's reader replaces.
	for example, value := range map[string]string{`abcdef\.0123456789abcdef`: join[1], `sha256:0{64}`: join[2], `"0{64}"`: key} {
		file = regexp.MustCompile(example).ReplaceAllLiteralString(file, value)
	}
	config := "--config=" + n.writeBeside("/etc/kubernetes/kubeadm-config.yaml", file)
	// kubeadm must get its access through the token and the key alone.
	must(n.t, os.Remove(n.box.Path(cluster.AdminConfig)))
	_, err := n.box.Run(n.deadline(), "", kubeadm, "join", "phase", "control-plane-prepare", "all", config)
	must(n.t, err)

	// This phase writes etcd's manifest, and waits for the member to catch up.
	joined, deadline := make(chan error, 1), n.deadline()
	go func() {
		_, err := n.box.Run(deadline, "", kubeadm, "join", "phase", "etcd-join", config)
		joined <- err
	}()
	etcd, err := etcdPrograms()
	must(n.t, err)
	// QEMU brings the guest's connections to 127.0.0.1.
	n.serveManifest(etcd, "etcd", "--listen-peer-urls=https://127.0.0.1:2380,https://"+vm.HostAddress+":2380")
	must(n.t, <-joined)
	const pki = "/etc/kubernetes/pki/etcd/"
	members, err := n.box.Run(n.deadline(), "", filepath.Join(etcd, "etcdctl"), "member", "list",
		"--endpoints=https://"+vm.GuestAddress+":2379", "--command-timeout=1m", "--dial-timeout=1m",
		"--cacert="+pki+"ca.crt", "--cert="+pki+"peer.crt", "--key="+pki+"peer.key")
	must(n.t, err)
	for _, name := range []string{nodeName, sandbox.Hostname} {
		// The last column says whether a member is still a learner.
		if !regexp.MustCompile(`(?m), started, ` + name + `, .*, false$`).MatchString(members) {
			n.t.Fatalf("%s is no voting member of etcd:\n%s", name, members)
		}
	}

	server, err := cluster.Programs(release)
	must(n.t, err)
	n.serveManifest(server, "kube-apiserver", "--bind-address="+vm.HostAddress)
	n.eventually(func() error {
		_, err := n.kubectl("", "--server=https://"+vm.HostAddress+":6443", "get", "node", nodeName)
		return err
	})
}

// serveManifest waits for kubeadm to write a static pod, and runs its command line with the program in dir.
func (n *node) serveManifest(dir, program string, extra ...string) {
	n.t.Helper()
	var command []string
	n.eventually(func() error {
		manifest, err := os.ReadFile(n.box.Path("/etc/kubernetes/manifests/" + program + ".yaml"))
		if err == nil {
			command, err = harness.ManifestCommand(manifest)
		}
		return err
	})
	command[0] = filepath.Join(dir, program)
	n.serve(append(command, extra...)...)
}
