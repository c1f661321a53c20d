package core

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/rules"
)

const kubeletHeader = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"

func rootOfTexts(files map[string]string) fstest.MapFS {
	root := fstest.MapFS{}
	for name, text := range files {
		root[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return root
}

// A watchedFS notes what is opened.
type watchedFS struct {
	fstest.MapFS
	opened []string
}

func (w *watchedFS) Open(name string) (fs.File, error) {
	w.opened = append(w.opened, name)
	return w.MapFS.Open(name)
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

// checkAndEdit runs the rules and each finding's edits, for a fuzzer to look for panics in.
func checkAndEdit(t *testing.T, request Request) {
	n, err := request.load()
	if err != nil {
		if !errors.Is(err, ErrNothingFound) {
			t.Fatal(err)
		}
		return
	}
	findings := rules.Run(n)
	for i, finding := range exportFindings(findings[:min(len(findings), 20)]) {
		if finding.Message == "" || finding.Fix == "" {
			t.Errorf("%s says too little: %+v", finding.Rule, finding)
		}
		_, _ = edit.Apply(findings[i].Edits...) // Refusing to edit is allowed.
	}
}

// A fuzzer rarely keeps a file parsing while it changes a value's type, which is what trips a rule.
func TestCheckSurvivesChangedValues(t *testing.T) {
	nodes := readSampleNodes(t)
	for _, rule := range Rules() {
		n := sampleNode{choices: rule.Broken.Choices}
		for _, file := range rule.Broken.Files {
			n.inputs = append(n.inputs, Input{file.Name, []byte(file.Content)})
		}
		nodes = append(nodes, n)
	}
	values := []string{"", " null", " []", " {}", " 1", " true", ` ""`, ` "a"`, " [1]", " [[]]", " [{}]", " [null]", " -1"}
	random := rand.New(rand.NewPCG(5, 6))
	for range 1000 {
		n := nodes[random.IntN(len(nodes))]
		n.inputs, n.loose = slices.Clone(n.inputs), n.loose || random.IntN(3) == 0
		input := &n.inputs[random.IntN(len(n.inputs))]
		lines := strings.Split(string(input.Content), "\n")
		for range 1 + random.IntN(2) {
			at := random.IntN(len(lines))
			switch cut := strings.IndexAny(lines[at], ":="); {
			case cut < 0 || random.IntN(5) == 0:
				lines[at] = lines[random.IntN(len(lines))]
			case random.IntN(2) == 0:
				lines = append(lines[:at], lines[at][:cut+1]+values[random.IntN(len(values))])
			default:
				lines[at] = lines[at][:cut+1] + values[random.IntN(len(values))]
			}
		}
		input.Content = []byte(strings.Join(lines, "\n"))
		func() {
			defer func() {
				if cause := recover(); cause != nil {
					t.Errorf("%v on %q\n%s", cause, input.Content, debug.Stack())
				}
			}()
			checkAndEdit(t, n.request())
		}()
	}
}

func fuzzChoices(variant uint8) Choices {
	return Choices{
		"kubernetes": {[]string{"1.11", "1.22", "1.30", "1.37"}[variant&3]}, "runtime-version": {[]string{"", "1.6", "2.0", "2.4"}[variant>>2&3]},
		"init": {[]string{"", "openrc"}[variant>>4&1]}, "swap": {[]string{"", "limited"}[variant>>5&1]}, "memory": {"4Gi"}, "cpus": {"2"},
	}
}

func FuzzCheckPaste(f *testing.F) {
	for _, n := range readSampleNodes(f) {
		if n.loose {
			f.Add(n.inputs[0].Content, uint8(2))
		}
	}
	f.Fuzz(func(t *testing.T, content []byte, variant uint8) {
		checkAndEdit(t, Request{Choices: fuzzChoices(variant), Inputs: []Input{{"paste", content}}})
	})
}

// fuzzNodeFile fuzzes one file of a small node, starting from the samples of it.
func fuzzNodeFile(f *testing.F, name string) {
	for _, rule := range Rules() {
		for _, file := range rule.Broken.Files {
			if file.Name == name {
				f.Add(file.Content, uint8(7))
			}
		}
	}
	f.Fuzz(func(t *testing.T, text string, variant uint8) {
		files := map[string]string{name: text}
		if variant>>6&1 == 0 && !strings.Contains(name, "kubeadm") {
			files["var/lib/kubelet/config.yaml"] = kubeletHeader + "cgroupDriver: systemd\n"
		}
		if strings.Contains(name, "containerd") {
			files["etc/containerd/conf.d/a.toml"] = text[len(text)/2:]
		}
		checkAndEdit(t, Request{Choices: fuzzChoices(variant), Root: rootOfTexts(files)})
	})
}

func FuzzCheckKubeadm(f *testing.F)    { fuzzNodeFile(f, "etc/kubernetes/kubeadm.yaml") }
func FuzzCheckContainerd(f *testing.F) { fuzzNodeFile(f, "etc/containerd/config.toml") }
func FuzzCheckCRIO(f *testing.F)       { fuzzNodeFile(f, "etc/crio/crio.conf.d/20-cgroups.conf") }
func FuzzCheckDocker(f *testing.F)     { fuzzNodeFile(f, "etc/docker/daemon.json") }
func FuzzCheckService(f *testing.F)    { fuzzNodeFile(f, "etc/systemd/system/kubelet.service") }
