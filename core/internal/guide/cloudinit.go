package guide

import (
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/installer"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/render"
)

// Preparation returns the commands of a new node's steps, up to the one that needs the cluster's credentials.
// What the machine's image already has is not installed again.
func Preparation(p *plan.Plan, files []render.File) string {
	w := writer{Host: HostOf(p), p: p, files: files}
	last := w.installKubeadmFiles()
	if !w.Kubeadm {
		last = w.installKubeletConfig()
	}
	unless := func(program string, steps ...Step) string {
		// A here-document's lines cannot be indented.
		return "if ! command -v " + program + " >/dev/null; then\n" + commands(steps...) + "\nfi"
	}
	// A runtime on the wrong driver starts and looks well, so its test runs too.
	runtime := w.configureRuntime()
	return Lines(commands(w.prepareOpenRC(), w.prepareKernel(), w.prepareSwap()),
		unless(w.Runtime.Program(), w.installRuntime()), commands(runtime), shellBlocks(runtime.Verify),
		unless("kubelet", w.PrepareInstaller(), w.installKubernetes()), commands(w.prepareServices(false), last))
}

// commands returns what the steps do, each under its title.
func commands(steps ...Step) string {
	var texts []string
	for _, step := range steps {
		texts = append(texts, If(step.Title != "", "# "+step.Title+"."), shellBlocks(step.Do))
	}
	return Lines(texts...)
}

// shellBlocks returns the content of the blocks that [Sh] made.
func shellBlocks(markdown string) string {
	var lines []string
	fence := ""
	for line := range strings.SplitSeq(markdown, "\n") {
		switch {
		case fence == "" && strings.HasPrefix(line, "```") && strings.HasSuffix(line, "`sh"):
			fence = strings.TrimSuffix(line, "sh")
		case line == fence:
			fence = ""
		case fence != "":
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// bootWithCloudInit stands in for the steps of [Preparation].
func (w writer) bootWithCloudInit() Step {
	if !w.p.CloudInit {
		return Step{}
	}
	next := w.giveCredentials().Title
	if w.Kubeadm {
		next = w.initCluster().Title
		if w.Role == choice.Worker {
			next = w.join().Title
		}
	}
	return Step{
		Title: "Boot the machine with cloud-init",
		Do: Sentences("Give "+Code(installer.CloudConfigName)+" to a new machine as its user data. It does the steps from here to **"+next+"**, where you go on, in "+Code(installer.BundleDir)+".",
			"It holds no secret, since anything on the machine may be able to read its user data.",
			If(w.Runtime == choice.CRIO || w.p.UsesCRIDockerd(), "The machine's image must already have "+w.runtimeName()+"."),
			If(w.openRC(), "If cgroups were mounted in the other layout, reboot once it has finished.")),
		Verify: Join("on the machine. If it fails, `/var/log/cloud-init-output.log` says why. The steps below have further tests.", Sh("cloud-init status --wait")),
		Back:   "delete the machine.",
	}
}
