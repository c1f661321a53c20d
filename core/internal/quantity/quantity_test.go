package quantity

import (
	"math"
	"testing"
)

// core/internal/tools/bundle compares Parse with apimachinery itself.

func TestParse(t *testing.T) {
	for text, want := range map[string][2]int64{
		"100m": {1, 100}, "1.5Gi": {3 * Gi / 2, 1500 * Gi}, "2k": {2000, 2_000_000}, "1e3": {1000, 1_000_000}, "-1.5": {-2, -1500},
		"0": {0, 0}, ".5": {1, 500}, "1n": {1, 1}, "1e99": {math.MaxInt64, math.MaxInt64}, "1e-2000000000": {1, 1},
	} {
		if q, err := Parse(text); err != nil || [2]int64{q.Value(), q.Milli()} != want {
			t.Errorf("Parse(%q) = %d, %dm, %v; want %v", text, q.Value(), q.Milli(), err, want)
		}
	}
	for _, text := range []string{"", "1GB", "1K", "1gi", "1 Gi", " 1", "1.2.3", "10%", "1e", "0x10"} {
		if _, err := Parse(text); err == nil {
			t.Errorf("Parse(%q) succeeds", text)
		}
	}
}

func TestFormat(t *testing.T) {
	for got, want := range map[string]string{
		FormatBytes(0): "0", FormatBytes(1500): "1500", FormatBytes(1536 * Mi): "1536Mi", FormatBytes(2 * Ti): "2Ti",
		FormatMilli(2000): "2", FormatMilli(1500): "1500m",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
