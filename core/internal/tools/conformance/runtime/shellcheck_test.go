//go:build conformance

package runtime_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
	"github.com/kgen-project/kgen/core/internal/tools/need"
	"github.com/kgen-project/kgen/core/internal/tools/steps"
)

const guideName = "migration-guide.md"

// A script is shell that kgen wrote, and origin the command that wrote it first.
type script struct{ origin, text string }

// scripts collects distinct pieces of shell. Those that differ only in their numbers count once.
type scripts struct {
	seen memory
	all  []script
}

var (
	numbers = regexp.MustCompile(`\d+`)
	// writtenScript finds a script that a block writes with a here-document.
	writtenScript = regexp.MustCompile(`(?sm)^(#!/bin/sh\n.*?)^(?:EOF|END)\w*$`)
)

func (s *scripts) add(origin, text string) {
	if s.seen.isNew(numbers.ReplaceAllString(text, "0")) {
		s.all = append(s.all, script{origin, text})
	}
}

func (s *scripts) addFiles(origin string, files []core.File) {
	for _, file := range files {
		if file.Name == guideName {
			s.addGuide(origin, file.Content)
		} else if strings.HasPrefix(file.Content, "#!") || strings.HasPrefix(file.Path, "/etc/conf.d/") {
			s.add(origin+": "+file.Name, file.Content)
		}
	}
}

func (s *scripts) addGuide(origin, guide string) {
	if !s.seen.isNew(guide) {
		return
	}
	for _, step := range steps.Parse(guide) {
		for _, block := range step.Blocks() {
			s.add(origin+": "+step.Title, block)
			for _, written := range writtenScript.FindAllStringSubmatch(block, -1) {
				s.add(origin+": "+step.Title, written[1])
			}
		}
	}
}

// complaints returns all that ShellCheck says of the scripts, as POSIX shell, down to matters of style.
func (s *scripts) complaints(t *testing.T) []string {
	t.Helper()
	if len(s.all) == 0 {
		t.Fatal("there is no script to check")
	}
	cmd := exec.CommandContext(t.Context(), need.Program(t, "shellcheck", "install shellcheck"), "--norc", "--shell=sh", "--format=json")
	cmd.Dir = t.TempDir()
	byName := map[string]script{}
	for i, script := range s.all {
		name := fmt.Sprint(i)
		fixture.Write(t, filepath.Join(cmd.Dir, name), script.text)
		cmd.Args, byName[name] = append(cmd.Args, name), script
	}
	out, runErr := cmd.Output()
	var comments []struct {
		File, Message string
		Line, Code    int
	}
	if err := json.Unmarshal(out, &comments); err != nil {
		t.Fatal(errors.Join(runErr, err))
	}
	var complaints []string
	for _, c := range comments {
		script := byName[c.File]
		if line := strings.Split(script.text, "\n")[c.Line-1]; s.seen.isNew(line, c.Message) {
			complaints = append(complaints, fmt.Sprintf("%s\n%s\nSC%d: %s", script.origin, line, c.Code, c.Message))
		}
	}
	t.Logf("%d distinct scripts", len(s.all))
	return complaints
}

func TestShellCheckTakesGeneratedScriptsAndGuides(t *testing.T) {
	releases := "kubernetes=1.17|kubernetes=1.23|kubernetes=1.24|kubernetes=1.37"
	if harness.Full() {
		releases = everyRelease()
	}
	s := scripts{seen: memory{}}
	for _, b := range bundles(t, releases, "init=systemd|init=openrc", "runtime=containerd|runtime=cri-o|runtime=docker",
		"installer=kubeadm|installer=manual|installer=kubespray|installer=cluster-api", "role=control-plane|role=worker", "cgroup=v1|cgroup=v2",
		"|from=1.11 swap=node-only harden=true enforce-reserved=true reserve=gke cpus=8 memory=32Gi cni-bin-dir=/usr/lib/cni") {
		s.addFiles(b.Command, b.Files)
	}
	for _, b := range bundles(t, "os=debian|os=rhel|os=fedora|os=alpine|os=raspberry-pi", "runtime=containerd|runtime=cri-o|runtime=docker",
		"role=control-plane|role=control-plane-join installer=manual|from=1.33", production) {
		s.addFiles(b.Command, b.Files)
	}
	for _, b := range bundles(t, "init=systemd|init=openrc", "installer=kubeadm|installer=manual") {
		s.add(b.Command+" --format shell", core.ShellSnippet(b.Files))
	}
	for _, complaint := range s.complaints(t) {
		t.Error(complaint)
	}
}

func TestShellCheckTakesMigrationGuides(t *testing.T) {
	cases, _ := filepath.Glob("../../../../../testdata/cases/*/case.json")
	s := scripts{seen: memory{}}
	for _, path := range cases {
		var node struct{ Kubernetes string }
		content, err := os.ReadFile(path)
		if err := errors.Join(err, json.Unmarshal(content, &node)); err != nil {
			t.Fatal(err)
		}
		root := filepath.Join(filepath.Dir(path), "root")
		for _, choices := range combinations("from="+node.Kubernetes+" kubernetes=1.38", "|runtime=containerd cgroup-driver=systemd swap=off|runtime=cri-o init=openrc") {
			result, err := core.Migrate(core.Request{Choices: choices, Root: os.DirFS(root)})
			if err != nil {
				t.Fatalf("%s with %v: %v", root, choices, err)
			}
			// A node's own scripts are not kgen's to answer for.
			guide := slices.IndexFunc(result.Files, func(f core.File) bool { return f.Name == guideName })
			s.addGuide(fmt.Sprint(root, " with ", choices), result.Files[guide].Content)
		}
	}
	for _, complaint := range s.complaints(t) {
		t.Error(complaint)
	}
}

func TestShellCheckSeesAWrongCommand(t *testing.T) {
	s := scripts{seen: memory{}}
	s.addGuide("test", "## Part\n### 1. Step\n```sh\nkubectl drain $NODE\n```\n")
	if complaints := s.complaints(t); len(complaints) != 1 {
		t.Errorf("an unquoted variable gives %q", complaints)
	}
}
