package choice

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/suggest"
)

// Parse reads choices by name. An empty value is one that was not given.
func (t Table) Parse(given map[string][]string) (Values, error) {
	values, problems := t.ParseAll(given)
	if len(problems) > 0 {
		return Values{}, problems[0]
	}
	return values, nil
}

// ParseAll keeps every choice that it can read, and returns an error for each of the others.
func (t Table) ParseAll(given map[string][]string) (Values, []*Error) {
	var values Values
	var problems []*Error
	for _, name := range slices.Sorted(maps.Keys(given)) {
		for _, text := range given[name] {
			if problem := t.Read(&values, name, text); problem != nil {
				problems = append(problems, problem)
			}
		}
	}
	return values, problems
}

// Read adds one choice to the values. On an error, they stay as they were.
func (t Table) Read(v *Values, name, text string) *Error {
	c := t.Find(name)
	if c == nil {
		return t.unknownChoice(name)
	}
	if strings.TrimSpace(text) == "" {
		return nil
	}
	if c.Kind != List {
		text = strings.TrimSpace(text)
	}
	standard, wayOut := c.Standard(text)
	if wayOut != "" {
		return Refuse(c.Name, fmt.Sprintf("%s cannot be %.80q.", c.Name, source.Mask(text)), wayOut)
	}
	if before := c.Text(*v); c.Kind != List && before != nil && before[0] != standard && standard != Auto {
		return Refuse(c.Name, fmt.Sprintf("%s is given twice, as %q and as %.80q.", c.Name, before[0], text), "Keep one.")
	} else if c.Kind == List || before == nil {
		*v = c.With(*v, standard)
	}
	return nil
}

// Standard returns a text in the choice's standard spelling, or else how to correct it.
func (c *Choice) Standard(text string) (standard, wayOut string) {
	switch {
	case !utf8.ValidString(text):
		return "", "It is not UTF-8 text."
	case c.Read != nil:
		return c.Read(text)
	case c.Kind == Switch && slices.Contains([]string{"true", "on", "yes", "1"}, strings.ToLower(text)):
		return "true", ""
	case c.Kind == Switch && slices.Contains([]string{"false", "off", "no", "0"}, strings.ToLower(text)):
		return "", ""
	case c.Kind == Switch:
		return "", "Choose true or false."
	}
	folded := suggest.Fold(text)
	var known []string
	for _, option := range c.Options {
		if folded == suggest.Fold(option.Value) || slices.Contains(strings.Fields(option.Spellings), folded) {
			return option.Value, ""
		}
		known = append(known, option.Value)
	}
	return "", "Choose one of: " + strings.Join(known, ", ") + "." + suggest.Hint(text, known)
}

// Find returns the choice with a name, in any letter case, or nil.
func (t Table) Find(name string) *Choice {
	at := slices.IndexFunc(t, func(c *Choice) bool { return c.Name == name })
	if at < 0 {
		folded := suggest.Fold(strings.TrimSpace(name))
		at = slices.IndexFunc(t, func(c *Choice) bool { return suggest.Fold(c.Name) == folded })
	}
	if at < 0 {
		return nil
	}
	return t[at]
}

func (t Table) unknownChoice(name string) *Error {
	var names []string
	for _, c := range t {
		names = append(names, c.Name)
	}
	wayOut := strings.TrimSpace(suggest.Hint(name, names))
	if wayOut == "" {
		wayOut = "The choices are: " + strings.Join(names, ", ") + "."
	}
	return &Error{[]string{name}, fmt.Sprintf("There is no choice named %.80q.", name), wayOut}
}
