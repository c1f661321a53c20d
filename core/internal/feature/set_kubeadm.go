package feature

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/parse"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/suggest"
	"github.com/kgen-project/kgen/core/internal/tree"
)

var setKubeadm = Feature{
	Choice: choice.Choice{
		Name: "set-kubeadm", Label: "Other kubeadm fields", Group: choice.GroupAdvanced, Kind: choice.List,
		Example:       "ClusterConfiguration.etcd.local.dataDir=/data/etcd",
		Help:          "Any field of kubeadm's file as Kind.path=value, checked against the release. Repeat it for more.",
		Read:          readAssignment("Write Kind.path=value, such as ClusterConfiguration.etcd.local.dataDir=/data/etcd."),
		IsClusterWide: func(text string) bool { return strings.HasPrefix(text, kubeadm.Cluster) },
	},
	Limits: func(v choice.Values) []*choice.Error {
		return refuseIf(v.Has("set-kubeadm") && v.Installer != choice.Kubeadm, "set-kubeadm installer",
			"With the installer "+string(v.Installer)+", kgen writes no file for kubeadm.", "Leave set-kubeadm out, or choose installer kubeadm.")
	},
	Add: func(n *desired.Node) error {
		for path, text := range pairs(n.Values, "set-kubeadm") {
			kind, keys, typeName, err := locateInKubeadm(n.Kubernetes.KubeadmAPI(), path)
			if err != nil {
				return err
			}
			if err := refuseInKubeadm(path, keys, text); err != nil {
				return err
			}
			value, ok := readKubeadmValue(typeName, text)
			if port, isInt := value.(int64); ok && isInt && strings.HasSuffix(path, "Port") && (port < 1 || port > math.MaxUint16) {
				return choice.Refuse("set-kubeadm", path+" cannot be "+text+".", "Write a port from 1 to 65535.")
			} else if !ok {
				return choice.Refuse("set-kubeadm", fmt.Sprintf("%s cannot be %.80q.", path, source.Mask(text)), "Write "+kubeadm.Describe(typeName)+".")
			}
			n.Kubeadm = append(n.Kubeadm, desired.Assignment{Kind: kind, Keys: keys, Value: value, Cause: n.Cause})
		}
		return nil
	},
}

// locateInKubeadm follows a dotted path through kubeadm's types. The name of an extra argument, or a map's key, may hold dots itself.
func locateInKubeadm(api catalog.KubeadmAPI, path string) (kind string, keys []string, typeName string, err error) {
	refuse := func(problem, wayOut string) (string, []string, string, error) {
		return "", nil, "", choice.Refuse("set-kubeadm", problem, wayOut)
	}
	kind, rest, _ := strings.Cut(path, ".")
	if kinds := []string{kubeadm.Init, kubeadm.Cluster, kubeadm.Join}; !slices.Contains(kinds, kind) || rest == "" {
		return refuse(fmt.Sprintf("%.80q does not name a field of one of kubeadm's documents.", path), "Start it with "+strings.Join(kinds, ", ")+", and a dot.")
	}
	for typeName = kind; rest != ""; {
		if element, isMap := strings.CutPrefix(typeName, "{}"); isMap || typeName == "[]Arg" {
			return kind, append(keys, rest), cmp.Or(textUnless(!isMap, element), "string"), nil
		}
		var key string
		var names []string
		key, rest, _ = strings.Cut(rest, ".")
		known := kubeadm.Keys(api, typeName)
		for _, k := range known {
			names = append(names, k.Name)
		}
		at := slices.Index(names, key)
		if at < 0 {
			return refuse(fmt.Sprintf("In kubeadm's %s, %s has no field %.80q.", api, strings.Join(append([]string{kind}, keys...), "."), key),
				cmp.Or(strings.TrimSpace(suggest.Hint(key, names)), textUnless(names == nil, "It has: "+strings.Join(names, ", ")+"."), "Set it whole."))
		}
		keys, typeName = append(keys, key), known[at].Type
	}
	return kind, keys, typeName, nil
}

// refuseInKubeadm refuses a secret, and a value that would replace or contradict what another choice writes.
func refuseInKubeadm(path string, keys []string, text string) error {
	isSecret := slices.Contains([]string{"token", "tlsBootstrapToken", "certificateKey"}, keys[len(keys)-1])
	if isSecret || len(source.Secrets(text)) > 0 {
		return choice.Refuse("set-kubeadm", path+" would hold a secret, and choices go into links and files' headers.", "Give it on the node, as the guide does.")
	}
	given := strings.Join(keys, ".") + "."
	for _, owned := range [][2]string{
		{"nodeRegistration.kubeletExtraArgs.", "kubelet-flag"}, {"nodeRegistration.name.", "node-name"}, {"nodeRegistration.criSocket.", "runtime"},
		{"networking.podSubnet.", "pod-cidr"}, {"networking.serviceSubnet.", "service-cidr"}, {"networking.dnsDomain.", "cluster-domain"},
		{"controlPlaneEndpoint.", "control-plane-endpoint"}, {"imageRepository.", "image-repository"},
	} {
		if strings.HasPrefix(given, owned[0]) || strings.HasPrefix(owned[0], given) {
			return choice.Refuse("set-kubeadm", strings.TrimSuffix(owned[0], ".")+" follows from another choice.", "Use "+owned[1]+", and set the fields beside it one by one.")
		}
	}
	return nil
}

// readKubeadmValue reads a text as its type asks. The rules then test what is inside a list or a map.
func readKubeadmValue(typeName, text string) (value any, ok bool) {
	var err error
	switch {
	case typeName == "string":
		value = text
	case typeName == "bool":
		value, err = strconv.ParseBool(text)
	case typeName == "int":
		value, err = strconv.ParseInt(text, 10, 32)
	case typeName == "duration":
		_, err = time.ParseDuration(text)
		value = text
	case typeName == "[]string" && !strings.HasPrefix(text, "["):
		value = strings.Fields(strings.ReplaceAll(text, ",", " "))
	default:
		doc, err := parse.As(tree.YAML, (&source.File{Text: text}).All())
		if err != nil || doc.Root.Kind != tree.List && doc.Root.Kind != tree.Map {
			return nil, false
		}
		value = doc.Root.Value()
	}
	return value, err == nil
}
