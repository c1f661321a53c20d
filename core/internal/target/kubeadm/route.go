package kubeadm

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/quote"
)

// routes are the ways by which kubeadm brings the settings to this node's kubelet.
type routes struct {
	// Document is the cluster's KubeletConfiguration. It is empty for a node that joins, since join ignores one.
	Document desired.Settings
	// Patch is the kubeletconfiguration patch. It is empty where kubeadm applies none.
	Patch desired.Settings
	// NeedsPatch is false where the patch only repeats the document, and so matters only to upgrades.
	// kubeadm fails on a patch folder that is named but missing, so it is then not named.
	NeedsPatch bool
	// Flags are the kubeletExtraArgs.
	Flags []desired.Flag
	// Unrouted settings have neither a patch nor a flag: the guide merges them into the node's file after kubeadm has written it.
	Unrouted desired.Settings
}

// routesOf decides the route of each setting. A flag is the last resort.
func routesOf(n *desired.Node) routes {
	routes := routes{Flags: n.OwnFlags()}
	own := n.Settings.Chosen()
	if n.Role == choice.ControlPlane {
		routes.Document = n.Settings.Where(func(s desired.Setting) bool { return s.Scope != desired.ForNode })
		own = own.Where(func(s desired.Setting) bool { return s.Scope != desired.ForCluster })
	}
	if n.Kubernetes.HasKubeletPatches() {
		routes.Patch = own
		routes.NeedsPatch = len(own.Where(func(s desired.Setting) bool { return n.Role != choice.ControlPlane || missesCluster(n, s) })) > 0
		return routes
	}
	_, hasMemoryFlag := flagsFor(n, "reservedMemory", own.Value("reservedMemory"))
	for _, setting := range own.Where(func(s desired.Setting) bool { return missesCluster(n, s) }) {
		// The kubelet does not start on this policy without its reservation, so it waits for that.
		if flags, ok := flagsFor(n, setting.Field, setting.Value); ok && (setting.Field != "memoryManagerPolicy" || hasMemoryFlag) {
			routes.Flags = append(routes.Flags, flags...)
		} else {
			routes.Unrouted = append(routes.Unrouted, setting)
		}
	}
	return routes
}

// missesCluster reports whether the cluster's settings cannot be relied on to hold a setting.
func missesCluster(n *desired.Node, s desired.Setting) bool {
	switch {
	case s.Scope == desired.ForNode:
		return true
	case n.Role == choice.ControlPlane:
		return lostInDocument(s)
	case s.Field == "cgroupDriver" || lostInDocument(s):
		return true
	}
	return !reflect.DeepEqual(s.Value, n.Kubernetes.Field(s.Field).Default)
}

// lostInDocument reports whether kubeadm turns a zero in its KubeletConfiguration into something else.
func lostInDocument(s desired.Setting) bool {
	switch s.Field {
	case "rotateCertificates", "staticPodPath", "clusterDNS", "clusterDomain", "evictionHard", "enforceNodeAllocatable":
		return desired.HoldsZero(s.Value)
	}
	return false
}

// flagsFor returns the flags that do a field's job, if they exist and can carry its value.
func flagsFor(n *desired.Node, path string, value any) ([]desired.Flag, bool) {
	entries, isMap := value.(desired.Object)
	flag := n.Kubernetes.FlagFor(path)
	if flag == nil {
		var flags []desired.Flag
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			inner, ok := flagsFor(n, path+"."+key, entries[key])
			if !ok {
				return nil, false
			}
			flags = append(flags, inner...)
		}
		return flags, isMap
	}
	result := desired.Flag{Name: flag.Name, Value: kubelet.FlagText(flag.Name, value)}
	// systemd splits kubeadm's flags at spaces, and OpenRC hands them to the shell's eval.
	word := result.String()
	if n.Init == choice.Systemd {
		word = strings.ReplaceAll(word, "<", "")
	}
	return []desired.Flag{result}, quote.Shell(word) == word
}
