//go:build unix

package kubectl

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func fake(t *testing.T, timeout time.Duration, script string) *Cluster {
	program := filepath.Join(t.TempDir(), "kubectl")
	if err := os.WriteFile(program, []byte("#!/bin/sh\n"+script+"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	return &Cluster{Options: Options{Timeout: timeout}, program: program}
}

func TestAKubectlThatHangsIsEnded(t *testing.T) {
	cluster := fake(t, time.Millisecond, "exec sleep 3600")
	if _, err := cluster.Dump("a"); err == nil || !strings.HasPrefix(err.Error(), "a: not read: no answer within 1ms") {
		t.Errorf("the dump: %v", err)
	}
	if _, err := cluster.Nodes(); err == nil || !strings.Contains(err.Error(), "no answer within 10ms") {
		t.Errorf("the list: %v", err)
	}
}

func TestAHugeDumpIsRefused(t *testing.T) {
	if _, err := fake(t, time.Hour, "head -c 3000000 /dev/zero").Dump("a"); err == nil || !strings.Contains(err.Error(), "longer than 1 MiB") {
		t.Error(err)
	}
}

func TestAWholeListFromAKubectlThatFailedIsNoAnswer(t *testing.T) {
	_, err := fake(t, time.Hour, `echo '{"items": [{"metadata": {"name": "a"}}]}'; echo 'error: page 2 failed' >&2; exit 1`).Nodes()
	if err == nil || err.Error() != "cannot list the cluster's nodes: page 2 failed" {
		t.Error(err)
	}
}
