package render

import (
	"fmt"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/quote"
)

// RuntimeFiles returns the runtime's file, and cri-dockerd's service where it is needed.
func RuntimeFiles(p *plan.Plan) []File {
	switch {
	case p.Runtime == choice.Containerd:
		return []File{containerd(p)}
	case p.Runtime == choice.CRIO:
		return []File{crio(p)}
	case p.UsesCRIDockerd():
		return []File{docker(p), criDockerd(p)}
	}
	return []File{docker(p)}
}

// TOMLTable returns a table's name as its header spells it.
func TOMLTable(keys ...string) string {
	var spelt []string
	for _, key := range keys {
		spelt = append(spelt, edit.TOMLKey(key))
	}
	return strings.Join(spelt, ".")
}

const pauseReason = "The pause image that goes with this Kubernetes release."

func containerd(p *plan.Plan) File {
	schema := p.ContainerdSchema()
	readers := "Read by containerd " + schema.OldestContainerd().String() + " and later."
	if schema != catalog.PortableSchema {
		readers = "The native form of containerd " + p.RuntimeVersion.String() + ". Generate it again for another version."
	}
	var out strings.Builder
	fmt.Fprintf(&out, `%s# If the node has a config.toml, put these keys into it, as the guide does. Do not import
# this file: on containerd 1.x an import wipes the main file's CRI settings.

# %s
version = %d
`, shortHeader, readers, schema)
	entry := func(table []string, reason, key, value string) {
		fmt.Fprintf(&out, "\n[%s]\n  # %s\n  %s = %s\n", TOMLTable(table...), reason, key, value)
	}
	sandbox := schema.SandboxImageKey()
	entry(sandbox[:len(sandbox)-1], pauseReason, sandbox[len(sandbox)-1], quote.Double(p.PauseImage))
	runc := append(schema.RuntimesTable(), "runc")
	entry(runc, "Naming the handler drops its default type on containerd 1.x, so the type is written out.", "runtime_type", quote.Double(catalog.RuncType))
	entry(append(runc, "options"), "Must match the kubelet's cgroupDriver. Any other handler, such as nvidia, needs the line too.",
		"SystemdCgroup", fmt.Sprint(p.CgroupDriver == choice.DriverSystemd))
	key, value := "bin_dir", quote.Double(p.CNIBinDir)
	if (catalog.Containerd{Version: p.RuntimeVersion}).HasBinDirs() {
		key, value = "bin_dirs", "["+value+"]"
	}
	entry(schema.CNITable(), "Where the network add-on puts its plugins.", key, value)
	return File{
		Name: ContainerdName, Path: catalog.ContainerdPath, Apply: Merge, Content: out.String(),
		Note: "containerd's settings. Create it if the node has none; otherwise merge its keys into that file, and do not import it.",
	}
}

func crio(p *plan.Plan) File {
	return File{
		Name: CRIOName, Path: "/etc/crio/crio.conf.d/90-kgen.conf", Apply: Create,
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
`, shortHeader, p.CgroupDriver, pauseReason, quote.Double(p.PauseImage), quote.Double(p.CNIBinDir)),
	}
}

func docker(p *plan.Plan) File {
	return File{
		Name: DockerName, Path: catalog.DockerPath, Apply: Merge,
		Note:    "Docker's cgroup driver, which must match the kubelet's. Create it if the node has none; otherwise merge its key into that file.",
		Content: "{\n  \"exec-opts\": [\"native.cgroupdriver=" + string(p.CgroupDriver) + "\"]\n}\n",
	}
}

func criDockerd(p *plan.Plan) File {
	flags := "--network-plugin=cni --cni-bin-dir=" + p.CNIBinDir + " --pod-infra-container-image=" + p.PauseImage
	if p.Init == choice.Systemd {
		return File{
			Name: "cri-dockerd.conf", Path: "/etc/systemd/system/cri-docker.service.d/90-kgen.conf", Apply: Create,
			Note: "A drop-in for the service of cri-dockerd, which stands between the kubelet and Docker. Create it.",
			Content: shortHeader + `[Service]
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
