//go:build conformance

package check_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

// kubeadmFiles are right for some releases and wrong for others, or wrong for all.
func kubeadmFiles(api catalog.KubeadmAPI) []string {
	header := func(kind string) string { return fmt.Sprintf("apiVersion: %s\nkind: %s\n", api.APIVersion(), kind) }
	initial, cluster := header("InitConfiguration"), header("ClusterConfiguration")
	const kubelet = fixture.KubeletHeader
	const args = "nodeRegistration:\n  kubeletExtraArgs:\n"
	files := []string{
		initial + "---\n" + cluster + "---\n" + kubelet,
		strings.ReplaceAll(initial+"---\n"+cluster+"---\n"+kubelet, "\n", "\r\n"),
		"\ufeff" + initial + "---\n" + kubelet,
		string((&source.File{Encoding: source.UTF16LE}).Encode(initial)),
		initial + args + "    node-ip: 192.0.2.10\n",
		initial + args + "    max-pods: 50\n",
		initial + args + "  - name: node-ip\n    value: 192.0.2.10\n",
		initial + args + "  - name: max-pods\n    value: 50\n",
		initial + "nodeRegistration:\n  taints: []\n  imagePullPolicy: Never\n",
		initial + "nodeRegistration:\n  taints: {}\n",
		initial + "nodeRegistration:\n  crisocket: unix:///run/containerd/containerd.sock\n",
		initial + "localAPIEndpoint:\n  bindPort: \"6443\"\n",
		initial + "skipPhases: [addon/kube-proxy]\n",
		initial + "timeouts:\n  kubeletHealthCheck: 4m\n",
		initial + "bootstrapTokens:\n- token: abcdef.0123456789abcdef\n  ttl: 24\n",
		initial + "kubernetesVersion: stable\n",
		initial + "---\n" + initial,
		initial + "---\n" + kubelet + "---\n" + kubelet,
		initial + "---\nmaxPods: 5\n",
		initial + "---\n" + header("KubeletConfiguration"),
		cluster + kubelet,
		cluster + "apiServer:\n  timeoutForControlPlane: 4m0s\n",
		cluster + "apiServer:\n  certSANs: example.net\n",
		cluster + "dns:\n  type: CoreDNS\n",
		cluster + "podSubnet: 10.244.0.0/16\n",
		cluster + "cgroupDriver: systemd\n",
		cluster + "clusterName: a\nclusterName: b\n",
		cluster + "networking:\n  podSubnet: 10.244.0.0\n",
		cluster + "networking:\n\tpodSubnet: 10.244.0.0/16\n",
		cluster + "kubernetesVersion: v1.15.0\n",
	}
	for _, gate := range []string{"MemoryQoS", "IPv6DualStack", "PublicKeysECDSA", "EtcdLearnerMode", "NodeLocalCRISocket"} {
		files = append(files, cluster+"featureGates:\n  "+gate+": false\n")
	}
	for _, other := range []catalog.KubeadmAPI{catalog.V1Beta1, catalog.V1Beta2, catalog.V1Beta3, catalog.V1Beta4} {
		files = append(files, strings.Replace(cluster, string(api), string(other), 1))
	}
	return files
}

func TestKubeadmReadsAsKgenDoes(t *testing.T) {
	wanted := []catalog.Release{20, 25, 34}
	if harness.Full() {
		wanted = []catalog.Release{17, 20, 22, 25, 30, 31, 34, 37}
	}
	for _, release := range harness.Releases(t, wanted...) {
		t.Run(release.String(), func(t *testing.T) {
			for _, file := range kubeadmFiles(release.KubeadmAPI()) {
				actual, err := harness.Kubeadm{Release: release, Config: file}.Run(t.Context())
				if err != nil {
					t.Fatal(err)
				}
				_, findings := load(t, map[string]string{"/etc/kubernetes/kubeadm.yaml": file}, choice.Values{Kubernetes: release})
				switch found := firstError(findings, ""); {
				case actual.Verdict != harness.Accepted && found == nil:
					t.Errorf("kgen has no error, but kubeadm says %s\n%q", actual.Outcome, file)
				case actual.Verdict == harness.Accepted && found != nil && !ignoredInSilence(found.Rule.ID, release):
					t.Errorf("kubeadm accepts the file, but kgen says %s\n%q", found.Message, file)
				}
			}
		})
	}
}

func TestKubeadmLosesLaterDocumentsInUTF16(t *testing.T) {
	const text = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\n---\napiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\nmaxPods: 7\n"
	file := string((&source.File{Encoding: source.UTF16LE}).Encode(text))
	for _, release := range harness.Releases(t, 34) {
		actual, err := harness.Kubeadm{Release: release, Config: file}.Run(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		_, findings := load(t, map[string]string{"/etc/kubernetes/kubeadm.yaml": file}, choice.Values{Kubernetes: release})
		if written := actual.Files["config.yaml"]; written == "" || strings.Contains(written, "maxPods") || firstError(findings, "file-damaged") == nil {
			t.Errorf("kubeadm says %s and writes %q", actual.Outcome, written)
		}
	}
}

// ignoredInSilence reports whether kubeadm drops what the rule finds without a word:
// before "config validate", its check for unknown keys ignored letter case.
func ignoredInSilence(rule string, release catalog.Release) bool {
	return rule == "kubeadm-unknown-key" && !release.HasKubeadmValidate()
}
