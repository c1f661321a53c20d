package core

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

const configPath = "var/lib/kubelet/config.yaml"

// repairing returns the request to repair a working node that has more in its config file, and extra flags.
func repairing(config, flags string) Request {
	request := workingNodeWith(map[string]string{
		configPath: kubeletHeader + "cgroupDriver: systemd\n" + config, envPath: `KUBELET_EXTRA_ARGS="` + flags + "\"\n",
	})
	request.Choices["from"] = []string{"1.33"}
	return request
}

func TestAClearSlipIsRepairedAndItsEffectListed(t *testing.T) {
	for config, want := range map[string]Effect{
		"maxpods: 150\n":                {"maxPods", int64(110), int64(150), "unknown-field"},
		"maxpods: \"150\"\n":            {"maxPods", int64(110), int64(150), "unknown-field"},
		"podPidslimit: 4096\n":          {"podPidsLimit", int64(-1), int64(4096), "unknown-field"},
		"tlsminVersion: VersionTLS13\n": {"tlsMinVersion", nil, "VersionTLS13", "unknown-field"},
		"containerLogMaxsize: 50Mi\n":   {"containerLogMaxSize", "10Mi", "50Mi", "unknown-field"},
	} {
		result := mustMigrate(t, repairing(config, ""))
		if diff := cmp.Diff([]Effect{want}, result.Effects); diff != "" || slices.ContainsFunc(result.Findings, isErrorFinding) {
			t.Errorf("%s(-want +got):\n%s%s", config, diff, listFindings(result.Findings))
		}
		if row := "| `" + want.Setting + "` | "; !strings.Contains(guideOf(result), row) {
			t.Errorf("the guide has no row for %s:\n%s", want.Setting, guideOf(result))
		}
	}
}

func TestARiskySlipWaitsToBeAskedFor(t *testing.T) {
	for config, risk := range map[string]string{
		"readonlyPort: 10255\n":                                  "open the kubelet",
		"anonymous:\n  enabled: true\n":                          "open the kubelet",
		"Authorization:\n  mode: AlwaysAllow\n":                  "open the kubelet",
		"registerWithTaint:\n- {key: a, effect: NoExecute}\n":    "taint the node",
		"containerRuntimeEndPoint: unix:///run/crio/crio.sock\n": "running pods",
		"kubereserved:\n  ephemeral-storage: 500Gi\n":            "running pods",
		"Address: 127.0.0.1\n":                                   "cutting the node",
		"Address: 192.0.2.4\n":                                   "cutting the node",
		"EnableServer: false\n":                                  "cutting the node",
		"Port: 10251\n":                                          "cutting the node",
		"podPidslimit: 50\n":                                     "running pods",
		"tlsminVersion: VersionTLS10\n":                          "open the kubelet",
		"tlsciphersuites: [TLS_RSA_WITH_RC4_128_SHA, TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256]\n": "open the kubelet",
		"authentication:\n  x509:\n    clientCaFile: /var/lib/kubelet/ca.crt\n":                "stop the kubelet",
		"maxpods: 5\n": "running pods",
		"evictionhard:\n  memory.available: 8Gi\n": "running pods",
		"kubereserved:\n  memory: 16Gi\n":          "running pods",
	} {
		request := repairing(config, "")
		waiting := mustMigrate(t, request)
		at := slices.IndexFunc(waiting.Findings, isErrorFinding)
		if waiting.Diff != "" || len(waiting.Effects) > 0 || at < 0 || !strings.Contains(waiting.Findings[at].Fix, risk) {
			t.Errorf("%s%s%s", config, waiting.Diff, listFindings(waiting.Findings))
			continue
		}
		request.Fix = []string{waiting.Findings[at].Rule}
		if !slices.Contains(waiting.OptionalFixes, request.Fix[0]) || len(mustMigrate(t, request).Effects) == 0 {
			t.Errorf("%s--fix %s is not offered among %v, or does nothing", config, request.Fix[0], waiting.OptionalFixes)
		}
	}
}

func TestOneRiskySlipDoesNotHoldBackTheOthers(t *testing.T) {
	result := mustMigrate(t, repairing("maxpods: 150\nreadonlyPort: 10255\ncontainerLogMaxsize: 50Mi\n", ""))
	if len(result.Effects) != 2 || strings.Contains(result.Diff, "readOnlyPort") {
		t.Errorf("%v\n%s", result.Effects, result.Diff)
	}
}

func TestASyntaxSlipIsRepairedUnlessTheFileOpensTheKubelet(t *testing.T) {
	for config, isRepaired := range map[string]bool{
		"address: 0.0.0.0\nmaxPods: 20\nlogging:\n  format: text\n\tverbosity: 2\n":    true,
		"authentication:\n  anonymous: {enabled: true}\n\twebhook: {enabled: false}\n": false,
	} {
		if result := mustMigrate(t, repairing(config, "")); (result.Diff != "") != isRepaired {
			t.Errorf("%s%s%s", config, result.Diff, listFindings(result.Findings))
		}
	}
}

func TestAMisspeltDriverIsRepairedOnlyToAgreeWithTheRuntime(t *testing.T) {
	const runc = "version = 2\n[plugins.\"io.containerd.grpc.v1.cri\".containerd.runtimes.runc]\nruntime_type = \"io.containerd.runc.v2\"\n"
	for toml, isRepaired := range map[string]bool{runc + "options.SystemdCgroup = true\n": true, runc: false, "": false} {
		files := map[string]string{configPath: kubeletHeader + "cgroupdriver: systemd\n"}
		if toml != "" {
			files["etc/containerd/config.toml"] = toml
		}
		request := workingNodeWith(files)
		if toml != "" {
			request.Choices["runtime-version"] = []string{"1.7"}
		}
		if result := mustMigrate(t, request); strings.Contains(result.Diff, "+cgroupDriver: systemd") != isRepaired {
			t.Errorf("%s%s%s", toml, result.Diff, listFindings(result.Findings))
		}
	}
}

func TestARepairNamesNoCertificateThatTheHostLacks(t *testing.T) {
	for _, exists := range []bool{true, false} {
		request := repairing("authentication:\n  x509:\n    clientCaFile: /etc/ca.crt\n", "")
		if request.Host.Init = "systemd"; exists {
			request.Root.(fstest.MapFS)["etc/ca.crt"] = &fstest.MapFile{}
		}
		if result := mustMigrate(t, request); strings.Contains(result.Diff, "clientCAFile") != exists {
			t.Errorf("with the file %t:\n%s%s", exists, result.Diff, listFindings(result.Findings))
		}
	}
}

func TestASocketThatNothingServesIsRepaired(t *testing.T) {
	request := repairing("containerRuntimeEndpoint: unix:///run/containerd/containerd.sock\n", "")
	request.Choices["runtime"] = []string{"cri-o"}
	if result := mustMigrate(t, request); !strings.Contains(result.Diff, "+containerRuntimeEndpoint: unix:///var/run/crio/crio.sock") {
		t.Errorf("%s%s", result.Diff, listFindings(result.Findings))
	}
}

func TestARepairNeverAddsAnError(t *testing.T) {
	for config, needs := range map[string]string{
		"CPUManagerPolicy: static\n":               "reservedSystemCPUs",
		"evictionsoft:\n  memory.available: 1Gi\n": "evictionSoftGracePeriod",
		"ImageGCHighThresholdPercent: 70\n":        "imageGCLowThresholdPercent",
	} {
		request := repairing(config, "")
		request.Fix = []string{"unknown-field"}
		result := mustMigrate(t, request)
		left := slices.DeleteFunc(slices.Clone(result.Findings), func(f Finding) bool { return !isErrorFinding(f) })
		if result.Diff != "" || len(left) != 1 || left[0].Rule != "unknown-field" || !strings.Contains(left[0].Fix, needs) {
			t.Errorf("%s%s%s", config, result.Diff, listFindings(left))
		}
	}
}

func TestAChoiceThatWouldStopTheKubeletIsRefused(t *testing.T) {
	request := repairing("", "")
	request.Choices["set"] = []string{"cpuManagerPolicy=static"}
	var refusal *ChoiceError
	if _, err := Migrate(request); !errors.As(err, &refusal) || !slices.Equal(refusal.Choices, []string{"set"}) {
		t.Errorf("the error is %v", err)
	}
	request.Choices["set"] = append(request.Choices["set"], "kubeReserved.cpu=500m")
	if result := mustMigrate(t, request); len(result.Effects) != 2 {
		t.Errorf("the effects are %v", result.Effects)
	}
}

// The kubelet decodes its drop-ins together, so maxpods beats the maxPods of a later one until it is corrected.
func TestASlipInADropInThatCountsToday(t *testing.T) {
	request := workingNodeWith(map[string]string{
		envPath:               "KUBELET_EXTRA_ARGS=--config-dir=/" + dropInDir + "\n",
		dropInDir + "10.conf": kubeletHeader + "maxpods: 160\n", dropInDir + "20.conf": kubeletHeader + "maxPods: 200\n",
	})
	if diff := cmp.Diff([]Effect{{"maxPods", int64(160), int64(200), "unknown-field"}}, mustMigrate(t, request).Effects); diff != "" {
		t.Error(diff)
	}
}

func TestAValueThatAnAnchorSharesKeepsItsOtherUses(t *testing.T) {
	const soft = "evictionSoftGracePeriod:\n  memory.available: 1m\n  nodefs.available: 1m\n"
	for config, flags := range map[string]string{
		"evictionHard: &e\n  memory.available: 500Mi\n  nodefs.available: 10%\nevictionSoft:\n  <<: *e\n  memory.available: 1Gi\n" + soft: "--eviction-soft=memory.available<2Gi,nodefs.available<10%",
		"kubeReserved: &r {cpu: 200m}\nsystemReserved: *r\n":                                                                              "--kube-reserved=cpu=1",
		"kubeReserved: &r {cpu: 200m}\nsystemReserved:\n  cpu: 100m\n  <<: *r\n":                                                          "--system-reserved=cpu=1",
		"maxPods: &n 80\nkubeAPIBurst: *n\n":                                                                                              "--max-pods=64",
	} {
		request := repairing(config, flags)
		result := mustMigrate(t, request)
		effective := func(request Request) map[string]any {
			explained, err := Explain(request)
			if err != nil {
				t.Fatal(err)
			}
			return explained.Effective
		}
		was := effective(request)
		request.Root = migratedRoot(repairing(config, flags).Root.(fstest.MapFS), result)
		if diff := cmp.Diff(was, effective(request)); diff != "" || len(result.Effects) > 0 {
			t.Errorf("%s\n%v\n%s", result.Diff, result.Effects, diff)
		}
	}
}

func TestAFileThatDoesNotParseCouldNotBeMigrated(t *testing.T) {
	for _, broken := range []map[string]string{
		{configPath: kubeletHeader + "maxPods: [5\n"},
		{"etc/containerd/config.toml": "version = 2\n[plugins\n"},
		{"etc/kubernetes/kubeadm.yaml": "apiVersion: kubeadm.k8s.io/v1beta3\nkind: InitConfiguration\nnodeRegistration: {\n"},
	} {
		request := workingNodeWith(broken)
		request.Choices["from"] = []string{"1.32"}
		result := mustMigrate(t, request)
		intro, _, _ := strings.Cut(guideOf(result), "\n## ")
		if !strings.Contains(intro, "could not be migrated") || strings.Contains(intro, "no change") ||
			!slices.ContainsFunc(result.Actions, func(action Change) bool { return action.Rule == "not-migrated" && broken[action.File] != "" }) {
			t.Errorf("%v\n%s", result.Actions, intro)
		}
	}
}

func TestAGuideHoldsNoSecretAndNoSecretMoves(t *testing.T) {
	request := workingNodeWith(map[string]string{
		configPath: kubeletHeader + "staticPodURLheader:\n  Authorization: [Bearer SECRET1]\nstaticPodURL: https://bob:SECRET2@example.com/pods\n",
		envPath: "HTTPS_PROXY=http://bob:SECRET3@proxy.example.com:3128\n" +
			"KUBELET_EXTRA_ARGS=\"--manifest-url=https://bob:SECRET4@example.com/pods --max-pods=50\"\nAPI_TOKEN=SECRET5\n",
		"etc/containerd/config.toml": "version = 2\n[plugins.\"io.containerd.grpc.v1.cri\".registry.configs.\"r.example.com\".auth]\npassword = \"SECRET6\"\n",
	})
	request.Choices = choicesOf("from=1.30", "kubernetes=1.31", "runtime-version=2.1", "installer=kubeadm")
	result := mustMigrate(t, request)
	if text := guideOf(result) + listFindings(result.Findings); strings.Contains(text, "SECRET") || !strings.Contains(text, "install -m 600") {
		t.Error(text)
	}
	for _, file := range result.Files {
		if strings.Contains(file.Content, "SECRET4") != (file.Name == envPath) {
			t.Errorf("%s:\n%s", file.Name, file.Content)
		}
	}
}

func TestARepairKeepsTheSnapshotter(t *testing.T) {
	for snapshotter, isRepaired := range map[string]bool{"overlayfs": true, "zfs": false} {
		request := workingNodeWith(map[string]string{
			configPath:                   kubeletHeader,
			"etc/containerd/config.toml": "version = 2\n[plugins.cri.containerd]\nsnapshotter = \"" + snapshotter + "\"\n",
		})
		request.Choices = choicesOf("from=1.33", "kubernetes=1.33", "runtime-version=1.7")
		if result := mustMigrate(t, request); (result.Diff != "") != isRepaired {
			t.Errorf("%s:\n%s%s", snapshotter, result.Diff, listFindings(result.Findings))
		}
	}
}

func TestARepairKeepsTheNetwork(t *testing.T) {
	const toml, cni, unread = "etc/containerd/config.toml", "version = 2\n[plugins.cri.cni]\n", "etc/sysconfig/kubelet"
	for _, c := range []struct {
		name, text string
		waits      bool
	}{
		{toml, cni + "conf_dir = '/etc/old/net.d'\n", true},
		{toml, cni + "bin_dir = '/usr/lib/cni'\n", true},
		{toml, cni + "conf_dir = '/etc/cni/net.d/'\nbin_dir = '/opt/cni/bin'\n", false},
		{unread, "KUBELET_EXTRA_ARGS=--node-ip=192.0.2.4\n", true},
		{unread, "KUBELET_EXTRA_ARGS=--node-labels=a=b\n", false},
	} {
		request := workingNodeWith(map[string]string{configPath: kubeletHeader, envPath: "KUBELET_EXTRA_ARGS=\n", c.name: c.text})
		request.Choices = choicesOf("from=1.33", "kubernetes=1.33", "runtime-version=1.7")
		result := mustMigrate(t, request)
		if (result.Diff == "") != c.waits || strings.Contains(listFindings(result.Findings), "cutting the node") != c.waits {
			t.Errorf("%s%s%s", c.text, result.Diff, listFindings(result.Findings))
		}
	}
}

func TestAFlagThatAScriptGivesOnlySometimesStaysAFlag(t *testing.T) {
	const add = `command_args="$command_args --pod-max-pids=400"`
	for script, moves := range map[string]bool{
		add:                                               true,
		"if [ -f /a ]; then\n  b=c\nfi\n" + add:           true,
		"[ -f /a ] && b=c\n" + add:                        true,
		"if [ -f /a ]; then\n  " + add + "\nfi":           false,
		"if [ -f /a ]; then b=c; else " + add + "; fi":    false,
		"[ -f /a ] && " + add:                             false,
		"[ -f /a ] ||\n  " + add:                          false,
		"[ -f /a ] && {\n  b=c\n  " + add + "\n}":         false,
		"case $HOST in\nbig*)\n  " + add + "\n  ;;\nesac": false,
	} {
		result := mustMigrate(t, Request{Choices: choicesOf("from=1.33", "kubernetes=1.33"), Root: rootOfTexts(map[string]string{
			configPath: kubeletHeader, "etc/conf.d/kubelet": "command_args=--config=/" + configPath + "\n" + script + "\n",
		})})
		if strings.Contains(result.Diff, "podPidsLimit") != moves {
			t.Errorf("%s\n%s", script, result.Diff)
		}
	}
}

func TestWhatACloudNodeWouldLoseIsAnErrorThatIsLeft(t *testing.T) {
	const registry, endpoint = "--azure-container-registry-config=/a.json", " --container-runtime-endpoint=unix:///run/containerd/containerd.sock"
	for _, c := range []struct{ flags, release, rule string }{
		{"--cloud-provider=aws", "1.26", ""},
		{"--cloud-provider=aws", "1.27", "in-tree-cloud-provider"},
		{"--cloud-provider=openstack", "1.26", "in-tree-cloud-provider"},
		{"--cloud-provider=gce", "1.28", ""},
		{registry, "1.30", "removed-flag"},
		{registry + " --image-credential-provider-config=/b.yaml --image-credential-provider-bin-dir=/c", "1.30", ""},
	} {
		request := repairing("", c.flags+endpoint)
		request.Choices = choicesOf("from=1.26", "kubernetes="+c.release)
		findings, left := mustMigrate(t, request).Findings, ""
		if at := slices.IndexFunc(findings, isErrorFinding); at >= 0 {
			left = findings[at].Rule
		}
		if left != c.rule {
			t.Errorf("%s on %s:%s", c.flags, c.release, listFindings(findings))
		}
	}
}

func TestControlCharactersAreEscapedInADiffsHeaderAndTheGuidesText(t *testing.T) {
	result := mustMigrate(t, workingNodeWith(map[string]string{
		envPath: "KUBELET_EXTRA_ARGS=--config-dir=/" + dropInDir + "\n", dropInDir + "a\nb.yaml": kubeletHeader + "maxPods: 200\n",
		configPath: kubeletHeader + `"a\e[2Jb": 1` + "\n",
	}))
	if !strings.Contains(result.Diff, `+++ "b/`+dropInDir+`a\012b.conf"`) || strings.Contains(guideOf(result), "\x1b") {
		t.Errorf("%q\n%q", result.Diff, guideOf(result))
	}
}
