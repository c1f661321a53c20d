package node

import (
	"cmp"
	"path"
	"slices"
	"time"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/host"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// A Kubelet is one kubelet's merged settings.
type Kubelet struct {
	*kubelet.Settings
	// Plan is the kubeadm file that would set this kubelet up; nil for the one that the node runs.
	Plan *kubeadm.File
	// PlanDoc is the document of Plan with the flags. It may be nil.
	PlanDoc *kubeadm.Doc
	// Superseded is true for a plan on a node that has its kubelet's own config file,
	// and for files that a pasted command line shows not to be in force.
	Superseded bool
	// Resolver is the file that resolvConf names, if that was read.
	Resolver *host.Resolver
	// CPUState and MemoryState are what the managers last wrote down, or nil.
	CPUState, MemoryState *tree.Doc
	// Providers are the files of the image credential providers.
	Providers []HostDoc
	// DumpedBy is the release that served the kubelet's dump, if that is known to be another. StaleDefaults are
	// the settings that were left out of the dump, as defaults of that release alone.
	DumpedBy      catalog.Release
	StaleDefaults []*kubelet.Setting
}

// Anchor returns the place to show for a setting: where it is written, or else the top of the kubelet's files.
func (k *Kubelet) Anchor(path string) source.Span {
	if setting := k.Setting(path); setting != nil && setting.Kind != kubelet.FromRuntime && setting.Span.File != nil {
		return setting.Span
	}
	switch in := k.Inputs; {
	case in.Distribution != nil:
		return in.Distribution.At
	case in.Config != nil && in.Config.Root != nil:
		if kind := in.Config.Root.Entry("kind"); kind != nil {
			return kind.KeySpan
		}
		return in.Config.Root.Span
	case k.PlanDoc != nil:
		return k.PlanDoc.At()
	case len(in.Args) > 0:
		return in.Args[0].Span
	case len(in.Patches) > 0:
		return in.Patches[0].Span
	}
	return source.Span{}
}

// UsesDockershim reports whether the kubelet is known to talk to Docker by itself.
func (k *Kubelet) UsesDockershim() bool {
	if !k.Release.HasDockershim() || k.Inputs.Distribution != nil {
		return false
	}
	if flag := k.Flag("container-runtime"); flag != nil {
		return flag.Value == "docker"
	}
	if k.Plan != nil {
		return k.Inputs.Kubeadm.CRISocket != "" && cri.SocketPath(k.Inputs.Kubeadm.CRISocket) == cri.SocketPath(catalog.DockershimSocket)
	}
	// kubeadm writes --container-runtime=remote to its own file, or not at all.
	return k.Inputs.WholeCommand || slices.ContainsFunc(k.Inputs.Args, func(arg source.Word) bool {
		return arg.Span.File != nil && arg.Span.File.Path == catalog.KubeadmFlagsPath
	})
}

// Endpoint returns the runtime endpoint that the kubelet is given, and where. It is empty if none is written.
func (k *Kubelet) Endpoint() (string, source.Span) {
	if flag := k.Flag("container-runtime-endpoint"); flag.Text() != "" {
		return flag.Value, flag.Span
	}
	if socket := k.Inputs.Kubeadm; socket.CRISocket != "" {
		return socket.CRISocket, socket.CRISocketSpan
	}
	if setting := k.Setting("containerRuntimeEndpoint"); setting.Written() {
		return setting.Text(), setting.Span
	}
	return "", source.Span{}
}

// AsksForDriver reports whether the kubelet takes the cgroup driver from a runtime that reports one.
func (k *Kubelet) AsksForDriver() bool {
	const gate = "KubeletCgroupDriverFromCRI"
	if k.Release.Gate(gate) == nil {
		return k.Release.TakesDriverFromCRI()
	}
	return k.Gate(gate)
}

// SetFlag returns the edits that give a kubelet a flag, or none if its command line is unknown.
func (k *Kubelet) SetFlag(name, value string) []edit.Op {
	switch doc, text := k.PlanDoc, "--"+name+"="+value; {
	case k.Flag(name) != nil:
		return []edit.Op{edit.ReplaceFlag(text, k.Flag(name).Words...)}
	case k.Inputs.Distribution != nil:
		if add := k.Inputs.Distribution.AddFlag; add != nil {
			return add(text)
		}
	case doc != nil && doc.API.ExtraArgsAreList():
		return []edit.Op{edit.Append(doc.Doc, edit.Pairs{{Key: "name", Value: name}, {Key: "value", Value: value}}, doc.Path(append(doc.Registration(), "kubeletExtraArgs")...)...)}
	case doc != nil:
		return []edit.Op{edit.Set(doc.Doc, value, doc.Path(append(doc.Registration(), "kubeletExtraArgs", name)...)...)}
	case len(k.Inputs.Args) > 0:
		return []edit.Op{edit.AddFlag(k.Inputs.Args[len(k.Inputs.Args)-1], text)}
	}
	return nil
}

// RootDir returns the folder of the kubelet's state.
func (k *Kubelet) RootDir() string {
	return path.Clean(cmp.Or(k.Flag("root-dir").Text(), catalog.KubeletDir))
}

// ShutdownPeriod returns how long the kubelet wants to hold up a shutdown for its pods.
func (k *Kubelet) ShutdownPeriod() time.Duration {
	var sum time.Duration
	for _, item := range k.List("shutdownGracePeriodByPodPriority") {
		period, _ := item.(map[string]any)
		seconds, _ := period["shutdownGracePeriodSeconds"].(int64)
		sum += time.Duration(seconds) * time.Second
	}
	return cmp.Or(sum, k.Duration("shutdownGracePeriod"))
}
