package rules

import (
	"slices"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core/internal/node"
)

const kubeletFileHeader = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"

// kubeletExample is a config file's body and some flags, as loose files. Either may be empty.
func kubeletExample(release, config, flags string) Example {
	example := Example{Choices: []string{"kubernetes=" + release}}
	if config != "" {
		example.Files = append(example.Files, ExampleFile{"config.yaml", kubeletFileHeader + config + "\n"})
	}
	if flags != "" {
		example.Files = append(example.Files, ExampleFile{"kubeadm-flags.env", `KUBELET_KUBEADM_ARGS="` + flags + "\"\n"})
	}
	return example
}

// repaired applies the edits of one error after another, as a migration does, and returns the files' text.
func repaired(t *testing.T, example Example) string {
	t.Helper()
	sources, facts := example.open(t, false)
	for range 10 {
		findings := findingsOf(t, sources, facts)
		at := slices.IndexFunc(findings, func(f Finding) bool { return f.Severity == Error && len(f.Edits) > 0 })
		if at >= 0 {
			sources = applyEdits(t, sources, findings[at])
			continue
		}
		if slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity == Error }) {
			t.Errorf("errors are left:%s", describe(findings))
		}
		break
	}
	n, err := node.Load(sources, facts)
	if err != nil {
		t.Fatal(err)
	}
	var text string
	for _, file := range n.Files {
		text += file.Text
	}
	return strings.NewReplacer(kubeletFileHeader, "", `KUBELET_KUBEADM_ARGS="`, "").Replace(text)
}

func TestKubeletFileRepairs(t *testing.T) {
	for broken, want := range map[string]string{
		"maxpod: 50 # small":              "maxPods: 50 # small",
		"max-pods: 50":                    "maxPods: 50",
		"reservedCpus: 1":                 `reservedSystemCPUs: "1"`,
		"swapBehavior: NoSwap":            "memorySwap:\n  swapBehavior: NoSwap",
		"memorySwap.swapBehavior: noswap": "memorySwap:\n  swapBehavior: NoSwap",
		"MemoryQoS: true":                 "featureGates:\n  MemoryQoS: true",
		"anonymousAuth: false":            "authentication:\n  anonymous:\n    enabled: false",
		"maxPods: 50\nMaxPods: 50":        "maxPods: 50",
		"kubeReserved:\ncpu: 100m\nmemory: 1Gi\nmaxPods: 50": "kubeReserved:\n  cpu: 100m\n  memory: 1Gi\nmaxPods: 50",
		"kubeReserved:\n  memory: 1Gi\n  maxPods: 50":        "kubeReserved:\n  memory: 1Gi\nmaxPods: 50",
		"authentication:\nanonymous:\nenabled: false\nwebhook:\nenabled: true\nauthorization:\nmode: Webhook": "" +
			"authentication:\n  anonymous:\n    enabled: false\n  webhook:\n    enabled: true\nauthorization:\n  mode: Webhook",
		"featureGates:\n  MemoryQoS: true\nfeatureGates:\n  QOSReserved: true": "featureGates:\n  QOSReserved: true\n  MemoryQoS: true",
		"kubeReserved:\n  cpu: 0.50":                "kubeReserved:\n  cpu: \"0.50\"",
		"kubeReserved:\n  Memory: 2 GiB":            "kubeReserved:\n  memory: 2Gi",
		"kubeReserved: cpu=100m,memory=1Gi":         "kubeReserved:\n  cpu: 100m\n  memory: 1Gi",
		"evictionHard:\n  memory.available: <100Mi": "evictionHard:\n  memory.available: 100Mi",
		`maxPods: "50"`:                             "maxPods: 50",
		"imageGCHighThresholdPercent: 90%":          "imageGCHighThresholdPercent: 90",
		"imageMaximumGCAge: 7d":                     "imageMaximumGCAge: 168h",
		"tlsMinVersion: TLS1.3":                     "tlsMinVersion: VersionTLS13",
		"cpuCFSQuotaPeriod: 10ms":                   "cpuCFSQuotaPeriod: 10ms\nfeatureGates:\n  CustomCPUCFSQuotaPeriod: true",
	} {
		if got := repaired(t, kubeletExample("1.34", broken, "")); got != want+"\n" {
			t.Errorf("%q becomes %q, want %q", broken, got, want)
		}
	}
}

func TestKubeletFlagRepairs(t *testing.T) {
	for broken, want := range map[string]string{
		"--network-plugin cni --v=2":                           "--v=2",
		"--experimental-bootstrap-kubeconfig=/a":               "--bootstrap-kubeconfig=/a",
		"--maxPods=50":                                         "--max-pods=50",
		"-max-pods 50":                                         "--max-pods=50",
		"--fail-swap-on false":                                 "--fail-swap-on=false",
		"--feature-gates=TTLAfterFinished=true,MemoryQoS=true": "--feature-gates=MemoryQoS=true",
		"--v=2 --feature-gates=TTLAfterFinished=true":          "--v=2",
		"--kube-reserved=cpu=1,memory=512m":                    "--kube-reserved=cpu=1,memory=512Mi",
		"--eviction-hard=memory.available=1Gi":                 "--eviction-hard=memory.available<1Gi",
	} {
		if got := repaired(t, kubeletExample("1.34", "", broken)); got != want+"\"\n" {
			t.Errorf("%q becomes %q, want %q", broken, got, want)
		}
	}
}

func TestKubeletFindings(t *testing.T) {
	for _, test := range []struct {
		release, config, flags string
		rule                   *Rule
		// severity is 0 where the rule must be silent.
		severity Severity
		says     string
		hasEdits bool
	}{
		// Nothing is guessed.
		{"1.34", "syncFrequency: 30", "", &wrongType, Error, "duration", false},
		{"1.34", "maxPods: 50\nmaxPods: 60", "", &duplicateField, Error, "line 4", false},
		{"1.34", "maxPods: 50\nMaxPods: 60", "", &unknownField, Error, "Did you mean maxPods?", false},
		{"1.34", "enabled: true", "", &unknownField, Error, "authentication.anonymous.enabled or", false},
		{"1.34", "nodeIP: 192.0.2.1", "", &unknownField, Error, "only the flag --node-ip", false},
		{"1.25", "containerRuntimeEndpoint: unix:///a", "", &unknownField, Error, "Use --container-runtime-endpoint", false},
		{"1.34", "featureGates: {CustomCPUCFSQuotaPeriod: false}\ncpuCFSQuotaPeriod: 10ms", "", &fieldNeedsGate, Error, "turned off", false},
		{"1.34", "", "--shutdown-grace-period=1m", &unknownFlag, Error, "only the field shutdownGracePeriod", false},
		{"1.29", "", "--container-runtime=docker", &removedFlag, Error, "cri-dockerd", false},
		// What was not seen or not measured is not claimed.
		{"1.34", "", "--cpu-manager-policy=static", &staticCPUNoReservation, Warning, "was not read", false},
		{"1.34", "", "--v=2", &nothingReserved, 0, "", false},
		{"1.13", "", "--something-old=1", &unknownFlag, Warning, "may have gaps", false},
		{"1.28", "featureGates: {SomethingNew: true}", "", &unknownGate, Warning, "may have gaps", false},
		{"1.27", "maxPods: -1", "", &valueOutOfRange, Error, "inferred for 1.27", false},
		{"1.34", "", "--streaming-connection-idle-timeout=0", &deprecatedFlag, Info, "Keep the flag", false},
		{"1.34", "", "--read-only-port=0", &deprecatedFlag, Warning, "Set readOnlyPort", false},
		{"1.23", "", "--network-plugin=cni", &deprecatedFlag, Info, "Keep the flag until the node leaves dockershim", false},
		{"1.21", "", "--cni-bin-dir=/opt/cni", &deprecatedFlag, Info, "Keep the flag until the node leaves dockershim", false},
		{"1.23", "", "--network-plugin=cni --container-runtime=remote", &deprecatedFlag, Warning, "Remove --network-plugin", false},
		{"1.23", "", "--cloud-provider=external", &deprecatedFlag, Info, "Keep the flag.", false},
		{"1.28", "", "--cloud-provider=external", &deprecatedFlag, Info, "Keep the flag.", false},
		{"1.25", "", "--cloud-provider=aws", &deprecatedFlag, Warning, "Keep the flag until", false},
		{"1.25", "", "--pod-infra-container-image=a", &deprecatedFlag, Warning, "garbage collection", false},
		{"1.30", "", "--register-schedulable=false", &deprecatedFlag, Warning, "NoSchedule taint", false},
		{"1.30", "", "--container-runtime-endpoint=unix:///run/crio/crio.sock", &deprecatedFlag, Info, "Keep the flag until 1.34", false},
		{"1.25", "", "--cloud-provider=external --node-ip=192.0.2.1,2001:db8::1", &nodeIP, Error, "such as --node-ip=192.0.2.1.", false},
		{"1.26", "", "--cloud-provider=external --node-ip=192.0.2.1,2001:db8::1", &nodeIP, Error, "such as --node-ip=192.0.2.1.", false},
		{"1.28", "maxPods: 5", "--cloud-provider=external --node-ip=192.0.2.1,2001:db8::1", &nodeIP, Error, "CloudDualStackNodeIPs", false},
		{"1.18", "", "--node-ip=192.0.2.1,2001:db8::1", &nodeIP, Warning, "Give one IP address.", false},
		// A flag overrides only what the user chose.
		{"1.34", "kubeReserved: {cpu: 1000m, memory: 1Gi}", "--kube-reserved=cpu=1", &flagOverridesFile, Error, "kubeReserved.memory", true},
		{"1.34", "maxPods: 50", "--max-pods=50", &flagOverridesFile, 0, "", false},
		{"1.34", "logging: {verbosity: 0}\nsyncFrequency: 0s", "--v=2 --sync-frequency=5s", &flagOverridesFile, 0, "", false},
		{"1.34", "containerRuntimeEndpoint: unix:///run/a.sock", "--container-runtime-endpoint=/var/run/a.sock", &flagOverridesFile, 0, "", false},
		{
			"1.14", "cgroupDriver: cgroupfs\niptablesMasqueradeBit: 14\ncontentType: application/json", "--cgroup-driver=systemd",
			&flagOverridesFile, Warning, "overrides it with systemd", false,
		},
		{"1.34", "memorySwap: {swapBehavior: LimitedSwap}", "", &swapBehavior, Warning, "failSwapOn", true},
		{"1.29", "memorySwap: {swapBehavior: NoSwap}", "", &swapBehavior, Error, "from 1.30 on", true},
		{"1.34", "evictionHard: {memory.available: 1Gi}\nmergeDefaultEvictionSettings: true", "", &evictionHardPartial, 0, "", false},
	} {
		sources, facts := kubeletExample(test.release, test.config, test.flags).open(t, false)
		findings := slices.DeleteFunc(findingsOf(t, sources, facts), func(f Finding) bool { return f.Rule != test.rule })
		if test.severity == 0 && len(findings) == 0 {
			continue
		}
		if len(findings) != 1 || findings[0].Severity != test.severity || !strings.Contains(describe(findings), test.says) ||
			(len(findings[0].Edits) > 0) != test.hasEdits {
			t.Errorf("%q with %q: want one %s %s that says %q (edits: %t), got:%s",
				test.config, test.flags, test.severity, test.rule.ID, test.says, test.hasEdits, describe(findings))
		}
	}
}
