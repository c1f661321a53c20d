package catalog

import (
	"cmp"
	"fmt"
	"strings"
)

// A Change is one way in which a release differs from the one before it.
type Change struct {
	// Topic is "node", "field", "flag", "gate" or "kubeadm-gate". The first has no Name.
	Topic, Name string
	// Kind is "added", "removed", "deprecated" or "changed".
	Kind string
	// Summary is a sentence, with code between backquotes.
	Summary string
	// Stops is true if a kubelet that ran before can now exit, with the same files and host.
	Stops bool
}

const (
	added      = "added"
	removed    = "removed"
	deprecated = "deprecated"
	changed    = "changed"
)

// Changes returns how the release differs from the one before it. Nothing here is a fact of its own:
// each change is worked out from the tables and the capabilities.
func (r Release) Changes() []Change {
	if r <= OldestSource {
		return nil
	}
	changes := append(r.kubeadmAPIChanges(), r.nodeChanges()...)
	for _, topic := range []struct {
		name    string
		table   table
		compare func(name string) (kind, summary string)
	}{
		{"field", fieldTable, func(path string) (string, string) { return compareFields((r - 1).Field(path), r.Field(path)) }},
		{"flag", flagTable, func(name string) (string, string) { return compareFlags((r - 1).Flag(name), r.Flag(name)) }},
		{"gate", gateTable, func(name string) (string, string) { return compareGates((r - 1).Gate(name), r.Gate(name)) }},
		{"kubeadm-gate", kubeadmGateTable, func(name string) (string, string) {
			return compareGates((r - 1).KubeadmGate(name), r.KubeadmGate(name))
		}},
	} {
		for _, name := range topic.table.names() {
			if kind, summary := topic.compare(name); kind != "" && !strings.HasSuffix(name, "[]") {
				changes = append(changes, Change{topic.name, name, kind, summary, r.stopsKubelet(topic.name, name, kind)})
			}
		}
	}
	return changes
}

func (r Release) stopsKubelet(topic, name, kind string) bool {
	if before, now := (r - 1).Gate(name), r.Gate(name); topic == "gate" && before != nil && now != nil {
		return now.Locked && !before.Locked
	}
	return kind == removed && (topic == "flag" || topic == "gate")
}

func compareFields(before, now *Field) (kind, summary string) {
	switch {
	case before == nil && now == nil:
	case before == nil:
		return added, fmt.Sprintf("`%s` is new: %s.", now.Path, now.TypeName())
	case now == nil:
		return removed, fmt.Sprintf("`%s` is gone, and is ignored.", before.Path)
	case before.Type != now.Type:
		return changed, fmt.Sprintf("The type of `%s` goes from %s to %s.", now.Path, before.TypeName(), now.TypeName())
	case before.DefaultJSON() != now.DefaultJSON():
		return changed, fmt.Sprintf("The default of `%s` goes from `%s` to `%s`.",
			now.Path, cmp.Or(before.DefaultJSON(), "null"), cmp.Or(now.DefaultJSON(), "null"))
	case !before.KeepsZero && now.KeepsZero:
		return changed, fmt.Sprintf("An empty `%s` is kept, and no longer turns into the default.", now.Path)
	}
	return "", ""
}

func compareFlags(before, now *Flag) (kind, summary string) {
	switch {
	case before == nil && now == nil:
	case before == nil:
		return added, fmt.Sprintf("`--%s` is new.", now.Name)
	case now == nil:
		return removed, fmt.Sprintf("`--%s` is gone: the kubelet will not start with it.", before.Name)
	case before.Field == "" && now.Field != "":
		return changed, fmt.Sprintf("`--%s` can move into the config file, as `%s`.", now.Name, now.Field)
	case !before.Deprecated && now.Deprecated:
		return deprecated, fmt.Sprintf("`--%s` is deprecated.", now.Name)
	}
	return "", ""
}

func compareGates(before, now *Gate) (kind, summary string) {
	switch {
	case before == nil && now == nil:
	case before == nil:
		return added, fmt.Sprintf("`%s` is new: %s.", now.Name, now.state())
	case now == nil:
		return removed, fmt.Sprintf("`%s` is gone: setting it is fatal.", before.Name)
	case before.Stage != Deprecated && now.Stage == Deprecated:
		return deprecated, fmt.Sprintf("`%s` is %s.", now.Name, now.state())
	case before.state() != now.state():
		return changed, fmt.Sprintf("`%s` goes from %s to %s.", now.Name, before.state(), now.state())
	}
	return "", ""
}

// state reads like "beta (off)" or "GA (locked on)".
func (g *Gate) state() string {
	stage, value := string(g.Stage), "off"
	if g.Stage == GA {
		stage = "GA"
	}
	if g.Default {
		value = "on"
	}
	if g.Locked {
		value = "locked " + value
	}
	return stage + " (" + value + ")"
}

func (r Release) kubeadmAPIChanges() []Change {
	var changes []Change
	for _, api := range KubeadmAPIs() {
		first, warns, last := api.Span()
		switch r {
		case first:
			changes = append(changes, Change{"node", "", added, "kubeadm writes `" + api.APIVersion() + "`.", false})
		case warns:
			changes = append(changes, Change{"node", "", deprecated, "kubeadm warns about `" + api.APIVersion() + "`.", false})
		case last + 1:
			changes = append(changes, Change{"node", "", removed, "kubeadm refuses `" + api.APIVersion() + "`.", false})
		}
	}
	return changes
}

func (r Release) nodeChanges() []Change {
	var changes []Change
	note := func(happens bool, kind, summary string) {
		if happens {
			changes = append(changes, Change{"node", "", kind, summary, false})
		}
	}
	stop := func(happens bool, kind, summary string) {
		if happens {
			changes = append(changes, Change{"node", "", kind, summary, true})
		}
	}

	stop(r.Loses(Release.HasDockershim), removed, "dockershim is gone: Docker needs cri-dockerd, and every runtime needs an endpoint.")
	stop(r.Gains(Release.NeedsCRIv1), removed, "CRI v1alpha2 is gone: containerd must be 1.6 or later.")
	note(r.Gains(Release.KubeadmWarnsOfOldRuntime), deprecated, "kubeadm warns about a runtime that does not report its cgroup driver, such as containerd 1.x.")
	note(r.Gains(Release.WasToEndContainerd1), deprecated, "The end of containerd 1.x was announced for this release, but its release candidate still runs on it.")
	note(r.Gains(Release.KubeadmInitDefaultsToSystemd), changed, "`kubeadm init` fills an unset `cgroupDriver` with `systemd`, unless it detects Docker's driver.")
	note(r.Gains(Release.KubeadmDefaultsToSystemd), changed, "Every kubeadm command, `upgrade` included, fills an unset `cgroupDriver` with `systemd`.")
	note(r.Gains(Release.TakesDriverFromCRI), changed, "A runtime that reports its cgroup driver overrides `cgroupDriver`.")
	note(r.Gains(Release.RunsOnCgroupV2), added, "The kubelet starts on cgroup v2.")
	note(r.Gains(Release.HasStableCgroupV2), changed, "cgroup v2 is generally available.")
	stop(r.Gains(Release.RefusesCgroupV1), changed, "The kubelet refuses a cgroup v1 host, unless `failCgroupV1` is false.")
	note(r.Gains(Release.HasPodSwap), added, "Pods can be given swap, behind the `NodeSwap` gate.")
	note(r.Loses(Release.SwapFailsPreflight), changed, "kubeadm only warns about swap. The kubelet still refuses it, unless `failSwapOn` is false.")
	stop(r.Loses(Release.HasUnlimitedSwap), removed, "`UnlimitedSwap` is fatal. `NoSwap` is new, and is the default.")
	stop(r.Gains(Release.RefusesLimitedSwapOnCgroupV1), changed, "`LimitedSwap` is fatal on a cgroup v1 host.")
	note(r.Gains(Release.HasWorkloadSwap), added, "`swapBehavior` takes `WorkloadControlledSwap`, behind the gate of that name.")
	note(r.Gains(Release.warnsOfUnknownKeys), changed, "The kubelet logs the unknown keys of its config file.")
	note(r.Gains(Release.HasDropInDir), added, "The kubelet reads drop-ins from `--config-dir`, if `"+DropInDirVariable+"` is set.")
	note(r.Loses(Release.DropInDirNeedsVariable), changed, "`--config-dir` works without `"+DropInDirVariable+"`.")
	stop(r.Gains(Release.ChecksGateNeeds), changed, "A feature gate that is on while one that it needs is off is fatal.")
	note(r.Gains(Release.DropInNullDeletes), changed, "`null` in a drop-in deletes the key. Before, it was ignored.")
	note(r.Gains(Release.DefaultsAfterDropIns), changed, "A zero in a drop-in turns into the default, as in the main file. Before, it was kept.")
	note(r.Gains(Release.HasCompressibleEnforcement), added, "`enforceNodeAllocatable` can enforce a reservation's CPU alone, with the `-compressible` values.")
	note(r.Gains(Release.BreaksCRIDockerdExec), changed, "`kubectl exec` fails with cri-dockerd, unless the gate `"+WebSocketsGate+"` is off.")
	note(r.Loses(Release.flagsAloneGetEvictionDefaults), changed, "By this release, a kubelet without `--config` has no default for `evictionHard`.")
	stop(r.Gains(Release.RefusesRunOnce), removed, "`runOnce: true` is fatal.")
	stop(r.Gains(Release.RefusesRepeatedEnforcement), changed, "A value that `enforceNodeAllocatable` has twice is fatal.")
	stop(r.Gains(Release.RefusesThresholdAbove100), changed, "An eviction threshold over 100% is fatal.")
	stop(r.Gains(Release.ChecksNodeLabelSyntax), changed, "A malformed label in `--node-labels` is fatal.")
	stop(r.Gains(Release.DecodesProvidersStrictly), changed, "An unknown key in the credential providers' file is fatal.")
	note(r.Loses(Release.KubeadmWritesResolverFlag), changed, "kubeadm puts systemd-resolved's file in `resolvConf`, not in a flag.")
	note(r.Loses(Release.KubeadmSharesResolver), changed, "kubeadm keeps systemd-resolved's file out of the cluster's ConfigMap.")
	note(r.Gains(Release.HasKubeletPatches), added, "kubeadm applies `kubeletconfiguration` patches, for one node's settings.")
	note(r.Gains(Release.HasKubeadmValidate), added, "`kubeadm config validate` is new.")
	note(r.Gains(Release.HasInstanceConfig), changed, "kubeadm keeps the runtime's endpoint in `instance-config.yaml`, not in a flag.")
	note(r.Gains(Release.NeedsInstanceConfig), changed, "kubeadm fails on a node without `instance-config.yaml`.")
	note(r.KubeletConfigMap() == Newest.KubeletConfigMap() && (r-1).KubeletConfigMap() != r.KubeletConfigMap(), changed,
		"The kubelet's ConfigMap is named `"+r.KubeletConfigMap()+"`, without the release.")
	note(r.ImageRepository() != (r-1).ImageRepository(), changed, "kubeadm pulls its images from `"+r.ImageRepository()+"`.")
	note(r.PauseTag() != (r-1).PauseTag(), changed, "The pause image's tag goes from "+(r-1).PauseTag()+" to "+r.PauseTag()+".")
	return changes
}
