package engine

import (
	"encoding/binary"
	"slices"
)

// A function is a body from the code section.
type function struct {
	locals []byte
	code   []instruction
}

// readFunction reports false for a body with an instruction that it does not know.
func readFunction(body []byte) (function, bool) {
	in := reader{rest: body}
	for groups := in.unsigned(); groups > 0 && !in.failed; groups-- {
		in.unsigned()
		in.byte()
	}
	f := function{locals: body[:len(body)-len(in.rest)], code: make([]instruction, 0, len(body)/2)}
	for len(in.rest) > 0 && !in.failed {
		f.code = append(f.code, in.instruction())
	}
	return f, !in.failed
}

func (f function) encode() []byte {
	body := slices.Clone(f.locals)
	for _, in := range f.code {
		body = append(body, in.encoded...)
	}
	return body
}

// rewrite passes a body's code through each step. A body that cannot be read stays as it is.
func rewrite(body []byte, steps ...func([]instruction) []instruction) []byte {
	f, ok := readFunction(body)
	if !ok {
		return body
	}
	for _, step := range steps {
		f.code = step(f.code)
	}
	return f.encode()
}

func readBodies(section []byte) ([][]byte, error) {
	in := reader{rest: section}
	var bodies [][]byte
	for count := in.unsigned(); count > 0 && !in.failed; count-- {
		bodies = append(bodies, in.bytes(in.unsigned()))
	}
	if in.failed {
		return nil, errLayout
	}
	return bodies, nil
}

func writeBodies(bodies [][]byte) []byte {
	section := binary.AppendUvarint(nil, uint64(len(bodies)))
	for _, body := range bodies {
		section = appendSized(section, body)
	}
	return section
}
