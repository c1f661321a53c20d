package guide

import (
	"cmp"
	"path"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/quote"
)

// A Host is what the commands for a node depend on. Its methods return commands and steps that any guide can use.
type Host struct {
	// Values have the release that the node runs when the command does.
	choice.Values
	Kubeadm bool
	// PatchesDir is given to every upgrade that takes kubelet patches. Empty means the usual folder.
	PatchesDir string
	// BinDir is where the service runs the kubelet from. Empty means /usr/bin.
	BinDir string
	// RootDir is the running kubelet's --root-dir. Empty means the chosen one.
	RootDir string
	// minor stands for the release in commands that serve several.
	minor string
}

// At returns the host as it is under another release.
func (h Host) At(r catalog.Release) Host {
	h.Kubernetes = r
	return h
}

const (
	// nodeName is the Node's name in a command. The shell stops if the variable is not set.
	nodeName = `"${NODE:?}"`
	// nodeReady is the command that fails unless the Node becomes Ready.
	nodeReady = "kubectl wait --for=condition=Ready --timeout=5m node " + nodeName
	// WithKubectl leads commands that need the cluster's admin credentials.
	WithKubectl = "Where `kubectl` is the cluster's admin:"
)

// PatchFolder returns the folder of the node's kubeadm patches.
func (h Host) PatchFolder() string { return cmp.Or(h.PatchesDir, catalog.PatchesDir) }

func (h Host) openRC() bool { return h.Init == choice.OpenRC }

// Service returns the commands that start, stop or restart services.
func (h Host) Service(action string, services ...string) string {
	if !h.openRC() {
		return If(len(services) > 0, "systemctl "+action+" "+strings.Join(services, " "))
	}
	return each("rc-service ", services, " "+action)
}

// Enable returns the commands that start services at boot.
func (h Host) Enable(services ...string) string {
	if !h.openRC() {
		return h.Service("enable", services...)
	}
	return each("rc-update add ", services, " default")
}

// Restart returns the commands that restart services on their files as they now are.
func (h Host) Restart(services ...string) string {
	return Lines(If(!h.openRC(), "systemctl daemon-reload"), h.Service("restart", services...))
}

// Running returns the commands that fail unless every service runs.
func (h Host) Running(services ...string) string {
	if !h.openRC() {
		return All(strings.Split(each("systemctl is-active ", services, ""), "\n")...)
	}
	return All(strings.Split(h.Service("status", services...), "\n")...)
}

func each(before string, words []string, after string) string {
	return If(len(words) > 0, before+strings.Join(words, after+"\n"+before)+after)
}

// KubeletLog says where the kubelet's reasons are.
func (h Host) KubeletLog() Blocks {
	return P("If it fails,", cmp.Or(If(h.openRC(), "the kubelet's log under `/var/log`"), "`journalctl -u "+h.KubeletService()+"`"),
		"says why, and `kgen check --root / --kubernetes "+h.Kubernetes.String()+"` names the file and line.")
}

// ForgetPolicies returns the commands that remove the state of each resource manager whose field is among those changed.
func (h Host) ForgetPolicies(isChanged func(field string) bool) string {
	outdated := func(manager kubelet.Manager) string {
		return If(manager.IsOutdated(isChanged), quote.Shell(path.Join("/", cmp.Or(h.RootDir, h.ChosenRootDir()), manager.StateFile)))
	}
	files := Sentences(outdated(kubelet.CPUManager), outdated(kubelet.MemoryManager))
	return If(files != "", Lines(h.Service("stop", h.KubeletService()), "rm -f "+files))
}
