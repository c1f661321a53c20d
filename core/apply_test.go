package core

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

// applied returns a root after Apply, and tests that a second run finds nothing to change.
func applied(t *testing.T, root fstest.MapFS, choices ...string) (fstest.MapFS, *Result) {
	t.Helper()
	result, err := Apply(Request{Choices: choicesOf(choices...), Root: root})
	if err != nil {
		t.Fatalf("%v: %v", choices, err)
	}
	root = migratedRoot(root, result)
	if again, err := Apply(Request{Choices: choicesOf(choices...), Root: root}); err != nil {
		t.Errorf("%v: the second run gives %v", choices, err)
	} else if again.Diff != "" || again.Commands != "" {
		t.Errorf("%v: the second run gives\n%s%s", choices, again.Diff, again.Commands)
	}
	return root, result
}

var applyCases = []string{
	"kubernetes=1.37", "kubernetes=1.37 swap=limited harden=true", "kubernetes=1.34 role=worker enforce-reserved=true reserve=gke cpus=16 memory=64Gi",
	"kubernetes=1.31 init=openrc cni-bin-dir=/usr/libexec/cni enforce-reserved=true", "kubernetes=1.22 runtime=docker max-pods=58",
	"kubernetes=1.26 runtime=cri-o installer=manual service-cidr=fd00:96::/112,10.96.0.0/12", "kubernetes=1.36 runtime=docker init=openrc installer=manual",
	"kubernetes=1.35 cgroup=v1 runtime-version=2.1 image-repository=registry.example.com/k8s", "kubernetes=1.24 role=worker swap=node-only resolver=resolved",
	"kubernetes=1.34 installer=manual cgroup-driver=cgroupfs cluster-domain=a.internal set=evictionHard.memory.available=1Gi set=cpuManagerPolicy=static",
	"kubernetes=1.34 os=fedora kube-proxy=ipvs control-plane-endpoint=lb.test " + production, "kubernetes=1.34 role=control-plane-join runtime=cri-o " + production,
	"kubernetes=1.22 role=worker os=alpine " + production, "kubernetes=1.34 installer=manual runtime=docker " + production,
}

const production = "node-name=a node-ip=192.0.2.4 node-label=a=b node-taint=a:NoSchedule registry-mirror=docker.io=https://mirror.test " +
	"registry-ca=mirror.test=/etc/ca.pem registry-insecure=old.test:5000 http-proxy=http://proxy.test:3128 data-dir=/data gpu=nvidia " +
	"reserved-cpus=0 hugepages=2Mi=64 kubelet-flag=cloud-provider=external"

func TestApplyGivesABlankMachineTheFilesOfGenerate(t *testing.T) {
	for _, choices := range applyCases {
		generated, err := Generate(choicesOf(strings.Fields(choices)...))
		if err != nil {
			t.Fatal(err)
		}
		want := map[string]string{}
		for _, file := range generated.Files {
			if file.Path != "" && file.Apply != "written-by-kubeadm" {
				want[file.Path[1:]] = file.Content
			}
		}
		root, result := applied(t, fstest.MapFS{}, strings.Fields(choices)...)
		if diff := cmp.Diff(want, textsOf(root)); diff != "" || result.Commands == "" {
			t.Errorf("%s:\n%s", choices, diff)
		}
	}
}

func TestDiffIsEmptyAfterAnyApply(t *testing.T) {
	changes := []string{
		"swap=limited", "swap=off", "harden=true", "max-pods=250", "reserve=aks cpus=8 memory=32Gi", "reserve=none", "enforce-reserved=true",
		"cgroup-driver=cgroupfs", "cgroup-driver=systemd", "cni-bin-dir=/srv/cni", "image-repository=example.com/k8s", "cluster-domain=a.internal",
		"service-cidr=10.50.0.0/16", "resolver=resolved", "runtime-version=2.1", "runtime=cri-o", "set=featureGates.MemoryQoS=true set=readOnlyPort=0",
		"node-label=a=b node-ip=192.0.2.4 node-taint=a=b:NoSchedule", "gpu=nvidia data-dir=/data", "http-proxy=http://proxy.test:3128",
		"registry-mirror=docker.io=https://mirror.test registry-insecure=old.test", "reserved-cpus=0 hugepages=1Gi=2", "cert-san=a.test kube-proxy=none",
	}
	changed := 0
	for _, n := range readSampleNodes(t) {
		if n.loose || !strings.HasPrefix(n.name, "healthy") {
			continue
		}
		t.Run(n.name, func(t *testing.T) {
			for _, change := range changes {
				choices := append(strings.Fields(change), "kubernetes="+n.choices["kubernetes"][0])
				_, err := Apply(Request{Choices: choicesOf(choices...), Root: rootOfInputs(n.inputs)})
				if _, isRefused := errors.AsType[*ChoiceError](err); isRefused {
					t.Logf("%s: %v", change, err)
				} else if _, result := applied(t, rootOfInputs(n.inputs), choices...); result.Diff != "" {
					changed++
				}
			}
		})
	}
	if changed < 120 {
		t.Errorf("only %d runs changed a file", changed)
	}
}

func TestOnANodeOnlyTheGivenChoicesCount(t *testing.T) {
	const flags = "KUBELET_EXTRA_ARGS=--v=2\n"
	node := workingNodeWith(map[string]string{configPath: kubeletHeader + "# Mine.\nmaxPods: 50\nfailSwapOn: false\n", envPath: flags})
	root, result := applied(t, node.Root.(fstest.MapFS), "kubernetes=1.34", "cluster-domain=a.internal")
	if want := []Effect{{"clusterDomain", nil, "a.internal", "choice"}}; !cmp.Equal(result.Effects, want) {
		t.Errorf("the effects are %v", result.Effects)
	}
	if texts := textsOf(root); !strings.Contains(texts[configPath], "# Mine.\nmaxPods: 50\n") || texts[envPath] != flags {
		t.Error(result.Diff)
	}
	if want := "systemctl daemon-reload\nsystemctl restart kubelet"; result.Commands != want {
		t.Errorf("the commands are %q", result.Commands)
	}
}

func TestANewPolicyForgetsTheOldState(t *testing.T) {
	node := workingNodeWith(map[string]string{configPath: kubeletHeader + "kubeReserved: {cpu: 500m}\n"})
	_, result := applied(t, node.Root.(fstest.MapFS), "kubernetes=1.34", "set=cpuManagerPolicy=static")
	if !strings.Contains(result.Commands, "systemctl stop kubelet\nrm -f /var/lib/kubelet/cpu_manager_state\n") {
		t.Error(result.Commands)
	}
}

func TestApplyRefusesWhatNoEditCanMakeTrue(t *testing.T) {
	node := workingNodeWith(map[string]string{
		configPath: kubeletHeader, "etc/containerd/config.toml": "version = 2\n", "etc/hostname": "node\n",
		"var/lib/dpkg/status": "Package: kubelet\nStatus: install ok installed\nVersion: 1.33.2-1.1\n",
	})
	for choices, blamed := range map[string]string{
		"kubernetes=1.34": "from", "from=1.32 kubernetes=1.33": "from", "init=openrc": "init", "cloud-init=true": "cloud-init",
		"runtime=cri-o": "runtime", "set=containerRuntimeEndpoint=unix:///run/k3s/containerd/containerd.sock": "set",
		"node-name=another": "node-name", "no-proxy=a.test": "no-proxy", "os=alpine": "init", "kubelet-flag=root-dir=/data": "kubelet-flag",
		"swap=unlimited": "swap", "set=cpuManagerPolicy=static": "set",
	} {
		_, err := Apply(Request{Choices: choicesOf(strings.Fields(choices)...), Root: node.Root})
		if refusal, ok := errors.AsType[*ChoiceError](err); !ok || refusal.Choices[0] != blamed {
			t.Errorf("%s gives %v", choices, err)
		}
	}
}

func sampleRoot(t *testing.T, name string, changed map[string]string) fstest.MapFS {
	nodes := readSampleNodes(t)
	root := rootOfInputs(nodes[slices.IndexFunc(nodes, func(n sampleNode) bool { return strings.HasPrefix(n.name, name) })].inputs)
	maps.Copy(root, rootOfTexts(changed))
	return root
}

func TestApplyChangesNothingThatWasNotAskedFor(t *testing.T) {
	const strict = kubeletHeader + "cgroupDriver: systemd\ntlsMinVersion: VersionTLS13\npodPidsLimit: 1024\n"
	for _, c := range []struct {
		node, choices, kept string
		files               map[string]string
	}{
		{"healthy-docker-driver-by-flag", "kubernetes=1.22 max-pods=77", "runtime", nil},
		{"dockershim-by-default", "kubernetes=1.23 max-pods=77", "runtime", nil},
		{"healthy-crio", "kubernetes=1.33 cni-bin-dir=/x", "conmon", nil},
		{"healthy-nvidia", "kubernetes=1.34 harden=true", "tlsMinVersion podPidsLimit", map[string]string{configPath: strict}},
	} {
		_, result := applied(t, sampleRoot(t, c.node, c.files), strings.Fields(c.choices)...)
		for kept := range strings.FieldsSeq(c.kept) {
			if len(result.Effects) == 0 || strings.Contains(fmt.Sprint(result.Effects), kept) {
				t.Errorf("%s on %s: %v", c.choices, c.node, result.Effects)
			}
		}
	}
	_, err := Apply(Request{Choices: choicesOf("max-pods=77"), Root: sampleRoot(t, "healthy-docker-driver-by-flag", nil)})
	if err == nil || !strings.Contains(err.Error(), "name no release") {
		t.Errorf("on a release that is only assumed: %v", err)
	}
}

func TestApplyCarriesAChoiceOutWhole(t *testing.T) {
	const patch, toml = "etc/kubernetes/patches/kubeletconfiguration+strategic.yaml", "etc/containerd/config.toml"
	for _, c := range []struct {
		node, choices, want string
		files               map[string]string
	}{
		{"healthy-nvidia", "max-pods=110", "+maxPods: 110", map[string]string{patch: "maxPods: 50\n"}},
		{"healthy-nvidia", "runtime=containerd", "+disabled_plugins = []", map[string]string{toml: "disabled_plugins = [\"cri\"]\n"}},
		{"healthy-nvidia", "enforce-reserved=true", "restart containerd kubelet", nil},
		{"healthy-nvidia", "enforce-reserved=false", "If the node has enforce-reserved", nil},
		{"healthy-nvidia", "set=cpuManagerPolicy=static reserve=baseline", "Drain the node", nil},
		{"healthy-nvidia", "swap=limited", "swapon -a", nil},
		{"healthy-nvidia", "service-cidr=10.100.0.0/16", "See that the cluster has this DNS address", nil},
		{"healthy-nvidia", "node-label=b=3 node-label=c=4", "--node-labels=a=1,b=3,c=4", map[string]string{envPath: "KUBELET_EXTRA_ARGS=--node-labels=a=1,b=2\n"}},
		{"healthy-nvidia", "node-taint=b:NoExecute", "kubectl taint", nil},
		{"healthy-nvidia", "http-proxy=http://proxy.test:3128", "restart containerd kubelet", nil},
		{"healthy-nvidia", "data-dir=/data", "Drain the node", nil},
		{"healthy-nvidia", "cert-san=a.test", "See that the cluster has", nil},
		{"healthy-docker-driver-by-flag", "kubernetes=1.22 cgroup-driver=cgroupfs", "native.cgroupdriver=cgroupfs", nil},
	} {
		choices := strings.Fields(c.choices)
		if !strings.Contains(c.choices, "kubernetes") {
			choices = append(choices, "kubernetes=1.34")
		}
		_, result := applied(t, sampleRoot(t, c.node, c.files), choices...)
		if said := fmt.Sprint(result.Diff, result.Commands, result.Actions); !strings.Contains(said, c.want) {
			t.Errorf("%s lacks %q:\n%s", c.choices, c.want, said)
		}
	}
	docker, _ := applied(t, fstest.MapFS{}, "runtime=docker", "installer=manual", "kubernetes=1.34")
	if _, result := applied(t, docker, "kubernetes=1.34", "cni-bin-dir=/x"); !strings.Contains(result.Commands, "restart cri-docker kubelet") {
		t.Error(result.Commands)
	}
}

func TestASecondApplyLosesNoPullSetting(t *testing.T) {
	const release = "kubernetes=1.34"
	for first, second := range map[string]string{
		"registry-mirror=quay.io=https://m.test":   "registry-ca=quay.io=/etc/ca.pem",
		"registry-mirror=docker.io=https://m.test": "registry-ca=m.test=/etc/ca.pem",
		"registry-ca=quay.io=/etc/ca.pem":          "registry-mirror=quay.io=https://m.test",
	} {
		root, _ := applied(t, sampleRoot(t, "healthy-nvidia", nil), release, first)
		if _, err := Apply(Request{Choices: choicesOf(release, second), Root: root}); err == nil || !strings.Contains(err.Error(), "only a part") {
			t.Errorf("%s after %s gives %v", second, first, err)
		}
		applied(t, root, release, first, second)
	}
	root := sampleRoot(t, "healthy-nvidia", map[string]string{envPath: "KUBELET_EXTRA_ARGS=--node-ip=192.0.2.4\n"})
	root, _ = applied(t, root, release, "http-proxy=http://a.test:1", "no-proxy=.one.test")
	root, _ = applied(t, root, release, "no-proxy=.two.test")
	root, _ = applied(t, root, release, "http-proxy=http://b.test:1")
	for _, want := range []string{"b.test:1", ".one.test", ".two.test", "192.0.2.4"} {
		if text := textsOf(root)["etc/systemd/system/kubelet.service.d/90-kgen-proxy.conf"]; !strings.Contains(text, want) {
			t.Errorf("%s is missing from\n%s", want, text)
		}
	}
	root = sampleRoot(t, "healthy-nvidia", map[string]string{
		"etc/systemd/system/containerd.service.d/http-proxy.conf": "[Service]\nEnvironment=HTTPS_PROXY=http://old.test:1\n",
	})
	if _, err := Apply(Request{Choices: choicesOf(release, "http-proxy=http://a.test:1"), Root: root}); err == nil || !strings.Contains(err.Error(), "http-proxy.conf") {
		t.Errorf("beside a later drop-in: %v", err)
	}
}

func TestApplyRefusesToGoHalfWay(t *testing.T) {
	for first, second := range map[string]string{
		"": "init=openrc", "swap=off": "role=worker", "kubernetes=1.37": "kubernetes=1.36", "installer=manual enforce-reserved=true": "kubernetes=1.37 reserve=none",
	} {
		root, _ := applied(t, fstest.MapFS{}, strings.Fields(first)...)
		if result, err := Apply(Request{Choices: choicesOf(strings.Fields(second)...), Root: root}); err == nil {
			t.Errorf("%s after %s gives\n%s", second, first, result.Diff)
		}
	}
}

func TestAChoiceThatNamesAMissingCertificateIsNotAppliedInSilence(t *testing.T) {
	request := workingNodeWith(map[string]string{configPath: kubeletHeader})
	request.Choices = choicesOf("kubernetes=1.34", "set=authentication.x509.clientCAFile=/etc/no.crt")
	if result, err := Apply(request); err != nil || !strings.Contains(fmt.Sprint(result.Actions), "/etc/no.crt") {
		t.Errorf("a copy of a node gives %v, %v", result, err)
	}
	request.Host = Host{Init: "systemd", Swap: "off"}
	if _, err := Apply(request); err == nil || !strings.Contains(err.Error(), "/etc/no.crt") {
		t.Errorf("a running node gives %v", err)
	}
}

func TestWhatGenerateRefusesCheckReports(t *testing.T) {
	node := workingNodeWith(map[string]string{configPath: kubeletHeader + "cgroupDriver: systemd\n"})
	// Each release, host, runtime and range with each other one.
	values := strings.Fields(`kubernetes=1.17 kubernetes=1.21 kubernetes=1.26 kubernetes=1.37 runtime=containerd runtime=cri-o runtime=docker
		runtime-version=1.3 runtime-version=1.5 runtime-version=2.1 runtime-version=19.3 cgroup=v1 cgroup=v2 init=openrc resolver=resolved
		swap=limited swap=unlimited swap=workload cgroup-driver=systemd installer=kubespray pod-cidr=10.244.0.0/25 pod-cidr=10.96.0.0/16
		pod-cidr=fd00::/56 service-cidr=10.0.0.0/8 service-cidr=10.96.0.0/29`)
	seen := map[string]bool{}
	for i, one := range values {
		for _, other := range values[:i+1] {
			choices := choicesOf("kubernetes=1.34", "runtime=containerd", "init=systemd", "cgroup=v2", "service-cidr=10.96.0.0/12")
			maps.Copy(choices, choicesOf(one))
			maps.Copy(choices, choicesOf(other))
			_, err := Generate(choices)
			refusal, isRefused := errors.AsType[*ChoiceError](err)
			if !isRefused || seen[refusal.Problem] {
				continue
			}
			seen[refusal.Problem] = true
			findings := mustCheck(t, Request{Choices: choices, Root: node.Root}).Findings
			if !slices.ContainsFunc(findings, func(f Finding) bool {
				return f.Message == refusal.Problem || isErrorFinding(f) && strings.Contains(f.Rule, strings.Split(refusal.Choices[0], "-")[0])
			}) {
				t.Errorf("%s %s: %v, and check says%s", one, other, refusal, listFindings(findings))
			}
		}
	}
	if len(seen) < 25 {
		t.Errorf("only %d refusals", len(seen))
	}
}

func TestCheckNamesAChoiceThatItDoesNotCompare(t *testing.T) {
	node := workingNodeWith(map[string]string{configPath: kubeletHeader})
	node.Choices = choicesOf("max-pods=50", "cluster-domain=a.internal")
	if said := listFindings(mustCheck(t, node).Findings); !strings.Contains(said, "max-pods and cluster-domain; only kgen diff does") {
		t.Error(said)
	}
}
