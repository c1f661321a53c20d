//go:build boot

package boot

import (
	"regexp"
	"slices"
	"strings"
)

var (
	stoppedAtFile  = regexp.MustCompile(`(?m)^stopped: (\S+) has settings of its own`)
	stoppedAtFlags = regexp.MustCompile(`(?m)^stopped: take the flags (\S+) out`)
	editedFile     = regexp.MustCompile(`(?m)^edited: (\S+)`)
	namesApply     = regexp.MustCompile("If it stops at a file.*?`(kgen apply [^`]+)`")
)

// runOrStop runs a block of a guide's. If it stops at a file or a flag, it does what the guide says to do then.
func (n *node) runOrStop(b bundle, script string) {
	n.t.Helper()
	output, err := n.try(script)
	file, flags := stoppedAtFile.FindStringSubmatch(output), stoppedAtFlags.FindStringSubmatch(output)
	switch {
	case err == nil && strings.Contains("\n"+output, "\nstopped: "):
		n.t.Fatalf("the block went on after it stopped:\n%s\nwhich printed:\n%s", script, output)
	case file != nil:
		n.stops = append(n.stops, file[1])
		n.run(n.applyCommand(b))
	case flags != nil:
		n.takeFlagsOut(strings.Split(flags[1], "|"))
		n.run(script)
	default:
		must(n.t, err)
	}
}

// lookAhead runs the block that names the stops to come, and deals with them while the node still has its pods.
func (n *node) lookAhead(b bundle, script string) {
	n.t.Helper()
	output := n.run(script)
	for _, file := range editedFile.FindAllStringSubmatch(output, -1) {
		n.stops = append(n.stops, file[1])
		n.run(n.applyCommand(b))
	}
	if flags := stoppedAtFlags.FindStringSubmatch(output); flags != nil {
		n.takeFlagsOut(strings.Split(flags[1], "|"))
	}
}

func (n *node) applyCommand(b bundle) string {
	n.t.Helper()
	for _, step := range b.steps {
		if command := namesApply.FindStringSubmatch(step.Prose); command != nil {
			return command[1]
		}
	}
	n.t.Fatal("the guide stops at a file, and names no kgen apply command")
	return ""
}

// takeFlagsOut edits the flags that a person gave the kubelet.
func (n *node) takeFlagsOut(names []string) {
	n.t.Helper()
	const path = "/etc/default/kubelet"
	var kept []string
	for flag := range strings.FieldsSeq(n.run(". " + path + `; echo "$KUBELET_EXTRA_ARGS"`)) {
		if name, _, _ := strings.Cut(flag, "="); slices.Contains(names, strings.TrimPrefix(name, "--")) {
			n.stops = append(n.stops, name)
		} else {
			kept = append(kept, flag)
		}
	}
	n.write(path, `KUBELET_EXTRA_ARGS="`+strings.Join(kept, " ")+`"`+"\n")
}
