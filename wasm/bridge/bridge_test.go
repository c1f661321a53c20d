package bridge_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/wasm/bridge"
)

func TestResultsAreTheCoresOwnJSON(t *testing.T) {
	choices := core.Choices{"kubernetes": {"1.30"}}
	input := core.Input{Name: "config.yaml", Content: []byte("\xef\xbb\xbfkind: KubeletConfiguration\r\nmaxpods: <5>\r\n")}
	node := core.Request{Choices: choices, Inputs: []core.Input{input}}
	nodeJSON, _ := json.Marshal(map[string]any{"choices": choices, "inputs": node.Inputs})

	for operation, c := range map[string]struct {
		request string
		direct  func() (*core.Result, error)
	}{
		"generate": {`{"kubernetes": "1.30"}`, func() (*core.Result, error) { return core.Generate(choices) }},
		"check":    {string(nodeJSON), func() (*core.Result, error) { return core.Check(node) }},
		"explain":  {string(nodeJSON), func() (*core.Result, error) { return core.Explain(node) }},
		"migrate":  {string(nodeJSON), func() (*core.Result, error) { return core.Migrate(node) }},
	} {
		result, err := c.direct()
		if err != nil {
			t.Fatal(operation, err)
		}
		want, _ := result.JSON()
		if diff := cmp.Diff(string(want), string(bridge.Call(operation, []byte(c.request)))); diff != "" {
			t.Errorf("%s: %s", operation, diff)
		}
	}
}

func TestInputsCanBeANodesFileSystem(t *testing.T) {
	content, _ := json.Marshal([]byte("apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"))
	request := fmt.Sprintf(`{"root": true, "inputs": [{"name": "/var/lib/kubelet/config.yaml", "content": %[1]s}, {"name": "home/a.yaml", "content": %[1]s}]}`, content)
	var result core.Result
	if err := json.Unmarshal(bridge.Call("check", []byte(request)), &result); err != nil {
		t.Fatal(err)
	}
	if len(result.Read) != 1 || !strings.HasSuffix(result.Read[0], "var/lib/kubelet/config.yaml") {
		t.Errorf("read %q, want the kubelet's file alone", result.Read)
	}
}

func TestFailuresSayWhy(t *testing.T) {
	for _, c := range []struct{ operation, request, problem, choice string }{
		{"generate", `{"swap": "limited", "cgroup": "v1"}`, "cgroup v2", "swap"},
		{"generate", `{"kubernetes": `, "cannot be read", ""},
		{"compile", `{}`, `no operation "compile"`, ""},
	} {
		var answer struct{ Error core.ChoiceError }
		if err := json.Unmarshal(bridge.Call(c.operation, []byte(c.request)), &answer); err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(answer.Error.Problem, c.problem) || !strings.Contains(strings.Join(answer.Error.Choices, " "), c.choice) {
			t.Errorf("%s %s: got %+v", c.operation, c.request, answer.Error)
		}
	}
}
