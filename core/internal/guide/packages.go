package guide

import (
	"cmp"
	_ "embed"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/quote"
)

const (
	installerName = "install-kubernetes.sh"
	architecture  = "arch=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')"
)

//go:embed install-kubernetes.sh
var installerForAny string

// installerScript leaves out the test for apt, and the other branch, where the family is known.
func (h Host) installerScript() string {
	start, branches, _ := strings.Cut(installerForAny, "if command -v apt-get >/dev/null; then\n")
	apt, dnf, _ := strings.Cut(strings.TrimSuffix(branches, "fi\n"), "else\n")
	branch, isKnown := map[string]string{choice.Apt: apt, choice.Dnf: dnf}[h.OS().Packages]
	if !isKnown {
		return installerForAny
	}
	return start + strings.ReplaceAll("\n"+branch, "\n  ", "\n")[1:]
}

func (h Host) usesInstaller() bool { return h.Kubeadm && !h.openRC() && h.Kubernetes.HasPackages() }

// PrepareInstaller writes the script that [Host.install] runs. Ask the host at the last release to be installed.
func (h Host) PrepareInstaller() Step {
	return If(h.usesInstaller(), Step{
		Title: "Save the script that installs packages",
		Do: Join(P("This script installs the newest patch of one minor. It leaves no repository on the node, so a routine update cannot move the packages.",
			If(cmp.Or(h.From, h.Kubernetes).MayHaveOldSignatures(), "Debian 13 refuses the signatures of some old minors, such as 1.30: use Debian 12 for those."),
			If(h.From != 0, "If the node still lists `apt.kubernetes.io` or `yum.kubernetes.io`, comment that out: they are shut down, and every update would fail.")),
			Sh(save(installerName, h.installerScript()))),
	})
}

// install returns the commands that install the host's release of "kubelet", "kubeadm" or "kubectl". They need the internet.
func (h Host) install(programs ...string) string {
	minor := cmp.Or(h.minor, h.Kubernetes.String())
	switch {
	case h.usesInstaller():
		return "sh " + installerName + " " + cmp.Or(If(h.minor != "", `"`+minor+`"`), minor) + " " + strings.Join(programs, " ")
	case h.Kubeadm && h.openRC():
		return `apk add --upgrade "` + strings.Join(programs, "~"+minor+`" "`) + "~" + minor + `"`
	}
	commands := []string{`version=$(curl -fsSL "https://dl.k8s.io/release/stable-` + minor + `.txt")`, architecture}
	for _, program := range programs {
		commands = append(commands, `curl -fsSLO "https://dl.k8s.io/release/$version/bin/linux/$arch/`+program+`" && install `+program+" "+quote.Shell(cmp.Or(h.BinDir, "/usr/bin/")))
	}
	return All(commands...)
}

// installNote says what a person must know about where [Host.install] gets its programs.
func (h Host) installNote() string {
	switch {
	case h.Kubeadm && h.openRC():
		return "Each Alpine branch packages one minor, so `/etc/apk/repositories` must name the community repository of a branch that has this one. On Gentoo, use `emerge`."
	case h.openRC():
		return "The released kubelet may need glibc: on Alpine, run `apk add curl gcompat` first."
	case h.Kubeadm && !h.Kubernetes.HasPackages():
		return "No package repository has this release any more, so these are the released binaries. kubeadm also needs `conntrack` and `crictl`."
	}
	return ""
}
