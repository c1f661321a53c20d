package catalog

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// AnyPatch is the Patch of a version that was given as a minor alone.
const AnyPatch = -1

// A Version is a container runtime's version. The zero Version is unknown.
type Version struct{ Major, Minor, Patch int }

// ParseVersion reads "1.7", "v2.0.4" or a distribution's "1.6.20~ds1".
func ParseVersion(text string) (Version, error) {
	version, ok := parseVersion(text)
	if !ok {
		return Version{}, fmt.Errorf("%q is not a version: write it like 2.1 or 1.7.28", text)
	}
	return version, nil
}

func parseVersion(text string) (Version, bool) {
	text = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "v")
	if end := strings.IndexAny(text, "-+~"); end >= 0 {
		text = text[:end]
	}
	parts := strings.Split(strings.TrimSuffix(text, ".x"), ".")
	if len(parts) < 2 || len(parts) > 3 {
		return Version{}, false
	}
	numbers := [3]int{2: AnyPatch}
	for i, part := range parts {
		number, err := strconv.ParseUint(part, 10, 16)
		if err != nil {
			return Version{}, false
		}
		numbers[i] = int(number)
	}
	return Version{numbers[0], numbers[1], numbers[2]}, true
}

// Known reports whether v is not the zero Version.
func (v Version) Known() bool { return v != Version{} }

// AtLeast reports whether v is major.minor or later.
func (v Version) AtLeast(major, minor int) bool { return !v.Before(Version{major, minor, AnyPatch}) }

// Before reports whether v is older than other. A minor alone is neither before nor after its patches.
func (v Version) Before(other Version) bool {
	order := cmp.Or(cmp.Compare(v.Major, other.Major), cmp.Compare(v.Minor, other.Minor))
	if order == 0 && v.Patch != AnyPatch {
		return v.Patch < other.Patch
	}
	return order < 0
}

func (v Version) String() string {
	if v.Patch == AnyPatch {
		return fmt.Sprintf("%d.%d", v.Major, v.Minor)
	}
	return fmt.Sprintf("%d.%d.%d", v.Major, v.Minor, v.Patch)
}
