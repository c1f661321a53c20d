package harness

import (
	"regexp"
	"slices"
	"strings"
)

// A Verdict is what a real binary made of its input.
type Verdict string

// The verdicts.
const (
	Accepted Verdict = "accepted"
	// Lenient means that it went on, but ignored a key or a document.
	Lenient  Verdict = "lenient"
	Rejected Verdict = "rejected"
)

// An Outcome is a verdict with its evidence.
type Outcome struct {
	Verdict Verdict
	// Message is the reason for a refusal, or what was ignored, on one line.
	Message string
	// Log is all that the binary printed.
	Log string
}

func (o Outcome) String() string {
	if o.Message == "" {
		return string(o.Verdict)
	}
	return string(o.Verdict) + ": " + o.Message
}

var (
	usageText   = regexp.MustCompile(`(?ms)^Usage:.*?(^[EF]\d{4} |\z)`)
	stackTrace  = regexp.MustCompile(`(?ms)^goroutine \d+ .*`)
	failure     = regexp.MustCompile(`(?m)^(?:F\d{4} .*?\] |E\d{4} \S+ +\d+ (?:server|run|kubelet)\.go:\d+\] |Error: |panic: |failed to )`)
	nextEntry   = regexp.MustCompile(`\n(?:[IWEF]\d{4} |\{|Error: )`)
	decoration  = regexp.MustCompile(`(?s)^[EF]\d{4} .*?\] ("command failed" )?(err=)?|^Error: |, path: &TypeMeta.*`)
	lenientLine = regexp.MustCompile(`(?i)using lenient decoding as strict decoding failed`)
	ignoredKey  = regexp.MustCompile(`(found unknown field: [^,]+|(?:unknown|duplicate) field "[^"]*"|key "[^"]*" already set)`)
)

// captures returns the distinct matches of a pattern's first group, in order.
func captures(pattern *regexp.Regexp, text string) []string {
	var found []string
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		if !slices.Contains(found, match[1]) {
			found = append(found, match[1])
		}
	}
	return found
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(strings.NewReplacer(`\"`, `"`, `\n`, " ").Replace(text)), " ")
}

// firstEntry returns a log up to the start of its second entry.
func firstEntry(log string) string { return nextEntry.Split(log, 2)[0] }

// lastWord returns why a kubelet ended, without the log's prefix, the usage text or a stack trace.
func lastWord(log string) string {
	log = strings.TrimSpace(stackTrace.ReplaceAllString(usageText.ReplaceAllString(log, "$1"), ""))
	start := strings.LastIndexByte(log, '\n') + 1
	if matches := failure.FindAllStringIndex(log, -1); matches != nil {
		start = matches[len(matches)-1][0]
	}
	return oneLine(decoration.ReplaceAllString(firstEntry(log[start:]), ""))
}

// lenientComplaint returns what strict decoding found, or "". Before 1.23 the log quotes the whole file.
func lenientComplaint(log string) string {
	match := lenientLine.FindStringIndex(log)
	if match == nil {
		return ""
	}
	entry := oneLine(firstEntry(log[match[0]:]))
	if keys := captures(ignoredKey, entry); keys != nil {
		return strings.Join(keys, "; ")
	}
	return entry
}
