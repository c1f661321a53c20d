package core

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
)

const (
	k3sConfig  = "etc/rancher/k3s/config.yaml"
	k3sUnit    = "etc/systemd/system/k3s.service"
	k3sEtc     = "var/lib/rancher/k3s/agent/etc/"
	kindHeader = "kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\n"
	eksHeader  = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n"
	mimeStart  = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"//\"\n\n--//\n"
)

// requestOf returns a root if the names are paths, and otherwise loose files.
func requestOf(all files, choices string) Request {
	request := Request{Choices: choicesOf(strings.Fields(choices)...)}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if strings.Contains(name, "/") {
			request.Root = rootOfTexts(all)
			return request
		}
		request.Inputs = append(request.Inputs, Input{name, []byte(all[name])})
	}
	return request
}

// distributionCases list each error and warning but the general advice, as its rule and line.
var distributionCases = []struct {
	name, choices string
	files         files
	want          string
}{
	{"k3s: removed flag and gate", "", files{"config.yaml": "server: https://a.test:6443\nkubelet-arg:\n  - max-pods=250\n  - network-plugin=cni\n  - feature-gates=TTLAfterFinished=true\n"},
		"removed-flag:4 removed-gate:5"},
	{"k3s: the host's containerd and kernel are not its own", "", files{
		k3sConfig: "write-kubeconfig-mode: \"0644\"\n", "etc/containerd/config.toml": "disabled_plugins = [\"cri\"]\n", "etc/sysctl.d/9-a.conf": "net.ipv4.ip_forward = 0\n",
		"etc/crictl.yaml": "runtime-endpoint: unix:///run/k3s/containerd/containerd.sock\n", "etc/fstab": "/swap none swap sw 0 0\n",
	}, ""},
	{"k3s: the unit's arguments", "", files{k3sUnit: "[Service]\nEnvironmentFile=-/etc/default/%N\nExecStart=/usr/local/bin/k3s \\\n    server \\\n\t'--kubelet-arg' \\\n\t'maxPods=9' \\\n\t'--disble=traefik' \\\n\n"},
		"unknown-flag:5 installer-key:7"},
	{"k3s: OpenRC's arguments", "", files{k3sConfig: "", "etc/init.d/k3s": "#!/sbin/openrc-run\ncommand_args=\"server \\\n\t'--kubelet-arg=network-plugin=cni' \\\n    >>/var/log/k3s.log 2>&1\"\n"},
		"removed-flag:3"},
	{"k3s: a server's key on an agent", "", files{"etc/systemd/system/k3s-agent.service": "[Service]\nExecStart=/usr/local/bin/k3s agent\n", k3sConfig: "tls-san: [a.test]\n"}, "installer-key:1"},
	{"k3s: a drop-in replaces the list", "", files{k3sConfig: "kubelet-arg: [max-pods=9]\n", k3sConfig + ".d/a.yaml": "\nkubelet-arg: [v=2]\n"}, "installer-surprise:2"},
	{"k3s: a drop-in adds to it", "", files{k3sConfig: "kubelet-arg: network-plugin=cni\n", k3sConfig + ".d/a.yaml": "kubelet-arg+: [v=2]\n"}, "removed-flag:1"},
	{"k3s: its own flag beats a drop-in", "", files{k3sEtc + "kubelet.conf.d/50-a.conf": kubeletHeader + "readOnlyPort: 10255\n"}, "installer-ignores:3"},
	{"k3s: its own flags beat a file before 1.32", "kubernetes=1.31", files{
		k3sConfig: "kubelet-arg: [config=/etc/k.yaml]\n", "etc/k.yaml": kubeletHeader + "maxPods: 9\nevictionHard:\n  memory.available: 1Gi\n",
	}, "installer-ignores:5"},
	{"k3s: a drop-in before 1.32", "kubernetes=1.31", files{k3sEtc + "kubelet.conf.d/50-a.conf": kubeletHeader + "maxPods: 9\n"}, "installer-ignores:1"},
	{"k3s: a file that is not there", "", files{k3sConfig: "kubelet-arg: [config=/etc/k.yaml]\n"}, "config-file-missing:1"},
	{"k3s: a label that the kubelet may not set", "", files{k3sConfig: "node-label:\n  - a=b\n  - node-role.kubernetes.io/worker=true\n"}, "node-labels:3"},
	{"k3s: labels in two places", "", files{k3sConfig: "node-label: [a=b]\nkubelet-arg: [node-labels=c=d]\n"}, "installer-ignores:1"},
	{"k3s: registries", "", files{"registries.yaml": "mirrors:\n  docker.io:\n    endpoints: [https://a.test]\n  quay.io:\n    endpoint: https://a.test\n"}, "installer-key:3 installer-value:5"},
	{"k3s: a template that repeats a table", "", files{
		k3sEtc + "containerd/config-v3.toml.tmpl": "{{ template \"base\" . }}\n\n[plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.runc.options]\n  NoNewKeyring = true\n",
	}, "installer-value:3"},
	{"k3s: a template with logic", "", files{"config.toml.tmpl": "version = 2\n[plugins.\"io.containerd.grpc.v1.cri\"]\n{{ if .A }}\n"}, "input-skipped:3"},
	{"k3s: beside another kubelet", "swap=off", files{k3sConfig: "kublet-arg: []\n", "var/lib/kubelet/config.yaml": kubeletHeader + "cgroupDriver: systemd\n"}, "input-skipped:1"},
	{"RKE2: its own keys", "", files{"config.yaml": "profile: cis\ncni: cilium\nkubelet-arg: [log-file=/a]\netcd-extra-env: [A=b]\n"}, ""},

	{"kind: a misspelt field and a removed gate", "", files{"kind.yaml": kindHeader + "nodes:\n- role: control-plane\n  kubeadmConfigPatches:\n  - |\n" +
		"    kind: KubeletConfiguration\n    maxpods: 200\n    featureGates:\n      TTLAfterFinished: true\n"}, "unknown-field:8 removed-gate:10"},
	{"kind: patches on the wrong nodes", "", files{"kind.yaml": kindHeader + "nodes:\n- role: control-plane\n  kubeadmConfigPatches: [\"kind: KubeletConfiguration\"]\n" +
		"- role: worker\n  kubeadmConfigPatches:\n  - \"kind: KubeletConfiguration\"\n  - \"kind: InitConfiguration\"\n"}, "installer-surprise:5 installer-ignores:8 installer-ignores:9"},
	{"kind: containerd patches", "", files{"kind.yaml": kindHeader + "containerdConfigPatches:\n- |-\n  version = 3\n- |-\n  [plugins.\"io.containerd.grpc.v1.cri\".registry]\n    config_paht = \"/a\"\n"},
		"installer-ignores:5 containerd-key-ignored:8"},
	{"kind: the image names the release", "kubernetes=", files{"kind.yaml": kindHeader + "featureGates:\n  CSIMigration: true\nnodes:\n- image: kindest/node:v1.24.7@sha256:00\n"}, ""},
	{"kind: the control plane's flags", "", files{"kind.yaml": kindHeader + "kubeadmConfigPatches:\n- |\n  kind: ClusterConfiguration\n  apiServer:\n    extraArgs:\n      insecure-port: \"0\"\n"},
		"control-plane-flag:8"},
	{"kind: in a heredoc", "", files{"paste": "cat <<EOF | kind create cluster --config=-\n" + kindHeader + "networking:\n  podsubnet: 10.0.0.0/16\nEOF\n"}, "installer-key:5"},

	{"minikube: a removed flag", "kubernetes=", files{"a.txt": "minikube start --kubernetes-version=v1.34.0 --extra-config=kubelet.network-plugin=cni\n"}, "removed-flag:1"},
	{"minikube: over several lines", "", files{"paste": "$ sudo minikube -p a start --container-runtime containerd \\\n  --registry-mirror=https://a.test \\\n  --extra-config kublet.max-pods=9 \\\n  --drivr=docker\n"},
		"installer-ignores:2 installer-value:3 installer-key:4"},
	{"minikube: a profile", "", files{"config.json": "{\n\"Name\": \"a\",\n\"KubernetesConfig\": {\n\"ExtraOptions\": [\n{\"Component\": \"kubelet\", \"Key\": \"cni-conf-dir\", \"Value\": \"/a\"}\n]}}\n"}, "removed-flag:5"},

	{"EKS: a gate, a flag and a pod limit", "", files{"a.yaml": eksHeader + "spec:\n  kubelet:\n    config:\n      maxpods: 58\n      featureGates:\n        TTLAfterFinished: true\n    flags:\n      - --container-runtime=remote\n"},
		"unknown-field:6 installer-surprise:6 removed-gate:8 removed-flag:10"},
	{"EKS: nodeadm reserves the CPU that a static policy needs", "", files{"a.yaml": eksHeader + "spec:\n  kubelet:\n    config: {cpuManagerPolicy: static}\n"}, ""},
	{"EKS: layers in user data", "", files{"user-data": mimeStart + "Content-Type: application/node.eks.aws\n\n" + eksHeader + "spec:\n  kubelet:\n    flag: []\n\n" +
		"--//\nContent-Type: text/x-shellscript\n\n#!/bin/sh\nsystemctl restart kubelet\n--//\nContent-Type: text/yaml\n\n" + eksHeader + "--//--\n"},
		"installer-key:11 input-skipped:14 installer-ignores:19"},
	{"EKS: user data without its end", "", files{"user-data": mimeStart + "Content-Type: application/node.eks.aws\n\n" + eksHeader}, "installer-value:1"},

	{"Kubespray: variables", "", files{"k8s-cluster.yml": "kubelet_max_pod: 200\nkubelet_feature_gates: [TTLAfterFinished=true]\nkube_memory_reserved: 1GB\n" +
		"kubelet_config_extra_args:\n  serialiseImagePulls: false\nkubelet_custom_flags: [--network-plugin=cni]\nkubelet_node_custom_flags: []\nkubelet_pod_pids_limit: \"{{ a }}\"\n"},
		"installer-key:1 removed-gate:2 invalid-reservation:3 unknown-field:5 removed-flag:6 installer-ignores:7 input-skipped:8"},

	{"Windows: a config file", "kubernetes=1.37", files{"config.yaml": kubeletHeader + "cgroupsPerQOS: false\nenforceNodeAllocatable: []\nresolvConf: \"\"\n" +
		"containerRuntimeEndpoint: npipe:////./pipe/containerd-containerd\npodLogsDir: 'C:\\var\\log\\pods'\nfeatureGates:\n  WindowsGracefulNodeShutdown: true\n"}, ""},
	{"Windows: a command", "", files{"paste": "PS C:\\> C:\\k\\kubelet.exe --windows-service --windows-priorityclass=HIGH --network-plugin=cni --root-dir=\"C:\\a b\"\n"},
		"removed-flag:1 windows-setting:1"},
	{"Windows: PowerShell's options", "", files{"paste": "PS C:\\> Stop-Service kubelet -Force\n\n" + kubeletHeader + "staticPodPath: c:/etc/kubernetes/manifests\n"}, ""},
	{"Windows: beside Linux in a manifest", "", files{"cluster.yaml": strings.Repeat("kind: KubeadmConfigTemplate\nspec:\n  template:\n    spec:\n      joinConfiguration:\n        nodeRegistration:\n"+
		"          kubeletExtraArgs:\n            cloud-provider: external\n          criSocket: SOCKET\n---\n", 2)}, ""},
	{"Linux has no such flag", "swap=off", files{"etc/default/kubelet": "KUBELET_EXTRA_ARGS=--windows-service\n"}, "unknown-flag:1"},
}

func problemsIn(result *Result) string {
	findings := slices.DeleteFunc(slices.Clone(result.Findings), func(f Finding) bool {
		return f.Severity == Info || f.Rule == "nothing-reserved" || strings.Contains(f.Message, "no eviction threshold for memory")
	})
	slices.SortStableFunc(findings, func(a, b Finding) int { return a.Line - b.Line })
	var places []string
	for _, place := range placesOf(findings, Error, Warning) {
		rule, _, _ := strings.Cut(place, "@")
		places = append(places, rule+place[strings.LastIndex(place, ":"):])
	}
	return strings.Join(places, " ")
}

func TestCheckReadsTheFilesOfDistributions(t *testing.T) {
	for _, c := range distributionCases {
		choices := c.choices
		if !strings.Contains(choices, "kubernetes=") {
			choices += " kubernetes=1.34"
		}
		for spelling, respell := range map[string]func(string) string{
			"plain": func(text string) string { return text }, "BOM and CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		} {
			all := files{}
			for name, text := range c.files {
				text = strings.Replace(strings.Replace(text, "SOCKET", "npipe:////./pipe/containerd-containerd", 1), "SOCKET", "unix:///run/containerd/containerd.sock", 1)
				// A host's programs do not take those marks, and other rules say so.
				if all[name] = text; !strings.Contains(name, "/") || strings.HasSuffix(name, ".yaml") {
					all[name] = respell(text)
				}
			}
			if result := mustCheck(t, requestOf(all, choices)); problemsIn(result) != c.want {
				t.Errorf("%s, %s: want %q, got:%s", c.name, spelling, c.want, listFindings(result.Findings))
			}
		}
	}
}

func TestAdviceFollowsTheDistribution(t *testing.T) {
	for text, want := range map[string]string{
		"node-label: [a=b]\n": "eviction-hard-partial nothing-reserved", kindHeader: "", "minikube start\n": "", eksHeader: "", "kubelet_max_pods: 50\n": "",
		kubeletHeader + "staticPodPath: C:/a\n": "nothing-reserved",
	} {
		var got []string
		for _, f := range mustCheck(t, requestOf(files{"paste": text}, "kubernetes=1.34 cgroup=v2")).Findings {
			if f.Severity != Info || strings.Contains(text, "C:") {
				got = append(got, f.Rule)
			}
		}
		if slices.Sort(got); strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestExplainShowsTheDistributionAsASource(t *testing.T) {
	for _, c := range []struct {
		files                  files
		setting, source, beats string
		value                  any
	}{
		{files{k3sConfig: ""}, "failSwapOn", "distribution", "default", false},
		{files{k3sEtc + "kubelet.conf.d/50-a.conf": kubeletHeader + "failSwapOn: true\n"}, "failSwapOn", "drop-in", "distribution", true},
		{files{k3sConfig: "resolv-conf: /etc/a\n", k3sEtc + "kubelet.conf.d/50-a.conf": kubeletHeader + "resolvConf: /etc/b\n"}, "resolvConf", "drop-in", "default", "/etc/b"},
		{files{"etc/rancher/rke2/config.yaml": "kubelet-arg: [sync-frequency=2m]\n"}, "syncFrequency", "flag", "distribution", "2m0s"},
		{files{"a": kindHeader}, "cgroupRoot", "distribution", "", "/kubelet"},
		{files{"a": eksHeader}, "maxPods", "distribution", "", "(by the instance type)"},
		{files{"a": eksHeader + "spec: {kubelet: {config: {maxPods: 9}}}\n", "b": eksHeader + "spec: {kubelet: {config: {maxPods: 8}}}\n"}, "maxPods", "drop-in", "drop-in", int64(8)},
		{files{"a": "kube_cpu_reserved: 1\n"}, "kubeReserved.cpu", "patch", "distribution", "1"},
	} {
		origin := mustExplain(t, requestOf(c.files, "kubernetes=1.34")).Origins[c.setting]
		if beats := append(origin.Beat, Origin{})[0].Kind; origin.Kind != c.source || origin.Value != c.value || beats != c.beats {
			t.Errorf("%v: %s is %+v", c.files, c.setting, origin)
		}
	}
}

func TestMigrateEditsADistributionsFilesInPlace(t *testing.T) {
	for _, c := range []struct{ name, choices, before, after, inGuide string }{
		{k3sConfig, "from=1.23", "# Ours.\nkubelet-arg:\n  - max-pods=250 # Big.\n  - \"--network-plugin=cni\"\n  - feature-gates=TTLAfterFinished=true,NodeLogQuery=true\n",
			"# Ours.\nkubelet-arg:\n  - max-pods=250 # Big.\n  - \"feature-gates=NodeLogQuery=true\"\n", "systemctl restart k3s"},
		{k3sConfig, "from=1.34 max-pods=50", "kubelet-arg: v=2 # One.\n", "kubelet-arg: # One.\n- \"v=2\"\n- \"max-pods=50\"\n", "systemctl restart k3s"},
		{k3sUnit, "from=1.34 max-pods=50", "[Service]\nExecStart=/usr/local/bin/k3s \\\n    server \\\n\t'--kubelet-arg' \\\n\t'network-plugin=cni' \\\n\t'--kubelet-arg=max-pods=9' \\\n\t'--debug'\n",
			"[Service]\nExecStart=/usr/local/bin/k3s \\\n    server \\\n\t--kubelet-arg=max-pods=50 \\\n\t'--debug'\n", "systemctl daemon-reload"},
		{"kind.yaml", "from=1.30 max-pods=50", kindHeader + "featureGates:\n  CSIMigrationRBD: false # Old.\n  NodeLogQuery: true\n",
			kindHeader + "featureGates:\n  # Old.\n  NodeLogQuery: true\nkubeadmConfigPatches:\n- |\n  kind: KubeletConfiguration\n  maxPods: 50\n", "kind delete cluster"},
		{"start.sh", "from=1.33 max-pods=50", "# Ours.\nminikube start --extra-config kubelet.network-plugin=cni --cpus=2\n",
			"# Ours.\nminikube start --cpus=2 --extra-config=kubelet.max-pods=50\n", "--kubernetes-version"},
		{"config.json", "from=1.34 max-pods=50", `{"KubernetesConfig": {"ExtraOptions": [{"Component": "kubelet", "Key": "max-pods", "Value": "9"}]}}`,
			`{"KubernetesConfig": {"ExtraOptions": [{"Component": "kubelet", "Key": "max-pods", "Value": "50"}]}}`, "minikube start"},
		{"config.json", "from=1.34 max-pods=50", `{"KubernetesConfig": {"ExtraOptions": []}}`,
			`{"KubernetesConfig": {"ExtraOptions": [{"Component": "kubelet", "Key": "max-pods", "Value": "50"}]}}`, "minikube start"},
		{"node.yaml", "from=1.34 kubelet-flag=cloud-provider=external", eksHeader, eksHeader + "spec:\n  kubelet:\n    flags:\n    - \"--cloud-provider=external\"\n", "launch template"},
		{"user-data", "from=1.33 max-pods=50", mimeStart + "Content-Type: application/node.eks.aws\n\n" + eksHeader + "spec:\n  kubelet:\n    # Ours.\n    flags: [--container-runtime=remote, --v=2]\n--//--\n",
			mimeStart + "Content-Type: application/node.eks.aws\n\n" + eksHeader + "spec:\n  kubelet:\n    # Ours.\n    flags: [--v=2]\n    config:\n      maxPods: 50\n      kubeReserved:\n        memory: 805Mi\n--//--\n", "node group"},
		{"vars.yml", "from=1.34 max-pods=50 set=serializeImagePulls=true set=registryBurst=9", "kubelet_custom_flags: [--network-plugin=cni, --v=2] # Ours.\n",
			"kubelet_custom_flags: [--v=2] # Ours.\nkubelet_max_pods: 50\nkubelet_config_extra_args:\n  registryBurst: 9\n", "upgrade-cluster.yml"},
	} {
		result := mustMigrate(t, requestOf(files{c.name: c.before}, "kubernetes=1.34 "+c.choices))
		if got := result.Files[0].Content; got != c.after || slices.ContainsFunc(result.Findings, isErrorFinding) {
			t.Errorf("%s %s: got\n%s\nwant\n%s%s", c.name, c.choices, got, c.after, listFindings(result.Findings))
		}
		if guide := guideOf(result); !strings.Contains(guide, c.inGuide) || strings.Contains(guide, "kubeadm upgrade") || strings.Contains(guide, "restart kubelet") {
			t.Errorf("%s: the guide is not in the tool's terms:\n%s", c.name, guide)
		}
		if again := mustMigrate(t, requestOf(files{c.name: c.after}, "kubernetes=1.34 from=1.34")); len(again.Changes) > 0 {
			t.Errorf("%s: a second run changes %+v", c.name, again.Changes)
		}
	}
}

func TestApplyToK3sKeepsItsThresholdsAndRestartsItsService(t *testing.T) {
	node := files{k3sConfig: "server: https://a.test:6443\n"}
	result, err := Apply(requestOf(node, "kubernetes=1.34 set=evictionHard.memory.available=1Gi registry-mirror=docker.io=https://a.test"))
	if err != nil {
		t.Fatal(err)
	}
	after := textsOf(migratedRoot(rootOfTexts(node), result))
	for name, want := range map[string]string{
		k3sConfig:                         "eviction-hard=imagefs.available<5%,memory.available<1Gi,nodefs.available<5%",
		"etc/rancher/k3s/registries.yaml": "https://a.test",
	} {
		if !strings.Contains(after[name], want) {
			t.Errorf("%s lacks %s: %q", name, want, after[name])
		}
	}
	if !strings.HasSuffix(result.Commands, "systemctl restart k3s-agent") {
		t.Errorf("the commands are %q", result.Commands)
	}
	for _, choices := range []string{"pod-cidr=10.9.0.0/16", "installer=kubeadm", "cgroup-driver=cgroupfs"} {
		_, err := Apply(requestOf(node, "kubernetes=1.34 "+choices))
		if refusal, ok := errors.AsType[*ChoiceError](err); !ok || !strings.HasPrefix(choices, refusal.Choices[0]) {
			t.Errorf("%s: got %v, want a refusal by name", choices, err)
		}
	}
}

func TestKindMakesOneFileOfPools(t *testing.T) {
	generate := func(pools string) (*Result, error) {
		cluster, err := ReadCluster([]Input{{"cluster.yaml", []byte("installer: kind\nkubernetes: 1.34\npools:\n  cp: {role: control-plane}\n" + pools)}}, nil)
		if err != nil {
			t.Fatal(err)
		}
		return cluster.Generate(Member{})
	}
	result, err := generate("  big: {max-pods: 200, nodes: [a, b]}\n")
	if err != nil {
		t.Fatal(err)
	}
	text := result.Files[0].Content
	if len(result.Files) != 2 || strings.Count(text, "role: worker") != 2 || strings.Count(text, `max-pods: "200"`) != 2 || strings.Contains(text, "maxPods") {
		t.Errorf("got %d files, the first:\n%s", len(result.Files), text)
	}
	if _, err := generate("  big: {swap: limited}\n"); err == nil || !strings.Contains(err.Error(), "memorySwap") {
		t.Errorf("a field without a flag: got %v", err)
	}
}

func TestAWindowsNodeIsCheckedAndNotEdited(t *testing.T) {
	live := liveRequest(LiveNode{Kubernetes: "1.34", OperatingSystem: "windows"}, `"cgroupsPerQOS": false, "failSwapOn": true`, "swap=node-only")
	if found := mustCheck(t, live).Findings; slices.ContainsFunc(found, isErrorFinding) {
		t.Errorf("Linux's advice:%s", listFindings(found))
	}
	if _, err := Migrate(requestOf(files{"config.yaml": kubeletHeader + "staticPodPath: C:/a\n"}, "kubernetes=1.34")); err == nil || !strings.Contains(err.Error(), "Windows") {
		t.Errorf("got %v, want a refusal", err)
	}
}

func FuzzCheckDistributions(f *testing.F) {
	for i, c := range distributionCases {
		for _, text := range c.files {
			f.Add(text, uint8(i), uint8(3))
		}
	}
	f.Add("minikube start -", uint8(0), uint8(3))
	f.Fuzz(func(t *testing.T, text string, index, variant uint8) {
		all := maps.Clone(distributionCases[int(index)%len(distributionCases)].files)
		all[slices.Sorted(maps.Keys(all))[int(variant>>6)%len(all)]] = text
		request := requestOf(all, "")
		request.Choices = fuzzChoices(variant)
		checkAndEdit(t, request)
	})
}

func TestAListOfMinikubeProfilesIsNamedAsUnread(t *testing.T) {
	result, err := Check(requestOf(files{"list.json": `{"valid": [{"Config": {"KubernetesConfig": {}}}]}`}, ""))
	if err != nil || !strings.Contains(listFindings(result.Findings), "not one profile") {
		t.Errorf("%v: %+v", err, result)
	}
}
