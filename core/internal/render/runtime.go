package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/stable"
)

// RuntimeFiles returns the runtime's file first, then cri-dockerd's service where it is needed, and what the choices add.
func RuntimeFiles(n *desired.Node) []File {
	var files []File
	switch {
	case n.Runtime == choice.Containerd:
		files = []File{containerd(n)}
	case n.Runtime == choice.CRIO:
		files = []File{crio(n)}
	case n.UsesCRIDockerd():
		files = []File{docker(n), criDockerd(n)}
	default:
		files = []File{docker(n)}
	}
	return append(files, filesFor(n, n.Services()...)...)
}

// tomlTables writes values under their tables, each after its reason. Those of no table come first, as TOML demands.
func tomlTables(values []desired.Assignment, indent string) string {
	tables, bodies := []string{""}, map[string]string{}
	for _, v := range values {
		table, last, lead := "", len(v.Keys)-1, "\n"
		if last > 0 {
			table, lead = "\n"+cri.TableName(v.Keys[:last]...)+"\n", indent
		}
		if !slices.Contains(tables, table) {
			tables = append(tables, table)
		}
		bodies[table] += lead + "# " + v.Reason + "\n" + strings.Trim(lead, "\n") + v.Keys[last] + " = " + edit.InlineTOML(v.Value) + "\n"
	}
	var out strings.Builder
	for _, table := range tables {
		out.WriteString(table + bodies[table])
	}
	return out.String()
}

const (
	pauseReason = "The pause image that goes with this Kubernetes release."
	cniReason   = "Where the network add-on puts its plugins."
)

func containerd(n *desired.Node) File {
	schema := n.ContainerdSchema()
	readers := "Read by containerd " + schema.OldestContainerd().String() + " and later."
	if n.Registries != nil {
		readers = "Read by containerd 1.5 and later."
	}
	if schema != catalog.PortableSchema {
		readers = "The native form of containerd " + n.RuntimeVersion.String() + ". Generate it again for another version."
	}
	runc := append(schema.RuntimesTable(), "runc")
	cni := desired.Assignment{Keys: append(schema.CNITable(), "bin_dir"), Value: n.CNIBinDir, Reason: cniReason}
	if (catalog.Containerd{Version: n.RuntimeVersion}).HasBinDirs() {
		cni.Keys, cni.Value = append(schema.CNITable(), "bin_dirs"), []any{n.CNIBinDir}
	}
	values := []desired.Assignment{
		{Keys: schema.SandboxImageKey(), Value: n.PauseImage, Reason: pauseReason},
		{
			Keys: slices.Concat(runc, []string{"runtime_type"}), Value: catalog.RuncType,
			Reason: "Naming the handler drops its default type on containerd 1.x, so the type is written out.",
		},
		{
			Keys: slices.Concat(runc, []string{"options", "SystemdCgroup"}), Value: n.CgroupDriver == choice.DriverSystemd,
			Reason: "Must match the kubelet's cgroupDriver. Any other handler, such as nvidia, needs the line too.",
		},
		cni,
	}
	for _, value := range n.RuntimeValues {
		if value.Kind == desired.CRIPlugin {
			value.Keys = cri.Place(schema, value.Keys...)
		}
		values = append(values, value)
	}
	content := fmt.Sprintf(`%s# If the node has a config.toml, put these keys into it, as kgen apply does. Do not import
# this file: on containerd 1.x an import wipes the main file's CRI settings.

# %s
version = %d
%s`, ShortHeader, readers, schema, tomlTables(values, "  "))
	return File{
		Name: "containerd-config.toml", Path: catalog.ContainerdPath, Apply: Merge, IsChecked: true, Content: content,
		Note: "containerd's settings. Create it if the node has none; otherwise merge its keys into that file, and do not import it.",
	}
}

func crio(n *desired.Node) File {
	value := func(path string, value any, reason string) desired.Assignment {
		return desired.Assignment{Keys: strings.Split(path, "."), Value: value, Reason: reason}
	}
	values := append([]desired.Assignment{
		value("crio.runtime.cgroup_manager", n.CgroupDriver, "Must match the kubelet's cgroupDriver."),
		value("crio.runtime.conmon_cgroup", "pod", "The one value that suits both drivers. cgroupfs refuses the default, system.slice."),
		value("crio.image.pause_image", n.PauseImage, pauseReason),
		value("crio.network.plugin_dirs", []any{n.CNIBinDir}, cniReason),
	}, n.RuntimeValues...)
	// A table comes before those below it.
	stable.Sort(values, func(a, b desired.Assignment) int { return min(len(a.Keys), 3) - min(len(b.Keys), 3) })
	return File{
		Name: "crio-config.conf", Path: CRIOPath, Apply: Create, IsChecked: true, Content: ShortHeader + tomlTables(values, ""),
		Note: "CRI-O's settings, as a drop-in. Create it; the node's other files stay as they are.",
	}
}

func docker(n *desired.Node) File {
	file := File{
		Name: "docker-daemon.json", Path: catalog.DockerPath, Apply: Merge, IsChecked: true,
		Note: "Docker's cgroup driver, which must match the kubelet's. Create it if the node has none; otherwise merge its key into that file.",
	}
	var settings any = desired.Object{"exec-opts": []any{cri.DockerDriverOption + "=" + string(n.CgroupDriver)}}
	for _, value := range n.RuntimeValues {
		settings = desired.With(settings, value.Keys, value.Value)
		file.Note = "Docker's settings. Create it if the node has none; otherwise merge its keys into that file."
	}
	file.Content = edit.RenderJSON(settings)
	return file
}

func criDockerd(n *desired.Node) File {
	flags := "--network-plugin=cni --cni-bin-dir=" + n.CNIBinDir + " --pod-infra-container-image=" + n.PauseImage
	if n.Init == choice.Systemd {
		return File{
			Name: "cri-dockerd.conf", Path: "/etc/systemd/system/cri-docker.service.d/90-kgen.conf", Apply: Create,
			Note: "A drop-in for the service of cri-dockerd, which stands between the kubelet and Docker. Create it.",
			Content: ShortHeader + `[Service]
# cri-dockerd has no settings file. It takes the cgroup driver from Docker.
ExecStart=
ExecStart=/usr/bin/cri-dockerd --container-runtime-endpoint=fd:// ` + flags + "\n",
		}
	}
	return File{
		Name: "cri-dockerd.initd", Path: "/etc/init.d/cri-dockerd", Apply: Create, Executable: true,
		Note: "The service of cri-dockerd, which stands between the kubelet and Docker. Create it.",
		Content: openRCScript("cri-dockerd", "The CRI for Docker",
			`command_args="--container-runtime-endpoint=`+catalog.CRIDockerdEndpoint+" "+flags+`"`+"\n", "need docker"),
	}
}
