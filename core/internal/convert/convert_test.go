package convert

import (
	"embed"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/source"
)

//go:embed testdata
var testdata embed.FS

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := testdata.ReadFile(path.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	if os.Getenv("KGEN_UPDATE") != "" {
		if err := os.WriteFile(path.Join("testdata", name), []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(read(t, name), got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

func TestKubeadmFromTheOldestToTheNewest(t *testing.T) {
	for _, name := range []string{"master", "node"} {
		text, apis := read(t, name+"-v1alpha1.yaml"), catalog.KubeadmAPIs()
		var lost []string
		for _, api := range apis[:len(apis)-1] {
			result, err := Kubeadm(&source.File{Text: text}, api)
			if err != nil {
				t.Fatalf("%s from %s: %v", name, api, err)
			}
			text = result.Text
			for _, note := range result.Notes {
				if note.Lost {
					lost = append(lost, note.Summary)
				}
			}
		}
		golden(t, name+"-v1beta4.yaml", text)
		if name == "master" && !slices.Equal(lost, []string{"Remove imagePullPolicy (it was Always)"}) {
			t.Errorf("lost %q", lost)
		}
	}
}

func TestContainerdUpAndDown(t *testing.T) {
	text := read(t, "nvidia-schema1.toml")
	for _, step := range []struct{ version, name string }{
		{"2.4", "schema2"}, {"2.4", "schema3"}, {"2.4", "schema4"}, {"1.7", ""}, {"1.7", "schema2-again"},
	} {
		version, _ := catalog.ParseVersion(step.version)
		result, err := Containerd(&source.File{Text: text}, catalog.Containerd{Version: version})
		if err != nil {
			t.Fatal(step, err)
		}
		if got, want := strings.Count(result.Text, "#"), strings.Count(text, "#"); got != want {
			t.Errorf("%v: %d comments became %d", step, want, got)
		}
		if text = result.Text; step.name != "" {
			golden(t, "nvidia-"+step.name+".toml", text)
		}
	}
}

func TestHugeFileIsRefusedSoon(t *testing.T) {
	var text strings.Builder
	text.WriteString("version = 2\n[plugins.'io.containerd.grpc.v1.cri']\n")
	for i := range 20_000 {
		fmt.Fprintf(&text, "key%d = 1\n", i)
	}
	if _, err := Containerd(&source.File{Text: text.String()}, catalog.NewestSchema.OldestContainerd()); !errors.Is(err, errTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestAGateThatIsNoBooleanStaysText(t *testing.T) {
	const old = "apiVersion: kubeadm.k8s.io/v1alpha2\nkind: MasterConfiguration\nkubeletConfiguration:\n  baseConfig:\n    featureGates: A=yes,B=true\n"
	result, err := Kubeadm(&source.File{Text: old}, catalog.V1Alpha2)
	if err != nil || !strings.Contains(result.Text, "  A: \"yes\"\n  B: true\n") {
		t.Errorf("got %+v, %v", result, err)
	}
}
