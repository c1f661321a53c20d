package bundle

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core"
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

// run runs commands with their paths moved into the sandbox. Services do nothing, and one file is a package's.
func (s sandbox) run(commands string) (string, error) {
	lines := strings.Split(commands, "\n")
	snippet := strings.HasPrefix(commands, "(")
	for i, line := range lines {
		// In a snippet, all but the lines that name a file are the files' own text.
		if !snippet || strings.HasPrefix(line, "create ") {
			lines[i] = strings.NewReplacer("/etc/", s.root+"/etc/", "/var/", s.root+"/var/").Replace(line)
		}
	}
	s.write("bin/dpkg-query", "#!/bin/sh\nprintf %s '"+packaged+"' | md5sum\n")
	for _, program := range []string{"systemctl", "containerd", "rpm", "apk"} {
		s.write("bin/"+program, "#!/bin/sh\ntest "+program+" = systemctl\n")
	}
	command := exec.Command("sh", "-c", strings.Join(lines, "\n"))
	command.Dir, command.Env = s.root, append(os.Environ(), "PATH="+s.root+"/bin:"+os.Getenv("PATH"))
	output, err := command.CombinedOutput()
	return string(output), err
}

const packaged = "disabled_plugins = [\"cri\"]\n"

// startGuide returns a sandbox with an existing node's scripts saved, and one step of its guide.
func startGuide(t *testing.T, link, title string) (sandbox, steps.Step) {
	result := fixture.Generate(t, link)
	s, all := newSandbox(t, result.Files), steps.Parse(fixture.Contents(result)["migration-guide.md"])
	titled := func(title string) steps.Step {
		return all[slices.IndexFunc(all, func(step steps.Step) bool { return step.Title == title })]
	}
	if output, err := s.run(strings.Join(titled("Save the script that installs files").Do, "")); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return s, titled(title)
}

func TestGuideReplacesOnlyAFileThatNobodyEdited(t *testing.T) {
	const path = "etc/containerd/config.toml"
	for before, isReplaced := range map[string]bool{"": true, packaged: true, packaged + "# Mine.\n": false} {
		s, step := startGuide(t, "from=1.37", "Configure containerd")
		if before != "" {
			s.write(path, before)
		}
		for range 2 {
			output, err := s.run(step.Do[0])
			if (err == nil) != isReplaced || (s.read(path) == s.read("containerd-config.toml")) != isReplaced || !isReplaced && !strings.Contains(output, path) {
				t.Errorf("%q became %q: %v %s", before, s.read(path), err, output)
			}
		}
		output, err := s.run(step.Back[0])
		if _, gone := os.Stat(filepath.Join(s.root, path)); err != nil || s.read(path) != before || (gone != nil) != (before == "") {
			t.Errorf("%q is rolled back to %q: %v %s", before, s.read(path), err, output)
		}
	}
}

func TestGuideChangesOnlyKubeadmsFlags(t *testing.T) {
	const kubeadms, own = "var/lib/kubelet/kubeadm-flags.env", "etc/default/kubelet"
	const before = `KUBELET_KUBEADM_ARGS="--max-pods=5 --max-pods-other=* --cgroup-driver=cgroupfs --v=2"` + "\n"
	for text, want := range map[string]string{
		"# --max-pods=9\nKUBELET_EXTRA_ARGS=--v=3\n": `KUBELET_KUBEADM_ARGS="--max-pods-other=* --v=2"` + "\n",
		"KUBELET_EXTRA_ARGS='--max-pods 9'\n":        before,
	} {
		s, step := startGuide(t, "from=1.37&max-pods=50", "Merge the kubelet's settings")
		s.write(kubeadms, before)
		s.write(own, text)
		output, err := s.run(step.Do[1])
		if got := s.read(kubeadms); got != want || s.read(own) != text || (err != nil) != (want == before) {
			t.Errorf("beside %q, the flags became %s: %v %s", text, got, err, output)
		}
		if _, err := s.run(step.Back[0]); err != nil || s.read(kubeadms) != before {
			t.Errorf("the rollback gives %s: %v", s.read(kubeadms), err)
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
	if output, err := s.run(core.ShellSnippet(result.Files)); err == nil || !strings.Contains(output, "kept "+s.root+"/etc/containerd/config.toml") {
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
