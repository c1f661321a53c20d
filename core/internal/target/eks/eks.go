// Package eks is the target for the NodeConfig of nodeadm. Its facts were read in awslabs/amazon-eks-ami, under nodeadm.
package eks

import (
	"cmp"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/distribution"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/render"
	"github.com/kgen-project/kgen/core/internal/target"
)

// Target writes a NodeConfig.
var Target = target.Target{
	Option: choice.Option{Value: string(choice.EKS), Label: "EKS", Help: "A NodeConfig for Amazon Linux 2023.", Spellings: "nodeadm"},
	Limits: limits, Adapt: adapt, Files: files, Guide: guideOf, Owner: owner,
	Reader: &distribution.Reader{Marks: []string{dropInDir}, Claims: claims, Read: read},
}

const (
	group     = "node.eks.aws"
	fileName  = "nodeconfig.yaml"
	dropInDir = "/etc/eks/nodeadm.d"
	// oldest is the first release for which nodeadm gives the kubelet a drop-in.
	oldest catalog.Release = 29
)

var owner = func() *guide.Owner {
	o := guide.Provider("EKS", "node group", "the user data of the node group's launch template")
	o.TakeEffect = "nodeadm reads it when an instance starts. Put it in a new version of the launch template, and replace the nodes."
	return o
}()

func limits(v choice.Values) []*choice.Error {
	return append(target.LimitsOfADistribution(v, "EKS", oldest), target.Refusals(v,
		"runtime init gpu", "The node's image decides that: Amazon's have systemd and containerd, and one is for GPUs.",
		"role control-plane-endpoint cert-san kube-proxy pod-cidr image-repository", "EKS runs the control plane and its add-ons, and a node's file cannot change them.",
		"node-name node-ip", "nodeadm takes the node's name and address from its instance.",
		"registry-mirror registry-ca registry-insecure", "A NodeConfig has no field for registries. They take files in /etc/containerd/certs.d.",
		"hugepages", "A NodeConfig has no field for kernel parameters.")...)
}

func thresholds() desired.Object {
	return desired.Object{"memory.available": "100Mi", "nodefs.available": "10%", "nodefs.inodesFree": "5%"}
}

func adapt(n *desired.Node) {
	target.LeaveToDistribution(n, thresholds())
	n.Sysctls = nil // The image has those that protectKernelDefaults needs, as nodeadm always sets that.
	for _, field := range guide.If(n.Has("reserved-cpus"), []string{"kubeReservedCgroup", "systemReservedCgroup"}) {
		n.Cause = "reserved-cpus"
		n.Set(desired.ForNode, field, "", "The kubelet refuses reserved CPUs beside the cgroup that nodeadm names here.")
	}
	if n.Get("reserve") == string(choice.ReserveNone) && n.Settings.Value("kubeReserved") == nil {
		n.Cause = "reserve"
		n.Set(desired.ForNode, "kubeReserved", desired.Object{"cpu": "0", "memory": "0", "ephemeral-storage": "0"}, "You chose to reserve nothing. Left out, nodeadm would.")
	}
}

func files(n *desired.Node) ([]render.File, error) {
	spec := guide.If(n.ServiceCIDR != n.Installer.ServiceCIDR(), render.Entry("cluster", desired.Object{"cidr": n.ServiceCIDR}))
	var flags []string
	for _, flag := range n.Flags {
		flags = append(flags, flag.String())
	}
	spec += render.Section("kubelet", render.Section("config", render.Explained(n.Settings.Chosen())[1:])+guide.If(flags != nil, render.Entry("flags", flags)))
	// The instance's metadata service and the VPC's own names must go round the proxy.
	if variables := n.ProxyVariables(",169.254.169.254,.internal"); variables != nil {
		var environment edit.Pairs
		for _, variable := range variables {
			name, value, _ := strings.Cut(variable, "=")
			environment = append(environment, edit.Pair{Key: name, Value: value})
		}
		spec += "# Images from v20251007 read this. NO_PROXY must also cover the VPC's range, and the cluster's endpoint and service range.\n" +
			render.Entry("instance", desired.Object{"environment": desired.Object{"default": environment}})
	}
	return []render.File{{
		Name: fileName, Apply: render.Create, IsChecked: true, Note: "The node's settings, over nodeadm's defaults. Put it in the launch template's user data.",
		Content: render.Header(n) + guide.If(n.Settings.Value("maxPods") == nil, "# nodeadm works out the pod limit from the instance type.\n") +
			"apiVersion: " + group + "/v1alpha1\nkind: NodeConfig\n" + render.Section("spec", spec),
	}, target.Picture(n, "nodeadm")}, nil
}

func guideOf(b guide.Bundle) guide.Guide {
	steps := []guide.Step{{
		Title: "Make the user data",
		Do: guide.Join(guide.P("A managed node group takes only MIME. If the launch template has user data, add this part to it instead: a later NodeConfig overrides an earlier one."),
			guide.Sh(`{`, `  printf '%s\n' 'MIME-Version: 1.0' 'Content-Type: multipart/mixed; boundary="KGEN"' '' --KGEN 'Content-Type: application/`+group+`' ''`,
				"  cat "+fileName, `  printf '%s\n' '' --KGEN--`, "} >user-data.mime"),
			guide.P("EKS adds the cluster's details for a managed node group with its own image. For any other, add `name`, `apiServerEndpoint`, `certificateAuthority` and `cidr`",
				"under `spec.cluster`; `aws eks describe-cluster` prints them.",
				guide.If(b.Swap.OnHost(), "**A NodeConfig makes no swap.** Add a part with a script that does."),
				guide.If(b.Node.Settings.Value("maxPods") != nil, "With the VPC CNI, a pod limit above the instance type's own needs prefix delegation."))),
		Verify: guide.Test("kgen check --kubernetes " + b.Kubernetes.String() + " user-data.mime"),
	}, {
		Title: cmp.Or(guide.If(b.From == 0, "Create the node group"), "Replace the nodes"),
		Do: guide.P("Put `user-data.mime` in a new version of the launch template, with an Amazon Linux 2023 image for", b.Kubernetes.String()+".",
			cmp.Or(guide.If(b.From == 0, "Create the node group from that version."), "Update the node group to that version, which drains and replaces each node."),
			"If a node does not join, `journalctl -u nodeadm-config -u kubelet` on it says why."),
		Rollback: guide.P(cmp.Or(guide.If(b.From == 0, "delete the node group."), "update the node group to the launch template's earlier version.")),
	}}
	caveat := guide.P("What kgen knows of nodeadm was read in its source. Real kubelets have run on its defaults with such files; nodeadm itself was not run.")
	return b.ForOwner(owner, "Run the commands on your own computer, in the folder of these files.", caveat, guide.Step{}, guide.Step{},
		guide.Part{Title: "Give the nodes the file", Steps: steps})
}
