package host

import (
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/source"
)

// The kernel parameters that pods' traffic depends on.
const (
	IPForward    = "net.ipv4.ip_forward"
	BridgeFilter = "net.bridge.bridge-nf-call-iptables"
)

// Sysctls are the assignments of kernel parameters at boot, in order, by dotted name.
type Sysctls []Assignment

// ReadSysctls reads files in the order in which they are applied.
func ReadSysctls(files ...*source.File) (all Sysctls) {
	for a := range assignments(files) {
		a.Key = strings.TrimPrefix(a.Key, "-")
		if first := strings.IndexAny(a.Key, "./"); first >= 0 && a.Key[first] == '/' {
			a.Key = strings.ReplaceAll(a.Key, "/", ".")
		}
		// The kernel has two names for this one switch.
		if a.Key == "net.ipv4.conf.all.forwarding" {
			a.Key = IPForward
		}
		if a.Value != "" {
			all = append(all, a)
		}
	}
	return all
}

// History returns the assignments of a parameter in order, so the last one wins. Patterns count only if no line names it.
func (s Sysctls) History(name string) []Assignment {
	named := slices.DeleteFunc(slices.Clone(s), func(a Assignment) bool { return a.Key != name })
	if len(named) > 0 {
		return named
	}
	return slices.DeleteFunc(slices.Clone(s), func(a Assignment) bool {
		matches, _ := path.Match(strings.ReplaceAll(a.Key, ".", "/"), strings.ReplaceAll(name, ".", "/"))
		return !matches
	})
}

// Get returns the assignment that gives a parameter its value, or the zero one.
func (s Sysctls) Get(name string) (last Assignment) {
	for _, last = range s.History(name) {
		last.Value, _, _ = strings.Cut(last.Value, " #") // The kernel reads the number, and stops at a comment.
	}
	last.Value = strings.TrimSpace(last.Value)
	return last
}

// ProcPath returns the file in which a running kernel shows a parameter.
func ProcPath(name string) string { return "/proc/sys/" + strings.ReplaceAll(name, ".", "/") }

// LoadsModule reports whether some files of modules-load.d name a module.
func LoadsModule(files []*source.File, name string) bool {
	for a := range assignments(files) {
		if module, _, _ := strings.Cut(a.Key, " "); strings.ReplaceAll(module, "-", "_") == name {
			return true
		}
	}
	return false
}
