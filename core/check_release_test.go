package core

import (
	"errors"
	"strings"
	"testing"
	"testing/fstest"
)

func rootWithKubelet(version string) fstest.MapFS {
	return fstest.MapFS{
		"var/lib/kubelet/config.yaml": {Data: []byte("apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n")},
		"var/lib/dpkg/status":         {Data: []byte("Package: kubelet\nStatus: install ok installed\nVersion: " + version + "\n")},
	}
}

func TestTheInstalledKubeletDecidesAReleaseThatIsNotGiven(t *testing.T) {
	root := rootWithKubelet("1.30.3-1.1")
	for _, test := range []struct {
		verb  func(Request) (*Result, error)
		given Choices
		want  string
	}{
		{Check, nil, "1.30"},
		{Explain, nil, "1.30"},
		{Check, Choices{"kubernetes": {"1.34"}}, "1.34"},
		{Migrate, nil, "1.30 1.30"},
		{Migrate, Choices{"kubernetes": {"1.31"}}, "1.30 1.31"},
	} {
		result, err := test.verb(Request{Root: root, Choices: test.given})
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(append(result.Choices["from"], result.Choices["kubernetes"]...), " "); got != test.want {
			t.Errorf("given %v: got %s, want %s", test.given, got, test.want)
		}
	}
}

func TestAnUnknownInstalledKubeletIsTheNodesFault(t *testing.T) {
	_, err := Check(Request{Root: rootWithKubelet("1.2.0-00")})
	if _, blamesChoice := errors.AsType[*ChoiceError](err); err == nil || blamesChoice || !strings.Contains(err.Error(), "dpkg/status") {
		t.Errorf("got %v", err)
	}
}
