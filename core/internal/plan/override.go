package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/suggest"
)

// An override is one assignment of the "set" choice, checked against the release.
type override struct {
	keys  []string
	value any
}

func readOverrides(r catalog.Release, assignments []choice.Assignment) ([]override, error) {
	var overrides []override
	for _, assignment := range assignments {
		keys, field, err := locate(r, assignment.Path)
		if err != nil {
			return nil, err
		}
		value, err := readValue(r, field, assignment.Value)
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
				return nil, nil, refusal("set", fmt.Sprintf("%.80q names a part of %s.", path, name), "Set a list whole, and a map's key after a dot.")
			}
			if field.Field(key) == nil {
				return nil, nil, unknownField(r, field, key)
			}
			field = field.Field(key)
		case catalog.Map:
			key, field, more = strings.Trim(rest, `"`), field.Elem, false
			if key == "" {
				return nil, nil, refusal("set", fmt.Sprintf("%.80q lacks a key after its dot.", path), "Name the key, or set the whole map.")
			}
		default:
			return nil, nil, refusal("set", fmt.Sprintf("%s is a %s, with no field %.80q inside.", field.Path, field.Type, rest), "Set "+field.Path+" itself.")
		}
		keys = append(keys, key)
	}
	return keys, field, nil
}

func unknownField(r catalog.Release, parent *catalog.Field, key string) error {
	prefix := strings.TrimPrefix(parent.Path+".", ".")
	problem := fmt.Sprintf("The kubelet of Kubernetes %s has no field %.80q.", r, prefix+key)
	if key == "apiVersion" || key == "kind" {
		return refusal("set", key+" is not a setting: kgen writes it.", "Leave it out.")
	}
	if history, known := catalog.FieldHistory(prefix + key); known {
		if history.Added > r {
			return refusal("set kubernetes", problem, "It was added in "+history.Added.String()+": choose that release or a later one, or leave it out.")
		}
		return refusal("set kubernetes", problem, "It was removed in "+history.Removed.String()+": leave it out.")
	}
	if nearest := nearestField(r, parent, key); nearest != "" {
		return refusal("set", problem, `Did you mean "`+nearest+`"?`)
	}
	return refusal("set", problem, "kgen schema --kubernetes "+r.String()+" lists the fields.")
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

// follow carries an override to the choice that decides the same thing, so that every file agrees with it.
func (p *Plan) follow(overrides []override) error {
	for _, o := range overrides {
		text := fmt.Sprint(o.value)
		if o.keys[0] == "containerRuntimeEndpoint" && text != "" {
			p.Endpoint = text
		}
		c := choice.Find(o.keys[0])
		if c == nil || !slices.Contains([]string{"cgroupDriver", "maxPods", "clusterDomain"}, o.keys[0]) {
			continue
		}
		if given := c.Text(p.Given); given != nil && given[0] != text && given[0] != c.Default(p.Given) {
			return refusal("set "+c.Name, fmt.Sprintf("%s is %s, and set makes %s %.80q.", c.Name, given[0], o.keys[0], text), "Keep one of the two.")
		}
		// A value that the choice would refuse is left for the rules, which know what the kubelet does with it.
		if (&choice.Values{}).Read(c.Name, text) == nil && text != "" {
			p.Values = c.With(p.Values, strings.ToLower(text))
		}
	}
	return nil
}

// describesOneNode reports whether a field's value cannot suit a whole cluster.
func describesOneNode(field string) bool {
	switch field {
	case "resolvConf", "providerID", "address", "podCIDR", "reservedSystemCPUs", "reservedMemory":
		return true
	}
	return false
}

func (p *Plan) override(o override) {
	field := o.keys[0]
	i := p.Settings.index(field)
	if i < 0 {
		i = len(p.Settings)
		p.choose(ForCluster, field, nil, "")
	}
	setting := &p.Settings[i]
	switch defaults, _ := p.Kubernetes.Field(field).Default.(object); {
	case len(o.keys) == 1 || setting.Value == nil && field != "evictionHard":
		setting.Reason = "Given with --set."
	case setting.Value == nil:
		setting.Value = defaults
		setting.Reason = "Given with --set. The defaults are written too: naming one signal turns off all the others."
	case !strings.Contains(setting.Reason, "--set"):
		setting.Reason = "Partly given with --set."
	}
	setting.Value, setting.Standard = with(setting.Value, o.keys[1:], o.value), false
	switch {
	case describesOneNode(field):
		setting.Scope = ForNode
	case setting.Scope == ForCluster && holdsZero(o.value):
		// kubeadm drops most zeros when it writes the cluster's settings, but not those of a patch.
		setting.Scope = ForBoth
	}
}

// with returns a copy of current that has value at a path of keys.
func with(current any, keys []string, value any) any {
	if len(keys) == 0 {
		return value
	}
	changed := object{}
	entries, _ := current.(object)
	maps.Copy(changed, entries)
	changed[keys[0]] = with(changed[keys[0]], keys[1:], value)
	return changed
}

func holdsZero(value any) bool {
	switch value := value.(type) {
	case object:
		return len(value) == 0 || slices.ContainsFunc(slices.Collect(maps.Values(value)), holdsZero)
	case []any:
		return len(value) == 0
	}
	return value == false || value == "" || value == int64(0) || value == 0.0
}

// ReadAssignment checks one path=value against a release, and returns its keys and its value.
// Its error is a *choice.Error.
func ReadAssignment(r catalog.Release, assignment choice.Assignment) (keys []string, value any, err error) {
	overrides, err := readOverrides(r, []choice.Assignment{assignment})
	if err != nil {
		return nil, nil, err
	}
	return overrides[0].keys, overrides[0].value, nil
}
