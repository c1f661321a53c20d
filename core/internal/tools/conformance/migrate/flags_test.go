//go:build conformance

package migrate

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

// samples holds values that a kubelet starts with, each with the flags that it needs beside it.
// A flag that is not listed takes the values of its type.
const samples = `
address=127.0.0.1 | address=0.0.0.0
anonymous-auth=true | anonymous-auth=false authentication-token-webhook=true
authentication-token-webhook=true | authentication-token-webhook=false anonymous-auth=true
authorization-mode=AlwaysAllow | authorization-mode=Webhook
cgroup-driver=cgroupfs | cgroup-driver=systemd
cgroup-root=/
cgroups-per-qos=false enforce-node-allocatable= | cgroups-per-qos=true
client-ca-file=/etc/kubernetes/pki/ca.crt
cluster-dns=10.96.0.10 | cluster-dns=10.96.0.10,10.96.0.11 cluster-dns=fd00::a
cluster-domain=cluster.local | cluster-domain=k8s.example.net
container-log-max-files=3 | container-log-max-files=10
container-log-max-size=50Mi | container-log-max-size=1000000
container-runtime-endpoint=unix:///run/crio/crio.sock | container-runtime-endpoint=unix:///run/containerd/containerd.sock
cpu-cfs-quota-period=100ms | cpu-cfs-quota-period=50ms feature-gates=CustomCPUCFSQuotaPeriod=true
cpu-manager-policy=none | cpu-manager-policy=static kube-reserved=cpu=500m
cpu-manager-policy-options=full-pcpus-only=true cpu-manager-policy=static kube-reserved=cpu=500m
enable-debugging-handlers=true
enable-server=true
enforce-node-allocatable=pods | enforce-node-allocatable= | enforce-node-allocatable=none
event-burst=20
event-qps=0 | event-qps=7
eviction-hard=memory.available<200Mi,nodefs.available<5% | eviction-hard= | eviction-hard=imagefs.available<1Gi eviction-hard=pid.available<100
eviction-minimum-reclaim=memory.available=0Mi,nodefs.available=500Mi
eviction-pressure-transition-period=0 | eviction-pressure-transition-period=90s
eviction-soft=memory.available<500Mi eviction-soft-grace-period=memory.available=1m30s
eviction-soft-grace-period=memory.available=2m eviction-soft=memory.available<1%
fail-cgroupv1=false | fail-cgroupv1=true
feature-gates=MemoryQoS=true | feature-gates=GracefulNodeShutdown=true,RotateKubeletServerCertificate=true
hairpin-mode=hairpin-veth | hairpin-mode=none
healthz-bind-address=0.0.0.0
healthz-port=0 | healthz-port=10348
image-gc-high-threshold=90 | image-gc-high-threshold=100
image-gc-low-threshold=0 | image-gc-low-threshold=50
image-service-endpoint=unix:///run/containerd/containerd.sock
kube-api-burst=30
kube-api-content-type=application/json
kube-reserved=cpu=1 | kube-reserved=cpu=200m,memory=256Mi,pid=1000
kube-reserved-cgroup=/runtime.slice
kubelet-cgroups=/system.slice/kubelet.service
log-flush-frequency=10s
log-json-info-buffer-size=64Ki feature-gates=LoggingAlphaOptions=true
log-json-split-stream=true feature-gates=LoggingAlphaOptions=true
log-text-info-buffer-size=1Mi feature-gates=LoggingAlphaOptions=true
log-text-split-stream=true feature-gates=LoggingAlphaOptions=true
logging-format=text
manifest-url=http://127.0.0.1:9/pods
manifest-url-header=X-Pool:batch,X-Pool:gpu
max-open-files=500000
max-pods=0 | max-pods=64
memory-manager-policy=None
minimum-image-ttl-duration=0 | minimum-image-ttl-duration=10m
node-status-max-images=0 | node-status-max-images=-1
node-status-update-frequency=20s | node-status-update-frequency=10s
oom-score-adj=0 | oom-score-adj=-500
pod-cidr=10.88.0.0/24
pod-manifest-path=/etc/kubernetes/manifests | pod-manifest-path=manifests
pod-max-pids=0 | pod-max-pids=4096
port=10350
protect-kernel-defaults=false
provider-id=aws:///eu-west-1a/i-0123
qos-reserved=memory=50% feature-gates=QOSReserved=true
read-only-port=0 | read-only-port=10255 | read-only-port=10355
register-with-taints=pool=gpu:NoSchedule | register-with-taints=a=b:NoExecute,c:PreferNoSchedule
registry-burst=0 | registry-burst=20
registry-qps=0 | registry-qps=10
reserved-cpus=0
reserved-memory=0:memory=1Gi
resolv-conf= | resolv-conf=/run/systemd/resolve/resolv.conf
rotate-certificates=false
rotate-server-certificates=false
runonce=false
streaming-connection-idle-timeout=0 | streaming-connection-idle-timeout=5m
system-cgroups=/system.slice cgroup-root=/
system-reserved=memory=1Gi | system-reserved=cpu=1,ephemeral-storage=1Gi
system-reserved-cgroup=/system.slice
tls-cert-file=/etc/kubernetes/pki/node.crt tls-private-key-file=/etc/kubernetes/pki/node.key
tls-private-key-file=/etc/kubernetes/pki/node.key tls-cert-file=/etc/kubernetes/pki/node.crt
tls-cipher-suites=TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256
tls-min-version=VersionTLS12
topology-manager-policy=best-effort | topology-manager-policy=none
topology-manager-policy-options=prefer-closest-numa-nodes=true topology-manager-policy=best-effort
topology-manager-scope=pod
allowed-unsafe-sysctls=net.core.somaxconn,kernel.msg*
v=0 | v=2
vmodule=kubelet*=3,pleg=4
volume-plugin-dir=/var/lib/kubelet/volumeplugins
volume-stats-agg-period=0 | volume-stats-agg-period=30s
`

func sample(random *rand.Rand, flag *catalog.Flag) []string {
	values := map[string][]string{"bool": {"true", "false"}, "int32": {"0", "7"}, "duration": {"45s", "1m30s"}}[flag.Type]
	var options []string
	for _, value := range values {
		options = append(options, flag.Name+"="+value)
	}
	if _, rest, listed := strings.Cut(samples, "\n"+flag.Name+"="); listed {
		line, _, _ := strings.Cut(rest, "\n")
		options = strings.Split(flag.Name+"="+line, " | ")
	}
	return strings.Fields(options[random.IntN(len(options))])
}

func flagsWithFields(release catalog.Release) []*catalog.Flag {
	return slices.DeleteFunc(slices.Clone(release.Flags()), func(flag *catalog.Flag) bool { return flag.Field == "" })
}

// exclusive lists pairs of flags whose samples a kubelet refuses together.
const exclusive = " reserved-cpus:kube-reserved-cgroup reserved-cpus:system-reserved-cgroup cgroups-per-qos:enforce-node-allocatable cgroups-per-qos:cgroup-root" +
	" cgroups-per-qos:system-cgroups cpu-manager-policy:cpu-manager-policy-options "

// flagSet returns some flags, the first of them in turn, so that enough sets cover every flag.
func flagSet(random *rand.Rand, release catalog.Release, turn, forced int) []string {
	all := flagsWithFields(release)
	var args, names []string
	for i := range forced + 2 + random.IntN(8) {
		flag := all[random.IntN(len(all))]
		if i < forced {
			flag = all[(turn*forced+i)%len(all)]
		}
		if slices.ContainsFunc(names, func(name string) bool {
			return name == flag.Name || strings.Contains(exclusive, " "+name+":"+flag.Name+" ") || strings.Contains(exclusive, " "+flag.Name+":"+name+" ")
		}) {
			continue
		}
		names = append(names, flag.Name)
		for _, arg := range sample(random, flag) {
			args = append(args, "--"+arg)
		}
	}
	return args
}

// nodeWith spreads flags over a unit and an environment file, beside a file that they override, or none.
func nodeWith(random *rand.Rand, release catalog.Release, args []string) files {
	f := files{}
	fixed := []string{"--hostname-override=node-1"}
	if !release.HasEndpointField() {
		fixed = append(fixed, "--container-runtime-endpoint="+catalog.ContainerdEndpoint)
	}
	if random.IntN(3) > 0 {
		fixed = append(fixed, "--config="+catalog.KubeletConfigPath)
		f[catalog.KubeletConfigPath] = fixture.KubeletHeader + []string{
			"", "maxPods: 30 # small\nclusterDNS: [10.0.0.10]\nreadOnlyPort: 0\nlogging:\n  verbosity: 1\n",
			"evictionHard:\n  memory.available: 1Gi\n  nodefs.available: 1%\nfeatureGates:\n  MemoryQoS: false\nsystemReserved:\n  pid: \"100\"\n",
		}[random.IntN(3)]
		if release >= 30 && random.IntN(2) == 0 {
			fixed = append(fixed, "--config-dir="+harness.DropInDir)
			f[harness.DropInDir+"/10-pool.conf"] = fixture.KubeletHeader + "maxPods: 40\nkubeReserved:\n  cpu: 100m\nevictionHard:\n  nodefs.inodesFree: 2%\nsyncFrequency: 2m\n"
		}
	}
	cut := random.IntN(len(args) + 1)
	inUnit := strings.ReplaceAll(strings.Join(append(fixed, args[:cut]...), " \\\n  "), "%", "%%")
	f["/etc/systemd/system/kubelet.service"] = "[Service]\nEnvironmentFile=/etc/default/kubelet\nExecStart=/usr/bin/kubelet \\\n  " + inUnit + " $KUBELET_EXTRA_ARGS\n"
	f["/etc/default/kubelet"] = "# Local flags.\nKUBELET_EXTRA_ARGS=\"" + strings.Join(args[cut:], " ") + "\"\n"
	return f
}

func TestConfigzIsTheSameAfterFlagsMove(t *testing.T) {
	sets, forced := 14, 8
	if harness.Full() {
		sets, forced = 110, 2
	}
	for _, release := range harness.Releases(t, 25, 34, 37) {
		t.Run(release.String(), func(t *testing.T) {
			t.Parallel()
			covered, compared, moved, stayed := map[string]bool{}, 0, 0, 0
			for seed := range sets {
				random := rand.New(rand.NewPCG(uint64(seed), uint64(release)))
				args := flagSet(random, release, seed, forced)
				left, ok := compareConfigz(t, release, nodeWith(random, release, args))
				if !ok {
					continue
				}
				compared++
				for _, arg := range args {
					name, _, _ := strings.Cut(arg[2:], "=")
					covered[name] = true
					if !slices.Contains(left, arg) {
						moved++
					} else if stayed++; !mayStay(arg) {
						t.Errorf("seed %d: %s stayed a flag", seed, arg)
					}
				}
			}
			t.Logf("%d sets compared; %d flags moved and %d stayed", compared, moved, stayed)
			for _, flag := range flagsWithFields(release) {
				if !covered[flag.Name] && harness.Full() {
					t.Errorf("no set that the kubelet took had --%s", flag.Name)
				}
			}
			if compared < sets*9/10 {
				t.Errorf("the kubelet took only %d of %d sets", compared, sets)
			}
		})
	}
}

// mayStay reports whether a file may be unable to say what a flag says, or is no place for it.
// The kubelet resets splitStream after reading its file, and a header may be a secret.
func mayStay(arg string) bool {
	return strings.HasPrefix(arg, "--manifest-url-header=") ||
		strings.HasSuffix(arg, "-split-stream=true") || strings.HasSuffix(arg, "=0") || strings.HasSuffix(arg, "=") || arg == "--pod-manifest-path=manifests"
}

// compareConfigz returns the flags that are left, and false if the kubelet refuses the node as it was.
func compareConfigz(t *testing.T, release catalog.Release, before files) ([]string, bool) {
	t.Helper()
	was, err := before.kubelet(t, release).Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if was.Effective == nil {
		t.Logf("not compared: %v for %v", was.Outcome, before.kubelet(t, release).Args)
		return nil, false
	}
	after, result := before.migrated(t, release, release)
	run := after.kubelet(t, release)
	is, err := run.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	// The kubelet keeps this flag beside the field and acts on either, so /configz shows only the field.
	if slices.Contains(before.kubelet(t, release).Args, "--seccomp-default=true") && is.Effective != nil {
		was.Effective["seccompDefault"] = true
	}
	// A stable gate at its default does nothing, and a migration takes it out.
	gates, _ := was.Effective["featureGates"].(map[string]any)
	for name, on := range gates {
		if gate := release.Gate(name); gate.Stage == catalog.GA && on == gate.Default {
			if delete(gates, name); len(gates) == 0 {
				delete(was.Effective, "featureGates")
			}
		}
	}
	if diff := cmp.Diff(was.Effective, is.Effective); diff != "" || is.Verdict != harness.Accepted {
		t.Errorf("%v; /configz (-before +after):\n%s\n%s", is.Outcome, diff, result.Diff)
	}
	return run.Args, true
}
