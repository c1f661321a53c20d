package desired

import (
	"maps"
	"slices"
	"strings"
)

// A Setting is one top-level field of the KubeletConfiguration.
type Setting struct {
	Field string
	// Value is a bool, int64, float64, string, []any or [Object].
	Value any
	// Reason is one line.
	Reason string
	Scope  Scope
	// Standard settings are those that kubeadm arrives at by itself. An installer need not be told them.
	Standard bool
}

// Scope is whom a setting is for.
type Scope int

// The scopes.
const (
	// ForCluster suits every node.
	ForCluster Scope = iota
	// ForBoth suits every node, and this node keeps it whatever the cluster later says.
	ForBoth
	// ForNode would be wrong on another node.
	ForNode
)

// Settings are in the order in which they are written.
type Settings []Setting

// leading are the fields that a file starts with. The others follow in the order in which they were added.
var leading = strings.Fields(`cgroupDriver failCgroupV1 containerRuntimeEndpoint failSwapOn memorySwap featureGates
	maxPods kubeReserved systemReserved enforceNodeAllocatable kubeReservedCgroup systemReservedCgroup
	clusterDNS clusterDomain resolvConf staticPodPath authentication authorization rotateCertificates`)

func (s Settings) with(added Setting) Settings {
	if present := s.Find(added.Field); present != nil {
		old, wasMap := present.Value.(Object)
		if entries, isMap := added.Value.(Object); isMap && wasMap {
			merged := maps.Clone(old)
			maps.Copy(merged, entries)
			added.Value = merged
		}
		*present = added
		return s
	}
	rank := slices.Index(leading, added.Field)
	at := slices.IndexFunc(s, func(other Setting) bool { return rank >= 0 && !slices.Contains(leading[:rank], other.Field) })
	if at < 0 {
		at = len(s)
	}
	return slices.Insert(s, at, added)
}

// Find returns a field's setting, or nil.
func (s Settings) Find(field string) *Setting {
	if at := slices.IndexFunc(s, func(setting Setting) bool { return setting.Field == field }); at >= 0 {
		return &s[at]
	}
	return nil
}

// Value returns a field's value, or nil.
func (s Settings) Value(field string) any {
	if setting := s.Find(field); setting != nil {
		return setting.Value
	}
	return nil
}

// Where returns the settings that pass a test.
func (s Settings) Where(keep func(Setting) bool) Settings {
	return slices.DeleteFunc(slices.Clone(s), func(setting Setting) bool { return !keep(setting) })
}

// Chosen returns the settings that follow from the choices: all but the standard ones.
func (s Settings) Chosen() Settings {
	return s.Where(func(setting Setting) bool { return !setting.Standard })
}

// needs lists, for a field, the others that a kubelet may refuse to start without.
var needs = map[string]string{
	"memoryManagerPolicy":     "reservedMemory",
	"reservedMemory":          "kubeReserved systemReserved evictionHard",
	"cpuManagerPolicy":        "reservedSystemCPUs kubeReserved systemReserved",
	"cpuManagerPolicyOptions": "cpuManagerPolicy",
	"enforceNodeAllocatable":  "kubeReservedCgroup systemReservedCgroup",
}

// KeepTogether takes a setting out of the cluster's if one that it needs is for this node alone,
// and has the node keep its own copy of each that one of its settings needs.
func (s Settings) KeepTogether() {
	for changed := true; changed; {
		changed = false
		for i := range s {
			for field := range strings.FieldsSeq(needs[s[i].Field]) {
				switch needed := s.Find(field); {
				case needed == nil:
				case needed.Scope == ForNode && s[i].Scope != ForNode:
					s[i].Scope, changed = ForNode, true
				case needed.Scope == ForCluster && s[i].Scope == ForNode:
					needed.Scope = ForBoth
				}
			}
		}
	}
}

// HoldsZero reports whether a value is, or has in it, an empty or zero value.
func HoldsZero(value any) bool {
	switch value := value.(type) {
	case Object:
		return len(value) == 0 || slices.ContainsFunc(slices.Collect(maps.Values(value)), HoldsZero)
	case []any:
		return len(value) == 0
	}
	return value == false || value == "" || value == int64(0) || value == 0.0
}

// With returns a copy of current that has a value at a path of keys.
func With(current any, keys []string, value any) any {
	if len(keys) == 0 {
		return value
	}
	changed := Object{}
	entries, _ := current.(Object)
	maps.Copy(changed, entries)
	changed[keys[0]] = With(changed[keys[0]], keys[1:], value)
	return changed
}
