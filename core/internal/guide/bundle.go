package guide

import (
	"cmp"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/render"
)

// A Bundle is a desired node with the files that a target made of it. Its methods return steps for that target's guide.
type Bundle struct {
	Host
	Node  *desired.Node
	Files []render.File
}

// Of returns a node's bundle.
func Of(n *desired.Node, files []render.File) Bundle {
	return Bundle{Host: Host{Values: n.Values, Kubeadm: n.Installer == choice.Kubeadm}, Node: n, Files: files}
}

// Installer is the part of a guide that depends on how a person installs the kubelet.
type Installer struct {
	// Programs are installed on a new node. Setup then runs, and the files of these names are put in place.
	Programs, Files []string
	Setup           string
	// Start starts a new node's kubelet, and Reset is the command that undoes that.
	Start []Step
	Reset string
	// Cluster changes the cluster's settings before an existing node is drained, and Settings then change the node's.
	Cluster, Settings []Step
}

func (b Bundle) isNew() bool { return b.From == 0 }

// ForNode returns the guide for the one situation that the choices describe: a new node, or one that runs a release.
func (b Bundle) ForNode(installer Installer) Guide {
	rows := [][]string{{"File", "On the node"}}
	for _, file := range b.Files {
		if file.Path != "" {
			rows = append(rows, []string{Code(file.Name), Code(file.Path) + If(file.Apply == render.WrittenByKubeadm, ", which kubeadm writes: do not copy it")})
		}
	}
	g := Guide{
		Title: "Set up a new " + b.describe(b.Init.Title()),
		Intro: Join(b.provenance(), Table(rows...), P(
			"Run the commands as root on the node, in the folder of these files, unless a step names another machine.",
			"Set `NODE` to "+cmp.Or(If(b.Has("node-name"), Code(b.Get("node-name"))), "the node's name, which is usually its host name")+". A **Verify** block prints `ok` if all is well; a service may need a minute first.")),
	}
	if b.isNew() {
		g.Parts = b.newNode(installer)
		return g
	}
	g.Title = "Configure an existing " + b.describe(b.Init.Title())
	g.Parts = []Part{{Title: "Prepare", Steps: append(b.Tasks(desired.First, ""), b.testHost(), b.saveScripts())}}
	if b.From < b.Kubernetes {
		g.Title = "Upgrade from " + b.From.String() + " to a " + b.describe(b.Init.Title())
		g.Intro = Join(g.Intro, P(OneMinorAtATime, "The kubelet's files are for", b.Kubernetes.String(), "only, so they come last.",
			"Before each upgrade, `kgen check --root / --kubernetes` with the next minor lists the settings of your own that it would refuse."))
		g.Parts[0].Steps = append(g.Parts[0].Steps, If(b.Role != choice.Worker, b.At(b.From).BackUpEtcd()), b.PrepareInstaller())
		g.Parts = append(g.Parts, Upgrades(b.hops())...)
	}
	g.Parts = append(g.Parts, b.existingNode(installer))
	return g
}

func (b Bundle) describe(tool string) string {
	return "Kubernetes " + b.Kubernetes.String() + " " + cmp.Or(If(b.Role == choice.Worker, "worker"), If(b.Role == choice.ControlPlaneJoin, "additional ")+"control-plane node") + " with " + b.runtimeName() + " and " + tool
}

// provenance says what made the guide, and how far it can be trusted.
func (b Bundle) provenance() Blocks {
	return Join(P("This guide and its files come from", Code(b.Node.Command)+"."),
		Caution(If(!b.Kubernetes.Verified(), "No real "+b.Kubernetes.String()+" kubelet has checked these files. What kgen knows of this release was read in its source.")))
}

// Healthy returns the commands that fail unless the kubelet answers, and has made the pods' cgroup with the chosen driver.
func (b Bundle) Healthy() string {
	settings := b.Node.Settings
	// The answer is "ok", so it is not shown: it would pass for that of the whole test.
	answers := cmp.Or(If(b.openRC(), "wget -qO"), "curl -fsS -o") + " /dev/null http://127.0.0.1:10248/healthz"
	if settings.Value("healthzPort") != nil || settings.Value("healthzBindAddress") != nil {
		answers = b.Running("kubelet")
	}
	return All(answers, b.DriverArrived())
}

// DriverArrived tests the cgroup that the kubelet made for pods, since /configz can show a driver that is not in use.
func (b Bundle) DriverArrived() string {
	return If(b.Node.Settings.Value("cgroupRoot") == nil && b.Node.Settings.Value("cgroupsPerQOS") != false,
		"test -d /sys/fs/cgroup/"+If(b.Cgroup == choice.CgroupV1, "memory/")+"kubepods"+If(b.CgroupDriver == choice.DriverSystemd, ".slice"))
}
