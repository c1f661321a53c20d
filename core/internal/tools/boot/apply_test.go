//go:build boot

package boot

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/kgen-project/kgen/core/internal/catalog"
)

var printedCommands = regexp.MustCompile(`run as root on the node:\n+((?:  .*\n?)+)`)

// expectSetting waits for the running kubelet to have a value.
func (n *node) expectSetting(field, want string) {
	n.t.Helper()
	n.eventually(func() error {
		if got := fmt.Sprint(n.configz()[field]); got != want {
			return fmt.Errorf("the kubelet has %s: %s, want %s", field, got, want)
		}
		return nil
	})
}

func TestApply(t *testing.T) {
	const config = "/etc/containerd/config.toml"
	n := boot(t, machine{init: "systemd", releases: newestPackaged()})
	n.run("apt-get install containerd; sed -i '1i oom_score = -998 # ours' " + config)
	b := n.setUp("--role worker", config)

	n.then("a customised file keeps its settings", func(*testing.T) {
		n.run("grep -x 'oom_score = -998 # ours' " + config)
		n.expect(`cat "/proc/$(pgrep -xo containerd)/oom_score_adj"`, "-998")
		n.runPod("first", burstable, systemdBurstable)
		n.expectSettings(b)
		n.expectNoErrorFound()
	})

	const digests = "sha256sum " + config + " " + catalog.KubeletConfigPath + " " + catalog.KubeadmFlagsPath +
		" " + catalog.PatchesDir + "/*"
	before := n.run(digests)
	n.then("apply on a running node", func(t *testing.T) {
		// A worker's files do not show its release.
		choices := " --root / --kubernetes " + b.choice("kubernetes") + " --max-pods 40 --set containerLogMaxSize=50Mi"
		n.run("kgen diff" + choices + " && exit 1; test $? = 1")
		output := n.run("kgen apply" + choices)
		commands := printedCommands.FindStringSubmatch(output)
		if commands == nil {
			t.Fatalf("kgen apply prints no commands:\n%s", output)
		}
		n.expectSetting("maxPods", "110") // kgen restarts nothing.
		n.run(commands[1])
		n.expectSetting("maxPods", "40")
		n.expectSetting("containerLogMaxSize", "50Mi")
		n.run("kgen diff" + choices)
		n.expectNoErrorFound()
	})
	n.then("undo", func(t *testing.T) {
		n.run("kgen undo --root /")
		n.expect(digests, before)
		n.run("systemctl restart kubelet")
		n.expectSetting("maxPods", "110")
		n.expectSetting("containerLogMaxSize", "10Mi")
		must(t, n.awaitPod("first").faults(systemdBurstable))
	})
}
