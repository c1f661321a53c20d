package core_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/tools/steps"
)

func guideFor(t *testing.T, link string) string {
	t.Helper()
	return contents(generate(t, link))[guideName]
}

func mustLack(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%.200s", part, text)
		}
	}
}

func mustFollow(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		var found bool
		if _, text, found = strings.Cut(text, part); !found {
			t.Fatalf("%q is missing or out of order", part)
		}
	}
}

func TestANewNodesGuideIsShortAndForThatNodeAlone(t *testing.T) {
	text := guideFor(t, "")
	if lines, count := strings.Count(text, "\n"), strings.Count(text, "\n### "); lines > 220 || count > 9 {
		t.Errorf("%d lines and %d steps", lines, count)
	}
	mustFollow(t, text, "### 1. Test the host", "kubeadm init", "## Roll back", "kubeadm reset", "kgen generate --from 1.37")
	mustLack(t, text, "kubectl drain", "dockershim", "kubeadm upgrade", "**Rollback**")
}

func TestUpgradeGuideHasEachHopInOrder(t *testing.T) {
	text := guideFor(t, "kubernetes=1.38&from=1.11&swap=limited")
	mustFollow(t, text,
		"Back up etcd", "apt.kubernetes.io", "Upgrade to 1.12", "--cadvisor-port", "Upgrade to 1.15", "--allow-privileged",
		"Pin the cgroup driver", "Upgrade to 1.21", "Upgrade to 1.22", "v1beta3", "Move the kubelet to containerd", "Upgrade to 1.24", "--network-plugin",
		"Upgrade to 1.25", "k8s.gcr.io", "Upgrade to 1.26", "containerd 1.5", "Upgrade to 1.27", "--container-runtime", "Upgrade to 1.30", "UnlimitedSwap",
		"Upgrade to 1.31", "v1beta4", "Switch to cgroup v2", "Upgrade to 1.35", "--pod-infra-container-image", "Upgrade to 1.38", "containerd 1.x")
	if hops := strings.Count(text, ". Upgrade to 1."); hops != 27 {
		t.Errorf("%d hops, want 27", hops)
	}
	mustLack(t, guideFor(t, "kubernetes=1.31&from=1.29&runtime=cri-o"), "dockershim", "UnlimitedSwap", "containerd 1.", "Upgrade to 1.29")
}

func TestALongUpgradeSaysOnceWhatEachHopRepeats(t *testing.T) {
	if count := strings.Count(guideFor(t, "kubernetes=1.37&from=1.25"), "kubeadm upgrade apply"); count != 1 {
		t.Errorf("twelve hops have the command %d times", count)
	}
}

func TestEveryGuideKeepsItsRules(t *testing.T) {
	// /etc/fstab is a list of lines, and nothing else is edited in the shell.
	editor := regexp.MustCompile(`(?m)\bawk\b.*|\bsed\b.* -i .*`)
	for _, link := range []string{
		"", "init=openrc&installer=manual", "from=1.19", "from=1.33&init=openrc&cgroup=v1&role=worker",
		"from=1.22&installer=manual&runtime=docker", "from=1.37&runtime=cri-o", "kubernetes=1.23&from=1.23&role=worker&swap=limited&cgroup=v2",
	} {
		text, isDrained := guideFor(t, link), false
		for _, line := range editor.FindAllString(text, -1) {
			mustContain(t, line, "/etc/fstab")
		}
		if strings.Contains(link, "openrc") {
			mustLack(t, text, "systemctl", "journalctl")
		}
		for _, step := range steps.Parse(text) {
			if isDrained && step.Title == "" {
				t.Errorf("%s: the part before %q leaves the node drained", link, step.Part)
			}
			commands := strings.Join(step.Do, "")
			isDrained = (isDrained || strings.Contains(commands, "kubectl drain")) && !strings.Contains(commands, "kubectl uncordon")
			if strings.Contains(link, "from") && regexp.MustCompile(`files.sh (put|keep)|patch configmap`).MatchString(commands) &&
				!strings.HasPrefix(step.Title, "Save") {
				mustContain(t, step.Prose, "**Rollback**")
			}
		}
		if isDrained {
			t.Errorf("%s: the guide leaves the node drained", link)
		}
	}
}

func TestGuidesMindTheRuntimeAndTheHost(t *testing.T) {
	mustFollow(t, guideFor(t, "from=1.23&kubernetes=1.24&runtime=docker"), "command -v dockerd ||", "cri-dockerd/releases", "kubectl drain", "kubectl uncordon")
	mustFollow(t, guideFor(t, "from=1.35&kubernetes=1.36&runtime=docker"), "Upgrade to 1.36", "ExtendWebSocketsToKubelet: false", "restart kubelet")
	mustFollow(t, guideFor(t, "init=openrc"), "containerd-ctr", "cni-plugins", "test -x /opt/cni/bin/loopback")
	mustFollow(t, guideFor(t, "installer=manual"), "containernetworking-plugins", "test -x /opt/cni/bin/loopback")
	mustFollow(t, guideFor(t, "from=1.37&set=cpuManagerPolicy=static"), "rm -f /var/lib/kubelet/cpu_manager_state", "restart kubelet")
	mustLack(t, guideFor(t, "from=1.36"), "127.0.0.1:2379", "manager_state")
}

func TestTheBlocksAreTheGuide(t *testing.T) {
	result := generate(t, "from=1.33")
	var fromBlocks, fromFile []string
	for _, block := range result.Guide {
		if block.Language == "sh" {
			fromBlocks = append(fromBlocks, block.Code)
		}
	}
	for _, step := range steps.Parse(contents(result)[guideName]) {
		fromFile = append(fromFile, step.Blocks()...)
	}
	if diff := cmp.Diff(fromFile, fromBlocks); diff != "" || len(fromFile) == 0 {
		t.Error(diff)
	}
	want := core.Block{Kind: "heading", Level: 2, Text: []core.Span{{Text: "Prepare"}}, Items: [][]core.Span{}, Rows: [][][]core.Span{}}
	if !cmp.Equal(result.Guide[5], want) {
		t.Errorf("got %+v", result.Guide[5])
	}
}

func TestAUsersTextStaysTextInABlock(t *testing.T) {
	for _, text := range []string{"plain", "`a` ``b``", "**a** [b](https://c) <d> \\ | #", "`", "\\"} {
		got := guide.Spans(guide.Escape(text) + guide.Code(text) + " **a**")
		if diff := cmp.Diff([]guide.Span{{Text: text}, {Text: text, Code: true}, {Text: " "}, {Text: "a", Strong: true}}, got); diff != "" {
			t.Errorf("%s:\n%s", text, diff)
		}
	}
}
