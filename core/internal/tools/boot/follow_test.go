//go:build boot

package boot

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/quote"
	"github.com/kgen-project/kgen/core/internal/tools/steps"
)

// The parts of a generated guide.
const (
	newNode      = "Set up the node"
	preparation  = "Prepare"
	existingNode = "Apply the settings"
)

// part returns the steps of these parts of the guide.
func (n *node) part(b bundle, titles ...string) (list []steps.Step) {
	n.t.Helper()
	for _, title := range titles {
		part := slices.DeleteFunc(slices.Clone(b.steps), func(s steps.Step) bool { return s.Part != title || s.Title == "" })
		if len(part) == 0 {
			n.t.Fatalf("the guide has no steps in a part %q", title)
		}
		list = append(list, part...)
	}
	return list
}

// introduction returns what a part has before its steps.
func (n *node) introduction(b bundle, title string) steps.Step {
	n.t.Helper()
	i := slices.IndexFunc(b.steps, func(s steps.Step) bool { return s.Part == title })
	if i < 0 {
		n.t.Fatalf("the guide has no part %q", title)
	}
	return b.steps[i]
}

func (n *node) find(list []steps.Step, title string) int {
	n.t.Helper()
	i := slices.IndexFunc(list, func(s steps.Step) bool { return s.Title == title })
	if i < 0 {
		n.t.Fatalf("the guide has no step %q", title)
	}
	return i
}

// script returns a block as the reader's shell gets it: in the bundle's folder, with the variables
// that the guide asks for. The guest is the administrator's machine too, where a step asks for one.
func (n *node) script(b bundle, step steps.Step, block string) string {
	script := "cd " + b.dir + "\n"
	for _, name := range slices.Sorted(maps.Keys(n.variables)) {
		script += name + "=" + quote.Shell(n.variables[name]) + "\n"
	}
	if strings.Contains(step.Prose, "the cluster's admin") {
		script += "export KUBECONFIG=" + adminConfig + "\n"
	}
	if n.init == "openrc" {
		return "exec busybox sh -ec " + quote.Shell(script+block)
	}
	return script + block
}

func (n *node) runBlocks(b bundle, step steps.Step, blocks []string) {
	n.t.Helper()
	for _, block := range blocks {
		switch {
		case strings.TrimSpace(block) == "reboot":
			n.reboot(block)
		case step.Title == "Look for settings of your own":
			n.lookAhead(b, n.script(b, step, block))
		default:
			n.runOrStop(b, n.script(b, step, block))
		}
		if strings.HasPrefix(block, "kubectl drain ") {
			n.expectSchedulable(false, "after the drain")
		}
	}
}

// follow runs each step's commands, and waits for its tests to pass. Each part must leave the Node schedulable.
// The guide must stop at these files and flags, and nowhere else.
func (n *node) follow(b bundle, list []steps.Step, stops ...string) {
	n.t.Helper()
	n.stops = nil
	for i, step := range list {
		n.note("### %s", step.Title)
		if minor, upgrades := strings.CutPrefix(step.Title, "Upgrade to "); upgrades {
			release, err := catalog.ParseRelease(minor)
			must(n.t, err)
			n.upgradeCluster(release) // The guide asks for this in words.
			step = n.withSharedCommands(b, step)
		}
		if file := asksForEditor.FindStringSubmatch(step.Prose); file != nil {
			n.fillInJoin(file[1])
		}
		n.runBlocks(b, step, step.Do)
		if strings.Contains(step.Title+step.Prose, "network add-on") && step.Part == newNode {
			n.run("sh -e /tools/offline/network-add-on")
		}
		for _, block := range step.Verify {
			n.await(n.script(b, step, block))
		}
		if i == len(list)-1 || list[i+1].Part != step.Part {
			n.expectSchedulable(true, "at the end of "+step.Part)
		}
	}
	if !slices.Equal(n.stops, stops) {
		n.t.Errorf("the guide stopped at %q, want %q", n.stops, stops)
	}
}

var asksForEditor = regexp.MustCompile("open `(\\S+)` in an editor")

// fillInJoin puts the cluster's values in place of the examples in kubeadm's file.
func (n *node) fillInJoin(path string) {
	n.t.Helper()
	text := n.run("cat " + path)
	for name, key := range map[string]string{"API_SERVER": "apiServerEndpoint: ", "TOKEN": "token: ", "CA_HASH": `caCertHashes:\s+- `} {
		text = regexp.MustCompile("("+key+`)\S+`).ReplaceAllString(text, "${1}"+n.variables[name])
	}
	n.write(path, text+"\n")
}

var pointsToPart = regexp.MustCompile("Set `MINOR=([0-9.]+)`, and follow \\*\\*(.+?)\\*\\*")

// withSharedCommands returns an upgrade with the commands of the part that it points to, if it does.
func (n *node) withSharedCommands(b bundle, step steps.Step) steps.Step {
	n.t.Helper()
	pointer := pointsToPart.FindStringSubmatch(step.Prose)
	if pointer == nil {
		return step
	}
	n.variables["MINOR"] = pointer[1]
	shared := n.introduction(b, pointer[2])
	own := len(step.Do)
	if strings.Contains(step.Prose, "Just before you restart the kubelet") {
		own--
	}
	restart := slices.IndexFunc(shared.Do, func(block string) bool { return strings.Contains(block, "restart") })
	step.Do = slices.Concat(step.Do[:own], shared.Do[:restart], step.Do[own:], shared.Do[restart:])
	step.Prose, step.Verify = step.Prose+shared.Prose, shared.Verify
	return step
}

// rollBack runs each step's rollback, last first.
func (n *node) rollBack(b bundle, list []steps.Step) {
	n.t.Helper()
	for _, step := range slices.Backward(list) {
		n.note("### Rollback: %s", step.Title)
		n.runBlocks(b, step, step.Back)
	}
	n.expectSchedulable(true, "after the rollback")
}
