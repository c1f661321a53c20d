//go:build conformance

// These tests show that the harness tells right files from wrong ones.
package harness_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

const header = fixture.KubeletHeader

func eachRelease(t *testing.T, test func(*testing.T, catalog.Release), wanted ...catalog.Release) {
	t.Helper()
	for _, r := range harness.Releases(t, wanted...) {
		t.Run(r.String(), func(t *testing.T) {
			t.Parallel() // Old kubelets sleep for seconds as they start.
			test(t, r)
		})
	}
}

func expect(t *testing.T, got harness.Outcome, want harness.Verdict, mention string) {
	t.Helper()
	if got.Verdict != want || !strings.Contains(got.Message, mention) {
		t.Errorf("got %v, want %s with %q; log:\n%.3000s", got, want, mention, got.Log)
	}
}

func start(t *testing.T, kubelet harness.Kubelet) *harness.KubeletResult {
	t.Helper()
	result, err := kubelet.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestKubeletShowsItsSettings(t *testing.T) {
	eachRelease(t, func(t *testing.T, r catalog.Release) {
		result := start(t, harness.Kubelet{
			Release: r, Args: []string{"--max-pods=9"},
			Config: header + "address: 192.0.2.7\nport: 10999\nauthentication: {x509: {clientCAFile: /etc/kubernetes/pki/ca.crt}}\n",
		})
		expect(t, result.Outcome, harness.Accepted, "")
		if result.Effective["maxPods"] != 9.0 || !slices.Contains(result.Deprecated, "max-pods") {
			t.Errorf("maxPods is %v and %v are deprecated", result.Effective["maxPods"], result.Deprecated)
		}
	})
}

func TestKubeletFailsOnAWrongFile(t *testing.T) {
	eachRelease(t, func(t *testing.T, r catalog.Release) {
		for _, test := range []struct {
			kubelet harness.Kubelet
			want    harness.Verdict
			mention string
		}{
			{harness.Kubelet{ValidateOnly: true}, harness.Accepted, ""},
			{harness.Kubelet{Config: "podCIDRs: x", ValidateOnly: true}, harness.Lenient, "podCIDRs"},
			{harness.Kubelet{Config: "maxPods: many"}, harness.Rejected, "int32"},
			{harness.Kubelet{Config: "featureGates: {Nope: true}"}, harness.Rejected, "Nope"},
			{harness.Kubelet{Args: []string{"--allow-privileged"}}, harness.Rejected, "unknown flag"},
			{harness.Kubelet{Config: "kubeReserved: {memory: 1GB}"}, harness.Rejected, "quantities"},
			{harness.Kubelet{Host: harness.Host{Swap: true}}, harness.Rejected, "swap on"},
		} {
			test.kubelet.Release, test.kubelet.Config = r, header+test.kubelet.Config
			expect(t, start(t, test.kubelet).Outcome, test.want, test.mention)
		}
	})
}

func TestKubeletOptions(t *testing.T) {
	eachRelease(t, func(t *testing.T, r catalog.Release) {
		v1 := harness.Kubelet{Release: r, Host: harness.Host{CgroupV1: true}, Config: header + "failCgroupV1: true"}
		expect(t, start(t, v1).Outcome, harness.Rejected, "cgroup v1")

		dropIn := start(t, harness.Kubelet{
			Release: r, Config: header + "featureGates: {NodeSwap: true}",
			DropIns: map[string]string{"a.conf": header + "maxPods: 7\n"},
		})
		expect(t, dropIn.Outcome, harness.Accepted, "")
		if dropIn.Effective["maxPods"] != 7.0 || len(dropIn.Warnings) != 1 {
			t.Errorf("maxPods is %v, with warnings %q", dropIn.Effective["maxPods"], dropIn.Warnings)
		}

		expect(t, start(t, harness.Kubelet{Release: r, Config: header + "enableServer: false"}).Outcome, harness.Accepted, "")
	}, 34, 37)
}

func TestKubeadm(t *testing.T) {
	eachRelease(t, func(t *testing.T, r catalog.Release) {
		run := func(kubeadm harness.Kubeadm) *harness.KubeadmResult {
			kubeadm.Release = r
			result, err := kubeadm.Run(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			return result
		}
		base := "apiVersion: " + r.KubeadmAPI().APIVersion() + "\nkind: InitConfiguration\nnodeRegistration:\n  criSocket: " +
			catalog.ContainerdEndpoint + "\n"
		expect(t, run(harness.Kubeadm{Config: base + "bogus: 1\n"}).Outcome, harness.Lenient, "bogus")
		expect(t, run(harness.Kubeadm{Config: base + "  name: Not_A_Name\n"}).Outcome, harness.Rejected, "nodeRegistration.name")

		want := 5.0
		if r.HasKubeletPatches() {
			base, want = base+"patches: {directory: /patches}\n", 6
		}
		written := run(harness.Kubeadm{
			Config: base + "---\n" + header + "maxPods: 5\n", Resolved: true,
			Host: harness.Host{Files: map[string]string{"/patches/kubeletconfiguration+strategic.yaml": "maxPods: 6\n"}},
		})
		expect(t, written.Outcome, harness.Accepted, "")
		effective := start(t, written.Kubelet(r, harness.Host{})).Effective
		if effective["maxPods"] != want || effective["resolvConf"] != "/run/systemd/resolve/resolv.conf" {
			t.Errorf("maxPods is %v and resolvConf is %v", effective["maxPods"], effective["resolvConf"])
		}
	})
}
