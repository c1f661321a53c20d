package engine

import (
	"encoding/binary"
	"errors"
	"slices"
)

const headerSize = 8

// The ids of a module's sections.
const (
	customSection   = 0
	importSection   = 2
	functionSection = 3
	exportSection   = 7
	startSection    = 8
	elementSection  = 9
	codeSection     = 10
	dataSection     = 11
)

var errLayout = errors.New("the engine is not laid out as Go's linker writes WebAssembly")

// Shrink returns a smaller and faster module that does the same. It relies on the WebAssembly format, and on no table of Go's runtime.
func Shrink(module []byte) ([]byte, error) {
	in := reader{rest: module}
	out := slices.Clone(in.bytes(headerSize))
	var ids []int
	sections := map[int][]byte{}
	for len(in.rest) > 0 && !in.failed {
		// A custom section is for debuggers, and would name the functions by their old numbers.
		if id, section := in.unsigned(), in.bytes(in.unsigned()); id != customSection {
			ids, sections[id] = append(ids, id), section
		}
	}
	if in.failed {
		return nil, errLayout
	}
	bodies, err := readBodies(sections[codeSection])
	if err != nil {
		return nil, err
	}
	for at, body := range bodies {
		bodies[at] = rewrite(body, shortenJumps, foldOffsets, joinPairs)
	}
	sections[codeSection] = writeBodies(groupTwins(sections, bodies))
	if sections[dataSection], err = joinSegments(sections[dataSection]); err != nil {
		return nil, err
	}
	for _, id := range ids {
		out = appendSized(append(out, byte(id)), sections[id])
	}
	return out, nil
}

func appendSized(out, content []byte) []byte {
	return append(binary.AppendUvarint(out, uint64(len(content))), content...)
}
