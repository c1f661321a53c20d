package catalog

import (
	"fmt"
	"strconv"
	"strings"
)

// A Release is a Kubernetes minor: 34 is 1.34.
type Release int

// The releases that kgen knows.
const (
	// OldestSource is the oldest release that can be checked or migrated from.
	OldestSource Release = 11
	// OldestTarget is the oldest release that files are written for.
	OldestTarget Release = 17
	// NewestVerified is the newest final release that a real kubelet has verified.
	NewestVerified Release = 37
	Newest         Release = 38
)

func (r Release) String() string { return "1." + strconv.Itoa(int(r)) }

// ParseRelease reads "1.34", "v1.34.3" or a vendor's "v1.34.3-eks-1a2b".
// It refuses a release outside the catalog.
func ParseRelease(text string) (Release, error) {
	version, ok := parseVersion(text)
	release := Release(version.Minor)
	switch {
	case !ok:
		return 0, fmt.Errorf("%q is not a Kubernetes release: write it like %s or v%[2]s.0", text, NewestVerified)
	case version.Major > 1 || version.Major == 1 && release > Newest:
		return 0, fmt.Errorf("release %d.%d is newer than this kgen, which knows Kubernetes %s to %s: get a newer kgen",
			version.Major, version.Minor, OldestSource, Newest)
	case version.Major < 1 || release < OldestSource:
		return 0, fmt.Errorf("release %d.%d is too old: kgen knows Kubernetes %s to %s%s",
			version.Major, version.Minor, OldestSource, Newest, lostZeroHint(version))
	}
	return release, nil
}

// lostZeroHint helps where YAML or a spreadsheet has read 1.30 as the number 1.3.
func lostZeroHint(version Version) string {
	release := Release(version.Minor * 10)
	if version.Major != 1 || version.Patch != AnyPatch || release < OldestTarget || release > Newest {
		return ""
	}
	return fmt.Sprintf(" (for %s, write \"%[1]s\" in quotes)", release)
}

// Between returns the releases from first to last, both included.
func Between(first, last Release) []Release {
	var releases []Release
	for r := first; r <= last; r++ {
		releases = append(releases, r)
	}
	return releases
}

// Releases returns every release that can be checked, oldest first.
func Releases() []Release { return Between(OldestSource, Newest) }

// First returns the oldest release with a capability, or 0: First(Release.HasDropInDir).
func First(has func(Release) bool) Release {
	for r := OldestSource; r <= Newest; r++ {
		if has(r) {
			return r
		}
	}
	return 0
}

// Last returns the newest release with a capability, or 0.
func Last(has func(Release) bool) Release {
	for r := Newest; r >= OldestSource; r-- {
		if has(r) {
			return r
		}
	}
	return 0
}

// Gains reports whether the release has a capability that the one before it lacks.
func (r Release) Gains(has func(Release) bool) bool { return has(r) && !has(r-1) }

// Loses reports whether the release lacks a capability that the one before it has.
func (r Release) Loses(has func(Release) bool) bool { return has(r-1) && !has(r) }

// binaries lists the kubelet and kubeadm versions that facts were measured on.
const binaries = "1.17.5 1.18.8 1.20.3 1.21.2 1.22.4 1.23.6 1.24.3 1.25.3 " +
	"1.29.4 1.30.3 1.31.4 1.32.3 1.33.4 1.34.3 1.35.4 1.36.3 1.37.2 1.38.0-rc.0"

// Binary returns the version of the real kubelet and kubeadm that verified the release,
// such as "1.34.3". It is empty if there was none.
func (r Release) Binary() string {
	prefix := r.String() + "."
	for version := range strings.FieldsSeq(binaries) {
		if strings.HasPrefix(version, prefix) {
			return version
		}
	}
	return ""
}

// Verified reports whether a real kubelet has verified the release.
func (r Release) Verified() bool { return r.Binary() != "" }

// CloudProviderRemoved returns the release that removed a built-in cloud provider ahead of the others, or 0.
// Read in kubernetes/kubernetes pull requests 67782 and 115838.
func CloudProviderRemoved(name string) Release {
	return map[string]Release{"openstack": 26, "aws": 27}[name]
}
