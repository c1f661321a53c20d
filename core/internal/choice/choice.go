package choice

import (
	"maps"
	"slices"
	"strings"
)

// Kind is the shape of a choice's value.
type Kind string

// The kinds of choice.
const (
	Select Kind = "select"
	Text   Kind = "text"
	Switch Kind = "switch"
	List   Kind = "list"
)

// A Group is a heading that choices are shown under.
type Group int

// The groups, in the order in which they are shown.
const (
	GroupMain Group = iota
	GroupInstall
	GroupCluster
	GroupNode
	GroupHost
	GroupResources
	GroupNetwork
	GroupImages
	GroupAdvanced
)

func (g Group) String() string {
	return [...]string{"Main", "Install", "Control plane", "This node", "Host", "Resources", "Network", "Registries and proxy", "Advanced"}[g]
}

// Auto is the option that leaves a choice open.
const Auto = "auto"

// A Choice is one thing that a person can choose. Its name is the flag, the link key and the JSON key.
type Choice struct {
	Name, Label, Help string
	Group             Group
	Kind              Kind
	// Example is a value to show where there is no default.
	Example string
	Options []Option
	// Read returns a text in its standard spelling, or how to correct it. A Select or a Switch needs none.
	Read func(text string) (standard, wayOut string)
	// Default is what generating assumes. Links leave defaults out, so each is frozen:
	// a new one may apply only to releases that kgen did not know before.
	Default func(Values) string
	// Field is set only for the choices that the rules look at. The others are kept by name.
	Field Field
	// IsClusterWide, if set, reports whether a value must be the same on all of a cluster's nodes.
	IsClusterWide func(text string) bool
	// NamesNode is true if no two nodes can share a value.
	NamesNode bool
}

// AnyValue is the IsClusterWide of a choice that no pool can have to itself.
func AnyValue(string) bool { return true }

// An Option is one value of a Select choice.
type Option struct {
	Value, Label, Help string
	// Spellings are other words for the value, folded and with spaces between.
	Spellings string
}

// A Field ties a choice to its place in [Values]. Its text is in the standard spelling, and empty if not given.
type Field struct {
	Get func(*Values) string
	Set func(*Values, string)
}

// In returns the field for a place that holds text.
func In[T ~string](place func(*Values) *T) Field {
	return Field{func(v *Values) string { return string(*place(v)) }, func(v *Values, text string) { *place(v) = T(text) }}
}

// Always returns a default that depends on nothing.
func Always[T ~string](value T) func(Values) string {
	return func(Values) string { return string(value) }
}

// Text returns the choice's value in its standard spelling, or nil if it was not given.
func (c *Choice) Text(v Values) []string { return c.text(&v) }

// text and set take a pointer, since each copy of the values that a field sees is allocated.
func (c *Choice) text(v *Values) []string {
	if c.Field.Get == nil {
		return v.named[c.Name]
	}
	if text := c.Field.Get(v); text != "" {
		return []string{text}
	}
	return nil
}

// With returns v with this choice's value replaced, or for a list added to. The text must be in the standard spelling.
func (c *Choice) With(v Values, text string) Values {
	c.set(&v, text)
	return v
}

func (c *Choice) set(v *Values, text string) {
	if c.Kind == Select && text == Auto {
		text = ""
	}
	if c.Field.Set != nil {
		c.Field.Set(v, text)
		return
	}
	named := map[string][]string{c.Name: nil}
	maps.Copy(named, v.named)
	switch v.named = named; {
	case text == "":
		delete(named, c.Name)
	case c.Kind == List:
		named[c.Name] = append(slices.Clip(named[c.Name]), text)
	default:
		named[c.Name] = []string{text}
	}
}

// Assumed returns the value that generating takes if none is given, as a form shows it.
func (c *Choice) Assumed(v Values) string {
	switch {
	case c.Default != nil && c.Default(v) != "":
		return c.Default(v)
	case c.Kind == Switch:
		return "false"
	case c.Kind == Select:
		return c.Options[0].Value
	}
	return ""
}

// A Table is every choice, in the order in which they are shown.
type Table []*Choice

// WithDefaults fills in what generating assumes.
func (t Table) WithDefaults(v Values) Values {
	for _, c := range t {
		if c.Default != nil && c.text(&v) == nil {
			c.set(&v, c.Default(v))
		}
	}
	return v
}

// Map returns the choices that were given, in their standard spelling.
func (t Table) Map(v Values) map[string][]string {
	given := map[string][]string{}
	for _, c := range t {
		if text := c.text(&v); text != nil {
			given[c.Name] = slices.Clone(text)
		}
	}
	return given
}

// An Error is a choice that cannot be read, or choices that cannot go together.
type Error struct {
	// Choices are the names involved, the one most likely to need changing first.
	Choices []string
	// Problem and WayOut are sentences.
	Problem, WayOut string
}

func (e *Error) Error() string { return strings.TrimSpace(e.Problem + " " + e.WayOut) }

// Refuse returns an error. It names the choices with spaces between, the one to blame first.
func Refuse(choices, problem, wayOut string) *Error {
	return &Error{strings.Fields(choices), problem, wayOut}
}
