//go:build conformance

package kubeadm

import (
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

// kubeadm names the first phase that it does not know, so one run tests a whole list.
func TestKubeadmKnowsTheCatalogsPhases(t *testing.T) {
	for _, release := range harness.Releases(t, recordedReleases()...) {
		for kind, first := range map[string]catalog.Release{"Init": 22, "Join": 22, "Reset": 31} {
			if release < first {
				continue
			}
			phases := strings.Join(release.KubeadmPhases(strings.ToLower(kind)), ", ")
			got, err := ask(t.Context(), release, Case{release.KubeadmAPI(), []string{kind + ".skipPhases=[" + phases + ", nope]"}})
			if err != nil || !strings.HasSuffix(got.Reason, "invalid phase name: nope") {
				t.Errorf("%s %s: %v %s", release, kind, err, got.Reason)
			}
		}
	}
}

func runOn(t *testing.T, release catalog.Release, script string, changes ...string) string {
	t.Helper()
	host := harness.Host{Files: map[string]string{"/tmp/kubeadm.yaml": Case{release.KubeadmAPI(), changes}.File(release)}}
	output, _, err := harness.Shell(t.Context(), release, host, nil, "cd /tmp; "+script)
	if err != nil {
		t.Fatal(err)
	}
	return output
}

func TestKubeadmMountsNothingForAnArgument(t *testing.T) {
	for _, release := range harness.Releases(t, 34, 37) {
		manifest := runOn(t, release, "kubeadm init phase control-plane apiserver --config kubeadm.yaml && cat /etc/kubernetes/manifests/*",
			"Init.localAPIEndpoint.advertiseAddress=192.0.2.10",
			"Cluster.apiServer.extraArgs=[{name: audit-policy-file, value: /etc/kubernetes/audit/policy.yaml}]")
		if strings.Count(manifest, "/etc/kubernetes/audit") != 1 || strings.Contains(manifest, "mountPath: /etc/kubernetes\n") ||
			!strings.Contains(manifest, "mountPath: /etc/kubernetes/pki\n") {
			t.Errorf("%s writes\n%s", release, manifest)
		}
	}
}

func TestDiscoveryFailsOnAMalformedHash(t *testing.T) {
	for _, release := range harness.Releases(t, 23, 30) {
		for _, hash := range []string{strings.Repeat("a", 64), "sha256:abcd"} {
			output := runOn(t, release, "timeout 60 kubeadm join phase kubelet-start --config kubeadm.yaml",
				"Join.discovery.bootstrapToken.caCertHashes=["+hash+"]")
			if !strings.Contains(output, "invalid discovery token CA certificate hash") {
				t.Errorf("%s with %s: %s", release, hash, output)
			}
		}
	}
}

func TestALoopbackAddressNeedsARoutableOneBesideIt(t *testing.T) {
	for _, release := range harness.Releases(t, 23, 34, 37) {
		output := runOn(t, release, "kubeadm init phase certs ca --config kubeadm.yaml", "Init.localAPIEndpoint.advertiseAddress=127.0.0.1")
		if !strings.Contains(output, "unable to select an IP from lo") {
			t.Errorf("%s: %s", release, output)
		}
	}
}
