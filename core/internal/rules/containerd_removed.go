package rules

import (
	"fmt"
	"slices"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/edit"
)

// checkRemovedKeys reports the settings that work on containerd 1.x and that 2.x does without. They were read in its RELEASES.md.
func (p *Pass) checkRemovedKeys(c *cri.Containerd) {
	if !c.Version.SplitsCRIPlugin() {
		return
	}
	removed := func(setting cri.Setting, name, fix string) {
		if setting.True() || setting.Text() != "" {
			p.Report(Finding{At: setting.At, Message: fmt.Sprintf("containerd 2 ignores %s, which 1.x reads.", name), Fix: fix})
		}
	}
	removed(c.Get("disable_cgroup"), "disable_cgroup", "Delegate a cgroup v2 tree to containerd, and delete the key.")
	removed(c.Get("containerd", "default_runtime", "runtime_type"), "the table default_runtime",
		"Declare it under runtimes, and name it in default_runtime_name; \"kgen migrate --runtime-version\" does that.")
	removed(c.Get("containerd", "untrusted_workload_runtime", "runtime_type"), "the table untrusted_workload_runtime",
		"Declare it under runtimes as untrusted; \"kgen migrate --runtime-version\" does that.")
	for _, name := range c.HandlerNames() {
		criu := c.Get("containerd", "runtimes", name, "options", "CriuPath")
		removed(criu, "CriuPath", "Put criu in the PATH of containerd's service, and delete the key.")
	}
	if snapshotter := c.Get("containerd", "snapshotter"); snapshotter.Text() == "aufs" {
		p.Report(Finding{
			At: snapshotter.At, Message: "containerd 2 has no aufs snapshotter, so the CRI plugin does not load.",
			Fix: "Drain the node and set snapshotter = \"overlayfs\". Images are pulled again.",
		})
	}
}

// legacyOptions returns the edits that give a handler, as options, what only the legacy shim read elsewhere.
func legacyOptions(c *cri.Containerd, name string, runtimeType cri.Setting) []edit.Op {
	if runtimeType.Text() != catalog.LegacyRuntimeType {
		return nil
	}
	var edits []edit.Op
	carry := func(old cri.Setting, option string) {
		if (old.True() || old.Text() != "") && !c.Get("containerd", "runtimes", name, "options", option).Written() {
			keys := slices.Concat(runtimeType.Keys[:len(runtimeType.Keys)-1], []string{"options", option})
			edits = append(edits, edit.Set(runtimeType.Doc, old.Node.Scalar, keys...))
		}
	}
	carry(c.Get("containerd", "runtimes", name, "runtime_engine"), "BinaryName")
	carry(c.Get("containerd", "runtimes", name, "runtime_root"), "Root")
	carry(c.Get("containerd", "no_pivot"), "NoPivotRoot")
	return edits
}
