package core

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

const (
	flannel = `{"name": "a", "plugins": [{"type": "flannel"}]}`
	calico  = `{"name": "a", "plugins": [{"type": "calico", "ipam": {"type": "calico-ipam"}}]}`
)

// hostNode returns a healthy node with containerd, and more files. A text that starts with "->" is a link.
func hostNode(settings string, files map[string]string) fstest.MapFS {
	root := rootOfTexts(map[string]string{
		"var/lib/kubelet/config.yaml": kubeletHeader + "cgroupDriver: systemd\nclusterDNS: [10.96.0.10]\n" + settings,
		"etc/containerd/config.toml":  "version = 3\n[plugins.\"io.containerd.cri.v1.runtime\".containerd.runtimes.runc.options]\nSystemdCgroup = true\n",
	})
	maps.Copy(root, rootOfTexts(files))
	for _, file := range root {
		if target, isLink := strings.CutPrefix(string(file.Data), "->"); isLink {
			file.Mode, file.Data = fs.ModeSymlink, []byte(target)
		}
	}
	return root
}

type files = map[string]string

func TestTheHostsFilesAreReadAsTheirProgramsDo(t *testing.T) {
	const (
		on, off  = "net.ipv4.ip_forward = 1\n", "net.ipv4.ip_forward=0\n"
		forward  = "proc/sys/net/ipv4/ip_forward"
		network  = "etc/cni/net.d/10-a.conflist"
		zram     = "usr/lib/systemd/zram-generator.conf"
		delay30  = "[Login]\nInhibitDelayMaxSec=30\n"
		proxy    = "etc/systemd/system/containerd.service.d/proxy.conf"
		proxied  = "[Service]\nEnvironment=HTTPS_PROXY=http://proxy.example.test\n"
		flags    = "KUBELET_EXTRA_ARGS=--image-credential-provider-config=/etc/providers.yaml --image-credential-provider-bin-dir=/opt/providers\n"
		provider = "apiVersion: kubelet.config.k8s.io/v1\nkind: CredentialProviderConfig\nproviders:\n- name: login\n  matchImages: [a.test]\n" +
			"  apiVersion: credentialprovider.kubelet.k8s.io/v1\n  defaultCacheDuration: 1m\n"
	)
	for name, test := range map[string]struct {
		rule, settings string
		files          files
		isLive         bool
		// want has the severity and the file of each finding of the rule.
		want string
	}{
		"a later name wins across folders": {rule: "ip-forwarding", files: files{"etc/sysctl.d/10-a.conf": on, "usr/lib/sysctl.d/50-b.conf": off}, want: "error usr/lib/sysctl.d/50-b.conf"},
		"etc hides a file of its name":     {rule: "ip-forwarding", files: files{"etc/sysctl.d/50-b.conf": "", "usr/lib/sysctl.d/50-b.conf": off}},
		"slashes, and the other name":      {rule: "ip-forwarding", files: files{"etc/sysctl.d/a.conf": on + "-net/ipv4/conf/all/forwarding = 0 # off"}, want: "error etc/sysctl.d/a.conf"},
		"a name beats a pattern":           {rule: "ip-forwarding", files: files{"etc/sysctl.d/a.conf": on + "net.ipv4.* = 0\n; net.ipv4.ip_forward = 0"}},
		"sysctl.conf, by its link's name": {rule: "ip-forwarding", files: files{
			"etc/sysctl.conf": off, "etc/sysctl.d/99-sysctl.conf": "->../sysctl.conf", "etc/sysctl.d/99-z.conf": on,
		}},
		"off now":                     {rule: "ip-forwarding", isLive: true, files: files{forward: "0\n", "etc/sysctl.d/a.conf": on}, want: "error " + forward},
		"on now, and off at boot":     {rule: "ip-forwarding", isLive: true, files: files{forward: "1\n", "etc/sysctl.d/a.conf": off}, want: "warning etc/sysctl.d/a.conf"},
		"on now, and not at boot":     {rule: "ip-forwarding", isLive: true, files: files{forward: "1\n"}, want: "warning " + forward},
		"sysctl.conf without a link":  {rule: "host-file-ignored", isLive: true, files: files{"etc/sysctl.conf": on}, want: "warning etc/sysctl.conf"},
		"a module that is not loaded": {rule: "bridge-netfilter", isLive: true, files: files{forward: "1\n", network: flannel}, want: "error " + network},
		"a module loaded by hand": {rule: "bridge-netfilter", isLive: true, want: "warning etc/sysctl.d/a.conf", files: files{
			"proc/sys/net/bridge/bridge-nf-call-iptables": "1", "sys/module/br_netfilter/initstate": "", "etc/sysctl.d/a.conf": "net.bridge.bridge-nf-call-iptables = 1",
		}},
		"a module that is built in": {rule: "bridge-netfilter", isLive: true, files: files{
			"proc/sys/net/bridge/bridge-nf-call-iptables": "1", "etc/sysctl.d/a.conf": "net.bridge.bridge-nf-call-iptables = 1",
		}},
		"kernel defaults that are wrong now": {
			rule: "kernel-defaults", settings: "protectKernelDefaults: true", isLive: true, files: files{"proc/sys/kernel/panic": "0"}, want: "error var/lib/kubelet/config.yaml",
		},
		"kernel defaults that an earlier kubelet set": {
			rule: "kernel-defaults", settings: "protectKernelDefaults: true", isLive: true, files: files{"proc/sys/kernel/panic": "10"}, want: "warning var/lib/kubelet/config.yaml",
		},

		"zram from a drop-in": {rule: "swap-on", files: files{zram: "", "etc/systemd/zram-generator.conf.d/a.conf": "[zram1]"}, want: "error var/lib/kubelet/config.yaml"},
		"zram as a disk":      {rule: "swap-on", files: files{zram: "[zram0]\nmount-point = /tmp"}},
		"zram of no size":     {rule: "swap-on", files: files{zram: "[zram0]", "etc/systemd/zram-generator.conf.d/a.conf": "[zram0]\nzram-size = 0"}},
		"a swap unit":         {rule: "swap-on", files: files{"etc/systemd/system/swap.target.wants/swapfile.swap": ""}, want: "warning var/lib/kubelet/config.yaml"},
		"a masked swap unit":  {rule: "swap-on", files: files{"etc/systemd/system/swap.target.wants/swapfile.swap": "", "etc/systemd/system/swapfile.swap": ""}},

		"a limit that the kubelet overrides": {rule: "shutdown-delay", settings: "shutdownGracePeriod: 1m", files: files{"etc/systemd/logind.conf.d/10-a.conf": delay30}},
		"a limit that is enough":             {rule: "shutdown-delay", settings: "shutdownGracePeriod: 1m", files: files{"etc/systemd/logind.conf.d/a.conf": "[Login]\nInhibitDelayMaxSec=1min 30s"}},
		"periods by priority add up": {
			rule: "shutdown-delay", files: files{"etc/systemd/logind.conf.d/a.conf": delay30}, want: "error etc/systemd/logind.conf.d/a.conf",
			settings: "shutdownGracePeriodByPodPriority: [{priority: 1, shutdownGracePeriodSeconds: 20}, {priority: 0, shutdownGracePeriodSeconds: 20}]",
		},

		"a proxy with no exceptions": {rule: "proxy-misses-cluster", files: files{proxy: proxied}, want: "warning " + proxy},
		"a proxy under Calico":       {rule: "proxy-misses-cluster", files: files{proxy: proxied + "Environment=no_proxy=10.96.", network: calico}, want: "error " + proxy},
		"a wider range":              {rule: "proxy-misses-cluster", files: files{proxy: proxied + `Environment="no_proxy=a.test, 10.0.0.0/8"`, network: calico}},

		"a broken first network": {rule: "cni-network", files: files{"etc/cni/net.d/05-a.conf": "{", network: flannel}, want: "error etc/cni/net.d/05-a.conf"},
		"a broken later network": {rule: "cni-network", files: files{"etc/cni/net.d/50-a.conf": "{", network: flannel}},
		"a list as .conf":        {rule: "cni-network", files: files{"etc/cni/net.d/10-a.conf": flannel}, want: "error etc/cni/net.d/10-a.conf"},
		"two add-ons":            {rule: "cni-network", files: files{network: calico, "etc/cni/net.d/20-b.conflist": flannel}, want: "warning " + network},
		"Multus first":           {rule: "cni-network", files: files{"etc/cni/net.d/00-a.conf": `{"type": "multus-shim"}`, network: flannel}},
		"no network yet":         {rule: "cni-network", isLive: true, want: "warning etc/cni/net.d"},
		"no loopback":            {rule: "cni-plugin-missing", files: files{network: flannel, "opt/cni/bin/flannel": ""}, want: "error " + network},
		"a copy without plugins": {rule: "cni-plugin-missing", files: files{network: flannel}},

		"back to the policy none": {rule: "manager-state", files: files{"var/lib/kubelet/cpu_manager_state": `{"policyName":"static"}`}, want: "error var/lib/kubelet/cpu_manager_state"},
		"a reserved CPU that a pod holds": {
			rule: "manager-state", settings: "cpuManagerPolicy: static\nreservedSystemCPUs: 0-1", want: "error var/lib/kubelet/cpu_manager_state",
			files: files{"var/lib/kubelet/cpu_manager_state": `{"policyName":"static","defaultCpuSet":"0,2-3"}`},
		},
		"a reserved CPU that is free": {
			rule: "manager-state", settings: "cpuManagerPolicy: static\nreservedSystemCPUs: 0-1",
			files: files{"var/lib/kubelet/cpu_manager_state": `{"policyName":"static","defaultCpuSet":"0-3"}`},
		},
		"a provider":            {rule: "credential-provider", files: files{"etc/default/kubelet": flags, "etc/providers.yaml": provider, "opt/providers/login": ""}},
		"a provider's program":  {rule: "credential-provider", files: files{"etc/default/kubelet": flags, "etc/providers.yaml": provider, "opt/providers/other": ""}, want: "error etc/providers.yaml"},
		"a provider's key":      {rule: "credential-provider", files: files{"etc/default/kubelet": flags, "etc/providers.yaml": provider + "  arg: [a]"}, want: "error etc/providers.yaml"},
		"crictl's timeout":      {rule: "crictl-config", files: files{"etc/crictl.yaml": "timeout: 10s"}, want: "warning etc/crictl.yaml"},
		"crictl through a link": {rule: "crictl-config", settings: "containerRuntimeEndpoint: unix:///run/containerd/containerd.sock", files: files{"etc/crictl.yaml": "runtime-endpoint: unix:///var/run/containerd/containerd.sock"}},
		"search domains":        {rule: "resolver-limits", files: files{"etc/resolv.conf": "search" + strings.Repeat(" a.test", 30)}, want: "warning etc/resolv.conf"},
		"a CA that is not there": {
			rule: "kubelet-file-missing", settings: "authentication: {x509: {clientCAFile: /etc/ca.crt}}", isLive: true, want: "error var/lib/kubelet/config.yaml",
		},
	} {
		request := Request{Choices: choicesOf("kubernetes=1.34", "runtime-version=2.2"), Root: hostNode(test.settings, test.files)}
		if test.isLive {
			request.Host = Host{Init: "systemd", Swap: "off"}
		}
		findings := slices.DeleteFunc(mustCheck(t, request).Findings, func(f Finding) bool { return f.Rule != test.rule || f.Severity == Info })
		if got := strings.Join(convert(findings, func(f Finding) string { return string(f.Severity) + " " + f.File }), ", "); got != test.want {
			t.Errorf("%s: want %q, got:%s", name, test.want, listFindings(findings))
		}
	}
}

func TestARepairOfTheHostSaysHowItTakesEffect(t *testing.T) {
	request := Request{Choices: choicesOf("kubernetes=1.34"), Root: hostNode("", files{"etc/sysctl.d/99-a.conf": "# baseline\nnet.ipv4.ip_forward=0\n"})}
	if result := mustMigrate(t, request); strings.Contains(result.Diff, "ip_forward") || !slices.Contains(result.OptionalFixes, "ip-forwarding") {
		t.Errorf("unasked, it offers %v and changes:\n%s", result.OptionalFixes, result.Diff)
	}
	request.Fix = []string{"ip-forwarding"}
	if result := mustMigrate(t, request); !strings.Contains(result.Diff, "+net.ipv4.ip_forward = 1") || !strings.Contains(guideOf(result), "sysctl -w net.ipv4.ip_forward=1") {
		t.Errorf("asked, it changes:\n%s\n%s", result.Diff, guideOf(result))
	}
}

func TestANewPolicyIsNotRefusedForTheOldState(t *testing.T) {
	root := hostNode("", files{"var/lib/kubelet/cpu_manager_state": `{"policyName":"none"}`})
	result, err := Apply(Request{Choices: choicesOf("kubernetes=1.34", "reserved-cpus=0", "swap=off"), Root: root})
	if err != nil || slices.ContainsFunc(result.Findings, isErrorFinding) || !strings.Contains(result.Commands, "cpu_manager_state") {
		t.Errorf("%v: %+v", err, result)
	}
}

func TestNewReservedMemoryForgetsTheOldState(t *testing.T) {
	root := hostNode("", files{"var/lib/kubelet/memory_manager_state": `{"policyName":"Static"}`})
	result, err := Apply(Request{Choices: choicesOf("kubernetes=1.34", "swap=off", "set=reservedMemory=[{numaNode: 0, limits: {memory: 1Gi}}]"), Root: root})
	if err != nil || len(errorsOf(result, "manager-state")) > 0 || !strings.Contains(result.Commands, "memory_manager_state") {
		t.Errorf("%v: %+v", err, result)
	}
}

func TestTheOldStateIsRemovedFromTheKubeletsOwnFolder(t *testing.T) {
	const want = "rm -f /data/kubelet/cpu_manager_state\n"
	const choices = "kubernetes=1.34 reserved-cpus=0"
	for name, root := range map[string]fstest.MapFS{
		"kubeadm": hostNode("", files{"etc/default/kubelet": "KUBELET_EXTRA_ARGS=--root-dir=/data/kubelet/\n", "data/kubelet/cpu_manager_state": `{"policyName":"none"}`}),
		"k3s":     rootOfTexts(files{"etc/rancher/k3s/config.yaml": "kubelet-arg: [root-dir=/data/kubelet]\n"}),
	} {
		request := Request{Choices: choicesOf(strings.Fields(choices)...), Root: root}
		if result, err := Apply(request); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if !strings.Contains(result.Commands, want) {
			t.Errorf("%s: apply has\n%s", name, result.Commands)
		}
		if guide := guideOf(mustMigrate(t, request)); !strings.Contains(guide, want) {
			t.Errorf("%s: migrate has\n%s", name, guide)
		}
	}
	for _, installer := range []string{"kubeadm", "manual", "k3s"} {
		result, err := Generate(choicesOf(append(strings.Fields(choices), "from=1.34", "kubelet-flag=root-dir=/data/kubelet", "installer="+installer)...))
		if err != nil || !strings.Contains(guideOf(result), want) {
			t.Errorf("%s: the generated guide lacks %s(%v)", installer, want, err)
		}
	}
}

func TestAdviceNamesTheChosenRootDir(t *testing.T) {
	result, err := Generate(choicesOf("kubelet-flag=root-dir=/srv/kubelet", "data-dir=/data", "registry-mirror=docker.io=https://hub.example.test"))
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"`config.json` in `/srv/kubelet`", "the one with `/srv/kubelet`"} {
		if !strings.Contains(guideOf(result), want) {
			t.Errorf("the guide lacks %s", want)
		}
	}
}

// FuzzCheckHostFiles gives one text to every reader of the host's files.
func FuzzCheckHostFiles(f *testing.F) {
	for _, rule := range Rules() {
		for _, file := range rule.Broken.Files {
			if rule.Broken.Root && !strings.Contains(file.Name, "config.yaml") {
				f.Add(file.Content)
			}
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		all := files{"etc/default/kubelet": "KUBELET_EXTRA_ARGS=--image-credential-provider-config=/etc/providers.yaml --image-credential-provider-bin-dir=/etc"}
		for name := range strings.FieldsSeq(`etc/sysctl.d/a.conf etc/modules etc/fstab etc/resolv.conf etc/crictl.yaml etc/providers.yaml etc/systemd/logind.conf.d/a.conf
			etc/systemd/zram-generator.conf etc/cni/net.d/a.conflist etc/cni/net.d/b.conf var/lib/kubelet/cpu_manager_state var/lib/kubelet/memory_manager_state
			etc/systemd/system/containerd.service.d/a.conf proc/sys/net/ipv4/ip_forward`) {
			all[name] = strings.TrimLeft(text, "->")
		}
		const settings = "shutdownGracePeriod: 1m\nprotectKernelDefaults: true\ncpuManagerPolicy: static\nreservedSystemCPUs: \"0\"\n"
		checkAndEdit(t, Request{Root: hostNode(settings, all)})
	})
}
