package kubelet

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/stable"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// Resolve merges the inputs in the kubelet's own order. It never fails: what the kubelet
// would refuse is listed in Faults and marked in Args, and the rest is merged.
func Resolve(release catalog.Release, in Inputs) *Settings {
	s := &Settings{Release: release, Inputs: in, Args: ParseArgs(release, in.Args), fields: map[string]*Setting{}}
	m := &merger{Settings: s, decoder: decoder{release: release}}
	if in.IsWindows {
		admitWindowsFlags(s.Args)
	}
	m.distribution(s.own().Config, false)
	m.document(in.Config, FromFile)
	if in.ViaKubeadm {
		m.fillInAsKubeadm()
	}
	for _, patch := range in.Patches {
		m.document(patch, FromPatch)
	}
	if in.ViaKubeadm {
		m.setKubeadmSocket()
	}
	m.applyDefaults()
	m.applyEvictionDefaults()
	m.anchorPaths()
	m.applyDropIns()
	m.resetFlagOnlyFields()
	m.distribution(s.own().Flags, true)
	m.applyFlags()
	m.forgetComputed()
	m.finish()
	s.Faults, s.Unknown = m.faults, m.unknown
	return s
}

// Override gives a field the value of a source that beats all others, such as the runtime.
func (s *Settings) Override(path string, value any, kind OriginKind, at source.Span) {
	if field := s.Release.Field(path); field != nil {
		s.setting(field).assign(Origin{Kind: kind, Value: value, Span: at})
	}
}

// setting returns a field's setting, which it creates if need be.
func (s *Settings) setting(field *catalog.Field) *Setting {
	if s.fields[field.Path] == nil {
		s.fields[field.Path] = &Setting{Field: field}
	}
	return s.fields[field.Path]
}

func (s *Setting) entry(key string) *Setting {
	if s.entries == nil {
		s.entries = map[string]*Setting{}
	}
	if s.entries[key] == nil {
		s.entries[key] = &Setting{Field: s.Field, Key: key, isEntry: true}
	}
	return s.entries[key]
}

// assign makes a source the winner.
func (s *Setting) assign(origin Origin) {
	const longestRun = 32 // A flag that is repeated without end keeps only its first uses.
	if origin.Kind == FromDistribution {
		origin.Span, origin.Keys = source.Span{}, nil // It is in none of the user's files.
	}
	if s.Kind != "" && (len(s.Beat) < longestRun || s.Beat[0].Kind != s.Kind) {
		s.Beat = append([]Origin{s.Origin}, s.Beat...)
	}
	s.Origin = origin
}

// replace assigns a whole value, so that a map loses the keys that the value lacks.
func (s *Setting) replace(origin Origin) {
	s.assign(origin)
	if s.Field.Type != catalog.Map {
		return
	}
	values, _ := origin.Value.(map[string]any)
	for key := range values {
		s.entry(key)
	}
	for key, entry := range s.entries {
		if origin.Value = values[key]; origin.Value != nil || entry.Value != nil {
			entry.assign(origin)
		}
	}
}

// A merger applies one source after another, each overriding those before.
type merger struct {
	*Settings
	decoder
	// lastWords are the drop-ins' keys in the wrong case that beat the proper key, whichever drop-in has that.
	lastWords []misspelling
}

type misspelling struct {
	field *catalog.Field
	fault Fault
}

// applyDropIns mirrors newer kubelets, which encode the settings as JSON, patch that, and fill in defaults again.
func (m *merger) applyDropIns() {
	reencodes := m.Release.DefaultsAfterDropIns() && (len(m.Inputs.DropIns) > 0 || m.own().DropIn != "" || m.Flag("config-dir").Text() != "")
	if enforced := m.fields["enforceNodeAllocatable"]; reencodes && enforced != nil && IsZero(enforced.Field, enforced.Value) {
		enforced.assign(Origin{Kind: FromDefault, Value: enforced.Field.Default}) // Encoding drops an empty list.
	}
	m.distribution(m.own().DropIn, false)
	for _, dropIn := range m.Inputs.DropIns {
		m.document(dropIn, FromDropIn)
	}
	for len(m.lastWords) > 0 {
		words := m.lastWords
		m.lastWords = nil
		stable.Sort(words, func(a, b misspelling) int { return strings.Compare(a.fault.Entry.Key, b.fault.Entry.Key) })
		for _, word := range words {
			m.merge(word.field, word.fault.Written, word.fault.Origin)
		}
	}
	if reencodes {
		m.applyDefaults()
	}
}

func (m *merger) document(doc *tree.Doc, kind OriginKind) {
	if doc == nil || doc.Root == nil {
		return
	}
	at := Origin{Kind: kind, Doc: doc, Span: doc.Root.Span}
	if kind == FromPatch && doc.Root.Kind == tree.List {
		m.jsonPatch(at)
	} else if doc.Root.Kind != tree.Null {
		m.merge(m.Release.Root(), doc.Root, at)
	}
}

// merge overrides a field with a written value: objects and maps key by key, and the rest whole.
func (m *merger) merge(field *catalog.Field, node *tree.Node, at Origin) {
	switch {
	case at.Kind == FromDropIn && m.Release.DropInLoses(field.Path):
	case node.Kind == tree.Null && takesNull(field, at.Kind):
		if m.nullDeletes(at.Kind) {
			m.unset(field, at)
		}
	case node.Kind == tree.Map && field.Type == catalog.Object:
		if at.Value = map[string]any{}; field.Path != "" {
			m.setting(field).assign(at)
		}
		firstFault := len(m.faults)
		entries := m.entries(field, node, at)
		if at.Kind == FromDropIn {
			m.mergeWrongCase(field, firstFault)
		}
		for _, entry := range entries {
			m.merge(field.Field(entry.Key), entry.Value, at.below(entry.Key, entry.KeySpan))
		}
	case node.Kind == tree.Map && field.Type == catalog.Map:
		m.mergeMap(field, node, at)
	default:
		if at.Value = m.value(field, node, at); at.Value != nil {
			m.setting(field).replace(at)
		}
	}
}

// mergeWrongCase applies an object's keys that are wrong only in their case. The kubelet decodes
// merged drop-ins without regard to case, in sorted order, so such a key counts unless the proper one follows.
func (m *merger) mergeWrongCase(object *catalog.Field, firstFault int) {
	for i, end := firstFault, len(m.faults); i < end; i++ {
		fault := m.faults[i]
		for _, field := range object.Fields {
			if fault.Kind != tree.UnknownKey || !strings.EqualFold(field.Name, fault.Entry.Key) {
				continue
			}
			// Older kubelets encode the settings so far under their Go names, which a drop-in's proper key follows.
			isFree := fault.Entry.Key >= strings.ToUpper(field.Name[:1])+field.Name[1:] && (m.fields[field.Path] == nil || m.fields[field.Path].Kind != FromDropIn || m.isMisspelt(field))
			if m.Release.DefaultsAfterDropIns() {
				isFree = !m.isShown(field) || m.isMisspelt(field)
			}
			if fault.Entry.Key > field.Name {
				m.faults[i].Applied, m.lastWords = true, append(m.lastWords, misspelling{field, fault})
			} else if isFree {
				m.faults[i].Applied = true
				m.merge(field, fault.Written, fault.Origin)
			}
		}
	}
}

// isMisspelt reports whether a field has its value from a key in the wrong case.
func (m *merger) isMisspelt(field *catalog.Field) bool {
	setting := m.fields[field.Path]
	return setting != nil && len(setting.Keys) > 0 && setting.Keys[len(setting.Keys)-1] != field.Name
}

func (m *merger) mergeMap(field *catalog.Field, node *tree.Node, at Origin) {
	setting, values := m.setting(field), map[string]any{}
	if at.Kind == FromPatch && node.Get("$patch").Text() == "replace" {
		m.unset(field, at)
	}
	for _, entry := range m.entries(field, node, at) {
		below := at.below(entry.Key, entry.KeySpan)
		if entry.Value.Kind == tree.Null && at.Kind != FromFile {
			if m.nullDeletes(at.Kind) && setting.entries[entry.Key] != nil {
				setting.entry(entry.Key).assign(below)
			}
			continue
		}
		below.Value = m.value(field.Elem, entry.Value, below)
		if entry.Value.Kind == tree.Null {
			below.Value = zero(field.Elem)
		}
		if below.Value != nil {
			values[entry.Key] = below.Value
			setting.entry(entry.Key).assign(below)
		}
	}
	at.Value = values
	setting.assign(at)
}

func (m *merger) nullDeletes(kind OriginKind) bool {
	return kind == FromPatch || kind == FromDropIn && m.Release.DropInNullDeletes()
}

// unset takes away a field's value, and that of every field in it.
func (m *merger) unset(field *catalog.Field, at Origin) {
	for _, child := range field.Fields {
		m.unset(child, at)
	}
	if setting := m.fields[field.Path]; setting != nil && setting.Value != nil {
		at.Value = nil
		setting.replace(at)
	}
}

// anchorPaths makes the main file's relative paths absolute, against the file's own folder.
func (m *merger) anchorPaths() {
	file := m.Flag("config").Text()
	switch config := m.Inputs.Config; {
	case file != "":
	case m.Inputs.ViaKubeadm:
		file = catalog.KubeletConfigPath
	case config != nil && config.Span.File != nil:
		file = config.Span.File.Path
	}
	if !path.IsAbs(file) || m.Inputs.IsWindows {
		return
	}
	for _, field := range m.Release.PathFields() {
		if text := m.Text(field); text != "" && !path.IsAbs(text) {
			m.fields[field].Value = path.Join(path.Dir(file), text)
		}
	}
}

func (m *merger) resetFlagOnlyFields() {
	for _, path := range m.Release.FlagOnlyFields() {
		if setting := m.fields[path]; setting.Written() && !m.Inputs.Dump && !IsZero(setting.Field, setting.Value) && setting.Value != setting.Field.Default {
			setting.assign(Origin{Kind: FromDefault, Value: cmp.Or(setting.Field.Default, zero(setting.Field))})
		}
	}
}

func (m *merger) applyFlags() {
	var names []string
	for _, arg := range m.Args {
		if arg.Fault == ArgOK && arg.Flag.Field != "" && !slices.Contains(names, arg.Name) {
			names = append(names, arg.Name)
		}
	}
	for _, name := range names {
		uses := m.Uses(name)
		if field := m.Release.Field(uses[0].Flag.Field); field != nil {
			m.applyFlag(field, uses)
		}
	}
}

// applyFlag overrides a field with every use of its flag.
func (m *merger) applyFlag(field *catalog.Field, uses []*Arg) {
	setting := m.setting(field)
	var total any
	if field.Path == "logging.vmodule" {
		total = slices.Clone(m.List(field.Path)) // Unlike other lists, this one adds to the file's.
	}
	for i, arg := range uses {
		value, _ := parseFlagValue(m.Release, arg)
		if value == nil || value == false && m.Release.FlagStaysOutOfConfigz(arg.Name) && setting.Kind != FromFlag {
			continue
		}
		total = accumulate(arg, total, value)
		origin := Origin{Kind: FromFlag, Value: total, Span: arg.Span, Arg: arg}
		pairs, isMap := value.(map[string]any)
		switch {
		case isMap && (i > 0 || field.Path == "featureGates"):
			all, _ := total.(map[string]any)
			for key := range pairs {
				setting.entry(key).assign(Origin{Kind: FromFlag, Value: all[key], Span: arg.Span, Arg: arg})
			}
			if i == 0 {
				setting.assign(origin)
			}
		case i > 0 && Accumulates(m.Release, arg):
			setting.Origin = origin // The earlier uses add to the list; they did not lose.
		default:
			origin.Value = asField(setting, total)
			setting.replace(origin)
		}
	}
}

// asField converts a flag's duration where its setting holds nanoseconds.
func asField(setting *Setting, value any) any {
	_, holdsNumber := setting.Value.(int64)
	if text, ok := value.(string); ok && holdsNumber {
		return int64(parseDuration(text))
	}
	return value
}

// finish gathers each map's keys into its value, and lists the default among what a written value beat.
func (m *merger) finish() {
	for _, setting := range m.fields {
		if setting.Kind == "" {
			delete(m.fields, setting.Field.Path)
			continue
		}
		if setting.Field.Type == catalog.Map && setting.Value != nil {
			values := map[string]any{}
			for key, entry := range setting.entries {
				if entry.Value != nil {
					values[key] = entry.Value
				}
			}
			setting.Value = values
		}
		if !setting.hasDefault() {
			if value := m.Default(setting.Field); value != nil {
				setting.Beat = append(setting.Beat, Origin{Kind: FromDefault, Value: value})
			}
		}
	}
}
