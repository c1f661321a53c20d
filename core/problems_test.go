package core_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/catalog"
)

// These are the five problems that generated files exist to prevent.

const (
	kubeletName = "kubelet-config.yaml"
	kubeadmName = "kubeadm-config.yaml"
	patchName   = "kubeletconfiguration+strategic.yaml"
	guideName   = "migration-guide.md"
)

// settingsIn decodes the last document of a file.
func settingsIn(t *testing.T, text string) map[string]any {
	t.Helper()
	documents := strings.Split(text, "\n---\n")
	var settings map[string]any
	if err := yaml.UnmarshalStrict([]byte(documents[len(documents)-1]), &settings); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return settings
}

func mustHold(t *testing.T, text, wanted string) {
	t.Helper()
	got := settingsIn(t, text)
	for field, want := range settingsIn(t, wanted) {
		if diff := cmp.Diff(want, got[field]); diff != "" {
			t.Errorf("%s in %.200q:\n%s", field, text, diff)
		}
	}
}

func TestKubeletAndRuntimeAgreeOnTheDriver(t *testing.T) {
	for link, driver := range map[string]string{
		"init=systemd": "systemd", "init=openrc": "cgroupfs", "cgroup-driver=cgroupfs": "cgroupfs", "set=cgroupDriver=cgroupfs": "cgroupfs",
		"set=cgroupDriver=auto&set=cgroupDriver=cgroupfs": "cgroupfs",
	} {
		for runtime, want := range map[string][2]string{
			"containerd": {"containerd-config.toml", fmt.Sprintf("SystemdCgroup = %t", driver == "systemd")},
			"cri-o":      {"crio-config.conf", `cgroup_manager = "` + driver + `"`},
			"docker":     {"docker-daemon.json", "native.cgroupdriver=" + driver},
		} {
			for _, release := range []string{"1.17", "1.21", "1.22", "1.37"} {
				files := contents(generate(t, link+"&runtime="+runtime+"&kubernetes="+release))
				mustHold(t, files[kubeletName], "cgroupDriver: "+driver)
				mustHold(t, files[kubeadmName], "cgroupDriver: "+driver)
				mustContain(t, files[want[0]], want[1])
			}
		}
	}
	mustContain(t, contents(generate(t, "from=1.37"))[guideName],
		"on `init` in 1.21", "in 1.22", "From 1.31", "Pin cgroupfs", "Switch both sides", "patch configmap kubelet-config ")
}

func TestNothingIsAFlagIfAFieldCanDoTheJob(t *testing.T) {
	flagName := regexp.MustCompile(`--([a-z-]+)=`)
	for _, r := range catalog.Between(catalog.OldestTarget, catalog.Newest) {
		common := "harden&resolver=plain&max-pods=50&swap=node-only&runtime=docker&kubernetes=" + r.String()
		systemd, openRC := contents(generate(t, common+"&installer=manual")), contents(generate(t, common+"&installer=manual&init=openrc"))
		for _, match := range flagName.FindAllStringSubmatch(systemd["kubelet.service"]+strings.Split(openRC["kubelet.confd"], "start_pre")[0], -1) {
			if flag := r.Flag(match[1]); flag == nil || flag.Field != "" {
				t.Errorf("%s: --%s is unknown, or has a field", r, match[1])
			}
		}
		if file := contents(generate(t, common+"&role=worker"))[kubeadmName]; r.HasKubeletPatches() == strings.Contains(file, "kubeletExtraArgs") {
			t.Errorf("%s: flags must be used exactly where there is no patch:\n%s", r, file)
		}
	}
}

func TestResolverStaysOutOfTheClusterDocument(t *testing.T) {
	const path = "/run/systemd/resolve/resolv.conf"
	current, old := contents(generate(t, "resolver=resolved")), contents(generate(t, "resolver=resolved&kubernetes=1.24"))
	mustHold(t, current[kubeadmName], "resolvConf: null")
	mustHold(t, current[patchName], "resolvConf: "+path)
	mustHold(t, old[kubeadmName], "resolvConf: null")
	mustContain(t, old[kubeadmName], "resolv-conf: "+path, "before 1.25")
}

func TestEveryJoinAndUpgradeAsksForThePatches(t *testing.T) {
	command := regexp.MustCompile("kubeadm (join \"|upgrade (node|apply))[^`\n]*")
	for _, link := range []string{"role=worker", "from=1.24&role=worker", "from=1.24&role=control-plane"} {
		found := command.FindAllString(contents(generate(t, link))[guideName], -1)
		for _, line := range found {
			mustContain(t, line, "--patches /etc/kubernetes/patches")
		}
		if len(found) == 0 {
			t.Errorf("%s: no command", link)
		}
	}
}

func TestReservationNeedsNoCgroupUnlessEnforced(t *testing.T) {
	plain := contents(generate(t, ""))
	mustHold(t, plain[kubeadmName], "{kubeReserved: {cpu: 100m, memory: 256Mi}, kubeReservedCgroup: null, enforceNodeAllocatable: null}")

	enforced := contents(generate(t, "enforce-reserved"))
	mustHold(t, enforced[patchName], "{kubeReservedCgroup: /kube.slice, enforceNodeAllocatable: [pods, kube-reserved]}")
	mustContain(t, enforced["kube.slice"], "[Slice]")
	mustContain(t, enforced["kubelet-reserved.conf"], "Slice=kube.slice")
	mustContain(t, enforced["containerd-reserved.conf"], "Slice=kube.slice")

	openRC := contents(generate(t, "enforce-reserved&init=openrc&reserve=openshift&cpus=64&memory=64Gi"))
	mustHold(t, openRC[patchName], "{systemReserved: {cpu: 820m, memory: 4Gi, ephemeral-storage: 1Gi}, systemReservedCgroup: /system, kubeReserved: null}")
	mustContain(t, openRC["kubelet.confd"], "mkdir -p /sys/fs/cgroup/system")
}

func TestAllocatable(t *testing.T) {
	const mi = 1 << 20
	for link, want := range map[string][2]int64{
		"":            {15900, 8192*mi - 356*mi},
		"reserve=eks": {15890, 8192*mi - 1565*mi},
		"set=systemReserved.memory=1Gi&set=evictionHard.memory.available=25%25": {15900, 8192*mi - 3328*mi},
		"reserved-cpus=0-1&hugepages=1Gi=2":                                     {14000, 6144*mi - 356*mi},
		"set=reservedSystemCPUs=0-1":                                            {14000, 8192*mi - 356*mi},
	} {
		r := generate(t, "cpus=16&memory=8Gi&"+link).Resources
		if got := [2]int64{r.CPU.Allocatable, r.Memory.Allocatable}; got != want {
			t.Errorf("%s: got %v, want %v", link, got, want)
		}
	}
	reservations, err := core.CompareReservations(parse(t, "cpus=16&memory=8Gi&swap=limited&cgroup=v1"))
	if err != nil || len(reservations) != 6 {
		t.Fatal(reservations, err)
	}
	for _, reservation := range reservations {
		if diff := cmp.Diff(generate(t, "cpus=16&memory=8Gi&reserve="+reservation.Name).Resources, reservation.Resources); diff != "" {
			t.Errorf("%s:\n%s", reservation.Name, diff)
		}
	}
}

func TestSwapSettingsOfEachRelease(t *testing.T) {
	for link, want := range map[string]string{
		"1.37&swap=off":       "{failSwapOn: true, memorySwap: null, featureGates: null}",
		"1.21&swap=node-only": "{failSwapOn: false, memorySwap: null, featureGates: null}",
		"1.29&swap=node-only": "{failSwapOn: false, memorySwap: null, featureGates: null}",
		"1.30&swap=node-only": "{failSwapOn: false, memorySwap: {swapBehavior: NoSwap}, featureGates: null}",
		"1.22&swap=unlimited": "{failSwapOn: false, memorySwap: {swapBehavior: UnlimitedSwap}, featureGates: {NodeSwap: true}}",
		"1.29&swap=limited":   "{failSwapOn: false, memorySwap: {swapBehavior: LimitedSwap}, featureGates: {NodeSwap: true}}",
		"1.30&swap=limited":   "{failSwapOn: false, memorySwap: {swapBehavior: LimitedSwap}, featureGates: null}",
		"1.38&swap=workload":  "{failSwapOn: false, memorySwap: {swapBehavior: WorkloadControlledSwap}, featureGates: {WorkloadControlledSwap: true}}",
	} {
		mustHold(t, contents(generate(t, "kubernetes="+link))[kubeadmName], want)
	}
	for release, want := range map[string]bool{"1.22": true, "1.23": false} {
		if got := strings.Contains(contents(generate(t, "swap=node-only&kubernetes="+release))[kubeadmName], "- Swap"); got != want {
			t.Errorf("%s: ignoring the swap preflight is %t", release, got)
		}
	}
	mustContain(t, contents(generate(t, "swap=limited"))[guideName], "Burstable", "Guaranteed", "Secrets", "noswap", "only warns")
	mustContain(t, contents(generate(t, "swap=off"))[guideName], "swapoff -a", "/etc/fstab", "mask swap.target")
}

func TestSetArrivesWithZeroAndFalse(t *testing.T) {
	sets := map[string]string{
		"readOnlyPort=0":                                    "readOnlyPort: 0",
		"rotateCertificates=false":                          "rotateCertificates: false",
		"staticPodPath=":                                    `staticPodPath: ""`,
		"enforceNodeAllocatable=[]":                         "enforceNodeAllocatable: []",
		"kubeReserved.cpu=1":                                `kubeReserved: {cpu: "1", memory: 256Mi}`,
		"systemReserved={cpu: 0.50, pid: 010}":              `systemReserved: {cpu: "0.50", pid: "010"}`,
		"clusterDNS=10.96.0.10,fd00::a":                     `clusterDNS: [10.96.0.10, "fd00::a"]`,
		"providerID=no # {a}: 'b' $(id)":                    `providerID: "no # {a}: 'b' $(id)"`,
		`providerID="a\nkind: Pod"`:                         `{providerID: "a\nkind: Pod", kind: KubeletConfiguration}`,
		"registerWithTaints=[{key: a, effect: NoSchedule}]": "registerWithTaints: [{key: a, effect: NoSchedule}]",
		"evictionHard.memory.available=1Gi":                 "evictionHard: {memory.available: 1Gi, nodefs.available: 10%, nodefs.inodesFree: 5%, imagefs.available: 15%, imagefs.inodesFree: 5%}",
	}
	for set, want := range sets {
		result, err := core.Generate(core.Choices{"kubernetes": {"1.34"}, "role": {"worker"}, "set": {set}})
		if err != nil {
			t.Errorf("%s: %v", set, err)
			continue
		}
		mustHold(t, contents(result)[kubeletName], want)
		mustHold(t, contents(result)[patchName], want)
	}
	// kubeadm turns this false back into true, unless a patch or a flag carries it.
	mustHold(t, contents(generate(t, "set=rotateCertificates=false"))[patchName], "rotateCertificates: false")
	mustContain(t, contents(generate(t, "set=rotateCertificates=false&kubernetes=1.24"))[kubeadmName], `rotate-certificates: "false"`)
	old := "kubernetes=1.24&set=registerWithTaints=[{key: a, effect: NoSchedule}, {key: b, value: c, effect: NoExecute}]" +
		"&set=memoryManagerPolicy=Static&set=reservedMemory=[{numaNode: 0, limits: {memory: 356Mi}}]"
	mustContain(t, contents(generate(t, old))[kubeadmName], "a:NoSchedule,b=c:NoExecute", "0:memory=356Mi", "memory-manager-policy: Static")
	mustContain(t, contents(generate(t, "kubernetes=1.24&role=worker&swap=limited&cgroup=v2"))[guideName], "kubeadm cannot carry", "swapBehavior: LimitedSwap")
}
