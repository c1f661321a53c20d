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
		must(n.t, err)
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

// errorsFound returns the errors that `kgen check` finds on the guest. It is told nothing about the host.
func (n *node) errorsFound(options string) []core.Finding {
	n.t.Helper()
	var result core.Result
	must(n.t, json.Unmarshal([]byte(n.run("kgen check --root / --format json "+options+" 2>/dev/null || test $? = 1")), &result))
	return slices.DeleteFunc(result.Findings, func(f core.Finding) bool { return f.Severity != core.Error })
}

func (n *node) expectNoErrorFound() {
	n.t.Helper()
	for _, finding := range n.errorsFound(`--kubernetes "$(kubelet --version | cut -d ' ' -f 2)"`) {
		n.t.Errorf("kgen check faults a node that works: %+v", finding)
	}
}

// expectCause checks that `kgen check` finds an error of this rule in this file.
func (n *node) expectCause(rule, file string) {
	n.t.Helper()
	found := n.errorsFound("")
	for _, f := range found {
		inFile := "/"+f.File == file || slices.ContainsFunc(f.Related, func(r core.Related) bool { return "/"+r.File == file })
		if f.Rule == rule && inFile {
			n.t.Logf("kgen check: %s:%d: %s", f.File, f.Line, f.Message)
			return
		}
	}
	n.t.Errorf("kgen check has no error %s in %s, but: %+v", rule, file, found)
}

// breaking edits a file with sed, restarts the services, runs the test, and undoes it all.
func (n *node) breaking(file, edit, restart string, test func()) {
	n.t.Helper()
	n.run(fmt.Sprintf("sed -i.whole '%s' %s; if cmp %[2]s %[2]s.whole; then exit 1; fi; %s", edit, file, restart))
	test()
	n.run(fmt.Sprintf("mv %[1]s.whole %[1]s; %s", file, restart))
}
