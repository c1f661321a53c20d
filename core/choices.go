package core

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/plan"
)

// Choices maps a choice's name to its value. Only one of the kind "list" takes several.
// [DescribeChoices] lists the names. Letter case and common spellings are
// accepted, and an empty value is one that was not given.
//
// In JSON each value is a string, and a list is an array. Booleans and numbers are read too.
type Choices map[string][]string

// MarshalJSON writes each value as a string, and a list as an array.
func (c Choices) MarshalJSON() ([]byte, error) {
	object := make(map[string]any, len(c))
	for name, values := range c {
		switch known := plan.Table().Find(name); {
		case len(values) == 1 && (known == nil || known.Kind != choice.List):
			object[name] = values[0]
		case len(values) > 0:
			object[name] = values
		}
	}
	return encodeJSON(object, "")
}

// UnmarshalJSON reads strings, booleans, numbers and arrays of them. A number keeps its digits: 1.30 is not 1.3.
func (c *Choices) UnmarshalJSON(data []byte) error {
	var object map[string]any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&object); err != nil {
		return fmt.Errorf("choices must be an object of names and values: %w", err)
	}
	read := make(Choices, len(object))
	for _, name := range slices.Sorted(maps.Keys(object)) {
		items, isList := object[name].([]any)
		if !isList {
			items = []any{object[name]}
		}
		for _, item := range items {
			switch item.(type) {
			case nil:
			case string, bool, json.Number:
				read[name] = append(read[name], fmt.Sprint(item))
			default:
				return fmt.Errorf("the choice %q must be a string, a number, a boolean or a list of those", name)
			}
		}
	}
	*c = read
	return nil
}

// Link returns the page's fragment for the choices, without the "#". It always
// pins the release, and means the same to every later kgen. Choices in conflict
// have a link too; one that cannot be read is left out.
func (c Choices) Link() string {
	values, _ := plan.Table().ParseAll(c)
	return plan.Table().Link(values)
}

// ParseLink reads the choices from a page's address or its fragment.
// It keeps what it can read, and returns an error for each part that it cannot.
func ParseLink(link string) (Choices, []*ChoiceError) {
	values, problems := plan.Table().ParseLink(link)
	var unread []*ChoiceError
	for _, problem := range problems {
		unread = append(unread, (*ChoiceError)(problem))
	}
	return plan.Table().Map(values), unread
}

// A ChoiceError is a choice that cannot be read, or choices that cannot go together.
type ChoiceError struct {
	// Choices names those involved, the one most likely to need changing first.
	Choices []string `json:"choices"`
	// Problem says what is wrong and WayOut what to do, each in whole sentences.
	Problem string `json:"problem"`
	WayOut  string `json:"wayOut"`
}

func (e *ChoiceError) Error() string { return strings.TrimSpace(e.Problem + " " + e.WayOut) }

// parse reads the choices without filling in defaults. Its error is a *ChoiceError.
func (c Choices) parse() (choice.Values, error) {
	values, err := plan.Table().Parse(c)
	return values, exportRefusal(err)
}

// exportRefusal turns a refusal of choices into a *ChoiceError, and leaves other errors alone.
func exportRefusal(err error) error {
	if refusal, ok := errors.AsType[*choice.Error](err); ok {
		return (*ChoiceError)(refusal)
	}
	return err
}
