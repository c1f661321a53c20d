package render

import (
	"fmt"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/quote"
)

// RuntimeFiles returns the runtime's file, and cri-dockerd's service where it is needed.
func RuntimeFiles(n *desired.Node) []File {
	switch {
	case n.Runtime == choice.Containerd:
		return []File{containerd(n)}
	case n.Runtime == choice.CRIO:
		return []File{crio(n)}
	case n.UsesCRIDockerd():
		return []File{docker(n), criDockerd(n)}
	}
	return []File{docker(n)}
}

const pauseReason = "The pause image that goes with this Kubernetes release."

func containerd(n *desired.Node) File {
	schema := n.ContainerdSchema()
	readers := "Read by containerd " + schema.OldestContainerd().String() + " and later."
	if schema != catalog.PortableSchema {
		readers = "The native form of containerd " + n.RuntimeVersion.String() + ". Generate it again for another version."
	}
	var out strings.Builder
	fmt.Fprintf(&out, `%s# If the node has a config.toml, put these keys into it, as kgen apply does. Do not import
# this file: on containerd 1.x an import wipes the main file's CRI settings.

# %s
version = %d
`, ShortHeader, readers, schema)
	entry := func(table []string, reason, key, value string) {
		fmt.Fprintf(&out, "\n%s\n  # %s\n  %s = %s\n", cri.TableName(table...), reason, key, value)
	}
	sandbox := schema.SandboxImageKey()
	entry(sandbox[:len(sandbox)-1], pauseReason, sandbox[len(sandbox)-1], quote.Double(n.PauseImage))
	runc := append(schema.RuntimesTable(), "runc")
	entry(runc, "Naming the handler drops its default type on containerd 1.x, so the type is written out.", "runtime_type", quote.Double(catalog.RuncType))
	entry(append(runc, "options"), "Must match the kubelet's cgroupDriver. Any other handler, such as nvidia, needs the line too.",
		"SystemdCgroup", fmt.Sprint(n.CgroupDriver == choice.DriverSystemd))
	key, value := "bin_dir", quote.Double(n.CNIBinDir)
	if (catalog.Containerd{Version: n.RuntimeVersion}).HasBinDirs() {
		key, value = "bin_dirs", "["+value+"]"
	}
	entry(schema.CNITable(), "Where the network add-on puts its plugins.", key, value)
	return File{
		Name: ContainerdName, Path: catalog.ContainerdPath, Apply: Merge, IsChecked: true, Content: out.String(),
		Note: "containerd's settings. Create it if the node has none; otherwise merge its keys into that file, and do not import it.",
	}
}

func crio(n *desired.Node) File {
	return File{
		Name: CRIOName, Path: CRIOPath, Apply: Create, IsChecked: true,
		Note: "CRI-O's settings, as a drop-in. Create it; the node's other files stay as they are.",
		Content: fmt.Sprintf(`%s
[crio.runtime]
# Must match the kubelet's cgroupDriver.
cgroup_manager = %q
# The one value that suits both drivers. cgroupfs refuses the default, system.slice.
conmon_cgroup = "pod"

[crio.image]
# %s
pause_image = %s

[crio.network]
# Where the network add-on puts its plugins.
plugin_dirs = [%s]
`, ShortHeader, n.CgroupDriver, pauseReason, quote.Double(n.PauseImage), quote.Double(n.CNIBinDir)),
	}
}

func docker(n *desired.Node) File {
	return File{
		Name: DockerName, Path: catalog.DockerPath, Apply: Merge, IsChecked: true,
		Note:    "Docker's cgroup driver, which must match the kubelet's. Create it if the node has none; otherwise merge its key into that file.",
		Content: "{\n  \"exec-opts\": [\"native.cgroupdriver=" + string(n.CgroupDriver) + "\"]\n}\n",
	}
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
