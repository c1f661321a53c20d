package engine

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSumsMoveIntoLoadsAndStores(t *testing.T) {
	const pointer, plus64, load8, store8 = "\x20\x01", "\xad\x42\xc0\x00\x7c\xa7", "\x29\x03\x08", "\x37\x03\x08"
	const load72, store72 = "\x29\x03\x48", "\x37\x03\x48"
	for name, test := range map[string]struct{ given, want string }{
		"a load":              {pointer + plus64 + load8, pointer + load72},
		"a store":             {pointer + plus64 + "\x20\x02" + store8, pointer + "\x20\x02" + store72},
		"a copy":              {pointer + plus64 + pointer + plus64 + load8 + store8, pointer + pointer + load72 + store72},
		"a computed value":    {pointer + plus64 + "\x20\x02\x42\x01\x7c" + store8, pointer + "\x20\x02\x42\x01\x7c" + store72},
		"the sum is a value":  {given: pointer + pointer + plus64 + "\x36\x02\x00"},
		"a negative constant": {given: pointer + "\xad\x42\x78\x7c\xa7" + load8},
		"a call in between":   {given: pointer + plus64 + "\x10\x05" + store8},
		"a block ends":        {given: pointer + plus64 + end + load8},
	} {
		checkRewrite(t, name, foldOffsets, test.given, test.want)
	}
}

func TestPairsOfInstructionsAreJoined(t *testing.T) {
	for name, test := range map[string]struct{ given, want string }{
		"not less, signed":   {"\x53\x45", "\x59"},
		"not more, unsigned": {"\x56\x45", "\x58"},
		"twice not":          {"\x51\x45\x45", "\x51"},
		"zero when widened":  {"\x50\xad\x50", "\x50\x45"},
		"a copy to itself":   {"\x01\x20\x02\x21\x02", "\x01"},
		"a copy to another":  {given: "\x20\x02\x21\x03"},
		"floats may be NaN":  {given: "\x63\x45"},
	} {
		checkRewrite(t, name, joinPairs, test.given, test.want)
	}
}

// checkRewrite wants the code as it was, unless it is given another.
func checkRewrite(t *testing.T, name string, step func([]instruction) []instruction, given, want string) {
	t.Helper()
	if want == "" {
		want = given
	}
	if diff := cmp.Diff([]byte("\x00"+want), rewrite([]byte("\x00"+given), step)); diff != "" {
		t.Errorf("%s: %s", name, diff)
	}
}

// Function 0 is imported. 1 and 3 are twins, and 3 is exported.
func threeFunctions(second string) (map[int][]byte, [][]byte) {
	return map[int][]byte{
		importSection:   []byte("\x01\x01a\x01b\x00\x00"),
		functionSection: []byte("\x03\x04\x05\x06"),
		exportSection:   []byte("\x02\x01f\x00\x03\x01m\x02\x02"),
		elementSection:  []byte("\x01\x00\x41\x07\x0b\x03\x01\x02\x03"),
	}, [][]byte{[]byte("\x00\x10\x02\x0b"), []byte(second), []byte("\x00\x10\x00\x0b")}
}

func TestTwinsStandTogetherAndKeepTheirCallers(t *testing.T) {
	sections, bodies := threeFunctions("\x00\x0b")
	wantSections, _ := threeFunctions("")
	wantSections[functionSection] = []byte("\x03\x04\x06\x05")
	wantSections[exportSection] = []byte("\x02\x01f\x00\x02\x01m\x02\x02")
	wantSections[elementSection] = []byte("\x01\x00\x41\x07\x0b\x03\x01\x03\x02")
	want := [][]byte{[]byte("\x00\x10\x03\x0b"), []byte("\x00\x10\x00\x0b"), []byte("\x00\x0b")}
	if diff := cmp.Diff(want, groupTwins(sections, bodies)) + cmp.Diff(wantSections, sections); diff != "" {
		t.Error(diff)
	}
}

func TestAnUnknownInstructionKeepsEveryFunctionInPlace(t *testing.T) {
	const namesFunction3 = "\x00\xd2\x03\x0b"
	sections, bodies := threeFunctions(namesFunction3)
	wantSections, want := threeFunctions(namesFunction3)
	if diff := cmp.Diff(want, groupTwins(sections, bodies)) + cmp.Diff(wantSections, sections); diff != "" {
		t.Error(diff)
	}
}
