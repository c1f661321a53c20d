//go:build conformance

package check_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

// adviceOn returns the findings of one rule about some flags.
func adviceOn(t *testing.T, r catalog.Release, rule string, args []string) []core.Finding {
	t.Helper()
	result, err := core.Check(core.Request{
		Choices: core.Choices{"kubernetes": {r.String()}},
		Inputs:  []core.Input{{Name: "config.yaml", Content: []byte(fixture.KubeletHeader)}, {Name: "flags", Content: []byte(strings.Join(args, " "))}},
	})
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(result.Findings, func(f core.Finding) bool { return f.Rule != rule })
}

func startWith(t *testing.T, r catalog.Release, args []string) *harness.KubeletResult {
	t.Helper()
	result, err := harness.Kubelet{Release: r, Config: fixture.KubeletHeader, Args: args}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestTheKubeletTakesTheNodeIPThatAFixNames(t *testing.T) {
	named := regexp.MustCompile(`--node-ip=[0-9a-f.:,]*[0-9a-f]`)
	for _, r := range harness.Releases(t, 20, 22, 25, 29, 34) {
		lines := []string{"--node-ip=192.0.2.1,192.0.2.2", "--node-ip=0.0.0.0,2001:db8::1", "--node-ip=192.0.2.1,2001:db8::1"}
		if r == 29 {
			lines = append(lines, lines[2]+" --feature-gates=CloudDualStackNodeIPs=false")
		}
		for _, line := range lines {
			args := append(strings.Fields(line), "--cloud-provider=external")
			findings, started := adviceOn(t, r, "node-ip", args), startWith(t, r, args)
			if (len(findings) > 0) != (started.Verdict == harness.Rejected) {
				t.Errorf("%s %v: %v, and kgen finds %v", r, args, started.Outcome, findings)
			} else if len(findings) > 0 {
				args[0] = named.FindString(findings[0].Fix)
				if fixed := startWith(t, r, args); args[0] == "" || fixed.Verdict != harness.Accepted {
					t.Errorf("%s %s: after %q, %v", r, line, findings[0].Fix, fixed.Outcome)
				}
			}
		}
	}
}

func TestAFlagThatKgenSaysToRemoveHasNoEffect(t *testing.T) {
	for _, r := range harness.Releases(t, 23, 25) {
		args := []string{"--container-runtime=remote", "--cloud-provider=external", "--register-schedulable=false"}
		if r.HasDockershim() {
			args = append(args, "--network-plugin=bogus", "--cni-bin-dir=/nowhere", "--docker-endpoint=unix:///run/nowhere.sock")
		}
		findings := adviceOn(t, r, "deprecated-flag", args)
		kept := slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
			name, _, _ := strings.Cut(arg, "=")
			return slices.ContainsFunc(findings, func(f core.Finding) bool { return strings.HasPrefix(f.Fix, "Remove "+name+":") })
		})
		if len(kept) == len(args) || !slices.Contains(kept, args[1]) || !slices.Contains(kept, args[2]) {
			t.Fatalf("%s: kgen keeps %v", r, kept)
		}
		before, after := startWith(t, r, args), startWith(t, r, kept)
		if diff := cmp.Diff(before.Effective, after.Effective); diff != "" || after.Verdict != harness.Accepted {
			t.Errorf("%s with only %v: %v\n%s", r, kept, after.Outcome, diff)
		}
	}
}
