//go:build conformance

package catalog_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/go/packages"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/cache"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

// modules lists a version of k8s.io/kubelet for each minor that has one. Before 1.15 it had no versions.
const modules = `0.15.12 0.16.15 0.17.17 0.18.8 0.19.16 0.20.15 0.21.14 0.22.17 0.23.17 0.24.17 0.25.16 0.26.15 0.27.16 0.28.15
	0.29.3 0.30.14 0.31.14 0.32.13 0.33.13 0.34.13 0.35.12 0.36.6 0.37.2 0.38.0`

func TestFieldsAreThoseOfEachReleasesModule(t *testing.T) {
	for version := range strings.FieldsSeq(modules) {
		release, err := catalog.ParseRelease("1" + version[1:])
		if err != nil {
			t.Fatal(err)
		}
		if !harness.Full() && release != 27 {
			continue
		}
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			want, got := map[string]string{}, map[string]string{}
			addModuleFields(want, "", configurationIn(t, version, harness.Toolchain(release)))
			addCatalogFields(got, release.Root())
			if diff := cmp.Diff(want, got); diff != "" || len(want) < 80 {
				t.Errorf("-module +catalog:\n%s", diff)
			}
		})
	}
}

// configurationIn type-checks one version of the module, which takes far less time than compiling it.
func configurationIn(t *testing.T, version, toolchain string) *types.Struct {
	const name = "k8s.io/kubelet/config/v1beta1"
	dir := t.TempDir()
	if err := cache.Run(dir, "env", "GOTOOLCHAIN="+toolchain, "sh", "-c", "go mod init scratch && go get "+name+"@v"+version); err != nil {
		t.Fatal(err)
	}
	loaded, err := packages.Load(&packages.Config{
		Dir: dir, Env: append(os.Environ(), "CGO_ENABLED=0", "GOTOOLCHAIN="+toolchain),
		Mode: packages.NeedTypes | packages.NeedSyntax | packages.NeedImports | packages.NeedDeps,
		ParseFile: func(files *token.FileSet, name string, text []byte) (*ast.File, error) {
			file, err := parser.ParseFile(files, name, text, parser.SkipObjectResolution)
			for _, declaration := range file.Decls {
				if function, ok := declaration.(*ast.FuncDecl); ok {
					function.Body = nil
				}
			}
			return file, err
		},
	}, name)
	if err != nil || loaded[0].Types.Scope().Lookup("KubeletConfiguration") == nil {
		t.Fatal(err, loaded)
	}
	return loaded[0].Types.Scope().Lookup("KubeletConfiguration").Type().Underlying().(*types.Struct)
}

func addModuleFields(found map[string]string, prefix string, object *types.Struct) {
	for i := range object.NumFields() {
		switch name, _, _ := strings.Cut(reflect.StructTag(object.Tag(i)).Get("json"), ","); {
		case name == "-" || object.Field(i).Name() == "TypeMeta":
		case name == "":
			addModuleFields(found, prefix, object.Field(i).Type().Underlying().(*types.Struct))
		default:
			addModuleField(found, prefix+name, object.Field(i).Type())
		}
	}
}

func addModuleField(found map[string]string, path string, of types.Type) {
	mark := ""
	if pointer, ok := of.Underlying().(*types.Pointer); ok {
		mark, of = " pointer", pointer.Elem()
	}
	var kind catalog.Type
	switch inner := of.Underlying().(type) {
	case *types.Basic:
		kind = map[types.BasicKind]catalog.Type{
			types.Bool: catalog.Bool, types.String: catalog.String, types.Float64: catalog.Float,
			types.Int32: catalog.Int32, types.Int64: catalog.Int64, types.Uint32: catalog.Uint32,
		}[inner.Kind()]
	case *types.Struct:
		// The structs that are written as one string are known by what they wrap.
		kind = map[string]catalog.Type{"Duration": catalog.Duration, "Time": catalog.Time, "Quantity": catalog.Quantity, "i": catalog.Quantity}[inner.Field(0).Name()]
		if kind == "" {
			kind = catalog.Object
			addModuleFields(found, path+".", inner)
		}
	case *types.Slice:
		kind = catalog.List
		addModuleField(found, path+"[]", inner.Elem())
	case *types.Map:
		kind = catalog.Map
		addModuleField(found, path+"[]", inner.Elem())
	}
	found[path] = string(kind) + mark
}

func addCatalogFields(found map[string]string, field *catalog.Field) {
	if field.Path != "" {
		found[field.Path] = string(field.Type) + map[bool]string{true: " pointer"}[field.Pointer]
	}
	for _, inner := range field.Fields {
		addCatalogFields(found, inner)
	}
	if field.Elem != nil {
		addCatalogFields(found, field.Elem)
	}
}
