// Package engine compiles the core to WebAssembly, as small as the go command alone can make it.
package engine

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

var buildFlags = []string{
	// Without the commit in it, the engine keeps its address until its code changes.
	"-trimpath", "-buildvcs=false", "-ldflags=-s -w -buildid=",
	// Inlining makes the download larger, and earns that only in the runtime.
	"-gcflags=all=-l", "-gcflags=runtime=", "-gcflags=internal/...=", "-gcflags=math/bits=",
}

// An Engine is the core compiled to WebAssembly, with the loader of the Go that compiled it.
type Engine struct {
	Module, Loader []byte
}

// Compile builds the engine with the go command. It must run inside the module.
func Compile(ctx context.Context) (Engine, error) {
	return compile(ctx, "github.com/kgen-project/kgen/wasm")
}

func compile(ctx context.Context, program string) (Engine, error) {
	scratch, err := os.MkdirTemp("", "kgen-engine-")
	if err != nil {
		return Engine{}, err
	}
	defer os.RemoveAll(scratch)

	module := filepath.Join(scratch, "kgen.wasm")
	_, err = goForWasm(ctx, slices.Concat([]string{"build", "-o", module}, buildFlags, []string{program})...)
	if err != nil {
		return Engine{}, err
	}
	goRoot, err := goForWasm(ctx, "env", "GOROOT")
	if err != nil {
		return Engine{}, err
	}
	var engine Engine
	if engine.Module, err = os.ReadFile(module); err != nil {
		return Engine{}, err
	}
	if engine.Module, err = shrink(engine.Module); err != nil {
		return Engine{}, err
	}
	engine.Loader, err = os.ReadFile(filepath.Join(goRoot, "lib", "wasm", "wasm_exec.js"))
	return engine, err
}

func goForWasm(ctx context.Context, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "go", args...)
	command.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	var complaints strings.Builder
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, complaints.String())
	}
	return strings.TrimSpace(string(output)), nil
}
