package migrate

import (
	"cmp"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/node"
)

// The steps here write down what a node does today, where a new default would change it.

// driverOf returns the cgroup driver that a node's pods run under, or "" if its files do not show it.
func driverOf(n *node.Node) choice.Driver {
	if k := runningOn(n); k != nil && (k.Complete() || k.OwnDriver().Written()) {
		return cri.ParseDriver(k.Text("cgroupDriver"))
	}
	for _, k := range n.Kubelets {
		if k.OwnDriver().Written() {
			return cri.ParseDriver(k.OwnDriver().Text())
		}
	}
	for _, runtime := range n.Runtimes {
		if len(runtime.Docs) > 0 && len(runtime.Handlers) > 0 {
			return runtime.Handlers[0].Driver
		}
	}
	return ""
}

// pinDriver writes the driver out where kubeadm is about to choose systemd for an unset one.
func (m *migrator) pinDriver(previous *node.Node) {
	release := m.hop.Release
	if previous.Release.KubeadmDefaultsToSystemd() || !release.KubeadmInitDefaultsToSystemd() || m.node.Facts.Installer == choice.Manual {
		return
	}
	for index := range min(len(m.node.Kubelets), len(previous.Kubelets)) {
		k, was := m.node.Kubelets[index], previous.Kubelets[index]
		if k.OwnDriver().Written() || k.PlanDoc.Joins() || k.Inputs.Distribution != nil || k.Plan == nil && k.Inputs.Config == nil {
			continue
		}
		driver := cmp.Or(driverOf(previous), cri.ParseDriver(was.Text("cgroupDriver")))
		reason := "The node runs " + string(driver) + " today. kubeadm fills an unset cgroupDriver with systemd on init from " +
			catalog.First(catalog.Release.KubeadmInitDefaultsToSystemd).String() + ", and on upgrade from " + catalog.First(catalog.Release.KubeadmDefaultsToSystemd).String() + "."
		if driverOf(previous) == "" && previous.Facts.Runtime != choice.Containerd && previous.Facts.Runtime != choice.CRIO {
			reason += " The files do not show the runtime's driver: if `docker info` says systemd, write that instead."
		}
		if driver != "" && m.setField(index, ruleDriver, "cgroupDriver", string(driver), reason) {
			m.hop.pinnedDriver = driver
		}
	}
}

// pinRuntimeDriver gives a containerd that has no file the kubelet's driver, once its own default would win.
// Where it has a file, the rules do that.
func (m *migrator) pinRuntimeDriver() {
	k := m.running()
	if m.Root == nil || k == nil || !k.AsksForDriver() || len(m.node.ContainerdDocs) > 0 || m.node.Facts.Runtime != choice.Containerd {
		return
	}
	if version := (catalog.Containerd{Version: m.Facts.RuntimeVersion}); version.Known() && version.ReportsDriver() && k.OwnDriver().Written() {
		m.setHandlers(ruleDriver, cri.ParseDriver(k.OwnDriver().Text()), "containerd "+version.String()+" overrides the kubelet's driver with its own, which defaults to cgroupfs.")
	}
}

// keepPodSwap keeps swap for pods across the release in which the default stops giving them any.
func (m *migrator) keepPodSwap(previous *node.Node) {
	const field = "memorySwap.swapBehavior"
	asked := m.Facts.Swap != "" && !m.Facts.SwapFromHost
	if previous.Release.HasNoSwap() || !m.hop.Release.HasNoSwap() || asked || m.Facts.Swap == choice.SwapOff {
		return
	}
	for index := range min(len(m.node.Kubelets), len(previous.Kubelets)) {
		was := previous.Kubelets[index]
		if !was.Gate("NodeSwap") || was.Bool("failSwapOn") || was.Text(field) != "" {
			continue
		}
		reason := "With the gate NodeSwap on, pods could swap without it. From " + m.hop.Release.String() + " the default gives them none."
		if m.Facts.Cgroup == choice.CgroupV1 {
			m.note(m.describe(ruleSwap, was.Anchor("failSwapOn"), "Pods lose their swap", reason+" LimitedSwap needs cgroup v2."))
		} else {
			m.setField(index, ruleSwap, field, catalog.LimitedSwap, reason+" LimitedSwap needs cgroup v2, and gives swap to Burstable pods only.")
		}
	}
}
