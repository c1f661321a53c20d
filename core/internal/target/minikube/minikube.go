// Package minikube is the target for the command "minikube start". Its facts were read in kubernetes/minikube 1.38.
package minikube

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/distribution"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/quantity"
	"github.com/kgen-project/kgen/core/internal/quote"
	"github.com/kgen-project/kgen/core/internal/render"
	"github.com/kgen-project/kgen/core/internal/target"
)

// Target writes the command, and the files that it copies into the node.
var Target = target.Target{
	Option: choice.Option{Value: string(choice.Minikube), Label: "minikube", Help: "A minikube start command."},
	Limits: limits, Adapt: adapt, Files: files, Guide: guideOf, Owner: &owner,
	Reader: &distribution.Reader{Claims: claims, Read: read},
}

const (
	scriptName = "minikube-start.sh"
	// oldest is the first release whose kubelet takes drop-ins without a variable that turns them on.
	oldest catalog.Release = 30
)

func limits(v choice.Values) []*choice.Error {
	found := append(target.LimitsOfADistribution(v, "minikube", oldest), target.Refusals(v,
		"init gpu registry-ca", "A minikube node runs minikube's own image, in which kgen cannot set that up.",
		"role", "One minikube command makes the whole cluster, and gives all of its nodes the same settings.",
		"node-name node-ip control-plane-endpoint resolver", "minikube names its nodes and sets up their network itself.",
		"harden hugepages", "That needs kernel parameters, and with most drivers minikube shares your computer's kernel.")...)
	if strings.Contains(v.ServiceCIDR+v.PodCIDR, ":") {
		found = append(found, choice.Refuse("service-cidr pod-cidr installer", "kgen gives minikube only IPv4 ranges.", "Give those, or choose installer kind."))
	}
	return found
}

func adapt(n *desired.Node) {
	// The node may see the computer's swap, so failSwapOn must stay false.
	target.LeaveToDistribution(n, target.LocalThresholds(), "failSwapOn", "clusterDomain")
}

func files(n *desired.Node) ([]render.File, error) {
	var copied []render.File
	flags := slices.Clone(n.Flags)
	if settings := n.Settings.Chosen(); len(settings) > 0 {
		// Every profile gets these files, so each set of settings has a folder of its own.
		document := render.KubeletDocument(settings)
		folder := "/etc/kubernetes/kgen-" + guide.Tag(document) + ".d"
		flags = append(flags, desired.Flag{Name: "config-dir", Value: folder})
		copied = append(copied, render.File{
			Name: "minikube-kubelet.conf", Path: folder + "/90-kgen.conf", Apply: render.Create, IsChecked: true, Content: render.ShortHeader + document,
			Note: "The kubelet's settings, as a drop-in over minikube's. Create it.",
		})
	}
	for _, file := range n.Files {
		copied = append(copied, render.ChoiceFile(file))
	}
	for i := range copied {
		copied[i].Note = strings.Replace(copied[i].Note, "Create it.", "Put it under ~/.minikube/files, from where minikube copies it to this path.", 1)
	}
	script := "#!/bin/sh\n" + render.Header(n) + "# More arguments, such as --driver or --profile, are passed on.\n"
	// The drivers' usual ranges for the node's own address.
	for _, variable := range n.ProxyVariables(",192.168.39.0/24,192.168.49.0/24,192.168.59.0/24") {
		script += "export " + quote.Shell(variable) + "\n"
	}
	script += "minikube start"
	for _, argument := range arguments(n, flags) {
		script += " \\\n  " + quote.Shell(argument)
	}
	command := render.File{
		Name: scriptName, Apply: render.Create, Executable: true, IsChecked: true, Content: script + " \\\n  \"$@\"\n", Note: "The command that creates the cluster. Run it.",
	}
	return slices.Concat([]render.File{command}, copied, []render.File{target.Picture(n, "minikube")}), nil
}

func arguments(n *desired.Node, flags []desired.Flag) []string {
	all := []string{"--kubernetes-version=v" + n.Kubernetes.String(), "--container-runtime=" + string(n.Runtime), "--force-systemd"}
	add := func(prefix, value string) { all = append(all, guide.If(value != "", []string{prefix + value})...) }
	add("--cpus=", guide.If(n.MilliCPUs > 0, strconv.FormatInt((n.MilliCPUs+999)/1000, 10)))
	add("--memory=", guide.If(n.Memory > 0, strconv.FormatInt(n.Memory/quantity.Mi, 10)+"mb"))
	add("--service-cluster-ip-range=", guide.If(n.ServiceCIDR != n.Installer.ServiceCIDR(), n.ServiceCIDR))
	add("--extra-config=kubeadm.pod-network-cidr=", n.PodCIDR)
	add("--dns-domain=", guide.If(n.ClusterDomain != choice.DefaultClusterDomain, n.ClusterDomain))
	add("--image-repository=", n.ImageRepository)
	for _, name := range n.All("cert-san") {
		_, notAddress := netip.ParseAddr(name)
		add(cmp.Or(guide.If(notAddress == nil, "--apiserver-ips="), "--apiserver-names="), name)
	}
	if mode := n.Get("kube-proxy"); mode == "none" {
		add("--extra-config=kubeadm.skip-phases=", kubeadm.ProxyPhase)
	} else {
		add("--extra-config=kube-proxy.mode=", mode)
	}
	// These two reach Docker alone. The other runtimes get files.
	for _, mirror := range guide.If(n.Runtime == choice.Docker, n.All("registry-mirror")) {
		add("--registry-mirror=", strings.TrimSuffix(strings.TrimPrefix(mirror, cri.DockerHub+"="), "/v2"))
	}
	for _, host := range guide.If(n.Runtime == choice.Docker, n.All("registry-insecure")) {
		add("--insecure-registry=", host)
	}
	for _, flag := range flags {
		add(extraPrefix, flag.Name+"="+flag.Value)
	}
	return all
}

var owner = guide.Owner{
	Name: "minikube", Undoes: "writes the node's files again at each start", Source: "the minikube start command",
	GoBack:     "minikube does not downgrade, so delete the cluster and start a new one.",
	TakeEffect: "Run minikube start again: with the edited command, or with no arguments if the profile's file was edited.",
	How: func(_ guide.Host, release string) guide.Blocks {
		return guide.P("Run `minikube start` with `--kubernetes-version` set to", release+", and all of the cluster's `--extra-config` arguments or none:",
			"those that it is given replace the stored ones. You need a minikube that knows the release.")
	},
}

func guideOf(b guide.Bundle) guide.Guide {
	var installs, paths []string
	for _, file := range b.Files {
		if file.Path != "" {
			installs, paths = append(installs, "put "+file.Name+" "+quote.Shell(file.Path)), append(paths, `"${files:?}"`+quote.Shell(file.Path))
		}
	}
	const folder = `files=${MINIKUBE_HOME:-$HOME/.minikube}/files`
	const put = `put() { { [ ! -e "$files$2" ] || cmp "$1" "$files$2"; } && mkdir -p "$files${2%/*}" && cp "$1" "$files$2"; }`
	steps := []guide.Step{guide.If(installs != nil, guide.Step{
		Title: "Give minikube the files",
		Do: guide.Join(guide.P("It copies them into the nodes of **every** profile, at each start. If a file is there with other content, this stops: merge the two.",
			"If you have set `MINIKUBE_HOME`, it must be the `.minikube` folder itself."), guide.Sh(folder, put, guide.All(installs...))),
		Rollback: guide.Sh(folder, "rm -f "+strings.Join(paths, " ")),
	}), {
		Title: "Start the cluster",
		Do: guide.Join(guide.P(guide.If(b.From != 0, "The script's `--extra-config` arguments replace all that the profile has. "+
			"Another runtime, size, range or mirror of Docker's needs a new cluster: `minikube delete` loses all that is in the old one.")), guide.Sh("sh "+scriptName)),
		Verify:   guide.Test("minikube status"),
		Rollback: guide.If(b.From == 0, guide.Sh("minikube delete")),
	}}
	caveat := guide.P("What kgen knows of minikube was read in its source. Real kubeadms and kubelets have run on its defaults with such files; minikube itself was not run.",
		"Its node may see your computer's swap, so `failSwapOn` stays false.")
	g := b.ForOwner(&owner, "Run the commands on the computer that runs minikube, in the folder of these files.", caveat,
		guide.Step{}, guide.Step{}, guide.Part{Title: "Start the cluster", Steps: steps})
	g.Title = "Kubernetes " + b.Kubernetes.String() + " with minikube and " + b.Runtime.Title()
	return g
}
