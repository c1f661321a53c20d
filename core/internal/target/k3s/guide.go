package k3s

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/render"
)

func (f flavour) owner() *guide.Owner {
	program := string(f.installer)
	return &guide.Owner{
		Name: f.name, Undoes: "writes the kubelet's and containerd's files again at each start", Source: f.configPath(), How: f.upgrade,
		GoBack: "install the old release again, and on the servers restore the backup. No server goes back without it.",
		Backup: guide.Join(guide.P("A server cannot be downgraded, so this is the only rollback of an upgrade. It holds every Secret: keep it safe, and off the node,",
			"with a copy of", guide.Code(f.dataDir()+"/server/token")+".",
			guide.If(f.installer == choice.K3s, "A single server has SQLite unless it was told otherwise: stop it, and copy "+guide.Code(f.dataDir()+"/server/db")+"."),
			"On a server with embedded etcd:"), guide.Sh(program+" etcd-snapshot save")),
	}
}

func (f flavour) upgrade(h guide.Host, release string) guide.Blocks {
	other := cmp.Or(guide.If(h.Role == choice.Worker, choice.ControlPlane), choice.Worker)
	order := fmt.Sprintf("Do this on each server, one at a time, and then on each agent. The commands are for this node's role, `%s`. With the role `%s`, the service is `%s`.",
		command(h.Role), command(other), f.service(other))
	if f.installer == choice.RKE2 {
		return guide.Join(guide.P(order, "Set `VERSION` to RKE2's last patch release of", release+", in the form `v1.MINOR.PATCH+rke2r1`.",
			"If the node has RKE2 from an RPM repository, upgrade that package instead of running the script."),
			guide.Sh(guide.All(rke2Script(h.Role), "systemctl daemon-reload", h.Service("restart", h.KubeletService()))))
	}
	return guide.Join(guide.P(order, "Download the `k3s` program of the last patch release of", release, "from the releases of k3s-io/k3s, into this folder.",
		"Replacing it keeps the service as it is; the install script would drop every argument and variable that it is not given again."),
		guide.Sh(guide.All(`install -m 755 k3s "$(command -v k3s)"`, h.Service("restart", h.KubeletService()))))
}

func command(role choice.Role) string {
	return cmp.Or(guide.If(role == choice.Worker, "agent"), "server")
}

func rke2Script(role choice.Role) string {
	return `curl -sfL https://get.rke2.io | INSTALL_RKE2_VERSION="${VERSION:?}" INSTALL_RKE2_TYPE=` + command(role) + " sh -"
}

func (f flavour) guide(b guide.Bundle, owner *guide.Owner) guide.Guide {
	const name = "settings"
	files := slices.DeleteFunc(slices.Clone(b.Files), func(file render.File) bool { return file.Path == "" })
	put := guide.Step{
		Title: "Put the files in place",
		Do: guide.Join(guide.P("This script replaces a file only if nobody has edited it, and keeps a backup under `/var/lib/kgen`. **If it stops at a file**, merge the two by hand."),
			b.FilesScript(), guide.Sh(guide.All(b.Put(name, files...), guide.If(b.Named(render.SysctlName) != nil, "sysctl -p "+render.SysctlPath)))),
		Rollback: guide.Sh(b.Restore(name)),
	}
	steps := append([]guide.Step{put}, b.Tasks(desired.OnHost, "")...)
	if b.From == 0 {
		steps = append(steps, f.join(b), f.install(b))
	} else {
		steps = append(steps, restart(b)...)
	}
	caveat := guide.P("What kgen knows of", f.name, "was read in its source and its manual. A real kubelet has run on its defaults with such files;", f.name, "itself was not run.",
		guide.If(!b.Swap.OnHost(), "It lets the kubelet run beside swap, and these files leave that as it is."))
	return b.ForOwner(owner, "Run the commands as root on the node, in the folder of these files, unless a step names another machine.", caveat,
		b.TestAssumptions("Test the host", b.AssumeCgroup(), b.AssumeSwap(), b.AssumeSize()), owner.BackUp(b.Host),
		guide.Part{Title: "Set the node up", Steps: steps})
}

func (f flavour) join(b guide.Bundle) guide.Step {
	file, hasServer := f.configPath()+".d/95-join.yaml", b.Has("control-plane-endpoint")
	return guide.If(b.Role != choice.ControlPlane, guide.Step{
		Title: "Give the node the cluster's token",
		Do: guide.Join(guide.P("Set `TOKEN` to the content of", guide.Code(f.dataDir()+"/server/node-token"), "on a server.",
			guide.If(!hasServer, "Set `SERVER` to that server's address."),
			guide.If(b.Role == choice.ControlPlaneJoin && f.installer == choice.K3s, "The first server must have `cluster-init: true`, or an external datastore.")),
			guide.Sh("mkdir -p "+path.Dir(file), "(umask 077 && cat >"+file+") <<EOF", `token: "${TOKEN:?}"`,
				guide.If(!hasServer, "server: https://${SERVER:?}:"+cmp.Or(guide.If(f.installer == choice.RKE2, "9345"), "6443")), "EOF")),
		Rollback: guide.Sh("rm -f " + file),
	})
}

func (f flavour) install(b guide.Bundle) guide.Step {
	unit, suffix := b.KubeletService(), "+k3s1"
	commands := `curl -sfL https://get.k3s.io | INSTALL_K3S_VERSION="${VERSION:?}" sh -s - ` + command(b.Role)
	if f.installer == choice.RKE2 {
		commands, suffix = guide.All(rke2Script(b.Role), "systemctl enable --now "+unit), "+rke2r1"
	}
	return guide.Step{
		Title: "Install " + f.name,
		Do: guide.Join(guide.P("Set `VERSION` to its last patch release of", b.Kubernetes.String()+", in the form", guide.Code("v"+b.Kubernetes.String()+".PATCH"+suffix)+".",
			guide.If(b.Has("http-proxy"), "The download needs the proxy in `https_proxy`.")), guide.Sh(commands)),
		Verify:   guide.Join(guide.Test(b.Running(unit)), b.KubeletLog()),
		Rollback: guide.P("the installation has an uninstall script, which deletes the node's data too."),
	}
}

// restart drains a node only if its containers do not carry over. Otherwise they keep running.
func restart(b guide.Bundle) []guide.Step {
	unit := b.KubeletService()
	forget := b.ForgetChosenPolicies()
	return []guide.Step{guide.If(forget != "", b.Drain()), {
		Title:    "Restart " + unit,
		Do:       guide.Join(guide.P("A flag in the node's own `kubelet-arg` beats a drop-in; `kgen check --root /` names each that does."), guide.Sh(forget, b.Restart(unit))),
		Verify:   guide.Join(guide.Test(b.Running(unit)), b.KubeletLog()),
		Rollback: guide.P("roll the files back, and run this block again."),
	}, guide.If(forget != "", b.Uncordon())}
}
