// Package plan turns choices into a desired node, with every feature and for one target.
package plan

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/feature"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/stable"
	"github.com/kgen-project/kgen/core/internal/target"
	"github.com/kgen-project/kgen/core/internal/target/clusterapi"
	"github.com/kgen-project/kgen/core/internal/target/eks"
	"github.com/kgen-project/kgen/core/internal/target/k3s"
	"github.com/kgen-project/kgen/core/internal/target/kind"
	"github.com/kgen-project/kgen/core/internal/target/kubeadm"
	"github.com/kgen-project/kgen/core/internal/target/kubespray"
	"github.com/kgen-project/kgen/core/internal/target/manual"
	"github.com/kgen-project/kgen/core/internal/target/minikube"
)

// Targets returns every installer that kgen writes for.
func Targets() []*target.Target {
	return []*target.Target{&kubeadm.Target, &manual.Target, &kubespray.Target, &clusterapi.Target, &k3s.Target, &k3s.RKE2, &kind.Target, &minikube.Target, &eks.Target}
}

// TargetOf returns an installer's target, or nil.
func TargetOf(installer choice.Installer) *target.Target {
	for _, t := range Targets() {
		if t.Value == string(installer) {
			return t
		}
	}
	return nil
}

// Table returns every choice, in the order in which they are shown. Callers must not change it.
func Table() choice.Table { return table() }

var table = sync.OnceValue(func() choice.Table {
	var all choice.Table
	for _, f := range feature.All() {
		c := f.Choice
		for _, t := range guide.If(f == &feature.Installer, Targets()) {
			c.Options = append(c.Options, t.Option)
		}
		all = append(all, &c)
	}
	stable.Sort(all, func(a, b *choice.Choice) int { return cmp.Compare(a.Group, b.Group) })
	return all
})

// A Conflict is a reason why choices cannot go together.
type Conflict struct {
	*choice.Error
	// IsLimit is true if such a node may work, and only kgen or the installer cannot write it.
	IsLimit bool
}

// Conflicts returns every reason why the choices cannot go together, apart from what "set" holds.
func Conflicts(v choice.Values) (found []Conflict) {
	v = Table().WithDefaults(v)
	add := func(judge func(choice.Values) []*choice.Error, isLimit bool) {
		if judge != nil {
			for _, err := range judge(v) {
				found = append(found, Conflict{err, isLimit})
			}
		}
	}
	for _, f := range feature.All() {
		add(f.Limits, true)
		add(f.Conflicts, false)
		if f == &feature.Installer {
			add(TargetOf(v.Installer).Limits, true)
		}
	}
	return found
}

// KnownConflicts returns those of [Conflicts] that rest on no default.
func KnownConflicts(v choice.Values) []Conflict {
	return slices.DeleteFunc(Conflicts(v), func(conflict Conflict) bool {
		return slices.ContainsFunc(conflict.Choices, func(name string) bool { return Table().Find(name).Text(v) == nil })
	})
}

// Given returns the names of the choices that have a value.
func Given(v choice.Values) []string { return slices.Sorted(maps.Keys(Table().Map(v))) }

// New returns the node that the choices describe, or a *choice.Error if they cannot go together.
func New(given choice.Values) (*desired.Node, error) {
	return build(given, Given(given), func(n *desired.Node) error {
		if conflicts := Conflicts(n.Values); len(conflicts) > 0 {
			return conflicts[0].Error
		}
		return nil
	})
}

// ForExisting is [New] for a node that exists: the values hold its facts too.
// Of the conflicts, it returns only a limit on a given choice that asks for a change.
func ForExisting(values choice.Values, given []string) (*desired.Node, error) {
	return build(values, given, func(n *desired.Node) error {
		for _, conflict := range Conflicts(n.Values) {
			if conflict.IsLimit && slices.ContainsFunc(feature.All(), func(f *feature.Feature) bool {
				return !f.Describes && slices.Contains(conflict.Choices, f.Name) && slices.Contains(given, f.Name)
			}) {
				return conflict.Error
			}
		}
		return nil
	})
}

func build(values choice.Values, given []string, refuse func(*desired.Node) error) (*desired.Node, error) {
	n := &desired.Node{Values: Table().WithDefaults(values), Given: slices.Clone(given), Command: Table().Command(values)}
	if err := feature.FollowOverrides(n); err != nil {
		return nil, err
	}
	if err := refuse(n); err != nil {
		return nil, err
	}
	for _, f := range feature.All() {
		if n.Cause = f.Name; f.Add != nil {
			if err := f.Add(n); err != nil {
				return nil, err
			}
		}
	}
	if adapt := TargetOf(n.Installer).Adapt; adapt != nil {
		adapt(n)
	}
	spelt := Table().Find("cloud-init").With(Table().Pinned(values), "")
	if spelt.From = 0; n.From != 0 {
		// On a node that has a kubelet configuration only given choices count, so the defaults that the guide installs are spelt out.
		spelt = Table().Find("reserve").With(spelt, n.Get("reserve"))
		spelt.CgroupDriver, spelt.CNIBinDir = n.CgroupDriver, n.CNIBinDir
	}
	n.Choices = Table().Flags(spelt)
	n.Settings.KeepTogether()
	return n, n.Divide()
}
