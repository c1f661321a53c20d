package migrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/proof"
	"github.com/kgen-project/kgen/core/internal/rules"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/suggest"
)

// refuse returns the error for a request that cannot be started on.
func refuse(request Request, from catalog.Release) error {
	facts := request.Facts
	if facts.Kubernetes < catalog.OldestTarget {
		return choice.Refuse("kubernetes", "Files are written for "+catalog.OldestTarget.String()+" and later, not for "+facts.Kubernetes.String()+".", "Give the old release as from.")
	}
	if from > facts.Kubernetes {
		return choice.Refuse("from kubernetes", "From "+from.String()+" to "+facts.Kubernetes.String()+" is a downgrade, which Kubernetes does not support.", "Swap the two.")
	}
	if facts.Has("cloud-init") {
		return choice.Refuse("cloud-init", "cloud-init prepares a machine at its first boot, so only kgen generate writes that file.", "Leave cloud-init out.")
	}
	var ids []string
	for _, topic := range rules.Topics() {
		for _, rule := range topic.Rules {
			ids = append(ids, rule.ID)
		}
	}
	for _, id := range request.Fix {
		if !slices.Contains(ids, id) {
			return choice.Refuse("fix", strings.TrimSpace(fmt.Sprintf("There is no rule %q. %s", id, suggest.Hint(id, ids))), "kgen rules lists them.")
		}
	}
	return nil
}

// refuseFatalChoices returns an error if the choices leave a program unable to start, and no repair could mend that.
func (m *migrator) refuseFatalChoices(before []rules.Finding) error {
	if !slices.ContainsFunc(m.hop.Changes, func(change Change) bool { return change.Rule == ruleChoice }) {
		return nil
	}
	added := addedErrors(before, m.findings())
	for _, difference := range proof.Compare(m.hop.before.settings, m.settings) {
		file := difference.NeededFile()
		if file == "" || !m.node.IsRoot || m.node.Exists(file) || m.causes[difference.Name] != ruleChoice {
			continue
		}
		missing := rules.Finding{Fatal: true, Message: difference.Name + " would name " + file + ", which the node lacks.", Fix: "The kubelet needs it to start."}
		// A copy of a node may have been made without its keys.
		if m.Facts.Live {
			missing.Fix += " Put it there, or name another with set."
			added = append(added, missing)
		} else {
			m.note(Change{Rule: ruleChoice, Summary: "See that the node has " + file, Reason: missing.Fix})
		}
	}
	at := slices.IndexFunc(added, func(finding rules.Finding) bool { return finding.Fatal })
	if at < 0 {
		return nil
	}
	refusal := &choice.Error{Problem: source.Mask(added[at].Message), WayOut: source.Mask(added[at].Fix)}
	for _, want := range m.desired.Wants {
		if m.counts(want.Cause) && !slices.Contains(refusal.Choices, want.Cause) {
			refusal.Choices = append(refusal.Choices, want.Cause)
		}
	}
	return refusal
}

// undeliverable reports an edit that a choice needs and kgen cannot make. apply refuses the choice; a migration leaves it to a person.
func (m *migrator) undeliverable(change Change, why string) {
	if m.onlyChoices && m.cause != "" && m.err == nil {
		m.err = choice.Refuse(m.cause, "kgen cannot do what "+m.cause+" needs: "+strings.ToLower(change.Summary[:1])+change.Summary[1:]+". "+why, "Nothing was changed.")
	}
	change.Reason = guide.Sentences(change.Reason, why)
	m.note(change)
}
