package core

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestExplainNamesEachSource(t *testing.T) {
	root := rootOfTexts(map[string]string{
		"etc/systemd/system/kubelet.service": "[Service]\nExecStart=/usr/bin/kubelet --config=/k/config.yaml --config-dir=/k/d \\\n  --max-pods=40\n",
		"k/config.yaml":                      kubeletHeader + "maxPods: 20\ncgroupDriver: cgroupfs\n",
		"k/d/10.conf":                        kubeletHeader + "\nmaxPods: 30\n",
		"etc/containerd/config.toml": "version = 3\n" +
			"[plugins.\"io.containerd.cri.v1.runtime\".containerd.runtimes.runc.options]\nSystemdCgroup = true\n",
	})
	result, err := Explain(Request{Choices: Choices{"kubernetes": {"1.34"}, "runtime-version": {"2.1"}}, Root: root})
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]Origin{
		"maxPods": {Kind: "flag", File: "etc/systemd/system/kubelet.service", Line: 3, Value: int64(40), Beat: []Origin{
			{Kind: "drop-in", File: "k/d/10.conf", Line: 4, Value: int64(30)},
			{Kind: "file", File: "k/config.yaml", Line: 3, Value: int64(20)},
			{Kind: "default", Value: int64(110)},
		}},
		"cgroupDriver": {Kind: "runtime", File: "etc/containerd/config.toml", Line: 3, Value: "systemd", Beat: []Origin{
			{Kind: "file", File: "k/config.yaml", Line: 4, Value: "cgroupfs"},
			{Kind: "default", Value: "cgroupfs"},
		}},
		"evictionHard.memory.available": {Kind: "default", Value: "100Mi"},
	} {
		if diff := cmp.Diff(want, result.Origins[path]); diff != "" {
			t.Errorf("%s (-want +got):\n%s", path, diff)
		}
	}
	if result.Effective["maxPods"] != int64(40) || result.Effective["cgroupDriver"] != "systemd" {
		t.Errorf("the effective settings are %v", result.Effective)
	}
}

func TestExplainGivesTheCallerItsOwnValues(t *testing.T) {
	request := Request{Inputs: []Input{{Name: "config.yaml", Content: []byte(kubeletHeader)}}}
	for range 2 {
		result, err := Explain(request)
		if err != nil {
			t.Fatal(err)
		}
		for _, value := range []any{result.Effective["enforceNodeAllocatable"], result.Origins["enforceNodeAllocatable"].Value} {
			list, _ := value.([]any)
			if len(list) != 1 || list[0] != "pods" {
				t.Fatalf("the default has become %v", value)
			}
			list[0] = "changed"
		}
	}
}

func TestExplainNeedsAKubelet(t *testing.T) {
	_, err := Explain(Request{Inputs: []Input{{Name: "daemon.json", Content: []byte(`{"exec-opts": []}`)}}})
	if err == nil || !strings.Contains(err.Error(), "no kubelet") {
		t.Errorf("got %v", err)
	}
}
