package guide

import (
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/quote"
	"github.com/kgen-project/kgen/core/internal/render"
)

func (w writer) newNode() Part {
	steps := []Step{w.bootWithCloudInit(), w.prepareOpenRC(), w.prepareKernel(), w.prepareSwap(), w.installRuntime(), w.configureRuntime(),
		w.PrepareInstaller(), w.installKubernetes(), w.prepareServices(false)}
	switch {
	case !w.Kubeadm:
		steps = append(steps, w.installKubeletConfig(), w.giveCredentials(), w.startKubelet())
	case w.Role == choice.Worker:
		steps = append(steps, w.installKubeadmFiles(), w.join(), w.applyStranded())
	default:
		steps = append(steps, w.installKubeadmFiles(), w.initCluster(), w.applyStranded())
	}
	return Part{Title: "Set up a new node", Steps: append(steps, w.networkAddOn())}
}

// makeManifestsDir does what a package would. Without the folder, the kubelet logs an error every second.
const makeManifestsDir = "mkdir -p /etc/kubernetes/manifests"

func (w writer) installKubernetes() Step {
	step := Step{Title: "Install Kubernetes", Verify: Test(w.isInstalled()), Back: "remove the packages, or the programs from `/usr/bin`."}
	if !w.Kubeadm {
		step.Do = Join(w.InstallNote(), Sh(w.Install("kubelet", "kubectl")))
		return step
	}
	step.Do = Join(w.InstallNote(), Sh(w.Install("kubelet", "kubeadm", "kubectl")))
	if !w.openRC() && !w.Release.HasPackages() {
		const unit = "/etc/systemd/system/kubelet.service"
		environment := "EnvironmentFile=-" + catalog.KubeadmFlagsPath + "\nEnvironmentFile=-/etc/default/kubelet\n"
		arguments := render.JoinFlags(plan.CredentialFlags(), " \\\n  ") + " \\\n  $KUBELET_KUBEADM_ARGS $KUBELET_EXTRA_ARGS"
		step.Do = Join(step.Do, "kubeadm also needs `conntrack`, `crictl` and the CNI plugins, and a service for the kubelet:",
			Sh("systemctl cat kubelet >/dev/null 2>&1 || cat >"+unit+" "+quote.Heredoc(render.SystemdKubelet(w.RuntimeServices(), environment, arguments)),
				"systemctl daemon-reload", makeManifestsDir))
	}
	return step
}

func (w writer) installKubeadmFiles() Step {
	files := w.named(render.KubeadmConfigName, catalog.PatchName)
	why := "Before " + firstPatches() + ", kubeadm cannot patch one node's kubelet settings, so this node's own are flags in `kubeletExtraArgs`. The kubelet calls them deprecated, but they work."
	if w.Release.HasKubeletPatches() {
		why = "kubeadm gives every node the cluster's kubelet settings, and writes them again at each upgrade. The patch holds this node's own. " +
			"It applies only when asked for, so give `--patches " + catalog.PatchesDir + "` to every join and upgrade on this node."
	} else if len(w.routes.Flags) == 0 {
		why = ""
	}
	return Step{
		Title:  "Install kubeadm's files",
		Do:     Join(why, Sh(create(files))),
		Verify: Join(Test(created(files)), ifDifferent),
		Back:   Sh(remove(files)),
	}
}

func (w writer) reset() string {
	return Join("this wipes the node's part in the cluster"+If(w.Role != choice.Worker, ", etcd's data included")+".",
		Sh("kubeadm reset --force --cri-socket "+quote.Shell(w.p.Endpoint)))
}

func (w writer) addressNote() string {
	return If(w.p.DualStack() || w.p.IPv6First(), "The kubelet reports one IPv4 address unless told otherwise. Give it this node's own with the flag `--node-ip`, which has no field.")
}

func (w writer) initCluster() Step {
	return Step{
		Title: "Create the cluster",
		Do: Join(Sentences("The first line pins the control plane to the kubeadm that you installed.",
			"For more than one control plane node, add `controlPlaneEndpoint` to the ClusterConfiguration now: it is hard to add later.", w.addressNote()),
			Sh(`sed -i "s/^kubernetesVersion: stable.*/kubernetesVersion: $(kubeadm version -o short)/" `+render.KubeadmConfigPath,
				w.Enable("kubelet"),
				"kubeadm init --config "+render.KubeadmConfigPath,
				"export KUBECONFIG=/etc/kubernetes/admin.conf"),
			"For each worker, generate a bundle with `--role worker`. The join command that kubeadm prints would leave out that node's own settings."),
		Verify: Join(Test(w.healthy(), w.driverArrived()), w.KubeletLog()),
		Back:   w.reset(),
	}
}

// healthy tests the kubelet, by its service where "set" has moved its health port.
func (w writer) healthy() string {
	if w.p.Settings.Value("healthzPort") != nil || w.p.Settings.Value("healthzBindAddress") != nil {
		return w.Running("kubelet")
	}
	return w.KubeletHealthy()
}

// driverArrived tests the cgroup that the kubelet made for pods, since /configz can show a driver that is not in use.
func (w writer) driverArrived() string {
	if w.p.Settings.Value("cgroupRoot") != nil || w.p.Settings.Value("cgroupsPerQOS") == false {
		return ""
	}
	return "test -d /sys/fs/cgroup/" + If(w.Cgroup == choice.CgroupV1, "memory/") + "kubepods" + If(w.p.CgroupDriver == choice.DriverSystemd, ".slice")
}

const joinVariables = "On a control plane node, `kubeadm token create --print-join-command` prints an address, a token and a hash. " +
	"On this node, set `API_SERVER`, `TOKEN` and `CA_HASH` to them, the hash with its `sha256:`."

func (w writer) join() Step {
	step := Step{Title: "Join the cluster", Verify: Join(Test(w.healthy(), w.driverArrived()), w.KubeletLog()), Back: w.reset()}
	if !w.Release.HasKubeletPatches() {
		step.Do = Join(Sentences(joinVariables, w.addressNote()), Sh("chmod 600 "+render.KubeadmConfigPath,
			`sed -i -e "s|`+render.ExampleAPIServer+`|'${API_SERVER:?}'|" -e "s|`+render.ExampleToken+`|${TOKEN:?}|" \
  -e "s|sha256:0\{64\}|${CA_HASH:?}|" `+render.KubeadmConfigPath,
			w.Enable("kubelet"), "kubeadm join --config "+render.KubeadmConfigPath))
		return step
	}
	checks := plan.IgnoredPreflightErrors(w.Release, w.Swap, w.Cgroup)
	step.Do = Join(Sentences(joinVariables, w.addressNote()), Sh(w.Enable("kubelet"),
		`kubeadm join "${API_SERVER:?}" --patches `+catalog.PatchesDir+` \
  --token "${TOKEN:?}" --discovery-token-ca-cert-hash "${CA_HASH:?}" \
  --cri-socket `+quote.Shell(w.p.Endpoint)+If(checks != nil, " --ignore-preflight-errors="+strings.Join(checks, ","))),
		"Or put the three values into "+Code(render.KubeadmConfigPath)+" and pass that with `--config`. It names the patches itself, and kubeadm refuses `--patches` beside it.")
	return step
}

// applyStranded covers the settings that an old kubeadm has no way to bring to one node.
func (w writer) applyStranded() Step {
	if len(w.routes.Stranded) == 0 {
		return Step{}
	}
	const name = "kubelet-remaining.yaml"
	return Step{
		Title: "Add the settings that kubeadm cannot carry",
		Do: Join("Before "+firstPatches()+", kubeadm has no patch for one node, and no flag can carry these. So merge them into the file that it wrote. "+
			"Each upgrade undoes this: repeat it then, or put them in the ConfigMap "+Code(w.Release.KubeletConfigMap())+" if they suit every node.",
			Sh("cat >"+name+" "+quote.Heredoc(render.Bare(w.routes.Stranded)), mergeIntoNode(name, BackupSuffix), w.Restart("kubelet"))),
		Verify: Test(w.healthy()),
		Back:   Sh(Restore(catalog.KubeletConfigPath), w.Restart("kubelet")),
	}
}

// detectResolver returns the commands that do for a manual install what kubeadm does by itself.
func (w writer) detectResolver() string {
	if w.Kubeadm || w.openRC() || w.p.Settings.Value("resolvConf") != nil {
		return ""
	}
	return "if systemctl is-active --quiet systemd-resolved && ! grep -q '^resolvConf:' " + catalog.KubeletConfigPath + "; then\n" +
		"  echo 'resolvConf: " + catalog.ResolvedConfPath + "' >>" + catalog.KubeletConfigPath + "\nfi"
}

func (w writer) installKubeletConfig() Step {
	files := w.named(render.KubeletConfigName)
	step := Step{
		Title:  "Install the kubelet's settings",
		Do:     Sh(create(files), makeManifestsDir, w.detectResolver()),
		Verify: Join(Test(created(files)), ifDifferent),
		Back:   Sh(remove(files)),
	}
	if w.detectResolver() != "" {
		step.Verify = Join(Test("grep -vx 'resolvConf: "+catalog.ResolvedConfPath+"' "+catalog.KubeletConfigPath+" | diff - "+render.KubeletConfigName), ifDifferent)
		step.Back = Sh("sed -i '\\|^resolvConf: "+catalog.ResolvedConfPath+"$|d' "+catalog.KubeletConfigPath, remove(files))
	}
	return step
}

func (w writer) giveCredentials() Step {
	const config = "  kubectl config --kubeconfig " + plan.BootstrapKubeconfigPath
	return Step{
		Title: "Give the kubelet its credentials",
		Do: Join(Sentences(
			If(w.Role != choice.Worker, "kgen does not make a control plane: put your own certificates on the node, and the static pods of etcd, the API server, "+
				"the controller manager and the scheduler in `/etc/kubernetes/manifests`. The API server's `--service-cluster-ip-range` must be "+Code(w.p.ServiceCIDR)+
				If(w.p.PodCIDR != "", ", and the controller manager's `--cluster-cidr` "+Code(w.p.PodCIDR))+"."),
			"Copy the cluster's CA certificate to "+Code(plan.ClientCAPath)+". Set `API_SERVER` to the API server's host and port, and `TOKEN` to a bootstrap token.",
			"The kubelet trades the token for a certificate of its own, which the cluster must be set up to approve."),
			Sh("if [ ! -e "+plan.BootstrapKubeconfigPath+" ]; then",
				config+` set-cluster default --server "https://${API_SERVER:?}" --certificate-authority `+plan.ClientCAPath,
				config+` set-credentials bootstrap --token "${TOKEN:?}"`,
				config+" set-context default --cluster default --user bootstrap",
				config+" use-context default", "fi")),
		Verify: Test("test -s "+plan.ClientCAPath, "test -s "+plan.BootstrapKubeconfigPath),
		Back:   "delete the token in the cluster, and " + Code(plan.BootstrapKubeconfigPath) + " if this step made it.",
	}
}

func (w writer) startKubelet() Step {
	return Step{
		Title:  "Start the kubelet",
		Do:     Join(w.addressNote(), Sh(w.Enable("kubelet"), w.Restart("kubelet"))),
		Verify: Join(Test(w.healthy(), w.driverArrived()), w.KubeletLog()),
		Back:   Sh(w.Service("stop", "kubelet")),
	}
}

func (w writer) networkAddOn() Step {
	serving := If(w.p.Settings.Value("serverTLSBootstrap") == true,
		"With `serverTLSBootstrap`, `kubectl logs` fails until you approve the node's serving certificate with `kubectl certificate approve`.")
	if w.Role == choice.Worker {
		return Step{
			Title:  "Wait for the node to be Ready",
			Do:     Sentences("The cluster's network add-on starts on the node by itself, and the node is Ready once it has.", serving),
			Verify: Join("where `kubectl` is the cluster's admin.", Test(NodeReady())),
			Back:   Sh("kubectl delete node " + NodeName),
		}
	}
	podRange := "Flannel and some others need Kubernetes to give each node a pod range: for those, choose `--pod-cidr` before you create the cluster."
	if w.p.PodCIDR != "" {
		podRange = "Its pod range must be " + Code(w.p.PodCIDR) + "."
	}
	return Step{
		Title: "Install a network add-on",
		Do: Join(Sentences("The node is not Ready, and CoreDNS does not start, until pods have a network.",
			"Choose [an add-on](https://kubernetes.io/docs/concepts/cluster-administration/addons/) that supports "+w.Release.String()+
				", and set `NETWORK_ADDON` to its manifest's file or address.", podRange,
			If(w.p.CNIBinDir != choice.DefaultCNIBinDir, "It must put its plugins in "+Code(w.p.CNIBinDir)+"."), serving, WithKubectl),
			Sh(`kubectl apply -f "${NETWORK_ADDON:?}"`)),
		Verify: Test(NodeReady()),
		Back:   Sh(`kubectl delete -f "${NETWORK_ADDON:?}"`),
	}
}
