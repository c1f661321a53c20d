package core

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// A watchedFS notes what is opened.
type watchedFS struct {
	fstest.MapFS
	opened []string
}

func (w *watchedFS) Open(name string) (fs.File, error) {
	w.opened = append(w.opened, name)
	return w.MapFS.Open(name)
}

// ReadFile hides that of the MapFS, which would go around Open.
func (w *watchedFS) ReadFile(name string) ([]byte, error) {
	w.opened = append(w.opened, name)
	return w.MapFS.ReadFile(name)
}

func TestCheckNeverOpensKeysOrKubeconfigs(t *testing.T) {
	files := map[string]string{
		"etc/systemd/system/kubelet.service": "[Service]\nEnvironmentFile=/etc/kubernetes/admin.conf\n" +
			"ExecStart=/usr/bin/kubelet --config=/etc/kubernetes/kubelet.conf --bootstrap-kubeconfig=/etc/kubernetes/node.yaml\n",
		"etc/containerd/config.toml":  `imports = ["/etc/kubernetes/pki/*"]`,
		"etc/kubernetes/kubeadm.conf": "apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\n",
	}
	secrets := []string{
		"admin.conf", "super-admin.conf", "kubelet.conf", "bootstrap-kubelet.conf", "scheduler.conf", "node.yaml", "node-kubeconfig.yaml",
		"pki/ca.key", "pki/sa.pem", "ssl/kubecfg-kube-node.yaml", "encryption-config.yaml", "azure.json",
	}
	for _, name := range secrets {
		files["etc/kubernetes/"+name] = "secret"
	}
	root := &watchedFS{MapFS: rootOfTexts(files)}
	result := mustCheck(t, Request{Root: root})
	if !slices.Contains(root.opened, "etc/kubernetes/kubeadm.conf") {
		t.Fatalf("a file was read unseen: only %v were opened", root.opened)
	}
	for _, name := range secrets {
		if slices.Contains(root.opened, "etc/kubernetes/"+name) {
			t.Errorf("%s was opened", name)
		}
	}
	if !slices.Contains(result.Read, "etc/kubernetes/kubeadm.conf") || !strings.Contains(listFindings(result.Findings), "which is a kubeconfig") {
		t.Errorf("read %v, and found:%s", result.Read, listFindings(result.Findings))
	}
}

func TestCheckMasksSecrets(t *testing.T) {
	for _, text := range []string{
		"apiVersion: kubeadm.k8s.io/v1beta4\nkind: JoinConfiguration\ntoken: abcdef.s3cret6789abcdef\n",
		"apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\nbootstrapTokens: abcdef.s3cret6789abcdef\n",
		"apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\ncertificateKey: 5376357\n",
		"version = 3\n[plugins.cri.registry.configs.\"example.net\".auth]\n  password = \"s3cret\"\n",
		"[plugins.cri.registry.configs.\"example.net\".auth]\n  password = s3cret\n",
		"/usr/bin/kubelet --storage-driver-password=s3cret\n",
		`{"exec-opts": [], "proxies": {"http-proxy": "http://me:s3cret@proxy.example.net"},}`,
	} {
		result := mustCheck(t, Request{Inputs: []Input{{"paste", []byte(text)}}})
		if printed, _ := result.JSON(); !slices.ContainsFunc(result.Findings, isErrorFinding) || strings.Contains(string(printed), "s3cret") || strings.Contains(string(printed), "5376357") {
			t.Errorf("%q gives %s", text, printed)
		}
	}
}

func TestCheckSaysWhichReleaseItTook(t *testing.T) {
	const cluster = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nkubernetesVersion: v1.32.1\n"
	for want, files := range map[string]map[string]string{
		"1.37": {"var/lib/kubelet/config.yaml": kubeletHeader},
		"1.32": {"etc/kubernetes/kubeadm.yaml": cluster},
		"1.33": {"etc/kubernetes/kubeadm.yaml": cluster, "etc/kubernetes/manifests/kube-apiserver.yaml": "    image: registry.k8s.io/kube-apiserver:v1.33.4\n"},
	} {
		result := mustCheck(t, Request{Root: rootOfTexts(files)})
		if result.Choices["kubernetes"][0] != want || !strings.Contains(listFindings(result.Findings), "Checked for Kubernetes "+want) {
			t.Errorf("want %s, got %v:%s", want, result.Choices, listFindings(result.Findings))
		}
	}
}

func TestCheckTakesHostFactsBelowChoices(t *testing.T) {
	request := Request{Root: rootOfTexts(map[string]string{"var/lib/kubelet/config.yaml": kubeletHeader}), Host: Host{Swap: "on", Cgroup: "v1"}}
	if got := placesOf(mustCheck(t, request).Findings, Error); len(got) != 2 {
		t.Errorf("on a host with swap and cgroup v1, the errors are %v", got)
	}
	request.Choices = Choices{"swap": {"off"}, "cgroup": {"v2"}}
	if got := placesOf(mustCheck(t, request).Findings, Error); len(got) != 0 {
		t.Errorf("with choices that say otherwise, the errors are %v", got)
	}
}

func TestCheckRefusesWhatIsNoNode(t *testing.T) {
	for text, cause := range map[string]string{
		"": "in a", "apiVersion: v1\nkind: Pod\n": "in a", "apiVersion: v1\nkind: Config\nusers: []\n": "in a", "a\x00b\x00": "NUL bytes", "a: [\n": "line",
	} {
		if _, err := Check(Request{Inputs: []Input{{"a", []byte(text)}}}); !errors.Is(err, ErrNothingFound) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: %v", text, err)
		}
	}
	if _, err := Check(Request{Root: fstest.MapFS{}}); !errors.Is(err, ErrNothingFound) {
		t.Errorf("an empty root: %v", err)
	}
}

func TestCheckRefusesPastItsLimits(t *testing.T) {
	many := func(count int, name, text string, files map[string]string) map[string]string {
		for i := range count {
			files[fmt.Sprintf(name, i)] = text
		}
		return files
	}
	const config, flags = "var/lib/kubelet/config.yaml", "etc/default/kubelet"
	for limit, files := range map[string]map[string]string{
		"4 MiB":       {config: kubeletHeader + strings.Repeat("# a\n", 1<<20)},
		"100000":      {config: kubeletHeader + "clusterDNS: [" + strings.Repeat("a,", 1<<20) + "]\n"},
		"256 KiB":     {flags: "KUBELET_EXTRA_ARGS=" + strings.Repeat("--v=2 ", 1<<19)},
		"1000 files":  many(1001, "d/%d.conf", "", map[string]string{flags: "KUBELET_EXTRA_ARGS=--config-dir=/d"}),
		"200 imports": many(202, "d/%d.toml", "", map[string]string{"etc/containerd/config.toml": `imports = ["/d/*.toml"]`}),
		"300000 values": many(4, "d/%d.conf", kubeletHeader+"clusterDNS: ["+strings.Repeat("a,", 90_000)+"]\n",
			map[string]string{flags: "KUBELET_EXTRA_ARGS=--config-dir=/d"}),
	} {
		root := rootOfTexts(files)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		findings := mustCheck(t, Request{Root: root}).Findings
		runtime.ReadMemStats(&after)
		if !slices.ContainsFunc(findings, func(f Finding) bool {
			return f.Rule == "input-limit" && strings.Contains(strings.ReplaceAll(f.Message, ",", ""), limit)
		}) {
			t.Errorf("no finding names the limit of %s:%.2000s", limit, listFindings(findings))
		}
		if grown := int64(after.Sys) - int64(before.Sys); grown > 256<<20 {
			t.Errorf("the limit of %s took %d MiB", limit, grown>>20)
		}
	}
}
