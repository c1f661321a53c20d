package core

import (
	"bytes"
	"encoding/json"
)

// encodeJSON writes a value on one line, and leaves <, > and & as they are.
func encodeJSON(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return out.Bytes(), err
}

// encodeIndented gives what an encoder with an indent of two spaces does. That one checks the syntax
// again, byte by byte, which takes a tenth of the time that the page's engine needs for a bundle.
func encodeIndented(value any) ([]byte, error) {
	line, err := encodeJSON(value)
	out := make([]byte, 0, len(line)+len(line)/4)
	indent := []byte("\n")
	for at := 0; at < len(line); at++ {
		switch c := line[at]; c {
		case '"':
			end := stringEnd(line, at)
			out, at = append(out, line[at:end+1]...), end
		case '{', '[':
			if next := line[at+1]; next == '}' || next == ']' {
				out, at = append(out, c, next), at+1
			} else {
				indent = append(indent, "  "...)
				out = append(append(out, c), indent...)
			}
		case '}', ']':
			indent = indent[:len(indent)-2]
			out = append(append(out, indent...), c)
		case ',':
			out = append(append(out, c), indent...)
		case ':':
			out = append(out, ": "...)
		default:
			out = append(out, c)
		}
	}
	return out, err
}

// stringEnd returns the index of the quote that closes the one at start.
func stringEnd(text []byte, start int) int {
	at := start + 1
	for ; text[at] != '"'; at++ {
		if text[at] == '\\' {
			at++
		}
	}
	return at
}
