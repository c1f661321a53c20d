package main

import (
	"os"
	"testing"
)

func TestOnlyThePluginsNameMakesAPlugin(t *testing.T) {
	defer func(args []string) { os.Args = args }(os.Args)
	for name, want := range map[string]bool{
		"kubectl-kgen": true, "/usr/local/bin/kubectl-kgen": true, "kubectl-kgen.exe": true, "kubectl-kgen.EXE": true,
		"kgen": false, "kgen.exe": false, "kubectl-kgen/kgen": false,
	} {
		if os.Args = []string{name}; isPlugin() != want {
			t.Errorf("%s: got %t", name, !want)
		}
	}
}
