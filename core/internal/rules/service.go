package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/service"
	"github.com/kgen-project/kgen/core/internal/source"
)

func (p *Pass) serviceFaults(kinds ...service.FaultKind) []service.Fault {
	return slices.DeleteFunc(slices.Clone(p.Service.Faults), func(fault service.Fault) bool { return !slices.Contains(kinds, fault.Kind) })
}

var serviceLineIgnored = Rule{
	ID: "service-line-ignored", Title: "systemd ignores a line of the service", Severity: Error,
	Fix:      "Write the line in the form that systemd reads.",
	Messages: Messages{Remarks: []string{"Assignment outside of section", "Missing '=', ignoring line"}, CausedBy: []*Rule{&runtimeServiceIgnored}},
	Check: func(p *Pass) {
		for _, fault := range p.serviceFaults(service.StrayFlag, service.OutsideSection, service.MiscasedKey, service.ExportWord) {
			finding := Finding{At: fault.At}
			switch text := brief(fault.At.Text()); fault.Kind {
			case service.StrayFlag:
				finding = p.strayFlag(fault)
			case service.OutsideSection:
				finding.Message, finding.Fix = fmt.Sprintf("%s is not under [Service], so systemd ignores it.", text), "Put a [Service] line above it."
				if fault.Name != "" {
					finding.Fix = fmt.Sprintf("Move it from %s to [Service].", fault.Name)
				} else if !p.headerWouldOverride(fault.At.File) {
					finding.Edits = []edit.Op{insertBefore(fault.At, "[Service]"+lineEnd(fault.At.File))}
				}
			case service.MiscasedKey:
				finding.Message, finding.Fix = fmt.Sprintf("systemd does not know %s: letter case counts.", text), "Write "+fault.Name+"."
				if !p.settingWouldOverride(fault.Other) {
					finding.Edits = []edit.Op{edit.Replace(fault.At, fault.Name)}
				}
			default:
				finding = p.exportWord(fault)
			}
			p.Report(finding)
		}
		for _, fault := range p.serviceFaults(service.BadEscape, service.BadSpecifier) {
			p.Report(droppedBySystemd(fault, "the kubelet"))
		}
	},
}

// droppedBySystemd has no edit: what a backslash or a % was meant to be is for a person to say.
func droppedBySystemd(fault service.Fault, program string) Finding {
	finding := Finding{At: fault.At, Fix: "Write %% for a percent sign."}
	what := cmp.Or(fault.Name, "the assignment")
	switch {
	case fault.Kind == service.BadEscape:
		finding.Message = fmt.Sprintf("systemd does not know this escape, so it drops %s and the rest of the line.", what)
		finding.Fix = "Write the backslash twice, or leave it out."
	case strings.HasPrefix(fault.Other.Text(), "ExecStart"):
		finding.Message, finding.Fatal = "systemd takes this % for a specifier that it does not know, and refuses to start "+program+".", true
	default:
		finding.Message = fmt.Sprintf("systemd takes the %% in %s for a specifier that it does not know, and drops the assignment.", what)
	}
	return finding
}

func (p *Pass) exportWord(fault service.Fault) Finding {
	finding := Finding{
		At: fault.At, Message: fmt.Sprintf("An EnvironmentFile is not a shell script: systemd ignores \"export %s=\".", fault.Name),
	}
	switch live := p.Service.Lookup(fault.Name); {
	case fault.Other.File != nil || node.SaysParked(fault.Name):
		finding.Severity, finding.Fix = Warning, "Delete the line if it is left over."
		finding.Related = []Related{{fault.Other, "this line would override it anyway"}}
	case live != nil && live.HoldsFlags():
		finding.Fix = fmt.Sprintf("Put the flags that are meant to apply into %s in %s, and delete this line.", fault.Name, live.Span.Name())
		finding.Related = []Related{{live.Span, "this assignment is in force"}}
	default:
		finding.Fix, finding.Edits = "Remove the word export.", []edit.Op{edit.Replace(fault.At, "")}
	}
	return finding
}

func (p *Pass) strayFlag(fault service.Fault) Finding {
	finding := Finding{
		At: fault.At, Message: fmt.Sprintf("%s never reaches the kubelet: the line before it does not end in a backslash.", brief(fault.At.Text())),
		Fix: "End the line before it with a backslash, and nothing after that.", Related: []Related{{fault.Other, "the setting ends here"}},
	}
	file := fault.At.File
	if fault.Other.File != file || fault.Other.End > fault.At.Start {
		finding.Message = fmt.Sprintf("%s never reaches the kubelet: it is not a part of any setting.", brief(fault.At.Text()))
		finding.Fix = "Put the flags in a variable that the service passes on, such as KUBELET_EXTRA_ARGS."
		return finding
	}
	before, gap := fault.Other.Text(), file.Span(fault.Other.End, fault.At.Start)
	if strings.TrimSpace(gap.Text()) != "" || p.Kinds[file] != node.UnitFile || !strings.HasPrefix(before, "ExecStart") {
		return finding
	}
	// Flags below a blank line, or that the command already has, may have been cut off on purpose.
	if strings.Count(gap.Text(), "\n") > 1 || p.overridesFlag(service.FromCommand(fault.At).Args) {
		return finding
	}
	joint := " \\"
	if strings.HasSuffix(before, `\`) {
		joint = ""
	}
	indent := gap.Text()[strings.LastIndexByte(gap.Text(), '\n')+1:]
	finding.Edits = []edit.Op{edit.Replace(gap, joint+lineEnd(file)+indent)}
	return finding
}

var serviceQuoting = Rule{
	ID: "service-quoting", Title: "Quoting splits or joins the kubelet's flags wrongly", Severity: Error,
	Fix:      "Quote the whole assignment, and name it as $NAME in ExecStart=.",
	Messages: Messages{Remarks: []string{"Invalid environment assignment, ignoring"}, CausedBy: []*Rule{&runtimeServiceIgnored}},
	Check: func(p *Pass) {
		for _, fault := range p.serviceFaults(service.UnquotedValue, service.OpenQuote, service.JoinedFlags, service.Redirection) {
			finding := Finding{At: fault.At}
			switch text := brief(fault.At.Text()); fault.Kind {
			case service.UnquotedValue:
				finding.Message = fmt.Sprintf("%s ends at the first space, so %s never reaches the kubelet.", fault.Name, text)
				finding.Fix, finding.Edits = "Put the whole value in double quotes.", p.quoteAssignment(fault)
				if slices.ContainsFunc(p.Service.Variables, func(v *service.Variable) bool { return v.Span == fault.Other && isParked(v) }) {
					finding.Severity, finding.Edits = Warning, nil
				}
			case service.OpenQuote:
				finding.Message, finding.Fix = "This quote is never closed.", "Add the closing quote."
			case service.JoinedFlags:
				finding.Message = fmt.Sprintf("systemd passes ${%s} as a single argument, so the kubelet takes its flags for one.", fault.Name)
				finding.Fix, finding.Related = fmt.Sprintf("Write $%s, without braces.", fault.Name), []Related{{fault.Other, "it holds several flags"}}
				finding.Edits = []edit.Op{edit.Replace(fault.At, "$"+fault.Name)}
			default:
				finding.Message = fmt.Sprintf("OpenRC's shell takes the < in %s for a redirection, and the kubelet does not start.", text)
				finding.Fix = "Put the flag in single quotes inside the value, or move it to the config file."
				if !strings.ContainsAny(fault.At.Text(), `"'\$`) && strings.Count(fault.At.File.Text, "'") == 0 {
					finding.Edits = []edit.Op{edit.Replace(fault.At, "'"+fault.At.Text()+"'")}
				}
			}
			p.Report(finding)
		}
	},
}

func (p *Pass) quoteAssignment(fault service.Fault) []edit.Op {
	whole := fault.Other.Through(fault.At)
	if strings.ContainsAny(whole.Text(), `"'\`) {
		return nil
	}
	if p.Kinds[whole.File] != node.UnitFile {
		whole.Start += len(fault.Name + "=")
	}
	return []edit.Op{edit.Replace(whole, `"`+whole.Text()+`"`)}
}

var execStartRepeated = Rule{
	ID: "execstart-repeated", Title: "A drop-in adds a second ExecStart", Severity: Error,
	Fix:      "Put an empty ExecStart= line above the new command.",
	Messages: Messages{Refusals: []string{"Service has more than one ExecStart"}, CausedBy: []*Rule{&runtimeServiceIgnored}},
	Check: func(p *Pass) {
		for _, fault := range p.serviceFaults(service.SecondCommand) {
			p.Report(Finding{
				At: fault.At, Message: "This ExecStart= adds to an earlier one, so systemd refuses to start the kubelet.",
				Related: []Related{{fault.Other, "the earlier command"}},
				Edits:   []edit.Op{insertBefore(fault.At, "ExecStart="+lineEnd(fault.At.File))},
			})
		}
	},
}

var envFileMissing = Rule{
	ID: "env-file-missing", Title: "A required EnvironmentFile does not exist", Severity: Error,
	Fix:      "Create the file, or write EnvironmentFile=- before its path if the kubelet can do without it.",
	Messages: Messages{Refusals: []string{"Failed to load environment files"}},
	Check: func(p *Pass) {
		for _, fault := range p.serviceFaults(service.MissingFile) {
			finding := Finding{At: fault.At, Message: fmt.Sprintf("EnvironmentFile names %s, which does not exist, so systemd does not start the kubelet.", fault.Name)}
			if !p.Facts.Live && !strings.Contains(fault.Name, "kube") {
				finding.Severity = Warning
				finding.Message = fmt.Sprintf("EnvironmentFile names %s, which is not in this copy. If the node lacks it too, systemd does not start the kubelet.", fault.Name)
			}
			p.Report(finding)
		}
	},
}

// lostFlags returns the flags among some words that the kubelet gets in no other way.
func (p *Pass) lostFlags(words []source.Word) []*kubelet.Arg {
	passed := map[string]bool{}
	for _, arg := range kubelet.ParseArgs(p.Release, p.Service.Args) {
		passed[arg.String()] = true
	}
	return slices.DeleteFunc(kubelet.ParseArgs(p.Release, words), func(arg *kubelet.Arg) bool { return passed[arg.String()] })
}

func flagList(args []*kubelet.Arg) string {
	return brief(strings.Join(textsOf(args[:min(len(args), 5)], (*kubelet.Arg).String), " "))
}

// maxVariables bounds the variables that a rule compares with the command line.
const maxVariables = 50

var variableHidden = Rule{
	ID: "variable-hidden", Title: "One assignment of flags hides another", Severity: Error,
	Fix: "Keep all of the variable's flags in the assignment that wins.",
	Check: func(p *Pass) {
		looked := 0
		for _, v := range p.Service.Variables {
			winner := p.Service.Lookup(v.Name)
			if v.HiddenBy == nil || v.Used || !winner.Used || !v.HoldsFlags() || looked >= maxVariables {
				continue
			}
			looked++
			if lost := p.lostFlags(v.Words()); len(lost) > 0 {
				p.Report(p.hiddenFinding(v, winner, lost))
			}
		}
	},
}

func (p *Pass) hiddenFinding(v, winner *service.Variable, lost []*kubelet.Arg) Finding {
	where := winner.Span.Name()
	finding := Finding{
		At: v.Span, Message: fmt.Sprintf("%s is set again in %s, so %s never reaches the kubelet.", v.Name, where, flagList(lost)),
		Fix: fmt.Sprintf("Put %s into %s in %s.", flagList(lost), v.Name, where), Related: []Related{{winner.Span, "this assignment wins"}},
	}
	switch words := winner.Words(); {
	case winner.Unsets:
		finding.Severity, finding.Related = Warning, []Related{{winner.Span, "this takes it out"}}
		finding.Message = fmt.Sprintf("UnsetEnvironment= in %s takes %s out, so %s never reaches the kubelet.", where, v.Name, flagList(lost))
		finding.Fix = "Delete the flags if they are left over, or take the name out of UnsetEnvironment=."
	case isParked(v):
		finding.Severity, finding.Related = Warning, []Related{{v.HiddenBy.Span, "this line overrides it"}}
		finding.Message = fmt.Sprintf("%s is set again on line %d, so %s never reaches the kubelet.", v.Name, v.HiddenBy.Span.Line(), flagList(lost))
		finding.Fix = "Delete this assignment if it is left over, or add its flags to the later one."
	case v.Syntax == winner.Syntax && v.Span.File != winner.Span.File && isPackaged(v.Span.File):
		// A drop-in of the user's is meant to replace what a package says.
		finding.Severity = Info
	case v.HiddenBy != winner || p.overridesFlag(v.Words()):
		// An edit would bring back the assignment in between too, or replace a flag that is in force.
	case len(words) == 0 && winner.Syntax == source.SyntaxEnvFile && strings.HasPrefix(winner.Span.Text(), v.Name):
		finding.Fix = fmt.Sprintf("Comment out the empty %s in %s, or put %s there.", v.Name, where, flagList(lost))
		finding.Edits = []edit.Op{insertBefore(winner.Span, "# ")}
	case len(words) > 0 && !slices.ContainsFunc(lost, func(arg *kubelet.Arg) bool { return arg.Name == "" || p.passesFlag(arg.Name) }):
		for _, arg := range lost {
			finding.Edits = append(finding.Edits, edit.AddFlag(words[len(words)-1], arg.String()), edit.RemoveFlag(arg.Words...))
		}
	}
	return finding
}

func isPackaged(file *source.File) bool {
	return strings.Contains(file.Path, "lib/systemd/") || strings.HasSuffix(file.Path, "/10-kubeadm.conf") || strings.HasSuffix(file.Path, ".service")
}

func (p *Pass) passesFlag(name string) bool {
	return slices.ContainsFunc(p.Service.Args, func(word source.Word) bool {
		return word.Text == "--"+name || strings.HasPrefix(word.Text, "--"+name+"=")
	})
}

var flagsUnused = Rule{
	ID: "flags-unused", Title: "Flags are kept where the service does not look", Severity: Error,
	Fix: "Move the flags to a variable that the service passes on, such as KUBELET_EXTRA_ARGS.",
	Check: func(p *Pass) {
		if p.Service.Command.File == nil || p.Service.Wrapped || !p.IsRoot && !p.Service.Whole && len(p.Service.Args) == 0 {
			return
		}
		looked := 0
		for _, v := range p.Service.Variables {
			if v.Used || v.HiddenBy != nil || !v.HoldsFlags() || !strings.Contains(strings.ToUpper(v.Name), "KUBE") || looked >= maxVariables {
				continue
			}
			looked++
			if node.SaysParked(v.Name) {
				continue
			}
			p.reportUnused(v.Span, v.Words(), fmt.Sprintf("The kubelet's command line does not name $%s", v.Name))
		}
		for _, fault := range p.faults(node.UnreadEnvFile) {
			p.reportUnused(fault.At, fault.Words, fmt.Sprintf("The service has no EnvironmentFile=%s", fault.At.File.Path))
		}
	},
}

func (p *Pass) reportUnused(at source.Span, words []source.Word, cause string) {
	lost := p.lostFlags(words)
	if len(lost) == 0 {
		return
	}
	finding := Finding{
		At: lost[0].Span, Message: fmt.Sprintf("%s, so %s never reaches the kubelet.", cause, flagList(lost)),
		Related: []Related{{p.Service.Command, "the command line"}},
	}
	extra := p.Service.Lookup("KUBELET_EXTRA_ARGS")
	switch {
	case at.File.Path == catalog.KubeadmFlagsPath || strings.Contains(at.Text(), service.KubeadmVariable):
		// Kubespray and minikube run kubeadm, and then start the kubelet in their own way.
		finding.Severity, finding.Fix = Info, "Nothing, if an installer wrote the unit. Otherwise put back kubeadm's drop-in 10-kubeadm.conf."
	case p.overridesFlag(words):
		finding.Fix = "Delete the flags if they are left over: the command line has other values for some. Otherwise move them to KUBELET_EXTRA_ARGS."
	case extra != nil && extra.Used && extra.Syntax == source.SyntaxEnvFile && strings.Trim(extra.Value.Text(), `"'`) == "":
		finding.Fix = fmt.Sprintf("Move %s into KUBELET_EXTRA_ARGS in %s.", flagList(lost), extra.Span.Name())
		var texts []string
		for _, arg := range lost {
			texts, finding.Edits = append(texts, arg.String()), append(finding.Edits, edit.RemoveFlag(arg.Words...))
		}
		if value := strings.Join(texts, " "); strings.ContainsAny(value, "\"'\\$`") || len(strings.Fields(value)) != len(texts) {
			finding.Edits = nil
		} else {
			finding.Edits = append(finding.Edits, edit.Replace(extra.Value, `"`+value+`"`))
		}
	}
	p.Report(finding)
}
