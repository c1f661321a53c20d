package main

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/kubelet/config/v1beta1"
	"sigs.k8s.io/yaml"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/need"
)

func committed(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("../../../..", dataDir, file))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTablesHoldTheCuratedRows(t *testing.T) {
	for _, s := range subjects() {
		old := committed(t, s.file)
		text, err := s.generate(old, nil)
		if diff := cmp.Diff(old, text); err != nil || diff != "" {
			t.Errorf("%s is stale; run cataloggen: %v\n%s", s.file, err, diff)
		}
	}
}

// linked is the release of the k8s.io/kubelet in go.mod.
const linked catalog.Release = 37

// This test's own program holds the types of k8s.io/kubelet, so reading it checks the reader and the catalog at once.
func TestFieldsEqualThoseOfTheKubeletModule(t *testing.T) {
	if runtime.GOOS != "linux" {
		need.Missing(t, "an ELF program", "run it on Linux")
	}
	if err := yaml.UnmarshalStrict([]byte(emptyConfig), new(v1beta1.KubeletConfiguration)); err != nil {
		t.Fatal(err)
	}
	root, err := configType("/proc/self/exe")
	if err != nil {
		t.Fatal(err)
	}
	got, want := rows{}, rows{}
	if err := addKeys(got, "", root, nil); err != nil {
		t.Fatal(err)
	}
	fields, err := parseTable(committed(t, "fields.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	for path := range fields[linked] {
		want.set(path, fields[linked].column(path, 0), fields[linked].column(path, 1))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
