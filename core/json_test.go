package core_test

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kgen-project/kgen/core"
)

func TestAResultIsIndentedAsTheStandardEncoderDoesIt(t *testing.T) {
	result, err := core.Generate(core.Choices{"set": {"maxPods=5"}, "cpus": {"4"}})
	if err != nil {
		t.Fatal(err)
	}
	result.Effective = map[string]any{
		"empty": []any{[]any{}, map[string]any{}, "", nil}, `a"{[,:`: `\`, "marks": `\"}],: <&>` + "\n\u2028", "number": -1.5e30,
	}
	var want bytes.Buffer
	encoder := json.NewEncoder(&want)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(result); err != nil {
		t.Fatal(err)
	}
	if got, err := result.JSON(); err != nil || !bytes.Equal(got, want.Bytes()) {
		t.Errorf("%v\n%s", err, cmp.Diff(want.String(), string(got)))
	}
}
