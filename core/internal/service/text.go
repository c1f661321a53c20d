package service

import (
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/source"
)

// A text is a string that remembers where each byte was written, through quoting and expansion.
type text []char

type char struct {
	in         *place
	start, end int32
	b          byte
	mark       mark
}

// A marked char has no byte. It stands where a variable was named.
type mark byte

const (
	expanded mark = iota + 1
	unknown
)

// A place is one value in one file.
type place struct {
	within source.Span
	syntax source.Syntax
}

func textOf(span source.Span, syntax source.Syntax) text {
	in := &place{span, syntax}
	t := make(text, span.End-span.Start)
	for i := range t {
		at := span.Start + i
		t[i] = char{in: in, start: int32(at), end: int32(at + 1), b: span.File.Text[at]}
	}
	return t
}

func (t text) String() string {
	var out strings.Builder
	for _, c := range t {
		if c.mark == 0 {
			out.WriteByte(c.b)
		}
	}
	return out.String()
}

// span returns where the text was written, as far as that is one place.
func (t text) span() source.Span {
	if len(t) == 0 || t[0].in == nil {
		return source.Span{}
	}
	end := t[0].end
	for _, c := range t {
		if c.in == t[0].in {
			end = max(end, c.end)
		}
	}
	return t[0].in.within.File.Span(int(t[0].start), int(end))
}

// as returns one char that stands for all of t.
func (t text) as(b byte, mark mark) char {
	return char{in: t[0].in, start: t[0].start, end: int32(t.span().End), b: b, mark: mark}
}

func (t text) at(i int) byte {
	if i < len(t) {
		return t[i].b
	}
	return 0
}

func (t text) index(from int, b byte) int {
	for ; from < len(t); from++ {
		if t[from].b == b {
			return from
		}
	}
	return -1
}

// claim gives the bytes that were written in t's own place a place of their own.
func (t text) claim(from *place, within source.Span) {
	to := &place{within, from.syntax}
	for i := range t {
		if t[i].in == from {
			t[i].in = to
		}
	}
}

// continuation returns the length of the backslash and line end at i, or 0.
func (t text) continuation(i int) int {
	switch {
	case t.at(i) != '\\':
		return 0
	case t.at(i+1) == '\n':
		return 2
	case t.at(i+1) == '\r' && t.at(i+2) == '\n':
		return 3
	}
	return 0
}

// joinLines puts a space for each backslash that ends a line.
func joinLines(t text) text {
	var joined text
	for i := 0; i < len(t); i++ {
		if size := t.continuation(i); size > 0 {
			joined = append(joined, t[i:i+size].as(' ', 0))
			i += size - 1
		} else if t[i].b != '\\' || i < len(t)-1 {
			joined = append(joined, t[i])
		}
	}
	return joined
}

func isSpace(b byte) bool { return b == ' ' || b == '\t' || b == '\n' || b == '\r' }

func isNameByte(b byte) bool {
	return b == '_' || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z'
}

// isName reports whether a variable can have the name.
func isName(name string) bool {
	for i := range len(name) {
		if !isNameByte(name[i]) {
			return false
		}
	}
	return name != "" && name[0] > '9'
}

// A word is one argument: as it was written, and without its quoting.
type word struct {
	raw, value text
	// badEscape is the first backslash, with the character after it, that systemd does not know.
	badEscape text
}

// split divides text at white space, as systemd does. It also returns a quote that is left open.
func split(t text, cEscapes bool) (words []word, open text) {
	for i := 0; i < len(t); {
		if isSpace(t[i].b) || t[i].mark == expanded {
			i++
			continue
		}
		start := i
		var value, badEscape text
		for ; i < len(t) && (open != nil || !isSpace(t[i].b)); i++ {
			switch b := t[i].b; {
			case b == '\\' && i+1 < len(t) && !cEscapes:
				value = append(value, t[i:i+2].as(t[i+1].b, t[i+1].mark))
				i++
			case b == '\\' && i+1 < len(t):
				meant, size := unescape(t[i:])
				if meant == nil {
					meant = t[i : i+size]
					if badEscape == nil {
						badEscape = meant
					}
				}
				value, i = append(value, meant...), i+size-1
			case open != nil && b == open[0].b:
				open = nil
			case open == nil && (b == '"' || b == '\''):
				open = t[i : i+1]
			default:
				value = append(value, t[i])
			}
		}
		words = append(words, word{t[start:i], value, badEscape})
	}
	return words, open
}

// unescape returns what the escape at the start of a text stands for, or nil if systemd does not know it, and its length.
func unescape(t text) (meant text, size int) {
	if at := strings.IndexByte(`"'s`, t[1].b); at >= 0 {
		return text{t[:2].as(`"' `[at], 0)}, 2
	}
	// The others are C's, as they are in Go.
	const longest = len(`\U00000000`)
	written := t[:min(len(t), longest)].String()
	value, isRune, rest, err := strconv.UnquoteChar(written, 0)
	if err != nil || value == 0 {
		return nil, 2
	}
	size, bytes := len(written)-len(rest), []byte{byte(value)}
	if isRune {
		bytes = []byte(string(value))
	}
	for _, b := range bytes {
		meant = append(meant, t[:size].as(b, 0))
	}
	return meant, size
}

// known returns the words that depend on nothing unknown, and the others. A flag goes with its unknown value.
func known(words []word) (args, unknown []source.Word) {
	afterKnown := false
	for _, w := range words {
		arg, ok := w.export()
		switch {
		case ok:
			args = append(args, arg)
		case afterKnown && takesValue(args[len(args)-1].Text) && !strings.HasPrefix(arg.Text, "-"):
			flag := args[len(args)-1]
			flag.Text += "=" + arg.Text
			args, unknown = args[:len(args)-1], append(unknown, flag)
		default:
			unknown = append(unknown, arg)
		}
		afterKnown = ok
	}
	return args, unknown
}

func (w word) export() (arg source.Word, isKnown bool) {
	arg.Text, isKnown = w.value.String(), true
	for _, c := range w.value {
		arg.Expanded = arg.Expanded || c.mark != 0
		isKnown = isKnown && c.mark != unknown
	}
	if arg.Span = w.raw.span(); arg.Span.File != nil {
		arg.Within, arg.Syntax = w.raw[0].in.within, w.raw[0].in.syntax
	}
	isKnown = isKnown && !source.HasExpansion(arg.Text)
	// A template's placeholder is filled in before the node sees the file.
	return arg, isKnown && !strings.Contains(arg.Text, "{{") && !strings.Contains(arg.Text, "}}")
}

func trim(t text) text {
	for len(t) > 0 && isSpace(t[0].b) {
		t = t[1:]
	}
	for len(t) > 0 && isSpace(t[len(t)-1].b) {
		t = t[:len(t)-1]
	}
	return t
}
