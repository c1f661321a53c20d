package service

import "slices"

// IsKnown reports whether Text is all of the value. A specifier such as %H, or a command's output, is missing from it.
func (v *Variable) IsKnown() bool {
	return !slices.ContainsFunc(v.value, func(c char) bool { return c.mark == unknown })
}
