package source

import (
	"errors"
	"slices"
	"strings"
)

// Where the shell would expand something, such as $NAME or $(command), a part's text has a stand-in for it.
// A stand-in is one word without any ASCII punctuation, so that no file's syntax takes it apart,
// and it cannot be confused with a plain "$". It spells what it stands for in full-width characters.
const (
	expansionStart = "⦃"
	expansionEnd   = "⦄"
	fullWidth      = '！' - '!'
	// controlPictures is where Unicode has a visible sign for each control character and the space.
	controlPictures = '␀'
)

func standIn(expansion string) string {
	return expansionStart + strings.Map(func(r rune) rune {
		switch {
		case r <= ' ':
			return r + controlPictures
		case r <= '~':
			return r + fullWidth
		}
		return r
	}, expansion) + expansionEnd
}

// HasExpansion reports whether a part of a text is only known once the shell has run.
func HasExpansion(text string) bool { return strings.Contains(text, expansionStart) }

// ShowExpansions returns a text with each stand-in as its user wrote it.
func ShowExpansions(text string) string {
	if !HasExpansion(text) {
		return text
	}
	inside := false
	return strings.Map(func(r rune) rune {
		switch {
		case string(r) == expansionStart || string(r) == expansionEnd:
			inside = string(r) == expansionStart
			return -1
		case inside && r >= controlPictures && r <= controlPictures+' ':
			return ' '
		case inside && r >= '！' && r <= '～':
			return r - fullWidth
		}
		return r
	}, text)
}

// expansions returns the stand-ins in a span.
func (s Span) expansions() []Span {
	var found []Span
	for at := 0; ; {
		before, rest, opens := strings.Cut(s.Text()[at:], expansionStart)
		inner, _, closes := strings.Cut(rest, expansionEnd)
		if !opens || !closes {
			return found
		}
		start := at + len(before)
		at = start + len(expansionStart) + len(inner) + len(expansionEnd)
		found = append(found, s.Slice(start, at))
	}
}

// CheckExpansions refuses a new text for a file if it loses one of the shell's expansions, or gains one.
// What an expansion gives is unknown, so no edit may replace it or take it to another place.
func CheckExpansions(old, edited string) error {
	list := func(text string) (texts []string) {
		for _, expansion := range (&File{Text: text}).All().expansions() {
			texts = append(texts, expansion.Text())
		}
		slices.Sort(texts)
		return texts
	}
	if !slices.Equal(list(old), list(edited)) {
		return errors.New("it would move or replace a value that the shell fills in")
	}
	return nil
}
