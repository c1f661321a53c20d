package engine

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	header = "\x00asm\x01\x00\x00\x00"
	code   = "\x0a\x03abc"
	// Out of order, as the linker writes them: "z" at 130, then "xy" at 2.
	segments = "\x0b\x0f\x02" + "\x00\x41\x82\x01\x0b\x01z" + "\x00\x41\x02\x0b\x02xy"
)

func TestJoinedSegmentsDescribeTheSameMemory(t *testing.T) {
	memory := make([]byte, 131)
	copy(memory[2:], "xy")
	memory[130] = 'z'
	want := header + code + "\x0b\x8a\x01" + "\x01\x00\x41\x00\x0b\x83\x01" + string(memory) + code

	got, err := shrink([]byte(header + code + segments + code))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]byte(want), got); diff != "" {
		t.Error(diff)
	}
}

func TestOtherLayoutsAreRefused(t *testing.T) {
	for name, module := range map[string]string{
		"no header":       "\x00as",
		"cut short":       header + segments[:9],
		"passive segment": header + "\x0b\x04\x01\x01\x01z",
	} {
		if _, err := shrink([]byte(module)); !errors.Is(err, errLayout) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
