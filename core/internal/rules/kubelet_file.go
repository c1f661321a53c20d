package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/suggest"
	"github.com/kgen-project/kgen/core/internal/tree"
)

var kubeletHeader = Rule{
	ID:       "kubelet-header",
	Title:    "A kubelet file has no apiVersion or kind, or the wrong one",
	Severity: Error,
	Fix:      "Start the file with apiVersion: " + kubelet.APIVersion + " and kind: " + kubelet.Kind + ".",
	Messages: Messages{
		Refusals: []string{
			"Object 'Kind' is missing", "Object 'apiVersion' is missing",
			"failed to load kubelet config file ... is registered for version",
			"failed to merge kubelet configs ... is registered for version", `no kind "KubeletConfiguration" is registered for version`,
		},
	},
	Check: eachKubelet(func(k kubeletPass) {
		if in := k.Inputs; in.Config != nil && !in.Dump {
			checkKubeletHeader(k, in.Config, in.Fragment)
		}
		for _, dropIn := range k.Inputs.DropIns {
			checkKubeletHeader(k, dropIn, false)
		}
	}),
}

func checkKubeletHeader(k kubeletPass, doc *tree.Doc, isFragment bool) {
	if doc.Root != nil && doc.Root.Kind != tree.Map && doc.Root.Kind != tree.Null || doc.Outer != nil {
		return // wrong-type reports the first, and the installer adds the header to the second.
	}
	for _, want := range [][2]string{{"apiVersion", kubelet.APIVersion}, {"kind", kubelet.Kind}} {
		key, value := want[0], want[1]
		finding := Finding{At: doc.Span, Fix: "Write " + key + ": " + value + ".", Edits: []edit.Op{edit.Set(doc, value, key)}}
		switch entry := doc.Root.Entry(key); {
		case entry == nil && isFragment, entry != nil && entry.Value.Text() == value:
			continue
		case entry == nil:
			finding.Message = "The file has no " + key + "."
		default:
			finding.At = entry.KeySpan
			finding.Message = fmt.Sprintf("%s is %s, but the kubelet reads only %s.", key, showValue(entry.Value.Value()), value)
			if key == "kind" && suggest.Nearest(entry.Value.Text(), []string{value, kubeadm.Proxy}) != value {
				finding.Edits = nil // It is another program's file.
			}
		}
		k.refuse(finding)
	}
}

var duplicateField = Rule{
	ID:       "duplicate-field",
	Title:    "A kubelet file has the same key twice",
	Severity: Error,
	Fix:      "Keep one, with all that you want of both.",
	Messages: Messages{
		Remarks: []string{
			"Using lenient decoding ... key {name} already set", "Using lenient decoding ... duplicate field {name}",
		},
	},
	Check: eachKubelet(func(k kubeletPass) {
		indents := indentFinder{}
		for _, fault := range k.Faults {
			if fault.Kind == tree.RepeatedKey && indents.find(fault) == nil {
				reportDuplicateField(k, fault)
			}
		}
	}),
}

func reportDuplicateField(k kubeletPass, fault kubelet.Fault) {
	lost, kept := fault.Entry.Value, fault.Winner.Value
	finding := Finding{
		At:      fault.Span,
		Message: fmt.Sprintf("%s is a duplicate: it is set again on line %d, and only that one counts.", dotted(fault.Keys), fault.Winner.KeySpan.Line()),
		Related: []Related{{fault.Winner.KeySpan, "this one counts"}},
	}
	overlaps := func(entry tree.Entry) bool { return kept.Get(entry.Key) != nil }
	switch remove := edit.DeleteEntry(fault.Doc, fault.Entry); {
	case fault.Entry.Merged || fault.Winner.Merged:
		// The entry is written under an anchor, where other keys count on it.
		finding.Message = dotted(fault.Keys) + " is set both here and by a merge key (<<), which the kubelet's strict decoding takes for a duplicate."
		finding.Fix = "Write out the merged keys that you want, and remove the merge key."
		if !fault.Winner.Merged {
			finding.At, finding.Related = fault.Winner.KeySpan, []Related{{fault.Entry.KeySpan, "the merge key brings this one, which loses"}}
			if fault.Origin.Kind != kubelet.FromDropIn {
				finding.Severity = Warning // The kubelet starts, with the value that was meant.
			}
		}
	case !isModest(lost) || !isModest(kept):
	case lost.Kind == tree.Null || sameContent(lost, kept):
		finding.Fix, finding.Edits = "Remove the first of the two.", []edit.Op{remove}
	case lost.Kind == tree.Map && kept.Kind == tree.Map && !slices.ContainsFunc(lost.Entries, overlaps):
		finding.Fix, finding.Edits = "Join the two blocks into one.", []edit.Op{remove}
		for _, entry := range lost.Entries {
			finding.Edits = append(finding.Edits, edit.Set(fault.Doc, entry.Value, append(slices.Clone(fault.Keys), entry.Key)...))
		}
	}
	if fault.Origin.Kind == kubelet.FromDropIn && fault.Doc.Outer == nil {
		k.refuse(finding)
	} else {
		k.report(finding)
	}
}

// isModest is false for a value so long that nobody wrote it by hand. It gets no repair, which bounds the work.
func isModest(node *tree.Node) bool {
	const longest = 16 << 10
	return node.Span.End-node.Span.Start <= longest && len(node.Entries)+len(node.Items) <= maxFindings
}

func sameContent(a, b *tree.Node) bool {
	return isModest(a) && isModest(b) && kubelet.Format(a.Value()) == kubelet.Format(b.Value())
}

var wrongType = Rule{
	ID:       "wrong-type",
	Title:    "A kubelet field has a value of the wrong type",
	Severity: Error,
	Fix:      "Write the value in the field's type.",
	Messages: Messages{
		Refusals: []string{
			"json: cannot unmarshal", "failed to load kubelet config file ... in duration",
			"failed to load kubelet config file ... invalid duration", "failed to load kubelet config file ... quantities must match",
			"failed to merge kubelet configs: failed to unmarshal", "v1beta1.KubeletConfiguration ... error found in #",
		},
	},
	Check: eachKubelet(func(k kubeletPass) {
		for _, fault := range k.Faults {
			if fault.Kind == tree.WrongType {
				k.refuse(wrongTypeFinding(k, fault))
			}
		}
	}),
}

func wrongTypeFinding(k kubeletPass, fault kubelet.Fault) Finding {
	if len(fault.Keys) == 0 {
		return Finding{
			At: fault.Span, Message: "The file holds " + fault.Written.Kind.String() + ", not keys with values.",
			Fix: "Write each setting as key: value, with a space after the colon.",
		}
	}
	name, last := dotted(fault.Keys), fault.Keys[len(fault.Keys)-1]
	got := "empty"
	if fault.Written.Kind != tree.Null {
		got = fault.Written.Kind.String() + ", " + showValue(fault.Written.Value())
	}
	finding := Finding{
		At:      fault.Span,
		Message: fmt.Sprintf("%s must be %s, but it is %s.", name, describeType(fault.Field), got),
		Fix:     "Write " + describeType(fault.Field) + ".",
	}
	switch {
	case strings.HasSuffix(fault.Field.Path, "[]") && k.Release.HasField(last):
		finding.Fix, finding.Edits = unindentField(fault.Origin)
	case fault.Value != nil:
		finding.Fix = fmt.Sprintf("Write %s: %s.", last, kubelet.Format(fault.Value))
		finding.Edits = []edit.Op{edit.Set(fault.Doc, fault.Value, fault.Keys...)}
	case fault.Written.Kind == tree.Null:
		finding.Fix, finding.Edits = "Remove "+name+", or give it a value.", []edit.Op{edit.Delete(fault.Doc, fault.Keys...)}
	}
	return finding
}

// unindentField mends a top-level field that has slipped into the map above it.
func unindentField(at kubelet.Origin) (fix string, edits []edit.Op) {
	name := at.Keys[len(at.Keys)-1]
	if at.Doc.Root.Get(name) == nil {
		edits = []edit.Op{edit.Move(at.Doc, at.Keys, []string{name})}
	}
	return name + " is a top-level field: remove its indentation.", edits
}

func describeType(field *catalog.Field) string {
	switch field.Type {
	case catalog.Bool:
		return "true or false, without quotes"
	case catalog.String:
		return "a string"
	case catalog.Int32:
		return "a whole number of 32 bits, without quotes"
	case catalog.Uint32:
		return "a whole number from 0 up, without quotes"
	case catalog.Int64:
		return "a whole number, without quotes"
	case catalog.Float:
		return "a number, without quotes"
	case catalog.Duration:
		return "a duration in h, m, s or ms, such as 30s or 1h30m"
	case catalog.Quantity:
		return "a quantity, such as 512Mi"
	case catalog.Time:
		return "a time, such as 2026-01-31T12:00:00Z"
	case catalog.List:
		return "a list"
	case catalog.Object:
		if field.Path != "" {
			return "a map with the keys " + listWords(fieldNames(field), "or")
		}
	case catalog.Map:
	}
	return "a map of keys and values"
}

func fieldNames(object *catalog.Field) []string {
	return textsOf(object.Fields, func(field *catalog.Field) string { return field.Name })
}

var settingIgnored = Rule{
	ID:       "setting-ignored",
	Title:    "A valid setting is in a place where this kubelet does not take it",
	Severity: Error,
	Fix:      "Set it where the kubelet takes it.",
	Check: eachKubelet(func(k kubeletPass) {
		for _, doc := range k.Inputs.DropIns {
			if entry := doc.Root.Entry("resolvConf"); entry != nil && k.Release.DropInLoses(entry.Key) && entry.Value.Text() != k.Text(entry.Key) {
				reportDropInIgnored(k, doc, entry)
			}
		}
		const merge = "mergeDefaultEvictionSettings"
		if setting := k.Setting(merge); k.Bool(merge) && setting.Kind == kubelet.FromDropIn && len(missingSignals(k)) > 0 {
			reportDropInIgnored(k, setting.Doc, setting.Doc.Root.Entry(setting.Keys...))
		}
		checkResetFields(k)
	}),
}

// lostToDefault returns the value in a document that the kubelet replaced with the default, or nil.
func lostToDefault(setting *kubelet.Setting) *kubelet.Origin {
	if setting == nil || setting.Kind != kubelet.FromDefault || len(setting.Beat) == 0 || setting.Beat[0].Doc == nil || setting.Beat[0].Value == nil {
		return nil
	}
	return &setting.Beat[0]
}

func checkResetFields(k kubeletPass) {
	if lost := lostToDefault(k.Setting("enforceNodeAllocatable")); lost != nil {
		k.report(Finding{
			At: lost.Span, Message: "With --config-dir, enforceNodeAllocatable: [] in the main file turns back into [pods].",
			Fix: "Write [none].", Edits: []edit.Op{edit.Set(lost.Doc, []string{"none"}, lost.Keys...)},
		})
	}
	for _, path := range k.Release.FlagOnlyFields() {
		if lost := lostToDefault(k.Setting(path)); lost != nil && !kubelet.IsZero(k.Release.Field(path), lost.Value) {
			k.report(Finding{
				At: lost.Span, Message: fmt.Sprintf("%s has no effect in a file on %s.", path, k.Release),
				Fix: "Use --" + k.Release.FlagFor(path).Name + " instead.",
			})
		}
	}
}

func reportDropInIgnored(k kubeletPass, doc *tree.Doc, entry *tree.Entry) {
	finding := Finding{At: entry.KeySpan, Message: fmt.Sprintf("%s has no effect in a drop-in on %s.", entry.Key, k.Release), Fix: "Move " + entry.Key + " to the main config file."}
	if main := k.Inputs.Config; main != nil {
		finding.Edits = []edit.Op{edit.Set(main, entry.Value, entry.Key), edit.Delete(doc, entry.Key)}
	}
	k.report(finding)
}

var zeroMeansDefault = Rule{
	ID:       "zero-means-default",
	Title:    "A zero in a kubelet file turns into the default",
	Severity: Warning,
	Fix:      "Write the value that you want, or remove the line.",
	Check: eachKubelet(func(k kubeletPass) {
		for _, setting := range k.All() {
			// kubeadm writes a zero for every duration that is unset, so those say nothing of intent.
			if lost := lostToDefault(setting); lost != nil && lost.Value == int64(0) && !k.Release.TakesNanoseconds(setting.Field.Path) {
				k.report(Finding{
					At:      lost.Span,
					Message: fmt.Sprintf("%s: 0 counts as unset, so the kubelet uses %s.", setting.Path(), showValue(setting.Value)),
				})
			}
		}
	}),
}
