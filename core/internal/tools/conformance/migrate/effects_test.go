//go:build conformance

package migrate

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

func TestConfigzDiffersByExactlyTheEffects(t *testing.T) {
	hops := [][2]catalog.Release{{30, 31}, {32, 32}, {33, 33}, {33, 34}, {34, 34}}
	nodes := 10
	if harness.Full() {
		nodes = 100
	}
	for _, hop := range hops {
		t.Run(hop[0].String()+" to "+hop[1].String(), func(t *testing.T) {
			t.Parallel()
			harness.Releases(t, hop[0])
			harness.Releases(t, hop[1])
			started, edited, seed := 0, 0, uint64(0)
			for ; started < nodes; seed++ {
				before := awkwardNode(rand.New(rand.NewPCG(seed, uint64(hop[0]*100+hop[1]))), hop[0])
				was, err := before.kubelet(t, hop[0]).Run(t.Context())
				if err != nil || seed > uint64(5*nodes) {
					t.Fatalf("after %d nodes, of which %d start: %v", seed, started, err)
				}
				if was.Effective == nil {
					continue
				}
				started++
				if checkEffects(t, seed, before, was.Effective, hop[0], hop[1]) {
					edited++
				}
			}
			if t.Logf("%d of %d nodes start; %d of those were edited", started, seed, edited); edited < started/2 {
				t.Error("too few were edited to show anything")
			}
		})
	}
}

// checkEffects migrates a node that starts, and reports whether that edited it.
func checkEffects(t *testing.T, seed uint64, before files, was map[string]any, from, to catalog.Release) bool {
	t.Helper()
	after, result := before.migrated(t, from, to)
	is, err := after.kubelet(t, to).Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if is.Effective == nil {
		t.Errorf("seed %d: the kubelet no longer starts: %v\n%s\n%q", seed, is.Outcome, result.Diff, before)
	} else if diff := cmp.Diff(changesBetween(was, is.Effective), fieldEffects(t, result)); diff != "" {
		t.Errorf("seed %d (-/configz +effects):\n%s\n%s\n%q", seed, diff, result.Diff, before)
	}
	for _, start := range []catalog.Release{from, to} {
		if _, second := after.migrated(t, start, to); second.Diff != "" {
			t.Errorf("seed %d: after\n%s\na second run from %s changes\n%s", seed, result.Diff, start, second.Diff)
		}
	}
	return result.Diff != ""
}

// changesBetween returns the value before and after of each dotted path at which two dumps differ.
func changesBetween(before, after map[string]any) map[string][2]any {
	changes := map[string][2]any{}
	var walk func(side int, prefix string, object map[string]any)
	walk = func(side int, prefix string, object map[string]any) {
		for key, value := range object {
			if inner, isObject := value.(map[string]any); isObject {
				walk(side, prefix+key+".", inner)
				continue
			}
			pair := changes[prefix+key]
			pair[side] = value
			changes[prefix+key] = pair
		}
	}
	walk(0, "", before)
	walk(1, "", after)
	for path, pair := range changes {
		if cmp.Equal(pair[0], pair[1]) || path == "apiVersion" || path == "kind" {
			delete(changes, path)
		}
	}
	return changes
}

// fieldEffects returns the effects as JSON has them, but for flags without a field, which /configz does not show.
func fieldEffects(t *testing.T, result *core.Result) map[string][2]any {
	t.Helper()
	var effects []core.Effect
	encoded, err := json.Marshal(result.Effects)
	if err == nil {
		err = json.Unmarshal(encoded, &effects)
	}
	if err != nil {
		t.Fatal(err)
	}
	changes := map[string][2]any{}
	for _, effect := range effects {
		if !strings.HasPrefix(effect.Setting, "--") {
			changes[effect.Setting] = [2]any{effect.Before, effect.After}
		}
	}
	return changes
}
