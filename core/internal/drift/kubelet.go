package drift

import (
	"fmt"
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
		switch {
		case !c.isGiven(want.Cause):
		case want.Cause != "node-taint":
			c.compareWant(k, want)
		case c.Object == nil && (k.Complete() || k.Setting("registerWithTaints").Written()):
			// A Node's taints are its own once it has registered, so its object comes first.
			c.seen[want.Cause] = true
			list := Difference{Cause: want.Cause, At: k.Anchor("registerWithTaints"), IsWritten: k.Setting("registerWithTaints").Written()}
			c.compareEntries(list, Taints(k), c.chosen.All("node-taint"))
		}
	}
	if c.isExact {
		c.compareTheRest(k)
	}
}

// Taints returns those that a kubelet registers with, as the choice spells them.
func Taints(k *node.Kubelet) (texts []string) {
	for _, item := range k.List("registerWithTaints") {
		taint, _ := item.(desired.Object)
		value, _ := taint["value"].(string)
		texts = append(texts, strings.Replace(fmt.Sprint(taint["key"], "=", value, ":", taint["effect"]), "=:", ":", 1))
	}
	return texts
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
	case last == "reservedSystemCPUs" && have != nil && want != nil:
		count := func(list string) int {
			set, _ := kubelet.ParseCPUSet(list)
			return set.Count
		}
		both := count(fmt.Sprint(have, ",", want))
		return have == want || both > 0 && count(fmt.Sprint(have)) == both && count(fmt.Sprint(want)) == both
	case len(keys) == 2 && k.Release.Field(keys[0]).Type == catalog.Map && kubelet.SameValue(k.Release.Field(keys[0]), have, want):
		return true // The map knows that its values are quantities.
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
		case DiffersByNature(path):
		case path == "registerWithTaints" && (c.Object != nil || slices.ContainsFunc(c.Differences, func(d Difference) bool { return d.Cause == "node-taint" })):
		case path == "resolvConf" && c.Desired.Settings.Find(path) == nil && k.Text(path) == catalog.ResolvedConfPath:
			// kubeadm finds this out on the host.
		default:
			rest := desired.Want{Keys: strings.Split(path, "."), Value: generated.Value(path)}
			if at := slices.IndexFunc(c.Desired.Wants, func(want desired.Want) bool { return want.Keys[0] == path }); at >= 0 && !c.isGiven(c.Desired.Wants[at].Cause) {
				rest.Cause = c.Desired.Wants[at].Cause
			}
			c.compareWant(k, rest)
		}
	}
}

// DiffersByNature reports whether alike nodes each have their own value of a field or a flag.
func DiffersByNature(setting string) bool {
	return catalog.IdentifiesNode(setting) && setting != "registerWithTaints" || setting == "--node-ip" || setting == "--hostname-override"
}
