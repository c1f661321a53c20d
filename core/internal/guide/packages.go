package guide

import (
	"cmp"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/quote"
)

const installerName = "install-kubernetes.sh"

const installerScript = `#!/bin/sh
# Usage: sh install-kubernetes.sh MINOR PACKAGE...
set -eu
minor=$1
shift
name=kubernetes-$minor
repository=https://pkgs.k8s.io/core:/stable:/v$minor
if command -v apt-get >/dev/null; then
  key=/etc/apt/keyrings/$name.asc
  list=/etc/apt/sources.list.d/$name.list
  install -d -m 755 /etc/apt/keyrings
  [ -e "$key" ] || curl -fsSL -o "$key" "$repository/deb/Release.key"
  grep -qrsF "$repository/" /etc/apt/sources.list /etc/apt/sources.list.d ||
    echo "deb [signed-by=$key] $repository/deb/ /" >>"$list"
  apt-get update
  for package; do
    apt-get install -y --allow-change-held-packages --allow-downgrades \
      -o Dpkg::Options::=--force-confold "$package=$minor.*"
    apt-mark hold "$package"
  done
else
  [ -e "/etc/yum.repos.d/$name.repo" ] || printf '%s\n' "[$name]" "name=Kubernetes $minor" \
    "baseurl=$repository/rpm/" gpgcheck=1 "gpgkey=$repository/rpm/repodata/repomd.xml.key" \
    "exclude=kubelet kubeadm kubectl" >"/etc/yum.repos.d/$name.repo"
  for package; do
    dnf install -y --setopt=disable_excludes=all "$package-$minor.*"
  done
fi
`

func (h Host) usesInstaller() bool { return h.Kubeadm && !h.openRC() && h.Release.HasPackages() }

// PrepareInstaller writes the script that [Host.Install] runs. It must come before the first
// install of a release that has packages; ask the host at the last release to be installed.
func (h Host) PrepareInstaller() Step {
	if !h.usesInstaller() {
		return Step{}
	}
	return Step{
		Title: "Prepare the package installer",
		Do: Join("Each minor from "+catalog.First(catalog.Release.HasPackages).String()+" has a package repository of its own at `pkgs.k8s.io`. "+
			"The older `apt.kubernetes.io` and `yum.kubernetes.io` are shut down: if the node still lists one, comment it out, or every update fails. "+
			"This script adds one minor's repository, installs from it, and holds the packages so that a routine update cannot move them.",
			Sh("cat >"+installerName+" "+quote.Heredoc(installerScript))),
		Verify: Test("sh -n " + installerName),
		Back:   Sh("rm " + installerName),
	}
}

// Install returns the commands that install the host's release of "kubelet", "kubeadm" or "kubectl".
// They need the internet.
func (h Host) Install(programs ...string) string {
	minor := h.Release.String()
	switch {
	case h.usesInstaller():
		return "sh " + installerName + " " + minor + " " + strings.Join(programs, " ")
	case h.Kubeadm && h.openRC():
		return "apk add --upgrade '" + strings.Join(programs, "~"+minor+"' '") + "~" + minor + "'"
	}
	commands := []string{
		"version=$(curl -fsSL https://dl.k8s.io/release/stable-" + minor + ".txt)",
		"arch=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')",
	}
	folder := quote.Shell(cmp.Or(h.BinDir, "/usr/bin/"))
	for _, program := range programs {
		commands = append(commands, `curl -fsSLO "https://dl.k8s.io/release/$version/bin/linux/$arch/`+program+`" && install `+program+" "+folder)
	}
	return Lines(commands...)
}

// InstallNote says what a person must know about where [Host.Install] gets its programs.
func (h Host) InstallNote() string {
	switch {
	case h.Kubeadm && h.openRC():
		return "Each Alpine branch packages one minor, so `/etc/apk/repositories` must name the community repository of a branch that has " +
			h.Release.String() + ". On Gentoo, use `emerge`."
	case h.openRC():
		return "The released kubelet may need glibc: on Alpine, run `apk add curl gcompat` first."
	case h.Kubeadm && !h.Release.HasPackages():
		return "No package repository has " + h.Release.String() + " any more, so these are the released binaries."
	}
	return ""
}

// isInstalled returns the command that fails unless the kubelet is of the host's release.
func (h Host) isInstalled() string { return "kubelet --version | grep -F v" + h.Release.String() + "." }
