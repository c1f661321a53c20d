package migrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/rules"
	"github.com/kgen-project/kgen/core/internal/sizing"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/suggest"
)

// refuse returns the error for a request that cannot be started on.
func refuse(request Request, from catalog.Release) error {
	facts := request.Facts
	refusal := func(choices, problem, wayOut string) error {
		return &choice.Error{Choices: strings.Fields(choices), Problem: problem, WayOut: wayOut}
	}
	if facts.Kubernetes < catalog.OldestTarget {
		return refusal("kubernetes", "Files are written for "+catalog.OldestTarget.String()+" and later, not for "+facts.Kubernetes.String()+".", "Give the old release as from.")
	}
	if from > facts.Kubernetes {
		return refusal("from kubernetes", "From "+from.String()+" to "+facts.Kubernetes.String()+" is a downgrade, which Kubernetes does not support.", "Swap the two.")
	}
	if missing := sizing.Missing(facts.Reserve, sizing.Node{MilliCPUs: facts.MilliCPUs, Memory: facts.Memory, MaxPods: 1}); facts.Reserve != "" && len(missing) > 0 {
		return refusal("reserve "+strings.Join(missing, " "), "The "+string(facts.Reserve)+" reservation depends on the node's size.", "Give "+strings.Join(missing, " and ")+".")
	}
	for _, assignment := range facts.Set {
		if _, _, err := plan.ReadAssignment(facts.Kubernetes, assignment); err != nil {
			return err
		}
	}
	var ids []string
	for _, topic := range rules.Topics() {
		for _, rule := range topic.Rules {
			ids = append(ids, rule.ID)
		}
	}
	for _, id := range request.Fix {
		if !slices.Contains(ids, id) {
			return refusal("fix", strings.TrimSpace(fmt.Sprintf("There is no rule %q. %s", id, suggest.Hint(id, ids))), "kgen rules lists them.")
		}
	}
	return nil
}

// refuseFatalChoices returns an error if the choices leave a program unable to start, and no repair could mend that.
func (m *migrator) refuseFatalChoices(before []rules.Finding) error {
	added := addedErrors(before, m.findings())
	at := slices.IndexFunc(added, func(finding rules.Finding) bool { return finding.Fatal })
	if at < 0 || !slices.ContainsFunc(m.hop.Changes, func(change Change) bool { return change.Rule == ruleChoice }) {
		return nil
	}
	refusal := &choice.Error{Problem: source.Mask(added[at].Message), WayOut: source.Mask(added[at].Fix)}
	for _, c := range choice.Table() {
		if slices.Contains([]string{"cgroup-driver", "swap", "reserve", "max-pods", "set"}, c.Name) && len(c.Text(m.Facts.Values)) > 0 {
			refusal.Choices = append(refusal.Choices, c.Name)
		}
	}
	return refusal
}
