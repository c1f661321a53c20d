package main

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/kgen-project/kgen/cmd/kgen/internal/fleet"
	"github.com/kgen-project/kgen/cmd/kgen/internal/report"
	"github.com/kgen-project/kgen/core"
)

// A failure is a node that could not be read.
type failure struct {
	Node  string `json:"node"`
	Error string `json:"error"`
}

// askEach collects the answers about a fleet, in order. A node that cannot be read
// does not stop the rest; choices that cannot be read are the same fault for all.
func (c *console) askEach(nodes []node, choices *selection, ask func(node) outcome, collect func(node, outcome)) ([]failure, error) {
	failures := []failure{}
	// A request without files shows whether the choices alone are at fault.
	if _, err := check(core.Request{Choices: choices.Stated(choices.picked)}); isAboutChoices(err) {
		return nil, err
	}
	// A node leaves little behind, so by default the collector would run after every few of them.
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	step, strays := progress(len(nodes)), []string{}
	fleet.Each(nodes, workersFor(nodes), ask, func(n node, answer outcome) {
		if step(); answer.isInNoPool {
			strays = append(strays, n.nodeName())
		}
		if answer.err != nil {
			failures = append(failures, failure{n.name(), answer.err.Error()})
		} else {
			collect(n, answer)
		}
	})
	if len(strays) > 0 {
		c.say("In no pool, so only the choices at the top of the file count: %s.", report.SomeOf(strays))
	}
	c.sayFailures(failures)
	return failures, nil
}

// sayFailures gives each cause once, with the nodes that it stopped.
func (c *console) sayFailures(failures []failure) {
	var causes []string
	byCause := map[string][]failure{}
	for _, failed := range failures {
		cause := strings.TrimPrefix(failed.Error, failed.Node+": ")
		if byCause[cause] = append(byCause[cause], failed); len(byCause[cause]) == 1 {
			causes = append(causes, cause)
		}
	}
	for _, cause := range causes {
		var names []string
		for _, failed := range byCause[cause] {
			names = append(names, failed.Node)
		}
		if len(names) == 1 {
			c.say("kgen: %s", byCause[cause][0].Error)
		} else {
			c.say("kgen: %s: %s", strings.Join(names, ", "), cause)
		}
	}
}

// fleetOf returns the nodes that the command line names and the selection stands for, and whether to report on them as a fleet.
func (c *console) fleetOf(named []node, choices *selection) (nodes []node, isFleet bool, err error) {
	nodes = withFleets(named)
	isFleet = len(nodes) > 1 || isLive(nodes) // A cluster of any size is one, so that its output keeps one shape.
	all := len(nodes)
	if nodes, err = choices.among(nodes); err == nil && len(nodes) < all {
		c.say("Left out %s that --pool or --node does not pick.", report.Count(all-len(nodes), "node"))
	}
	return nodes, isFleet, err
}

// progress returns a function to call after each of total nodes. It shows a counter, on a terminal only.
func progress(total int) (step func()) {
	if !isTerminal(os.Stderr) {
		return func() {}
	}
	done := 0
	return func() {
		switch done++; {
		case done == total:
			clearProgress()
		case done%(total/100+1) == 0:
			fmt.Fprintf(os.Stderr, "\r%d of %d nodes", done, total)
		}
	}
}

func clearProgress() { fmt.Fprintf(os.Stderr, "\r%40s\r", "") }

func unreadableNote(failures []failure) string {
	if len(failures) == 0 {
		return ""
	}
	return " " + report.Count(len(failures), "more node") + " could not be read."
}

// fleetVerdict puts a node that could not be read before any finding.
func fleetVerdict(failures []failure, tally report.Tally, strict bool) error {
	if len(failures) > 0 {
		return exitStatus(exitUnusable)
	}
	return verdict(tally, strict)
}
