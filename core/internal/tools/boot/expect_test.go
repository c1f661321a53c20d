//go:build boot

package boot

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/quantity"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

// meminfo returns a figure of the guest's /proc/meminfo as a quantity.
func (n *node) meminfo(name string) string {
	n.t.Helper()
	return n.run(`awk '$1 == "`+name+`:" { print $2 }' /proc/meminfo`) + "Ki"
}

// size returns the choices that describe the guest.
func (n *node) size() string {
	return " --cpus " + n.run("nproc") + " --memory " + n.meminfo("MemTotal")
}

// expectAllocatable waits for the Node to report what kgen said that it would.
func (n *node) expectAllocatable(b bundle) {
	n.t.Helper()
	n.eventually(func() error {
		var object struct {
			Status struct{ Allocatable struct{ CPU, Memory string } }
		}
		must(n.t, n.get(&object, "node", nodeName, "--output=json"))
		got := object.Status.Allocatable
		cpu, err := quantity.Parse(got.CPU)
		must(n.t, err)
		memory, err := quantity.Parse(got.Memory)
		must(n.t, err)
		if want := b.Resources; cpu.Milli() != want.CPU.Allocatable || memory.Value() != want.Memory.Allocatable {
			return fmt.Errorf("the Node's Allocatable is %v, and kgen said %dm and %d bytes", got, want.CPU.Allocatable, want.Memory.Allocatable)
		}
		n.t.Logf("Allocatable is %v, as kgen said", got)
		return nil
	})
}

// expectEnforced checks that the reserved cgroup has its limits, and holds the daemons.
func (n *node) expectEnforced(b bundle, cgroup string, daemons ...string) {
	n.t.Helper()
	const page = 4096
	memory := fmt.Sprint(b.Resources.Memory.KubeReserved / page * page)
	shares := b.Resources.CPU.KubeReserved * 1024 / 1000
	if b.choice("cgroup") == "v1" {
		n.expect("cat /sys/fs/cgroup/memory/"+cgroup+"/memory.limit_in_bytes", memory)
		n.expect("cat /sys/fs/cgroup/cpu/"+cgroup+"/cpu.shares", fmt.Sprint(shares))
	} else {
		n.expect("cat /sys/fs/cgroup/"+cgroup+"/memory.max", memory)
		// The kubelet maps the range of v1's shares onto that of v2's weights.
		n.expect("cat /sys/fs/cgroup/"+cgroup+"/cpu.weight", fmt.Sprint(1+(shares-2)*9999/262142))
	}
	for _, daemon := range daemons {
		lines := n.run(`cat "/proc/$(pgrep -xo ` + daemon + `)/cgroup"`)
		if !strings.HasPrefix(memoryCgroup(lines)+"/", "/"+cgroup+"/") {
			n.t.Errorf("%s is outside %s:\n%s", daemon, cgroup, lines)
		}
	}
}

// expectSchedulable checks whether the Node takes new pods, and waits for its taint to agree.
func (n *node) expectSchedulable(want bool, when string) {
	n.t.Helper()
	n.eventually(func() error {
		spec, err := n.kubectl("", "get", "node", nodeName, "--output=jsonpath={.spec.unschedulable} {.spec.taints[*].key}")
		if err != nil {
			return err // A new kubelet may restart the static pods, and the API server with them.
		}
		if got := !strings.HasPrefix(spec, "true"); got != want {
			n.t.Fatalf("%s, the Node is schedulable: %t, want %t", when, got, want)
		}
		if want && strings.Contains(spec, "node.kubernetes.io/unschedulable") {
			return fmt.Errorf("%s, the Node has the taints %s", when, spec)
		}
		return nil
	})
	n.t.Logf("%s, the Node is schedulable: %t", when, want)
}

// configz returns the settings of the running kubelet.
func (n *node) configz() map[string]any {
	n.t.Helper()
	var configz struct{ KubeletConfig map[string]any }
	n.eventually(func() error { return n.get(&configz, "--raw", "/api/v1/nodes/"+nodeName+"/proxy/configz") })
	return configz.KubeletConfig
}

// expectSettings checks that the running kubelet has every setting of the bundle's kubelet-config.yaml.
func (n *node) expectSettings(b bundle) {
	n.t.Helper()
	running := n.configz()
	var want map[string]any
	must(n.t, yaml.Unmarshal([]byte(n.run("cat "+b.dir+"/kubelet-config.yaml")), &want))
	delete(want, "apiVersion")
	delete(want, "kind")
	for name, value := range want {
		if got := running[name]; !harness.Holds(got, value) {
			n.t.Errorf("the kubelet has %s: %v, want %v", name, got, value)
		}
	}
	n.t.Logf("compared %d settings with /configz", len(want))
}

// check returns the findings of a command that ends in `kgen check`.
func (n *node) check(command string) []core.Finding {
	n.t.Helper()
	var result core.Result
	must(n.t, json.Unmarshal([]byte(n.run(command+" --format json 2>/dev/null || test $? = 1")), &result))
	return result.Findings
}

// logAlone is the command that checks all that the guest has logged, and no file.
func (n *node) logAlone() string {
	if n.init == "openrc" {
		return "cat /var/log/containerd.log /var/log/kubelet.log | kgen check -"
	}
	return "journalctl --no-pager | kgen check -"
}

// expectNoErrorFound checks a node that works: its files with its logs, and the logs alone.
func (n *node) expectNoErrorFound() {
	n.t.Helper()
	for _, command := range []string{`kgen check --root / --kubernetes "$(kubelet --version | cut -d ' ' -f 2)"`, n.logAlone()} {
		for _, finding := range n.check(command) {
			if finding.Severity == core.Error {
				n.t.Errorf("%s faults a node that works: %+v", command, finding)
			}
		}
	}
}

// expectCause checks that the log alone leads to a rule, and that on the node its line is joined to a setting in a file.
// kgen is told nothing about the host.
func (n *node) expectCause(rule, file string) {
	n.t.Helper()
	n.eventually(func() error {
		if found := n.check(n.logAlone()); found[0].Rule != rule || !found[0].IsLikelyCause {
			return fmt.Errorf("the log alone does not lead to %s, but: %+v", rule, found)
		}
		return nil
	})
	found := n.check("kgen check --root /")
	f := found[0]
	inFile := "/"+f.File == file || slices.ContainsFunc(f.Related, func(r core.Related) bool { return "/"+r.File == file })
	if f.Rule != rule || f.Severity != core.Error || !inFile || !f.IsLikelyCause || f.Count == 0 {
		n.t.Errorf("kgen check does not join the log to an error %s in %s, but has: %+v", rule, file, found)
	}
	n.t.Logf("kgen check: %s:%d: %s", f.File, f.Line, f.Message)
}

// breaking edits a file with sed, restarts the services, runs the test, and undoes it all.
func (n *node) breaking(file, edit, restart string, test func()) {
	n.t.Helper()
	n.run(fmt.Sprintf("sed -i.whole '%s' %s; if cmp %[2]s %[2]s.whole; then exit 1; fi; %s", edit, file, restart))
	test()
	n.run(fmt.Sprintf("mv %[1]s.whole %[1]s; %s", file, restart))
}
