package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"kgen": main, "kubectl-kgen": main})
}

func TestScripts(t *testing.T) { runScripts(t, "scripts", os.Getenv("KGEN_UPDATE") != "") }

// These scripts are what released versions did. They are added to, and never updated.
func TestPromises(t *testing.T) { runScripts(t, "promises", false) }

func runScripts(t *testing.T, folder string, update bool) {
	testdata, err := filepath.Abs("../../testdata")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:           filepath.Join(testdata, folder),
		UpdateScripts: update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("CASES", filepath.Join(testdata, "cases"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "json-holds": jsonHolds, "valid-sarif": validSARIF,
		},
	})
}

// exits STATUS COMMAND...
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// json-holds GOT WANT: all of WANT is in GOT, which may have more. The string "*" stands for any string.
func jsonHolds(ts *testscript.TestScript, _ bool, args []string) {
	var got, want any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &got))
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[1])), &want))
	ts.Check(holds(got, want, "$"))
}

func holds(got, want any, path string) error {
	switch want := want.(type) {
	case map[string]any:
		object, isObject := got.(map[string]any)
		if !isObject {
			return fmt.Errorf("%s is %v, want an object", path, got)
		}
		for key, value := range want {
			if err := holds(object[key], value, path+"."+key); err != nil {
				return err
			}
		}
		return nil
	case []any:
		return holdsEach(got, want, path)
	}
	if _, isString := got.(string); got != want && (want != "*" || !isString) {
		return fmt.Errorf("%s is %#v, want %#v", path, got, want)
	}
	return nil
}

func holdsEach(got any, want []any, path string) error {
	items, isList := got.([]any)
	if !isList {
		return fmt.Errorf("%s is %v, want a list", path, got)
	}
	for _, wanted := range want {
		found := false
		for _, item := range items {
			found = found || holds(item, wanted, path) == nil
		}
		if !found {
			return fmt.Errorf("%s has no item like %v", path, wanted)
		}
	}
	return nil
}
