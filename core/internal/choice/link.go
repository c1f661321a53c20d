package choice

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/quote"
)

// pinned calls visit for the main choices, and for each other that differs from its default.
func (v Values) pinned(visit func(c *Choice, text string)) {
	v = v.WithDefaults()
	choices := Table()
	for i := range choices {
		c := &choices[i]
		for _, text := range c.Text(v) {
			if c.Group == GroupMain || text != c.Default(v) {
				visit(c, text)
			}
		}
	}
}

// Command returns the shell command that generates these choices.
func (v Values) Command() string {
	command := "kgen generate"
	v.pinned(func(c *Choice, text string) {
		command += " --" + c.Name
		if c.Kind != Switch {
			command += " " + quote.Shell(text)
		}
	})
	return command
}

// Link returns the page's fragment for these choices, without the "#".
func (v Values) Link() string {
	var pairs []string
	v.pinned(func(c *Choice, text string) { pairs = append(pairs, c.Name+"="+escape(text)) })
	return strings.Join(pairs, "&")
}

func escape(text string) string {
	var out strings.Builder
	for _, b := range []byte(text) {
		if consistsOf(string(rune(b)), "-._~/:,") {
			out.WriteByte(b)
		} else {
			fmt.Fprintf(&out, "%%%02X", b)
		}
	}
	return out.String()
}

// unescape reads a link's key or value as URLSearchParams writes it.
func unescape(text string) (string, bool) {
	plain, rest, found := strings.Cut(strings.ReplaceAll(text, "+", " "), "%")
	out := []byte(plain)
	for found {
		b, err := strconv.ParseUint(rest[:min(2, len(rest))], 16, 8)
		if err != nil || len(rest) < 2 {
			return "", false
		}
		plain, rest, found = strings.Cut(rest[2:], "%")
		out = append(append(out, byte(b)), plain...)
	}
	return string(out), true
}

// ParseLink reads a page's address or its fragment. It keeps every choice that it can read.
func ParseLink(link string) (Values, []*Error) {
	// Mail and chat wrap an address in brackets or quotes. Link escapes these, so they are never its own.
	link = strings.Trim(link, " \t\r\n\ufeff<>")
	if unquoted := strings.Trim(link, `"`); strings.HasPrefix(link, `"`) {
		link = unquoted
	}
	if _, fragment, found := strings.Cut(link, "#"); found {
		link = fragment
	} else if scheme, _, found := strings.Cut(link, "://"); found && consistsOf(scheme, "") {
		return Values{}, []*Error{{Problem: "The link holds no choices.", WayOut: `They follow a "#": copy the whole address.`}}
	}
	var values Values
	var problems []*Error
	for pair := range strings.SplitSeq(strings.ReplaceAll(link, "&amp;", "&"), "&") {
		if problem := values.readPair(pair); problem != nil {
			problems = append(problems, problem)
		}
	}
	return values, problems
}

func (v *Values) readPair(pair string) *Error {
	if pair == "" {
		return nil
	}
	rawName, rawText, hasValue := strings.Cut(pair, "=")
	name, nameOK := unescape(rawName)
	text, textOK := unescape(rawText)
	if c := Find(name); c != nil && !hasValue {
		text, textOK = "true", c.Kind == Switch
	}
	if !nameOK || !textOK {
		return &Error{[]string{rawName}, fmt.Sprintf("The link is damaged at %.80q.", pair), "Copy it again, or make that choice anew."}
	}
	return v.Read(name, text)
}
