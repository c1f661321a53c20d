package engine

import (
	"encoding/binary"
	"errors"
)

const (
	headerSize  = 8
	dataSection = 11
	opI32Const  = 0x41
	opEnd       = 0x0b
)

var errLayout = errors.New("the engine is not laid out as Go's linker writes WebAssembly")

// shrink returns a module that does the same and compresses better: it has no line numbers,
// and its memory is written as one segment.
//
// Go's linker cuts the data at every short run of zeros, into tens of thousands of segments.
// Their addresses compress far worse than the zeros would, and browsers copy each by itself.
func shrink(module []byte) ([]byte, error) {
	in := reader{rest: module}
	out := append([]byte(nil), in.bytes(headerSize)...)
	for len(in.rest) > 0 && !in.failed {
		id := in.unsigned()
		section := in.bytes(in.unsigned())
		if id == dataSection {
			memory, err := readSegments(section)
			if err != nil {
				return nil, err
			}
			dropLineNumbers(memory)
			section = appendSized([]byte{1, 0, opI32Const, 0, opEnd}, memory) // One segment, of memory 0, at address 0.
		}
		out = appendSized(append(out, byte(id)), section)
	}
	if in.failed {
		return nil, errLayout
	}
	return out, nil
}

// readSegments returns the memory that a data section describes.
func readSegments(section []byte) ([]byte, error) {
	var memory []byte
	in := reader{rest: section}
	for range in.unsigned() {
		in.expect(0, opI32Const)
		address := in.unsigned() // Signed, but the two forms agree for what is not negative.
		in.expect(opEnd)
		content := in.bytes(in.unsigned())
		if in.failed {
			return nil, errLayout
		}
		memory = append(memory, make([]byte, max(address+len(content)-len(memory), 0))...)
		copy(memory[address:], content)
	}
	return memory, nil
}

func appendSized(out, content []byte) []byte {
	return append(binary.AppendUvarint(out, uint64(len(content))), content...)
}

// A reader takes values off the front of some bytes, and remembers if they ran out.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) bytes(count int) []byte {
	if count > len(r.rest) {
		r.failed = true
		return nil
	}
	taken := r.rest[:count]
	r.rest = r.rest[count:]
	return taken
}

func (r *reader) unsigned() int {
	number, size := binary.Uvarint(r.rest)
	if size <= 0 || number >= 1<<31 {
		r.failed = true
		return 0
	}
	r.rest = r.rest[size:]
	return int(number)
}

func (r *reader) expect(wanted ...byte) {
	if string(r.bytes(len(wanted))) != string(wanted) {
		r.failed = true
	}
}
