//go:build conformance

package runtime_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
	"github.com/kgen-project/kgen/core/internal/tools/need"
)

const unitDir = "/etc/systemd/system/"

// verifyUnits returns what systemd has to say about the units, on a root that holds little else.
// It exits 0 for an unknown key, so any word is a fault.
func verifyUnits(t *testing.T, units []core.File) string {
	t.Helper()
	analyze := need.Program(t, "systemd-analyze", "install systemd")
	root := t.TempDir()
	for _, program := range []string{"/usr/bin/kubelet", "/usr/bin/cri-dockerd", "/bin/mkdir", "/bin/sh", "/bin/true"} {
		fixture.Write(t, root+program, "#!/bin/sh\n")
	}
	for _, service := range []string{"kubelet", "containerd", "crio", "docker", "cri-docker"} {
		fixture.Write(t, root+"/usr/lib/systemd/system/"+service+".service", "[Service]\nExecStart=/bin/true\n")
	}
	fixture.Write(t, root+"/usr/lib/systemd/system/sysinit.target", "[Unit]\n")

	args := []string{"verify", "--man=no", "--root=" + root}
	for _, unit := range units {
		fixture.Write(t, root+unit.Path, unit.Content)
		name, _, _ := strings.Cut(strings.TrimPrefix(unit.Path, unitDir), ".d/")
		args = append(args, name)
	}
	out, err := exec.CommandContext(t.Context(), analyze, args...).CombinedOutput()
	if err != nil {
		return string(out) + err.Error()
	}
	return string(out)
}

func units(b bundle) (files []core.File, text string) {
	for _, file := range b.Files {
		if strings.HasPrefix(file.Path, unitDir) {
			files, text = append(files, file), text+file.Path+file.Content
		}
	}
	return files, text
}

func TestSystemdTakesEveryUnit(t *testing.T) {
	seen := memory{}
	for _, b := range bundles(t, everyRelease(), "init=systemd", "installer=kubeadm|installer=manual",
		"runtime=containerd|runtime=cri-o|runtime=docker", "cgroup=v1|cgroup=v2",
		production+"||enforce-reserved=true|enforce-reserved=true reserve=openshift cpus=8 memory=32Gi") {
		if files, text := units(b); len(files) > 0 && seen.isNew(text) {
			if complaint := verifyUnits(t, files); complaint != "" {
				t.Errorf("%s:\n%s", b.Command, complaint)
			}
		}
	}
	if len(seen) == 0 {
		t.Error("no bundle has a unit")
	}
	t.Logf("%d distinct sets of units", len(seen))
}

func TestSystemdCheckSeesAWrongDropIn(t *testing.T) {
	dropIn := core.File{Path: unitDir + "kubelet.service.d/90-kgen.conf", Content: "[Service]\nSlize=kube.slice\n"}
	if complaint := verifyUnits(t, []core.File{dropIn}); !strings.Contains(complaint, "Slize") {
		t.Errorf("a misspelt key went unnoticed: %q", complaint)
	}
}
