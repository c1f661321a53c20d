package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/journal"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/stable"
)

// evidence is how well a finding explains why a node fails. Stronger is greater.
type evidence int

const (
	onlySymptom evidence = iota - 1
	inFiles
	stopsKubelet
	explainsSymptom
	inLog
	inLogAndFiles
)

// A clue is a line of a log, with the messages that it may be.
type clue struct {
	*journal.Sighting
	readings []reading
	// subject is the field, flag or gate that the line names.
	subject subject
}

// A reading takes a line for one rule's message.
type reading struct {
	message
	name, meaning string
}

// Diagnose is [Run] with what the node's logs show. A line and the setting behind it are one finding, and the likely cause comes first.
func Diagnose(n *node.Node) []Finding {
	var current, past []clue
	for _, log := range n.Logs {
		for _, sighting := range log.Sightings {
			switch c := newClue(n, log, sighting); {
			case len(c.readings) == 0:
			case c.State != journal.Current || c.hasEnded(log):
				past = append(past, c)
			default:
				current = append(current, c)
				if implies := c.readings[0].rule.Messages.Implies; implies != nil {
					implies(&n.Facts)
				}
			}
		}
	}
	d := diagnosis{Node: n, findings: Run(n)}
	d.fromFiles = len(d.findings)
	// The last line of a log is the nearest to the present.
	for _, c := range slices.Backward(current) {
		switch isNoise := c.readings[0].rule == &logNoise; {
		case isNoise && n.IsRoot:
		case isNoise || !d.join(c):
			d.add(c)
		}
	}
	d.addHistory(past)
	d.sayIfQuiet()
	d.rank()
	return d.findings
}

func newClue(n *node.Node, log *journal.Log, sighting *journal.Sighting) clue {
	c := clue{Sighting: sighting, subject: subjectOf(n.Release, sighting.At.Text())}
	var release catalog.Release
	if n.Given.Kubernetes != 0 || n.ReleaseShown.File != nil {
		release = n.Release
	}
	for _, match := range sighting.Matches {
		r, fits := reading{message: allMessages()[match.Pattern], name: match.Name}, true
		if means := r.rule.Messages.Means; means != nil {
			r.meaning, fits = means(release, r.name)
		}
		if m := &r.rule.Messages; m.Holds != nil && r.Role == journal.Remark {
			fits = m.Holds(r.name, lastSeen(log, r.rule, m.Signs))
		}
		// A program does not exit on noise.
		if fits && (r.rule != &logNoise || !c.IsFatal) {
			c.readings = append(c.readings, r)
		}
	}
	if len(c.readings) == 0 && c.IsFatal {
		c.readings = []reading{{message: message{rule: &fatalLine}}}
	}
	return c
}

// hasEnded reports whether a later line shows that the clue's fault is over.
func (c clue) hasEnded(log *journal.Log) bool {
	rule := c.readings[0].rule
	return slices.ContainsFunc(lastSeen(log, rule, rule.Messages.EndedBy), func(line int) bool { return line > c.At.Line() })
}

// lastSeen returns the last line of a log that has each of some patterns of a rule.
func lastSeen(log *journal.Log, rule *Rule, texts []string) []int {
	lines := make([]int, len(texts))
	for pattern, message := range allMessages() {
		if at := slices.Index(texts, message.Text); at >= 0 && message.rule == rule {
			lines[at] = log.LastSeen(pattern)
		}
	}
	return lines
}

// seen says who printed the line, and how often.
func (c clue) seen() string {
	program := cmp.Or(c.Program, "the program")
	switch {
	case c.IsFatal && c.Count > 1:
		return fmt.Sprintf("%s failed with this %d times, last here", program, c.Count)
	case c.IsFatal:
		return program + " failed with this"
	case c.Count > 1:
		return fmt.Sprintf("logged %d times, last here", c.Count)
	}
	return "logged here"
}

// A diagnosis has the findings of the files, and after them those of the logs alone.
type diagnosis struct {
	*node.Node
	findings  []Finding
	fromFiles int
}

// join adds a clue to the finding in the files that explains it, and reports whether there is one.
func (d *diagnosis) join(c clue) bool {
	for _, r := range c.readings {
		for _, rule := range append([]*Rule{r.rule}, r.rule.Messages.CausedBy...) {
			if at := d.find(c, r.name, func(f Finding) bool {
				return f.Rule == rule && (f.Severity == Error || rule == r.rule || rule.Severity < Error)
			}); at >= 0 {
				confirm(&d.findings[at], c, r)
				return true
			}
		}
	}
	// The kubelet's words may fit several rules, or none.
	if first := c.readings[0]; c.IsFatal && first.Role == journal.Refusal && c.subject.name != "" {
		if at := d.find(c, "", func(f Finding) bool { return f.Fatal && mentions(f, c.subject.name) }); at >= 0 {
			confirm(&d.findings[at], c, first)
			return true
		}
	}
	return false
}

// find returns the index of the finding in the files that is about what a clue names, or -1.
func (d *diagnosis) find(c clue, name string, isCandidate func(Finding) bool) int {
	best, bestScore := -1, 0
	for i, f := range d.findings[:d.fromFiles] {
		if f.Severity == Info || !isCandidate(f) || name != "" && !mentions(f, name) {
			continue
		}
		score := 1
		if c.subject.name != "" && mentions(f, c.subject.name) {
			score++
		}
		if score > bestScore {
			best, bestScore = i, score
		}
	}
	return best
}

func mentions(f Finding, name string) bool {
	// Of a path or a dotted key, a finding may have only the end.
	name = strings.ToLower(name[strings.LastIndexAny(strings.TrimRight(name, "./"), "./")+1:])
	return strings.Contains(strings.ToLower(f.Message+" "+f.At.Name()+" "+f.At.Text()[:min(len(f.At.Text()), 200)]), name)
}

func confirm(f *Finding, c clue, r reading) {
	strength := inLogAndFiles
	if r.Role == journal.Symptom {
		strength = explainsSymptom
	}
	if c.IsFatal {
		f.Severity = Error
	}
	// One line is enough, and a cause is the better one to show.
	if line := (Related{c.At, c.seen()}); f.Count == 0 {
		f.Related = append([]Related{line}, f.Related...)
	} else if strength > f.evidence {
		f.Related[0] = line
	} else {
		return
	}
	f.Count, f.evidence = c.Count, strength
}

// add reports a clue that the files do not explain.
func (d *diagnosis) add(c clue) {
	r := c.readings[0]
	f := Finding{Rule: r.rule, Severity: r.rule.Severity, At: c.At, Count: c.Count, evidence: inLog, Fix: d.fixFor(c, r)}
	switch {
	case r.Role == journal.Symptom:
		f.Severity, f.evidence = min(f.Severity, Warning), onlySymptom
	case d.Facts.Live && r.rule.Check != nil:
		f.Severity = min(f.Severity, Warning) // It may have been mended since.
	}
	if c.IsFatal {
		f.Severity = Error
	}
	text := messageFor(c, r)
	f.Message = text
	if c.Count > 1 && r.rule != &logNoise && r.Role != journal.Remark {
		f.Message += fmt.Sprintf(" It was logged %d times.", c.Count)
	}
	same := slices.IndexFunc(d.findings[d.fromFiles:], func(other Finding) bool {
		return other.Rule == f.Rule && (strings.HasPrefix(other.Message, text) || f.evidence == onlySymptom || f.Severity == Info)
	})
	if same < 0 {
		d.findings = append(d.findings, f)
	} else if other := &d.findings[d.fromFiles+same]; f.Severity > other.Severity {
		*other = f
	} else if f.Severity == Info {
		other.Count += f.Count
	}
}

func messageFor(c clue, r reading) string {
	text := sentence(r.rule.Title) + "."
	switch {
	case r.rule == &fatalLine:
		text = fmt.Sprintf("%s failed on a line that kgen has no rule for: %s", cmp.Or(c.Program, "A program"), gist(c.At))
	case r.Role == journal.Symptom && r.rule.Check != nil:
		text = "This line is a symptom. Its usual cause: " + strings.ToLower(text[:1]) + text[1:]
	case r.meaning != "":
		return r.meaning
	case r.name != "":
		text = sentence(r.rule.Title) + ": " + brief(r.name) + "."
	}
	if c.subject.name != "" && r.Role <= journal.Remark && r.rule.Messages.Files == "" {
		text += " " + c.subject.meaning
	}
	return text
}

// fixFor says what to do, and which files would settle it.
func (d *diagnosis) fixFor(c clue, r reading) string {
	fix := r.rule.Fix
	switch files := cmp.Or(r.rule.Messages.Files, kubeletFiles); {
	case r.rule.Check == nil && r.rule.Messages.Files == "":
	case !d.IsRoot:
		fix += " To find the line, check this log with " + files + ", or run kgen check --root / on the node."
	case r.rule.Check != nil:
		fix += " The files that were read do not show it: if you have mended it, restart the service."
	}
	if c.IsCut {
		fix += " The line was cut short: print it again with --no-pager --full."
	}
	return fix
}

// addHistory notes the faults that are over. Symptoms and remarks that are over are not worth a word.
func (d *diagnosis) addHistory(past []clue) {
	const most = 3
	history := Finding{Rule: &logHistory, Severity: Info, Fix: logHistory.Fix}
	var ids []string
	for _, c := range slices.Backward(past) {
		r := c.readings[0]
		if !c.IsFatal && r.Role != journal.Failure || r.rule.Severity < Error || slices.Contains(ids, r.rule.ID) {
			continue
		}
		if ids = append(ids, r.rule.ID); history.At.File == nil {
			history.At, history.Count = c.At, c.Count
			history.Message = [...]string{
				journal.Current: "A later line shows that this is over.", journal.StartedSince: "The program has started since.",
				journal.ExitedSince: "A later start failed on another line.", journal.Ceased: "It has not come back.",
			}[c.State]
		} else if len(history.Related) < most {
			history.Related = append(history.Related, Related{c.At, "also over: " + r.rule.ID})
		}
	}
	if ids != nil {
		history.Message = "An earlier fault, " + ids[0] + ", is history. " + history.Message
		d.findings = append(d.findings, history)
	}
}

// sayIfQuiet keeps a log that is all that was given from passing without a word.
func (d *diagnosis) sayIfQuiet() {
	if len(d.Logs) == 0 || len(d.Files) > 0 || len(d.findings) > d.fromFiles {
		return
	}
	log := d.Logs[0]
	d.findings = append(d.findings, Finding{
		Rule: &logNoise, Severity: Info, At: log.First,
		Message: fmt.Sprintf("Entries of the node's programs in this log: %d. None is fatal, or a fault that kgen knows.", log.Entries),
		Fix:     "If the node fails, check the logs of the kubelet and the runtime together with its files: kgen check --root /.",
	})
}

// rank puts the findings in order, and marks the likely cause and what matters little beside it.
func (d *diagnosis) rank() {
	hasCause, hasFault := false, false
	for i := range d.findings {
		f := &d.findings[i]
		if f.evidence == inFiles && f.Fatal {
			f.evidence = stopsKubelet
		}
		hasCause = hasCause || f.Severity == Error && f.evidence > stopsKubelet
		hasFault = hasFault || f.Severity == Error || f.Severity == Warning && f.Count > 0 && !f.Rule.IsAdvice
	}
	for i := range d.findings {
		f := &d.findings[i]
		if hasCause && f.evidence == onlySymptom {
			f.Severity = Info
		}
		f.IsMinor = hasFault && (f.Rule.IsAdvice || f.Severity == Info) && f.Severity < Error
	}
	place := func(f Finding) int {
		if f.Rule.IsAdvice {
			return int(onlySymptom) - 1
		}
		return int(f.evidence)
	}
	// Without a log, a list of errors by file and line is the easier to work through.
	stable.Sort(d.findings, func(a, b Finding) int {
		if order := cmp.Compare(b.Severity, a.Severity); order != 0 || len(d.Logs) == 0 && a.Rule.IsAdvice == b.Rule.IsAdvice {
			return order
		}
		return place(b) - place(a)
	})
	d.markLikelyCause()
}

// markLikelyCause marks the gravest finding with the best evidence. The findings are in order.
func (d *diagnosis) markLikelyCause() {
	likely := -1
	for i, f := range d.findings {
		isShown := f.Severity == Error && (d.IsRoot || len(d.Logs) > 0) || f.Severity == Warning && f.evidence > stopsKubelet && !f.Rule.IsAdvice
		if isShown && f.evidence != onlySymptom && (likely < 0 || f.Severity == d.findings[likely].Severity && f.evidence > d.findings[likely].evidence) {
			likely = i
		}
	}
	if likely >= 0 {
		d.findings[likely].IsLikelyCause = true
	}
}
