//go:build conformance

package migrate

import (
	"math/rand/v2"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

// Parts of a kubelet's file, as people write them. Two that set one key make a duplicate, which is awkward too.
var (
	anchors = []string{
		"evictionHard: &hard\n  memory.available: 500Mi\n  nodefs.available: 10%\nevictionSoft:\n  <<: *hard\n  memory.available: 1Gi\n" +
			"evictionSoftGracePeriod:\n  memory.available: 1m\n  nodefs.available: 1m\n",
		"evictionHard: &limits\n  memory.available: 300Mi\nevictionMinimumReclaim: *limits\n",
		"kubeReserved: &reserved\n  cpu: 200m\n  memory: 256Mi\nsystemReserved: *reserved\n",
		"kubeReserved: &base {cpu: 100m, memory: 128Mi}\nsystemReserved:\n  memory: 1Gi\n  <<: *base\n",
		"kubeReserved: &daemons\n  memory: 200Mi\nsystemReserved:\n  <<: [*daemons, {cpu: 50m}]\n  pid: \"500\"\n",
		"syncFrequency: &often 45s\nfileCheckFrequency: *often\nhttpCheckFrequency: *often\n",
		"maxPods: &pods 80\nkubeAPIBurst: *pods\n",
		"x-shared: &shared\n  registryBurst: 30\n  eventBurst: 60\n<<: *shared\n",
		"<<: {maxPods: 70, podPidsLimit: 2048}\n",
		"x-off: &off {enabled: false}\nauthentication:\n  anonymous: *off\n  webhook:\n    enabled: true\n",
		"featureGates: &gates\n  MemoryQoS: true\n  GracefulNodeShutdown: true\n",
	}
	slips = []string{
		"maxpods: 150\n", "MaxPods: 20\n", "maxPod: 200\n", "maxpods: \"130\"\n", "max-pods: 140\n",
		"CPUManagerPolicy: static\n", "cpumanagerpolicy: static\nreservedSystemCPUs: \"0\"\n", "reservedCPUs: \"0\"\n",
		"containerLogMaxsize: 50Mi\n", "containerLogMaxFile: 1\n", "ImageGCHighThresholdPercent: 70\n", "imageGcLowThresholdPercent: 60\n",
		"readonlyPort: 10255\n", "anonymous:\n  enabled: true\n", "authorisation:\n  mode: AlwaysAllow\n",
		"registerWithTaint:\n- {key: old, effect: NoExecute}\n", "evictionhard:\n  memory.available: 4Gi\n",
		"evictionsoft:\n  memory.available: 1Gi\n", "kubereserved:\n  cpu: 1\n", "systemReserved:\nmemory: 512Mi\n",
		"logging:\n  verbosity: 2\n  serializeImagePulls: false\n", "featuregates:\n  NoSuchGate: true\n",
		"clusterDns:\n- 10.96.0.10\n", "shutdownGracePeriodCriticalPod: 20s\n", "topologyManagerpolicy: strict\n",
		"maxParallelImagePull: 5\n", "enforceNodeAllocatables: [pods, kube-reserved]\n", "nodeStatusUpdatefrequency: 20s\n",
		"podPidsLimit: 100\npodPidsLimit: 4096\n", "featureGates:\n  MemoryQoS: true\nfeatureGates:\n  QOSReserved: true\n",
		"evictionHard:\n  nodefs.available: 20%\nevictionHard:\n  memory.available: 200Mi\n",
	}
	plain = []string{
		"maxPods: 90 # for this pool\n", "clusterDNS: [10.0.0.10]\nclusterDomain: cluster.local\n", "cgroupDriver: systemd\n",
		"serializeImagePulls: no\n", "imageMinimumGCAge: 0s\n", "evictionHard: {}\n", "resolvConf: >-\n  /etc/resolv.conf\n",
	}
	dropIns = []string{
		"maxPods: 40\n", "kubeReserved:\n  cpu: 300m\n", "evictionHard:\n  nodefs.inodesFree: 2%\n", "featureGates:\n  MemoryQoS: false\n",
		"syncFrequency: &slow 2m\nfileCheckFrequency: *slow\n", "maxpods: 160\n", "MaxPods: 170\n", "PodPidsLimit: 900\n", "podPidsLimit: 800\n", "podpidslimit: 700\n",
		"clusterDNS: [10.0.0.11]\n", "containerLogMaxSize: 20Mi\n",
		"authentication:\n  anonymous:\n    enabled: true\nauthorization:\n  mode: AlwaysAllow\n", "cpuManagerPolicy: static\n",
		"registerWithTaints:\n- {key: debug, effect: NoExecute}\n",
	}
	dropInNames = []string{
		"10-pool.conf", "20-site.conf", "30-local.conf", "40-extra.yaml", "50-more.yml", "99-debug.conf.unused", "10-pool.conf.bak", "20-site.conf.rpmsave",
	}
	// overlapping are flags that meet the parts above.
	overlapping = []string{
		"--max-pods=64", "--eviction-soft=memory.available<2Gi,nodefs.available<10%", "--eviction-hard=memory.available<250Mi",
		"--kube-reserved=cpu=400m", "--system-reserved=memory=700Mi", "--sync-frequency=90s", "--file-check-frequency=15s",
		"--registry-burst=40", "--feature-gates=MemoryQoS=false", "--anonymous-auth=false", "--pod-max-pids=1024",
	}
)

// awkwardNode returns a node with anchors, merge keys, slips, drop-ins, parked files and overridden lines. Its kubelet may not start.
func awkwardNode(random *rand.Rand, release catalog.Release) files {
	some := func(parts []string, most int) (chosen []string) {
		for _, i := range random.Perm(len(parts))[:random.IntN(most+1)] {
			chosen = append(chosen, parts[i])
		}
		return chosen
	}
	parts := append(append(some(anchors, 2), some(slips, 3)...), some(plain, 2)...)
	random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	f := files{catalog.KubeletConfigPath: fixture.KubeletHeader + strings.Join(parts, "")}

	fixed := "--hostname-override=node-1 --config=" + catalog.KubeletConfigPath
	if names := some(dropInNames, 3); names != nil {
		fixed += " --config-dir=" + harness.DropInDir
		for _, name := range names {
			f[harness.DropInDir+"/"+name] = fixture.KubeletHeader + strings.Join(some(dropIns, 2), "")
		}
	}
	const unit = "/etc/systemd/system/kubelet.service"
	f[unit] = "[Service]\nEnvironmentFile=-/etc/default/kubelet\nExecStart=/usr/bin/kubelet " + fixed + " $KUBELET_POOL_ARGS $KUBELET_EXTRA_ARGS\n"
	for _, name := range some([]string{"20-pool.conf", "20-pool.conf.bak", "30-test.conf.disabled", "40-pool.txt"}, 2) {
		flags := strings.ReplaceAll(strings.Join(some(overlapping, 2), " "), "%", "%%")
		f[unit+".d/"+name] = "[Service]\nEnvironment=\"KUBELET_POOL_ARGS=" + flags + "\"\n"
	}

	flags := some(overlapping, 2)
	if random.IntN(3) == 0 {
		flags = append(flags, flagSet(random, release, 0, 0)...)
	}
	overridden := some([]string{
		"KUBELET_EXTRA_ARGS=\"--register-with-taints=old=1:NoExecute --max-pods=5\"\n", "KUBELET_EXTRA_ARGS=--read-only-port=10255\n",
		"#KUBELET_EXTRA_ARGS=--anonymous-auth=true\n",
	}, 2)
	f["/etc/default/kubelet"] = strings.Join(overridden, "") + "KUBELET_EXTRA_ARGS=\"" + strings.Join(flags, " ") + "\"\n"
	return f
}
