//go:build conformance

// These tests give the installers' files to the real programs that read them.
package installers_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/quote"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
	"github.com/kgen-project/kgen/core/internal/tools/need"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// bundle returns the files' contents by name.
func bundle(t *testing.T, link string) map[string]string {
	t.Helper()
	return fixture.Contents(fixture.Generate(t, link))
}

func decode[T any](text string) (value T) {
	err := yaml.Unmarshal([]byte(text), &value)
	return must(value, err)
}

func save(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.yaml")
	fixture.Write(t, path, content)
	return path
}

var machines = []string{
	"role=worker",
	"role=control-plane&swap=limited&reserve=gke&cpus=8&memory=32Gi&max-pods=60&resolver=systemd-resolved&image-repository=mirror.example/k8s",
	"role=worker&runtime=cri-o&swap=node-only&cgroup=v1&cgroup-driver=cgroupfs&harden=true&service-cidr=10.128.0.0/12&cluster-domain=k8s.example",
	"role=control-plane&runtime=docker&enforce-reserved=true&set=registryPullQPS=0&set=rotateCertificates=false&set=evictionHard.memory.available=1Gi",
	"role=control-plane&cert-san=a.test&kube-proxy=none&node-label=a=b&node-taint=a:NoSchedule&http-proxy=http://proxy.test:3128&gpu=nvidia" +
		"&registry-mirror=docker.io=https://a.test&hugepages=1Gi=1&kubelet-flag=cloud-provider=external",
}

func TestClusterAPIDecodesStrictly(t *testing.T) {
	strict := func(paths ...string) ([]byte, error) {
		cmd := exec.Command("go", append([]string{"run", "."}, paths...)...)
		cmd.Dir = "testdata/strict"
		return cmd.CombinedOutput()
	}
	var paths []string
	for _, r := range catalog.Between(catalog.First(catalog.Release.HasKubeletPatches), catalog.Newest) {
		for _, link := range machines {
			paths = append(paths, save(t, bundle(t, "installer=cluster-api&kubernetes="+r.String()+"&"+link)["cluster-api.yaml"]))
		}
	}
	if output, err := strict(paths...); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	wrong := strings.Replace(bundle(t, "installer=cluster-api")["cluster-api.yaml"], "directory:", "folder:", 1)
	if output, _ := strict(save(t, wrong)); !strings.Contains(string(output), "unknown field") {
		t.Errorf("a wrong key passed: %s", output)
	}
}

type configSpec struct {
	Files             []struct{ Path, Content string }
	JoinConfiguration map[string]any
}

// Joining takes a cluster, so the same nodeRegistration and patches go to init, which shares join's code for the kubelet's files.
func TestClusterAPIPatchReachesTheKubelet(t *testing.T) {
	for _, r := range harness.Releases(t, catalog.Between(catalog.First(catalog.Release.HasKubeletPatches), catalog.Newest)...) {
		for _, link := range machines {
			// Cluster API would turn its list of flags into the map of an older kubeadm.
			if strings.Contains(link, "kubelet-flag") && !r.KubeadmAPI().ExtraArgsAreList() {
				continue
			}
			files := bundle(t, "installer=cluster-api&kubernetes="+r.String()+"&"+link)
			manifest := decode[struct {
				Spec struct {
					KubeadmConfigSpec configSpec
					Template          struct{ Spec configSpec }
				}
			}](files["cluster-api.yaml"])
			spec := manifest.Spec.KubeadmConfigSpec
			if strings.Contains(link, "worker") {
				spec = manifest.Spec.Template.Spec
			}
			host := harness.Host{Swap: strings.Contains(link, "swap="), CgroupV1: strings.Contains(link, "cgroup=v1"), Files: map[string]string{}}
			for _, file := range spec.Files {
				host.Files[file.Path] = file.Content
			}
			config := fmt.Sprintf("apiVersion: %s\nkind: InitConfiguration\n%s", r.KubeadmAPI().APIVersion(), must(yaml.Marshal(spec.JoinConfiguration)))
			written := must(harness.Kubeadm{Release: r, Host: host, Config: config}.Run(t.Context()))
			started := must(written.Kubelet(r, host).Run(t.Context()))
			if written.Verdict != harness.Accepted || started.Verdict != harness.Accepted || started.Warnings != nil {
				t.Fatalf("%v %s: kubeadm %v; kubelet %v %q", r, link, written.Outcome, started.Outcome, started.Warnings)
			}
			for field, want := range decode[map[string]any](files["kubelet-config.yaml"]) {
				if field != "apiVersion" && field != "kind" && !harness.Holds(started.Effective[field], want) {
					t.Errorf("%v %s: %s is %v, want %v", r, link, field, started.Effective[field], want)
				}
			}
		}
	}
}

func TestCloudInitAcceptsTheConfig(t *testing.T) {
	program := need.Program(t, "cloud-init", "apt-get install cloud-init")
	validate := func(config string) ([]byte, error) {
		return exec.Command(program, "schema", "--config-file", save(t, config)).CombinedOutput()
	}
	for _, link := range append([]string{"installer=manual", "init=openrc", "init=openrc&installer=manual&kubernetes=1.20"}, machines...) {
		config := bundle(t, "cloud-init=true&"+link)["cloud-config.yaml"]
		if output, err := validate(config); err != nil {
			t.Errorf("%s: %v\n%s", link, err, output)
		}
	}
	if _, err := validate("#cloud-config\nwrite_files: [{content: x}]\n"); err == nil {
		t.Error("a file without a path passed")
	}
}

// This does in a jail what cloud-init would, in its order.
func TestCloudConfigPreparesAnImageAndKeepsItsEditedFiles(t *testing.T) {
	releases := harness.Releases(t)
	files := bundle(t, "cloud-init=true&installer=manual&cni-bin-dir=/var/cni")
	config := decode[struct {
		Bootcmd [][]string
		Files   []struct{ Path, Content string } `json:"write_files"`
		Runcmd  []string
	}](files["cloud-config.yaml"])
	script := "set -e\n"
	for _, word := range config.Bootcmd[0][3:] {
		script += quote.Shell(word) + " "
	}
	for _, file := range config.Files {
		script += fmt.Sprintf("\nmkdir -p %s\ncat >%s %s", filepath.Dir(file.Path), file.Path, quote.Heredoc(file.Content))
	}
	script += "\nmkdir /var/cni; install /dev/null /var/cni/loopback\n" +
		"trap 'cat /etc/containerd/config.toml /etc/systemd/system/kubelet.service /var/lib/kubelet/config.yaml /etc/fstab' EXIT\n" + config.Runcmd[0]
	mocks := map[string]string{
		"modprobe": "", "sysctl": "", "swapoff": "", "systemctl": `case $* in *resolved) false ;; esac`, "kubelet": "echo v" + catalog.NewestVerified.String() + ".0",
		"containerd": `case $* in --version) echo containerd v2.1.0 ;; *dump) cat /etc/containerd/config.toml ;; esac`,
	}
	for edited, wanted := range map[string][]string{
		"/etc/motd":                           {"SystemdCgroup = true", files["kubelet.service"], files["kubelet-config.yaml"], "#/swapfile"},
		"/etc/containerd/config.toml":         {"# The image's own.", "stopped: /etc/containerd/config.toml"},
		"/etc/systemd/system/kubelet.service": {"# The image's own.", "stopped: /etc/systemd/system/kubelet.service"},
	} {
		image := harness.Host{Files: map[string]string{edited: "# The image's own.\n", "/etc/fstab": "/swapfile none swap sw 0 0\n"}}
		output, ok, err := harness.Shell(t.Context(), releases[0], image, mocks, script)
		if err != nil || ok != (edited == "/etc/motd") {
			t.Fatalf("with its own %s: %v\n%s", edited, err, output)
		}
		for _, want := range wanted {
			if !strings.Contains(output, want) {
				t.Errorf("with its own %s, the machine lacks %q:\n%s", edited, want, output)
			}
		}
	}
}
