package engine

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestAShrunkProgramRunsAsBeforeButForLineNumbers(t *testing.T) {
	node, err := exec.LookPath("node")
	if err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatal(err)
		}
		t.Skip("running WebAssembly needs Node.js: install it, and put node on PATH")
	}
	program, err := compile(t.Context(), "./testdata/unwind")
	if err != nil {
		t.Fatal(err)
	}
	module := filepath.Join(t.TempDir(), "unwind.wasm")
	if err := os.WriteFile(module, program.Module, 0o644); err != nil {
		t.Fatal(err)
	}
	run := string(program.Loader) + `
		const go = new Go();
		WebAssembly.instantiate(require("fs").readFileSync(process.argv[1]), go.importObject).then(({ instance }) => go.run(instance));`
	output, err := exec.CommandContext(t.Context(), node, "--eval", run, module).CombinedOutput()
	if want := "500500 main.main.func1 0\n"; err != nil || string(output) != want {
		t.Errorf("got %q and %v, want %q", output, err, want)
	}
}
