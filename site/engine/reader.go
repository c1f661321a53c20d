package engine

import (
	"encoding/binary"
)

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

func (r *reader) byte() byte {
	if taken := r.bytes(1); taken != nil {
		return taken[0]
	}
	return 0
}

// signed returns -1 for a number that is negative or large.
func (r *reader) signed() int {
	const signBit, more = 0x40, 0x80
	start := r.rest
	last := r.byte()
	for last&more != 0 {
		last = r.byte()
	}
	if number, _ := binary.Uvarint(start); last&signBit == 0 && number < 1<<31 {
		return int(number)
	}
	return -1
}

// list reads a count, and as many numbers.
func (r *reader) list() []int {
	var items []int
	for count := r.unsigned(); count > 0 && !r.failed; count-- {
		items = append(items, r.unsigned())
	}
	return items
}

func (r *reader) isDone() bool { return !r.failed && len(r.rest) == 0 }
