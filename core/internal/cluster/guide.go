package cluster

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/stable"
	"github.com/kgen-project/kgen/core/internal/target"
)

// A stop is a folder that some nodes are set up from.
type stop struct {
	Member
	choice.Values
}

// stops returns the members that stand for nodes, the control plane's first. A pool does not if it only names its nodes.
func (c *Cluster) stops() (stops []stop) {
	for _, m := range c.Folders() {
		if m.Node != nil || c.makesMachines() || len(m.Pool.Nodes) == 0 || slices.ContainsFunc(m.Pool.Nodes, (*Node).isPattern) {
			stops = append(stops, stop{m, plan.Table().WithDefaults(c.placed(m).parse())})
		}
	}
	order := []choice.Role{choice.ControlPlane, choice.ControlPlaneJoin, choice.Worker}
	stable.Sort(stops, func(a, b stop) int { return slices.Index(order, a.Role) - slices.Index(order, b.Role) })
	return stops
}

// Nodes returns the members that stand for nodes, the control plane's first, and their installer.
func (c *Cluster) Nodes() (members []Member, installer *target.Target) {
	for _, s := range c.stops() {
		members, installer = append(members, s.Member), plan.TargetOf(s.Installer)
	}
	return members, installer
}

// Guide returns the order in which to follow the members' own guides. Its error is a *choice.Error, if they cannot form one cluster.
func (c *Cluster) Guide() (guide.Guide, error) {
	stops := c.stops()
	if err := cmp.Or(c.checkSkew(catalog.NewestVerified), c.checkEndpoint(stops)); err != nil {
		return guide.Guide{}, err
	}
	first := stops[0]
	with := func(role choice.Role) []stop {
		return slices.DeleteFunc(slices.Clone(stops), func(s stop) bool { return s.Role != role })
	}
	isNew := first.From == 0
	isUpgrade := slices.ContainsFunc(stops, func(s stop) bool { return s.From != 0 && s.From < s.Kubernetes })
	steps := []guide.Step{
		follow(with(choice.ControlPlane), cmp.Or(guide.If(isNew, "Create the control plane"), "Start with the first control plane node"), firstNote(first)),
		follow(with(choice.ControlPlaneJoin), cmp.Or(guide.If(isNew, "Join the other control plane nodes"), "Go on to the other control plane nodes"),
			"Take one node at a time, and wait until it is Ready."),
		follow(with(choice.Worker), cmp.Or(guide.If(isNew, "Join the workers"), "Go on to the workers"),
			guide.Sentences(guide.If(first.Role == choice.Worker, "The choices have no control plane, so the cluster must exist."),
				guide.If(!isNew, "Drain only as many nodes at a time as the cluster can spare."), lagNote(stops))),
		{Title: "Compare the nodes with the choices", Do: guide.P("With `kubectl` set up for the cluster, run `kgen diff --cluster` and give it the same files with `-f`.",
			"It names each node that differs or is missing.")},
	}
	return guide.Guide{
		Title: cmp.Or(guide.If(isUpgrade, "Upgrade the cluster"), guide.If(isNew, "Set up the cluster"), "Configure the cluster"),
		Intro: guide.Join(guide.P("Each folder holds the files for one pool or one node, and a", guide.Code(guide.Name), "with the commands. Follow them in this order.",
			"A named node has its own folder, and does not use its pool's."),
			guide.Caution(guide.If(isUpgrade, guide.OneMinorAtATime+" So go through these steps once for each minor.")),
			guide.Caution(plan.TargetOf(first.Installer).ForPools)),
		Parts: []guide.Part{{Title: "Steps", Steps: steps}},
	}, nil
}

// follow returns a step with a row for each pool.
func follow(stops []stop, title, note string) guide.Step {
	const mostNamed = 6
	rows := [][]string{{"Pool", "Kubernetes", "Nodes", "Folder"}}
	for len(stops) > 0 {
		s, names := stops[0], []string{}
		for _, other := range stops {
			if other.Node == nil || other.Pool != s.Pool || other.Kubernetes != s.Kubernetes {
				break
			}
			names = append(names, other.Name())
		}
		stops = stops[max(1, len(names)):]
		nodes, folder := guide.Codes(names), "Each one's own"
		switch {
		case len(names) == 0:
			nodes, folder = cmp.Or(guide.Codes(s.Pool.patterns()), "Any"), guide.Code(s.Name()+"/")
		case len(names) == 1:
			folder = guide.Code(s.Name() + "/")
		case len(names) > mostNamed:
			nodes = guide.Codes(names[:mostNamed-1]) + " and the others up to " + guide.Code(names[len(names)-1])
		}
		rows = append(rows, []string{guide.Code(s.Pool.Name), s.Kubernetes.String(), nodes, folder})
	}
	return guide.If(len(rows) > 1, guide.Step{Title: title, Do: guide.Join(guide.P(note), guide.Table(rows...))})
}

// patterns returns the entries of the pool's nodes that are no names.
func (p *Pool) patterns() (patterns []string) {
	for _, n := range p.Nodes {
		if n.isPattern() {
			patterns = append(patterns, n.Name)
		}
	}
	return patterns
}

func firstNote(first stop) string {
	if first.Installer != choice.Kubeadm {
		return ""
	}
	return guide.Sentences(guide.If(first.Node == nil, "**Use this folder on one node only.** For the others, name the pool's nodes in the file, and generate again."),
		"The cluster's ConfigMap gets only the kubelet settings that all pools share. Each node's own files hold the rest.")
}

// lagNote follows kubernetes/website, create-cluster-kubeadm.md.
func lagNote(stops []stop) string {
	var lagging []string
	for _, s := range stops {
		if s.From == 0 && s.Installer == choice.Kubeadm && s.Kubernetes < stops[0].Kubernetes && stops[0].Role != choice.Worker && !slices.Contains(lagging, s.Pool.Name) {
			lagging = append(lagging, s.Pool.Name)
		}
	}
	return guide.If(lagging != nil, "**kubeadm supports a join only with the release that the control plane has.** The older release of "+guide.Codes(lagging)+
		" suits nodes that have joined and are not upgraded yet. For a new node there, generate with `--kubernetes "+stops[0].Kubernetes.String()+"`.")
}

func (c *Cluster) checkEndpoint(stops []stop) error {
	at := slices.IndexFunc(stops, func(s stop) bool { return s.Role == choice.ControlPlaneJoin })
	if at < 0 || stops[0].Role != choice.ControlPlane || stops[0].From != 0 || stops[0].Installer != choice.Kubeadm ||
		stops[0].Has("control-plane-endpoint") || strings.Contains(strings.Join(stops[0].All("set-kubeadm"), " "), "controlPlaneEndpoint") {
		return nil
	}
	return c.Blame(stops[at].Member, choice.Refuse("control-plane-endpoint role", "kubeadm joins a second control plane node only to a cluster that has an endpoint.",
		"Give control-plane-endpoint at the top of the file."))
}
