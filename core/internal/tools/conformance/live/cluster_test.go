//go:build conformance && linux

package live

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

// expect fails the test unless the command ended with the status, and each pattern matches all of a line that it printed.
func (a answer) expect(t *testing.T, status int, patterns ...string) {
	t.Helper()
	if a.status != status {
		t.Errorf("exit status %d, want %d", a.status, status)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)^" + pattern + "$").MatchString(a.stdout + a.stderr) {
			t.Errorf("no line matches %s", pattern)
		}
	}
}

// expectReport fails the test unless check's JSON has exactly these nodes with their releases, errors, and unread nodes.
func (a answer) expectReport(t *testing.T, want ...string) {
	t.Helper()
	var report struct {
		Nodes      []struct{ Node, Kubernetes string }
		Findings   []struct{ Node, Rule, Severity string }
		Unreadable []struct{ Node string }
	}
	must(t, json.Unmarshal([]byte(a.stdout), &report))
	var got []string
	for _, n := range report.Nodes {
		got = append(got, n.Node+" on "+n.Kubernetes)
	}
	for _, f := range report.Findings {
		if f.Severity == "error" {
			got = append(got, f.Node+": "+f.Rule)
		}
	}
	for _, n := range report.Unreadable {
		got = append(got, n.Node+" unread")
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// behindProxy returns a kubeconfig whose server has a path, as Rancher's has.
func (c *testCluster) behindProxy() string {
	const pki, prefix = "/etc/kubernetes/pki/apiserver-kubelet-client", "/k8s/clusters/c-1"
	pair, err := tls.LoadX509KeyPair(c.box.Path(pki+".crt"), c.box.Path(pki+".key"))
	must(c.t, err)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "https", Host: apiAddress + ":6443"})
	proxy.Transport = &http.Transport{
		DialContext:     func(ctx context.Context, _, address string) (net.Conn, error) { return c.box.Dial(ctx, address) },
		TLSClientConfig: &tls.Config{Certificates: []tls.Certificate{pair}, InsecureSkipVerify: true}, // The sandbox has only our own server.
	}
	listener, err := c.box.Listen("127.0.0.1:0")
	must(c.t, err)
	server := &http.Server{Handler: http.StripPrefix(prefix, proxy)}
	go server.Serve(listener) //nolint:errcheck // It fails only by being closed.
	c.t.Cleanup(func() { _ = server.Close() })
	return c.write("/etc/proxy.conf", fmt.Sprintf(`{"apiVersion": "v1", "kind": "Config", "users": [{"name": "none", "user": {}}],
"clusters": [{"name": "proxy", "cluster": {"server": "http://%s%s"}}], "contexts": [{"name": "proxy", "context": {"cluster": "proxy", "user": "none"}}]}`,
		listener.Addr(), prefix))
}

func TestCluster(t *testing.T) {
	const release catalog.Release = 34
	c := startCluster(t, harness.Releases(t, release)[0])
	c.join("plain", "containerd://2.1.4", "authorization: {webhook: {cacheAuthorizedTTL: 1ns}}\n")
	c.join("tuned", "containerd://1.7.27-k3s1",
		"maxPods: 50\nfeatureGates: {MemoryManager: true}\ncontainerRuntimeEndpoint: unix:///run/k3s/containerd/containerd.sock\n")
	c.join("greedy", "containerd://2.1.4", "kubeReserved: {memory: 900Ti}\n")
	c.join("closed", "cri-o://1.34.1", "enableDebuggingHandlers: false\n")
	c.join("stranger", "containerd://2.1.4", "authentication: {x509: {clientCAFile: /etc/other-ca.crt}}\n")
	stop := c.join("stopped", "containerd://2.1.4", "")
	c.admin("label node plain tuned pool=good")
	c.run(t, "kgen check --cluster --selector kubernetes.io/hostname=stopped").expect(t, 0, `Checked 1 node: 0 errors.*`)
	stop()

	t.Run("the rest go on", func(t *testing.T) {
		got := c.run(t, "kgen check --cluster --format json")
		got.expectReport(t, "greedy on 1.34", "plain on 1.34", "tuned on 1.34", "greedy: reserved-above-capacity",
			"closed unread", "stopped unread", "stranger unread")
		got.expect(t, 2, `kgen: stopped: not read: the API server cannot reach its kubelet at 192.0.2.16:10250: connection refused`,
			`kgen: closed: not read: its kubelet serves no /configz, .*`, `kgen: stranger: not read: its kubelet does not accept .*`)
	})
	t.Run("an upgrade, as a plugin", func(t *testing.T) {
		c.run(t, "kubectl kgen check -l pool=good --kubernetes 1.36 --format json").expectReport(t, "plain on 1.36", "tuned on 1.36", "tuned: removed-gate")
		got := c.run(t, "kubectl kgen check -l pool=good --kubernetes 1.36")
		got.expect(t, 1, `1 node: error: The feature gate MemoryManager was removed in 1.36.*`, `1 node: warning: containerd 1.7.27 .*`,
			`2 nodes: info: In 1.36, failCgroupV1 goes from false to true.*`)
		if count := strings.Count(got.stderr, "A cluster does not show"); count != 1 {
			t.Errorf("what a cluster does not show is said %d times", count)
		}
		c.run(t, "kubectl kgen check --help").expect(t, 0, `  kubectl kgen check \[choices\].*`)
	})
	t.Run("explain and diff", func(t *testing.T) {
		c.run(t, "kubectl kgen explain -l pool=good").expect(t, 0, `maxPods`, `.* 50 \(tuned\)`)
		c.run(t, "kubectl kgen diff -l pool=good --max-pods 50").expect(t, 1, `.*maxPods.*110.*50.*`)
	})
	t.Run("a server whose address has a path", func(t *testing.T) {
		c.run(t, "kgen check --cluster -l pool=good --format json --context proxy --kubeconfig "+c.behindProxy()).expectReport(t, "plain on 1.34", "tuned on 1.34")
	})
	t.Run("a forbidden user", func(t *testing.T) {
		command := "kubectl kgen check -l pool=good --kubeconfig " + c.write("/etc/viewer.conf", c.kubeconfigOf("viewer"))
		c.run(t, command).expect(t, 2, `kgen: cannot list the cluster's nodes: forbidden: viewer needs the permission "list" on "nodes"`)
		c.grant("viewer", "lister", "--verb=list --resource=nodes", "list nodes")
		c.grant("viewer", "one-node", "--verb=get --resource=nodes/proxy --resource-name=plain", "get nodes/plain --subresource=proxy")
		c.run(t, command).expect(t, 2, `kgen: tuned: not read: forbidden: viewer needs the permission "get" on "nodes/proxy"`, `Checked 1 node: .*`)
	})
	t.Run("no such nodes or context", func(t *testing.T) {
		c.run(t, "kubectl kgen check -l pool=none").expect(t, 2, `kgen: no node of the cluster matches the selector "pool=none"`)
		c.run(t, "kubectl kgen check --context none").expect(t, 2, `kgen: cannot list the cluster's nodes: .*context was not found.*`)
	})
	t.Run("a forbidden API server", func(t *testing.T) {
		// The administrator and the API server's client for kubelets are in one group.
		c.admin("delete clusterrolebinding kubeadm:cluster-admins --wait=false")
		c.await("auth can-i list nodes", false)
		c.run(t, "kubectl kgen check -l kubernetes.io/hostname=plain --kubeconfig /etc/viewer.conf").expect(t, 2,
			`kgen: plain: not read: forbidden by its kubelet: the API server's own user kube-apiserver-kubelet-client needs .*`)
	})
	t.Run("no API server", func(t *testing.T) {
		c.Stop()
		got := c.run(t, "kgen check --cluster")
		got.expect(t, 2, `kgen: cannot list the cluster's nodes: The connection to the server 192.0.2.1:6443 was refused.*`)
		if got.stdout != "" || strings.Count(got.stderr, "\n") != 1 {
			t.Error("it printed more than one line")
		}
	})
}
