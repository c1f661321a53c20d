//go:build boot

package boot

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core/internal/tools/boot/vm"
	"github.com/kgen-project/kgen/core/internal/tools/steps"
)

// The guest can resolve only the mirror's name, and the proxy only that and the outside registry's. Nobody can resolve upstream's.
const (
	mirrorHost   = "mirror.test"
	outsideHost  = "outside.test"
	upstreamHost = "upstream.test"
	mirror       = mirrorHost + ":" + registryPort
	outside      = outsideHost + ":" + registryPort
	proxyPort    = "3128"
	proxyURL     = "http://" + vm.HostAddress + ":" + proxyPort
)

// The host gets another name, and an address that the kubelet would prefer, so that the chosen ones show.
const otherIdentity = `busybox hostname other
ip address add 10.0.2.16/24 dev eth0
printf '127.0.0.1 localhost\n10.0.2.16 other ` + nodeName + `\n` + vm.HostAddress + " " + mirrorHost + `\n' > /etc/hosts`

var proxyRequest = regexp.MustCompile(`Request \(file descriptor \d+\): (\S+ \S+)`)

func TestCompanyNetwork(t *testing.T) {
	registryProgram, proxyProgram := debianProgram(t, "docker-registry", "docker-registry"), debianProgram(t, "tinyproxy-bin", "tinyproxy")
	n := boot(t, machine{init: "systemd", releases: newestPackaged(), cpus: 2})
	n.writeBeside("/etc/hosts", "127.0.0.1 localhost "+mirrorHost+" "+outsideHost+"\n")
	images := n.startRegistry(registryProgram, mirrorHost, outsideHost)
	mirrored, proxied := images.push("mirrored"), images.push("proxied")
	// It would pass on a request for the API server or the mirror too, and log it.
	proxyLog := n.serve(proxyProgram, "-d", "-c", n.writeBeside("/etc/tinyproxy.conf",
		"Listen 127.0.0.1\nPort "+proxyPort+"\nTimeout 600\nLogLevel Connect\n"))

	const ca = "/etc/ssl/company.pem"
	n.write(ca, images.ca)
	n.run(otherIdentity)
	b := n.generate("--role worker --os debian --control-plane-endpoint " + vm.HostAddress + ":6443" +
		" --registry-mirror " + upstreamHost + "=https://" + mirror + " --registry-ca " + mirror + "=" + ca + " --registry-ca " + outside + "=" + ca +
		" --http-proxy " + proxyURL + " --no-proxy " + mirrorHost +
		" --node-name " + nodeName + " --node-ip " + vm.GuestAddress + " --node-taint pool=fast:NoSchedule" +
		" --node-label pool=fast --node-label node-role.kubernetes.io/worker=yes" +
		" --reserved-cpus 0 --hugepages 2Mi=64" + n.size())
	n.startCluster(clusterFile(n.releases[0], stockKubelet))
	n.follow(b, n.inProxyShell(n.part(b, newNode)))

	n.then("the chosen identity", func(*testing.T) {
		n.expectOfNodes("{.items[*].metadata.name}", nodeName)
		n.expectOfNodes(`{.items[*].status.addresses[?(@.type=="InternalIP")].address}`, vm.GuestAddress)
		n.expectOfNodes(`{.items[*].metadata.labels.pool} {.items[*].metadata.labels.node-role\.kubernetes\.io/worker}`, "fast yes")
		n.expectOfNodes(`{range .items[*].spec.taints[?(@.key=="pool")]}{.value}:{.effect}{end}`, "fast:NoSchedule")
	})
	n.then("huge pages", func(*testing.T) {
		n.expectOfNodes("{.items[*].status.allocatable.hugepages-2Mi}", "128Mi")
		n.expectAllocatable(b)
	})
	n.createPullingPod("mirrored", upstreamHost+"/mirrored:1", `{"limits": {"memory": "128Mi", "cpu": "1"}}`)
	n.createPullingPod("proxied", outside+"/proxied:1", burstable)
	own, shared := n.awaitPod("mirrored"), n.awaitPod("proxied")
	must(t, own.faults(systemdGuaranteed))
	must(t, shared.faults(systemdBurstable))

	n.then("the mirror and the proxy", func(t *testing.T) {
		for _, want := range []string{"/v2/mirrored/blobs/" + mirrored + "?ns=" + upstreamHost, "/v2/proxied/blobs/" + proxied} {
			if !strings.Contains(images.log(), `"GET `+want) {
				t.Errorf("the registry was not asked for %s", want)
			}
		}
		// The kubelet knows the proxy, so only its exceptions keep the cluster's traffic out of the log.
		n.run(`grep -zx HTTPS_PROXY=` + proxyURL + ` "/proc/$(pgrep -xo kubelet)/environ"`)
		var requests []string
		for _, match := range proxyRequest.FindAllStringSubmatch(proxyLog(), -1) {
			requests = append(requests, match[1])
		}
		if want := "CONNECT " + outside; !slices.Equal(slices.Compact(requests), []string{want}) {
			t.Errorf("the proxy got %q, want only %q", requests, want)
		}
	})
	n.then("a CPU of its own", func(*testing.T) {
		n.expect(own.cpus(), "1")
		n.await(shared.cpus() + " | grep -x 0")
		n.expectNoErrorFound()
	})
}

// inProxyShell has every block run after the step that sets the proxy, as the guide asks of each new shell.
func (n *node) inProxyShell(list []steps.Step) []steps.Step {
	n.t.Helper()
	exports := strings.Join(list[n.find(list, "Use the proxy, but not for the cluster")].Do, "\n") + "\n"
	after := func(blocks []string) (scripts []string) {
		for _, block := range blocks {
			scripts = append(scripts, exports+block)
		}
		return scripts
	}
	for i, step := range list {
		list[i].Do, list[i].Verify = after(step.Do), after(step.Verify)
	}
	return list
}

// expectOfNodes fails the test unless a JSONPath template gives exactly this for the list of Nodes.
func (n *node) expectOfNodes(template, want string) {
	n.t.Helper()
	got, err := n.kubectl("", "get", "nodes", "--output=jsonpath="+template)
	must(n.t, err)
	if got != want {
		n.t.Errorf("the Nodes have %s = %q, want %q", template, got, want)
	}
}

func (n *node) createPullingPod(name, image, resources string) {
	n.t.Helper()
	_, err := n.kubectl(fmt.Sprintf(`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": %q}, "spec": {
		"nodeName": %q, "containers": [{"name": "sleep", "image": %q, "resources": %s}]}}`,
		name, nodeName, image, resources), "create", "--validate=false", "-f", "-")
	must(n.t, err)
}

// cpus is the command that prints the CPUs on which a pod's container may run, on cgroup v2.
func (p pod) cpus() string { return "cat /sys/fs/cgroup" + p.cgroup + "/cpuset.cpus.effective" }
