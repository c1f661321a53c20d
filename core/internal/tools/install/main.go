// Install puts real kubelets and kubeadms where the harness looks for them.
//
//	go run ./core/internal/tools/install [packaged | all | MINOR...]
//
// Packaged releases come from conda-forge through micromamba, in seconds each.
// The others are compiled, in minutes each.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/cache"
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

func download(r catalog.Release) error {
	return cache.Run("", "micromamba", "create", "--yes", "--quiet", "--prefix", harness.Dir(r),
		"--channel", "conda-forge", "kubernetes-node="+r.Binary())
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
	if err := os.Setenv("GOTOOLCHAIN", harness.Toolchain(r)); err != nil {
		return err
	}
	if err := writeModule(dir, r.Binary()); err != nil {
		return err
	}
	bin, err := filepath.Abs(filepath.Dir(harness.Binary(r, "kubelet")))
	if err != nil {
		return err
	}
	stamp := fmt.Sprintf("-s -w -X %[1]s.gitVersion=v%[2]s -X %[1]s.gitMajor=1 -X %[1]s.gitMinor=%[3]d",
		"k8s.io/component-base/version", r.Binary(), int(r))
	return cache.BuildTools(dir, bin, "-mod=mod", "-ldflags", stamp)
}

func writeModule(dir, version string) error {
	const kubernetes = "k8s.io/kubernetes"
	if err := cache.Run(dir, "go", "mod", "init", "scratch"); err != nil {
		return err
	}
	list := exec.Command("go", "list", "-m", "-f", "{{.GoMod}}", kubernetes+"@v"+version)
	list.Dir, list.Stderr = dir, os.Stderr
	path, err := list.Output()
	if err != nil {
		return err
	}
	requirements, err := os.ReadFile(strings.TrimSpace(string(path)))
	if err != nil {
		return err
	}
	edit := []string{
		"go", "mod", "edit", "-require", kubernetes + "@v" + version,
		"-tool", kubernetes + "/cmd/kubelet", "-tool", kubernetes + "/cmd/kubeadm",
	}
	for _, match := range sibling.FindAllSubmatch(requirements, -1) {
		edit = append(edit, "-replace", fmt.Sprintf("%s=%[1]s@v0%s", match[1], strings.TrimPrefix(version, "1")))
	}
	return cache.Run(dir, edit...)
}
