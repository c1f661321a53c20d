package plan

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/quote"
)

// A Flag is one kubelet flag. Its value needs no quoting in a shell or a unit.
type Flag struct{ Name, Value string }

func (f Flag) String() string { return "--" + f.Name + "=" + f.Value }

// Routes are the ways by which kubeadm brings the settings to this node's kubelet.
type Routes struct {
	// Document is the cluster's KubeletConfiguration. It is empty for a worker, since join ignores one.
	Document Settings
	// Patch is the kubeletconfiguration patch. It is empty where kubeadm applies none.
	Patch Settings
	// NeedsPatch is false where the patch only repeats the document, and so matters only to upgrades.
	// kubeadm fails on a patch folder that is named but missing, so it is then not named.
	NeedsPatch bool
	// Flags are the kubeletExtraArgs.
	Flags []Flag
	// Stranded settings have no route of their own: they must be put in the cluster's ConfigMap, or
	// for a control plane, in the node's file after kubeadm has written it.
	Stranded Settings
}

// KubeadmRoutes decides the route of each setting. A flag is the last resort.
func (p *Plan) KubeadmRoutes() Routes {
	var routes Routes
	own := p.Settings.Chosen()
	if p.Role == choice.ControlPlane {
		routes.Document = p.Settings.Where(func(s Setting) bool { return s.Scope != ForNode })
		own = own.Where(func(s Setting) bool { return s.Scope != ForCluster })
	}
	if p.Kubernetes.HasKubeletPatches() {
		routes.Patch = own
		routes.NeedsPatch = len(own.Where(func(s Setting) bool { return p.Role != choice.ControlPlane || p.missesCluster(s) })) > 0
		return routes
	}
	if p.UsesDockershim() && p.CNIBinDir != choice.DefaultCNIBinDir {
		routes.Flags = append(routes.Flags, Flag{"cni-bin-dir", p.CNIBinDir})
	}
	for _, setting := range own.Where(p.missesCluster) {
		if flags, ok := p.flagsFor(setting.Field, setting.Value); ok {
			routes.Flags = append(routes.Flags, flags...)
		} else {
			routes.Stranded = append(routes.Stranded, setting)
		}
	}
	return routes
}

// missesCluster reports whether the cluster's settings cannot be relied on to hold a setting.
func (p *Plan) missesCluster(s Setting) bool {
	switch {
	case s.Scope == ForNode:
		return true
	case p.Role == choice.ControlPlane:
		return p.lostInDocument(s)
	case s.Field == "cgroupDriver" || p.lostInDocument(s):
		return true
	}
	return !reflect.DeepEqual(s.Value, p.Kubernetes.Field(s.Field).Default)
}

// lostInDocument reports whether kubeadm turns a zero in its KubeletConfiguration into something else.
func (p *Plan) lostInDocument(s Setting) bool {
	switch s.Field {
	case "rotateCertificates", "staticPodPath", "clusterDNS", "clusterDomain", "evictionHard", "enforceNodeAllocatable":
		return holdsZero(s.Value)
	}
	return false
}

// flagsFor returns the flags that do a field's job, if they exist and can carry its value.
func (p *Plan) flagsFor(path string, value any) ([]Flag, bool) {
	entries, isMap := value.(object)
	flag := p.Kubernetes.FlagFor(path)
	if flag == nil {
		var flags []Flag
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			inner, ok := p.flagsFor(path+"."+key, entries[key])
			if !ok {
				return nil, false
			}
			flags = append(flags, inner...)
		}
		return flags, isMap
	}
	result := Flag{flag.Name, kubelet.FlagText(flag.Name, value)}
	// systemd splits kubeadm's flags at spaces, and OpenRC hands them to the shell's eval.
	word := result.String()
	if p.Init == choice.Systemd {
		word = strings.ReplaceAll(word, "<", "")
	}
	return []Flag{result}, quote.Shell(word) == word
}

// ServiceFlags returns the flags of a kubelet that kubeadm does not manage: only those that have no field.
func (p *Plan) ServiceFlags() []Flag {
	flags := CredentialFlags()
	switch {
	case p.UsesDockershim():
		return append(flags, Flag{"network-plugin", "cni"}, Flag{"cni-bin-dir", p.CNIBinDir}, Flag{"pod-infra-container-image", p.PauseImage})
	case p.Kubernetes.HasDockershim():
		flags = append(flags, Flag{"container-runtime", "remote"})
	}
	if !p.Kubernetes.HasEndpointField() {
		flags = append(flags, Flag{"container-runtime-endpoint", p.Endpoint})
	}
	return flags
}

// CredentialFlags returns the flags that lead any kubelet to its file and its cluster.
func CredentialFlags() []Flag {
	return []Flag{{"config", catalog.KubeletConfigPath}, {"kubeconfig", KubeconfigPath}, {"bootstrap-kubeconfig", BootstrapKubeconfigPath}}
}
