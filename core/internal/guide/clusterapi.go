package guide

import (
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/installer"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/quote"
	"github.com/kgen-project/kgen/core/internal/render"
)

const (
	management   = `kubectl --context "${MANAGEMENT:?}" -n "${NAMESPACE:?}" `
	deployment   = `machinedeployment "${DEPLOYMENT:?}"`
	controlPlane = `kubeadmcontrolplane "${CONTROL_PLANE:?}"`
)

// ForClusterAPI returns the guide to an immutable rollout of Cluster API's manifest.
func ForClusterAPI(p *plan.Plan, files []render.File) Guide {
	w := managed(p, files)
	image := Part{
		Title: "Test the machine image", Intro: "Run these on a machine that was booted from the image. Where one fails, build another image or change a choice.",
		Steps: []Step{w.imageDriver(), w.checkCgroup(), w.swapCheck(), w.checkRuntime(), w.checkSize()},
	}
	upgrade := w.hops(&ClusterAPI, "For each, you need a machine image of that release, and a Cluster API that supports it.",
		w.At(max(p.From, catalog.OldestSource)).kubeadmHost().BackUpEtcd())
	steps := []Step{w.clusterNetwork(), w.mergeControlPlane()}
	if w.Role == choice.Worker {
		steps = []Step{w.clusterNetwork(), w.createTemplate(), w.switchTemplate()}
	}
	return w.forInstaller("Cluster API",
		"Set `MANAGEMENT` to the management cluster's `kubectl` context, and `NAMESPACE` to the cluster's namespace there. `kubectl` without them is the workload cluster's.",
		"The manifest uses Cluster API's "+Code(w.Release.ClusterAPIVersion())+" types.", image, upgrade, Part{
			Title: "Roll out new machines",
			Intro: Sentences("No machine is edited. Cluster API starts one with the new settings, drains an old one and deletes it, so whatever lives only on a node's disk is lost.",
				"If a ClusterClass manages the cluster, make these changes in the templates that the class names.", w.enforcementWarning()),
			Steps: append(steps, w.settingsArrived()),
		})
}

func (h Host) kubeadmHost() Host {
	h.Kubeadm = true
	return h
}

func (w writer) imageDriver() Step {
	driver := string(w.p.CgroupDriver)
	text := "**The machine image's runtime must use the same cgroup driver as the kubelet: " + Code(driver) + ".** "
	if w.Runtime == choice.CRIO {
		return check("Test the runtime's cgroup driver", Join(text+"The manifest's drop-in sees to that, unless the image has a later one that names a driver.", DriverHistory()),
			`test -z "$(grep -rsE '^ *cgroup_manager' /etc/crio/crio.conf.d/9* /etc/crio/crio.conf.d/[a-z]* | grep -v `+driver+`)"`)
	}
	return Step{
		Title: "Test the runtime's cgroup driver",
		Do: Join(text+"The manifest leaves the runtime's file alone, since it could only replace it. If the test fails, merge "+
			Code(render.RuntimeFiles(w.p)[0].Name)+" into the image's file, and build the image again.", DriverHistory()),
		Verify: Sh(w.runtimeHasDriver()),
		Back:   NothingToUndo,
	}
}

func (w writer) runtimeHasDriver() string {
	if w.Runtime == choice.Docker {
		return "docker info --format '{{.CgroupDriver}}' | grep -x " + string(w.p.CgroupDriver)
	}
	found := "containerd config dump | grep -i 'SystemdCgroup = true'"
	if w.p.CgroupDriver != choice.DriverSystemd {
		found = `test -z "$(` + found + `)"`
	}
	return Lines(found, If(w.p.ImageRepository != "", "containerd config dump | grep -F "+quote.Shell(w.p.PauseImage)))
}

// clusterNetwork covers the choices that belong to the Cluster object.
func (w writer) clusterNetwork() Step {
	network := map[string]any{}
	blocks := func(key, ranges string) {
		var items []any
		for _, prefix := range choice.Ranges(ranges) {
			items = append(items, prefix.String())
		}
		network[key] = map[string]any{"cidrBlocks": items}
	}
	if w.p.ServiceCIDR != choice.DefaultServiceCIDR {
		blocks("services", w.p.ServiceCIDR)
	}
	if w.p.PodCIDR != "" {
		blocks("pods", w.p.PodCIDR)
	}
	if w.p.ClusterDomain != choice.DefaultClusterDomain {
		network["serviceDomain"] = w.p.ClusterDomain
	}
	if len(network) == 0 {
		return Step{}
	}
	return Step{
		Title: "Match the cluster's network",
		Do: Join("The kubelet's DNS settings follow these, which belong to the Cluster object. Put them in a new one. A cluster that exists cannot change them: if it differs, generate the files again with its own.",
			Fence("yaml", render.Entry("spec", map[string]any{"clusterNetwork": network}))),
		Verify: Join("by eye.", Sh(management+"get clusters -o jsonpath='{.items[*].spec.clusterNetwork}'")),
		Back:   NothingToUndo,
	}
}

func (w writer) createTemplate() Step {
	template := "kubeadmconfigtemplate " + installer.TemplateName(w.p)
	return Step{
		Title: "Create the new template",
		Do: Join("First carry over what your present template has and "+Code(installer.ClusterAPIName)+" lacks. Most providers need `nodeRegistration.name` and the `cloud-provider` argument, and some add files or commands. "+
			"Leave out any `kubeletExtraArgs` for a setting that the patch holds: a flag would override it. Creating the template changes no machine.",
			Sh(w.checkManifest(), management+"create -f "+installer.ClusterAPIName)),
		Verify: Sh(management + "get " + template),
		Back:   Sh(management + "delete " + template),
	}
}

func (w writer) checkManifest() string {
	return "kgen check --kubernetes " + w.Release.String() + " " + installer.ClusterAPIName
}

// rolledOut waits for a kind of object's machines, by the conditions of the release's version of the types.
func (w writer) rolledOut(object string) string {
	condition := "MachinesUpToDate"
	if w.Release.ClusterAPIVersion() == "v1beta1" {
		condition = "Ready"
	}
	return Join("once the rollout has begun.", Sh(management+"wait --for=condition="+condition+" --timeout=60m "+object))
}

func (w writer) switchTemplate() Step {
	point := func(name string) string {
		return management + "patch " + deployment + ` --type merge \` + "\n" +
			`  -p '{"spec":{"template":{"spec":{"bootstrap":{"configRef":{"name":"` + name + `"}}}}}}'`
	}
	return Step{
		Title: "Point the workers at it",
		Do: Join("Set `DEPLOYMENT` to the MachineDeployment's name. The first command notes its present template, which stays for the way back. For a new cluster, name the template in the MachineDeployment from the start.",
			Sh("[ -s old-template ] ||\n  "+management+"get "+deployment+" -o jsonpath='{.spec.template.spec.bootstrap.configRef.name}' >old-template",
				point(installer.TemplateName(w.p)))),
		Verify: w.rolledOut(deployment),
		Back:   Join("this replaces the machines once more.", Sh(point(`'"$(cat old-template)"'`))),
	}
}

func (w writer) mergeControlPlane() Step {
	const saved = "control-plane" + BackupSuffix + ".yaml"
	return Step{
		Title: "Merge the settings into the control plane",
		Do: Join("Set `CONTROL_PLANE` to the KubeadmControlPlane's name. Add the `kubeadmConfigSpec` of "+Code(installer.ClusterAPIName)+" to its own, in one edit: each edit starts a rollout. "+
			"Do not use `kubectl apply` or `patch` with the file, since they would replace your `files` and `preKubeadmCommands`. "+
			"Take out any `kubeletExtraArgs` for a setting that the patch holds. For a new cluster, make the same edit in its manifest.",
			Sh("[ -s "+saved+" ] || "+management+"get "+controlPlane+" -o yaml >"+saved, management+"edit "+controlPlane)),
		Verify: w.rolledOut(controlPlane),
		Back:   "edit it again, and put back the `kubeadmConfigSpec` of " + Code(saved) + ". That replaces the machines once more.",
	}
}
