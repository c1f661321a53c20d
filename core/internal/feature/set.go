package feature

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/suggest"
)

var set = Feature{
	Choice: choice.Choice{
		Name: "set", Label: "Other kubelet fields", Group: choice.GroupAdvanced, Kind: choice.List, Example: "containerLogMaxSize=50Mi",
		Help:          "Any kubelet field as path=value, checked against the release. Repeat it for more.",
		Read:          readAssignment("Write path=value, such as containerLogMaxSize=50Mi."),
		IsClusterWide: func(text string) bool { return strings.HasPrefix(text, "clusterDomain=") },
	},
	Add: func(n *desired.Node) error {
		overrides, err := readOverrides(n.Values)
		for _, o := range overrides {
			o.addTo(n)
		}
		protectKernel(n)
		return err
	},
}

// An override is one assignment of the "set" choice, checked against the release.
type override struct {
	keys  []string
	value any
}

func readOverrides(v choice.Values) ([]override, error) {
	var overrides []override
	for _, assignment := range v.All("set") {
		path, text, _ := strings.Cut(assignment, "=")
		keys, field, err := locate(v.Kubernetes, path)
		if err != nil {
			return nil, err
		}
		value, err := readValue(v.Kubernetes, field, text)
		if err != nil {
			return nil, err
		}
		overrides = append(overrides, override{keys, value})
	}
	return overrides, nil
}

// locate follows a dotted path through the release's fields. A map's key may hold dots itself.
func locate(r catalog.Release, path string) ([]string, *catalog.Field, error) {
	var keys []string
	field := r.Root()
	for rest, more := path, true; more; {
		var key string
		switch field.Type {
		case catalog.Object:
			key, rest, more = strings.Cut(rest, ".")
			if name, _, indexed := strings.Cut(key, "["); indexed && field.Field(name) != nil {
				return nil, nil, choice.Refuse("set", fmt.Sprintf("%.80q names a part of %s.", path, name), "Set a list whole, and a map's key after a dot.")
			}
			if field.Field(key) == nil {
				return nil, nil, unknownField(r, field, key)
			}
			field = field.Field(key)
		case catalog.Map:
			key, field, more = strings.Trim(rest, `"`), field.Elem, false
			if key == "" {
				return nil, nil, choice.Refuse("set", fmt.Sprintf("%.80q lacks a key after its dot.", path), "Name the key, or set the whole map.")
			}
		default:
			return nil, nil, choice.Refuse("set", fmt.Sprintf("%s is a %s, with no field %.80q inside.", field.Path, field.Type, rest), "Set "+field.Path+" itself.")
		}
		keys = append(keys, key)
	}
	return keys, field, nil
}

func unknownField(r catalog.Release, parent *catalog.Field, key string) error {
	prefix := strings.TrimPrefix(parent.Path+".", ".")
	problem := fmt.Sprintf("The kubelet of Kubernetes %s has no field %.80q.", r, prefix+key)
	if key == "apiVersion" || key == "kind" {
		return choice.Refuse("set", key+" is not a setting: kgen writes it.", "Leave it out.")
	}
	if name := choiceForFlag(key); name != "" {
		return choice.Refuse("set", problem, "Use the choice "+name+".")
	}
	if history, known := catalog.FieldHistory(prefix + key); known {
		if history.Added > r {
			return choice.Refuse("set kubernetes", problem, "It was added in "+history.Added.String()+": choose that release or a later one, or leave it out.")
		}
		return choice.Refuse("set kubernetes", problem, "It was removed in "+history.Removed.String()+": leave it out.")
	}
	if nearest := nearestField(r, parent, key); nearest != "" {
		return choice.Refuse("set", problem, `Did you mean "`+nearest+`"?`)
	}
	return choice.Refuse("set", problem, "kgen schema --kubernetes "+r.String()+" lists the fields.")
}

// nearestField looks at the field of a flag with that name, at the key's siblings, and then at every level.
func nearestField(r catalog.Release, parent *catalog.Field, key string) string {
	if flag := r.Flag(strings.TrimLeft(key, "-")); flag != nil && flag.Field != "" {
		return flag.Field
	}
	var names []string
	for _, sibling := range parent.Fields {
		names = append(names, sibling.Name)
	}
	if name := suggest.Nearest(key, names); name != "" {
		return parent.Field(name).Path
	}
	for _, path := range catalog.AllFieldPaths() {
		if strings.HasSuffix(suggest.Fold(path), "."+suggest.Fold(key)) && r.HasField(path) {
			return path
		}
	}
	return ""
}

// FollowOverrides carries an override to the choice that decides the same thing, so that every file agrees with it.
func FollowOverrides(n *desired.Node) error {
	overrides, err := readOverrides(n.Values)
	for _, o := range overrides {
		text := fmt.Sprint(o.value)
		if o.keys[0] == "containerRuntimeEndpoint" {
			n.Endpoint = text
		}
		c := map[string]*Feature{"cgroupDriver": &cgroupDriver, "maxPods": &maxPods, "clusterDomain": &clusterDomain}[o.keys[0]]
		if c == nil {
			continue
		}
		if given := c.Text(n.Values); slices.Contains(n.Given, c.Name) && len(given) > 0 && given[0] != text && given[0] != c.Assumed(n.Values) {
			return choice.Refuse("set "+c.Name, fmt.Sprintf("%s is %s, and set makes %s %.80q.", c.Name, given[0], o.keys[0], text), "Keep one of the two.")
		}
		// A value that the choice would refuse is left for the rules, which know what the kubelet does with it.
		if standard, wayOut := c.Standard(text); wayOut == "" {
			n.Values, n.Given = c.With(n.Values, standard), append(n.Given, c.Name)
		}
	}
	return err
}

// suitsOneNode reports whether a field's value names this node, or needs something that only its host has.
func suitsOneNode(field string) bool {
	return catalog.IdentifiesNode(field) || slices.Contains(strings.Fields(
		"resolvConf reservedSystemCPUs reservedMemory kubeReservedCgroup systemReservedCgroup cgroupRoot protectKernelDefaults"), field)
}

func (o override) addTo(n *desired.Node) {
	field := o.keys[0]
	if n.Settings.Find(field) == nil {
		n.Settings = append(n.Settings, desired.Setting{Field: field})
	}
	setting := n.Settings.Find(field)
	switch defaults, _ := n.Kubernetes.Field(field).Default.(desired.Object); {
	case len(o.keys) == 1 || setting.Value == nil && field != "evictionHard":
		setting.Reason = "Given with --set."
	case setting.Value == nil:
		setting.Value = defaults
		setting.Reason = "Given with --set. The defaults are written too: naming one signal turns off all the others."
	case !strings.Contains(setting.Reason, "--set"):
		setting.Reason = "Partly given with --set."
	}
	setting.Value, setting.Standard = desired.With(setting.Value, o.keys[1:], o.value), false
	switch {
	case suitsOneNode(field):
		setting.Scope = desired.ForNode
	case setting.Scope == desired.ForCluster && desired.HoldsZero(o.value):
		// kubeadm drops most zeros when it writes the cluster's settings, but not those of a patch.
		setting.Scope = desired.ForBoth
	}
	n.Want(desired.Want{Keys: o.keys, Value: o.value, Reason: "You asked for it."})
}
