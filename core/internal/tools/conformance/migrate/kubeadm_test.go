//go:build conformance

package migrate

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/convert"
	"github.com/kgen-project/kgen/core/internal/parse"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

const kubeadmPath = "/etc/kubernetes/kubeadm.yaml"

// writtenBy returns the node that a release's kubeadm sets up.
func writtenBy(t *testing.T, release catalog.Release, socket string) files {
	t.Helper()
	api := "apiVersion: " + release.KubeadmAPI().APIVersion()
	run := harness.Kubeadm{Release: release, Resolved: true, Config: api + "\nkind: InitConfiguration\nnodeRegistration:\n  name: node-1\n  criSocket: " + socket +
		"\n---\n" + api + "\nkind: ClusterConfiguration\nkubernetesVersion: v" + release.Binary() + "\n"}
	if socket == catalog.DockershimSocket {
		run.DockerDriver = "systemd"
	}
	result, err := run.Run(t.Context())
	if err != nil || result.Verdict != harness.Accepted {
		t.Fatalf("kubeadm %s: %v, %v", release, result, err)
	}
	f := files{"/usr/lib/systemd/system/kubelet.service": "[Service]\nEnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env\n" +
		"ExecStart=/usr/bin/kubelet --config=" + catalog.KubeletConfigPath + " $KUBELET_KUBEADM_ARGS\n"}
	for name, content := range result.Files {
		f["/var/lib/kubelet/"+name] = content
	}
	return f
}

func TestKubeadmNodesStartEveryLaterKubelet(t *testing.T) {
	releases, started := harness.Releases(t), 0
	// Old kubelets spend most of their start asleep, so several run at once.
	var running sync.WaitGroup
	slots := make(chan struct{}, 4)
	for i, from := range releases {
		sockets := []string{catalog.ContainerdEndpoint}
		if from.HasDockershim() {
			sockets = append(sockets, catalog.DockershimSocket)
		}
		for _, socket := range sockets {
			before := writtenBy(t, from, socket)
			for j, to := range releases[i+1:] {
				isSample := j == 0 || to == releases[len(releases)-1]
				// The harness has no Docker, so a node is started only once it has left dockershim.
				if !harness.Full() && !isSample || socket == catalog.DockershimSocket && to.HasDockershim() {
					continue
				}
				after, result := before.migrated(t, from, to)
				kubelet := after.kubelet(t, to)
				started++
				slots <- struct{}{}
				running.Go(func() {
					defer func() { <-slots }()
					if run, err := kubelet.Run(t.Context()); err != nil || run.Verdict != harness.Accepted || fixture.Errors(result) != nil {
						t.Errorf("%s to %s on %s: %v, %v; errors %q\n%s", from, to, socket, run, err, fixture.Errors(result), result.Diff)
					}
				})
			}
		}
	}
	running.Wait()
	t.Logf("%d migrated nodes started", started)
}

func oldest(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile("../../../convert/testdata/" + name + "-v1alpha1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestKubeadmTakesMigratedFiles(t *testing.T) {
	for _, release := range harness.Releases(t) {
		for _, name := range []string{"master", "node"} {
			after, result := files{kubeadmPath: oldest(t, name)}.migrated(t, catalog.OldestSource, release, "runtime=containerd")
			text := strings.Replace(after[kubeadmPath], "nodeRegistration:\n", "nodeRegistration:\n  criSocket: "+catalog.ContainerdEndpoint+"\n", 1)
			run, err := harness.Kubeadm{Release: release, Config: text}.Run(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			if run.Verdict != harness.Accepted || run.Deprecated != nil || fixture.Errors(result) != nil {
				t.Errorf("%s on %s: %v, deprecated %v, errors %q\n%s", name, release, run.Outcome, run.Deprecated, fixture.Errors(result), text)
			}
			if written := run.Files["config.yaml"]; name == "master" && (!strings.Contains(written, "failSwapOn: false") || !strings.Contains(written, "maxPods: 64")) {
				t.Errorf("%s lost a kubelet setting:\n%s", release, written)
			}
		}
	}
}

// inVersion returns a sample in a version of the format, with values where the next version differs.
func inVersion(t *testing.T, name string, release catalog.Release, api catalog.KubeadmAPI) string {
	t.Helper()
	text := strings.Replace(oldest(t, name), "v1.11.3", "v"+release.String()+".0", 1)
	text = strings.Replace(text, "nodeName:", "criSocket: "+catalog.ContainerdEndpoint+"\nnodeName:", 1)
	for _, from := range catalog.KubeadmAPIs()[:slices.Index(catalog.KubeadmAPIs(), api)] {
		result, err := convert.Kubeadm(&source.File{Text: text}, from)
		if err != nil {
			t.Fatal(err)
		}
		text = result.Text
	}
	text = strings.Replace(text, "\napiServer:\n", "\napiServer:\n  timeoutForControlPlane: 7m0s\n", 1)
	if api < catalog.V1Beta3 {
		text = strings.Replace(text, "\napiServer:\n", "\ndns:\n  type: CoreDNS\nuseHyperKubeImage: false\napiServer:\n", 1)
	}
	return text
}

// ownMigration returns the documents that "kubeadm config migrate" makes of a file, with every default.
func ownMigration(t *testing.T, release catalog.Release, text string) map[string]any {
	t.Helper()
	result, err := harness.Kubeadm{Release: release, Config: text}.Migrate(t.Context())
	if err != nil || result.Migrated == "" {
		t.Fatalf("kubeadm %s: %v, %v on\n%s", release, result, err, text)
	}
	docs, err := parse.YAML((&source.File{Text: result.Migrated}).All())
	if err != nil {
		t.Fatal(err)
	}
	kinds := map[string]any{}
	for _, doc := range docs {
		kinds[doc.Root.Get("kind").Text()] = doc.Root.Value()
	}
	// Given a file that is v1beta4 already, it writes this one timeout as 0s.
	if _, rest, given := strings.Cut(text, "controlPlaneComponentHealthCheck: "); given {
		kinds["InitConfiguration"].(map[string]any)["timeouts"].(map[string]any)["controlPlaneComponentHealthCheck"] = strings.Fields(rest)[0]
	}
	return kinds
}

func TestMigratedFilesAgreeWithConfigMigrate(t *testing.T) {
	// kubeadm sorts a map's arguments by name, while kgen keeps their order.
	byName := cmpopts.SortSlices(func(a, b any) bool { return fmt.Sprint(a) < fmt.Sprint(b) })
	compared := 0
	for _, release := range harness.Releases(t) {
		apis := catalog.KubeadmAPIs()
		older := apis[slices.Index(apis, release.KubeadmAPI())-1]
		if !release.KubeadmReads(older) {
			continue
		}
		for _, name := range []string{"master", "node"} {
			before := inVersion(t, name, release, older)
			after, _ := files{kubeadmPath: before}.migrated(t, release, release)
			want := ownMigration(t, release, before)
			// kubeadm keeps the API server's --cloud-provider, which stops it from 1.33.
			if cluster, isThere := want["ClusterConfiguration"].(map[string]any); isThere && release >= 33 {
				server := cluster["apiServer"].(map[string]any)
				server["extraArgs"] = slices.DeleteFunc(server["extraArgs"].([]any), func(arg any) bool { return arg.(map[string]any)["name"] == "cloud-provider" })
			}
			if diff := cmp.Diff(want, ownMigration(t, release, after[kubeadmPath]), byName); diff != "" {
				t.Errorf("%s from %s on %s (-kubeadm +kgen):\n%s", name, older, release, diff)
			}
			compared++
		}
	}
	t.Logf("%d files compared", compared)
}
