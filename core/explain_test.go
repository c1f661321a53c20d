package core

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"github.com/kgen-project/kgen/core/internal/catalog"
)

const kubeletHeaderLines = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"

func TestExplainNamesEachSource(t *testing.T) {
	root := fstest.MapFS{}
	for name, text := range map[string]string{
		"etc/systemd/system/kubelet.service": "[Service]\nExecStart=/usr/bin/kubelet --config=/k/config.yaml --config-dir=/k/d \\\n  --max-pods=40\n",
		"k/config.yaml":                      kubeletHeaderLines + "maxPods: 20\ncgroupDriver: cgroupfs\n",
		"k/d/10.conf":                        kubeletHeaderLines + "\nmaxPods: 30\n",
		"etc/containerd/config.toml": "version = 3\n" +
			"[plugins.\"io.containerd.cri.v1.runtime\".containerd.runtimes.runc.options]\nSystemdCgroup = true\n",
	} {
		root[name] = &fstest.MapFile{Data: []byte(text)}
	}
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
	request := Request{Inputs: []Input{{Name: "config.yaml", Content: []byte(kubeletHeaderLines)}}}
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

// schemaValidator returns a function that says why a release's schema refuses a YAML file.
func schemaValidator(t *testing.T, release string) func(text string) error {
	t.Helper()
	data, err := Schema(release)
	if err != nil {
		t.Fatal(err)
	}
	decode := func(data []byte) any {
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("urn:kubelet", decode(data)); err != nil {
		t.Fatal(err)
	}
	schema, err := compiler.Compile("urn:kubelet")
	if err != nil {
		t.Fatal(err)
	}
	return func(text string) error {
		converted, err := yaml.YAMLToJSON([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return schema.Validate(decode(converted))
	}
}

func TestSchemaAcceptsGeneratedFilesAndRefusesAMisspeltKey(t *testing.T) {
	for _, release := range catalog.Targets() {
		validate := schemaValidator(t, release.String())
		result, err := Generate(Choices{
			"kubernetes": {release.String()}, "installer": {"manual"}, "harden": {"true"}, "enforce-reserved": {"true"}, "swap": {"node-only"},
		})
		if err != nil {
			t.Fatal(err)
		}
		var config string
		for _, file := range result.Files {
			if file.Name == "kubelet-config.yaml" {
				config = file.Content
			}
		}
		if err := validate(config); err != nil {
			t.Errorf("%s refuses its generated file: %v", release, err)
		}
		if validate(config+"maxPod: 5\n") == nil {
			t.Errorf("%s accepts a misspelt key", release)
		}
	}
}

func TestSchemaJudgesValues(t *testing.T) {
	validate := schemaValidator(t, "1.34")
	for body, isValid := range map[string]bool{
		"syncFrequency: 0s\nlogging: {flushFrequency: 0}\ncontainerRuntimeEndpoint: ''\nmemorySwap: {}": true,
		"evictionHard: {nodefs.available: 7.5%}\nkubeReserved: {cpu: '0.5'}\nfeatureGates:":             true,
		"maxPods: -1":                                 false,
		"cgroupDriver: Systemd":                       false,
		"syncFrequency: 1d":                           false,
		"kubeReserved: {cpu: 1}":                      false,
		"kubeReserved: {memory: 1GB}":                 false,
		"evictionHard: {memory.free: 1Gi}":            false,
		"featureGates: {NodeSwap: false}":             false,
		"featureGates: {TTLAfterFinished: true}":      false,
		"memorySwap: {swapBehavior: UnlimitedSwap}":   false,
		"authentication: {webhook: {Enabled: false}}": false,
	} {
		if err := validate(kubeletHeaderLines + body); (err == nil) != isValid {
			t.Errorf("%q: got %v", body, err)
		}
	}
}

func TestSchemaRefusesAnUnknownRelease(t *testing.T) {
	if _, err := Schema("1.99"); !errors.As(err, new(*ChoiceError)) {
		t.Errorf("got %v", err)
	}
}
