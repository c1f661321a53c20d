package guide

import (
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/render"
)

func (b Bundle) newNode(installer Installer) []Part {
	steps := slices.Concat([]Step{b.bootWithCloudInit(installer)}, b.Tasks(desired.First, ""), []Step{b.testHost()},
		b.preparation(installer), installer.Start, []Step{b.networkAddOn()}, b.Tasks(desired.InCluster, WithKubectl))
	for i := range steps {
		steps[i].Rollback = nil
	}
	existing := strings.Replace(b.Node.Command, "kgen generate", "kgen generate --from "+b.Kubernetes.String(), 1)
	return []Part{{Title: "Set up the node", Steps: steps}, {Title: "Roll back", Body: Join(
		P("This takes the node out of service"+If(b.Kubeadm && b.Role == choice.ControlPlane, ", deletes the cluster's data")+" and puts the old files back.",
			"Then remove the packages that you do not want, and reboot."+If(b.Role != choice.ControlPlane, " In the cluster, delete the Node with `kubectl delete node`.")),
		Sh(installer.Reset, b.undoTasks(), b.Restore(""), If(!b.Swap.OnHost() && !b.openRC(), "systemctl unmask swap.target")),
		P("**For a node that already runs Kubernetes**, get another guide: choose its release under \"The node runs now\" on the page, or run", Code(existing)+"."))}}
}

// preparation returns a new node's steps, up to the one that needs the cluster's credentials.
func (b Bundle) preparation(installer Installer) []Step {
	install := Step{
		Title: "Install Kubernetes",
		Do: Join(b.PrepareInstaller().Do, P(b.installNote(), b.EnforcementWarning()),
			Sh(b.unless("kubelet", b.install(installer.Programs...)), b.installCNIPlugins(), installer.Setup,
				b.Put("", slices.Concat(render.ServiceFiles(b.Node), b.Named(installer.Files...))...)),
			Sh(b.reloadServices())),
		Verify: Test("kubelet --version | grep -F v"+b.Kubernetes.String()+".", "test -x "+b.CNIBinDir+"/loopback"),
	}
	return slices.Concat([]Step{b.saveScripts(), b.prepareHost()}, b.Tasks(desired.OnHost, ""), []Step{b.installRuntime(), b.configureRuntime(), install})
}

// unless leaves out an install under cloud-init, if the machine's image has the program.
func (b Bundle) unless(program, commands string) string {
	if !b.Node.CloudInit {
		return commands
	}
	return "if ! command -v " + program + " >/dev/null; then\n" + render.Indent(commands, "  ") + "\nfi"
}

// reloadServices makes the init system's new files count.
func (b Bundle) reloadServices() string {
	if b.openRC() || b.Node.ReservedCgroup == "" {
		return If(!b.openRC() && !b.Kubeadm, "systemctl daemon-reload")
	}
	return b.Restart(b.Services()...)
}

// Preparation returns the commands of a new node's steps, up to the one that needs the cluster's credentials.
func (b Bundle) Preparation(installer Installer) string {
	var script []string
	for _, step := range slices.Concat(b.Tasks(desired.First, ""), b.preparation(installer)) {
		// A runtime on the wrong driver starts and looks well, so the tests run too. Under set -e, only a list's last command counts.
		for _, block := range Join(step.Do, If(step.Title != hostTitle, step.Verify)) {
			script = append(script, If(block.Language == "sh", strings.TrimSuffix(block.Text, "\n")+If(!strings.HasSuffix(block.Text, "\nEOF\n"), " || exit")))
		}
	}
	return Lines(script...)
}

func (b Bundle) bootWithCloudInit(installer Installer) Step {
	return If(b.Node.CloudInit, Step{
		Title: "Boot the machine with cloud-init",
		Do: P("Give `cloud-config.yaml` to a new machine as its user data. It does the steps before **"+installer.Start[0].Title+"**. Go on there, in `/var/lib/kgen`.",
			"It holds no secret, since anything on the machine may be able to read its user data.",
			If(b.Runtime == choice.CRIO && b.fromVendor() == "", "The machine's image must already have CRI-O."),
			If(b.OS().Name == choice.RaspberryPi, "**Reboot once it has finished**, to turn the memory cgroup on."),
			If(b.openRC(), "If cgroups were mounted in the other layout, reboot once it has finished.")),
		Verify: Join(P("on the machine. If it fails, `/var/log/cloud-init-output.log` says why."), Test("cloud-init status --wait")),
	})
}

// AddressNote says how a node gets addresses other than one of IPv4.
func (b Bundle) AddressNote() string {
	return If((b.DualStack() || b.IPv6First()) && !b.Has("node-ip"),
		"The kubelet reports one IPv4 address by default. To give it this node's own, generate the files with `--node-ip`.")
}

func (b Bundle) networkAddOn() Step {
	serving := If(b.Node.Settings.Value("serverTLSBootstrap") == true,
		"With `serverTLSBootstrap`, `kubectl logs` fails until you approve the node's serving certificate with `kubectl certificate approve`.")
	if b.Role != choice.ControlPlane {
		return Step{
			Title:  "Wait for the node to be Ready",
			Do:     P("The cluster's network add-on starts on the node by itself, and the node is Ready once it has.", serving, WithKubectl),
			Verify: Test(nodeReady),
		}
	}
	podRange := "Flannel and some others need a pod range: for those, choose `--pod-cidr` before you create the cluster."
	if b.PodCIDR != "" {
		podRange = "Its pod range must be " + Code(b.PodCIDR) + "."
	}
	return Step{
		Title: "Install a network add-on",
		Do: Join(P("The node is not Ready until pods have a network.",
			"Choose [an add-on](https://kubernetes.io/docs/concepts/cluster-administration/addons/) that supports "+b.Kubernetes.String()+
				", and set `NETWORK_ADDON` to its manifest's file or address.", podRange,
			If(b.Get("kube-proxy") == "none", "There is no kube-proxy, so the add-on must route Services, and be told the API server's own address."),
			If(b.CNIBinDir != choice.DefaultCNIBinDir, "It must put its plugins in "+Code(b.CNIBinDir)+"."), serving, WithKubectl),
			Sh(`kubectl apply -f "${NETWORK_ADDON:?}"`)),
		Verify: Test(nodeReady),
	}
}
