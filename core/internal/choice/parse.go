package choice

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kgen-project/kgen/core/internal/suggest"
)

// Parse reads choices by name. An empty value is one that was not given.
func Parse(given map[string][]string) (Values, error) {
	values, problems := ParseAll(given)
	if len(problems) > 0 {
		return Values{}, problems[0]
	}
	return values, nil
}

// ParseAll keeps every choice that it can read, and returns an error for each of the others.
func ParseAll(given map[string][]string) (Values, []*Error) {
	var values Values
	var problems []*Error
	for _, name := range slices.Sorted(maps.Keys(given)) {
		for _, text := range given[name] {
			if problem := values.Read(name, text); problem != nil {
				problems = append(problems, problem)
			}
		}
	}
	return values, problems
}

// Read adds one choice. On an error, the values stay as they were.
func (v *Values) Read(name, text string) *Error {
	c := Find(name)
	if c == nil {
		return unknownChoice(name)
	}
	if c.Kind != List {
		text = strings.TrimSpace(text)
	}
	if strings.TrimSpace(text) == "" {
		return nil
	}
	next := *v
	if wayOut := c.store(&next, text); wayOut != "" {
		return &Error{[]string{c.Name}, fmt.Sprintf("%s cannot be %.80q.", c.Name, text), wayOut}
	}
	if before := c.Text(*v); c.Kind != List && before != nil && !slices.Equal(before, c.Text(next)) {
		return &Error{[]string{c.Name}, fmt.Sprintf("%s is given twice, as %q and as %.80q.", c.Name, before[0], text), "Keep one."}
	}
	*v = next
	return nil
}

// store writes a value into v, or else returns how to correct it.
func (c *Choice) store(v *Values, text string) string {
	if !utf8.ValidString(text) {
		return "It is not UTF-8 text."
	}
	if c.Kind != Select || c.ownSpellings {
		return c.set(v, text)
	}
	folded := suggest.Fold(text)
	var known []string
	for _, option := range c.Options {
		if folded == suggest.Fold(option.Value) || slices.Contains(strings.Fields(option.spellings), folded) {
			if option.Value == Auto {
				return ""
			}
			return c.set(v, option.Value)
		}
		known = append(known, option.Value)
	}
	return "Choose one of: " + strings.Join(known, ", ") + "." + suggest.Hint(text, known)
}

// Find returns the choice with a name, in any letter case, or nil.
func Find(name string) *Choice {
	choices := Table()
	if i := slices.IndexFunc(choices, func(c Choice) bool { return c.Name == name }); i >= 0 {
		return &choices[i]
	}
	folded := suggest.Fold(strings.TrimSpace(name))
	if i := slices.IndexFunc(choices, func(c Choice) bool { return suggest.Fold(c.Name) == folded }); i >= 0 {
		return &choices[i]
	}
	return nil
}

func unknownChoice(name string) *Error {
	var names []string
	for _, c := range Table() {
		names = append(names, c.Name)
	}
	wayOut := strings.TrimSpace(suggest.Hint(name, names))
	if wayOut == "" {
		wayOut = "The choices are: " + strings.Join(names, ", ") + "."
	}
	return &Error{[]string{name}, fmt.Sprintf("There is no choice named %.80q.", name), wayOut}
}

// Text returns the choice's value in its standard spelling, or nil if it was not given.
func (c *Choice) Text(v Values) []string { return c.get(&v) }

// With returns v with this choice's value replaced. The text must be one of its options.
func (c *Choice) With(v Values, option string) Values {
	if option == Auto {
		option = ""
	}
	c.set(&v, option)
	return v
}

// Default returns the value that generating assumes for a release, or "" if there is none.
func (c *Choice) Default(v Values) string {
	if c.Name == "kubernetes" {
		v = Values{}
	}
	switch text := c.Text(Values{Kubernetes: v.Kubernetes}.WithDefaults()); {
	case text != nil:
		return text[0]
	case c.Kind == Switch:
		return "false"
	case c.Kind == Select:
		return c.Options[0].Value
	}
	return ""
}

// Map returns the choices that were given, in their standard spelling.
func (v Values) Map() map[string][]string {
	given := map[string][]string{}
	for _, c := range Table() {
		if text := c.Text(v); text != nil {
			given[c.Name] = text
		}
	}
	return given
}
