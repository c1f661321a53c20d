package core

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

const (
	unitPath    = "etc/systemd/system/kubelet.service"
	envPath     = "etc/default/kubelet"
	dropInDir   = "etc/kubernetes/kubelet.conf.d/"
	unitOfTests = "[Service]\nEnvironmentFile=-/etc/default/kubelet\n" +
		"ExecStart=/usr/bin/kubelet --kubeconfig=/etc/kubernetes/kubelet.conf --config=/var/lib/kubelet/config.yaml $KUBELET_EXTRA_ARGS\n"
)

// workingNodeWith returns a request for a node that works, with some more files.
func workingNodeWith(files map[string]string) Request {
	all := map[string]string{unitPath: unitOfTests, "var/lib/kubelet/config.yaml": kubeletHeader + "cgroupDriver: systemd\n"}
	maps.Copy(all, files)
	return Request{Root: rootOfTexts(all), Choices: choicesOf("kubernetes=1.33")}
}

// repairsOf returns the texts of the files that a migration within one release writes, and whether the node had an error.
func repairsOf(t *testing.T, files map[string]string) (written map[string]string, hadError bool) {
	t.Helper()
	request := workingNodeWith(files)
	hadError = slices.ContainsFunc(mustCheck(t, request).Findings, isErrorFinding)
	request.Choices["from"] = []string{"1.33"}
	written = map[string]string{}
	for _, file := range mustMigrate(t, request).Files {
		if file.Apply != "" && file.Apply != "keep" {
			written[file.Name] = file.Content
		}
	}
	return written, hadError
}

func TestOnlyAnEvidentSlipIsRenamed(t *testing.T) {
	for name, isSlip := range map[string]bool{
		"10-a.yaml": true, "10-a.yml": true, "10-a.json": true, "10-a.config": true, "10-a": true, "10-a.conf.txt": true, "10-a.CONF": true,
		"10-a.conf.unused": false, "10-a.conf.1": false, "10-a.conf.yaml": false, "10-a.conf-x": false, "10-a.conf_": false,
		"10-a.disabled": false, "10-a.rpmsave": false, "10-a.bob": false, "10-a-2024-01-31.yaml": false, "10-a.20240131": false,
		"10-a-unused.yaml": false, "OLD_10-a": false, "_10-a.yaml": false, "10-a copy.yaml": false,
	} {
		for dir, text := range map[string]string{dropInDir: kubeletHeader + "maxPods: 150\n", unitPath + ".d/": "[Service]\nRestart=always\n"} {
			written, hadError := repairsOf(t, map[string]string{
				envPath: "KUBELET_EXTRA_ARGS=--config-dir=/" + dropInDir + "\n", dropInDir + "00.conf": kubeletHeader, dir + name: text,
			})
			if hadError != isSlip || (written[dir+"10-a.conf"] == text) != isSlip || !isSlip && len(written) > 0 {
				t.Errorf("%s%s: error %t, wrote %q", dir, name, hadError, written)
			}
		}
	}
}

func TestParkedLinesAndFilesStayParked(t *testing.T) {
	const join = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: JoinConfiguration\ndiscovery:\n  file:\n    kubeConfigPath: /a\n" +
		"patches:\n  directory: /etc/kubernetes/patches\n"
	const dead, live = "KUBELET_EXTRA_ARGS=\"--max-pods=5\"\n", "KUBELET_EXTRA_ARGS=\"--node-labels=a=b\"\n"
	const dropIn = unitPath + ".d/20-a.conf"
	for name, c := range map[string]struct {
		files   map[string]string
		isError bool
	}{
		"overridden":          {files: map[string]string{envPath: dead + live}},
		"emptied":             {files: map[string]string{envPath: dead + "KUBELET_EXTRA_ARGS=\n"}},
		"overridden export":   {files: map[string]string{envPath: "export " + dead + live}},
		"emptied export":      {files: map[string]string{envPath: "export " + dead + "export KUBELET_EXTRA_ARGS=\n"}},
		"overridden in unit":  {files: map[string]string{dropIn: "[Service]\nEnvironment=" + dead + "Environment=" + live}},
		"renamed variable":    {files: map[string]string{envPath: "OLD_" + dead + "KUBELET_EXTRA_ARGS=\n"}},
		"folder switched off": {files: map[string]string{envPath: "#KUBELET_EXTRA_ARGS=--config-dir=/x\n", dropInDir + "a.conf": kubeletHeader}},
		"patch": {files: map[string]string{
			"etc/kubernetes/kubeadm.yaml": join, "etc/kubernetes/patches/kubeletconfiguration.yaml.unused": "maxPods: 5\n",
		}},
		"export after a live line": {map[string]string{envPath: live + "export " + dead}, true},
		"miscased key":             {map[string]string{dropIn: "[Service]\nEnvironment=" + live + "environment=" + dead}, true},
		"line above the section":   {map[string]string{dropIn: "Environment=" + dead + "[Service]\nEnvironment=" + live}, true},
		"flag below a blank line":  {map[string]string{unitPath: unitOfTests + "\n  --max-pods=5\n"}, true},
		"flag that is in force":    {map[string]string{unitPath: unitOfTests + "  --kubeconfig=/old\n"}, true},
		"file that is not read": {map[string]string{
			envPath: "KUBELET_EXTRA_ARGS=\n", "etc/sysconfig/kubelet": "KUBELET_EXTRA_ARGS=--kubeconfig=/old\n",
		}, true},
		"emptied, with a third assignment": {map[string]string{
			envPath: dead + "KUBELET_EXTRA_ARGS=\n", dropIn: "[Service]\nEnvironment=" + live,
		}, true},
	} {
		if written, hadError := repairsOf(t, c.files); len(written) > 0 || hadError != c.isError {
			t.Errorf("%s: error %t, wrote %q", name, hadError, written)
		}
	}
	if written, _ := repairsOf(t, map[string]string{envPath: "export " + dead + "export " + live}); !strings.HasSuffix(written[envPath], dead+live) ||
		!strings.HasPrefix(written[envPath], "export ") {
		t.Errorf("of two exports, only the last is to be repaired: %q", written)
	}
}

func TestAKeyThatWasRenamedToSetItAsideStaysParked(t *testing.T) {
	for key, isSlip := range map[string]bool{
		"podPidslimit": true, "pod_pids_limit": true, "podPidsLimits": true,
		"_podPidsLimit": false, "podPidsLimit_": false, "old_podPidsLimit": false, "podPidsLimitOff": false, "x-podPidsLimit": false,
	} {
		if written, _ := repairsOf(t, map[string]string{configPath: kubeletHeader + key + ": 4096\n"}); (len(written) > 0) != isSlip {
			t.Errorf("%s: %v", key, written)
		}
	}
	for name, text := range map[string]string{
		"etc/containerd/config.toml":  "version = 2\n[plugins.\"io.containerd.grpc.v1.cri\".cni]\n_conf_dir = \"/old\"\n",
		"etc/kubernetes/kubeadm.yaml": "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n_imageRepository: old.example.com\n",
	} {
		if written, _ := repairsOf(t, map[string]string{name: text}); written[name] != "" && !strings.Contains(written[name], "\n_") {
			t.Error(written[name])
		}
	}
}

func TestAKubeadmFileThatWasSetAsideIsNotConverted(t *testing.T) {
	for name, isParked := range map[string]bool{"kubeadm.yaml": false, "kubeadm-old.yaml": true, "old/kubeadm.yaml": true} {
		files := map[string]string{"etc/kubernetes/" + name: "apiVersion: kubeadm.k8s.io/v1beta2\nkind: InitConfiguration\n"}
		written, _ := repairsOf(t, files)
		findings := listFindings(mustCheck(t, workingNodeWith(files)).Findings)
		if (len(written) == 0) != isParked || strings.Contains(findings, "set aside") != isParked {
			t.Errorf("%s: wrote %q%s", name, written, findings)
		}
	}
}

func TestEveryFolderOfSystemdsSearchPathIsRead(t *testing.T) {
	for dir, want := range map[string]int64{"etc/systemd/system.control": 5, "run/systemd/system.control": 5, "run/systemd/generator": 7} {
		const dropIn = "[Service]\nEnvironment=KUBELET_EXTRA_ARGS=--max-pods="
		result, err := Explain(workingNodeWith(map[string]string{
			dir + "/kubelet.service.d/50-a.conf": dropIn + "5\n", unitPath + ".d/50-a.conf": dropIn + "7\n",
		}))
		if err != nil {
			t.Fatal(err)
		}
		if got := result.Effective["maxPods"]; got != want {
			t.Errorf("with %s, maxPods is %v", dir, got)
		}
	}
}
