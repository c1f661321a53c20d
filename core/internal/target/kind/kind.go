// Package kind is the target for the cluster file of kind. Its facts were read in kubernetes-sigs/kind 0.32.
package kind

import (
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/distribution"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/quote"
	"github.com/kgen-project/kgen/core/internal/render"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/target"
)

// Target writes a cluster file.
var Target = target.Target{
	Option: choice.Option{Value: string(choice.KinD), Label: "kind", Help: "A cluster file."},
	Limits: limits, Adapt: adapt, Whole: files, Guide: guideOf, Owner: &owner,
	Files:  func(n *desired.Node) ([]render.File, error) { return files([]target.Member{{Node: n}}) },
	Reader: &distribution.Reader{Claims: func(file *source.File, _ bool) bool { return distribution.HasGroup(file.Text, group) }, Read: read},
}

const (
	group    = "kind.x-k8s.io"
	fileName = "kind-cluster.yaml"
	// withSystemd is the first release whose node images use that cgroup driver.
	withSystemd catalog.Release = 24
)

func limits(v choice.Values) []*choice.Error {
	return append(target.LimitsOfADistribution(v, "kind", withSystemd), target.Refusals(v,
		"runtime init image-repository gpu", "A kind node is a container of kind's own image, with systemd, containerd and Kubernetes' images in it.",
		"node-name node-ip control-plane-endpoint resolver", "kind names its nodes, and sets up their network and its load balancer, itself.",
		"harden hugepages", "That needs kernel parameters, and kind's nodes share your computer's kernel.")...)
}

func adapt(n *desired.Node) {
	// The nodes see the computer's swap, so failSwapOn must stay false.
	target.LeaveToDistribution(n, target.LocalThresholds(), "failSwapOn", "clusterDomain")
}

const create = `kind create cluster --image "${IMAGE:?}" --config `

var owner = guide.Owner{
	Name: "kind", Undoes: "makes each node from an image", Source: "the cluster file", SkipsMinors: true,
	GoBack:     "create the cluster again from the old file and image.",
	TakeEffect: "kind reads the file only when it creates a cluster. Delete the cluster, with all that is in it, and create it again.",
	How: func(_ guide.Host, release string) guide.Blocks {
		return guide.Join(guide.P("kind upgrades nothing, so **all that is in the cluster is lost.**", imageFor(release),
			"Set `FILE` to the cluster file, and `CLUSTER` to the cluster's name, which is `kind` by default. If the file names images, change those too."),
			guide.Sh(guide.All(`: "${IMAGE:?}" "${FILE:?}"`, `kind delete cluster --name "${CLUSTER:?}"`, create+`"$FILE" --name "$CLUSTER"`)))
	},
}

func imageFor(release string) string {
	return "Set `IMAGE` to the `kindest/node` image for " + release + " that the notes of your kind release list, with its digest."
}

func guideOf(b guide.Bundle) guide.Guide {
	var export string
	if variables := b.Node.ProxyVariables(""); variables != nil {
		export = "export " + quote.Shell(variables[0]) + " " + quote.Shell(variables[1]) + " " + quote.Shell(variables[2])
	}
	steps := []guide.Step{guide.If(b.From != 0, guide.Step{
		Title: "Delete the old cluster",
		Do: guide.Join(guide.P("kind neither upgrades nor changes a cluster. **All that is in it is lost.** To keep it, skip this, and give the new one another `--name`."),
			guide.Sh("kind delete cluster")),
	}), {
		Title: "Create the cluster",
		Do: guide.Join(guide.P(imageFor(b.Kubernetes.String()), guide.If(export != "", "kind gives its nodes the proxy of your environment, and adds their own addresses to `NO_PROXY`.")),
			guide.Sh(export, create+fileName)),
		Verify:   guide.Test(`kubectl get nodes | grep -F "v` + b.Kubernetes.String() + `."`),
		Rollback: guide.Sh("kind delete cluster"),
	}}
	caveat := guide.P("What kgen knows of kind was read in its source. Real kubeadms and kubelets have run on its defaults with such patches; kind itself was not run.",
		"Its nodes share your computer's kernel, swap and memory, so `failSwapOn` stays false, and each node counts all of that memory as its own.")
	g := b.ForOwner(&owner, "Run the commands on the computer that runs kind, in the folder of these files.", caveat,
		guide.If(len(b.Node.Tests) > 0, b.TestAssumptions("Test the computer")), guide.Step{}, guide.Part{Title: "Create the cluster", Steps: steps})
	g.Title = "Kubernetes " + b.Kubernetes.String() + " with kind"
	return g
}
