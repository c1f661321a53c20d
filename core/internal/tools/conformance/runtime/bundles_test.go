//go:build conformance

// Package runtime_test gives kgen's runtime files, units and scripts to the programs that read them.
package runtime_test

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/catalog"
)

// combinations returns every way to take one alternative from each axis.
// An axis reads "a=1 b=2|a=3|", which is three alternatives, the last one empty.
func combinations(axes ...string) []core.Choices {
	all := []core.Choices{{}}
	for _, axis := range axes {
		var wider []core.Choices
		for _, choices := range all {
			for alternative := range strings.SplitSeq(axis, "|") {
				next := maps.Clone(choices)
				for pair := range strings.FieldsSeq(alternative) {
					name, value, _ := strings.Cut(pair, "=")
					next[name] = []string{value}
				}
				wider = append(wider, next)
			}
		}
		all = wider
	}
	return all
}

// production has each choice that adds a file or a step.
const production = "http-proxy=http://proxy.test:3128 data-dir=/data gpu=nvidia hugepages=2Mi=8 node-ip=192.0.2.4 node-taint=a:NoSchedule " +
	"node-label=node-role.kubernetes.io/a= registry-ca=a.test:8443=/etc/ca.pem registry-mirror=docker.io=https://a.test:8443 control-plane-endpoint=lb.test"

// everyRelease is the axis of all releases that files are written for.
func everyRelease() string {
	var alternatives []string
	for _, release := range catalog.Between(catalog.OldestTarget, catalog.Newest) {
		alternatives = append(alternatives, "kubernetes="+release.String())
	}
	return strings.Join(alternatives, "|")
}

// A bundle is a result with the choices that led to it.
type bundle struct {
	*core.Result
	given core.Choices
}

// bundles generates every combination that kgen does not refuse.
func bundles(t *testing.T, axes ...string) []bundle {
	t.Helper()
	var all []bundle
	for _, choices := range combinations(axes...) {
		result, err := core.Generate(choices)
		if refusal := new(core.ChoiceError); errors.As(err, &refusal) {
			continue
		} else if err != nil {
			t.Fatalf("%v: %v", choices, err)
		}
		all = append(all, bundle{result, choices})
	}
	if len(all) == 0 {
		t.Fatalf("every combination of %q is refused", axes)
	}
	return all
}

// choice returns a choice as it was given, or "".
func (b bundle) choice(name string) string { return strings.Join(b.given[name], "") }

func (b bundle) file(t *testing.T, name string) core.File {
	t.Helper()
	for _, file := range b.Files {
		if file.Name == name {
			return file
		}
	}
	t.Fatalf("%s writes no %s", b.Command, name)
	return core.File{}
}

func (b bundle) pauseImage(t *testing.T) string {
	t.Helper()
	release, err := catalog.ParseRelease(b.choice("kubernetes"))
	if err != nil {
		t.Fatal(err)
	}
	return release.PauseImage(b.choice("image-repository"))
}

// A memory tells what is new from what has been tested already.
type memory map[string]bool

func (m memory) isNew(parts ...string) bool {
	key := strings.Join(parts, "\x00")
	defer func() { m[key] = true }()
	return !m[key]
}
