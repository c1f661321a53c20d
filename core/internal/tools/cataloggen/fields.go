package main

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

// fields takes the names and types from the kubelet's KubeletConfiguration, and the defaults from /configz.
func (p *probe) fields(table) (rows, error) {
	root, err := configType(harness.Binary(p.release, "kubelet"))
	if err != nil {
		return nil, err
	}
	started, err := p.serve()
	if err != nil {
		return nil, err
	}
	// These two are no defaults: the kubelet fills them in from --cert-dir.
	delete(started.Effective, "tlsCertFile")
	delete(started.Effective, "tlsPrivateKeyFile")
	p.fieldRows = rows{}
	return p.fieldRows, addKeys(p.fieldRows, "", root, started.Effective)
}

// configType finds the v1beta1 KubeletConfiguration in a program.
func configType(path string) (goType, error) {
	program, err := loadImage(path)
	if err != nil {
		return goType{}, err
	}
	return program.structWith("StaticPodPath", `json:"staticPodPath,omitempty"`)
}

func addKeys(found rows, prefix string, object goType, defaults map[string]any) error {
	for _, field := range object.fields() {
		name, options, _ := strings.Cut(field.tag.Get("json"), ",")
		var err error
		switch {
		case name == "-" || field.name == "TypeMeta":
		case name == "":
			err = addKeys(found, prefix, field.goType, defaults)
		default:
			err = addField(found, prefix+name, field.goType, !strings.Contains(options, "omit"), defaults[name])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func addField(found rows, path string, t goType, always bool, value any) error {
	var marks []string
	if t.kind() == reflect.Pointer {
		marks, t = append(marks, "pointer"), t.elem()
	}
	if always {
		marks = append(marks, "always")
	}
	kind, err := typeOf(t)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	found.set(path, string(kind), strings.Join(marks, ","), defaultText(kind, value))
	switch kind {
	case catalog.Object:
		keys, _ := value.(map[string]any)
		return addKeys(found, path+".", t, keys)
	case catalog.List, catalog.Map:
		return addField(found, path+"[]", t.elem(), false, nil)
	}
	return nil
}

func defaultText(kind catalog.Type, value any) string {
	if value == nil {
		return ""
	}
	if kind == catalog.Object {
		return "{}"
	}
	text, _ := json.Marshal(value) // It came from JSON.
	return string(text)
}

func typeOf(t goType) (catalog.Type, error) {
	if t.kind() == reflect.Struct {
		// The structs that are written as one string are known by what they wrap.
		switch t.fields()[0].name {
		case "Duration":
			return catalog.Duration, nil
		case "Time":
			return catalog.Time, nil
		case "Quantity", "i":
			return catalog.Quantity, nil
		}
	}
	kind, ok := map[reflect.Kind]catalog.Type{
		reflect.Bool: catalog.Bool, reflect.String: catalog.String, reflect.Float64: catalog.Float,
		reflect.Int32: catalog.Int32, reflect.Int64: catalog.Int64, reflect.Uint32: catalog.Uint32,
		reflect.Struct: catalog.Object, reflect.Slice: catalog.List, reflect.Map: catalog.Map,
	}[t.kind()]
	if !ok {
		return "", fmt.Errorf("the catalog has no type for a Go %v", t.kind())
	}
	return kind, nil
}
