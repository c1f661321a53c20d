//go:build conformance

package migrate

import (
	"maps"
	"path"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

// files are a node's, by absolute path.
type files map[string]string

// migrated returns the files after a migration. Choices are written as name=value.
func (f files) migrated(t *testing.T, from, to catalog.Release, choices ...string) (files, *core.Result) {
	t.Helper()
	request := core.Request{Root: fixture.Root(f), Choices: core.Choices{"from": {from.String()}, "kubernetes": {to.String()}}}
	for _, given := range choices {
		name, value, _ := strings.Cut(given, "=")
		request.Choices[name] = []string{value}
	}
	result, err := core.Migrate(request)
	if err != nil {
		t.Fatal(err)
	}
	after := maps.Clone(f)
	for _, file := range result.Files {
		if file.Apply == "remove" {
			delete(after, file.Path)
		} else if file.Path != "" {
			after[file.Path] = file.Content
		}
	}
	return after, result
}

// kubelet returns a start of the real kubelet on the node's command line and files.
func (f files) kubelet(t *testing.T, release catalog.Release) harness.Kubelet {
	t.Helper()
	n, err := node.Load(node.NewSources(fixture.Root(f), nil), node.Facts{Values: choice.Values{Kubernetes: release}})
	if err != nil {
		t.Fatal(err)
	}
	run := harness.Kubelet{Release: release}
	for _, word := range n.Service.Args {
		switch name, value, _ := strings.Cut(word.Text, "="); name {
		case "--config":
			run.Config = f[value]
		case "--config-dir":
			run.DropIns = map[string]string{}
			for file, content := range f {
				if path.Dir(file) == value {
					run.DropIns[path.Base(file)] = content
				}
			}
		default:
			run.Args = append(run.Args, word.Text)
		}
	}
	return run
}
