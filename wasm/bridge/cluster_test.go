package bridge_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/wasm/bridge"
)

func TestAFileOfChoicesIsEditedAndReadAgain(t *testing.T) {
	call := func(operation string, content []byte, answer any) {
		t.Helper()
		request, _ := json.Marshal(map[string]any{
			"file": core.Input{Name: "c.yaml", Content: content}, "member": core.Member{Pool: "gpu"}, "choice": "max-pods", "values": []string{"50"},
		})
		got := bridge.Call(operation, request)
		if err := json.Unmarshal(got, answer); err != nil || strings.HasPrefix(string(got), `{"error"`) {
			t.Fatalf("%s: %s: %v", operation, got, err)
		}
	}
	var saved, withPool []byte
	if err := json.Unmarshal(bridge.Call("writeChoices", []byte(`{"kubernetes": "1.30"}`)), &saved); err != nil {
		t.Fatal(err)
	}
	call("addPool", saved, &withPool)
	var edited struct{ Content []byte }
	call("editChoices", withPool, &edited)

	var read struct {
		Members []core.Member
		Choices core.Choices
		Origins []core.ChoiceOrigin
	}
	call("readChoices", edited.Content, &read)
	const link = "kubernetes=1.30&runtime=containerd&init=systemd&swap=off&role=worker&max-pods=50"
	if len(read.Members) != 1 || read.Choices.Link() != link || read.Origins[4].Layer != "pool" || read.Origins[4].Line != 7 {
		t.Errorf("read %+v from:\n%s", read, edited.Content)
	}
	var shown struct{ Link string }
	if call("previewMember", edited.Content, &shown); shown.Link != link {
		t.Errorf("the preview is of %s", shown.Link)
	}
}
