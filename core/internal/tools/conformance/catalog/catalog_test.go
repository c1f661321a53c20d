//go:build conformance

// These tests measure again what the catalog says about real binaries.
package catalog_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

func TestTablesAreWhatTheBinariesShow(t *testing.T) {
	releases := harness.Releases(t)
	if !harness.Full() {
		releases = releases[len(releases)-1:]
	}
	tree, committed := t.TempDir(), os.DirFS("../../../catalog/data")
	data := filepath.Join(tree, "core/internal/catalog/data")
	if err := os.CopyFS(data, committed); err != nil {
		t.Fatal(err)
	}
	generator := exec.Command(filepath.Join(tree, "cataloggen"))
	generator.Dir = tree
	for _, r := range releases {
		generator.Args = append(generator.Args, r.String())
	}
	for _, cmd := range []*exec.Cmd{exec.Command("go", "build", "-o", generator.Path, "../../cataloggen"), generator} {
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", cmd, err, output)
		}
	}
	names, _ := fs.Glob(committed, "*.tsv")
	for _, name := range names {
		want, _ := fs.ReadFile(committed, name)
		got, err := os.ReadFile(filepath.Join(data, name))
		if diff := cmp.Diff(string(want), string(got)); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestKubeadmFacts(t *testing.T) {
	for _, r := range harness.Releases(t) {
		images, _, err := harness.Output(t.Context(), r, "kubeadm", "config", "images", "list", "--kubernetes-version", r.Binary())
		if err != nil || !slices.Contains(strings.Fields(images), r.PauseImage("")) {
			t.Errorf("%v lacks %s: %v\n%s", r, r.PauseImage(""), err, images)
		}
		// The two versions before the one that it writes are enough to find where reading ends.
		apis := catalog.KubeadmAPIs()
		newest := slices.Index(apis, r.KubeadmAPI())
		for _, api := range apis[newest-2 : min(newest+2, len(apis))] {
			result, err := harness.Kubeadm{Release: r, Config: "apiVersion: " + api.APIVersion() +
				"\nkind: InitConfiguration\nnodeRegistration: {criSocket: " + catalog.ContainerdEndpoint + "}\n"}.Run(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			reads := result.Verdict == harness.Accepted
			if reads != r.KubeadmReads(api) || reads && (result.Deprecated != nil) != r.KubeadmDeprecates(api) {
				t.Errorf("%v on %s: %v, with warnings about %q", r, api, result.Outcome, result.Deprecated)
			}
			if api == r.KubeadmAPI() {
				checkWrittenFiles(t, r, result)
			}
		}
	}
}

func checkWrittenFiles(t *testing.T, r catalog.Release, result *harness.KubeadmResult) {
	t.Helper()
	for name, pair := range map[string][2]bool{
		"KubeadmInitDefaultsToSystemd": {r.KubeadmInitDefaultsToSystemd(), strings.Contains(result.Files["config.yaml"], "cgroupDriver: systemd")},
		"HasInstanceConfig":            {r.HasInstanceConfig(), result.Files["instance-config.yaml"] != ""},
	} {
		if pair[0] != pair[1] {
			t.Errorf("%v: %s is %v, and kubeadm disagrees", r, name, pair[0])
		}
	}
}
