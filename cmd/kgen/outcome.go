package main

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/cmd/kgen/internal/host"
	"github.com/kgen-project/kgen/cmd/kgen/internal/report"
	"github.com/kgen-project/kgen/core"
)

// An outcome is the core's answer about one node.
type outcome struct {
	*core.Result
	// folder is what the result's file names are under; empty for loose files.
	folder string
	// elsewhere are the names that are not under the folder: those of logs.
	elsewhere []string
	err       error
	// portrait is set for explain --format choices.
	portrait *core.Portrait
	// isInNoPool is true if the choices have pools, and none has this node.
	isInNoPool bool
}

// A question is what a command asks the core about a node, such as check or explain.
type question func(core.Request) (*core.Result, error)

var check, explain question = core.Check, core.Explain

func (q question) ask(n node, choices core.Choices) outcome {
	n = n.settled()
	request, err := n.request(choices)
	if err != nil {
		return outcome{err: err}
	}
	result, err := q(request)
	if err != nil && n.folder != "" && !isAboutChoices(err) {
		err = fmt.Errorf("%s: %w", n.folder, err)
	}
	if err == nil {
		result.Findings = n.withInterruptedWrite(result.Findings)
	}
	answer := outcome{Result: result, folder: n.folder, elsewhere: []string{host.JournalName}, err: err}
	for _, log := range request.Logs {
		answer.elsewhere = append(answer.elsewhere, log.Name())
	}
	return answer
}

func isAboutChoices(err error) bool {
	_, is := errors.AsType[*core.ChoiceError](err)
	return is
}

// locate turns a name in the result into a path from the current folder.
func (o outcome) locate(name string) string {
	if o.folder == "" || name == "" || slices.Contains(o.elsewhere, name) {
		return name
	}
	return filepath.Join(o.folder, name)
}

// locatedFindings returns findings whose files an editor or a CI system can open.
// Their lines are copied, or a fleet's findings would keep every file in memory.
func (o outcome) locatedFindings() []core.Finding {
	located := func(at core.Location) core.Location {
		at.File, at.Source = o.locate(at.File), strings.Clone(at.Source)
		return at
	}
	findings := slices.Clone(o.Findings)
	for i, finding := range findings {
		findings[i].Location = located(finding.Location)
		findings[i].Related = make([]core.Related, len(finding.Related))
		for j, related := range finding.Related {
			findings[i].Related[j] = core.Related{Location: located(related.Location), Message: related.Message}
		}
	}
	return findings
}

// sayWhatWasRead tells what an answer rests on.
func (c *console) sayWhatWasRead(o outcome) {
	if o.Host != (core.Host{}) {
		c.say("Learned from %s: %s.", map[bool]string{true: "the archive", false: "this machine"}[o.folder == ""], host.Describe(o.Host))
	}
	if o.isInNoPool {
		c.say("No pool has this node, so only the choices at the top of the file count.")
	}
	c.say("Read for Kubernetes %s:", chosen(o.Choices, "kubernetes"))
	for rest := o.Read; len(rest) > 0; {
		const many = 3
		same := 1
		for same < len(rest) && path.Ext(path.Dir(rest[0])) == ".d" && path.Dir(rest[same]) == path.Dir(rest[0]) {
			same++
		}
		if same < many {
			same = 1
			c.say("  %s", o.locate(rest[0]))
		} else {
			c.say("  %d files in %s", same, o.locate(path.Dir(rest[0])))
		}
		rest = rest[same:]
	}
	c.say("")
}

// An unreadList holds the findings that a command which prints no others must still show: each once, however many nodes have it.
type unreadList struct {
	// takesAll is for results that have only such findings.
	takesAll bool
	findings []core.Finding
	repeats  map[[2]string]int
}

func (l *unreadList) add(o outcome) {
	for _, finding := range o.locatedFindings() {
		isUnread := slices.Contains([]string{"input-skipped", "config-file-unread", "config-file-missing", interruptedWrite.ID}, finding.Rule)
		if !isUnread && !l.takesAll || finding.Severity == core.Info {
			continue
		}
		if l.repeats == nil {
			l.repeats = map[[2]string]int{}
		}
		if l.repeats[sameUnread(finding)]++; l.repeats[sameUnread(finding)] == 1 {
			l.findings = append(l.findings, finding)
		}
	}
}

func sameUnread(finding core.Finding) [2]string {
	return [2]string{filepath.Base(finding.File), finding.Message}
}

func (c *console) sayWhatWasNotRead(l unreadList) {
	for _, finding := range l.findings {
		message := finding.Message
		if finding.Rule == interruptedWrite.ID {
			message += " " + finding.Fix + " [" + finding.Rule + "]"
		}
		if more := l.repeats[sameUnread(finding)] - 1; more > 0 {
			message += " The same goes for " + report.Count(more, "more file") + " of that name."
		}
		c.say("%s: %s: %s", finding.File, finding.Severity, message)
	}
}
