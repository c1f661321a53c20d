package structure

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	repository  = "../../../.."
	promisedAPI = repository + "/testdata/promises/go-api.list"
)

// KGEN_UPDATE=1 adds new lines to the list. Nothing removes one.
func TestExportedAPIKeepsEveryPromise(t *testing.T) {
	data, err := os.ReadFile(promisedAPI)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
	exported := exportedAPI(t)
	for _, line := range promised {
		if !slices.Contains(exported, line) {
			t.Errorf("promised, but gone or changed: %s", line)
		}
	}
	if os.Getenv("KGEN_UPDATE") != "" {
		all := slices.Compact(slices.Sorted(slices.Values(append(promised, exported...))))
		if err := os.WriteFile(promisedAPI, []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, line := range exported {
		if !slices.Contains(promised, line) {
			t.Errorf("exported, but not yet promised (KGEN_UPDATE=1 does that): %s", line)
		}
	}
}

func exportedAPI(t *testing.T) []string {
	paths, _ := filepath.Glob(repository + "/core/*.go")
	var lines []string
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		ast.FileExports(file)
		ast.Inspect(file, func(node ast.Node) bool {
			described := describe(node)
			lines = append(lines, described...)
			return described == nil
		})
	}
	return lines
}

func describe(node ast.Node) []string {
	switch node := node.(type) {
	case *ast.FuncDecl:
		return []string{fmt.Sprintf("func %s%s%s %s", typesOf(node.Recv), node.Name, typesOf(node.Type.Params), typesOf(node.Type.Results))}
	case *ast.ValueSpec:
		return []string{fmt.Sprintf("value %s = %s", node.Names[0], types.ExprString(node.Values[0]))}
	case *ast.TypeSpec:
		fields, isStruct := node.Type.(*ast.StructType)
		if !isStruct {
			return []string{fmt.Sprintf("type %s %s", node.Name, types.ExprString(node.Type))}
		}
		lines := []string{fmt.Sprintf("type %s struct", node.Name)}
		for _, field := range fields.Fields.List {
			rest := types.ExprString(field.Type)
			if field.Tag != nil {
				rest += " " + field.Tag.Value
			}
			if field.Names == nil {
				lines = append(lines, fmt.Sprintf("type %s embeds %s", node.Name, rest))
			}
			for _, name := range field.Names {
				lines = append(lines, fmt.Sprintf("field %s.%s %s", node.Name, name, rest))
			}
		}
		return lines
	}
	return nil
}

func typesOf(list *ast.FieldList) string {
	if list == nil {
		return ""
	}
	var names []string
	for _, field := range list.List {
		names = append(names, slices.Repeat([]string{types.ExprString(field.Type)}, max(1, len(field.Names)))...)
	}
	return "(" + strings.Join(names, ", ") + ")"
}
