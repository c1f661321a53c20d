package migrate

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/render"
	"github.com/kgen-project/kgen/core/internal/source"
)

// open returns a file of the root that the node's model does not hold, or nil.
func (m *migrator) open(nodePath string) *source.File {
	file, err := m.sources.Open(nodePath)
	m.err = cmp.Or(m.err, err)
	return file
}

// reconcileHost writes the kernel parameters and the service files that the choices need.
func (m *migrator) reconcileHost() {
	sysctls := slices.DeleteFunc(slices.Clone(m.desired.Sysctls), func(s desired.Sysctl) bool { return !m.counts(s.Cause) })
	var files []render.File
	causes := map[string]string{}
	for _, file := range guide.If(m.counts("enforce-reserved"), render.ReservedCgroupFiles(m.desired)) {
		files, causes[file.Name] = append(files, file), "enforce-reserved"
	}
	for _, file := range m.desired.Files {
		if file.Path != "" && m.counts(file.Cause) {
			files, causes[file.Name] = append(files, render.ChoiceFile(file)), file.Cause
		}
	}
	if m.Root == nil {
		if len(sysctls)+len(files) > 0 {
			m.note(Change{
				Rule: ruleChoice, Summary: "Give the host the other files that the choices need",
				Reason: "kgen writes them with --root, and kgen generate shows them.",
			})
		}
		return
	}
	m.setSysctls(sysctls)
	for _, file := range files {
		m.cause = causes[file.Name]
		m.putFile(file)
	}
	m.turnSwapOff()
}

// putFile creates one of kgen's own files, or brings it up to date.
func (m *migrator) putFile(file render.File) {
	change := Change{Rule: ruleChoice, Summary: "Write " + file.Path, Reason: file.Note}
	switch present := m.open(file.Path); {
	case present == nil:
		m.apply(change, edit.CreateFile(file.Path, file.Content))
	case strings.Contains(present.Text, file.Content):
	case canAppend(file, present):
		m.apply(change, appendTo(present, file.Content))
	case !file.Appends && strings.HasPrefix(present.Text, render.Signature):
		m.apply(change, edit.Replace(present.All(), file.Content))
	default:
		m.undeliverable(change, "It exists with other content. Merge the two by hand, or move it away.")
	}
}

// canAppend is false where the lines would replace a function that the file defines.
func canAppend(file render.File, present *source.File) bool {
	return file.Appends && (!strings.Contains(present.Text, "start_pre") || !strings.Contains(file.Content, "start_pre"))
}

func appendTo(file *source.File, text string) edit.Op {
	end := len(file.Text)
	return edit.Replace(file.Span(end, end), guide.If(end > 0 && file.Text[end-1] != '\n', "\n")+text)
}

// setSysctls adds the parameters that no file sets as wanted to kgen's own.
func (m *migrator) setSysctls(wanted []desired.Sysctl) {
	if len(wanted) == 0 {
		return
	}
	change, text := Change{Rule: ruleChoice, Summary: "Set kernel parameters in " + render.SysctlPath, Reason: wanted[0].Reason}, ""
	for _, sysctl := range wanted {
		m.cause = sysctl.Cause
		switch own := m.node.Sysctls.Get(sysctl.Name); {
		case own.Value == sysctl.Value:
		case own.At.File != nil && path.Base(own.At.File.Path) > path.Base(render.SysctlPath):
			m.undeliverable(change, own.At.File.Path+" would override "+sysctl.Name+". Set it to "+sysctl.Value+" there.")
		default:
			text += sysctl.Name + " = " + sysctl.Value + "\n"
		}
	}
	op := edit.CreateFile(render.SysctlPath, render.ShortHeader+"\n# "+change.Reason+"\n"+text)
	if present := m.open(render.SysctlPath); present != nil {
		op = appendTo(present, "\n# "+change.Reason+"\n"+text)
	}
	if text != "" && m.apply(change, op) {
		m.hop.kernelCommands = guide.Lines(m.hop.kernelCommands, "sysctl -p "+render.SysctlPath)
	}
}

// turnSwapOff comments out the lines of /etc/fstab that turn swap on. A migration leaves that to a step of its guide.
func (m *migrator) turnSwapOff() {
	if m.cause = "swap"; m.onlyChoices && m.counts(m.cause) && !m.desired.Swap.OnHost() {
		repeat(func() bool {
			entry := m.node.SwapEntry
			return entry.File != nil && m.apply(m.describe(ruleChoice, entry, "Comment out the swap entry", "The kubelet exits if it finds swap."),
				edit.Replace(entry.Slice(0, 0), "#"))
		})
	}
}
