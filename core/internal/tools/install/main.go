// Install puts real kubelets and kubeadms where the harness looks for them.
//
//	go run ./core/internal/tools/install [packaged | all | MINOR...]
//
// Packaged releases come from conda-forge through micromamba, in seconds each.
// The others are compiled, in about 13 CPU-minutes each.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("install: ")
	releases, err := harness.Select(strings.Join(os.Args[1:], " "))
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range releases {
		if harness.Installed(r) {
			continue
		}
		log.Printf("getting Kubernetes %s", r.Binary())
		get := compile
		if harness.Packaged(r) {
			get = download
		}
		if err := get(r); err != nil {
			log.Fatalf("%s: %v", r, err)
		}
	}
}

func run(dir, program string, args ...string) ([]byte, error) {
	cmd := exec.Command(program, args...)
	var messages bytes.Buffer
	cmd.Dir, cmd.Stderr, cmd.Env = dir, &messages, append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off")
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w\n%s", program, args[0], err, &messages)
	}
	return output, nil
}

func download(r catalog.Release) error {
	_, err := run("", "micromamba", "create", "--yes", "--quiet", "--prefix", harness.Dir(r),
		"--channel", "conda-forge", "kubernetes-node="+r.Binary())
	return err
}

// sibling matches the modules that k8s.io/kubernetes requires at v0.0.0, meaning its own release.
var sibling = regexp.MustCompile(`(?m)^\s*(k8s\.io/\S+) v0\.0\.0$`)

// compile builds the two programs as the tools of a scratch module.
func compile(r catalog.Release) error {
	dir, err := os.MkdirTemp("", "kgen-install-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := writeModule(dir, r.Binary()); err != nil {
		return err
	}
	bin, err := filepath.Abs(filepath.Dir(harness.Binary(r, "kubelet")))
	if err != nil {
		return err
	}
	stamp := fmt.Sprintf("-s -w -X %[1]s.gitVersion=v%[2]s -X %[1]s.gitMajor=1 -X %[1]s.gitMinor=%[3]d",
		"k8s.io/component-base/version", r.Binary(), int(r))
	_, err = run(dir, "go", "build", "-mod=mod", "-o", bin+"/", "-ldflags", stamp, "tool")
	return err
}

func writeModule(dir, version string) error {
	const kubernetes = "k8s.io/kubernetes"
	if _, err := run(dir, "go", "mod", "init", "scratch"); err != nil {
		return err
	}
	listing, err := run(dir, "go", "list", "-m", "-json", kubernetes+"@v"+version)
	if err != nil {
		return err
	}
	var module struct{ GoMod string }
	if err := json.Unmarshal(listing, &module); err != nil {
		return err
	}
	requirements, err := os.ReadFile(module.GoMod)
	if err != nil {
		return err
	}
	edit := []string{
		"mod", "edit", "-require", kubernetes + "@v" + version,
		"-tool", kubernetes + "/cmd/kubelet", "-tool", kubernetes + "/cmd/kubeadm",
	}
	for _, match := range sibling.FindAllSubmatch(requirements, -1) {
		edit = append(edit, "-replace", fmt.Sprintf("%s=%[1]s@v0%s", match[1], strings.TrimPrefix(version, "1")))
	}
	_, err = run(dir, "go", edit...)
	return err
}
