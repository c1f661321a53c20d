// Package manual is the target for a kubelet that a person installs, with its own file and service.
package manual

import (
	"slices"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/render"
	"github.com/kgen-project/kgen/core/internal/target"
	"github.com/kgen-project/kgen/core/internal/target/cloudinit"
)

// Target writes the kubelet's file and its service.
var Target = target.Target{
	Option: choice.Option{Value: string(choice.Manual), Label: "Manual", Help: "You install the kubelet and its service yourself."},
	Files: func(n *desired.Node) ([]render.File, error) {
		files := slices.Concat([]render.File{render.KubeletConfig(n)}, render.RuntimeFiles(n), render.ServiceFiles(n), render.KernelFiles(n), render.Manifests(n))
		return cloudinit.Add(n, files, installer), nil
	},
	Guide: func(b guide.Bundle) guide.Guide { return b.ForNode(installer(b)) },
}

func installer(b guide.Bundle) guide.Installer {
	const name = "kubelet"
	flags := render.JoinFlags(b.Node.OwnFlags(), " ")
	start := guide.Step{
		Title:  "Start the kubelet",
		Do:     guide.Join(credentials(b), guide.P(b.AddressNote()), guide.Sh(b.Enable("kubelet"), b.Restart("kubelet"))),
		Verify: guide.Join(guide.Test(b.Healthy()), b.KubeletLog()),
	}
	settings := guide.Step{
		Title: "Install the kubelet's settings",
		Do: guide.Join(guide.P("A flag would override the file, so this also looks for those.",
			guide.If(flags != "", "Add these, which have no field, to the kubelet's service: "+guide.Code(flags)+".")),
			guide.Sh(detectResolver(b), guide.All(guide.TestFlags(b.OverridingFlags()), b.Put(name, b.Named(render.KubeletConfigName)...)))),
		Rollback: guide.Sh(b.Restore(name)),
	}
	return guide.Installer{
		Programs: []string{"kubelet", "kubectl"}, Files: []string{render.KubeletConfigName},
		Setup: guide.Lines("mkdir -p "+catalog.ManifestsDir, detectResolver(b)),
		Start: []guide.Step{start}, Settings: []guide.Step{settings},
		Reset: guide.Lines(b.Service("stop", "kubelet"), guide.If(b.Init == choice.Systemd, b.Service("disable", "kubelet")), "rm -f "+desired.BootstrapKubeconfigPath),
	}
}

// detectResolver returns the commands that do what kubeadm does by itself.
func detectResolver(b guide.Bundle) string {
	return guide.If(b.Init == choice.Systemd && b.Node.Settings.Value("resolvConf") == nil,
		"if systemctl is-active --quiet systemd-resolved && ! grep -q '^resolvConf:' "+render.KubeletConfigName+"; then\n"+
			"  echo 'resolvConf: "+catalog.ResolvedConfPath+"' >>"+render.KubeletConfigName+"\nfi")
}

func credentials(b guide.Bundle) guide.Blocks {
	const config = "  kubectl config --kubeconfig " + desired.BootstrapKubeconfigPath
	values := target.LeftToTheCluster(b.Node)
	return guide.Join(guide.P(
		guide.If(b.Role != choice.Worker, "kgen does not make a control plane: put your own certificates on the node, and the static pods of etcd, the API server, "+
			"the controller manager and the scheduler in "+guide.Code(catalog.ManifestsDir)+". The API server's `--service-cluster-ip-range` must be "+guide.Code(b.ServiceCIDR)+
			guide.If(b.PodCIDR != "", ", and the controller manager's `--cluster-cidr` "+guide.Code(b.PodCIDR))+"."),
		"Copy the cluster's CA certificate to "+guide.Code(desired.ClientCAPath)+". Set `API_SERVER` to the API server's host and port, and `TOKEN` to a bootstrap token.",
		"The kubelet trades the token for a certificate of its own, which the cluster must be set up to approve."),
		guide.If(values != nil, guide.Join(guide.P("Your control plane must do what these do under kubeadm:"), guide.Fence("yaml", guide.Lines(values...)))),
		guide.Sh("if [ ! -e "+desired.BootstrapKubeconfigPath+" ]; then",
			config+` set-cluster default --server "https://${API_SERVER:?}" --certificate-authority `+desired.ClientCAPath,
			config+` set-credentials bootstrap --token "${TOKEN:?}"`,
			config+" set-context default --cluster default --user bootstrap",
			config+" use-context default", "fi"))
}
