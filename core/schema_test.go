package core

import (
	"bytes"
	"errors"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"github.com/kgen-project/kgen/core/internal/catalog"
)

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
	for _, release := range catalog.Between(catalog.OldestTarget, catalog.Newest) {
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
		if err := validate(kubeletHeader + body); (err == nil) != isValid {
			t.Errorf("%q: got %v", body, err)
		}
	}
}

func TestSchemaRefusesAnUnknownRelease(t *testing.T) {
	if _, err := Schema("1.99"); !errors.As(err, new(*ChoiceError)) {
		t.Errorf("got %v", err)
	}
}
