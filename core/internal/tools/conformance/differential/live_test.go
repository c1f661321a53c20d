//go:build conformance

package differential

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

const patchPath = "/etc/kubernetes/patches/kubeletconfiguration+strategic.yaml"

// viaKubeadm turns an input's file into a kubeadm file's document, and its first drop-in into a patch.
func viaKubeadm(release catalog.Release, in Input) harness.Kubeadm {
	api := "apiVersion: " + release.KubeadmAPI().APIVersion()
	run := harness.Kubeadm{Release: release, Config: api + "\nkind: InitConfiguration\nnodeRegistration:\n  criSocket: unix:///run/other/cri.sock\n"}
	if len(in.DropIns) > 0 {
		run.Config += "patches:\n  directory: /etc/kubernetes/patches\n"
		run.Files = map[string]string{patchPath: in.DropIns[0]}
	}
	run.Config += fmt.Sprintf("---\n%s\nkind: ClusterConfiguration\ncertificatesDir: /etc/pki/cluster\n"+
		"networking:\n  serviceSubnet: 172.20.0.0/16\n  dnsDomain: example.internal\n---\n%s", api, in.Config)
	return run
}

// TestExplainOfAKubeadmFileEqualsConfigz has a real kubeadm write the kubelet's files, and a real kubelet start on them.
func TestExplainOfAKubeadmFileEqualsConfigz(t *testing.T) {
	count := 2
	if harness.Full() {
		count = 8
	}
	for _, release := range harness.Releases(t, 18, 25, 30, 34, 37) {
		inputs := slices.DeleteFunc(newGenerator(release, 2).layers(4*count), func(in Input) bool { return !strings.HasPrefix(in.Config, header) })
		for _, in := range inputs[:count] {
			run := viaKubeadm(release, in)
			written, err := run.Run(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			request := core.Request{
				Choices: core.Choices{"kubernetes": {release.String()}},
				Inputs:  []core.Input{{Name: "kubeadm.yaml", Content: []byte(run.Config)}},
			}
			for name, text := range run.Files {
				request.Inputs = append(request.Inputs, core.Input{Name: name, Content: []byte(text)})
			}
			explained, err := core.Explain(request)
			if err != nil {
				t.Fatal(err)
			}
			started := &harness.KubeletResult{Outcome: written.Outcome}
			if written.Verdict != harness.Rejected {
				if started, err = written.Kubelet(release, harness.Host{}).Run(t.Context()); err != nil {
					t.Fatal(err)
				}
			}
			if started.Effective == nil && fixture.Errors(explained) == nil {
				t.Errorf("%s: check has no error, but: %s\n%s", release, started.Outcome, run.Config)
			}
			maskHeaders(started.Effective)
			if wrong := difference(started.Effective, asJSON(t, explained.Effective)); started.Effective != nil && len(wrong) > 0 {
				t.Errorf("%s: explain has %v where /configz has %v\n%s%v",
					release, wrong, difference(asJSON(t, explained.Effective), started.Effective), run.Config, run.Files)
			}
		}
	}
}

// TestWebhooksNeedAKubeconfig backs the rule standalone-webhook, since the corpus always has a kubeconfig.
func TestWebhooksNeedAKubeconfig(t *testing.T) {
	for _, release := range harness.Releases(t, 25, 34, 37) {
		for _, flag := range []string{"--authentication-token-webhook", "--authorization-mode=Webhook"} {
			log, ok, err := harness.Output(t.Context(), release, "kubelet", flag, "--container-runtime-endpoint="+catalog.ContainerdEndpoint)
			if err != nil || ok || !strings.Contains(log, "no client provided, cannot use webhook") {
				t.Errorf("%s with %s: %v\n%s", release, flag, err, log)
			}
		}
	}
}
