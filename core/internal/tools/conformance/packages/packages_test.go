//go:build conformance && linux

// Package packages_test runs a guide's package steps with real apt and dnf, against signed repositories on loopback.
// testdata/publish.sh says which minor has which key.
package packages_test

import (
	_ "embed"
	"regexp"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
	"github.com/kgen-project/kgen/core/internal/tools/need"
	"github.com/kgen-project/kgen/core/internal/tools/steps"
)

// earlierScript is an older install-kubernetes.sh that nodes may have run. It leaves a list and a key for each minor.
//
//go:embed testdata/earlier-script.sh
var earlierScript string

var (
	apt2 = system{"apt2", "bookworm", "apt dpkg"}
	apt3 = system{"apt3", "trixie", "apt dpkg"}
	// From Debian 13, rpm checks signatures with Sequoia, as on Fedora and RHEL 10.
	dnf4        = system{"dnf4", "bookworm", "dnf rpm"}
	dnf4Sequoia = system{"dnf4-sequoia", "trixie", "dnf rpm"}
	dnf5        = system{"dnf5", "forky", "dnf5 rpm"}
	usual       = []system{apt2, apt3, dnf4, dnf5}
)

func on(t *testing.T, systems []system, test func(*node)) {
	t.Helper()
	need.Root(t)
	t.Parallel()
	for _, s := range systems {
		t.Run(s.name, func(t *testing.T) {
			if s.suite == dnf5.suite && !harness.Full() {
				t.Skip("Debian's testing suite changes daily, so only KGEN_RELEASES=all runs its dnf5")
			}
			t.Parallel()
			test(newNode(t, s))
		})
	}
}

// guide saves the script as a guide does, and returns the guide's commands that run it. from is empty for a new node.
func (n *node) guide(from, to string) string {
	n.t.Helper()
	choices := core.Choices{"kubernetes": {to}}
	if from != "" {
		choices["from"] = []string{from}
	}
	result, err := core.Generate(choices)
	must(n.t, err)
	var commands []string
	for _, file := range result.Files {
		if !strings.HasSuffix(file.Name, ".md") {
			continue
		}
		for _, step := range steps.Parse(file.Content) {
			for _, block := range step.Do {
				if strings.HasPrefix(block, "cat >install-kubernetes.sh") {
					n.run(block)
				}
				commands = append(commands, regexp.MustCompile(`(?m)^sh install-kubernetes\.sh .*`).FindAllString(block, -1)...)
			}
		}
	}
	if len(commands) == 0 {
		n.t.Fatalf("the guide for %v does not run the script", choices)
	}
	return strings.Join(commands, "\n")
}

func (n *node) wantVersion(version string) {
	n.t.Helper()
	if got := n.run("kubelet; kubeadm; kubectl; test -x /opt/cni/bin/loopback"); got != strings.Repeat("v"+version+"\n", 3) {
		n.t.Fatalf("the programs are %q, want %s", got, version)
	}
}

// sources returns a digest of the node's repositories, and of what the script may have left in /run.
func (n *node) sources() string {
	n.t.Helper()
	return n.run("find /etc/apt /etc/yum.repos.d /run -type f -exec sha256sum {} + 2>/dev/null | sort")
}

func (n *node) wantSources(want string) {
	n.t.Helper()
	if got := n.sources(); got != want {
		n.t.Fatalf("the sources changed from\n%s\nto\n%s", want, got)
	}
}

// update is the node's routine update, which must work.
func (n *node) update() {
	n.t.Helper()
	if n.isApt() {
		n.run("apt-get update --error-on=any; apt-get dist-upgrade -y")
	} else {
		n.run("dnf upgrade -y --refresh")
	}
}

// addRepository lists a minor, with that minor's copy of the key, as Kubernetes' own instructions do.
func (n *node) addRepository(minor string) {
	n.t.Helper()
	address := "https://pkgs.k8s.io/core:/stable:/v" + minor
	n.run("curl -fsS -o /etc/mine.asc " + address + "/deb/Release.key")
	if n.isApt() {
		n.write("/etc/apt/sources.list.d/kubernetes.list", "deb [signed-by=/etc/mine.asc] "+address+"/deb/ /\n")
		return
	}
	n.write("/etc/yum.repos.d/kubernetes.repo", "[kubernetes]\nname=Kubernetes\nbaseurl="+address+"/rpm/\n"+
		"gpgcheck=1\ngpgkey=file:///etc/mine.asc\nexclude=kubelet kubeadm kubectl kubernetes-cni\n")
}

// The copies of the key that 1.27 and 1.28 serve have expired.
func TestInstallRepeatUpgradeAndGoBack(t *testing.T) {
	on(t, []system{apt2, apt3, dnf4, dnf4Sequoia, dnf5}, func(n *node) {
		before, install := n.sources(), n.guide("", "1.27")
		n.run("umask 077\n" + install)
		n.wantVersion("1.27.10")
		n.run(install)
		n.wantVersion("1.27.10")
		n.run(n.guide("1.27", "1.28"))
		n.wantVersion("1.28.0")
		n.run(install)
		n.wantVersion("1.27.10")
		n.wantSources(before)

		n.addRepository("1.37")
		n.update()
		n.wantVersion("1.27.10")
	})
}

func TestFailureLeavesNothingBehind(t *testing.T) {
	on(t, usual, func(n *node) {
		before, install := n.sources(), n.guide("", "1.37")
		for _, lost := range []string{`Release\.key`, `v1\.37/.*(InRelease|repomd\.xml)`, `kubelet.*\.(deb|rpm)`} {
			n.lose(lost)
			n.fails(install, "404")
			n.wantSources(before)
		}
		n.restore()
		n.fails(n.guide("", "1.29"), "NO_PUBKEY", "Missing key", "GPG check FAILED", "Signature verification failed")
		n.wantSources(before)
		n.run("test ! -e /usr/bin/kubelet")
		n.update()

		// Without word of the newest release, the minor's own copy of the key serves.
		n.lose(`stable-1\.txt`)
		n.run(install)
		n.wantVersion("1.37.0")
	})
}

// Only apt 2 refuses a signature that was made before its key expired.
func TestExpiredKeyIsRefusedUntilItIsRenewed(t *testing.T) {
	on(t, []system{apt2}, func(n *node) {
		before, install := n.sources(), n.guide("", "1.27")
		n.lose(`v1\.37/`)
		n.fails(install, "EXPKEYSIG")
		n.wantSources(before)
		n.update()
		n.restore()
		n.run(install)
		n.wantVersion("1.27.10")
	})
}

// rpm keeps the copy of a key that it imported first, and 1.37 was signed after that copy expired.
func TestExpiredKeyInRPM(t *testing.T) {
	on(t, []system{dnf4, dnf4Sequoia, dnf5}, func(n *node) {
		n.run("curl -fsSO https://pkgs.k8s.io/core:/stable:/v1.27/rpm/repodata/repomd.xml.key; rpm --import repomd.xml.key")
		n.run(n.guide("", "1.37"))
		n.wantVersion("1.37.0")
	})
}

func TestUsersOwnRepositoryIsKept(t *testing.T) {
	on(t, usual, func(n *node) {
		n.addRepository("1.27")
		if n.isApt() {
			const line = "deb [signed-by=/etc/apt/keyrings/kubernetes-1.28.asc] https://pkgs.k8s.io/core:/stable:/v1.28/deb/ /\n"
			n.write("/etc/apt/sources.list.d/kubernetes-1.28.list", "# Mine.\n"+line)
			n.write("/etc/apt/sources.list.d/mine.sources",
				"Types: deb\nURIs: https://pkgs.k8s.io/core:/stable:/v1.37/deb/\nSuites: /\nSigned-By: /etc/mine.asc\n")
		} else {
			n.run("echo 'exclude=kube*' >>/etc/dnf/dnf.conf")
		}
		before := n.sources()
		n.run(n.guide("", "1.27"))
		n.wantVersion("1.27.10")
		n.wantSources(before)
	})
}

func TestMendsWhatTheEarlierScriptLeft(t *testing.T) {
	on(t, usual, func(n *node) {
		n.write("/root/earlier.sh", earlierScript)
		const earlier = "sh earlier.sh 1.27 kubelet kubeadm kubectl"
		switch n.system {
		case apt2:
			n.fails(earlier, "EXPKEYSIG")
			n.fails("apt-get update", "is not signed")
		case dnf5:
			n.fails(earlier, "exclude")
		default:
			n.run(earlier)
		}
		n.run(n.guide("1.27", "1.28"))
		n.update()
		n.wantVersion("1.28.0")
	})
}

// Debian 13 refuses version 3 signatures, and the script does not loosen that.
func TestVersion3Signature(t *testing.T) {
	on(t, []system{apt2, apt3}, func(n *node) {
		before, install := n.sources(), n.guide("", "1.30")
		if n.system == apt2 {
			n.run(install)
			n.wantVersion("1.30.0")
		} else {
			n.fails(install, "Signature Packet v3")
		}
		n.wantSources(before)
		n.update()
	})
}
