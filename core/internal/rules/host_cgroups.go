package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/source"
)

const unknownCgroupFix = "Say what the host has with --cgroup; \"stat -fc %T /sys/fs/cgroup\" prints cgroup2fs for v2."

var cgroupVersionRefused = Rule{
	ID: "cgroup-version-refused", Title: "The kubelet refuses the host's cgroup version", Severity: Error,
	Fix:      "Boot the host with cgroup v2 (systemd.unified_cgroup_hierarchy=1), or set failCgroupV1: false until it can be.",
	Messages: Messages{Refusals: []string{"kubelet is configured to not run on a host using cgroup v1"}, Implies: hasCgroupV1},
	Check: eachActive(func(p *Pass, k *node.Kubelet) {
		finding := Finding{At: k.Anchor("failCgroupV1")}
		refuses := k.Bool("failCgroupV1") && knows(k, "failCgroupV1")
		setting := "failCgroupV1 " + isOrDefaults(k, "failCgroupV1") + " true"
		switch cgroup := p.Facts.Cgroup; {
		case cgroup == choice.CgroupV2 && !p.Release.RunsOnCgroupV2():
			finding.Message = fmt.Sprintf("The host has cgroup v2, on which the kubelet of %s does not start.", p.Release)
			finding.Fix = fmt.Sprintf("Boot the host with systemd.unified_cgroup_hierarchy=0, or use %s or later.", catalog.First(catalog.Release.RunsOnCgroupV2))
		case cgroup == choice.CgroupV1 && refuses:
			finding.Message = fmt.Sprintf("The host has cgroup v1 and %s, so the kubelet exits.", setting)
			finding.Fix = "Set failCgroupV1: false until the host can boot with cgroup v2."
			finding.Edits = setField(k, "failCgroupV1", false)
		case cgroup == choice.CgroupV1 && p.Release.HasFailCgroupV1() && k.Complete():
			finding.Severity, finding.Fix = Warning, "Boot the host with cgroup v2 (systemd.unified_cgroup_hierarchy=1)."
			finding.Message = fmt.Sprintf("The host has cgroup v1, which is deprecated: from %s the kubelet needs failCgroupV1: false to start on it.",
				catalog.First(catalog.Release.RefusesCgroupV1))
		// A kubelet that served a dump has got past this test, unless the test is new to it.
		case cgroup == "" && refuses && (!k.Inputs.Dump || k.DumpedBy != 0 && !k.Setting("failCgroupV1").Written()):
			finding.Severity, finding.Message = Info, fmt.Sprintf("The host's cgroup version is unknown. On v1 the kubelet exits, since %s.", setting)
			finding.Fix = unknownCgroupFix
		default:
			return
		}
		p.Report(finding)
	}),
}

var reservedCgroupMissing = Rule{
	ID: "reserved-cgroup-missing", Title: "Nothing creates a cgroup in which a reservation is enforced", Severity: Warning,
	Fix:      "Create the cgroup before the kubelet starts, as \"kgen generate --enforce-reserved\" does, or enforce only pods.",
	Messages: Messages{Refusals: []string{"Reserved Cgroup Limits on", "invalid configuration: cgroup-root"}},
	Check: eachActive(func(p *Pass, k *node.Kubelet) {
		for _, enforced := range k.Strings("enforceNodeAllocatable") {
			owner, _, _ := strings.Cut(enforced, "-")
			field := owner + "ReservedCgroup"
			if name := strings.TrimSuffix(strings.Trim(k.Text(field), "/"), ".slice"); p.IsRoot && name != "" && !p.makesCgroup(name) {
				p.Report(Finding{At: k.Anchor(field), Message: fmt.Sprintf("%s is %s, and none of the node's files creates that cgroup. Without it, the kubelet exits.", field, k.Text(field))})
			}
		}
	}),
}

// makesCgroup reports whether a cgroup is there, or whether a unit or a script seems to make it.
func (p *Pass) makesCgroup(name string) bool {
	if strings.HasPrefix(name, "system") && p.Facts.Init != choice.OpenRC || slices.ContainsFunc([]string{
		"/sys/fs/cgroup/" + name, "/sys/fs/cgroup/" + name + ".slice", "/sys/fs/cgroup/memory/" + name, "/etc/systemd/system/" + name + ".slice",
	}, p.Exists) {
		return true
	}
	return slices.ContainsFunc(p.Files, func(file *source.File) bool {
		kind := p.Kinds[file]
		return (kind == node.UnitFile || kind == node.ShellFile) && (strings.Contains(file.Text, "Slice="+name) || strings.Contains(file.Text, "/sys/fs/cgroup"))
	})
}

func hasCgroupV1(facts *node.Facts) { facts.Cgroup = cmp.Or(facts.Cgroup, choice.CgroupV1) }
