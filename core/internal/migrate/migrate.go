// Package migrate edits a node's own files: to bring them to the choices, and for a new release, one minor at a time.
//
// At each release it makes one change, reads the node again, and goes on until
// nothing is left to change. So every step sees the files as they then are, and
// each edit belongs to the first release that calls for it.
package migrate

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/proof"
	"github.com/kgen-project/kgen/core/internal/render"
	"github.com/kgen-project/kgen/core/internal/rules"
	"github.com/kgen-project/kgen/core/internal/source"
)

// A Request is a node's files, and the node as it should be afterwards.
type Request struct {
	Sources *node.Sources
	// Root is the file system behind Sources, or nil for loose files.
	Root  fs.FS
	Facts node.Facts
	// Chosen are the choices alone, without what the host has shown of itself.
	Chosen choice.Values
	// onlyChoices is true under [Apply], which changes only what the choices call for.
	onlyChoices bool
	// Fix lists the rules whose fixes are applied although they change behaviour.
	Fix []string
	// Redacted names the files whose secrets are stand-ins. An edited copy of one must never reach the node.
	Redacted []string
}

// A Migration is a request carried out.
type Migration struct {
	Request
	From, To catalog.Release
	// Hops has one for each release from From to To. The first is what can be done today.
	Hops []*Hop
	// Files are those that were read or made, in that order.
	Files []File
	// Node is the node afterwards, and Findings what is left to say about it.
	Node     *node.Node
	Findings []rules.Finding
	// Effects are the effective settings that differ afterwards.
	Effects []Effect
	// OptionalFixes names the rules whose fixes wait to be asked for.
	OptionalFixes []string
	// Created are the generated files that a blank machine is given.
	Created []render.File

	desired *desired.Node
	// isBlank is true for a machine without a kubelet configuration.
	isBlank bool
	// isPatched is true if the changes to kubeadm's file were put in a patch too.
	isPatched bool
}

// A Hop is all that is done under one release.
type Hop struct {
	Release catalog.Release
	Changes []Change

	// notes are things that a person must know or do, which no edit can do.
	notes []Change
	// arguments are the changes that the running control plane needs with the upgrade to this release.
	arguments []Change
	// keptFlags are the flags that have a field and stay flags, each with its reason. Only the last hop lists them.
	keptFlags []Change
	// files are those that the hop changes.
	files []File
	// runtimeSwitch is set if the node leaves Docker or dockershim here.
	runtimeSwitch *runtimeSwitch
	// pinnedDriver is the cgroup driver that had to be written down before kubeadm chose another.
	pinnedDriver choice.Driver
	// newDriver is true if running pods' cgroups no longer fit afterwards.
	newDriver bool
	// patch is the change to the file that kubeadm writes again at each upgrade, as a merge patch.
	patch map[string]any
	// restarts lists the services, beside the kubelet, whose files change.
	restarts []string
	// kernelCommands load the kernel parameters and modules that change.
	kernelCommands string

	before state
	// changed names the kubelet's fields whose values change.
	changed []string
}

// A Change is one edit with its reason, at its place in the files as they were given.
type Change struct {
	Rule, File      string
	Line            int
	Summary, Reason string
}

// What a change is listed under when no rule of check's asks for it.
const (
	ruleFlags      = "flags-to-file"
	ruleKubeadm    = "kubeadm-version"
	ruleContainerd = "containerd-schema"
	ruleDockershim = "leave-dockershim"
	ruleDriver     = "pin-cgroup-driver"
	ruleSwap       = "keep-pod-swap"
	ruleChoice     = "choice"
	ruleUnread     = "not-migrated"
	ruleKeep       = "keep-edits"
)

// Run migrates a node. Its error is a *choice.Error, or one from reading the node.
func Run(request Request) (*Migration, error) {
	if request.Facts.From != 0 {
		request.Facts.Kubernetes = cmp.Or(request.Facts.Kubernetes, max(request.Facts.From, catalog.NewestVerified))
	}
	target, err := node.Load(request.Sources, request.Facts)
	if err != nil {
		return nil, err
	} else if len(target.Kinds) == 0 && len(target.Faults) == 0 {
		return nil, fmt.Errorf("%w: logs and the host's files can only be checked", node.ErrNothingFound)
	}
	from := cmp.Or(request.Facts.From, target.Release)
	if request.Facts.Kubernetes == 0 && target.Release < catalog.OldestTarget {
		target.Release = catalog.NewestVerified
	}
	request.Facts.Kubernetes = target.Release
	if err := cmp.Or(refuse(request, from), refuseOtherFiles(target, request.Facts.Installer)); err != nil {
		return nil, err
	}
	m := start(request, from)
	if len(m.alreadyUpgraded) > 0 {
		// The files are wrong for the old release. If they suit the new one, they were migrated before.
		if again := start(request, m.To).run(); len(again.Changes()) == 0 && again.err == nil {
			m.isMigrated, m.leavesAt = true, 0
		}
	}
	m.run()
	return m.Migration, m.err
}

// Changes returns the changes of every hop.
func (m *Migration) Changes() []Change {
	var changes []Change
	for _, hop := range m.Hops {
		changes = append(changes, hop.Changes...)
	}
	return changes
}

// A migrator is a migration under way.
type migrator struct {
	*Migration
	state
	hop *Hop
	// given holds each file as it was first read.
	given fileSet
	// renamedFrom holds the given name of each file that got another.
	renamedFrom map[string]string
	// alreadyUpgraded has the findings that only the old release has, because the files are partly newer than it.
	alreadyUpgraded map[findingKey]bool
	// isMigrated is true if the files already suit the new release, and need only the edits that keep the node's behaviour.
	isMigrated bool
	// refused has the changes that could not be made under this release, and seen the states that it has had.
	refused map[string]bool
	seen    map[uint64]bool
	// leftOut has the reason for each repair that was tried and not made, and failures counts them by rule.
	leftOut  map[findingID]error
	failures map[*rules.Rule]int
	// listedArguments has the subjects of the changes to arguments so far.
	listedArguments []string
	// whyKept has the reason for each flag that stays.
	whyKept map[source.Span]string
	// baseline is the node's settings before the migration, and causes says why each has changed since.
	baseline *proof.Snapshot
	causes   map[string]string
	origins  lineOrigins
	// leavesAt is the release under which the node moves to newRuntime; 0 if it keeps its runtime.
	leavesAt   catalog.Release
	newRuntime choice.Runtime
	// leftDocker is the reading of Docker's files, once the node has left it for containerd or CRI-O.
	leftDocker *cri.Runtime
	// checked is the node that the rules last ran on, and found their findings.
	checked *node.Node
	found   []rules.Finding
	// cause is the choice that is being carried out, and lastCause the last one that made an edit.
	cause, lastCause string
	// brokenBefore has the rules with an error before any choice was carried out.
	brokenBefore map[*rules.Rule]bool
	// work counts the bytes that were read again.
	work int
	err  error
}

func start(request Request, from catalog.Release) *migrator {
	m := &migrator{Migration: &Migration{Request: request, From: from, To: request.Facts.Kubernetes}, renamedFrom: map[string]string{}}
	m.causes, m.whyKept = map[string]string{}, map[source.Span]string{}
	m.sources = request.Sources
	if !request.onlyChoices {
		m.planSwitch()
	}
	m.findAlreadyUpgraded()
	return m
}

func (m *migrator) run() *migrator {
	for _, release := range catalog.Between(m.From, m.To) {
		if m.runHop(release); m.err != nil {
			return m
		}
	}
	m.Node, m.Findings = m.node, m.withLostFromDocker(slices.Clone(m.findings()))
	m.explainFindings()
	m.Files = m.compare(state{})
	m.err = m.proveResult()
	return m
}

func (m *migrator) runHop(release catalog.Release) {
	previous := m.node
	if m.arriveAt(release); m.err != nil {
		return
	}
	// Nothing else can be read from a file until it parses.
	repeat(func() bool { return m.repair(isAboutSyntax) })
	m.listArguments()
	if previous != nil {
		m.pinDriver(previous)
		m.keepPodSwap(previous)
	} else if m.takeBaseline(); m.err != nil {
		return
	}
	if m.isMigrated && release < m.To {
		m.sumUp()
		return
	}
	if release == m.leavesAt {
		m.switchRuntime()
	}
	var beforeChoices []rules.Finding
	if release == m.To {
		beforeChoices = m.findings()
		if m.reconcile(); m.err != nil {
			return
		}
	}
	if m.onlyChoices {
		m.finishApply(beforeChoices)
		m.sumUp()
		return
	}
	if release == m.To {
		m.pinRuntimeDriver()
	}
	// An edit that was left out may be safe after later ones, so they are tried until a round makes none.
	for made := -1; made < len(m.hop.Changes); {
		made = len(m.hop.Changes)
		clear(m.refused)
		clear(m.leftOut)
		clear(m.failures)
		repeat(m.makeOneChange)
	}
	if release == m.To {
		m.noteRemainingFlags()
		m.noteUnreadFiles()
		m.err = m.refuseFatalChoices(beforeChoices)
	}
	m.sumUp()
}

// makeOneChange starts with formats, since a repair that is made in an old one can lose a setting.
func (m *migrator) makeOneChange() bool {
	return m.convertKubeadm() || m.convertContainerd() || m.repair(isNotAboutOverride) || m.moveFlags() || m.repair(isAny) || m.updateKubeadm()
}

// arriveAt starts a hop: it reads the files as they are under a release.
func (m *migrator) arriveAt(release catalog.Release) {
	m.hop, m.refused, m.seen = &Hop{Release: release}, map[string]bool{}, map[uint64]bool{}
	m.leftOut, m.failures = map[findingID]error{}, map[*rules.Rule]int{}
	m.Hops = append(m.Hops, m.hop)
	next := state{sources: m.sources, current: m.current}
	if next.node, m.err = m.load(m.sources, release); m.err != nil {
		return
	}
	if _, m.err = m.snapshot(&next); m.err != nil {
		return
	}
	if m.settings != nil {
		m.recordCauses(next.settings, "")
	}
	m.state, m.hop.before = next, next
	m.given.addAll(m.node.Files, m.current)
}

// repeat takes a step until it finds nothing to change.
func repeat(step func() (changed bool)) {
	for changed := true; changed; {
		changed = step()
	}
}

// load reads the node as it is under a release. The choices describe it only once it has arrived.
func (m *migrator) load(sources *node.Sources, release catalog.Release) (*node.Node, error) {
	facts := m.Facts
	facts.Kubernetes, facts.From, facts.ChoicesAreMet = release, 0, true
	if release < m.To {
		facts.Values = choice.Values{
			Kubernetes: release, Runtime: facts.Runtime, Init: facts.Init, Cgroup: facts.Cgroup, Installer: facts.Installer,
			Role: facts.Role, Resolver: facts.Resolver, MilliCPUs: facts.MilliCPUs, Memory: facts.Memory,
		}
		if m.Facts.SwapFromHost {
			facts.Swap = m.Facts.Swap
		}
	}
	switch {
	case release < m.leavesAt:
		facts.Runtime = choice.Docker
	case m.leavesAt != 0:
		facts.Runtime = m.newRuntime
	}
	n, err := node.Load(sources, facts)
	if err == nil && len(m.Hops) > 0 {
		m.forgetOldState(n)
	}
	return n, err
}

// forgetOldState takes a manager's state from a node whose settings for it have changed, since the guide removes that file.
func (m *migrator) forgetOldState(n *node.Node) {
	first, now := runningOn(cmp.Or(m.Hops[0].before.node, n)), runningOn(n)
	if first == nil || now == nil || now.CPUState == nil && now.MemoryState == nil {
		return
	}
	changed := differences(first, now)
	isChanged := func(field string) bool { return slices.Contains(changed, field) }
	if kubelet.CPUManager.IsOutdated(isChanged) {
		now.CPUState = nil
	}
	if kubelet.MemoryManager.IsOutdated(isChanged) {
		now.MemoryState = nil
	}
}

// running returns the kubelet that the node runs, or nil if the files only plan one.
func (m *migrator) running() *node.Kubelet { return runningOn(m.node) }

func runningOn(n *node.Node) *node.Kubelet {
	for _, k := range n.Kubelets {
		if k.Plan == nil && !k.Superseded {
			return k
		}
	}
	return nil
}
