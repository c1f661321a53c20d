package report

import (
	"cmp"
	"io"
	"strings"

	"github.com/kgen-project/kgen/core"
)

// Bundle prints each file under a line that says where it goes.
func (p Printer) Bundle(files []core.File) {
	for i, file := range files {
		if i > 0 {
			p.printf("\n")
		}
		title := file.Name
		if file.Path != "" {
			title += ": " + file.Path + " (" + file.Apply + ")"
		}
		p.printf("%s\n", p.paint(bold+";"+cyan, "==> "+title+" <=="))
		_, _ = io.WriteString(p.Out, file.Content) // Out keeps the error.
	}
}

// Diff prints a migration's diff. A terminal gets it without secrets; anything else gets the bytes that patch can apply.
func (p Printer) Diff(result *core.Result) {
	if !p.Terminal {
		p.printf("%s", result.Diff)
		return
	}
	for line := range strings.Lines(cmp.Or(result.MaskedDiff, result.Diff)) {
		line = strings.TrimRight(line, "\r\n")
		switch {
		case strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "--- "):
			line = p.paint(bold, line)
		case strings.HasPrefix(line, "+"):
			line = p.paint(green, line)
		case strings.HasPrefix(line, "-"):
			line = p.paint(red, line)
		case strings.HasPrefix(line, "@@"):
			line = p.paint(cyan, line)
		default:
			line = Visible(line)
		}
		p.printf("%s\n", line)
	}
}

// Changes lists what a migration changed, and with which release each edit is due.
func (p Printer) Changes(changes []core.Change) {
	for _, change := range changes {
		p.printf("%s %s %s\n", p.paint(bold, place(change.File, change.Line)+":"), Visible(change.Summary),
			p.paint(faint, "["+change.Rule+", "+change.Release+"]"))
	}
}
