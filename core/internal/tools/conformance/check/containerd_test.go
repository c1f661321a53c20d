//go:build conformance

// Package check_test compares how kgen reads a node's files with the programs that they are for.
package check_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/rules"
	"github.com/kgen-project/kgen/core/internal/tools/containerd"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
	"github.com/kgen-project/kgen/core/internal/tools/need"
)

func load(t *testing.T, files map[string]string, values choice.Values) (*node.Node, []rules.Finding) {
	t.Helper()
	n, err := node.Load(node.NewSources(fixture.Root(files), nil), node.Facts{Values: values})
	if err != nil {
		t.Fatal(err)
	}
	return n, rules.Run(n)
}

func firstError(findings []rules.Finding, prefixes ...string) *rules.Finding {
	for _, f := range findings {
		if f.Severity == rules.Error && slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(f.Rule.ID, prefix) }) {
			return &f
		}
	}
	return nil
}

func TestContainerdsOwnDefaultsRaiseNoError(t *testing.T) {
	for _, name := range containerd.Versions() {
		defaults, err := containerd.DefaultConfig(name)
		if err != nil {
			t.Fatal(err)
		}
		version, _ := catalog.ParseVersion(name)
		_, findings := load(t, map[string]string{catalog.ContainerdPath: defaults}, choice.Values{Kubernetes: 34, RuntimeVersion: version})
		if found := firstError(findings, ""); found != nil {
			t.Errorf("containerd %s: %s", name, found.Message)
		}
	}
}

// randomContainerdFile pairs any version line with any schema's table names.
func randomContainerdFile(random *rand.Rand, name, imports string) string {
	var file strings.Builder
	version := random.IntN(5)
	if version > 0 {
		fmt.Fprintf(&file, "version = %d\n", version)
	}
	file.WriteString(imports)
	names := catalog.Schema(min(max(version, 1), 3))
	if random.IntN(3) == 0 {
		names = catalog.Schema(1 + random.IntN(3))
	}
	if keys := names.SandboxImageKey(); random.IntN(2) == 0 {
		fmt.Fprintf(&file, "%s\n%s = %q\n", cri.TableName(keys[:len(keys)-1]...), keys[len(keys)-1], name)
	}
	for _, handler := range []string{"runc", "nvidia"} {
		table := append(names.RuntimesTable(), handler)
		if random.IntN(2) == 0 {
			fmt.Fprintf(&file, "%s\nruntime_type = %q\n", cri.TableName(table...), catalog.RuncType)
		}
		if random.IntN(2) == 0 {
			fmt.Fprintf(&file, "%s\nSystemdCgroup = %t\n", cri.TableName(append(table, "options")...), random.IntN(4) > 0)
		}
	}
	return file.String()
}

func TestContainerdReadsAsKgenDoes(t *testing.T) {
	need.Root(t)
	versions, count := containerd.Versions(), 100
	if harness.Full() {
		versions, count = containerd.Measured, 400
	}
	for _, name := range versions {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			version, _ := catalog.ParseVersion(name)
			random := rand.New(rand.NewPCG(1, 2))
			for range count {
				files := map[string]string{}
				imports := ""
				if random.IntN(2) == 0 {
					imports = "imports = [\"/etc/containerd/conf.d/*.toml\"]\n"
					files["/etc/containerd/conf.d/a.toml"] = randomContainerdFile(random, "imported", "")
				}
				files[catalog.ContainerdPath] = randomContainerdFile(random, "main", imports)
				dump, err := containerd.DumpFiles(name, files)
				if err != nil {
					t.Fatal(err)
				}
				n, findings := load(t, files, choice.Values{Kubernetes: 34, Runtime: choice.Containerd, RuntimeVersion: version})
				if problem := compareWithDump(n.Runtimes[0], findings, dump); problem != "" {
					t.Errorf("%s\n%s---\n%s", problem, files[catalog.ContainerdPath], files["/etc/containerd/conf.d/a.toml"])
				}
			}
		})
	}
}

func compareWithDump(r *cri.Runtime, findings []rules.Finding, dump *containerd.Dump) string {
	refusal := firstError(findings, "containerd-version-line")
	for _, finding := range findings {
		if strings.Contains(finding.Message, "do not start with an import") {
			refusal = &finding
		}
	}
	switch {
	case dump.Refused && refusal == nil:
		return "only containerd refuses: " + dump.Stderr
	case dump.Refused:
		return ""
	case refusal != nil && strings.Contains(refusal.Message, "not start"):
		return "only kgen refuses: " + refusal.Message
	}
	if image := dump.SandboxImage(); r.SandboxImage.Text() != image && (r.SandboxImage.Written() || !strings.Contains(image, "pause")) {
		return fmt.Sprintf("the sandbox image is %q, not %q", image, r.SandboxImage.Text())
	}
	handlers, _ := dump.Runtime("containerd", "runtimes").(map[string]any)
	if names := slices.Sorted(maps.Keys(handlers)); !slices.Equal(names, r.Containerd.HandlerNames()) {
		return fmt.Sprintf("the handlers are %v, not %v", names, r.Containerd.HandlerNames())
	}
	for name := range handlers {
		if actual := dump.Runtime("containerd", "runtimes", name, "runtime_type"); actual != r.Containerd.RuntimeType(name).Text() {
			return fmt.Sprintf("the type of %s is %q", name, actual)
		}
	}
	for _, h := range r.Handlers {
		if dump.SystemdCgroup(h.Name) != (h.Driver == choice.DriverSystemd) {
			return fmt.Sprintf("%s does not use %s", h.Name, h.Driver)
		}
	}
	return ""
}
