package engine

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Three parts in a loop. Local 0 chooses the first, the second, or by default the third.
const (
	opening  = "\x00" + "\x03\x40\x02\x40\x02\x40\x02\x40" + "\x20\x00\x0e\x02\x00\x01\x02" + end
	end      = "\x0b"
	ifTrue   = "\x41\x01\x04\x40"
	toFirst  = "\x41\x00\x21\x00"
	toThird  = "\x41\x07\x21\x00"
	indirect = "\x21\x00\x41\x00\x20\x00\x11\x00\x00"
)

func threeParts(first, second string) string { return opening + first + end + second + end + end + end }

func TestForwardJumpsBecomeDirect(t *testing.T) {
	for name, test := range map[string]struct{ given, want string }{
		"forward":       {threeParts(toThird+"\x0c\x02", ""), threeParts("\x0c\x01", "")},
		"conditional":   {threeParts(ifTrue+toThird+"\x0c\x03"+end, ""), threeParts("\x41\x01\x0d\x01", "")},
		"beside a call": {threeParts(indirect+toThird+"\x0c\x02", ""), threeParts(indirect+"\x0c\x01", "")},
		"beside a backward one": {
			threeParts(toThird+"\x0c\x02", toFirst+"\x0c\x01"), threeParts("\x0c\x01", toFirst+"\x0c\x01"),
		},
	} {
		if diff := cmp.Diff([]byte(test.want), rewrite([]byte(test.given), shortenJumps)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestFunctionsOfOtherShapesStayAsTheyAre(t *testing.T) {
	for name, second := range map[string]string{
		"reads local 0 later":       "\x20\x00\x1a",
		"restarts with the old one": "\x0c\x01",
		"has a second table":        "\x20\x01\x0e\x00\x01",
		"has an unknown opcode":     "\xfd\x00",
	} {
		body := []byte(threeParts(toThird+"\x0c\x02", second))
		if diff := cmp.Diff(body, rewrite(body, shortenJumps)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestBranchesToTheClosingConstantReturnIt(t *testing.T) {
	const toOuter, toInner, returnOne = "\x41\x01\x0d\x03", "\x41\x01\x0d\x01", "\x41\x01\x04\x40\x41\x01\x0f" + end
	within := func(outer, first, closing string) string {
		return "\x00" + outer + opening[1:] + first + end + end + end + end + closing + end
	}
	const block, loop, one = "\x02\x40", "\x03\x40", "\x41\x01"
	for name, test := range map[string]struct{ given, want string }{
		"to the constant":     {within(block, toOuter+toInner, one), within(block, returnOne+toInner, one)},
		"to a loop's start":   {within(loop, toOuter, one), within(loop, toOuter, one)},
		"to other code first": {within(block, toOuter, "\x01"+one), within(block, toOuter, "\x01"+one)},
	} {
		if diff := cmp.Diff([]byte(test.want), rewrite([]byte(test.given), shortenJumps)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
