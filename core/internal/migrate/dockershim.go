package migrate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/source"
)

// A runtimeSwitch is a node's move from Docker to a CRI socket.
type runtimeSwitch struct {
	Runtime  choice.Runtime
	Endpoint string
	// OldEndpoint is what the Node's annotation says before.
	OldEndpoint string
}

func isDockershimSocket(endpoint string) bool {
	return cri.SocketPath(endpoint) == cri.SocketPath(catalog.DockershimSocket)
}

// onDockershim reports whether a kubelet is set up for dockershim, even under a release that has none.
func onDockershim(n *node.Node, k *node.Kubelet) bool {
	endpoint, _ := k.Endpoint()
	switch {
	case k.Inputs.Config != nil && k.Inputs.Config.Root.Get("containerRuntimeEndpoint").Text() != "" && endpoint == "":
		return false // The files are already those of a newer release.
	case k.UsesDockershim() || isDockershimSocket(endpoint):
		return true
	}
	return slices.ContainsFunc(k.Args, func(arg *kubelet.Arg) bool {
		return arg.Name == "container-runtime" && arg.Value == "docker" ||
			arg.Name == "network-plugin" && endpoint == "" && (k.Release.HasDockershim() || n.DockerDoc != nil)
	})
}

// planSwitch decides whether and when the node changes its runtime.
func (m *migrator) planSwitch() {
	facts := m.Facts
	facts.Kubernetes, facts.Runtime = m.From, ""
	// A distribution moves to another runtime by itself.
	n, err := node.Load(m.sources, facts)
	if err != nil || n.Setup != nil {
		return
	}
	for _, k := range n.Active() {
		// An endpoint that names another runtime shows where the node was meant to go.
		endpoint, _ := k.Endpoint()
		m.newRuntime = cmp.Or(m.newRuntime, m.Facts.Runtime, cri.Owner(endpoint), choice.Docker)
		switch shim := onDockershim(n, k); {
		case shim && !m.To.HasDockershim():
			m.leavesAt = max(m.From, catalog.Last(catalog.Release.HasDockershim)+1)
		case (shim || cri.Owner(endpoint) == choice.Docker) && m.newRuntime != choice.Docker:
			m.leavesAt = cmp.Or(m.leavesAt, m.To)
		}
	}
}

// switchRuntime points every kubelet at the new runtime, and gives that what Docker and dockershim were told.
func (m *migrator) switchRuntime() {
	facts := m.node.Given
	facts.Runtime, facts.RuntimeVersion, facts.Kubernetes = choice.Docker, catalog.Version{}, max(m.From, m.hop.Release-1)
	old, err := node.Load(m.sources, facts)
	if err != nil || len(old.Active()) == 0 {
		return
	}
	k := old.Active()[0]
	m.hop.runtimeSwitch = &runtimeSwitch{Runtime: m.newRuntime, Endpoint: m.newRuntime.Endpoint(catalog.Newest), OldEndpoint: catalog.DockershimSocket}
	if endpoint, _ := k.Endpoint(); !onDockershim(old, k) && endpoint != "" {
		m.hop.runtimeSwitch.OldEndpoint = endpoint
	}
	for index := range m.node.Kubelets {
		m.pointAtRuntime(index)
	}
	m.carryOver(old, k)
	// A driver that was asked for is set with the other choices.
	if driver := driverOf(old); m.newRuntime != choice.Docker && m.node.Given.CgroupDriver == "" {
		m.setHandlers(ruleDriver, driver, "The node runs "+string(driver)+" today, and the new runtime must agree with the kubelet.")
	}
	for index := range m.node.Kubelets {
		for _, name := range catalog.DockershimFlags() {
			k := m.node.Kubelets[index]
			if arg := k.Flag(name); arg != nil {
				m.apply(m.describe(ruleDockershim, arg.Span, "Remove "+arg.String(), "Only dockershim read it."), k.RemoveFlag(name)...)
			}
		}
	}
}

func (m *migrator) pointAtRuntime(index int) {
	k, endpoint := m.node.Kubelets[index], m.hop.runtimeSwitch.Endpoint
	reason := "The kubelet cannot talk to Docker by itself from " + (catalog.Last(catalog.Release.HasDockershim) + 1).String() + ", and reaches " + runtimeName(m.newRuntime) + " at this socket."
	if current, _ := k.Endpoint(); current != "" && cri.Owner(current) == m.newRuntime && !isDockershimSocket(current) {
		endpoint, m.hop.runtimeSwitch.Endpoint = current, current
	}
	var ops []edit.Op
	var at source.Span
	set := func(name, value string, needed bool) {
		if arg := k.Flag(name); arg != nil {
			ops, at = append(ops, edit.ReplaceFlag("--"+name+"="+value, arg.Words...)), arg.Span
		} else if last := lastFlag(k); needed && last != nil && k.Plan == nil {
			ops, at = append([]edit.Op{edit.AddFlag(last.Words[len(last.Words)-1], "--"+name+"="+value)}, ops...), last.Span
		}
	}
	// The old kubelet runs with these flags until it is upgraded.
	set("container-runtime", "remote", max(m.From, m.hop.Release-1).HasDockershim())
	set("container-runtime-endpoint", endpoint, !k.Setting("containerRuntimeEndpoint").Written())
	set("image-service-endpoint", endpoint, false)
	if setting := k.Setting("containerRuntimeEndpoint"); setting.Written() && setting.Doc != nil {
		ops, at = append(ops, edit.Set(setting.Doc, endpoint, setting.Keys...)), setting.Span
	}
	summary := "Set --container-runtime-endpoint=" + endpoint
	if k.PlanDoc != nil {
		keys := k.PlanDoc.Path(append(k.PlanDoc.Registration(), "criSocket")...)
		if k.PlanDoc.Kind == kubeadm.Cluster {
			return
		}
		ops, at, summary = append(ops, edit.Set(k.PlanDoc.Doc, endpoint, keys...)), k.PlanDoc.At(), "Set criSocket: "+endpoint
	}
	m.apply(m.describe(ruleDockershim, at, summary, reason), ops...)
}

// lastFlag returns the flag after which new ones go: one of dockershim's, else one of kubeadm's own, else the last.
func lastFlag(k *node.Kubelet) *kubelet.Arg {
	if len(k.Args) == 0 {
		return nil
	}
	return cmp.Or(k.Flag("network-plugin"), k.Flag("pod-infra-container-image"), k.Args[len(k.Args)-1])
}

func runtimeName(runtime choice.Runtime) string {
	if runtime == choice.Docker {
		return "cri-dockerd"
	}
	return runtime.Title()
}

// noteForCRIDockerd lists the flags that move from the kubelet's command line to cri-dockerd's.
func (m *migrator) noteForCRIDockerd(k *node.Kubelet, docker *cri.Docker) {
	var flags []string
	var at source.Span
	for _, name := range append(catalog.DockershimFlags(), "pod-infra-container-image") {
		if arg := k.Flag(name); arg != nil {
			flags, at = append(flags, arg.String()), arg.Span
		}
	}
	if plugin := docker.NetworkPlugin; plugin.Value == "" && k.Flag("network-plugin") == nil {
		// Pods are on Docker's own bridge, and cri-dockerd's default is CNI.
		flags, at = append(flags, "--network-plugin="), plugin.At
	}
	if flags != nil {
		m.note(m.describe(ruleDockershim, at, "Start cri-dockerd with "+strings.Join(flags, " "),
			"It takes over these flags of the kubelet's: add them to its service. Docker's daemon.json, mirrors and images stay in use."))
	}
}
