package engine

import (
	"encoding/binary"
	"errors"
)

const (
	headerSize  = 8
	codeSection = 10
	dataSection = 11
)

var errLayout = errors.New("the engine is not laid out as Go's linker writes WebAssembly")

// shrink returns a smaller and faster module that does the same, but for the line numbers in stack traces.
func shrink(module []byte) ([]byte, error) {
	in := reader{rest: module}
	out := append([]byte(nil), in.bytes(headerSize)...)
	for len(in.rest) > 0 && !in.failed {
		id := in.unsigned()
		section := in.bytes(in.unsigned())
		var err error
		switch id {
		case codeSection:
			section, err = shortenJumps(section)
		case dataSection:
			section, err = shrinkData(section)
		}
		if err != nil {
			return nil, err
		}
		out = appendSized(append(out, byte(id)), section)
	}
	if in.failed {
		return nil, errLayout
	}
	return out, nil
}

func shrinkData(section []byte) ([]byte, error) {
	memory, err := readSegments(section)
	dropLineNumbers(memory)
	thinBuckets(memory)
	return writeSegments(memory), err
}

func appendSized(out, content []byte) []byte {
	return append(binary.AppendUvarint(out, uint64(len(content))), content...)
}
