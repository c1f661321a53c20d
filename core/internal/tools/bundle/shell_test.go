package bundle

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pelletier/go-toml/v2"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
	"github.com/kgen-project/kgen/core/internal/tools/need"
	"github.com/kgen-project/kgen/core/internal/tools/steps"
)

// A sandbox is a folder that stands for a node's root, and holds the bundle by name.
type sandbox struct {
	*testing.T
	root string
}

func newSandbox(t *testing.T, files []core.File) sandbox {
	need.Program(t, "sh", "install a POSIX shell")
	s := sandbox{t, t.TempDir()}
	for _, file := range files {
		s.write(file.Name, file.Content)
	}
	return s
}

func (s sandbox) write(path, content string) {
	fixture.Write(s.T, filepath.Join(s.root, path), content)
}

func (s sandbox) read(path string) string {
	content, _ := os.ReadFile(filepath.Join(s.root, path))
	return string(content)
}

// run runs commands with their paths moved into the sandbox, and with services that do nothing.
func (s sandbox) run(commands string) (string, error) {
	lines := strings.Split(commands, "\n")
	snippet := strings.HasPrefix(commands, "(")
	for i, line := range lines {
		// In a snippet, all but the lines that name a file are the files' own text.
		if !snippet || strings.HasPrefix(line, "create ") {
			lines[i] = strings.NewReplacer("/etc/", "./etc/", "/var/", "./var/").Replace(line)
		}
	}
	command := exec.Command("sh", "-ec", "systemctl() { :; }; containerd() { echo bin_dirs; }\n"+strings.Join(lines, "\n"))
	command.Dir = s.root
	output, err := command.CombinedOutput()
	return string(output), err
}

// mergeAndUndo returns what the guide makes of a runtime's file, and tests that a second run and the way back are safe.
func mergeAndUndo(t *testing.T, link, path, before string) string {
	result := fixture.Generate(t, link)
	all := steps.Parse(fixture.Contents(result)["migration-guide.md"])
	at := slices.IndexFunc(all, func(step steps.Step) bool { return step.Title == "Configure the runtime" })
	if at < 0 {
		t.Fatal("the guide does not configure the runtime")
	}
	s, step := newSandbox(t, result.Files), all[at]
	s.write(path, before)
	var seen []string
	for _, block := range []string{step.Do[0], step.Do[0], step.Back[0]} {
		if output, err := s.run(block); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		seen = append(seen, s.read(path))
	}
	if seen[1] != seen[0] || seen[2] != before {
		t.Errorf("a second run or the way back went wrong: %q", seen)
	}
	return seen[0]
}

func TestGuideMergesIntoContainerdsFile(t *testing.T) {
	const v2 = `version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "registry.k8s.io/pause:3.10.1"
cni.bin_dir = "/opt/cni/bin"
containerd.runtimes.runc = {runtime_type = "io.containerd.runc.v2", options.SystemdCgroup = true}
`
	for name, c := range map[string]struct{ before, want string }{
		"Docker's package": {"# Mine.\ndisabled_plugins = [\"cri\"]\n", "disabled_plugins = []\n" + v2},
		"Debian's package": {`# Mine.
version = 2
[plugins]
  [plugins."io.containerd.grpc.v1.cri"]
    [plugins."io.containerd.grpc.v1.cri".cni]
      bin_dir = "/usr/lib/cni"
  [plugins."io.containerd.internal.v1.opt"]
    path = "/var/lib/containerd/opt"
`, v2 + `[plugins."io.containerd.internal.v1.opt"]` + "\npath = '/var/lib/containerd/opt'"},
		"a GPU node on schema 3": {`# Mine.
version = 3
[plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.nvidia.options] # GPU
  BinaryName = "nvidia-container-runtime"
[plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.runc.options]
  systemdCgroup = false
[plugins.'io.containerd.cri.v1.runtime'.cni]
  bin_dir = ''
  bin_dirs = ['/opt/cni/bin', '/more']
`, `version = 3
plugins."io.containerd.cri.v1.images".pinned_images.sandbox = "registry.k8s.io/pause:3.10.1"
[plugins."io.containerd.cri.v1.runtime"]
cni = {bin_dir = "", bin_dirs = ["/opt/cni/bin", "/more"]}
containerd.runtimes.nvidia.options = {BinaryName = "nvidia-container-runtime", SystemdCgroup = true}
containerd.runtimes.runc = {runtime_type = "io.containerd.runc.v2", options.SystemdCgroup = true}`},
	} {
		t.Run(name, func(t *testing.T) {
			merged := mergeAndUndo(t, "kubernetes=1.34", "etc/containerd/config.toml", c.before)
			var got, want map[string]any
			if err := errors.Join(toml.Unmarshal([]byte(merged), &got), toml.Unmarshal([]byte(c.want), &want)); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, got); diff != "" || !strings.Contains(merged, "# Mine.") {
				t.Errorf("%s\n%s", merged, diff)
			}
		})
	}
}

func TestGuideMergesIntoDockersFile(t *testing.T) {
	const option = `"native.cgroupdriver=systemd"`
	for before, after := range map[string]string{
		"{\n}\n":                     `{"exec-opts": [` + option + `]}`,
		`{"log-opts": {"a": "b"}}`:   `{"exec-opts": [` + option + `], "log-opts": {"a": "b"}}`,
		`{"exec-opts": [ ]}`:         `{"exec-opts": [` + option + `]}`,
		`{"exec-opts": ["other=1"]}`: `{"exec-opts": [` + option + `, "other=1"]}`,
		`{"exec-opts": ["native.cgroupdriver=cgroupfs"], "debug": true}`: `{"exec-opts": [` + option + `], "debug": true}`,
	} {
		merged := mergeAndUndo(t, "kubernetes=1.23&runtime=docker", "etc/docker/daemon.json", before)
		var got, want any
		if err := errors.Join(json.Unmarshal([]byte(merged), &got), json.Unmarshal([]byte(after), &want)); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s became %s: %v", before, merged, err)
		}
	}
}

func TestGuideDropsOnlyTheNamedFlags(t *testing.T) {
	for before, want := range map[string]string{
		`A="--docker=x --docker-only --network-plugin=cni"`:    `A="--docker-only "`,
		`A='--network-plugin cni --docker --v=2'`:              `A='--v=2'`,
		"A=--network-plugin-mtu=9 --network-plugin=cni \\\n b": "A=--network-plugin-mtu=9 \\\n b",
	} {
		s := newSandbox(t, nil)
		s.write("etc/default/kubelet", before)
		output, err := s.run(guide.Host{}.DropFlags([]string{"docker", "network-plugin"}, ".old"))
		if got := s.read("etc/default/kubelet"); err != nil || got != want || s.read("etc/default/kubelet.old") != before {
			t.Errorf("%s became %s: %v %s", before, got, err, output)
		}
	}
}

func TestSnippetCreatesFilesAndReplacesNone(t *testing.T) {
	result, err := core.Generate(core.Choices{"installer": {"manual"}, "init": {"openrc"}, "set": {"providerID=`touch x` $(touch x) 'EOF' \\"}})
	if err != nil {
		t.Fatal(err)
	}
	s := newSandbox(t, nil)
	s.write("etc/containerd/config.toml", "mine")
	if output, err := s.run(core.ShellSnippet(result.Files)); err == nil || !strings.Contains(output, "kept ./etc/containerd/config.toml") {
		t.Errorf("a file that differs gives %v: %s", err, output)
	}
	for _, file := range result.Files {
		if file.Name == "containerd-config.toml" {
			file.Content = "mine"
		}
		if info, err := os.Stat(filepath.Join(s.root, file.Path)); file.Path != "" && (err != nil || s.read(file.Path) != file.Content || (info.Mode()&0o100 != 0) != file.Executable) {
			t.Errorf("%s is wrong: %v\n%s", file.Path, err, s.read(file.Path))
		}
	}
	if output, err := s.run(core.ShellSnippet(result.Files[:1])); err != nil {
		t.Errorf("a second run gives %v: %s", err, output)
	}
	// The command in the header must give the shell back the same text.
	output, err := s.run(`kgen() { for last; do :; done; printf %s "$last"; }; ` + result.Command)
	if err != nil || output != result.Choices["set"][0] {
		t.Errorf("the command passes %q: %v", output, err)
	}
}
