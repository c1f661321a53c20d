package suggest

import (
	"strings"
	"testing"
)

func TestNearest(t *testing.T) {
	names := []string{"maxPods", "podPidsLimit", "reservedSystemCPUs", "cgroupDriver", "cgroupRoot", "port", "evictionHard"}
	for typed, want := range map[string]string{
		"maxpods": "maxPods", "max-pods": "maxPods", "maxPod": "maxPods", "mxaPods": "maxPods",
		"reservedCPUs": "reservedSystemCPUs", "cgroupDrivr": "cgroupDriver", "prot": "port",
		"eviction": "evictionHard", "banana": "", "": "", "x": "", strings.Repeat("a", 5000): "",
	} {
		if got := Nearest(typed, names); got != want {
			t.Errorf("Nearest(%.20q) = %q, want %q", typed, got, want)
		}
	}
}
