package drift

import (
	"maps"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/parse"
	"github.com/kgen-project/kgen/core/internal/render"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

func (c *comparer) compareKubelet(k *node.Kubelet) {
	for _, want := range c.Desired.Wants {
		// A Node's taints are its own once it has registered.
		if c.isGiven(want.Cause) && (c.Object == nil || want.Cause != "node-taint") {
			c.compareWant(k, want)
		}
	}
	if c.isExact {
		c.compareTheRest(k)
	}
}

func (c *comparer) compareWant(k *node.Kubelet, want desired.Want) {
	field, setting := k.At(want.Keys)
	path := strings.Join(want.Keys, ".")
	if !setting.Written() && !k.Complete() {
		return // It may be set in a file that was not seen.
	}
	c.seen[want.Cause] = true
	var have any
	if setting != nil {
		have = setting.Value
	}
	if want.Merge != nil {
		want.Value = want.Merge(have)
	}
	switch entries, _ := want.Value.(desired.Object); {
	case want.Accepts != nil && want.Accepts(have):
	case field != nil && (field.Type == catalog.Map || field.Type == catalog.Object):
		keys := slices.Collect(maps.Keys(entries))
		for _, own := range k.Entries(path) {
			keys = append(keys, own.Key)
		}
		for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
			c.compareWant(k, desired.Want{Cause: want.Cause, Keys: append(slices.Clip(want.Keys), key), Value: entries[key]})
		}
	case field == nil || !hasSameEffect(k, field, want.Keys, have, want.Value):
		d := Difference{Setting: path, Have: have, Want: want.Value, Cause: want.Cause, At: k.Anchor(want.Keys[0])}
		if setting != nil && setting.Kind != kubelet.FromDefault && setting.Span.File != nil {
			d.At, d.IsWritten = setting.Span, true
		}
		c.add(d)
	}
}

func hasSameEffect(k *node.Kubelet, field *catalog.Field, keys []string, have, want any) bool {
	switch last := keys[len(keys)-1]; {
	case keys[0] == "featureGates" && k.Release.Gate(last) != nil:
		return k.Gate(last) == (want == true || want == nil && k.Release.Gate(last).Default)
	case last == "cpu" && strings.HasSuffix(keys[0], "Reserved") && k.Text("reservedSystemCPUs") != "":
		return true // The kubelet puts the reserved CPUs in their place.
	case last == "swapBehavior" && k.Release.HasNoSwap() && (have == catalog.NoSwap || want == catalog.NoSwap):
		return have == want || kubelet.IsZero(field, have) || kubelet.IsZero(field, want)
	}
	return kubelet.SameValue(field, have, want) || kubelet.IsZero(field, have) && kubelet.IsZero(field, want)
}

// compareTheRest holds every field to what a node that is generated from the choices would have.
func (c *comparer) compareTheRest(k *node.Kubelet) {
	file := &source.File{Text: render.KubeletDocument(c.Desired.Settings)}
	doc, _ := parse.As(tree.YAML, file.All()) // It is kgen's own.
	generated := kubelet.Resolve(k.Release, kubelet.Inputs{Config: doc})
	for _, setting := range slices.Concat(k.All(), generated.All()) {
		switch path := setting.Path(); {
		case DiffersByNature(path), path == "registerWithTaints" && c.Object != nil:
		case path == "resolvConf" && c.Desired.Settings.Find(path) == nil && k.Text(path) == catalog.ResolvedConfPath:
			// kubeadm finds this out on the host.
		default:
			c.compareWant(k, desired.Want{Keys: strings.Split(path, "."), Value: generated.Value(path)})
		}
	}
}

// DiffersByNature reports whether alike nodes each have their own value of a field or a flag.
func DiffersByNature(setting string) bool {
	return catalog.IdentifiesNode(setting) && setting != "registerWithTaints" || setting == "--node-ip" || setting == "--hostname-override"
}
