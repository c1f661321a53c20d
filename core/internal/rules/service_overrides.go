package rules

import (
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/service"
	"github.com/kgen-project/kgen/core/internal/source"
)

// isParked reports whether a later line of the same file overrides an assignment.
func isParked(v *service.Variable) bool {
	return v.HiddenBy != nil && v.HiddenBy.Span.File == v.Span.File
}

// overridesFlag reports whether some words have another value for a flag that the kubelet gets.
func (p *Pass) overridesFlag(words []source.Word) bool {
	return slices.ContainsFunc(p.lostFlags(words), func(arg *kubelet.Arg) bool { return p.passesFlag(arg.Name) })
}

// settingWouldOverride reports whether a unit's line that systemd ignores competes with one of the user's that is in force.
// To replace what a package says is what a drop-in is for.
func (p *Pass) settingWouldOverride(line source.Span) bool {
	isUsers := func(live source.Span) bool {
		return live.File != nil && (live.File == line.File || !isPackaged(live.File))
	}
	key, value, _ := strings.Cut(line.Text(), "=")
	if strings.EqualFold(strings.TrimSpace(key), "ExecStart") {
		return isUsers(p.Service.Command)
	}
	return slices.ContainsFunc(p.Service.Variables, func(v *service.Variable) bool {
		return v.HiddenBy == nil && v.HoldsFlags() && isUsers(v.Span) && strings.Contains(value, v.Name+"=")
	})
}

// headerWouldOverride is settingWouldOverride for all the lines that a [Service] line at the top of a file would bring in.
func (p *Pass) headerWouldOverride(file *source.File) bool {
	return slices.ContainsFunc(p.serviceFaults(service.OutsideSection), func(fault service.Fault) bool {
		return fault.At.File == file && fault.Name == "" && p.settingWouldOverride(fault.At)
	})
}
