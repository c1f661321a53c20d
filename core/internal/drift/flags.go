package drift

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/node"
)

// CommandLine returns the kubelet whose flags are known, or nil. Among generated files, only kubeadm's input has them.
func (s Subject) CommandLine() *node.Kubelet {
	at := slices.IndexFunc(s.Kubelets, func(k *node.Kubelet) bool { return k.Plan == nil && !k.Superseded && len(k.Args) > 0 })
	if at < 0 {
		at = slices.IndexFunc(s.Kubelets, func(k *node.Kubelet) bool { return k.PlanDoc != nil })
	}
	if at < 0 {
		return nil
	}
	return s.Kubelets[at]
}

func (c *comparer) compareFlags() {
	k := c.CommandLine()
	if c.Object != nil {
		c.compareObject()
	}
	if k == nil {
		return
	}
	for _, flag := range c.Desired.Flags {
		if c.isGiven(flag.Cause) && (!flag.Standard || flag.IsFinal && k.Plan == nil) {
			c.compareFlag(k, flag)
		}
	}
	for _, arg := range k.Args {
		isWanted := slices.ContainsFunc(c.Desired.Flags, func(flag desired.Flag) bool { return flag.Name == arg.Name })
		if c.isExact && !isWanted && IsOwnFlag(arg) {
			c.add(Difference{Setting: "--" + arg.Name, Have: arg.Value, At: arg.Span, IsWritten: true})
		}
	}
	if k.Plan != nil {
		c.compareKubeadm(k.Plan)
	}
}

// IsOwnFlag reports whether a flag has no field, and is none that an installer passes or that names the node.
func IsOwnFlag(arg *kubelet.Arg) bool {
	return arg.Name != "" && arg.Flag == nil || arg.Flag != nil && arg.Flag.Field == "" && !DiffersByNature("--"+arg.Name) && !slices.Contains(strings.Fields(
		`config config-dir kubeconfig bootstrap-kubeconfig container-runtime container-runtime-endpoint network-plugin
		pod-infra-container-image node-labels register-with-taints`), arg.Name)
}

func (c *comparer) compareFlag(k *node.Kubelet, flag desired.Flag) {
	d := Difference{Setting: "--" + flag.Name, Want: orNil(flag.Value), Cause: flag.Cause, At: k.Anchor("")}
	if len(k.Args) > 0 {
		d.At = k.Args[len(k.Args)-1].Span
	}
	var entries []string
	for _, arg := range k.Uses(flag.Name) {
		d.Have, d.At, d.IsWritten, entries = orNil(arg.Value), arg.Span, true, append(entries, strings.Split(arg.Value, ",")...)
	}
	if flag.Name == "hostname-override" && d.Have == nil {
		if d.Have = orNil(c.HostName()); d.Have == nil {
			return
		}
	}
	if c.seen[flag.Cause] = true; flag.Adds {
		c.compareEntries(d, entries, strings.Split(flag.Value, ","))
	} else if d.Have != d.Want {
		c.add(d)
	}
}

// compareEntries compares labels or taints key by key. A node may have more.
func (c *comparer) compareEntries(list Difference, have, want []string) {
	split := func(entry string) (key, value string) {
		at := strings.IndexAny(entry+"=", "=:")
		return entry[:at], strings.TrimPrefix(entry[at:], "=")
	}
	for _, wanted := range want {
		d, isOverridden := list, false
		key, value := split(wanted)
		d.Setting, d.Have, d.Want = map[string]string{"node-label": "labels.", "node-taint": "taints."}[list.Cause]+key, nil, value
		for _, entry := range have {
			if ownKey, own := split(entry); ownKey == key {
				d.Have = own
			}
		}
		for _, later := range want[slices.Index(want, wanted)+1:] {
			isOverridden = isOverridden || list.Cause == "node-label" && strings.HasPrefix(later, key+"=")
		}
		if !isOverridden && !slices.Contains(have, wanted) {
			c.add(d)
		}
	}
}

// compareObject compares what a dump does not show and the Node does.
func (c *comparer) compareObject() {
	c.compareEntries(Difference{Cause: "node-label", IsWritten: true}, c.Object.Labels, c.chosen.All("node-label"))
	c.compareEntries(Difference{Cause: "node-taint", IsWritten: true}, c.Object.Taints, c.chosen.All("node-taint"))
	if name := c.chosen.Get("node-name"); name != "" && name != c.Object.Name {
		c.add(Difference{Setting: "node-name", Have: c.Object.Name, Want: name, Cause: "node-name", IsWritten: true})
	}
	for address := range strings.SplitSeq(c.chosen.Get("node-ip"), ",") {
		if address != "" && !slices.Contains(c.Object.Addresses, address) {
			have := orNil(strings.Join(c.Object.Addresses, ","))
			c.add(Difference{Setting: "--node-ip", Have: have, Want: c.chosen.Get("node-ip"), Cause: "node-ip", IsWritten: true})
		}
	}
	for _, name := range []string{"node-label", "node-taint", "node-name", "node-ip"} {
		c.seen[name] = true
	}
}

// compareKubeadm is for a node that has yet to join. On any other, kubeadm's file no longer decides anything.
func (c *comparer) compareKubeadm(file *kubeadm.File) {
	values := slices.Clone(c.Desired.Kubeadm)
	for _, v := range c.Desired.ClusterValues() {
		keys := strings.Split(v.Path, ".")
		if cmp.Or(file.Cluster().Get(keys...).Text(), v.Default) != v.Value {
			values = append(values, desired.Assignment{Kind: kubeadm.Cluster, Keys: keys, Value: v.Value, Cause: v.Cause})
		}
		c.seen[v.Cause] = c.seen[v.Cause] || file.Cluster() != nil
	}
	for _, v := range values {
		ops, hasDoc := file.Assign(v.Kind, v.Keys, v.Value)
		if c.seen[v.Cause] = c.seen[v.Cause] || hasDoc; len(ops) == 0 || !c.isGiven(v.Cause) {
			continue
		}
		d := Difference{Setting: v.Kind + "." + strings.Join(v.Keys, "."), Want: v.Value, Cause: v.Cause, At: file.Source.Span(0, 0)}
		if written := file.Get(v.Kind, v.Keys); written != nil {
			d.Have, d.At, d.IsWritten = written.Value(), written.Span, true
		}
		c.add(d)
	}
}

func orNil(text string) any {
	if text == "" {
		return nil
	}
	return text
}
