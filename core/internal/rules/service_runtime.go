package rules

import (
	"fmt"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/service"
)

// runtimeServiceIgnored has no edits: a proxy or a flag that comes alive can stop a runtime that works.
var runtimeServiceIgnored = Rule{
	ID: "runtime-service", Title: "systemd ignores or refuses a part of the runtime's service", Severity: Error,
	Fix: "Write the line in the form that systemd reads.",
	Messages: Messages{
		Remarks: []string{"Failed to resolve specifiers in"},
		Files:   `the output of "systemctl cat" for the runtime`,
	},
	Check: func(p *Pass) {
		if p.RuntimeService() == nil || p.Facts.Init == choice.OpenRC {
			return
		}
		for _, fault := range p.RuntimeService().Faults {
			if finding := runtimeServiceFinding(fault, p.Facts.Runtime.Title()); finding.Message != "" {
				p.Report(finding)
			}
		}
	},
}

func runtimeServiceFinding(fault service.Fault, runtime string) Finding {
	say := func(message, fix string) Finding { return Finding{At: fault.At, Message: message, Fix: fix} }
	switch fault.Kind {
	case service.BadEscape, service.BadSpecifier:
		return droppedBySystemd(fault, runtime)
	case service.OutsideSection:
		return say("This line is not under [Service], so "+runtime+" does not get it.", "Put a [Service] line above it.")
	case service.NotConf:
		return say("systemd reads only drop-ins that end in .conf, so "+runtime+" does not get this file.", "Give its name that ending, or move it away.")
	case service.MiscasedKey:
		return say(fmt.Sprintf("systemd does not know %s: letter case counts.", brief(fault.At.Text())), "Write "+fault.Name+".")
	case service.StrayFlag:
		return say("This line never reaches "+runtime+": the line before it does not end in a backslash.", "End the line before it with a backslash.")
	case service.UnquotedValue:
		return say(fault.Name+" ends at the first space, so the rest never reaches "+runtime+".", "Put the whole assignment in double quotes.")
	case service.OpenQuote:
		return say("This quote is never closed, so "+runtime+" does not get the value.", "Add the closing quote.")
	case service.SecondCommand:
		finding := say("This ExecStart= adds to an earlier one, so systemd refuses to start "+runtime+".", "Put an empty ExecStart= line above it.")
		finding.Fatal, finding.Related = true, []Related{{fault.Other, "the earlier command"}}
		return finding
	}
	return Finding{}
}
