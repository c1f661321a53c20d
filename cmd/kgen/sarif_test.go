package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	_ "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif" // Keeps the schema's module in go.mod.
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// sarifSchema is the OASIS schema that go-sarif carries as a string. That library's
// own Validate encodes a log anew, so it would not judge the bytes that kgen prints.
var sarifSchema = sync.OnceValues(func() (*jsonschema.Schema, error) {
	folder, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif").Output()
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(folder)), "schema.go"))
	if err != nil {
		return nil, err
	}
	text := string(data)
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(text[strings.Index(text, "{") : strings.LastIndex(text, "}")+1]))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource("sarif.json", document); err != nil {
		return nil, err
	}
	return compiler.Compile("sarif.json")
})

// valid-sarif FILE
func validSARIF(ts *testscript.TestScript, negated bool, args []string) {
	schema, err := sarifSchema()
	ts.Check(err)
	log, err := jsonschema.UnmarshalJSON(strings.NewReader(ts.ReadFile(args[0])))
	ts.Check(err)
	if err := schema.Validate(log); (err != nil) != negated {
		ts.Fatalf("validation gave: %v", err)
	}
}
