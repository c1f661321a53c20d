package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/proof"
	"github.com/kgen-project/kgen/core/internal/source"
)

// An Effect is an effective setting that the migration changes. A value is nil where the setting is absent.
type Effect struct {
	Setting       string
	Before, After any
	// Cause is the rule of the last change to it, or one of the two causes below.
	Cause string
}

// The causes of an effect that no edit makes.
const (
	// CauseDefault is a default that the new release or runtime adds, drops or changes.
	CauseDefault = "default"
	// causeRelease is a written setting that the new release or runtime reads in another way.
	causeRelease = "release"
)

// isNewDefault reports whether the effect is only a field that the old release did not have.
func (e Effect) isNewDefault() bool { return e.Cause == CauseDefault && e.Before == nil }

// snapshot returns a state's effective settings, which it reads once.
func (m *migrator) snapshot(s *state) (*proof.Snapshot, error) {
	if s.settings != nil {
		return s.settings, nil
	}
	var err error
	s.settings, err = proof.Take(s.sources, s.node.Given)
	return s.settings, err
}

// prove returns an error unless the edits that lead to a state do only what they say.
func (m *migrator) prove(next *state) error {
	after, err := m.snapshot(next)
	if err != nil {
		return err
	}
	if file := proof.NewlyUnparsed(m.settings, after); file != "" {
		return fmt.Errorf("%s would no longer parse", file)
	}
	if unclaimed := proof.Unclaimed(m.settings, after, next.targets); len(unclaimed) > 0 {
		return fmt.Errorf("it would also change %s", unclaimed[0])
	}
	return m.checkSecretsStay(*next)
}

// checkSecretsStay refuses a secret that moves into another file of the node's, which more users may be able to read.
// A new file is private to its owner, so it may take one.
func (m *migrator) checkSecretsStay(next state) error {
	for _, name := range m.given.names {
		before, after := m.fileIn(m.state, name), m.fileIn(next, name)
		if m.given.files[name] == nil || before == nil || after == nil || before == after {
			continue
		}
		for _, secret := range source.Secrets(after.Text) {
			holdsIt := func(file *source.File) bool { return strings.Contains(file.Text, secret) }
			if !holdsIt(before) && slices.ContainsFunc(m.node.Files, holdsIt) {
				return fmt.Errorf("it would copy a secret into %s, which more users may be able to read", name)
			}
		}
	}
	return nil
}

// recordCauses notes why each effective setting is different in a new snapshot. Without a rule, the release is why.
func (m *migrator) recordCauses(after *proof.Snapshot, rule string) {
	for _, d := range proof.Effects(m.settings, after) {
		switch {
		case rule != "":
			m.causes[d.Name] = rule
		case !d.IsDefault() && m.hop.Release == m.leavesAt:
			m.causes[d.Name] = ruleDockershim
		case !d.IsDefault():
			m.causes[d.Name] = causeRelease
		default:
			m.causes[d.Name] = CauseDefault
		}
	}
}

// takeBaseline records the settings that the effects are measured from.
func (m *migrator) takeBaseline() {
	facts := m.node.Given
	if m.leavesAt == m.From {
		facts.Runtime, facts.RuntimeVersion = choice.Docker, catalog.Version{}
	}
	present := m.settings
	if m.baseline, m.err = proof.Take(m.sources, facts); m.err == nil {
		m.settings = m.baseline
		m.recordCauses(present, "")
		m.settings = present
	}
}

var errUnproven = errors.New("the migrated files do not read back as planned, so nothing is changed; this is a fault in kgen")

// proveResult reads the bytes that would be written, afresh, and lists their effects.
func (m *migrator) proveResult() error {
	sources := m.Sources
	for _, file := range m.Files {
		if !file.Changed() {
			continue
		} else if file.After == nil {
			sources = sources.Removed(file.Before)
			continue
		}
		written := source.Decode(file.Name, file.Path, file.After.Encode(file.After.Text))
		if file.Before == nil {
			sources = sources.Created(file.Path, written.Text)
		} else {
			sources = sources.Edited(map[*source.File]string{written: written.Text})
		}
	}
	result, err := proof.Take(sources, m.node.Given)
	if err != nil {
		return err
	}
	if differences := proof.Compare(m.settings, result); len(differences) > 0 {
		return fmt.Errorf("%w: they change %s", errUnproven, differences[0])
	}
	for _, d := range proof.Effects(m.baseline, result) {
		m.Effects = append(m.Effects, Effect{
			Setting: d.Name, Before: source.MaskValue(d.Name, d.Before.Shown), After: source.MaskValue(d.Name, d.After.Shown),
			Cause: cmp.Or(m.causes[d.Name], causeRelease),
		})
	}
	return nil
}
