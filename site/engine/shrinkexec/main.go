// Command shrinkexec is for go test -exec. It rewrites a test binary as the engine is rewritten, and then runs it.
//
//	shrinkexec RUNNER MODULE [ARGUMENT...]
package main

import (
	"log"
	"os"
	"os/exec"

	"github.com/kgen-project/kgen/site/engine"
)

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: shrinkexec RUNNER MODULE [ARGUMENT...]")
	}
	if err := run(os.Args[1], os.Args[2], os.Args[3:]); err != nil {
		log.Fatal(err)
	}
}

func run(runner, path string, args []string) error {
	module, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if module, err = engine.Shrink(module); err != nil {
		return err
	}
	if err := os.WriteFile(path, module, 0o755); err != nil {
		return err
	}
	command := exec.Command(runner, append([]string{path}, args...)...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	return command.Run()
}
