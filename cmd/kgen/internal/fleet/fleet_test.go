package fleet

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/kgen-project/kgen/core"
)

func TestEachKeepsTheOrderWhenEarlyItemsAreSlow(t *testing.T) {
	items := make([]int, 100)
	for i := range items {
		items[i] = i
	}
	var got []int
	Each(items, 4, func(item int) int {
		if item%30 == 0 {
			time.Sleep(5 * time.Millisecond)
		}
		return item
	}, func(_, result int) { got = append(got, result) })
	if diff := cmp.Diff(items, got); diff != "" {
		t.Error(diff)
	}
}

func TestGroupFindings(t *testing.T) {
	finding := func(node string, severity core.Severity, message string) Finding {
		return Finding{node, core.Finding{Severity: severity, Message: message, Location: core.Location{File: node}}}
	}
	var got [][]string
	for _, group := range GroupFindings([]Finding{
		finding("a.json", core.Warning, "rare"),
		finding("a.json", core.Warning, "in a.json"),
		finding("a.json", core.Warning, "in a.json"),
		finding("b.json", core.Warning, "in b.json"),
		finding("b.json", core.Error, "bad"),
	}) {
		got = append(got, append([]string{group.Message}, group.Nodes...))
	}
	want := [][]string{{"bad", "b.json"}, {"in a.json", "a.json", "b.json"}, {"rare", "a.json"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestDifferences(t *testing.T) {
	var comparison Comparison
	comparison.Add("a", map[string]core.Origin{"same": {Value: 1}, "pods": {Value: 50}, "first": {Value: "x"}})
	comparison.Add("b", map[string]core.Origin{"same": {Value: 1}, "pods": {Value: 110}})
	comparison.Add("c", map[string]core.Origin{"same": {Value: 1}, "pods": {Value: 110}, "last": {Value: true}})
	want := map[string][]Variant{
		"pods":  {{[]byte("110"), []string{"b", "c"}}, {[]byte("50"), []string{"a"}}},
		"first": {{[]byte("null"), []string{"b", "c"}}, {[]byte(`"x"`), []string{"a"}}},
		"last":  {{[]byte("null"), []string{"a", "b"}}, {[]byte("true"), []string{"c"}}},
	}
	if diff := cmp.Diff(want, comparison.Differences()); diff != "" {
		t.Error(diff)
	}
}
