package guide

import (
	"slices"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/render"
)

func (b Bundle) existingNode(installer Installer) Part {
	const name = "services"
	services := slices.DeleteFunc(render.ServiceFiles(b.Node), func(file render.File) bool {
		return file.Name == render.UnitName || file.Name == render.OpenRCScriptName || file.Name == render.OpenRCConfName && !b.Kubeadm && b.Node.ReservedCgroup == "" && b.Node.NoProxy == ""
	})
	stop := Step{
		Title:    "Stop the kubelet",
		Do:       Join(P("It must not see the runtime change. Containers keep running."), Sh(b.Service("stop", "kubelet"))),
		Rollback: Sh(b.Service("start", "kubelet")),
	}
	install := If(len(services) > 0, Step{
		Title:    "Install the service files",
		Do:       Join(P(b.EnforcementWarning(), If(b.openRC(), "If `/etc/conf.d/kubelet` already defines `start_pre`, join the two functions.")), Sh(b.Put(name, services...)), Sh(b.reloadServices())),
		Rollback: Sh(b.Restore(name), b.reloadServices()),
	})
	restart := Step{
		Title: "Start the kubelet",
		Do: Join(Sh(b.ForgetChosenPolicies(), b.Restart("kubelet")),
			P("If the cgroup driver or the cgroup version has changed, reboot. Running containers stay in their old cgroups until you do."), Sh("reboot")),
		Verify: Join(Test(b.Healthy()), b.KubeletLog()),
	}
	files := slices.Concat(render.RuntimeFiles(b.Node), services, If(!b.Kubeadm, b.Named(render.KubeletConfigName)))
	look := b.lookAhead(files, b.OverridingFlags())
	look.Verify = If(b.From < b.Kubernetes, Join(P(b.AssumeRuntime().Advice), Test(b.AssumeRuntime().Command)))
	return Part{
		Title: "Apply the settings",
		Intro: P("This is for a node that runs", b.Kubernetes.String(), "with", b.runtimeName()+", and whose kubelet reads", Code(catalog.KubeletConfigPath)+".",
			"It keeps every setting that the choices do not touch. For any other node, `kgen migrate` writes a guide from the node's own files. Do one node at a time.",
			If(b.Node.Get("reserve") != "none", "**The reservation in `kubelet-config.yaml` replaces the present one**: if that is larger, choose it with `--reserve` or `--set`.")),
		Steps: slices.Concat([]Step{look, b.chooseDriver(), b.writeDriverInCluster()}, installer.Cluster,
			[]Step{b.Drain(), stop, b.prepareHost()}, b.Tasks(desired.OnHost, ""), []Step{b.configureRuntime(), install},
			installer.Settings, []Step{restart, b.Uncordon()}, b.Tasks(desired.InCluster, WithKubectl)),
	}
}

// OverridingFlags returns the flags that would override the chosen settings.
func (b Bundle) OverridingFlags() []string {
	var names []string
	for _, setting := range b.Node.Settings.Chosen() {
		// Gates merge by name, so that flag holds others that must stay.
		if flag := b.Kubernetes.FlagFor(setting.Field); flag != nil && setting.Field != "featureGates" {
			names = append(names, flag.Name)
		}
	}
	return names
}

// ForgetChosenPolicies is [Host.ForgetPolicies] for a node whose files are unknown, where any field that the bundle sets may be a change.
func (b Bundle) ForgetChosenPolicies() string {
	return b.ForgetPolicies(func(field string) bool { return b.Node.Settings.Value(field) != nil })
}
