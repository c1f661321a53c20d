package guide

import (
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/quote"
	"github.com/kgen-project/kgen/core/internal/render"
)

// A Host is what the commands for a node depend on. Its methods return commands and steps
// that any guide can use. Zero values mean systemd, containerd and a control plane.
type Host struct {
	// Release is the one that the node runs when the command does.
	Release catalog.Release
	Init    choice.Init
	Runtime choice.Runtime
	Role    choice.Role
	Swap    choice.Swap
	Cgroup  choice.Cgroup
	Kubeadm bool
	// PatchesDir is given to every upgrade that takes kubelet patches. Empty means the usual folder.
	PatchesDir string
	// BinDir is where the service runs the kubelet from. Empty means /usr/bin.
	BinDir string
}

// At returns the host as it is under another release.
func (h Host) At(r catalog.Release) Host {
	h.Release = r
	return h
}

const (
	// BackupSuffix ends the name of the copy that a step keeps of a file that it edits.
	BackupSuffix = ".before-kgen"
	// NodeName is the Node's name in a command. The shell stops if the variable is not set.
	NodeName = `"${NODE:?}"`
	// WithKubectl leads commands that need the cluster's admin credentials.
	WithKubectl = "Where `kubectl` is the cluster's admin:"
	// NothingToUndo is the way back from a step that only reads.
	NothingToUndo = "nothing has changed."
)

func (h Host) openRC() bool { return h.Init == choice.OpenRC }

// RuntimeServices returns the services behind the kubelet's socket, in the order in which they start.
func (h Host) RuntimeServices() []string {
	return render.RuntimeServices(h.Runtime, h.Init, !h.Release.HasDockershim())
}

// Service returns the commands that start, stop or restart services.
func (h Host) Service(action string, services ...string) string {
	if !h.openRC() {
		return "systemctl " + action + " " + strings.Join(services, " ")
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
		return each("systemctl is-active ", services, "")
	}
	return h.Service("status", services...)
}

func each(before string, words []string, after string) string {
	return If(len(words) > 0, before+strings.Join(words, after+"\n"+before)+after)
}

// KubeletHealthy returns the command that fails unless the kubelet answers.
// The answer is "ok", so it is not shown: it would pass for that of a whole test.
func (h Host) KubeletHealthy() string {
	const address = "http://127.0.0.1:10248/healthz"
	if h.openRC() {
		return "wget -qO /dev/null " + address
	}
	return "curl -fsS -o /dev/null " + address
}

// KubeletLog says where the kubelet's reasons are.
func (h Host) KubeletLog() string {
	log := "`journalctl -u kubelet`"
	if h.openRC() {
		log = "the kubelet's log under `/var/log`"
	}
	return "If it fails, " + log + " says why, and `kgen check --root / --kubernetes " + h.Release.String() + "` names the file and line."
}

// Keep returns the command that copies a file aside. A second run keeps the first copy.
func Keep(path string) string { return keepAs(path, BackupSuffix) }

func keepAs(path, suffix string) string {
	backup := quote.Shell(path + suffix)
	return "[ -e " + backup + " ] || cp -p " + quote.Shell(path) + " " + backup
}

// Restore returns the command that puts back what Keep copied.
func Restore(path string) string { return restoreFrom(path, BackupSuffix) }

func restoreFrom(path, suffix string) string {
	return "mv " + quote.Shell(path+suffix) + " " + quote.Shell(path)
}
