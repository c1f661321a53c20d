package guide

import "github.com/kgen-project/kgen/core/internal/catalog"

// An Owner is a tool or a service that writes a node's files, so that edits on the node do not last and only it may upgrade the node.
type Owner struct {
	Name string
	// Undoes says what happens to an edit, and Source where the edit belongs.
	Undoes, Source string
	// ReplacesNodes is true if a node is never upgraded, and RunsControlPlane if the cluster's users cannot reach etcd.
	ReplacesNodes, RunsControlPlane bool

	upgrade func(catalog.Release) string
}

// The owners.
var (
	Kubespray = Owner{
		Name: "Kubespray", Undoes: "writes these files anew on every run", Source: "Kubespray's inventory",
		upgrade: func(r catalog.Release) string {
			return Join("Check out a Kubespray that installs "+r.String()+", and set `kube_version` to one of its patch releases. Then:",
				Sh(playbook+"upgrade-cluster.yml -e serial=1"))
		},
	}
	ClusterAPI = Owner{
		Name: "Cluster API", Undoes: "replaces machines from their templates", Source: "the KubeadmConfigTemplate or KubeadmControlPlane",
		ReplacesNodes: true,
		upgrade: func(r catalog.Release) string {
			return "In the KubeadmControlPlane, set `version` to a patch release of " + r.String() +
				" and name a machine template with that image, in one change. When it has rolled out, do the same in each MachineDeployment."
		},
	}
	EKS = provider("EKS", "node group", "the user data of the node group's launch template")
	GKE = provider("GKE", "node pool", "the node pool's settings")
	AKS = provider("AKS", "node pool", "the node pool's settings")
)

func provider(name, group, source string) Owner {
	return Owner{
		Name: name, Undoes: "builds each node from an image", Source: source, ReplacesNodes: true, RunsControlPlane: true,
		upgrade: func(r catalog.Release) string {
			return "Have " + name + " upgrade the control plane to " + r.String() + " first. Then replace the node's image: update its " + group +
				" to an image for " + r.String() + ", or make a new " + group + " and drain the old one. " +
				"The image brings the kubelet and the runtime, and whatever lives only on the old node's disk is lost."
		},
	}
}

// Upgrade returns the step in which the owner takes its nodes to a release.
func (o *Owner) Upgrade(r catalog.Release) Step {
	step := Step{
		Title:  "Upgrade to " + r.String(),
		Do:     o.upgrade(r),
		Verify: Sh(`test "$(kubectl get nodes --no-headers | grep -cvF v` + r.String() + `.)" = 0`),
		Back:   "a control plane goes back only with the etcd backup.",
	}
	if o.RunsControlPlane {
		step.Title = "Replace the node with one of " + r.String()
		step.Back = "a node may be one minor behind its control plane, so go back to nodes from the old image."
	}
	return step
}
