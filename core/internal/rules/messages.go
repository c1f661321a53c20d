package rules

import (
	"slices"
	"sync"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/journal"
	"github.com/kgen-project/kgen/core/internal/node"
)

// Messages are the lines by which a log shows a rule's fault. [journal.Pattern] has their syntax, and [journal.Role] their kinds.
type Messages struct {
	Refusals, Remarks, Failures, Symptoms []string
	// EndedBy are lines which show that the fault is over.
	EndedBy []string
	// Holds says whether a remark shows the fault, by the last line of the log that has each of Signs; 0 for none.
	Holds func(name string, lastSeen []int) bool
	Signs []string
	// CausedBy are the rules whose findings would explain these lines too.
	CausedBy []*Rule
	// Files says where the cause is written. If it is empty, that is the kubelet's own files.
	Files string
	// Means says what a line's {name} is on a release, or reports false if the line is another rule's.
	// The release is 0 if it is not known.
	Means func(release catalog.Release, name string) (string, bool)
	// Implies fills in what the lines prove about the host.
	Implies func(*node.Facts)
}

// Where causes are written.
const (
	kubeletFiles    = `the kubelet's config file, kubeadm-flags.env and the output of "systemctl cat kubelet"`
	containerdFiles = "/etc/containerd/config.toml and the files that it imports"
	crioFiles       = "/etc/crio/crio.conf.d and /etc/containers/registries.conf"
	runtimeFiles    = "the kubelet's config file and the runtime's"
	kubeadmFiles    = "the file that was given to kubeadm with --config"
	manifestFiles   = "the manifests in /etc/kubernetes/manifests, or kubeadm's file"
	sysctlFiles     = "/etc/sysctl.conf, /etc/sysctl.d and /etc/modules-load.d"
)

// patterns returns a rule's patterns, in the order of their roles.
func (m *Messages) patterns() (patterns []journal.Pattern) {
	for role, texts := range [...][]string{m.Refusals, m.Remarks, m.Failures, m.Symptoms, slices.Concat(m.EndedBy, m.Signs)} {
		for _, text := range texts {
			patterns = append(patterns, journal.Pattern{Text: text, Role: journal.Role(role)})
		}
	}
	return patterns
}

// A message is a pattern with its rule.
type message struct {
	journal.Pattern
	rule *Rule
}

// allMessages has every rule's, in the order in which the matcher numbers them.
var allMessages = sync.OnceValue(func() (all []message) {
	for _, topic := range Topics() {
		for _, rule := range topic.Rules {
			for _, pattern := range rule.Messages.patterns() {
				all = append(all, message{pattern, rule})
			}
		}
	}
	return all
})

// Matcher returns the matcher of every rule's messages.
var Matcher = sync.OnceValue(func() *journal.Matcher {
	var patterns []journal.Pattern
	for _, message := range allMessages() {
		patterns = append(patterns, message.Pattern)
	}
	return journal.NewMatcher(patterns)
})
