package kubelet

import (
	"path"
	"slices"
	"strconv"

	"github.com/kgen-project/kgen/core/internal/catalog"
)

// Effective returns what the kubelet's /configz has under "kubeletconfig".
func (s *Settings) Effective() map[string]any {
	shown := s.showObject(s.Release.Root())
	if s.Release.ConfigzHasKind() {
		shown["apiVersion"], shown["kind"] = APIVersion, Kind
	}
	s.showOwnCertificate(shown)
	s.showReservedCPUs(shown)
	return shown
}

func (s *Settings) showObject(object *catalog.Field) map[string]any {
	shown := map[string]any{}
	for _, field := range object.Fields {
		value := s.Value(field.Path)
		if setting := s.fields[field.Path]; value != nil && setting.Arg != nil && s.Release.FlagStaysOutOfConfigz(setting.Arg.Name) {
			value = setting.Beat[slices.IndexFunc(setting.Beat, func(origin Origin) bool { return origin.Arg == nil })].Value
		}
		switch {
		case field.Type == catalog.Object:
			if inner := s.showObject(field); value != nil || len(inner) > 0 {
				shown[field.Name] = inner
			}
		case s.isShown(field):
			shown[field.Name] = show(field, value)
		}
	}
	return shown
}

// show returns a copy of a value, with the keys of a list's objects as the kubelet prints them.
func show(field *catalog.Field, value any) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = show(field.Elem, item)
		}
		return items
	case map[string]any:
		shown := map[string]any{}
		if field.Type == catalog.Map {
			for key, item := range value {
				shown[key] = show(field.Elem, item)
			}
		}
		for _, child := range field.Fields {
			if item := value[child.Name]; !IsZero(child, item) {
				shown[child.Name] = show(child, item)
			} else if !child.OmitEmpty {
				shown[child.Name] = zero(child)
			}
		}
		return shown
	}
	return value
}

// showOwnCertificate adds the paths of the certificate that the kubelet signs for itself.
func (s *Settings) showOwnCertificate(shown map[string]any) {
	if s.Bool("serverTLSBootstrap") || s.Text("tlsCertFile") != "" || s.Text("tlsPrivateKeyFile") != "" {
		return
	}
	folder := catalog.KubeletCertDir
	if arg := s.Flag("cert-dir"); arg != nil {
		folder = arg.Value
	}
	shown["tlsCertFile"], shown["tlsPrivateKeyFile"] = path.Join(folder, "kubelet.crt"), path.Join(folder, "kubelet.key")
}

// showReservedCPUs mirrors how reservedSystemCPUs overwrites the CPU of both reservations.
func (s *Settings) showReservedCPUs(shown map[string]any) {
	cpus, err := ParseCPUSet(s.Text("reservedSystemCPUs"))
	if err != nil || cpus.Count == 0 {
		return
	}
	if reserved, ok := shown["kubeReserved"].(map[string]any); ok {
		if delete(reserved, "cpu"); len(reserved) == 0 {
			delete(shown, "kubeReserved")
		}
	}
	if s.Value("systemReserved") != nil {
		reserved, _ := show(s.Release.Field("systemReserved"), s.Value("systemReserved")).(map[string]any)
		reserved["cpu"] = strconv.Itoa(cpus.Count)
		shown["systemReserved"] = reserved
	}
}

// isShown reports whether /configz has a field, which for most of them means that it is not zero.
func (s *Settings) isShown(field *catalog.Field) bool {
	value := s.Value(field.Path)
	showsZero := field.Pointer || encodesZero(field) || field.Type == catalog.Object
	return value != nil && (showsZero || !IsZero(field, value))
}
