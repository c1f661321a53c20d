package guide

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/render"
)

func (h Host) runtimeName() string {
	return h.Runtime.Title() + If(h.UsesCRIDockerd(), " (cri-dockerd)")
}

// installPackages returns the command that installs packages under Debian's, Fedora's or Alpine's names.
func (h Host) installPackages(apt, dnf, apk string) string {
	apt, dnf = "apt-get update && apt-get install -y "+apt, "dnf install -y "+dnf
	switch manager := h.OS().Packages; {
	case h.openRC():
		return "apk add " + apk
	case manager == choice.Apt:
		return "{ " + apt + "; }"
	case manager == choice.Dnf:
		return dnf
	}
	return "if command -v apt-get >/dev/null; then " + apt + "; else " + dnf + "; fi"
}

// fromVendor returns the commands that install a runtime which the family does not package, or "".
func (h Host) fromVendor() string {
	// Read in cri-o/packaging, README.md.
	crio, hasCRIO := "https://download.opensuse.org/repositories/isv:/cri-o:/stable:/v"+h.Kubernetes.String(), h.Runtime == choice.CRIO && h.Kubernetes.HasCRIOPackages()
	switch name := h.OS().Name; {
	case hasCRIO && h.OS().Packages == choice.Dnf:
		return "{ printf '%s\\n' '[cri-o]' name=CRI-O baseurl=" + crio + "/rpm/ gpgcheck=1 \\\n    gpgkey=" + crio +
			"/rpm/repodata/repomd.xml.key >/etc/yum.repos.d/cri-o.repo &&\n  dnf install -y cri-o; }"
	case hasCRIO && h.OS().Packages == choice.Apt:
		const key = "/etc/apt/keyrings/cri-o.asc"
		return "{ install -d -m 755 /etc/apt/keyrings &&\n  curl -fsSL -o " + key + " " + crio + "/deb/Release.key &&\n  echo 'deb [signed-by=" + key + "] " + crio +
			"/deb/ /' >/etc/apt/sources.list.d/cri-o.list &&\n  apt-get update && apt-get install -y cri-o; }"
	case name == choice.RHEL && h.Runtime != choice.CRIO:
		return "{ curl -fsSL -o /etc/yum.repos.d/docker-ce.repo https://download.docker.com/linux/rhel/docker-ce.repo &&\n  dnf install -y " +
			cmp.Or(If(h.Runtime == choice.Docker, "docker-ce"), "containerd.io") + "; }"
	}
	return ""
}

// installRuntime installs the runtime. One that the node has stays, since two vendors' packages conflict.
func (h Host) installRuntime() Step {
	install, version := h.installPackages("containerd", "containerd", "containerd containerd-ctr"), h.AssumeRuntime()
	switch h.Runtime {
	case choice.CRIO:
		install = h.installPackages("cri-o", "cri-o", "cri-o")
		version.Advice += If(h.fromVendor() == "",
			" Most distributions need CRI-O's own repository first: see [cri-o/packaging](https://github.com/cri-o/packaging).")
	case choice.Docker:
		install = h.installPackages("docker.io", "moby-engine", "docker")
	}
	return Step{
		Title:    "Install " + h.runtimeName(),
		Do:       Join(P(version.Advice), Sh("command -v "+h.Runtime.Program()+" ||\n  "+cmp.Or(h.fromVendor(), install), If(h.UsesCRIDockerd(), h.installCRIDockerd()))),
		Verify:   Test(version.Command, If(h.UsesCRIDockerd(), "cri-dockerd --version")),
		Rollback: P("remove the package, if this step installed it."),
	}
}

// installCRIDockerd downloads a release, since few distributions package it.
func (h Host) installCRIDockerd() string {
	const version = catalog.CRIDockerdVersion
	units := "curl -fsSL -o '/etc/systemd/system/cri-docker.#1' \\\n" +
		"  'https://raw.githubusercontent.com/Mirantis/cri-dockerd/v" + version + "/packaging/systemd/cri-docker.{service,socket}'"
	return "if ! command -v cri-dockerd; then\n" + render.Indent(All(architecture,
		`curl -fsSL "https://github.com/Mirantis/cri-dockerd/releases/download/v`+version+"/cri-dockerd-"+version+`.$arch.tgz" | tar -xz`,
		"install cri-dockerd/cri-dockerd /usr/bin/", If(!h.openRC(), units)), "  ") + "\nfi"
}

// installCNIPlugins is needed unless the kubelet's package brings them to the chosen folder.
func (b Bundle) installCNIPlugins() string {
	folder := b.CNIBinDir
	return If(!b.usesInstaller() || folder != choice.DefaultCNIBinDir, "if [ ! -x "+folder+"/loopback ]; then\n"+render.Indent(Lines(
		b.installPackages("containernetworking-plugins", "containernetworking-plugins", "cni-plugins"), "mkdir -p "+folder,
		`for plugin in /usr/lib/cni/* /usr/libexec/cni/*; do`,
		`  [ ! -f "$plugin" ] || [ -e "`+folder+`/${plugin##*/}" ] || cp "$plugin" `+folder+"/", "done"), "  ")+"\nfi")
}

func (b Bundle) configureRuntime() Step {
	const name = "runtime"
	services := b.Services()
	return Step{
		Title: "Configure " + b.runtimeName(),
		Do: Join(P("This gives it the kubelet's cgroup driver, the pause image and the CNI folder.", If(b.Runtime == choice.Docker, "Restarting Docker stops its containers.")),
			Sh(b.Put(name, render.RuntimeFiles(b.Node)...)), Sh(b.Restart(services...), b.Enable(services...))),
		Verify:   Test(b.RuntimeHasDriver(), b.Running(services...)),
		Rollback: Sh(b.Restore(name), b.Restart(services...)),
	}
}

// RuntimeHasDriver returns the commands that fail unless the runtime uses the chosen driver for every handler.
func (b Bundle) RuntimeHasDriver() string {
	isSystemd := b.CgroupDriver == choice.DriverSystemd
	switch b.Runtime {
	case choice.Docker:
		return "docker info --format '{{.CgroupDriver}}' | grep -x " + string(b.CgroupDriver)
	case choice.CRIO:
		// Some versions print only what differs from the default, which is systemd.
		return If(isSystemd, "! ") + `crio config 2>/dev/null | grep '^ *cgroup_manager = "cgroupfs"'`
	}
	const dump = "containerd config dump | grep -i 'SystemdCgroup = %t'"
	return All(If(isSystemd, fmt.Sprintf(dump, true)), "! "+fmt.Sprintf(dump, !isSystemd))
}

// AssumeRuntime tests the runtime's version.
func (h Host) AssumeRuntime() Assumption {
	var text, pattern string
	switch version := h.RuntimeVersion; {
	case version.Known():
		text, pattern = "The runtime's file is for "+h.runtimeName()+" "+version.String()+".", fmt.Sprintf(`%d\.0?%d\.`, version.Major, version.Minor)
	case h.Runtime == choice.CRIO:
		text, pattern = "CRI-O's minor must be Kubernetes', "+h.Kubernetes.String()+".", strings.ReplaceAll(h.Kubernetes.String(), ".", `\.`)+`\.`
	case h.Runtime == choice.Docker && h.Cgroup == choice.CgroupV2:
		text, pattern = "On cgroup v2, Docker must be 20.10 or later.", `[2-9][0-9]\.`
	case h.Runtime == choice.Docker:
		text, pattern = "Docker must be 17.03 or later.", `[1-9][0-9]\.`
	default:
		text, pattern = h.suitableContainerds()
	}
	return Assumption{Name: "runtime", Command: h.Runtime.Program() + " --version | grep -E '[ v]" + pattern + "'", Advice: text}
}

func (h Host) suitableContainerds() (text, pattern string) {
	var patterns []string
	var oldest catalog.Containerd
	runs2 := false
	for _, c := range catalog.Containerds() {
		if !h.Kubernetes.RunsContainerd(c) {
			continue
		}
		if !oldest.Known() {
			oldest = c
		}
		runs2 = c.Major == 2
	}
	if oldest.Major == 1 {
		patterns = append(patterns, fmt.Sprintf(`1\.[%d-7]`, oldest.Minor))
	}
	if runs2 {
		patterns = append(patterns, `2\.[0-9]+`)
	}
	var recommended []string
	for _, version := range h.Kubernetes.RecommendedContainerd() {
		recommended = append(recommended, version.String())
	}
	return Sentences("This kubelet needs containerd "+oldest.String()+" or later"+If(!runs2, ", and older than 2.0")+".",
			If(len(recommended) > 1, "containerd itself recommends one of these lines, from the patch shown: "+strings.Join(recommended, ", ")+".")),
		"(" + strings.Join(patterns, "|") + `)\.`
}
