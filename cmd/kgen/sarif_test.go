package main

import (
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// The path is absolute, since a script runs in a folder of its own.
var sarifShape, _ = filepath.Abs("testdata/sarif-shape.json")

// valid-sarif FILE
func validSARIF(ts *testscript.TestScript, negated bool, args []string) {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(sarifShape)
	ts.Check(err)
	log, err := jsonschema.UnmarshalJSON(strings.NewReader(ts.ReadFile(args[0])))
	ts.Check(err)
	if err := schema.Validate(log); (err != nil) != negated {
		ts.Fatalf("validation gave: %v", err)
	}
}
