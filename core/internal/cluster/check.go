package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/plan"
)

// index finds the nodes by name, and refuses what two of them share.
func (c *Cluster) index() error {
	if len(c.Pools) == 0 {
		return nil
	}
	shared := slices.Clone(c.top)
	for _, pool := range c.Pools {
		shared = append(shared, pool.layers...)
	}
	for _, v := range slices.Concat(shared...) {
		if known := plan.Table().Find(v.Choice); known != nil && known.NamesNode {
			return v.At.refuse(v.Choice, v.Choice+" is one node's own, and here every node would get it.", "Give it to a named node, below a pool's nodes.")
		}
	}
	addresses := map[string]Place{}
	for _, m := range c.Members() {
		if m.Node != nil {
			if err := c.addNode(m.Node, addresses); err != nil {
				return err
			}
		}
		if c.firstPool == nil && c.Stated(m).parse().Role == choice.ControlPlane && (m.Node != nil || !slices.ContainsFunc(m.Pool.Nodes, isNamed)) {
			c.first, c.firstPool = m.Node, m.Pool
		}
	}
	return c.indexPatterns()
}

func isNamed(n *Node) bool { return !n.isPattern() }

func (c *Cluster) addNode(n *Node, addresses map[string]Place) error {
	own := overlay(n.layers)
	for _, v := range []Value{{Text: n.Name, At: n.At}, own.Find("node-name")} {
		name := strings.ToLower(v.Text)
		if other := c.names[name]; other != nil && other != n {
			return v.At.refuse("", "the node "+v.Text+" is already in the pool "+other.Pool.Name+", at "+other.At.String()+".", "Give each node one place.")
		}
		if pool := c.pool(name); pool != nil {
			return v.At.refuse("", "the node "+v.Text+" has the name of the pool at "+pool.At.String()+", and each needs a folder.", "Rename the pool.")
		}
		if name != "" {
			c.names[name] = n
		}
	}
	ip := own.Find("node-ip")
	for address := range strings.FieldsFuncSeq(ip.Text, func(r rune) bool { return r == ',' }) {
		if other, isTaken := addresses[address]; isTaken {
			return ip.At.refuse("node-ip", "the address "+address+" is already another node's, at "+other.String()+".", "Give each node its own.")
		}
		addresses[address] = ip.At
	}
	return nil
}

func (c *Cluster) indexPatterns() error {
	for _, pool := range c.Pools {
		for _, n := range pool.Nodes {
			at := slices.IndexFunc(c.patterns, func(other *Node) bool { return strings.EqualFold(other.Name, n.Name) })
			if at >= 0 {
				return inTwoPools(n.Name, c.patterns[at], n)
			}
			if n.isPattern() {
				c.patterns = append(c.patterns, n)
			}
		}
	}
	for _, m := range c.Members() {
		if m.Node != nil {
			if _, err := c.Find(m.Node.Name); err != nil {
				return err
			}
		}
	}
	return nil
}

func inTwoPools(name string, a, b *Node) error {
	return b.At.refuse("", fmt.Sprintf("%s matches %s in the pool %s, and also %s in the pool %s, at %s.", name, b.Name, b.Pool.Name, a.Name, a.Pool.Name, a.At),
		"A node has one pool: narrow a pattern.")
}

// checkSkew holds the members to the version skew policy. One that names no release has the assumed one, which may be 0 for unknown.
func (c *Cluster) checkSkew(assumed catalog.Release) error {
	type runner struct {
		Member
		release catalog.Release
		at      Place
	}
	runnerOf := func(m Member) (runner, bool) {
		values := c.Stated(m)
		parsed := values.parse()
		return runner{m, cmp.Or(parsed.Kubernetes, assumed), values.Find("kubernetes").At}, parsed.Role != "" && parsed.Role != choice.Worker
	}
	var servers, workers []runner
	for _, m := range c.Members() {
		if r, isServer := runnerOf(m); isServer && r.release != 0 {
			servers = append(servers, r)
		} else if r.release != 0 {
			workers = append(workers, r)
		}
	}
	if top, _ := runnerOf(Member{}); servers == nil {
		servers = []runner{top}
	}
	byRelease := func(a, b runner) int { return cmp.Compare(a.release, b.release) }
	oldest, newest := slices.MinFunc(servers, byRelease), slices.MaxFunc(servers, byRelease)
	refuse := func(r, server runner, rule string) error {
		other := server.Title() + " has " + server.release.String()
		if server.at.File != "" {
			other += ", at " + server.at.String()
		}
		return r.at.refuse("kubernetes", r.Title()+" has Kubernetes "+r.release.String()+", and "+other+".", rule)
	}
	if newest.release-oldest.release > 1 {
		return refuse(oldest, newest, "Control plane nodes may be one minor apart at most.")
	}
	for _, r := range workers {
		switch {
		case oldest.release == 0:
		case r.release > oldest.release:
			return refuse(r, oldest, "A kubelet may not be newer than an API server.")
		case r.release+r.release.MayLagBy() < newest.release:
			return refuse(r, newest, fmt.Sprintf("A %s kubelet may be %d minors behind an API server at most.", r.release, r.release.MayLagBy()))
		}
	}
	return nil
}
