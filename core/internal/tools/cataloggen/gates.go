package main

import (
	"cmp"
	"fmt"
	"maps"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

var (
	listedGate   = regexp.MustCompile(`(\w+)=true\|false \((?:(\w+) - )?default=(\w+)\)`)
	gateMetric   = regexp.MustCompile(`(?m)^kubernetes_feature_enabled\{name="(\w+)",stage="(\w*)"\} (\d)`)
	unknownGate  = regexp.MustCompile(`unrecognized feature gate: (\w+)`)
	lockedGate   = regexp.MustCompile(`cannot set feature gate (\w+) to \w+, feature is locked to (\w+)`)
	retiringGate = regexp.MustCompile(`Setting (GA|deprecated) feature gate (\w+)=`)
	neededGates  = regexp.MustCompile(`(\w+) is enabled, but depends on features that are disabled: \[([\w ]+)\]`)
)

type gateSet map[string]*catalog.Gate

func (set gateSet) rows() rows {
	found := rows{}
	for name, gate := range set {
		state := "off"
		if gate.Default {
			state = "on"
		}
		if gate.Locked {
			state += ",locked"
		}
		found.set(name, string(gate.Stage), state, strings.Join(slices.Compact(slices.Sorted(slices.Values(gate.Needs))), ","))
	}
	return found
}

func stageOf(word string) catalog.Stage {
	return cmp.Or(catalog.Stage(strings.ToLower(word)), catalog.GA)
}

func listedGates(help string) gateSet {
	set := gateSet{}
	for _, match := range listedGate.FindAllStringSubmatch(help, -1) {
		// A second mention is the default under a later --min-compatibility-version.
		if set[match[1]] == nil {
			set[match[1]] = &catalog.Gate{Stage: stageOf(match[2]), Default: match[3] == "true"}
		}
	}
	return set
}

// gates lists those in the help, which leaves out the GA and deprecated ones. Newer kubelets show those in
// their metrics. For older ones, every name that another release knows is tried.
func (p *probe) gates(known table) (rows, error) {
	help, err := p.output("kubelet", "--help")
	if err != nil {
		return nil, err
	}
	started, err := p.serve()
	if err != nil {
		return nil, err
	}
	set := listedGates(help)
	names, err := p.unlisted("kubelet", known.names(), set.rows())
	if err != nil {
		return nil, err
	}
	hidden := gateSet{}
	for _, name := range names {
		// Nothing shows the default of a gate that is hidden but not locked. curated/gates.tsv has the exceptions.
		hidden[name] = &catalog.Gate{Default: true}
	}
	for _, match := range gateMetric.FindAllStringSubmatch(started.Metrics, -1) {
		if set[match[1]] == nil {
			hidden[match[1]] = &catalog.Gate{Stage: stageOf(match[2]), Default: match[3] == "1"}
		}
	}
	maps.Copy(set, hidden)
	for _, value := range []bool{true, false} {
		if err := p.setAll(set, value); err != nil {
			return nil, err
		}
	}
	if err := p.findNeeds(set); err != nil {
		return nil, err
	}
	return set.rows(), nil
}

// try returns what the kubelet says to a value for each gate that is not locked against it.
func (p *probe) try(set gateSet, value func(index int) bool) (string, error) {
	var settings []string
	for i, name := range slices.Sorted(maps.Keys(set)) {
		if gate := set[name]; name != "AllAlpha" && name != "AllBeta" && (!gate.Locked || gate.Default == value(i)) {
			settings = append(settings, name+"="+strconv.FormatBool(value(i)))
		}
	}
	result, err := harness.Kubelet{
		Release: p.release, ValidateOnly: true, Args: []string{"--feature-gates=" + strings.Join(settings, ",")},
	}.Run(p.ctx)
	if err != nil {
		return "", err
	}
	return result.Log, nil
}

// setAll gives every gate one value, again and again, until the kubelet has named all that are unknown or locked.
func (p *probe) setAll(set gateSet, value bool) error {
	for {
		log, err := p.try(set, func(int) bool { return value })
		if err != nil {
			return err
		}
		for _, match := range retiringGate.FindAllStringSubmatch(log, -1) {
			set[match[2]].Stage = stageOf(match[1])
		}
		unknown, locked := unknownGate.FindAllStringSubmatch(log, -1), lockedGate.FindAllStringSubmatch(log, -1)
		for _, match := range unknown {
			delete(set, match[1])
		}
		for _, match := range locked {
			set[match[1]].Locked, set[match[1]].Default = true, match[2] == "true"
		}
		if unknown == nil && locked == nil {
			return nil
		}
	}
}

// findNeeds turns gates on by each bit of their number, and by its inverse. For any two gates, some run then has
// the first on and the second off. Gates that are locked on are never missing, so they are not found.
func (p *probe) findNeeds(set gateSet) error {
	if !p.release.ChecksGateNeeds() {
		return nil
	}
	for run := range 2 * bits.Len(uint(len(set))) {
		log, err := p.try(set, func(index int) bool { return index>>(run/2)&1 == run%2 })
		if err != nil {
			return err
		}
		for _, match := range neededGates.FindAllStringSubmatch(log, -1) {
			set[match[1]].Needs = append(set[match[1]].Needs, strings.Fields(match[2])...)
		}
	}
	return nil
}

// kubeadmGates lists those in the help of init, and tries the names that other releases know.
func (p *probe) kubeadmGates(known table) (rows, error) {
	help, err := p.output("kubeadm", "init", "--help")
	if err != nil {
		return nil, err
	}
	found := listedGates(help).rows()
	names, err := p.unlisted("kubeadm", known.names(), found)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		result, err := harness.Kubeadm{Release: p.release, Config: fmt.Sprintf(
			"apiVersion: %s\nkind: ClusterConfiguration\nfeatureGates: {%s: true}\n", p.release.KubeadmAPI().APIVersion(), name,
		), DockerDriver: "systemd"}.Run(p.ctx)
		if err != nil {
			return nil, err
		}
		if result.Verdict == harness.Accepted {
			found.set(name, string(catalog.Deprecated), known.nearest(p.release, name).column(name, 1))
		} else if !strings.Contains(result.Message, "not a valid feature name") {
			return nil, fmt.Errorf("trying %s: %v", name, result.Outcome)
		}
	}
	return found, nil
}
