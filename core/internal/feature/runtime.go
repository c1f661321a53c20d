package feature

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/desired"
)

var runtime = Feature{
	Choice: choice.Choice{
		Name: "runtime", Label: "Container runtime", Kind: choice.Select, Help: "What runs the containers.",
		Options: []choice.Option{
			{Value: "containerd", Label: "containerd", Spellings: "containerd.io"},
			{Value: "cri-o", Label: "CRI-O"},
			{
				Value: "docker", Label: "Docker", Help: "Through dockershim up to 1.23, and through cri-dockerd after.",
				Spellings: "dockerd dockershim cridockerd moby",
			},
		},
		Default: choice.Always(choice.Containerd), Field: choice.In(func(v *choice.Values) *choice.Runtime { return &v.Runtime }),
	},
	Describes: true,
	Add: func(n *desired.Node) error {
		n.Endpoint, n.Modules = cmp.Or(n.Endpoint, n.Runtime.Endpoint(n.Kubernetes)), []string{"overlay", "br_netfilter"}
		switch {
		case n.UsesDockershim():
			n.AddFlag(desired.Flag{Name: "network-plugin", Value: "cni", Standard: true})
		case n.Kubernetes.HasEndpointField():
			n.Assume(desired.ForNode, "containerRuntimeEndpoint", n.Endpoint, "The runtime's socket.")
		case n.Kubernetes.HasDockershim():
			n.AddFlag(desired.Flag{Name: "container-runtime", Value: "remote", Standard: true})
			fallthrough
		default:
			n.AddFlag(desired.Flag{Name: "container-runtime-endpoint", Value: n.Endpoint, Standard: true})
		}
		if n.UsesCRIDockerd() && n.Kubernetes.BreaksCRIDockerdExec() {
			n.SetGate(catalog.WebSocketsGate, false, "With this gate on, kubectl exec fails under cri-dockerd.")
		}
		return nil
	},
}

var runtimeVersion = Feature{
	Choice: choice.Choice{
		Name: "runtime-version", Label: "Runtime version", Group: choice.GroupHost, Kind: choice.Text, Example: "2.1",
		Help: "The runtime's version, for a file in its native form. Unset gives a file that every supported version reads.",
		Read: func(text string) (string, string) {
			if !strings.Contains(text, ".") {
				text += ".0"
			}
			version, _ := catalog.ParseVersion(text)
			return version.String(), textUnless(version.Major != 0 || version.Minor != 0, "Write a version such as 1.7 or 2.1.4.")
		},
		Field: choice.Field{
			Get: func(v *choice.Values) string { return textUnless(!v.RuntimeVersion.Known(), v.RuntimeVersion.String()) },
			Set: func(v *choice.Values, text string) { v.RuntimeVersion, _ = catalog.ParseVersion(text) },
		},
	},
	Describes: true,
	Limits: func(v choice.Values) []*choice.Error {
		version, oldest := v.RuntimeVersion, catalog.PortableSchema.OldestContainerd()
		problem := "kgen has no file for " + string(v.Runtime) + " " + version.String() + "."
		switch {
		case !version.Known():
		case v.Runtime == choice.Containerd:
			return refuseIf(version.Before(oldest.Version) || version.AtLeast(3, 0) || version.Major == 1 && version.AtLeast(1, 8), "runtime-version runtime", problem,
				"Give the version that containerd --version prints, from "+oldest.String()+" to 2.x, or leave runtime-version unset.")
		case v.Runtime == choice.CRIO:
			return refuseIf(version.Major != 1 || !version.AtLeast(1, int(catalog.OldestTarget)), "runtime-version runtime", problem,
				"CRI-O's minor matches Kubernetes': give "+v.Kubernetes.String()+", or leave runtime-version unset.")
		}
		return nil
	},
	Conflicts: func(v choice.Values) []*choice.Error {
		version, isContainerd := v.RuntimeVersion, v.Runtime == choice.Containerd
		named, wayOut := string(v.Runtime)+" "+version.String(), "Use containerd 1.7."
		if v.Kubernetes.NeedsCRIv1() {
			wayOut = "Use containerd 1.6 or later."
		}
		switch {
		case !version.Known():
			return nil
		case isContainerd && !v.Kubernetes.RunsContainerd(catalog.Containerd{Version: version}):
			return refuseIf(true, "runtime-version kubernetes runtime",
				named+" and Kubernetes "+v.Kubernetes.String()+" have no version of the CRI in common.", wayOut)
		}
		return refuseIf(v.Cgroup == choice.CgroupV2 && (isContainerd && !version.AtLeast(1, 4) || v.Runtime == choice.Docker && !version.AtLeast(20, 10)),
			"runtime-version cgroup runtime", named+" does not run on cgroup v2.", "Use containerd 1.4 or Docker 20.10 at least, or choose cgroup v1.")
	},
}

var cniBinDir = Feature{
	Choice: choice.Choice{
		Name: "cni-bin-dir", Label: "CNI plugin folder", Group: choice.GroupHost, Kind: choice.Text,
		Help: "Where the CNI plugins are. Debian's packages use /usr/lib/cni, and Alpine's /usr/libexec/cni.",
		Read: readFolder, Default: func(v choice.Values) string { return cmp.Or(v.OS().CNIBinDir, choice.DefaultCNIBinDir) },
		Field: choice.In(func(v *choice.Values) *string { return &v.CNIBinDir }),
	},
	Describes: true,
	Add: func(n *desired.Node) error {
		if n.UsesDockershim() {
			n.AddFlag(desired.Flag{Name: "cni-bin-dir", Value: n.CNIBinDir, Standard: n.CNIBinDir == choice.DefaultCNIBinDir})
		}
		if name := cri.CNIFoldersName(n.Runtime); name != "" {
			n.WantOfRuntime(name, []any{n.CNIBinDir}, func(value any) bool {
				folders, _ := value.([]any)
				return value == nil && n.CNIBinDir == choice.DefaultCNIBinDir ||
					slices.ContainsFunc(folders, func(folder any) bool { return path.Clean(fmt.Sprint(folder)) == n.CNIBinDir })
			})
		}
		return nil
	},
}

var imageRepository = Feature{
	Choice: choice.Choice{
		Name: "image-repository", Label: "Image repository", Group: choice.GroupImages, Kind: choice.Text, Example: "registry.example.com/k8s",
		Help:          "A mirror of the control plane's images and the pause image.",
		IsClusterWide: choice.AnyValue,
		Read:          readRepository, Field: choice.In(func(v *choice.Values) *string { return &v.ImageRepository }),
	},
	Describes: true,
	Add: func(n *desired.Node) error {
		if n.PauseImage = n.Kubernetes.PauseImage(n.ImageRepository); n.UsesDockershim() {
			n.AddFlag(desired.Flag{Name: "pod-infra-container-image", Value: n.PauseImage, Standard: true})
		}
		if n.ImageRepository != "" && n.Runtime != choice.Docker {
			n.WantOfRuntime(cri.SandboxImageName, n.PauseImage, func(image any) bool { return strings.HasPrefix(fmt.Sprint(image), n.ImageRepository+"/") })
		}
		return nil
	},
}
