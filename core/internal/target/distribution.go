package target

import (
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/feature"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/render"
	"github.com/kgen-project/kgen/core/internal/source"
)

// This file has what the distributions share: the targets that bring their own kubelet and runtime.

// Refusals returns the refusals of the choices that are not at their defaults. Its texts are names with spaces between, and their reason, in turn.
func Refusals(v choice.Values, texts ...string) (found []*choice.Error) {
	for pair := range slices.Chunk(texts, 2) {
		for _, f := range feature.All() {
			if given := f.Text(v); slices.Contains(strings.Fields(pair[0]), f.Name) && given != nil && given[0] != f.Assumed(v) {
				found = append(found, choice.Refuse(f.Name+" installer", pair[1], "Leave "+f.Name+" out, or choose another installer."))
			}
		}
	}
	return found
}

// LimitsOfADistribution returns the choices that no distribution can express.
func LimitsOfADistribution(v choice.Values, name string, oldest catalog.Release) []*choice.Error {
	found := Refusals(v, "cloud-init", "kgen's cloud-init file installs a kubelet, and "+name+" brings its own.",
		"os", "The guide for "+name+" has no commands for one operating system.",
		"runtime-version cni-bin-dir data-dir enforce-reserved", name+" installs and runs the runtime itself.")
	if v.Kubernetes < oldest {
		found = append(found, choice.Refuse("installer kubernetes", "kgen writes for "+name+" only from Kubernetes "+oldest.String()+".",
			"Choose that release or a later one, with from "+v.Kubernetes.String()+" for a guide to the upgrades."))
	}
	if v.Driver() != v.Init.Driver() {
		found = append(found, choice.Refuse("cgroup-driver installer", name+" chooses the cgroup driver for the kubelet and the runtime together.", "Leave cgroup-driver out."))
	}
	return found
}

// LeaveToDistribution takes from a desired node the runtime's and kubeadm's files, and the fields that a distribution sets itself,
// as far as "set" does not ask for them. thresholds is its evictionHard, to which the choices then add.
func LeaveToDistribution(n *desired.Node, thresholds desired.Object, fields ...string) {
	fields = append(fields, strings.Fields("cgroupDriver staticPodPath containerRuntimeEndpoint authentication authorization rotateCertificates clusterDNS evictionHard")...)
	n.Wants = slices.DeleteFunc(n.Wants, func(want desired.Want) bool { return slices.Contains(fields, want.Keys[0]) && want.Cause != "set" })
	n.Settings = n.Settings.Where(func(s desired.Setting) bool { return !s.Standard && !slices.Contains(fields, s.Field) })
	n.Assume(desired.ForCluster, "evictionHard", thresholds, "")
	for _, want := range n.Wants {
		if field := want.Keys[0]; slices.Contains(fields, field) {
			value := desired.With(n.Settings.Value(field), want.Keys[1:], want.Value)
			n.Assume(desired.ForCluster, field, value, "Given with --set.")
			n.Settings.Find(field).Standard = false
		}
	}
	n.Flags = slices.DeleteFunc(n.Flags, func(flag desired.Flag) bool { return flag.Cause == "runtime" })
	n.Sysctls = slices.DeleteFunc(n.Sysctls, func(sysctl desired.Sysctl) bool { return sysctl.Cause == "" })
	n.Tasks = slices.DeleteFunc(n.Tasks, func(task desired.Task) bool { return task.Stage == desired.First })
	n.Files = slices.DeleteFunc(n.Files, func(file desired.File) bool { return file.Cause == "http-proxy" })
	n.Kubeadm, n.RuntimeValues, n.RuntimeWants = nil, nil, nil
}

// AsFlags returns the settings that flags can carry as those flags, and the rest as they are.
func AsFlags(release catalog.Release, settings desired.Settings) (flags []desired.Flag, rest desired.Settings) {
	for _, setting := range settings {
		if made, ok := flagsFor(release, release.Field(setting.Field), setting.Value); ok {
			flags = append(flags, made...)
		} else {
			rest = append(rest, setting)
		}
	}
	return flags, rest
}

func flagsFor(release catalog.Release, field *catalog.Field, value any) (flags []desired.Flag, ok bool) {
	if entries, _ := value.(desired.Object); field.Type == catalog.Object {
		for _, child := range field.Fields {
			if value, isSet := entries[child.Name]; isSet {
				more, ok := flagsFor(release, child, value)
				if flags = append(flags, more...); !ok {
					return nil, false
				}
			}
		}
		return flags, true
	}
	known := release.FlagFor(field.Path)
	if known == nil {
		return nil, false
	}
	// A comma in a value, say, would not come through.
	flag := desired.Flag{Name: known.Name, Value: kubelet.FlagText(known.Name, value)}
	read := kubelet.Resolve(release, kubelet.Inputs{Args: []source.Word{{Text: flag.String()}}})
	return []desired.Flag{flag}, read.Args[0].Fault == kubelet.ArgOK && kubelet.SameValue(field, read.Value(field.Path), value)
}

// Picture returns kubelet-config.yaml for a bundle in which it only shows the chosen settings.
func Picture(n *desired.Node, name string) render.File {
	return render.File{
		Name: render.KubeletConfigName, Apply: render.ForReading,
		Content: render.Header(n) + "# The kubelet gets these settings, over the defaults of " + name + ".\n" + render.KubeletDocument(n.Settings.Chosen()),
		Note:    "The chosen settings, in one place. Do not install it: the other files deliver them.",
	}
}

// LocalThresholds returns the evictionHard with which kind and minikube turn eviction off.
func LocalThresholds() desired.Object {
	return desired.Object{"nodefs.available": "0%", "nodefs.inodesFree": "0%", "imagefs.available": "0%"}
}

// LocalDefaults returns the kubelet settings that kind and minikube share, as YAML.
func LocalDefaults() string {
	return "failSwapOn: false\nimageGCHighThresholdPercent: 100\n" + render.Entry("evictionHard", LocalThresholds())
}
