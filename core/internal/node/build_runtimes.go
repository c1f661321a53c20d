package node

import (
	"cmp"
	"slices"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/service"
	"github.com/kgen-project/kgen/core/internal/source"
)

// chooseRuntime returns the runtime that was given, that the kubelet talks to, or whose files are there.
func (l *loader) chooseRuntime() choice.Runtime {
	if l.Facts.Runtime != "" {
		return l.Facts.Runtime
	}
	var present []choice.Runtime
	if len(l.ContainerdDocs) > 0 || l.broken[ContainerdFile] || l.crictlInfo != nil {
		present = append(present, choice.Containerd)
	}
	if len(l.CRIODocs) > 0 || l.broken[CRIOFile] {
		present = append(present, choice.CRIO)
	}
	if l.DockerDoc != nil || l.broken[DockerFile] {
		present = append(present, choice.Docker)
	}
	// Podman has a registries.conf too, so it names the runtime only if no other file does.
	if present == nil && len(l.looseRegistries) > 0 {
		present = append(present, choice.CRIO)
	}
	for _, k := range l.Active() {
		endpoint, _ := k.Endpoint()
		switch {
		case k.UsesDockershim():
			return choice.Docker
		case endpoint != "":
			return cri.Owner(endpoint)
		case k.Inputs.WholeCommand && k.Complete() && k.Plan == nil && l.Release.HasEndpointField() && len(present) != 1:
			return choice.Containerd
		}
	}
	// Docker's packages bring containerd along, with its CRI turned off.
	if len(present) == 1 || len(present) == 2 && present[1] == choice.Docker && !l.Release.HasDockershim() {
		return present[0]
	}
	return ""
}

func (l *loader) buildRuntimes() {
	if l.Setup != nil {
		return
	}
	l.Facts.Runtime = l.chooseRuntime()
	if l.Facts.Runtime != choice.CRIO {
		for _, doc := range l.looseRegistries {
			l.notUsed(doc.Span.File, "it is for CRI-O, which is not known to be the node's runtime", false)
		}
	}
	version := l.Facts.RuntimeVersion
	if l.Facts.Runtime == choice.Docker || slices.ContainsFunc(l.Active(), (*Kubelet).usesDocker) {
		l.Docker = cri.ReadDocker(l.DockerDoc, l.runtimeArgs[choice.Docker], l.Facts.Values)
		l.readPullSettings(l.Docker)
		if l.IsRoot {
			units, _ := l.unitFiles(shimUnit)
			l.Docker.Docker.ShimArgs = service.FromSystemd(service.Unit{Program: "cri-dockerd", Files: units, Find: l.finder(EnvFile)}).Args
		} else if shim := l.looseDaemon(shimUnit, "cri-dockerd"); shim != nil {
			l.Docker.Docker.ShimArgs = shim.Args
		}
		l.Docker.Docker.NetworkPlugin = l.networkPlugin(l.Docker.Docker.ShimArgs)
	}
	switch args := l.runtimeArgs[l.Facts.Runtime]; {
	case l.full:
	case l.Facts.Runtime == choice.Containerd && l.crictlInfo != nil && len(l.ContainerdDocs) == 0:
		l.Runtimes = append(l.Runtimes, cri.ReadCrictlInfo(l.crictlInfo))
	case l.Facts.Runtime == choice.Containerd && !l.broken[ContainerdFile]:
		versions := []catalog.Containerd{{Version: version}}
		isSnippet := !l.IsRoot && len(l.ContainerdDocs) == 1 && IsSnippet(l.ContainerdDocs[0])
		if !version.Known() {
			var schema catalog.Schema
			for _, doc := range l.ContainerdDocs {
				schema = max(schema, cri.SchemaOf(doc))
				if isSnippet {
					schema = cri.ImpliedSchema(doc)
				}
			}
			versions = l.Release.LikelyContainerds(schema)
		}
		for _, version := range versions {
			l.Runtimes = append(l.Runtimes, cri.ReadContainerd(version, l.ContainerdDocs, isSnippet))
		}
	case l.Facts.Runtime == choice.CRIO && !l.broken[CRIOFile]:
		l.Runtimes = append(l.Runtimes, cri.ReadCRIO(catalog.CRIO{Version: cmp.Or(version, l.Release.CRIO().Version)}, l.CRIODocs, args))
	case l.Facts.Runtime == choice.Docker && !l.broken[DockerFile]:
		l.Runtimes = append(l.Runtimes, l.Docker)
	}
	if l.Facts.Runtime != choice.Docker {
		l.readPullSettings(l.Runtimes...)
	}
	l.takeDriverFromRuntime()
}

// networkPlugin returns what connects pods under Docker. dockershim has no plugin by default, and cri-dockerd has CNI.
func (l *loader) networkPlugin(shimArgs []source.Word) cri.Value {
	for _, k := range l.Active() {
		if arg := k.Flag("network-plugin"); arg != nil && (k.UsesDockershim() || !l.Release.HasDockershim()) {
			return cri.Value{Value: arg.Value, At: arg.Span}
		} else if k.UsesDockershim() && k.Plan == nil && k.Inputs.WholeCommand {
			return cri.Value{Value: "", At: l.Service.Command}
		}
	}
	if plugin := cri.LastFlag(shimArgs, "--network-plugin"); plugin.Written() {
		return cri.Value{Value: plugin.Text(), At: plugin.At}
	}
	return cri.Value{}
}

func (k *Kubelet) usesDocker() bool {
	endpoint, _ := k.Endpoint()
	return k.UsesDockershim() || cri.Owner(endpoint) == choice.Docker
}

// takeDriverFromRuntime lets the runtime's driver win, where every reading of its files reports the same one.
func (l *loader) takeDriverFromRuntime() {
	var reported cri.Handler
	for i, r := range l.Runtimes {
		if !r.ReportsDriver || len(r.Docs) == 0 || len(r.Handlers) == 0 || i > 0 && r.Handlers[0].Driver != reported.Driver {
			return
		}
		reported = r.Handlers[0]
	}
	for _, k := range l.Active() {
		if reported.Driver != "" && k.AsksForDriver() {
			k.Override("cgroupDriver", string(reported.Driver), kubelet.FromRuntime, reported.Setting.At)
		}
	}
}
