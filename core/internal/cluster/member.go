package cluster

import (
	"cmp"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/suggest"
)

// A Member is a pool, or a named node of one. The zero Member is the cluster itself.
type Member struct {
	Pool *Pool
	Node *Node
}

// Name returns the name of the member's folder.
func (m Member) Name() string {
	if m.Node != nil {
		return m.Node.Name
	}
	return m.Pool.Name
}

// Title names the member in a sentence.
func (m Member) Title() string {
	switch {
	case m.Node != nil:
		return "the node " + m.Name()
	case m.Pool != nil:
		return "the pool " + m.Name()
	}
	return "the cluster"
}

// Members returns each pool, followed by its named nodes.
func (c *Cluster) Members() (members []Member) {
	for _, pool := range c.Pools {
		members = append(members, Member{Pool: pool})
		for _, n := range pool.Nodes {
			if isNamed(n) {
				members = append(members, Member{pool, n})
			}
		}
	}
	return members
}

// Folders returns the members that get files. Cluster API makes its machines from a pool's template, so a node has none unless it has choices.
func (c *Cluster) Folders() []Member {
	makesMachines := c.makesMachines()
	return slices.DeleteFunc(c.Members(), func(m Member) bool { return m.Node != nil && makesMachines && len(overlay(m.Node.layers)) == 0 })
}

func (c *Cluster) makesMachines() bool {
	return c.Stated(Member{}).parse().Installer == choice.ClusterAPI
}

func (c *Cluster) pool(name string) *Pool {
	if at := slices.IndexFunc(c.Pools, func(p *Pool) bool { return strings.EqualFold(p.Name, name) }); at >= 0 {
		return c.Pools[at]
	}
	return nil
}

// FindPool returns a pool by its name. Its error is a *choice.Error.
func (c *Cluster) FindPool(name string) (Member, error) {
	if pool := c.pool(name); pool != nil {
		return Member{Pool: pool}, nil
	}
	var names []string
	for _, pool := range c.Pools {
		names = append(names, pool.Name)
	}
	if names == nil {
		return Member{}, choice.Refuse("", "The choices have no pools.", "Give a file that has some.")
	}
	return Member{}, choice.Refuse("", fmt.Sprintf("There is no pool %.80q.", name)+suggest.Hint(name, names), "The pools are: "+strings.Join(names, ", ")+".")
}

// Find returns the member that a node of some name is, or the zero Member. A pool's name finds the pool, since its generated folder has that name.
func (c *Cluster) Find(name string) (Member, error) {
	name = strings.ToLower(name)
	if pool := c.pool(name); pool != nil {
		return Member{Pool: pool}, nil
	}
	named := c.names[name]
	found := named
	for _, pattern := range c.patterns {
		switch matches, _ := path.Match(strings.ToLower(pattern.Name), name); {
		case matches && found == nil:
			found = pattern
		case matches && found.Pool != pattern.Pool:
			return Member{}, inTwoPools(name, found, pattern)
		}
	}
	if found == nil {
		return Member{}, nil
	}
	return Member{found.Pool, named}, nil
}

// Stated returns the values that the layers give a member.
func (c *Cluster) Stated(m Member) Values {
	layers := slices.Clone(c.top)
	if m.Pool != nil {
		layers = append(layers, m.Pool.layers...)
	}
	if m.Node != nil {
		layers = append(layers, m.Node.layers...)
	}
	return overlay(append(layers, c.over...))
}

// Values returns a member's choices, with those that its place in the cluster implies.
func (c *Cluster) Values(m Member) Values {
	values := c.placed(m)
	if parsed := plan.Table().WithDefaults(values.parse()); m.Pool != nil && parsed.Role == choice.ControlPlane && parsed.Installer == choice.Kubeadm {
		for _, field := range c.unshared(parsed) {
			values = append(values, Value{Choice: "own-setting", Text: field, Layer: Implied})
		}
	}
	return values
}

// placed adds the member's role and name.
func (c *Cluster) placed(m Member) Values {
	values := c.Stated(m)
	if m.Pool == nil {
		return values
	}
	parsed, implied := values.parse(), layer{}
	imply := func(name, text string) { implied = append(implied, Value{Choice: name, Text: text, Layer: Implied}) }
	// A tool that installs the nodes orders and names them itself.
	isByHand := plan.TargetOf(cmp.Or(parsed.Installer, choice.Kubeadm)).Owner == nil
	switch {
	case parsed.Role == "":
		imply("role", string(choice.Worker))
	case parsed.Role == choice.ControlPlane && isByHand && !c.createsCluster(m) && values.Find("role").Layer != Override:
		imply("role", string(choice.ControlPlaneJoin))
	}
	if m.Node != nil && isByHand && !parsed.Has("node-name") && parsed.From == 0 {
		imply("node-name", m.Node.Name)
	}
	if parsed.Installer == choice.Kubespray && !parsed.Has("inventory-folder") {
		imply("inventory-folder", cmp.Or(guide.If(m.Node != nil, "host_vars/"), "group_vars/")+m.Name())
	}
	return overlay([]layer{layer(values), implied})
}

// createsCluster is true for the first control plane node, and for its pool unless that pool's files are for other nodes.
func (c *Cluster) createsCluster(m Member) bool {
	if m.Node != nil || c.first == nil {
		return m.Node == c.first && m.Pool == c.firstPool
	}
	return m.Pool == c.firstPool && !slices.ContainsFunc(m.Pool.Nodes, (*Node).isPattern)
}

// unshared returns the fields that the first node must keep out of the cluster's ConfigMap, from which every node starts:
// those that any member, or a pool that is added later, would not have by its own choices.
func (c *Cluster) unshared(first choice.Values) (fields []string) {
	own, err := plan.New(first)
	if err != nil {
		return nil // Generating says why.
	}
	for _, s := range own.Settings.Chosen() {
		if s.Scope != desired.ForNode && !reflect.DeepEqual(s.Value, c.shared().Value(s.Field)) && !slices.Contains(first.All("own-setting"), s.Field) {
			fields = append(fields, s.Field)
		}
	}
	return fields
}

// findShared returns the settings that every member has alike, and the cluster's own choices too. One that cannot be planned shares none.
func (c *Cluster) findShared() (shared desired.Settings) {
	for i, m := range append(c.Members(), Member{}) {
		n, err := plan.New(c.placed(m).parse())
		if err != nil {
			return nil
		} else if i == 0 {
			shared = n.Settings
		}
		shared = shared.Where(func(s desired.Setting) bool { return reflect.DeepEqual(s.Value, n.Settings.Value(s.Field)) })
	}
	return shared
}

// Blame returns a refusal of a member's choices with the member's name, and the line that set the choice at fault.
func (c *Cluster) Blame(m Member, refusal *choice.Error) *choice.Error {
	values, at := c.placed(m), Place{}
	for _, name := range refusal.Choices {
		at = cmp.Or(at, values.Find(name).At)
	}
	problem := refusal.Problem
	if m.Pool != nil {
		at, problem = cmp.Or(at, m.Pool.At), "For "+m.Title()+": "+problem
	}
	return at.refuse(strings.Join(refusal.Choices, " "), problem, refusal.WayOut)
}
