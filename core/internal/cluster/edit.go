package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/source"
)

// An Editor changes the one file that a cluster was read from. Its errors are a *choice.Error.
type Editor struct {
	*Cluster
	File *source.File
}

// A slot is a choice's place in one layer. Without a choice, it is the layer itself.
type slot struct{ pool, node, choice string }

func slotOf(m Member, name string) slot {
	at := slot{choice: name}
	if m.Pool != nil {
		at.pool = m.Pool.Name
	}
	if m.Node != nil {
		at.node = m.Node.Name
	}
	return at
}

// contents returns all that a cluster says, without lines.
func (c *Cluster) contents() map[slot][]string {
	all := map[slot][]string{{}: append([]string{strconv.FormatBool(c.Exact)}, c.Ignore...)}
	add := func(m Member, layers []layer) {
		for _, v := range slices.Concat(layers...) {
			all[slotOf(m, v.Choice)] = append(all[slotOf(m, v.Choice)], v.Text)
		}
	}
	add(Member{}, c.top)
	for _, pool := range c.Pools {
		all[slot{pool: pool.Name}] = nil
		add(Member{Pool: pool}, pool.layers)
		for _, n := range pool.Nodes {
			all[slot{pool: pool.Name, node: n.Name}] = nil
			add(Member{pool, n}, n.layers)
		}
	}
	return all
}

// A change is what one layer should say of a choice.
type change struct {
	slot
	texts []string
}

// Set returns the file's text with a member's choice changed to some texts, or with none, taken out of its layer.
// For a choice that repeats, the texts include the inherited ones. isShared is true if the change went to the top of the file instead.
func (e Editor) Set(m Member, name string, texts []string) (text string, isShared bool, err error) {
	if _, err := plan.Table().Parse(map[string][]string{name: append([]string{""}, texts...)}); err != nil {
		return "", false, err
	}
	known := plan.Table().Find(name)
	if known.Kind == choice.Select && slices.Equal(texts, []string{""}) && known.Options[0].Value == "" {
		// An empty value would inherit, so the option that has none is written by a word for it.
		word, _, _ := strings.Cut(known.Options[0].Spellings, " ")
		texts = []string{word}
	}
	texts = where(standardTexts(known, texts), func(text string) bool { return text != "" })
	changesFor := e.valueChanges
	if known.Kind == choice.List {
		changesFor = e.listChanges
	}
	changes, err := changesFor(m, known, texts)
	if err != nil {
		return "", false, err
	}
	want := e.contents()
	changes = slices.DeleteFunc(changes, func(c change) bool { return slices.Equal(c.texts, want[c.slot]) })
	for _, c := range changes {
		isShared = isShared || m.Pool != nil && c.pool == ""
		if want[c.slot] = c.texts; len(c.texts) == 0 {
			delete(want, c.slot)
		}
	}
	text, err = e.rewrite(known.Name, want, func(text string) (_ string, err error) {
		for _, c := range changes {
			if text, err = c.splice(text); err != nil {
				break
			}
		}
		return text, err
	})
	return text, isShared, err
}

// standardTexts spells texts as the reader keeps them. A switch that is off has no standard spelling, and stays as it is.
func standardTexts(known *choice.Choice, texts []string) (standard []string) {
	for _, text := range texts {
		if text = strings.TrimSpace(text); text != "" {
			spelled, _ := known.Standard(text)
			text = cmp.Or(spelled, text)
		}
		standard = append(standard, text)
	}
	return standard
}

// inherited returns the values of the layers below a member's own.
func (c *Cluster) inherited(m Member) Values {
	switch {
	case m.Node != nil:
		return c.Stated(Member{Pool: m.Pool})
	case m.Pool != nil:
		return c.Stated(Member{})
	}
	return nil
}

func (e Editor) valueChanges(m Member, known *choice.Choice, texts []string) ([]change, error) {
	shown := e.placed(m).Find(known.Name)
	if texts = texts[:min(len(texts), 1)]; len(texts) == 1 && texts[0] == shown.Text {
		return nil, nil
	}
	if known.IsClusterWide != nil && known.IsClusterWide(cmp.Or(strings.Join(texts, ""), shown.Text)) {
		m = Member{}
	}
	below := e.inherited(m).Find(known.Name)
	isOff := func(text string) bool { return text == "" || isReset(Value{Choice: known.Name, Text: text}) }
	switch {
	case len(texts) == 0 && known.Kind == choice.Select && !isOff(below.Text) && e.contents()[slotOf(m, known.Name)] == nil:
		return nil, cannotRemove(below, m)
	case len(texts) == 0:
	case isOff(texts[0]) && isOff(below.Text), known.Kind == choice.Switch && texts[0] == below.Text:
		texts = nil // The layers below say so already.
	}
	return []change{{slotOf(m, known.Name), texts}}, nil
}

func (e Editor) listChanges(m Member, known *choice.Choice, texts []string) ([]change, error) {
	name, held := known.Name, e.contents()
	isShared := func(text string) bool {
		return m.Pool != nil && known.IsClusterWide != nil && known.IsClusterWide(text)
	}
	withKey := func(texts []string, like string) []string {
		return where(texts, func(text string) bool { return Key(name, text) == Key(name, like) })
	}
	own, below := held[slotOf(m, name)], e.inherited(m).Map()[name]
	var implied []string
	for _, v := range layer(e.Values(m)).with(name) {
		if !isShared(v.Text) && withKey(own, v.Text) == nil && withKey(texts, v.Text) == nil {
			return nil, cannotRemove(v, m)
		}
		if v.Layer == Implied {
			implied = append(implied, v.Text)
		}
	}
	// A layer wins key by key, so it holds all of a key's items or none.
	changes := []change{{slotOf(m, name), where(texts, func(text string) bool {
		wanted := withKey(texts, text)
		isOwn := slices.Equal(wanted, withKey(own, text)) || !slices.Equal(wanted, withKey(below, text))
		return isOwn && !isShared(text) && !slices.Contains(implied, text)
	})}}
	if top := held[slot{choice: name}]; m.Pool != nil && !slices.Equal(where(top, isShared), where(texts, isShared)) {
		changes = append(changes, change{slot{choice: name}, append(slices.DeleteFunc(slices.Clone(top), isShared), where(texts, isShared)...)})
	}
	for i, c := range changes {
		changes[i].texts = inFileOrder(name, held[c.slot], c.texts)
	}
	return changes, nil
}

// inFileOrder leaves the items that stay where they are. A new one replaces an item of its key, or else goes last.
// Within a key the wanted order holds, as it can matter: mirrors are tried in turn.
func inFileOrder(name string, old, wanted []string) (ordered []string) {
	wanted = slices.Clone(wanted)
	for i, text := range old {
		at := slices.IndexFunc(wanted, func(other string) bool { return Key(name, other) == Key(name, text) })
		if at >= 0 && (wanted[at] == text || slices.Contains(wanted, text) || !slices.Contains(old[i:], wanted[at])) {
			ordered, wanted = append(ordered, wanted[at]), slices.Delete(wanted, at, at+1)
		}
	}
	return append(ordered, wanted...)
}

func where(texts []string, keep func(string) bool) (kept []string) {
	for _, text := range texts {
		if keep(text) {
			kept = append(kept, text)
		}
	}
	return kept
}

func cannotRemove(v Value, m Member) error {
	value := fmt.Sprintf("%s %.80q", v.Choice, source.Mask(v.Text))
	if v.Layer == Implied {
		return choice.Refuse(v.Choice, value+" follows from the other choices, so it cannot be removed.", "Put it back.")
	}
	return choice.Refuse(v.Choice, fmt.Sprintf("%s comes from the %s, line %d, so %s cannot remove it.", value, v.Layer, v.At.Line, m.Title()),
		"Remove it there, and give it to those that need it.")
}

// AddPool returns the file's text with an empty pool after the others.
func (e Editor) AddPool(name string) (string, error) {
	if !IsName(name) {
		return "", choice.Refuse("", fmt.Sprintf("A pool cannot be named %.80q.", name), "Use letters, digits, dots and dashes.")
	}
	if pool := e.pool(name); pool != nil {
		return "", choice.Refuse("", "The pool "+pool.Name+" is already at "+pool.At.String()+".", "Choose another name.")
	}
	want := e.contents()
	want[slot{pool: name}] = nil
	return e.rewrite("", want, func(text string) (string, error) {
		doc, err := parseFile(text)
		if err != nil {
			return "", err
		}
		return apply(doc, edit.Set(doc, edit.Pairs{}, "pools", name))
	})
}

// rewrite returns the spliced text, if the reader finds in it exactly what is wanted.
func (e Editor) rewrite(name string, want map[slot][]string, splice func(text string) (string, error)) (string, error) {
	// The editor finds lines by their line feeds.
	before := e.File.Text
	endsInCR := !strings.Contains(before, "\n") && strings.Contains(before, "\r")
	if endsInCR {
		before = strings.ReplaceAll(before, "\r", "\n")
	}
	text, err := splice(before)
	if plain := unwrapped(before); err != nil && plain != before {
		text, err = splice(plain) // Only the reader passes over what a web page added.
	}
	if err != nil {
		return "", e.cannotEdit(name, err)
	}
	if endsInCR {
		text = strings.ReplaceAll(text, "\n", "\r")
	}
	after, err := Read([]*source.File{{Name: e.File.Name, Text: text}}, nil, nil)
	if refusal, ok := errors.AsType[*choice.Error](err); ok {
		// The line at fault is one of a text that nobody will see.
		if rest, isPlaced := strings.CutPrefix(refusal.Problem, e.File.Name+":"); isPlaced {
			_, refusal.Problem, _ = strings.Cut(rest, " ")
		}
		return "", choice.Refuse(name, refusal.Problem, refusal.WayOut)
	}
	if err != nil || !maps.EqualFunc(after.contents(), want, slices.Equal) {
		return "", e.cannotEdit(name, cmp.Or(err, errors.New("the edit would change more than it should")))
	}
	return text, nil
}

func (e Editor) cannotEdit(name string, cause error) error {
	return choice.Refuse(name, e.File.Name+" cannot be changed here: "+cause.Error()+".", "Make this change in a text editor.")
}

// Render returns the text of a new file that gives the same bundle as some choices. Its error is a *choice.Error.
func Render(values choice.Values) (string, error) {
	values = plan.Table().Pinned(values)
	var pairs edit.Pairs
	for _, known := range plan.Table() {
		if texts := known.Text(values); texts != nil {
			pairs = append(pairs, edit.Pair{Key: known.Name, Value: written(known, texts)})
		}
	}
	text := edit.RenderIndented(pairs)
	read, err := Read([]*source.File{{Name: "the new file", Text: text}}, nil, nil)
	if err != nil {
		return "", err
	}
	again := read.Stated(Member{}).parse()
	for _, known := range plan.Table() {
		if !slices.Equal(known.Text(values), known.Text(again)) {
			return "", choice.Refuse(known.Name, "A file cannot hold this value of "+known.Name+".", "Remove the white space around it.")
		}
	}
	return text, nil
}
