package engine

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	header = "\x00asm\x01\x00\x00\x00"
	code   = "\x0a\x04\x01\x02\x00\x0b"
	// Out of order, as the linker writes them: "z" at 130, then "xy" at 2.
	segments = "\x0b\x0f\x02" + "\x00\x41\x82\x01\x0b\x01z" + "\x00\x41\x02\x0b\x02xy"
)

func TestOtherLayoutsAreRefused(t *testing.T) {
	for name, module := range map[string]string{
		"no header":       "\x00as",
		"cut short":       header + code + segments[:9],
		"passive segment": header + code + "\x0b\x04\x01\x01\x01z",
	} {
		if _, err := Shrink([]byte(module)); !errors.Is(err, errLayout) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestSegmentsAreJoinedAcrossShortGapsOnly(t *testing.T) {
	// "w" at 8192, whose address needs a third byte to stay positive.
	const far = "\x00\x41\x80\xc0\x00\x0b\x01w"
	joined := "\x00\x41\x02\x0b\x81\x01" + "xy" + strings.Repeat("\x00", 126) + "z"
	want := header + code + "\x0b\x90\x01\x02" + joined + far + code

	got, err := Shrink([]byte(header + code + "\x0b\x17\x03" + far + segments[3:] + code))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]byte(want), got); diff != "" {
		t.Error(diff)
	}
}
