//go:build conformance

package controlplane

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

// manifestsOf has a real kubeadm write the manifests for a file, and returns them by path.
func manifestsOf(t *testing.T, release catalog.Release, config string) map[string]string {
	t.Helper()
	const script = `kubeadm init phase control-plane all --config /kubeadm.yaml 2>&1 &&
		for file in /etc/kubernetes/manifests/*; do echo "-- $file --"; cat "$file"; done`
	output, ok, err := harness.Shell(t.Context(), release, harness.Host{Files: map[string]string{"/kubeadm.yaml": config}}, nil, script)
	manifests := map[string]string{}
	for _, file := range txtar.Parse([]byte(output)).Files {
		manifests[file.Name] = string(file.Data)
	}
	if err != nil || !ok || len(manifests) != 3 {
		t.Fatalf("kubeadm %s: %v\n%s", release, err, output)
	}
	return manifests
}

const advertiseAddress = "localAPIEndpoint: {advertiseAddress: 192.0.2.1}\n"

func TestKubeadmsOwnManifestsSuitEveryLaterRelease(t *testing.T) {
	for _, release := range harness.Releases(t) {
		api := "apiVersion: " + release.KubeadmAPI().APIVersion()
		root := fixture.Root(manifestsOf(t, release, api+"\nkind: InitConfiguration\nnodeRegistration: {criSocket: unix:///run/cri.sock}\n"+
			advertiseAddress+"---\n"+api+"\nkind: ClusterConfiguration\nkubernetesVersion: v"+release.Binary()+"\n"))
		for _, later := range catalog.Between(release, catalog.Newest) {
			result, err := core.Check(core.Request{Root: root, Choices: core.Choices{"kubernetes": {later.String()}}})
			if err != nil {
				t.Fatal(err)
			}
			if len(result.Read) != 3 || slices.ContainsFunc(result.Findings, func(f core.Finding) bool { return f.Severity != core.Info }) {
				t.Errorf("the manifests of %s, for %s: read %v, found %v", release, later, result.Read, result.Findings)
			}
		}
	}
}

// refusalsAfterMigration migrates a 1.23 node to 1.34, and gives the real programs what the real kubeadm makes of its file.
func refusalsAfterMigration(t *testing.T, release catalog.Release, fix ...string) (refusals []string) {
	content, err := os.ReadFile("../../../../../testdata/control-plane/leaving-docker.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, file := range txtar.Parse(content).Files {
		files["/"+file.Name] = string(file.Data)
	}
	choices := core.Choices{"from": {"1.23"}, "kubernetes": {release.String()}, "runtime": {"containerd"}}
	result, err := core.Migrate(core.Request{Root: fixture.Root(files), Choices: choices, Fix: fix})
	if err != nil {
		t.Fatal(err)
	}
	// The jail has no route from which kubeadm could take an address.
	config := strings.Replace(fixture.Contents(result)["etc/kubernetes/kubeadm-config.yaml"], "nodeRegistration:", advertiseAddress+"nodeRegistration:", 1)
	for _, manifest := range manifestsOf(t, release, config) {
		command, err := harness.ManifestCommand([]byte(manifest))
		if err != nil {
			t.Fatal(err)
		}
		// The harness has its own files and its own etcd address, which keep the program from going on to connect.
		args := slices.DeleteFunc(command[1:], func(arg string) bool {
			return strings.Contains(arg, "=/etc/") || strings.HasPrefix(arg, "--etcd-servers")
		})
		if answer := ask(t, record{Release: release, Program: catalog.Component(command[0]), Args: args}); answer.Refusal != "" {
			refusals = append(refusals, answer.Refusal)
		}
	}
	return refusals
}

func TestRealProgramsAcceptAMigratedControlPlane(t *testing.T) {
	release := harness.Releases(t, 34)[0]
	if refusals := refusalsAfterMigration(t, release); len(refusals) != 1 || !strings.HasSuffix(refusals[0], `plugin \"PodSecurityPolicy\" is unknown"`) {
		t.Errorf("only PodSecurityPolicy should wait for a decision, got %q", refusals)
	}
	if refusals := refusalsAfterMigration(t, release, "admission-plugin"); refusals != nil {
		t.Errorf("refused: %q", refusals)
	}
}
