package kubelet

import (
	"fmt"
	"slices"
	"strings"
)

const (
	lowerAndDigits = "abcdefghijklmnopqrstuvwxyz0123456789"
	alphanumerics  = lowerAndDigits + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	maxNameLength  = 63
	maxDomainBytes = 253
)

// spelledWith reports whether text starts and ends with one of ends, and has only those or inner between.
func spelledWith(text, ends, inner string) bool {
	return text != "" && strings.Trim(text, ends+inner) == "" && strings.Trim(text, inner) == text
}

// IsLabelValue reports whether text can be the value of a label or a taint.
func IsLabelValue(text string) bool {
	return text == "" || len(text) <= maxNameLength && spelledWith(text, alphanumerics, "-_.")
}

// IsDomain reports whether text is a DNS name in lower case.
func IsDomain(text string) bool {
	for label := range strings.SplitSeq(text, ".") {
		if !spelledWith(label, lowerAndDigits, "-") {
			return false
		}
	}
	return len(text) <= maxDomainBytes
}

// IsLabelKey reports whether text can be the key of a label or a taint.
func IsLabelKey(text string) bool {
	if domain, name, found := strings.Cut(text, "/"); found {
		return IsDomain(domain) && name != "" && IsLabelValue(name)
	}
	return text != "" && IsLabelValue(text)
}

// IsSysctlName reports whether text is spelt as a kernel parameter, with dots or slashes.
func IsSysctlName(text string) bool {
	for segment := range strings.SplitSeq(strings.ReplaceAll(text, "/", "."), ".") {
		if !spelledWith(segment, lowerAndDigits, "-_") {
			return false
		}
	}
	return len(text) <= maxDomainBytes
}

// IsMemoryResource reports whether the memory manager can reserve the resource.
func IsMemoryResource(name string) bool {
	return name == "memory" || strings.HasPrefix(name, "hugepages-")
}

// TaintEffects lists the effects that a taint can have.
func TaintEffects() []string { return []string{"NoSchedule", "PreferNoSchedule", "NoExecute"} }

// CheckTaint says why the kubelet refuses a taint. It takes an empty effect.
func CheckTaint(key, value, effect string) error {
	switch {
	case !IsLabelKey(key):
		return fmt.Errorf("the taint key %q must be a name of up to 63 letters, digits, '-', '_' or '.', after an optional DNS prefix and '/'", key)
	case !IsLabelValue(value):
		return fmt.Errorf("the taint value %q must be up to 63 letters, digits, '-', '_' or '.'", value)
	case effect != "" && !slices.Contains(TaintEffects(), effect):
		return fmt.Errorf("the taint effect %q must be NoSchedule, PreferNoSchedule or NoExecute", effect)
	}
	return nil
}
