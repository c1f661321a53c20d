// Package need lets a test ask for what the machine may lack.
// Where CI=true a missing thing fails the test; elsewhere the test is skipped, and says how to get it.
package need

import (
	"os"
	"os/exec"
	"testing"
)

// Missing ends the test for the lack of something. how says how to get it.
func Missing(t testing.TB, what, how string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("needs %s: %s", what, how)
	}
	t.Skipf("skipped: needs %s: %s", what, how)
}

// Program returns the path of a program, given by its name on PATH or by its path.
func Program(t testing.TB, name, how string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name, how)
	}
	return path
}

// Root ends the test unless it runs as root.
func Root(t testing.TB) {
	t.Helper()
	if os.Geteuid() != 0 {
		Missing(t, "root, to make namespaces and mounts", "run it with sudo")
	}
}
