package controlplane

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
)

const recordsPath = "../../../../../testdata/verdicts/control-plane.jsonl"

// A record is what a real program made of some arguments. Refusal is empty if it accepted them.
type record struct {
	Release catalog.Release   `json:"release"`
	Program catalog.Component `json:"program"`
	Args    []string          `json:"args"`
	Refusal string            `json:"refusal,omitempty"`
}

func loadRecords(t *testing.T) (records []record) {
	t.Helper()
	text, err := os.ReadFile(recordsPath)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		var r record
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatal(err)
		}
		records = append(records, r)
	}
	return records
}

func quoted(value any) string {
	text, _ := json.Marshal(value) // Strings always encode.
	return string(text)
}

func (r record) manifest() string {
	return fmt.Sprintf("apiVersion: v1\nkind: Pod\nmetadata:\n  name: %s\nspec:\n  containers:\n  - image: registry.k8s.io/%[1]s:v%s\n    command: %s\n",
		r.Program, r.Release.Binary(), quoted(append([]string{string(r.Program)}, r.Args...)))
}

// kubeadmFile returns the same arguments as extraArgs, or "" if kubeadm cannot write them.
func (r record) kubeadmFile() string {
	api := r.Release.KubeadmAPI()
	section := []string{"apiServer", "controllerManager", "scheduler"}[slices.Index(catalog.Components(), r.Program)]
	text := fmt.Sprintf("apiVersion: %s\nkind: ClusterConfiguration\n%s:\n  extraArgs:\n", api.APIVersion(), section)
	var names []string
	for _, arg := range r.Args {
		name, value, isJoined := strings.Cut(strings.TrimPrefix(arg, "--"), "=")
		if !isJoined || !strings.HasPrefix(arg, "--") || slices.Contains(names, name) {
			return ""
		}
		if names = append(names, name); api.ExtraArgsAreList() {
			text += fmt.Sprintf("  - name: %s\n    value: %s\n", quoted(name), quoted(value))
		} else {
			text += fmt.Sprintf("    %s: %s\n", quoted(name), quoted(value))
		}
	}
	return text
}

// argumentErrors leaves out kubeadm's own rules, which see faults that show only later, such as a file that no volume mounts.
func argumentErrors(t *testing.T, release catalog.Release, text string) []string {
	t.Helper()
	result, err := core.Check(core.Request{
		Choices: core.Choices{"kubernetes": {release.String()}}, Inputs: []core.Input{{Name: "input.yaml", Content: []byte(text)}},
	})
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return slices.DeleteFunc(fixture.Errors(result), func(message string) bool { return strings.HasPrefix(message, "kubeadm-") })
}

func TestCheckAgreesWithTheRecordedVerdicts(t *testing.T) {
	records := loadRecords(t)
	var refused, missed, falseErrors, asExtraArgs int
	for _, r := range records {
		found := argumentErrors(t, r.Release, r.manifest())
		if text := r.kubeadmFile(); text != "" {
			asExtraArgs++
			if other := argumentErrors(t, r.Release, text); len(other) != len(found) {
				t.Errorf("%v: the manifest has %q, and extraArgs have %q", r, found, other)
			}
		}
		switch {
		case r.Refusal != "":
			if refused++; len(found) == 0 {
				missed++
				t.Logf("missed: %v", r)
			}
		case len(found) > 0:
			falseErrors++
			t.Errorf("false error: %v: %q", r, found)
		}
	}
	t.Logf("%d cases, %d also as extraArgs; %d refused, %d missed, %d false errors", len(records), asExtraArgs, refused, missed, falseErrors)
	if len(records) < 2000 || 100*(missed+falseErrors) > len(records) || refused < len(records)/4 || refused > 3*len(records)/4 {
		t.Error("the corpus is too small or one-sided, or the agreement is under 99%")
	}
}
