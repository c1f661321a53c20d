package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/cmd/kgen/internal/fleet"
	"github.com/kgen-project/kgen/cmd/kgen/internal/report"
	"github.com/kgen-project/kgen/core"
)

var (
	settingDrifted = core.Rule{
		ID: "drift", Title: "A node's effective setting is not as the choices want it", Severity: core.Error,
		Why: "kgen diff compares the value that the kubelet or the runtime ends up with, wherever it is set.",
		Fix: "Run kgen apply on the node, or change the file of choices.",
	}
	nodeInNoPool = core.Rule{
		ID: "node-in-no-pool", Title: "No pool of the file has a node", Severity: core.Error,
		Why: "kgen diff does not know which choices to compare the node with.",
		Fix: "Add the node's name, or a pattern that matches it, to a pool's nodes.",
	}
	nodeMissing = core.Rule{
		ID: "node-missing", Title: "A node that the file names was not among those compared", Severity: core.Error,
		Why: "It may have left the cluster, or its files were not collected.",
		Fix: "Give its files too, or take it out of the file.",
	}
)

// A driftReport is what diff finds in a fleet.
type driftReport struct {
	// Effects has each different one once.
	Effects []core.Effect `json:"effects"`
	// Nodes are those that differ, and Compared counts all that were read.
	Nodes    []fleet.DriftedNode `json:"nodes"`
	Compared int                 `json:"compared"`
	NoPool   []string            `json:"noPool"`
	Missing  []core.Member       `json:"missing"`
	// NotCompared counts, for each choice, the nodes whose files show nothing of it.
	NotCompared map[string]int `json:"notCompared"`
	Unreadable  []failure      `json:"unreadable"`
}

// findDrift compares effective settings. Only a whole fleet can lack a node.
func (d *diffCommand) findDrift(nodes []node, cluster *selection, isWhole bool) (err error) {
	all := driftReport{Effects: []core.Effect{}, Nodes: []fleet.DriftedNode{}, NoPool: []string{}, Missing: []core.Member{}, NotCompared: map[string]int{}}
	present := map[core.Member]bool{}
	nodes = slices.DeleteFunc(nodes, func(n node) bool {
		member, err := cluster.memberOf(n)
		if present[member] = true; err == nil && cluster.hasPools && member.Pool == "" {
			all.NoPool = append(all.NoPool, cmp.Or(n.nodeName(), n.name()))
			return true
		}
		return false
	})
	for _, member := range cluster.Members() {
		if isWhole && member.Node != "" && !present[member] && cluster.nodeName == "" && cmp.Or(cluster.picked.Pool, member.Pool) == member.Pool {
			all.Missing = append(all.Missing, member)
		}
	}
	unread := unreadList{takesAll: true}
	all.Unreadable, err = d.askEach(nodes, cluster, func(n node) outcome { return d.askDrift(n, cluster) }, func(n node, answer outcome) {
		unread.add(answer)
		member, _ := cluster.memberOf(n) // askDrift has found it.
		all.add(n, member, answer)
	})
	if err != nil {
		return err
	}
	d.sayWhatWasNotRead(unread)
	if err := d.printDrift(all); err != nil {
		return err
	}
	return fleetVerdict(all.Unreadable, report.Tally{Errors: len(all.Nodes) + len(all.NoPool) + len(all.Missing)}, false)
}

func (d *diffCommand) askDrift(n node, cluster *selection) outcome {
	member, err := cluster.memberOf(n)
	if err != nil {
		return outcome{err: err}
	}
	return question(func(request core.Request) (*core.Result, error) { return cluster.Drift(member, request, d.ignore...) }).ask(n, nil)
}

func (all *driftReport) add(n node, member core.Member, answer outcome) {
	all.Compared++
	for _, name := range answer.NotCompared {
		all.NotCompared[name]++
	}
	if len(answer.Drift) == 0 {
		return
	}
	drifted := fleet.DriftedNode{Node: cmp.Or(n.nodeName(), n.name()), Pool: member.Pool, Effects: answer.Drift}
	for i, drift := range drifted.Effects {
		// A copy of the line, or every node's files would stay in memory.
		drifted.Effects[i].File, drifted.Effects[i].Source = answer.locate(drift.File), strings.Clone(drift.Source)
	}
	all.Nodes = append(all.Nodes, drifted)
}

func (d *diffCommand) printDrift(all driftReport) (err error) {
	groups := fleet.GroupDrift(all.Nodes)
	switch d.format.name {
	case formatJSON:
		all.Effects = append(all.Effects, fleet.Effects(groups)...)
		return d.json(all)
	case formatText:
		d.results.Drift(groups)
		d.results.Membership(all.NoPool, all.Missing)
	default:
		err = d.printForCI(d.format, all.findings(), all.Unreadable)
	}
	if len(all.NotCompared) > 0 {
		d.say("Not compared, since what was read does not show them: %s.", report.Shares(all.NotCompared, all.Compared))
	}
	d.say("Compared %s: %s.%s", report.Count(all.Compared, "node"), report.Differing(len(all.Nodes)), unreadableNote(all.Unreadable))
	return err
}

// findings returns the report as CI systems take it: one finding for each place.
func (all driftReport) findings() (findings []core.Finding) {
	add := func(rule core.Rule, at core.Location, message string, related ...core.Related) {
		findings = append(findings, core.Finding{Rule: rule.ID, Severity: rule.Severity, Location: at, Message: message, Fix: rule.Fix, Related: related})
	}
	for _, n := range all.Nodes {
		for _, drift := range n.Effects {
			add(settingDrifted, cmp.Or(drift.Location, drift.WantedAt), n.Node+": "+report.DriftSentence(drift.Effect)+".",
				core.Related{Location: drift.WantedAt, Message: "the choice " + drift.Cause})
		}
	}
	for _, name := range all.NoPool {
		add(nodeInNoPool, core.Location{}, "No pool has the node "+name+".")
	}
	for _, member := range all.Missing {
		add(nodeMissing, core.Location{File: member.File, Line: member.Line}, "The node "+member.Node+" is missing.")
	}
	return findings
}
