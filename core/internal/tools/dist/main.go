// Command dist builds the release archives into dist/. Run it from the repository's root, through "make dist".
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const outFolder = "dist"

var targets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

func main() {
	log.SetFlags(0)
	version := flag.String("version", "", "the build's name")
	flag.Parse()
	if *version == "" {
		log.Fatal("dist: -version is required")
	}
	if err := release(*version); err != nil {
		log.Fatal("dist: ", err)
	}
}

func release(version string) error {
	shared, err := sharedMembers()
	if err != nil {
		return err
	}
	site, err := membersUnder("site/dist")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(outFolder, 0o755); err != nil {
		return err
	}
	var sums strings.Builder
	publish := func(name string, format archiveFormat, members []member) error {
		data, err := format.pack(name, members)
		if err != nil {
			return err
		}
		name += format.extension
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(data), name)
		fmt.Println(filepath.Join(outFolder, name))
		return os.WriteFile(filepath.Join(outFolder, name), data, 0o644)
	}
	for _, target := range targets {
		system, processor, _ := strings.Cut(target, "/")
		name, format := "kgen", tarGzip
		if system == "windows" {
			name, format = "kgen.exe", zipped
		}
		binary, err := compile(version, system, processor)
		if err != nil {
			return err
		}
		members := append([]member{{name, 0o755, binary}}, shared...)
		if err := publish("kgen-"+version+"-"+system+"-"+processor, format, members); err != nil {
			return err
		}
	}
	if err := publish("kgen-"+version+"-site", tarGzip, site); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(outFolder, "SHA256SUMS"), []byte(sums.String()), 0o644)
}

// compile leaves out all that differs between machines: paths, the build id and C code.
func compile(version, system, processor string) ([]byte, error) {
	folder, err := os.MkdirTemp("", "kgen-dist")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	binary := filepath.Join(folder, "kgen")
	build := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags", "-s -w -buildid= -X main.version="+version, "-o", binary, "./cmd/kgen")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor)
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return nil, fmt.Errorf("building for %s/%s: %w", system, processor, err)
	}
	return os.ReadFile(binary)
}

// sharedMembers are in every archive of the CLI.
func sharedMembers() ([]member, error) {
	var members []member
	for _, name := range []string{"LICENSE", "README.md"} {
		data, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		members = append(members, member{name, 0o644, data})
	}
	for _, shell := range [][2]string{{"bash", "kgen.bash"}, {"zsh", "_kgen"}, {"fish", "kgen.fish"}, {"powershell", "kgen.ps1"}} {
		script, err := exec.Command("bin/kgen", "completion", shell[0]).Output()
		if err != nil {
			return nil, fmt.Errorf("bin/kgen completion %s: %w", shell[0], err)
		}
		members = append(members, member{"completions/" + shell[1], 0o644, script})
	}
	docs, err := membersUnder("docs")
	for _, doc := range docs {
		members = append(members, member{"docs/" + doc.name, doc.mode, doc.data})
	}
	return members, err
}
