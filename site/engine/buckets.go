package engine

import (
	"bytes"
	"encoding/binary"
)

// The layout of the index by which runtime.findfunc finds a function: a bucket for every 4 KiB
// of addresses, which starts with the function's number. In WebAssembly each function has 64 KiB.
const (
	bucketSize         = 20
	bucketsPerFunction = 16
)

// thinBuckets zeroes all but the first bucket of each function, which frees nearly half of the data.
// The runtime reads no other. If it did, it would search on from function 0, and still be right.
//
// An index in any other layout is left alone.
func thinBuckets(memory []byte) {
	var opening []byte
	for function := range 64 {
		opening = append(opening, bucketsOf(function)...)
	}
	start := bytes.Index(memory, opening)
	if start < 0 {
		return
	}
	for function, rest := 0, memory[start:]; bytes.HasPrefix(rest, bucketsOf(function)); function++ {
		clear(rest[bucketSize : bucketSize*bucketsPerFunction])
		rest = rest[bucketSize*bucketsPerFunction:]
	}
}

func bucketsOf(function int) []byte {
	bucket := make([]byte, bucketSize)
	binary.LittleEndian.PutUint32(bucket, uint32(function))
	return bytes.Repeat(bucket, bucketsPerFunction)
}
