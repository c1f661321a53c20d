//go:build conformance

package generate_test

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/plan"
)

// factors are the choices that reach the kubelet or kubeadm, each with its levels as parts of a link.
var factors = [][]string{
	{"runtime=containerd", "runtime=cri-o", "runtime=docker"},
	{"init=systemd", "init=openrc"},
	{"swap=off", "swap=node-only", "swap=limited", "swap=unlimited"},
	{"cgroup=v1", "cgroup=v2"},
	{"cgroup-driver=auto", "cgroup-driver=systemd", "cgroup-driver=cgroupfs"},
	{"installer=kubeadm", "installer=manual"},
	{"role=control-plane", "role=worker", "role=control-plane-join"},
	{"kube-proxy=auto", "kube-proxy=ipvs&control-plane-endpoint=192.0.2.5&cert-san=api.example.test", "kube-proxy=none", "kube-proxy=nftables"},
	{"node-name=", "node-name=gpu-1&node-ip=192.0.2.21&node-label=pool=gpu&node-taint=gpu=true:NoSchedule&kubelet-flag=cert-dir=/var/lib/kubelet/certs"},
	{"reserved-cpus=", "reserved-cpus=0", "set-kubeadm=ClusterConfiguration.apiServer.extraArgs.v=2&set-kubeadm=ClusterConfiguration.etcd.local.dataDir=/data"},
	{"resolver=auto", "resolver=resolved", "resolver=plain"},
	{"reserve=baseline", "reserve=gke", "reserve=eks", "reserve=aks", "reserve=openshift", "reserve=none"},
	{"enforce-reserved=off", "enforce-reserved=on"},
	{"harden=off", "harden=on"},
	{"max-pods=110", "max-pods=200&cni-bin-dir=/usr/lib/cni&image-repository=example.com:5000/k8s"},
	{"pod-cidr=", "service-cidr=10.32.0.0/24,fd00:96::/112&pod-cidr=10.244.0.0/16,fd00:244::/56&cluster-domain=k8s.example", "service-cidr=fd00:96::/112"},
	{"set=", "set=serializeImagePulls=false&set=eventRecordQPS=0&set=evictionHard.memory.available=300Mi", "set=rotateCertificates=false&set=systemReserved.cpu=1"},
}

type pair [2]string

func pairsOf(row []string) []pair {
	var pairs []pair
	for i, a := range row {
		for _, b := range row[i+1:] {
			pairs = append(pairs, pair{a, b})
		}
	}
	return pairs
}

func link(row []string) string { return strings.Join(row, "&") + "&cpus=8&memory=32Gi" }

// cover returns links in which every pair of levels that can go together does, the release being one more factor.
// It picks greedily from a seeded pool of possible rows, which is large enough to hold every such pair many times.
func cover(releases []catalog.Release) []string {
	random := rand.New(rand.NewPCG(uint64(releases[0]), 1))
	var pool [][]string
	var poolPairs [][]pair
	open := map[pair]bool{}
	for len(pool) < 600*len(releases) {
		row := []string{"kubernetes=" + releases[len(pool)%len(releases)].String()}
		for _, levels := range factors {
			row = append(row, levels[random.IntN(len(levels))])
		}
		if values, _ := plan.Table().ParseLink(link(row)); len(plan.Conflicts(values)) == 0 {
			pool, poolPairs = append(pool, row), append(poolPairs, pairsOf(row))
			for _, p := range pairsOf(row) {
				open[p] = true
			}
		}
	}
	var links []string
	for len(open) > 0 {
		best := 0
		for i := range poolPairs {
			poolPairs[i] = slices.DeleteFunc(poolPairs[i], func(p pair) bool { return !open[p] })
			if len(poolPairs[i]) > len(poolPairs[best]) {
				best = i
			}
		}
		for _, p := range poolPairs[best] {
			delete(open, p)
		}
		links = append(links, link(pool[best]))
	}
	return links
}
