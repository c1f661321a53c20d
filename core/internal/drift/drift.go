// Package drift compares a node's effective settings with the desired node. Comments, and the place where a value is set, do not count.
package drift

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/source"
)

// A Subject is a node as it is. It was loaded with what is known of it, and with no choice that asks for a change.
type Subject struct {
	*node.Node
	// Known is what its host, its packages or its cluster show.
	Known choice.Values
	// Object is nil unless the node's cluster was asked.
	Object *Object
}

// An Object is a node as its cluster has it.
type Object struct {
	Name                      string
	Addresses, Labels, Taints []string
}

// A Difference is one setting that is not as wanted. A value is nil where the setting is absent.
type Difference struct {
	Setting    string
	Have, Want any
	// At is where the value that won is written, or else the file that would hold it.
	At source.Span
	// IsWritten is false if the node has that value by default.
	IsWritten bool
	// Cause is the choice that wants it, if any. IsDefault is true unless that was given.
	Cause     string
	IsDefault bool
}

// A Report is the outcome for one node.
type Report struct {
	Differences []Difference
	// Unseen names the given choices of which the node's files show nothing.
	Unseen  []string
	Desired *desired.Node
}

type comparer struct {
	Subject
	Report
	chosen  choice.Values
	isExact bool
	seen    map[string]bool
}

// onlyDescribe are choices that no file of a node is held to.
var onlyDescribe = strings.Fields("from role os cloud-init cpus memory own-setting inventory-folder no-proxy")

// Compare holds a node to the given choices, and if exact, to the defaults too.
// Its error is a *choice.Error, or says why the node's settings are unknown.
func Compare(s Subject, chosen choice.Values, isExact bool) (*Report, error) {
	if err := s.RequireParsed(); err != nil {
		return nil, err
	}
	c := &comparer{Subject: s, chosen: chosen, isExact: isExact, seen: map[string]bool{}}
	if err := c.desire(); err != nil {
		return nil, err
	}
	c.compareFacts()
	for _, k := range s.Active() {
		c.compareKubelet(k)
	}
	c.compareFlags()
	c.compareRuntime()
	if err := c.compareHost(); err != nil {
		return nil, err
	}
	for _, name := range plan.Given(chosen) {
		if !c.seen[name] && !slices.Contains(onlyDescribe, name) {
			c.Unseen = append(c.Unseen, name)
		}
	}
	return &c.Report, nil
}

// desire works out the desired node for the release and the runtime that the node has, so that a wrong one is a single difference.
func (c *comparer) desire() (err error) {
	v, shown := c.chosen, c.Facts
	v.Kubernetes, v.From = c.Release, c.Release
	v.Runtime, v.Init = cmp.Or(shown.Runtime, v.Runtime), cmp.Or(shown.Init, v.Init)
	v.Cgroup = cmp.Or(v.Cgroup, c.Known.Cgroup)
	if v.Has("reserve") {
		v.MilliCPUs, v.Memory = cmp.Or(v.MilliCPUs, c.Known.MilliCPUs), cmp.Or(v.Memory, c.Known.Memory)
	}
	// A formula may depend on the pod limit, which is the node's own unless one is chosen.
	if active := c.Active(); len(active) > 0 && !c.isExact && !v.Has("max-pods") && active[0].Int("maxPods") > 0 {
		v = plan.Table().Find("max-pods").With(v, strconv.FormatInt(active[0].Int("maxPods"), 10))
	}
	if c.Desired, err = plan.ForExisting(v, plan.Given(c.chosen)); err != nil && c.chosen.Kubernetes != 0 {
		// The choices may name a field that only the wanted release has.
		v.Kubernetes, v.From, v.Runtime = c.chosen.Kubernetes, c.chosen.Kubernetes, cmp.Or(c.chosen.Runtime, v.Runtime)
		c.Desired, err = plan.ForExisting(v, plan.Given(c.chosen))
	}
	return err
}

func (c *comparer) isGiven(cause string) bool { return slices.Contains(c.Desired.Given, cause) }

// add records a difference, unless its setting has one.
func (c *comparer) add(d Difference) {
	d.IsDefault = !c.isGiven(d.Cause)
	if !slices.ContainsFunc(c.Differences, func(other Difference) bool { return other.Setting == d.Setting }) {
		c.Differences = append(c.Differences, d)
	}
}

// compareFacts compares what no edit can change.
func (c *comparer) compareFacts() {
	wanted := c.chosen
	if c.isExact {
		defaults := plan.Table().WithDefaults(wanted)
		wanted.Runtime, wanted.Init = defaults.Runtime, defaults.Init
	}
	shown := c.Known
	shown.Runtime, shown.Init = c.Facts.Runtime, c.Facts.Init
	// The tools run kubeadm, so its traces do not tell them apart.
	if installer := c.Facts.Installer; installer != choice.Kubeadm || wanted.Installer == choice.Kubeadm || wanted.Installer == choice.Manual {
		shown.Installer = installer
	}
	if wanted.RuntimeVersion.Patch == catalog.AnyPatch && shown.RuntimeVersion.Known() {
		shown.RuntimeVersion.Patch = catalog.AnyPatch
	}
	for _, name := range []string{"kubernetes", "runtime", "runtime-version", "init", "installer", "cgroup"} {
		have, want := plan.Table().Find(name).Text(shown), plan.Table().Find(name).Text(wanted)
		if c.seen[name] = have != nil; have != nil && want != nil && have[0] != want[0] {
			c.add(Difference{Setting: name, Have: have[0], Want: want[0], Cause: name, IsWritten: true})
		}
	}
}

// IsIgnored reports whether a list names the difference's setting, one that holds it, or its choice.
func (d Difference) IsIgnored(list []string) bool {
	setting := strings.ToLower(strings.TrimLeft(d.Setting, "-"))
	return slices.ContainsFunc(list, func(name string) bool {
		name = strings.ToLower(strings.TrimLeft(strings.TrimSpace(name), "-"))
		return name != "" && (name == setting || name == d.Cause || strings.HasPrefix(setting, name+"."))
	})
}
