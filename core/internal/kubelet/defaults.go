package kubelet

import (
	"cmp"
	"net/netip"
	"path"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/source"
)

// Default returns the value that a field has if the user leaves it out, or nil.
// It depends on whether there is a config file, and for a few fields on other settings.
func (s *Settings) Default(field *catalog.Field) any {
	if s.FlagsOnly() {
		if value, differs := s.Release.DefaultWithoutFile(field.Path); differs {
			return value
		}
	}
	switch field.Path {
	case "nodeStatusReportFrequency":
		if update := s.fields["nodeStatusUpdateFrequency"]; update.Written() && update.Kind != FromFlag && update.Value != "0s" {
			return update.Value
		}
	case "evictionHard":
		if s.Inputs.IsWindows {
			return catalog.WindowsEvictionHard()
		}
	case "serializeImagePulls":
		if s.Int("maxParallelImagePulls") > 1 {
			return false
		}
	}
	if gate, value := s.Release.GatedDefault(field.Path); gate != "" {
		if !s.gateWhileLoading(gate) {
			return nil
		}
		return value
	}
	return field.Default
}

// gateWhileLoading is a gate's state when defaults are filled in. The flags have been read once
// by then, and the files count over them.
func (s *Settings) gateWhileLoading(name string) bool {
	uses := s.Uses("feature-gates")
	if len(uses) == 0 || s.Entry("featureGates", name) != nil {
		return s.Feature(name)
	}
	flagsAlone := merger{Settings: &Settings{Release: s.Release, fields: map[string]*Setting{}}}
	flagsAlone.applyFlag(s.Release.Field("featureGates"), uses)
	if flagsAlone.GateOrigin(name).Kind == FromFlag {
		return flagsAlone.Feature(name)
	}
	return s.Feature(name)
}

// applyDefaults fills in what is unset, and the zeros that the kubelet cannot tell from unset.
func (m *merger) applyDefaults() {
	report, update := m.Release.Field("nodeStatusReportFrequency"), "nodeStatusUpdateFrequency"
	if report != nil && m.Duration(report.Path) == 0 && m.Duration(update) != 0 {
		m.setting(report).assign(Origin{Kind: FromDefault, Value: m.Value(update)})
	}
	m.fillObject(m.Release.Root())
	if limit := m.fields["podPidsLimit"]; m.Int("podPidsLimit") < -1 {
		limit.assign(Origin{Kind: FromDefault, Value: int64(-1)})
	}
}

func (m *merger) fillObject(object *catalog.Field) {
	for _, field := range object.Fields {
		current := m.Value(field.Path)
		isUnset := current == nil || !field.KeepsZero && field.Type != catalog.Object && IsZero(field, current)
		if isUnset && field.Path != "evictionHard" {
			if value := m.Default(field); value != nil && (current == nil || !IsZero(field, value)) {
				m.setting(field).replace(Origin{Kind: FromDefault, Value: value})
			}
		}
		m.fillObject(field)
	}
}

// applyEvictionDefaults runs once, on the main file: drop-ins and flags do not bring the defaults back.
func (m *merger) applyEvictionDefaults() {
	field := m.Release.Field("evictionHard")
	if field == nil {
		return
	}
	defaults, _ := m.Default(field).(map[string]any)
	switch {
	case defaults == nil:
	case m.Value(field.Path) == nil:
		m.setting(field).replace(Origin{Kind: FromDefault, Value: defaults})
	case m.Bool("mergeDefaultEvictionSettings"):
		for signal, threshold := range defaults {
			if m.Entry(field.Path, signal) == nil {
				m.setting(field).entry(signal).assign(Origin{Kind: FromDefault, Value: threshold})
			}
		}
	}
}

// fillInAsKubeadm sets what kubeadm sets before it writes the kubelet's file.
func (m *merger) fillInAsKubeadm() {
	m.dropEmptyCollections()
	facts := m.Inputs.Kubeadm
	m.fillIn("staticPodPath", catalog.ManifestsDir)
	m.fillIn("clusterDNS", []any{DNSAddress(facts.ServiceSubnet)})
	m.fillIn("clusterDomain", cmp.Or(facts.DNSDomain, "cluster.local"))
	m.fillIn("authentication.x509.clientCAFile", path.Join(cmp.Or(facts.CertificatesDir, catalog.CertificatesDir), "ca.crt"))
	if !m.Bool("rotateCertificates") {
		m.Override("rotateCertificates", true, FromKubeadm, source.Span{})
	}
	if m.Release.KubeadmInitDefaultsToSystemd() {
		m.fillIn("cgroupDriver", "systemd")
	}
	if facts.SystemdResolved && !m.Release.KubeadmWritesResolverFlag() {
		m.fillIn("resolvConf", catalog.ResolvedConfPath)
	}
}

// dropEmptyCollections loses an empty map or list, as kubeadm does when it encodes the file again.
func (m *merger) dropEmptyCollections() {
	for _, setting := range m.fields {
		isCollection := setting.Field.Type == catalog.Map || setting.Field.Type == catalog.List
		if isCollection && setting.Value != nil && IsZero(setting.Field, setting.Value) && setting.Field.Path != "clusterDNS" {
			setting.replace(Origin{Kind: FromKubeadm})
		}
	}
}

func (m *merger) fillIn(path string, value any) {
	field := m.Release.Field(path)
	if field == nil {
		return
	}
	if current := m.Value(path); current == nil || current == "" && path != "resolvConf" {
		m.setting(field).assign(Origin{Kind: FromKubeadm, Value: value})
	}
}

// setKubeadmSocket applies nodeRegistration.criSocket, which beats the user's own endpoint.
func (m *merger) setKubeadmSocket() {
	if facts := m.Inputs.Kubeadm; facts.CRISocket != "" {
		socket := facts.CRISocket
		if strings.HasPrefix(socket, "/") {
			socket = "unix://" + socket
		}
		m.Override("containerRuntimeEndpoint", socket, FromKubeadm, facts.CRISocketSpan)
	}
}

// DNSAddress returns the address that kubeadm gives the DNS Service: the tenth of the first service range.
func DNSAddress(serviceRanges string) string {
	first, _, _ := strings.Cut(serviceRanges, ",")
	prefix, err := netip.ParsePrefix(strings.TrimSpace(first))
	if err != nil {
		return "10.96.0.10"
	}
	address := prefix.Masked().Addr()
	for range 10 {
		address = address.Next()
	}
	return address.String()
}
